// The music, for either of the two players (plan/by_notes.h and plan/by_frames.h). A bank is one player, cut
// to fit, with the data that it plays (build/banks.h). Songs that are always mapped have one for each player
// that they use.
#pragma once

#include "build/source.h"
#include "consoles/sms/lower/fit.h"

// The first four lanes are the channels.
enum { CT_SMS_STEREO_LANE = CT_PSG_STEREO, CT_SMS_CUE_LANE, CT_SMS_LANES };
enum { CT_SMS_NOISE_RESTART = 8 };

// What all of a build's banks have in common.
typedef struct {
    const ct_soundtrack *soundtrack;
    const ct_joins *joins; // for each song
    ct_goal goal;
    bool has_stereo, has_cues, has_noise, has_mixer;
    bool has_second_table; // of periods, for the other region; without it the mixer retunes the music
    bool repeats;          // PSGlib's calls may take any song round for another lap (lower/laps.c)
    bool counts_laps;      // a countdown tells where those end, and not the flow; so every song's data loops
    ct_progress progress;
} ct_sms_music;

typedef struct ct_sms_player ct_sms_player;

typedef struct {
    const ct_sms_player *player;
    const ct_sms_music *music;
    GArray *spans;                // of ct_span, one for each part
    int bytes;                    // an upper bound on the code and the data
    int lane_bytes[CT_SMS_LANES]; // of each lane's variables
    int countdowns[CT_SMS_LANES]; // a bit for each that the lane runs (image.h)
    int depths[CT_SMS_LANES];     // how deep the lane's calls nest
    void *own;                    // the player's own data
} ct_sms_bank;

struct ct_sms_player {
    const char *const *files; // of drivers/sms/
    // Returns false if the bank needs more than `max_bytes`, or cannot be packed whole.
    bool (*pack)(ct_sms_bank *bank, int max_bytes);
    // `cycles` has what each frame of each part has taken. The bank may grow by no more than `spare` bytes,
    // nor beyond what it was packed for. Returns true if it has changed.
    bool (*flatten_peaks)(ct_sms_bank *bank, const int *const *cycles, int budget, int spare);
    // Frees at least `bytes` of RAM, or changes nothing and returns false. May be NULL.
    bool (*free_ram)(ct_sms_bank *bank, int bytes);
    void (*write_constants)(const ct_sms_bank *bank, GString *out);
    // Each part's data follows a call of ct_sms_label_part.
    void (*write_data)(const ct_sms_bank *bank, GString *out, bool in_bank);
    void (*clear)(ct_sms_bank *bank);
    int margin_cycles; // each round of flattening aims this much lower; 0 if it needs no estimates
};

// The first two differ only in their tables of periods (lower/scale.c).
extern const ct_sms_player ct_sms_by_notes, ct_sms_by_played_periods, ct_sms_by_frames;

// A stack has three bytes for each call. With a mixer, a lane of notes does without the first call's count.
static inline int ct_sms_stack_bytes(const ct_sms_music *music, const ct_sms_player *player, int depth) {
    return depth && music->has_mixer && player != &ct_sms_by_frames ? 3 * depth - 1 : 3 * depth;
}

static inline const ct_song *ct_sms_span_song(const ct_sms_music *music, ct_span span) {
    return ct_soundtrack_song(music->soundtrack, span.track);
}

// The frame that a whole song's data loops to, or -1 if it ends or the span is only a piece of a song.
static inline int ct_sms_span_loop(const ct_sms_music *music, ct_span span) {
    const ct_song *song = ct_sms_span_song(music, span);
    if (!span.whole || song->flow)
        return -1;
    if (song->timeline.loops)
        return song->timeline.loop_start;
    return music->repeats ? span.to - ct_sms_lap_frames(song) : -1;
}

static inline ct_span ct_sms_whole_span(const ct_sms_music *music, int track) {
    return ct_whole_span(music->soundtrack, track);
}

// What a period is multiplied by to have the same pitch in the other region.
static inline double ct_sms_retuning(const ct_soundtrack *soundtrack) {
    return (double)ct_psg_clock_hz(soundtrack->region == CT_NTSC ? CT_PAL : CT_NTSC) /
           ct_psg_clock_hz(soundtrack->region);
}

// The period that a tone must have in a frame, or -1 if any will do. Tone 2 needs one while the noise follows
// it, even if it is silent itself.
static inline int ct_sms_wanted_period(const ct_cell *cells, int voice) {
    if (cells[voice].level)
        return cells[voice].pitch;
    return voice == CT_TONE2 && ct_psg_follows(&cells[CT_PSG_NOISE]) ? cells[CT_PSG_NOISE].pitch : -1;
}

// The noise's register as the driver takes it. The driver skips writing a value that the chip has already,
// unless that has the bit which restarts the noise.
static inline int ct_sms_noise_code(const ct_cell *noise) {
    return noise->unit | (noise->flags & CT_RESTART ? CT_SMS_NOISE_RESTART : 0);
}

// Where there are several players, a part's data begins with the address of the routine that starts it.
static inline void ct_sms_label_part(GString *out, ct_span span, bool in_bank) {
    g_string_append_printf(out, "ct_part_%d_%d:\n%s", span.track, span.from,
                           in_bank ? "        .dw pl_start\n" : "");
}

// The value of the last cue in each of the span's frames, or 0. The caller frees it.
static inline uint8_t *ct_sms_span_cues(const ct_sms_music *music, ct_span span) {
    const GArray *cues = ct_sms_span_song(music, span)->cues;
    uint8_t *values = g_malloc0(span.to - span.from);
    for (guint i = 0; music->has_cues && i < cues->len; i++) {
        ct_cue cue = g_array_index(cues, ct_cue, i);
        if (cue.frame >= span.from && cue.frame < span.to)
            values[cue.frame - span.from] = cue.value;
    }
    return values;
}
