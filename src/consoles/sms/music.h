// The music, for either of the two players. A volume is one player, cut to fit, with the data that it plays.
// The songs have one unless they are in banks.
#pragma once

#include "chips/sn76489/psg.h"
#include "consoles/sms/lower/fit.h"
#include "pack/pack.h"
#include "song/path.h"

// The first four lanes are the channels.
enum { CT_SMS_STEREO_LANE = CT_PSG_STEREO, CT_SMS_CUE_LANE, CT_SMS_LANES };

// Frames of a song that are packed as one part.
typedef struct {
    int track;
    int from, to;
    bool whole; // it is all of the song, and so loops or ends by itself
} ct_sms_span;

// What all of a build's volumes have in common.
typedef struct {
    const ct_soundtrack *soundtrack;
    const ct_joins *joins; // for each song
    ct_goal goal;
    bool has_stereo, has_cues, has_noise, has_mixer;
    bool has_second_table; // of periods, for the other region; without it the mixer retunes the music
    bool repeats;          // PSGlib's calls may take any song round again (laps.h)
    bool counts_laps;      // by a countdown, and not by a flow, so every song's data loops
    ct_progress progress;
} ct_sms_music;

typedef struct ct_sms_player ct_sms_player;

typedef struct {
    const ct_sms_player *player;
    const ct_sms_music *music;
    GArray *spans;
    int bytes;                    // no less than the code and the data take
    int lane_bytes[CT_SMS_LANES]; // of each lane's variables
    int countdowns[CT_SMS_LANES]; // a bit for each that it runs (image.h)
    int depths[CT_SMS_LANES];     // of its calls
    void *own;                    // the player's
} ct_sms_bank;

struct ct_sms_player {
    const char *const *files; // of drivers/sms/
    // Returns false if the volume needs more than `room` bytes, or cannot be packed whole.
    bool (*pack)(ct_sms_bank *volume, int room);
    // `cycles` has each song's measured costs, by frame. The volume may grow by no more than `spare`
    // bytes, nor beyond its room. Returns true if it has changed.
    bool (*flatten_peaks)(ct_sms_bank *volume, int *const *cycles, int budget, int spare);
    // Frees at least `bytes` of RAM, or changes nothing and returns false. May be NULL.
    bool (*free_ram)(ct_sms_bank *volume, int bytes);
    void (*write_constants)(const ct_sms_bank *volume, GString *out);
    // Each part's data follows a call of ct_sms_label_part.
    void (*write_data)(const ct_sms_bank *volume, GString *out, bool in_bank);
    void (*clear)(ct_sms_bank *volume);
    int margin_cycles; // flattening that goes by estimates aims this much lower each time
};

// The first two differ only in their tables of periods (scale.h).
extern const ct_sms_player ct_sms_by_notes, ct_sms_by_heard_notes, ct_sms_by_frames;

// A stack of calls has three bytes for each. With a mixer, a lane of notes saves the first call's count.
static inline int ct_sms_stack_bytes(const ct_sms_music *music, const ct_sms_player *player, int depth) {
    return 3 * depth - (depth && music->has_mixer && player != &ct_sms_by_frames);
}

static inline ct_sms_span ct_sms_bank_span(const ct_sms_bank *volume, int part) {
    return g_array_index(volume->spans, ct_sms_span, part);
}

static inline const ct_song *ct_sms_span_song(const ct_sms_music *music, ct_sms_span span) {
    return ct_soundtrack_song(music->soundtrack, span.track);
}

// From the part's start; -1 if it has no loop of its own.
static inline int ct_sms_span_loop(const ct_sms_music *music, ct_sms_span span) {
    const ct_song *song = ct_sms_span_song(music, span);
    if (!span.whole || song->flow)
        return -1;
    if (song->timeline.loops)
        return song->timeline.loop_start;
    return music->repeats ? span.to - ct_sms_lap_frames(song) : -1;
}

// All of a song but the frame in which it falls silent.
static inline ct_sms_span ct_sms_whole_span(const ct_sms_music *music, int track) {
    const ct_timeline *timeline = &ct_soundtrack_song(music->soundtrack, track)->timeline;
    return (ct_sms_span){track, 0, MAX(ct_timeline_frames(timeline) - !timeline->loops, 1), true};
}

// What a period is multiplied by to have the same pitch in the other region.
static inline double ct_sms_retuning(const ct_soundtrack *soundtrack) {
    return (double)ct_psg_clock_hz(soundtrack->region == CT_NTSC ? CT_PAL : CT_NTSC) /
           ct_psg_clock_hz(soundtrack->region);
}

// Tone 2 has a period while the noise follows it, even if it is silent. Returns -1 where any will do.
static inline int ct_sms_wanted_period(const ct_cell *cells, int voice) {
    if (cells[voice].level)
        return cells[voice].pitch;
    return voice == CT_TONE2 && ct_psg_follows(&cells[CT_PSG_NOISE]) ? cells[CT_PSG_NOISE].pitch : -1;
}

// The noise's register as the driver takes it: with a bit that has it written although the chip has it.
static inline int ct_sms_noise_code(const ct_cell *noise) {
    return noise->unit | (noise->flags & CT_RESTART ? 8 : 0);
}

static inline void ct_sms_label_part(GString *out, ct_sms_span span, bool in_bank) {
    g_string_append_printf(out, "ct_part_%d_%d:\n%s", span.track, span.from,
                           in_bank ? "        .dw pl_start\n" : "");
}

// The value of the last cue in each of the span's frames, or 0. The caller frees it.
static inline uint8_t *ct_sms_span_cues(const ct_sms_music *music, ct_sms_span span) {
    const GArray *cues = ct_sms_span_song(music, span)->cues;
    uint8_t *values = g_malloc0(span.to - span.from);
    for (guint i = 0; music->has_cues && i < cues->len; i++) {
        ct_cue cue = g_array_index(cues, ct_cue, i);
        if (cue.frame >= span.from && cue.frame < span.to)
            values[cue.frame - span.from] = cue.value;
    }
    return values;
}
