// The tracks are followed frame by frame. A voice keeps its place while it keeps its wave. For another wave
// it takes the first of that wave's places that is not in the way, and failing that a new one, where it
// overwrites the least. If the memory is too scattered for that, all the voices move. Waves may then have to
// overlap as they did in their source, so many orders of stacking them are tried.
//
// An effect may start at any moment. So unless every wave has room for good, each voice that effects use gets
// a stretch of the memory to itself.
#include "consoles/nes/expansion/n163_waves.h"

#include "consoles/nes/expansion/expansion.h"

enum { NONE = -1, MOST_PLACES = UINT8_MAX + 1, MOST_ORDERS = 2000 };
// What it counts against a new place to overwrite a wave, or one that it sounds with, and to overlap only a
// part of one.
enum { OVERWRITE_PRICE = 4, RIVAL_PRICE = 10000, RAGGED_PRICE = 100 };

typedef struct {
    const ct_soundtrack *soundtrack;
    ct_n163_waves *waves;
    int room;
    GHashTable *rivals;                // the pairs of waves that sound together
    ct_n163_place own[CT_N163_VOICES]; // the stretch that each voice has to itself, or one of no bytes
    int now[CT_N163_VOICES];           // each voice's place, or NONE
} placer;

uint8_t ct_n163_wave_byte(const ct_soundtrack *soundtrack, int patch, int index) {
    const uint8_t *samples = g_bytes_get_data(soundtrack->patches->pdata[patch], NULL);
    return samples[(ptrdiff_t)2 * index] | samples[2 * index + 1] << 4;
}

static int wave_bytes(const placer *p, int patch) {
    return (int)g_bytes_get_size(p->soundtrack->patches->pdata[patch]) / 2;
}

static ct_n163_place place_at(const placer *p, int index) {
    return g_array_index(p->waves->places, ct_n163_place, index);
}

// Waves may share the bytes on which they agree.
static bool clash(const placer *p, ct_n163_place a, ct_n163_place b) {
    for (int at = MAX(a.start, b.start); at < MIN(a.start + a.bytes, b.start + b.bytes); at++)
        if (ct_n163_wave_byte(p->soundtrack, a.patch, at - a.start) !=
            ct_n163_wave_byte(p->soundtrack, b.patch, at - b.start))
            return true;
    return false;
}

static void *pair_key(int a, int b) {
    return GUINT_TO_POINTER((guint)MIN(a, b) << 16 | (guint)MAX(a, b));
}

static bool is_free(const placer *p, ct_n163_place place, int voice) {
    for (int other = 0; other < CT_N163_VOICES; other++)
        if (other != voice && (ct_n163_overlap(place, p->own[other]) ||
                               (p->now[other] != NONE && clash(p, place, place_at(p, p->now[other])))))
            return false;
    return true;
}

static int price_of(const placer *p, ct_n163_place place) {
    int price = 0;
    for (int index = 0; index < (int)p->waves->places->len; index++) {
        ct_n163_place other = place_at(p, index);
        if (ct_n163_overlap(place, other) && (other.start != place.start || other.bytes != place.bytes))
            price += RAGGED_PRICE;
        if (!clash(p, place, other))
            continue;
        price += g_hash_table_contains(p->rivals, pair_key(place.patch, other.patch)) ? RIVAL_PRICE
                                                                                      : OVERWRITE_PRICE;
    }
    return price;
}

static int add_place(const placer *p, ct_n163_place place) {
    GArray *places = p->waves->places;
    for (guint index = 0; index < places->len; index++)
        if (place_at(p, (int)index).patch == place.patch && place_at(p, (int)index).start == place.start)
            return (int)index;
    return (int)g_array_append_val(places, place)->len - 1;
}

static int find_place(const placer *p, int patch, int voice) {
    for (int index = 0; index < (int)p->waves->places->len; index++)
        if (place_at(p, index).patch == patch && is_free(p, place_at(p, index), voice))
            return index;
    ct_n163_place place = {patch, 0, wave_bytes(p, patch)}, best = place;
    int least = G_MAXINT;
    for (; place.start + place.bytes <= p->room && least; place.start++) {
        int price = is_free(p, place, voice) ? price_of(p, place) : G_MAXINT;
        if (price < least) {
            best = place;
            least = price;
        }
    }
    return least < G_MAXINT ? add_place(p, best) : NONE;
}

// The longest waves go first. Returns false if one finds no room.
static bool place_frame(placer *p, const ct_cell *cells) {
    for (int voice = 0; voice < CT_N163_VOICES; voice++)
        if (p->now[voice] != NONE && place_at(p, p->now[voice]).patch != cells[voice].patch)
            p->now[voice] = NONE;
    while (true) {
        int next = NONE;
        for (int voice = 0; voice < CT_N163_VOICES; voice++)
            if (cells[voice].patch && p->now[voice] == NONE &&
                (next == NONE || wave_bytes(p, cells[voice].patch) > wave_bytes(p, cells[next].patch)))
                next = voice;
        if (next == NONE)
            return true;
        p->now[next] = find_place(p, cells[next].patch, next);
        if (p->now[next] == NONE)
            return false;
    }
}

// Gives the voices their places in this order, each the lowest that is free. Returns how many found one. If
// that is not all, it adds no places.
static int stack_waves(placer *p, const ct_cell *cells, const int *order, int count) {
    guint known = p->waves->places->len;
    memset(p->now, NONE, sizeof p->now);
    for (int done = 0; done < count; done++) {
        int voice = order[done];
        ct_n163_place place = {cells[voice].patch, 0, wave_bytes(p, cells[voice].patch)};
        while (place.start + place.bytes <= p->room && !is_free(p, place, voice))
            place.start++;
        if (place.start + place.bytes > p->room) {
            g_array_set_size(p->waves->places, known);
            return done;
        }
        p->now[voice] = add_place(p, place);
    }
    return count;
}

// A voice that finds no room changes places with another, at random, for the next try.
static bool restack_frame(placer *p, const ct_cell *cells) {
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    int order[CT_N163_VOICES], count = 0;
    for (int voice = 0; voice < CT_N163_VOICES; voice++)
        if (cells[voice].patch)
            order[count++] = voice;
    for (int tries = 0; tries < MOST_ORDERS; tries++) {
        int failed = stack_waves(p, cells, order, count);
        if (failed == count)
            return true;
        int other = g_rand_int_range(random, 0, count), voice = order[failed];
        order[failed] = order[other];
        order[other] = voice;
    }
    return false;
}

static bool refuse(const placer *p, const ct_song *song, int frame, bool has_own, ct_diags *diags) {
    g_autofree char *where = ct_song_describe_frame(song, frame);
    ct_diags_set_file(diags, song->file);
    return ct_error(diags,
                    "%s: the N163 has room for %d samples beside the soundtrack's voices, and the waves that "
                    "sound here need more%s; use shorter waves or fewer voices, or build the tracks apart",
                    where, 2 * p->room, has_own ? ", with those that effects may need" : "");
}

static bool place_track(placer *p, int track, bool has_own, ct_diags *diags) {
    const ct_song *song = ct_soundtrack_track(p->soundtrack, track);
    int first = ct_nes_column(song, &ct_n163_chip, 0),
        frames = first < 0 ? 0 : ct_timeline_frames(&song->timeline);
    uint16_t *used = g_new0(uint16_t, (size_t)frames * CT_N163_VOICES);
    g_ptr_array_add(p->waves->used, used);
    memset(p->now, NONE, sizeof p->now);
    for (int frame = 0; frame < frames && p->waves->places->len <= MOST_PLACES; frame++) {
        const ct_cell *cells = ct_timeline_cell(&song->timeline, frame, first);
        for (int voice = 0; has_own && song->is_effect && voice < CT_N163_VOICES; voice++) {
            ct_n163_place place = {cells[voice].patch, p->own[voice].start,
                                   wave_bytes(p, cells[voice].patch)};
            if (place.start < 0)
                return refuse(p, song, frame, has_own, diags);
            p->now[voice] = place.patch ? add_place(p, place) : NONE;
        }
        if (!place_frame(p, cells) && !restack_frame(p, cells))
            return refuse(p, song, frame, has_own, diags);
        for (int voice = 0; voice < CT_N163_VOICES; voice++)
            used[frame * CT_N163_VOICES + voice] = MAX(p->now[voice], 0);
    }
    return true;
}

static bool place_tracks(placer *p, bool has_own, ct_diags *diags) {
    g_array_set_size(p->waves->places, 0);
    g_ptr_array_set_size(p->waves->used, 0);
    for (int track = 0; track < ct_soundtrack_tracks(p->soundtrack); track++)
        if (!place_track(p, track, has_own, diags))
            return false;
    p->waves->is_resident = true;
    for (int index = 0; index < (int)p->waves->places->len; index++)
        for (int other = 0; other < index; other++)
            p->waves->is_resident &= !clash(p, place_at(p, index), place_at(p, other));
    return true;
}

// Notes the rivals, and in `longest` the bytes that effects need on each voice.
static void survey(const placer *p, const ct_song *song, int *longest) {
    int first = ct_nes_column(song, &ct_n163_chip, 0);
    for (int frame = 0; first >= 0 && frame < ct_timeline_frames(&song->timeline); frame++) {
        const ct_cell *cells = ct_timeline_cell(&song->timeline, frame, first);
        for (int voice = 0; voice < CT_N163_VOICES; voice++) {
            int patch = cells[voice].patch;
            if (!patch ||
                (frame && ct_timeline_cell(&song->timeline, frame - 1, first + voice)->patch == patch))
                continue;
            for (int other = 0; other < CT_N163_VOICES; other++)
                g_hash_table_add(p->rivals, pair_key(patch, cells[other].patch));
            if (song->is_effect)
                longest[voice] = MAX(longest[voice], wave_bytes(p, patch));
        }
    }
}

bool ct_n163_place_waves(ct_n163_waves *waves, const ct_soundtrack *soundtrack, int room, ct_diags *diags) {
    *waves = (ct_n163_waves){CT_ARRAY_OF(ct_n163_place), g_ptr_array_new_with_free_func(g_free), room, false};
    g_autoptr(GHashTable) rivals = g_hash_table_new(NULL, NULL);
    placer p = {soundtrack, waves, room, .rivals = rivals};
    int longest[CT_N163_VOICES] = {0}, end = room;
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++)
        survey(&p, ct_soundtrack_track(soundtrack, track), longest);
    if (!place_tracks(&p, false, diags))
        return false;
    for (int voice = 0; voice < CT_N163_VOICES; voice++) {
        end -= longest[voice];
        p.own[voice] = (ct_n163_place){0, end, longest[voice]};
    }
    waves->shared_bytes = end;
    return waves->is_resident || end == room || place_tracks(&p, true, diags);
}

void ct_n163_waves_clear(ct_n163_waves *waves) {
    g_clear_pointer(&waves->places, g_array_unref);
    g_clear_pointer(&waves->used, g_ptr_array_unref);
}
