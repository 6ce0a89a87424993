// The meeting point of importers and targets: songs and effects as timelines, and the samples they share.
#pragma once

#include "base/diag.h"
#include "song/chip.h"
#include "song/flow.h"

enum { CT_SCALE_NOTES = 96, CT_MAX_CHIPS = 8, CT_MAX_VOICES = 32 };

typedef enum { CT_NTSC, CT_PAL, CT_DENDY, CT_REGIONS } ct_region;

// A mark in a song that a game can read.
typedef struct {
    int frame;
    uint8_t value; // from 1
} ct_cue;

// What a song has for one of its chips.
typedef struct {
    const ct_chip *kind;
    int first_voice;                   // of the song's; the chip's others follow it
    int32_t scale[CT_SCALE_NOTES];     // hint: the pitch of each semitone from C-0 up
    float wave_clocks[CT_SCALE_NOTES]; // each semitone's length in the chip's clocks, before rounding
    int clock_hz;                      // that its pitches are for, if that is not its region's; else 0
    void *settings;                    // the chip's own; all zeros at first
} ct_song_chip;

// A column of a song's timeline.
typedef struct {
    const ct_chip *chip;
    int channel; // which of that chip's voices
} ct_voice;

// A song or an effect.
struct ct_song {
    char *name;
    char *file;
    int track;           // counted from 1 within the file
    const char *engine;  // whose rules it was played by
    GPtrArray *features; // of strings, for `cartune info`
    bool from_tracker;
    bool is_effect;
    bool is_generated; // for another driver's calls, and so none of its file's own tracks
    int priority;      // that a project gives an effect, or -1

    ct_region region;
    int rate_hz;  // ticks a second, to the nearest
    int tick_us;  // the time of one, if the rate is no whole number; else 0
    bool retimed; // from another rate, so whatever the hardware times may run out in another frame

    // The first chip is the one that the console is built around, so its voices have the chip's own numbers.
    ct_song_chip *chips[CT_MAX_CHIPS];
    int chip_count;
    ct_voice voices[CT_MAX_VOICES]; // as many as the timeline has
    ct_timeline timeline;
    GArray *cues;  // of ct_cue, in order
    ct_flow *flow; // NULL for a song that never branches; else the timeline is its sections, and then silence
};

ct_song *ct_song_new(const ct_chip *first_chip);
void ct_song_free(ct_song *song);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ct_song, ct_song_free)

// Gives a song that has no frames yet the voices of one more chip. Returns NULL if they do not fit.
ct_song_chip *ct_song_add_chip(ct_song *song, const ct_chip *chip);

// NULL if the song does not have that chip.
static inline ct_song_chip *ct_song_find_chip(const ct_song *song, const ct_chip *chip) {
    for (int i = 0; i < song->chip_count; i++)
        if (song->chips[i]->kind == chip)
            return song->chips[i];
    return NULL;
}

static inline const ct_chip *ct_first_chip(const ct_song *song) {
    return song->chips[0]->kind;
}

static inline const ct_chip_voice *ct_song_voice(const ct_song *song, int voice) {
    return &song->voices[voice].chip->voices[song->voices[voice].channel];
}

// Whether the voice sounds, as against holding what its chip's channels share.
static inline bool ct_song_is_channel(const ct_song *song, int voice) {
    return song->voices[voice].channel < song->voices[voice].chip->channel_count;
}

typedef struct {
    char *title, *author, *copyright;
    ct_region region;
    int rate_hz;        // frames a second; 0 until the first input is read
    int tick_us;        // as a song's
    GPtrArray *songs;   // of ct_song
    GPtrArray *effects; // likewise
    GPtrArray *samples; // of GBytes, each exactly the bytes that the chip plays
    GHashTable *sample_numbers;
    GPtrArray
        *patches; // of GBytes: the patches and waves that cells name; the first is empty, and stands for none
    GHashTable *patch_numbers;
    // A target's name, which lasts: the first input's `console` or NULL, until one is chosen.
    const char *console;
} ct_soundtrack;

void ct_soundtrack_init(ct_soundtrack *soundtrack);
void ct_soundtrack_clear(ct_soundtrack *soundtrack);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_soundtrack, ct_soundtrack_clear)

// `list` is the soundtrack's songs or its effects.
ct_song *ct_soundtrack_add(ct_soundtrack *soundtrack, GPtrArray *list, const char *name, const char *file,
                           const ct_chip *first_chip);

// Returns the sample's number, which is that of an earlier one with the same bytes if there is one.
int ct_soundtrack_add_sample(ct_soundtrack *soundtrack, const uint8_t *bytes, size_t size);

// The same for a patch or a wave.
int ct_soundtrack_add_patch(ct_soundtrack *soundtrack, const uint8_t *bytes, size_t size);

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

// Takes a track out of `from` and adds it to `list`, which is the songs or the effects, with its samples and
// patches.
void ct_soundtrack_move(ct_soundtrack *soundtrack, GPtrArray *list, ct_soundtrack *from, int track);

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
