// The meeting point of importers and targets: songs and effects as timelines, and the samples they share.
#pragma once

#include "model/diag.h"
#include "model/flow.h"
#include "model/timeline.h"

enum { CT_SCALE_NOTES = 96 };

typedef enum { CT_NTSC, CT_PAL, CT_DENDY, CT_REGIONS } ct_region;

// What a song's timeline is written for.
typedef enum { CT_2A03, CT_SN76489, CT_TIA, CT_RECORDING, CT_CHIPS } ct_chip;

// A mark in a song that a game can read.
typedef struct {
    int frame;
    uint8_t value; // from 1
} ct_cue;

// A song or an effect.
typedef struct {
    char *name;
    char *file;
    ct_chip chip;
    int track;                         // counted from 1 within the file
    const char *engine;                // whose rules it was played by
    GPtrArray *features;               // of strings, for `cartune info`
    uint16_t scale[CT_SCALE_NOTES];    // hint: the pitch of each semitone from C-0 up
    float wave_clocks[CT_SCALE_NOTES]; // each semitone's length in the chip's clocks, before rounding
    ct_region region;
    int rate_hz;  // ticks a second, to the nearest
    int tick_us;  // the time of one, if the rate is no whole number; else 0
    int clock_hz; // that its pitches are for, if that is not its region's; else 0
    bool retimed; // from another rate, so a hardware counter may run out in another frame
    bool from_tracker;
    bool five_step; // the chip's frame counter is in its slower mode
    bool smooth;    // a pulse's period moves to the next multiple of 256 without a restart
    double pcm_signal,
        pcm_noise; // the power of the raw PCM that has become DPCM, and of what that adds to it
    bool is_effect;
    int priority; // that a project gives an effect, or -1
    int key;      // for an effect that is a lone sample: the number that FamiTone2 gives it; else 0
    // What PSGlib's calls need of an effect that plays once: its length with the silence at its end, the
    // frame that they loop it from, and whether it is a log, and so was written for its channels.
    int full_frames, loop_mark;
    bool is_log;
    ct_timeline timeline;
    GArray *cues;  // of ct_cue, in order
    ct_flow *flow; // NULL for a song that never branches; else the timeline is its sections, and then silence
} ct_song;

typedef struct {
    char *title, *author, *copyright;
    ct_region region;
    int rate_hz;        // frames a second; 0 until the first input is read
    int tick_us;        // as a song's
    GPtrArray *songs;   // of ct_song
    GPtrArray *effects; // likewise
    GPtrArray *samples; // of GBytes, each exactly the bytes that the chip plays
    GHashTable *sample_numbers;
    // A target's name, which lasts: the first input's `console` or NULL, until one is chosen.
    const char *console;
} ct_soundtrack;

void ct_soundtrack_init(ct_soundtrack *soundtrack);
void ct_soundtrack_clear(ct_soundtrack *soundtrack);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_soundtrack, ct_soundtrack_clear)

// `list` is the soundtrack's songs or its effects.
ct_song *ct_soundtrack_add(ct_soundtrack *soundtrack, GPtrArray *list, const char *name, const char *file,
                           int voices);

// Returns the sample's number, which is that of an earlier one with the same bytes if there is one.
int ct_soundtrack_add_sample(ct_soundtrack *soundtrack, const uint8_t *bytes, size_t size);

static inline ct_song *ct_soundtrack_song(const ct_soundtrack *soundtrack, int number) {
    return g_ptr_array_index(soundtrack->songs, number);
}

// The tracks are the songs and then the effects.
static inline int ct_soundtrack_tracks(const ct_soundtrack *soundtrack) {
    return (int)(soundtrack->songs->len + soundtrack->effects->len);
}

static inline ct_song *ct_soundtrack_track(const ct_soundtrack *soundtrack, int number) {
    int songs = (int)soundtrack->songs->len;
    return number < songs ? soundtrack->songs->pdata[number] : soundtrack->effects->pdata[number - songs];
}

static inline int ct_region_rate_hz(ct_region region) {
    return region == CT_NTSC ? 60 : 50;
}

static inline double ct_exact_hz(int rate_hz, int tick_us) {
    return tick_us ? 1e6 / tick_us : rate_hz;
}

static inline double ct_song_exact_hz(const ct_song *song) {
    return ct_exact_hz(song->rate_hz, song->tick_us);
}

// Sets `rate_hz` and `tick_us`.
void ct_song_set_rate(ct_song *song, double rate_hz);

// As scores and JSON spell them.
static const char *const CT_REGION_KEYS[] = {"ntsc", "pal", "dendy", NULL};

static inline const char *ct_region_name(ct_region region) {
    return region == CT_NTSC ? "NTSC" : region == CT_PAL ? "PAL" : "Dendy";
}

static inline const char *ct_chip_name(ct_chip chip) {
    static const char *const names[] = {"the NES's 2A03", "Sega's SN76489", "the Atari's TIA",
                                        "a stream of samples"};
    return names[chip];
}

static inline const char *ct_song_kind(const ct_song *song) {
    return song->is_effect ? "effect" : "song";
}

// A bit for each of the first voices that ever does anything.
int ct_voices_used(const ct_song *song, int voices);

typedef struct {
    char text[4];
} ct_note_text;

// Such as C#4.
ct_note_text ct_note_name(int note);

// Takes a track out of `from` and adds it to `list`, which is the songs or the effects, with its samples.
// `sample_voice` is -1 on a chip that has none.
void ct_soundtrack_move(ct_soundtrack *soundtrack, GPtrArray *list, ct_soundtrack *from, int track,
                        int sample_voice);

// Replaces `*field` by a copy of `text` that is valid UTF-8, trimmed and without control characters.
void ct_set_text(char **field, const char *text);

typedef struct {
    const char *title, *author, *copyright; // any may be NULL
} ct_credits;

// The first input gives the soundtrack its timing and credits; for a later one this does nothing.
void ct_soundtrack_adopt(ct_soundtrack *soundtrack, ct_region region, int rate_hz, ct_credits credits);

// Returns `frame 03, row 1C`, `line 40` or `1:02.50` for a frame of the timeline. The caller frees it.
char *ct_song_place(const ct_song *song, int frame);
// The same after `song "Boss", `.
char *ct_song_describe_frame(const ct_song *song, int frame);

// Something that a song may lose in many places, of which only the first is told.
typedef struct {
    const char *warning, *text;
    int frame;
    const char *voice;
} ct_loss;

void ct_warn_once(ct_diags *diags, bool *warned, const ct_song *song, ct_loss loss);
