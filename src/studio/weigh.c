#include "studio/weigh.h"

enum { NO_VOICE = -1 };

typedef struct {
    const ct_source *source;
    const int *wanted;
    int turn;
} scales;

static json_t *data_bytes(const scales *s, GPtrArray *songs, GPtrArray *effects) {
    if (g_atomic_int_get(s->wanted) != s->turn)
        return json_null();
    ct_soundtrack part = s->source->soundtrack;
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    part.songs = songs ? songs : none;
    part.effects = effects ? effects : none;
    ct_build_options options = ct_options_for(&s->source->options, CT_FOR_SIZE);
    options.extras = 0; // or their tables would count each time
    g_auto(ct_diags) ignored = {0};
    ct_diags_init(&ignored);
    ct_build build;
    bool is_built = s->source->target->build(&build, &part, &options, &ignored);
    json_t *bytes = is_built ? json_integer(build.costs.data_bytes) : json_null();
    s->source->target->clear(&build);
    return bytes;
}

static void free_solo(void *song) {
    g_array_unref(((ct_song *)song)->timeline.cells);
    g_free(song);
}

// Borrows all but the cells. What the channels share, such as a frame counter, stays wherever it shapes the
// voice.
static ct_song *solo_of(const ct_song *song, int voice) {
    ct_song *solo = g_memdup2(song, sizeof *song);
    ct_timeline *timeline = &solo->timeline;
    timeline->cells = g_array_copy(timeline->cells);
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++) {
        bool is_shaped = voice != NO_VOICE && ct_timeline_cell(timeline, frame, voice)->flags & CT_SHAPED;
        for (int other = 0; other < timeline->voices; other++)
            if (other != voice && !(is_shaped && !ct_song_is_channel(song, other)))
                *ct_timeline_cell(timeline, frame, other) = (ct_cell){0};
    }
    return solo;
}

static json_t *solo_bytes(const scales *s, int voice) {
    g_autoptr(GPtrArray) solos = g_ptr_array_new_with_free_func(free_solo);
    for (int number = 0; number < (int)s->source->soundtrack.songs->len; number++)
        g_ptr_array_add(solos, solo_of(ct_soundtrack_song(&s->source->soundtrack, number), voice));
    return data_bytes(s, solos, NULL);
}

// Each is what it adds to songs that are silent, and have only their tables and their flows.
static json_t *weigh_voices(const scales *s, int channels) {
    json_t *voices = json_array();
    int used = 0;
    for (int number = 0; number < (int)s->source->soundtrack.songs->len; number++)
        used |= ct_voices_used(ct_soundtrack_song(&s->source->soundtrack, number), channels);
    json_auto_t *silent = used ? solo_bytes(s, NO_VOICE) : NULL;
    for (int voice = 0; used && voice < channels; voice++) {
        json_t *bytes = used >> voice & 1 ? solo_bytes(s, voice) : json_integer(0);
        json_integer_set(bytes, MAX(json_integer_value(bytes) - json_integer_value(silent), 0));
        json_array_append_new(voices, bytes);
    }
    return voices;
}

json_t *ct_weigh(const ct_studio_build *edition, const int *wanted, int turn) {
    const scales s = {edition->source, wanted, turn};
    const ct_soundtrack *soundtrack = &edition->soundtrack;
    const ct_console_kind *kind = edition->source->target->live;
    json_t *songs = json_array(), *voices = weigh_voices(&s, kind->song_bytes ? 0 : kind->channels),
           *samples = json_array();
    for (int number = 0; number < (int)soundtrack->songs->len; number++) {
        g_autoptr(GPtrArray) alone = g_ptr_array_new();
        g_ptr_array_add(alone, ct_soundtrack_song(soundtrack, number));
        json_array_append_new(songs, kind->song_bytes
                                         ? json_integer(kind->song_bytes(&edition->build, number))
                                         : data_bytes(&s, alone, NULL));
    }
    for (guint i = 0; !kind->song_bytes && i < soundtrack->samples->len; i++)
        json_array_append_new(samples,
                              json_integer((json_int_t)g_bytes_get_size(soundtrack->samples->pdata[i])));
    json_t *weights =
        json_pack("{so so so so}", "songs", songs, "voices", voices, "samples", samples, "effects",
                  soundtrack->effects->len ? data_bytes(&s, NULL, soundtrack->effects) : json_integer(0));
    if (g_atomic_int_get(wanted) != turn)
        g_clear_pointer(&weights, json_decref);
    return weights;
}
