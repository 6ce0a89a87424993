// Finds out where the ROM goes. Songs and voices share envelopes and phrases, so a build's bytes cannot be
// divided among them. Each part is built alone instead, as a draft for size, and its figure is the data of
// that build.
#include "studio/describe.h"

enum { UNKNOWN = -1 };

// What to build alone.
typedef struct {
    enum { EFFECTS, SILENCE, CHANNEL, SONG } kind;
    int number;
    int bytes; // the result, or UNKNOWN if it does not build
} part;

// Leaves only `voice` sounding, or none for CT_NO_VOICE. What the channels share, such as a clock for their
// envelopes, stays in the frames where it shapes the voice.
static void keep_voice(ct_song *song, int voice) {
    const ct_timeline *timeline = &song->timeline;
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++) {
        bool is_shaped = voice != CT_NO_VOICE && ct_timeline_cell(timeline, frame, voice)->flags & CT_SHAPED;
        for (int other = 0; other < timeline->voices; other++)
            if (other != voice && (ct_song_is_channel(song, other) || !is_shaped))
                *ct_timeline_cell(timeline, frame, other) = (ct_cell){0};
    }
    // As after an import, a song has no expansion chip that never sounds.
    bool sounds = voice != CT_NO_VOICE && ct_voices_used(song, voice + 1) >> voice;
    const ct_chip *kept = sounds ? song->voices[voice].chip : NULL;
    for (int chip = song->chip_count - 1; chip > 0; chip--)
        if (song->chips[chip]->kind->can_be_dropped && song->chips[chip]->kind != kept)
            ct_song_remove_chip(song, chip);
}

// A recording has no voices to tell apart.
static bool has_voices(const ct_song *song) {
    return !ct_first_chip(song)->plays_clips;
}

static bool belongs_to(const part *p, const ct_song *track, int number) {
    if (p->kind == SONG)
        return number == p->number;
    return p->kind == EFFECTS ? track->is_effect : !track->is_effect && has_voices(track);
}

static bool is_channel_used(const ct_source *source, int channel) {
    for (int number = 0; number < (int)source->soundtrack.songs->len; number++) {
        const ct_song *song = ct_soundtrack_song(&source->soundtrack, number);
        int voice = ct_voice_on_channel(source->target, song, channel);
        if (has_voices(song) && voice != CT_NO_VOICE && ct_voices_used(song, voice + 1) >> voice)
            return true;
    }
    return false;
}

static int data_bytes(const ct_source *source, const part *p) {
    g_auto(ct_soundtrack) alone = {0};
    ct_soundtrack_init_like(&alone, &source->soundtrack);
    for (int number = 0; number < ct_soundtrack_tracks(&source->soundtrack); number++) {
        const ct_song *track = ct_soundtrack_track(&source->soundtrack, number);
        if (!belongs_to(p, track, number))
            continue;
        ct_song *copy = ct_soundtrack_add_copy(&alone, &source->soundtrack, track);
        if (p->kind == SILENCE || p->kind == CHANNEL)
            keep_voice(copy, p->kind == CHANNEL ? ct_voice_on_channel(source->target, copy, p->number)
                                                : CT_NO_VOICE);
    }
    if (!ct_soundtrack_tracks(&alone))
        return 0;
    ct_build_options options = ct_draft_options(&source->options, CT_FOR_SIZE);
    g_auto(ct_diags) ignored = {0};
    ct_diags_init(&ignored);
    ct_build build;
    int bytes = source->target->build(&build, &alone, &options, &ignored) ? build.costs.data_bytes : UNKNOWN;
    // On a console that streams, the sound of sampled effects is most of what they take.
    if (bytes != UNKNOWN && p->kind == EFFECTS && source->target->machine->streaming)
        bytes += build.costs.sample_bytes;
    source->target->clear(&build);
    return bytes;
}

// A console that streams knows each song's bytes already.
static int weigh(const ct_studio_build *built, const part *p) {
    const ct_streaming *streaming = built->source->target->machine->streaming;
    if (p->kind == SONG && streaming)
        return streaming->song_bytes(built->build.program, p->number);
    if (p->kind == CHANNEL && !is_channel_used(built->source, p->number))
        return 0;
    return data_bytes(built->source, p);
}

static json_t *describe_bytes(int bytes, int less) {
    return bytes == UNKNOWN ? json_null() : json_integer(MAX(bytes - MAX(less, 0), 0));
}

json_t *ct_measure_sizes(const ct_studio_build *built, GCancellable *cancellable) {
    const ct_soundtrack *all = &built->soundtrack;
    g_autoptr(GArray) list = CT_ARRAY_OF(part);
    g_array_append_vals(list, (part[]){{.kind = EFFECTS}, {.kind = SILENCE}}, 2);
    for (int channel = 0; channel < ct_target_channels(built->source->target); channel++)
        g_array_append_vals(list, &(part){CHANNEL, .number = channel}, 1);
    for (int song = 0; song < (int)all->songs->len; song++)
        g_array_append_vals(list, &(part){SONG, .number = song}, 1);
    part *parts = (part *)list->data;
    int count = (int)list->len;
    for (int i = 0; i < count; i++) {
#pragma omp task
        parts[i].bytes = g_cancellable_is_cancelled(cancellable) ? UNKNOWN : weigh(built, &parts[i]);
    }
#pragma omp taskwait

    // A channel's size is what it adds to silent songs, which still have their tables and their flows.
    json_t *songs = json_array(), *voices = json_array(), *samples = json_array();
    for (const part *p = parts; p < parts + count; p++)
        if (p->kind == CHANNEL)
            json_array_append_new(voices, describe_bytes(p->bytes, parts[SILENCE].bytes));
        else if (p->kind == SONG)
            json_array_append_new(songs, describe_bytes(p->bytes, 0));
    // A console that streams encodes its samples, so their bytes here are not those in the ROM.
    for (guint i = 0; !built->source->target->machine->streaming && i < all->samples->len; i++)
        json_array_append_new(samples, json_integer((int)g_bytes_get_size(all->samples->pdata[i])));
    return json_pack("{so so so so}", "songs", songs, "voices", voices, "samples", samples, "effects",
                     describe_bytes(parts[EFFECTS].bytes, 0));
}
