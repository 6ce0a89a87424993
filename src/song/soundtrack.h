// What readers make and consoles build: songs and effects as timelines, and the samples, patches and clips
// that their cells refer to by number.
#pragma once

#include "base/diag.h"
#include "song/chip.h"
#include "song/flow.h"

enum { CT_SCALE_NOTES = 96, CT_MAX_CHIPS = 8, CT_MAX_VOICES = 32 };
enum { CT_MAX_PATCH_BYTES = 256, CT_MAX_PATCHES = UINT16_MAX };

typedef enum { CT_NTSC, CT_PAL, CT_DENDY, CT_REGIONS } ct_region;

// A mark in a song that a game can read.
typedef struct {
    int frame;
    uint8_t value; // from 1
} ct_cue;

// The value of the last of a song's cues that is in this frame of its timeline, or 0.
int ct_cue_at(const GArray *cues, int frame);

enum { CT_ALL_CHANNELS = -1 };

// A stretch of a recording. The sound stays in its file until it is needed; formats/audio/recording.h reads
// it. A *frame* here is the file's: one sample of each channel.
typedef struct {
    const char *path;                // interned, so a clip owns nothing and may be copied
    double from_seconds, to_seconds; // the second is INFINITY for the file's end
    int64_t loop_from, loop_to;      // the file's loop in frames, if the song follows it; else both are 0

    // What the import has found out about the whole file.
    int64_t frames;
    int rate_hz;
    float peak;
    int channel;   // the one that is heard, or CT_ALL_CHANNELS for their mix
    bool can_seek; // if not, the file is always read from its start
    bool is_dpcm;  // 4-bit deltas, which only the console that has their table can decode
} ct_clip;

// The part of a song that belongs to one of its chips.
typedef struct ct_song_chip {
    const ct_chip *kind;
    int first_voice;                   // its first column of the timeline; its others follow
    int32_t scale[CT_SCALE_NOTES];     // hint: the pitch of each semitone from C-0 up
    float wave_clocks[CT_SCALE_NOTES]; // each semitone's length in the chip's clocks, before rounding
    int clock_hz;                      // the clock that the pitches assume; 0 for the region's
    void *settings;                    // the chip's own; all zeros at first
} ct_song_chip;

static inline int32_t ct_note_pitch(const ct_song_chip *chip, int channel, int note) {
    return chip->kind->note_pitch ? chip->kind->note_pitch(chip, channel, note) : chip->scale[note];
}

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
    const char *engine;  // the tracker or driver whose rules it was played by
    GPtrArray *features; // of strings, for `cartune info`
    bool from_tracker;   // so messages name a place in it by frame and row
    bool from_log;       // although it is from a tracker, as that has exported its writes
    bool is_effect;
    bool is_generated; // added for another driver's calls; it is not one of the file's tracks
    int priority;      // of an effect, if its project gives one; else -1
    int bits;          // a sample, of a song of recordings, if its project gives them; else 0
    int attenuation;   // of an effect of recordings, in steps of 3 dB

    ct_region region;
    int rate_hz;  // ticks a second, to the nearest
    int tick_us;  // the length of a tick, if the rate is not a whole number; else 0
    bool retimed; // from another rate, so a hardware envelope or counter may run out in another frame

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
// Its cells keep the numbers of their samples, patches and clips.
ct_song *ct_song_copy(const ct_song *song);

// Gives a song that has no frames yet the voices of one more chip. Returns NULL if they do not fit.
ct_song_chip *ct_song_add_chip(ct_song *song, const ct_chip *chip);
// Takes the song's chip of that number out, with its voices' cells.
void ct_song_remove_chip(ct_song *song, int number);

// Lets each of the song's chips `settle` a timeline, which is the song's or has the same voices.
void ct_settle_chips(const ct_song *song, const ct_timeline *timeline);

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

// Whether the voice makes sound. Any other holds what a chip's channels share, such as a stereo register.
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
    GPtrArray *patches; // of GBytes: patches and waves; the first is empty, and stands for none
    GPtrArray *clips;   // of ct_clip
    GHashTable *sample_numbers, *patch_numbers, *clip_numbers; // each item's index, by its content
    // The name of the console that it is for. Until one is chosen, it is what the first input says, or NULL.
    const char *console;
} ct_soundtrack;

void ct_soundtrack_init(ct_soundtrack *soundtrack);
// An empty one with the other's timing and console.
void ct_soundtrack_init_like(ct_soundtrack *soundtrack, const ct_soundtrack *other);
void ct_soundtrack_clear(ct_soundtrack *soundtrack);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_soundtrack, ct_soundtrack_clear)

// `list` is the soundtrack's songs or its effects.
ct_song *ct_soundtrack_add(ct_soundtrack *soundtrack, GPtrArray *list, const char *name, const char *file,
                           const ct_chip *first_chip);

// Returns the sample's number, which is that of an earlier one with the same bytes if there is one.
int ct_soundtrack_add_sample(ct_soundtrack *soundtrack, const uint8_t *bytes, size_t size);
// The same for a patch or a wave.
int ct_soundtrack_add_patch(ct_soundtrack *soundtrack, const uint8_t *bytes, size_t size);
// The same for a clip, which it copies.
int ct_soundtrack_add_clip(ct_soundtrack *soundtrack, const ct_clip *clip);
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
    static const char *const names[CT_REGIONS] = {"NTSC", "PAL", "Dendy"};
    return names[region];
}

static inline const char *ct_song_kind(const ct_song *song) {
    return song->is_effect ? "effect" : "song";
}

// A bit for each of the song's first `voices` voices that ever does anything.
int ct_voices_used(const ct_song *song, int voices);

typedef struct {
    char text[4];
} ct_note_text;

// Such as C#4.
ct_note_text ct_note_name(int note);

// Takes a track out of `from` and adds it to `list`, which is the songs or the effects, with its samples,
// patches and clips.
void ct_soundtrack_move(ct_soundtrack *soundtrack, GPtrArray *list, ct_soundtrack *from, int track);
// The same with a copy of one of `from`'s tracks, which it returns.
ct_song *ct_soundtrack_add_copy(ct_soundtrack *soundtrack, const ct_soundtrack *from, const ct_song *track);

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
// For ct_warn_at. A warning about a whole track has its frame 0.
ct_place ct_place_of(const ct_song *song, int frame);
ct_place ct_place_of_row(const ct_song *song, int order, int row);
// The frame of the song's timeline that a place stands for, or -1 if it is not in this song.
int ct_frame_of_place(const ct_song *song, ct_place place);

// A detail that a song may lose in many places. Only the first place is reported.
typedef struct {
    const char *warning, *text;
    int frame;
    const char *voice;
} ct_loss;

// Warns unless `*warned` is set, and sets it.
void ct_warn_once(ct_diags *diags, bool *warned, const ct_song *song, ct_loss loss);
