// Makes and frees songs and soundtracks, numbers what their cells share, and names places in a song for
// messages.
#include "song/soundtrack.h"

#include <math.h>

// A rate within this share of a whole number is that number, as the 60.1 Hz of a video frame is 60.
static const double WHOLE_RATE_SHARE = 0.002;

ct_song *ct_song_new(const ct_chip *first_chip) {
    ct_song *song = g_new0(ct_song, 1);
    song->priority = -1;
    song->features = g_ptr_array_new_with_free_func(g_free);
    song->cues = CT_ARRAY_OF(ct_cue);
    ct_timeline_init(&song->timeline, 0);
    ct_song_add_chip(song, first_chip);
    return song;
}

void ct_song_free(ct_song *song) {
    g_free(song->name);
    g_free(song->file);
    g_ptr_array_unref(song->features);
    for (int i = 0; i < song->chip_count; i++) {
        g_free(song->chips[i]->settings);
        g_free(song->chips[i]);
    }
    ct_timeline_clear(&song->timeline);
    g_array_unref(song->cues);
    g_clear_pointer(&song->flow, ct_flow_free);
    g_free(song);
}

static void *copy_text(const void *text, G_GNUC_UNUSED void *unused) {
    return g_strdup(text);
}

ct_song *ct_song_copy(const ct_song *song) {
    ct_song *copy = g_memdup2(song, sizeof *song);
    copy->name = g_strdup(song->name);
    copy->file = g_strdup(song->file);
    copy->features = g_ptr_array_copy(song->features, copy_text, NULL);
    for (int i = 0; i < song->chip_count; i++) {
        copy->chips[i] = g_memdup2(song->chips[i], sizeof *song->chips[i]);
        copy->chips[i]->settings = g_memdup2(song->chips[i]->settings, song->chips[i]->kind->settings_bytes);
    }
    copy->timeline.cells = g_array_copy(song->timeline.cells);
    copy->timeline.positions = g_array_copy(song->timeline.positions);
    copy->cues = g_array_copy(song->cues);
    copy->flow = song->flow ? ct_flow_copy(song->flow) : NULL;
    return copy;
}

ct_song_chip *ct_song_add_chip(ct_song *song, const ct_chip *chip) {
    ct_timeline *timeline = &song->timeline;
    if (song->chip_count == CT_MAX_CHIPS || timeline->voices + chip->voice_count > CT_MAX_VOICES)
        return NULL;
    ct_song_chip *added = g_new(ct_song_chip, 1);
    *added = (ct_song_chip){chip, timeline->voices, .settings = g_malloc0(chip->settings_bytes)};
    song->chips[song->chip_count++] = added;
    for (int channel = 0; channel < chip->voice_count; channel++)
        song->voices[timeline->voices++] = (ct_voice){chip, channel};
    return added;
}

void ct_song_remove_chip(ct_song *song, int number) {
    ct_song_chip *removed = song->chips[number];
    int first = removed->first_voice, count = removed->kind->voice_count;
    ct_timeline_remove_voices(&song->timeline, first, count);
    memmove(song->voices + first, song->voices + first + count,
            (song->timeline.voices - first) * sizeof *song->voices);
    song->chip_count--;
    for (int later = number; later < song->chip_count; later++) {
        song->chips[later] = song->chips[later + 1];
        song->chips[later]->first_voice -= count;
    }
    g_free(removed->settings);
    g_free(removed);
}

void ct_settle_chips(const ct_song *song, const ct_timeline *timeline) {
    for (int i = 0; i < song->chip_count; i++)
        if (song->chips[i]->kind->settle)
            song->chips[i]->kind->settle(timeline, song->chips[i]->first_voice);
}

static const GDestroyNotify free_bytes = (GDestroyNotify)g_bytes_unref;

// Returns the number of the item that equals `item`, which is added if there is none. Takes `item` over.
static int add_item(GPtrArray *items, GHashTable *numbers, void *item, GDestroyNotify free_item) {
    void *number = NULL;
    if (g_hash_table_lookup_extended(numbers, item, NULL, &number)) {
        free_item(item);
        return GPOINTER_TO_INT(number);
    }
    g_hash_table_insert(numbers, item, GINT_TO_POINTER(items->len));
    g_ptr_array_add(items, item);
    return (int)items->len - 1;
}

int ct_soundtrack_add_sample(ct_soundtrack *soundtrack, const uint8_t *bytes, size_t size) {
    return add_item(soundtrack->samples, soundtrack->sample_numbers, g_bytes_new(bytes, size), free_bytes);
}

int ct_soundtrack_add_patch(ct_soundtrack *soundtrack, const uint8_t *bytes, size_t size) {
    return add_item(soundtrack->patches, soundtrack->patch_numbers, g_bytes_new(bytes, size), free_bytes);
}

int ct_soundtrack_add_clip(ct_soundtrack *soundtrack, const ct_clip *clip) {
    return add_item(soundtrack->clips, soundtrack->clip_numbers, g_memdup2(clip, sizeof *clip), g_free);
}

static guint hash_clip(const void *item) {
    const ct_clip *clip = item;
    int64_t from_us = llround(1e6 * clip->from_seconds),
            to_us = isinf(clip->to_seconds) ? 0 : llround(1e6 * clip->to_seconds);
    return g_direct_hash(clip->path) + (guint)(31 * from_us + to_us);
}

// The other fields follow from the file.
static gboolean are_same_clip(const void *first, const void *second) {
    const ct_clip *a = first, *b = second;
    return a->path == b->path && a->from_seconds == b->from_seconds && a->to_seconds == b->to_seconds &&
           a->loop_from == b->loop_from && a->loop_to == b->loop_to;
}

void ct_soundtrack_init(ct_soundtrack *soundtrack) {
    *soundtrack = (ct_soundtrack){.songs = g_ptr_array_new_with_free_func((GDestroyNotify)ct_song_free),
                                  .effects = g_ptr_array_new_with_free_func((GDestroyNotify)ct_song_free),
                                  .samples = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
                                  .sample_numbers = g_hash_table_new(g_bytes_hash, g_bytes_equal),
                                  .patches = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
                                  .patch_numbers = g_hash_table_new(g_bytes_hash, g_bytes_equal),
                                  .clips = g_ptr_array_new_with_free_func(g_free),
                                  .clip_numbers = g_hash_table_new(hash_clip, are_same_clip)};
    ct_soundtrack_add_patch(soundtrack, NULL, 0);
}

void ct_soundtrack_init_like(ct_soundtrack *soundtrack, const ct_soundtrack *other) {
    ct_soundtrack_init(soundtrack);
    ct_soundtrack_adopt(soundtrack, other->region, other->rate_hz, (ct_credits){0});
    soundtrack->tick_us = other->tick_us;
    soundtrack->console = other->console;
}

void ct_soundtrack_clear(ct_soundtrack *soundtrack) {
    g_clear_pointer(&soundtrack->title, g_free);
    g_clear_pointer(&soundtrack->author, g_free);
    g_clear_pointer(&soundtrack->copyright, g_free);
    g_clear_pointer(&soundtrack->songs, g_ptr_array_unref);
    g_clear_pointer(&soundtrack->effects, g_ptr_array_unref);
    g_clear_pointer(&soundtrack->sample_numbers, g_hash_table_unref);
    g_clear_pointer(&soundtrack->samples, g_ptr_array_unref);
    g_clear_pointer(&soundtrack->patch_numbers, g_hash_table_unref);
    g_clear_pointer(&soundtrack->patches, g_ptr_array_unref);
    g_clear_pointer(&soundtrack->clip_numbers, g_hash_table_unref);
    g_clear_pointer(&soundtrack->clips, g_ptr_array_unref);
}

ct_song *ct_soundtrack_add(ct_soundtrack *soundtrack, GPtrArray *list, const char *name, const char *file,
                           const ct_chip *first_chip) {
    ct_song *song = ct_song_new(first_chip);
    ct_set_text(&song->name, name);
    song->file = g_strdup(file);
    song->is_effect = list == soundtrack->effects;
    g_ptr_array_add(list, song);
    return song;
}

void ct_set_text(char **field, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *clean = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        g_string_append_unichar(clean, g_unichar_iscntrl(character) ? ' ' : character);
    }
    g_free(*field);
    *field = g_strstrip(g_string_free(clean, false));
}

void ct_soundtrack_adopt(ct_soundtrack *soundtrack, ct_region region, int rate_hz, ct_credits credits) {
    if (soundtrack->rate_hz)
        return;
    soundtrack->region = region;
    soundtrack->rate_hz = rate_hz;
    ct_set_text(&soundtrack->title, credits.title ? credits.title : "");
    ct_set_text(&soundtrack->author, credits.author ? credits.author : "");
    ct_set_text(&soundtrack->copyright, credits.copyright ? credits.copyright : "");
}

void ct_song_set_rate(ct_song *song, double rate_hz) {
    song->rate_hz = (int)lround(rate_hz);
    song->tick_us = fabs(song->rate_hz / rate_hz - 1) > WHOLE_RATE_SHARE ? (int)lround(1e6 / rate_hz) : 0;
}

char *ct_song_place(const ct_song *song, int frame) {
    bool recorded = frame < ct_timeline_frames(&song->timeline);
    ct_position at = recorded ? ct_timeline_position(&song->timeline, frame) : (ct_position){0};
    int hundredths = (int)(100.0 * frame / ct_song_exact_hz(song));
    if (at.line)
        return g_strdup_printf("line %d", at.line);
    if (song->from_tracker)
        return g_strdup_printf("frame %02X, row %02X", at.order, at.row);
    return g_strdup_printf("%d:%02d.%02d", hundredths / 6000, hundredths / 100 % 60, hundredths % 100);
}

char *ct_song_describe_frame(const ct_song *song, int frame) {
    g_autofree char *place = ct_song_place(song, frame);
    return g_strdup_printf("%s \"%s\", %s", ct_song_kind(song), song->name, place);
}

ct_place ct_place_of(const ct_song *song, int frame) {
    return (ct_place){g_intern_string(song->file), song->track,
                      .seconds = frame ? frame / ct_song_exact_hz(song) : 0};
}

ct_place ct_place_of_row(const ct_song *song, int order, int row) {
    return (ct_place){g_intern_string(song->file), song->track, .is_row = true, order, row};
}

int ct_frame_of_place(const ct_song *song, ct_place place) {
    if (!place.file || g_strcmp0(place.file, song->file) != 0 || (place.track && place.track != song->track))
        return -1;
    const ct_timeline *timeline = &song->timeline;
    for (int frame = 0; place.is_row && frame < ct_timeline_frames(timeline); frame++) {
        ct_position at = ct_timeline_position(timeline, frame);
        if (at.order == place.order && at.row == place.row)
            return frame;
    }
    return ct_timeline_frame_at(timeline, (int)lround(place.seconds * ct_song_exact_hz(song)));
}

void ct_warn_once(ct_diags *diags, bool *warned, const ct_song *song, ct_loss loss) {
    if (*warned)
        return;
    *warned = true;
    g_autofree char *where = ct_song_describe_frame(song, loss.frame);
    ct_warn_at(diags, ct_place_of(song, loss.frame), loss.warning, "%s, %s, and wherever else: %s", where,
               loss.voice, loss.text);
}

int ct_cue_at(const GArray *cues, int frame) {
    guint after = 0; // the first cue after the frame
    for (guint end = cues->len; after < end;) {
        guint middle = (after + end) / 2;
        if (g_array_index(cues, ct_cue, middle).frame <= frame)
            after = middle + 1;
        else
            end = middle;
    }
    if (!after || g_array_index(cues, ct_cue, after - 1).frame != frame)
        return 0;
    return g_array_index(cues, ct_cue, after - 1).value;
}

int ct_voices_used(const ct_song *song, int voices) {
    uint32_t used = 0;
    for (int frame = 0; frame < ct_timeline_frames(&song->timeline); frame++)
        for (int voice = 0; voice < MIN(voices, song->timeline.voices); voice++)
            if (ct_timeline_cell(&song->timeline, frame, voice)->flags)
                used |= 1U << voice;
    return (int)used;
}

ct_note_text ct_note_name(int note) {
    static const char letters[] = "CCDDEFFGGAAB", sharps[] = "-#-#--#-#-#-";
    return (ct_note_text){{letters[note % 12], sharps[note % 12], (char)('0' + note / 12), 0}};
}

// Gives a cell that starts a sample or a clip, in a track that has been moved, the new number of that.
static void renumber(ct_cell *cell, ct_voice voice, ct_soundtrack *to, const ct_soundtrack *from) {
    if (voice.chip->plays_clips)
        cell->pitch = ct_soundtrack_add_clip(to, from->clips->pdata[cell->pitch]);
    else if (voice.chip->voices[voice.channel].plays_samples)
        cell->pitch = add_item(to->samples, to->sample_numbers,
                               g_bytes_ref(from->samples->pdata[cell->pitch]), free_bytes);
}

static void add_track(ct_soundtrack *to, GPtrArray *list, const ct_soundtrack *from, ct_song *song) {
    g_autofree int *patches = g_new0(int, from->patches->len); // their new numbers, or 0 until they are met
    for (int frame = 0; frame < ct_timeline_frames(&song->timeline); frame++) {
        for (int voice = 0; voice < song->timeline.voices; voice++) {
            ct_cell *cell = ct_timeline_cell(&song->timeline, frame, voice);
            if (cell->flags & CT_RESTART)
                renumber(cell, song->voices[voice], to, from);
            if (cell->patch && !patches[cell->patch])
                patches[cell->patch] = add_item(to->patches, to->patch_numbers,
                                                g_bytes_ref(from->patches->pdata[cell->patch]), free_bytes);
            cell->patch = patches[cell->patch];
        }
    }
    song->is_effect = list == to->effects;
    g_ptr_array_add(list, song);
}

void ct_soundtrack_move(ct_soundtrack *soundtrack, GPtrArray *list, ct_soundtrack *from, int track) {
    int songs = (int)from->songs->len;
    ct_song *song = track < songs ? g_ptr_array_steal_index(from->songs, track)
                                  : g_ptr_array_steal_index(from->effects, track - songs);
    add_track(soundtrack, list, from, song);
}

ct_song *ct_soundtrack_add_copy(ct_soundtrack *soundtrack, const ct_soundtrack *from, const ct_song *track) {
    ct_song *copy = ct_song_copy(track);
    add_track(soundtrack, track->is_effect ? soundtrack->effects : soundtrack->songs, from, copy);
    return copy;
}
