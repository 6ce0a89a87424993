// Finds out where the ROM goes. Songs and voices share envelopes and phrases, so a build's bytes cannot be
// divided among them. Each is built alone instead, for size, and its figure is the data of that build.
#include "studio/describe.h"

// Returns the data bytes of a build of just these tracks, or null if they do not build. Either list may be
// NULL.
static json_t *data_bytes(const ct_source *source, GPtrArray *songs, GPtrArray *effects,
                          GCancellable *cancellable) {
    if (g_cancellable_is_cancelled(cancellable))
        return json_null();
    ct_soundtrack part = source->soundtrack;
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    part.songs = songs ? songs : none;
    part.effects = effects ? effects : none;
    ct_build_options options = ct_options_for(&source->options, CT_FOR_SIZE);
    options.extras = 0; // or their tables would count each time
    g_auto(ct_diags) ignored = {0};
    ct_diags_init(&ignored);
    ct_build build;
    bool is_built = source->target->build(&build, &part, &options, &ignored);
    json_t *bytes = is_built ? json_integer(build.costs.data_bytes) : json_null();
    source->target->clear(&build);
    return bytes;
}

static void free_solo(void *song) {
    g_array_unref(((ct_song *)song)->timeline.cells);
    g_free(song);
}

// A copy of the song in which only `voice` sounds, or none for CT_NO_VOICE. It borrows all but its cells.
// What the channels share, such as a clock for their envelopes, stays in the frames where it shapes the
// voice.
static ct_song *solo_of(const ct_song *song, int voice) {
    ct_song *solo = g_memdup2(song, sizeof *song);
    ct_timeline *timeline = &solo->timeline;
    timeline->cells = g_array_copy(timeline->cells);
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++) {
        bool is_shaped = voice != CT_NO_VOICE && ct_timeline_cell(timeline, frame, voice)->flags & CT_SHAPED;
        for (int other = 0; other < timeline->voices; other++)
            if (other != voice && (ct_song_is_channel(song, other) || !is_shaped))
                *ct_timeline_cell(timeline, frame, other) = (ct_cell){0};
    }
    return solo;
}

// The data of all the songs with just one channel sounding, or none for -1. A channel that no song uses is
// not built, and gets 0.
static json_t *solo_bytes(const ct_source *source, int channel, GCancellable *cancellable) {
    g_autoptr(GPtrArray) solos = g_ptr_array_new_with_free_func(free_solo);
    bool is_used = channel < 0;
    for (int number = 0; number < (int)source->soundtrack.songs->len; number++) {
        const ct_song *song = ct_soundtrack_song(&source->soundtrack, number);
        int voice = channel < 0 ? CT_NO_VOICE : ct_voice_on_channel(source->target, song, channel);
        is_used |= voice != CT_NO_VOICE && ct_voices_used(song, voice + 1) >> voice;
        g_ptr_array_add(solos, solo_of(song, voice));
    }
    return is_used ? data_bytes(source, solos, NULL, cancellable) : json_integer(0);
}

// A channel's size is what it adds to silent songs, which still have their tables and their flows.
static json_t *measure_channels(const ct_source *source, GCancellable *cancellable) {
    json_t *channels = json_array();
    json_auto_t *silent = solo_bytes(source, -1, cancellable);
    for (int channel = 0; channel < ct_target_channels(source->target); channel++) {
        json_t *bytes = solo_bytes(source, channel, cancellable);
        json_integer_set(bytes, MAX(json_integer_value(bytes) - json_integer_value(silent), 0));
        json_array_append_new(channels, bytes);
    }
    return channels;
}

json_t *ct_measure_sizes(const ct_studio_build *built, GCancellable *cancellable) {
    const ct_source *source = built->source;
    const ct_soundtrack *all = &source->soundtrack;
    // A console that streams knows each song's bytes, and has no voices or samples to tell apart.
    const ct_streaming *streaming = source->target->machine->streaming;
    json_t *songs = json_array(), *samples = json_array();
    for (int number = 0; number < (int)all->songs->len; number++) {
        g_autoptr(GPtrArray) alone = g_ptr_array_new();
        g_ptr_array_add(alone, ct_soundtrack_song(all, number));
        json_array_append_new(songs, streaming
                                         ? json_integer(streaming->song_bytes(built->build.program, number))
                                         : data_bytes(source, alone, NULL, cancellable));
    }
    for (guint i = 0; !streaming && i < all->samples->len; i++)
        json_array_append_new(samples, json_integer((int)g_bytes_get_size(all->samples->pdata[i])));
    json_t *voices = all->songs->len && !streaming ? measure_channels(source, cancellable) : json_array();
    json_t *effects =
        all->effects->len ? data_bytes(source, NULL, all->effects, cancellable) : json_integer(0);
    return json_pack("{so so so so}", "songs", songs, "voices", voices, "samples", samples, "effects",
                     effects);
}
