// A DAC that streams recordings: its description, its sound, and how clips are laid out in a timeline.
#include "chips/dac/dac.h"

#include "chips/synth.h"

#include <math.h>

const ct_clip *ct_clip_at(const ct_soundtrack *soundtrack, const ct_song *song, int frame) {
    const ct_cell *cell = ct_timeline_cell(&song->timeline, frame, 0);
    return cell->flags & CT_RESTART ? soundtrack->clips->pdata[cell->pitch] : NULL;
}

int ct_clip_frames(const ct_clip *clip, int file_rate_hz, int rate_hz) {
    double seconds = fmin(clip->to_seconds, (double)clip->frames / file_rate_hz) - clip->from_seconds;
    return (int)fmax(round(seconds * rate_hz), 1);
}

void ct_append_clip(ct_timeline *timeline, int number, int frames, ct_position position) {
    for (int frame = 0; frame < frames; frame++)
        ct_timeline_append(timeline, &(ct_cell){number, .flags = frame ? CT_SOUNDS : CT_SOUNDS | CT_RESTART},
                           position);
}

static void append_stretch(ct_soundtrack *soundtrack, ct_song *song, ct_clip clip, double from_seconds,
                           double to_seconds) {
    clip.from_seconds = from_seconds;
    clip.to_seconds = to_seconds;
    ct_append_clip(&song->timeline, ct_soundtrack_add_clip(soundtrack, &clip),
                   ct_clip_frames(&clip, clip.rate_hz, song->rate_hz), (ct_position){0});
}

void ct_lay_out_recording(ct_soundtrack *soundtrack, ct_song *song, const ct_clip *whole) {
    if (!whole->loop_to) {
        append_stretch(soundtrack, song, *whole, whole->from_seconds, whole->to_seconds);
        ct_timeline_append(&song->timeline, &(ct_cell){0}, (ct_position){0});
        return;
    }
    double start = (double)whole->loop_from / whole->rate_hz;
    if (start > whole->from_seconds)
        append_stretch(soundtrack, song, *whole, whole->from_seconds, start);
    song->timeline.loops = true;
    song->timeline.loop_start = ct_timeline_frames(&song->timeline);
    append_stretch(soundtrack, song, *whole, start, (double)whole->loop_to / whole->rate_hz);
}

ct_clip *ct_whole_clip(const ct_soundtrack *soundtrack, const ct_song *song) {
    const ct_clip *first = ct_clip_at(soundtrack, song, 0);
    if (!first)
        return NULL;
    g_autofree ct_clip *whole = g_memdup2(first, sizeof *first);
    if (first->loop_to) {
        whole->loop_from = whole->loop_to = 0;
        whole->to_seconds = INFINITY;
        return g_steal_pointer(&whole);
    }
    for (int frame = 1; frame < ct_timeline_frames(&song->timeline); frame++)
        if (ct_clip_at(soundtrack, song, frame))
            return NULL;
    return song->flow || song->timeline.loops ? NULL : g_steal_pointer(&whole);
}

// ---- Its sound ----

// It has one register, of 8 bits without a sign, and holds each value until the next. It has no clock of its
// own, so each cycle that it is given makes a sample.
enum { MIDDLE = 128 };

typedef struct {
    ct_synth base;
    float level;
} dac;

static void write_register(ct_synth *synth, int address, uint8_t value) {
    (void)address;
    ((dac *)synth)->level = (float)(value - MIDDLE) / MIDDLE;
}

static void run(ct_synth *synth, int cycles) {
    float level = ct_synth_mutes(synth, 0) ? 0 : ((dac *)synth)->level;
    for (int cycle = 0; cycle < cycles; cycle++)
        g_array_append_val(synth->samples, level);
}

static const ct_synth_kind SYNTH = {sizeof(dac), .cycles_a_sample = 1, .level = CT_LIVE_STREAM_LEVEL,
                                    .write = write_register, .run = run};

static const ct_chip_voice VOICE = {"DAC", .plays_samples = true};

const ct_chip ct_dac_chip = {
    .key = "dac",
    .name = "a stream of samples",
    .voices = &VOICE,
    .voice_count = 1,
    .channel_count = 1,
    .most_effects = UINT8_MAX,
    .plays_clips = true,
    .synth = &SYNTH,
    .score_reader = &ct_dac_score_reader,
};
