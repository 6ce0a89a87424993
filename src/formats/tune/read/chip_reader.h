// What a score's rows mean on one sound chip. Each chip's folder fills in a tune_chip_reader, which its
// ct_chip names as `score_reader`.
//
// A simple chip gives only its consoles, voices, settings and scale. Its cells then have the note's pitch,
// the shape scaled by the volume as their level, TUNE_WAVE as their unit and TUNE_PATCH as their patch.
// tests/toy_chip.c is such a chip.
#pragma once

#include "formats/tune/read/player.h"

// One of the chip's channels, as rows know it.
typedef struct {
    const char *name;        // of its column; no two voices of a console have the same
    int top_pitch;           // the highest number that it takes as a pitch
    bool is_unpitched;       // it takes no notes, and is never transposed
    bool keeps_numbers;      // a pitch that is given as a number is a drum, so only notes are transposed
    const char *number_name; // what a message calls such a number, if not "a period" or "a pitch"
    const char *sounds;      // what a message says that its cell takes, if not "a note such as C#4"
} tune_channel;

// A number within a patch, such as tl=20.
typedef struct {
    const char *name;
    uint8_t byte, shift, bits;
    uint8_t usual; // its value if the patch does not give one
} tune_field;

// The fields that follow a word such as op1. The first group has no name, and holds the whole patch's.
typedef struct {
    const char *name;
    const tune_field *fields; // up to one without a name
    int offset;               // is added to their bytes
} tune_field_group;

static inline void tune_set_field(uint8_t *bytes, const tune_field *field, int value) {
    int mask = ((1 << field->bits) - 1) << field->shift;
    bytes[field->byte] = (bytes[field->byte] & ~mask) | value << field->shift;
}

// A setting such as vol=12. Channels that take different ranges have an entry each, under one name.
typedef struct tune_setting {
    const char *name;
    int slot;          // a tune_slot
    uint32_t channels; // that have it
    int low, high;     // its range; for TUNE_PATCH, of the number of bytes
    // These may replace the number, or in a slot that takes an envelope, add to the choice: words that stand
    // for 0, 1 and so on, with what a message calls one of them; or else a function that reads the text.
    const char *const *words, *what;
    int (*read)(tune_score *score, const struct tune_setting *setting, const char *text);
    int usual; // if not 0, these channels' default, in place of the chip's
    // TUNE_PATCH takes bytes in hexadecimal, unless it has one of these. With the first, it names a `wave`,
    // whose length is a multiple of `low`. With the second, it names a `patch` of `high` bytes.
    int top_sample;
    const tune_field_group *groups; // up to one without fields
} tune_setting;

static const char *const TUNE_SWITCH[] = {"off", "on", NULL};

// The entries that nearly every chip has.
// clang-format off
#define TUNE_LEVEL_SETTINGS(channels, loudest)                                                               \
    {"vol", TUNE_VOLUME, channels, .high = (loudest)}, {"shape", TUNE_SHAPE, channels, .high = (loudest)}
#define TUNE_PITCH_SETTINGS(channels, top)                                                                   \
    {"arp", TUNE_ARP, channels, -CT_SCALE_NOTES, .high = CT_SCALE_NOTES},                                    \
    {"bend", TUNE_BEND, channels, -(top), .high = (top)}, {"fine", TUNE_FINE, channels, -(top), .high = (top)}, \
    {"slide", TUNE_SLIDE, channels, -(top), .high = (top)}
// clang-format on

// Any function may be NULL. One that takes a player finds its own chip selected there.
typedef struct tune_chip_reader {
    // The names that `console` takes for machines with this chip, up to a NULL; the first is its usual one.
    // Of a console's chips that have channels here, the first in CT_CHIPS is the main one: every song of rows
    // has it, and has another only if it names one of that chip's voices.
    const char *consoles[4];
    bool comes_first;             // in a song that has it, ahead of the main chip
    const tune_channel *channels; // as many as the chip has; NULL if rows cannot play it
    const tune_setting *settings; // up to one without a name
    int defaults[TUNE_SLOTS];     // but the shape and the volume start at the channel's loudest

    // ---- Pitches and levels ----

    bool pitch_is_frequency; // and so rises with the note; else it is a period
    int pitch_offset;        // what the hardware adds to a pitch, as 1 for a divider that counts from 0
    // For a pitch that is neither, such as a block and a number. The result may not fit the chip.
    int (*transpose_pitch)(int pitch, int semitones);
    // Fills in the song's usual scale for this chip, from its region and clock. Without a scale, `tick` must
    // give notes their pitches.
    void (*set_scale)(ct_song *song);
    // An envelope's value at a volume. NULL multiplies the two, which suits a linear chip.
    int (*scale_level)(int value, int volume);

    // ---- Parsing ----

    // A statement of the chip's own for the top of a file or a song, and a function that reads the rest of
    // its line into up to three values.
    const char *statement;
    void (*read_statement)(tune_lexer *in, int *values);
    // For one chip of a console: a setting of the whole row, if it has a name. It is kept as `row_value`.
    tune_setting row_setting;
    // Reads a pitch that is spelled in the chip's own way, or returns TUNE_NONE for any other word.
    int (*read_pitch)(tune_lexer *in, int channel, const char *word);
    // Checks a sample's bytes, and pads them.
    void (*check_sample)(tune_lexer *in, tune_place place, GByteArray *bytes);
    // These turn a file that a score names into a sample or a patch. Without the first, a sample is the
    // file's bytes.
    void (*read_sample_file)(tune_score *score, const char *path, GBytes *content, GByteArray *bytes);
    void (*read_patch_file)(tune_score *score, const char *path, GBytes *content, uint8_t *bytes);

    // ---- Playing ----

    // Gives a new song, which has its region and rate, its clock and settings. `model` is the track of its
    // first stretch that has this chip, or NULL.
    void (*set_up)(const tune_player *p, const ct_song *model);
    // Fills in the chip's cells for one tick. They are all zeros until then, and get their hints afterwards.
    void (*tick)(tune_player *p, ct_cell *cells);
    // Whether the hardware will end the voice's note, so that `rest` need not.
    bool (*rings_out)(const tune_voice *voice, int channel);
    // Mends `p->section` once it has been played and its muted voices have been taken out.
    void (*end_section)(tune_player *p);
    // Checks or amends the whole song once it has been compiled. Returns false after an error.
    bool (*finish)(const tune_player *p);
    // For a song's first chip: appends the song's last frame, if that is not all zeros.
    void (*append_ending)(ct_song *song, ct_position position);

    // ---- Imported tracks ----

    int lowest_pitch; // a pitch below it is no note, so a transposed stretch keeps it
    int near_pitches; // a pitch less than so far from its note is a bend, and stays as far from the new note
    // Whether transposing a stretch moves this cell, which is not silent. NULL moves all.
    bool (*is_transposed)(const ct_cell *cell, int channel);
    // Moves what the channels share along with them, in one frame of a stretch.
    void (*transpose_shared)(const tune_player *p, ct_cell *cells);
    // Whether the track starts a sample that loops.
    bool (*loops_samples)(const ct_song *song);
    // For a track's first chip: these replace the shared code, which cuts and loops a track by its frames.
    bool (*cut_stretch)(tune_score *score, tune_pattern *pattern);
    void (*play_stretch)(tune_player *p, const tune_pattern *pattern);
    bool (*set_loop)(tune_player *p, const tune_source *source);
} tune_chip_reader;

// How many of a chip's voices rows can name.
static inline int tune_channel_count(const ct_chip *chip) {
    return chip->score_reader->channels ? chip->channel_count : 0;
}

// The most that `vol` and `shape` take. A voice without a volume is on or off, but still takes 0 to 15.
static inline int tune_loudest(ct_voice voice) {
    int bits = voice.chip->voices[voice.channel].level_bits;
    return bits ? (1 << bits) - 1 : 15;
}

// An envelope's value at a volume. As in trackers, multiplying never takes a sound all the way to silence.
static inline int tune_scale_level(ct_voice voice, int value, int volume) {
    if (voice.chip->score_reader->scale_level)
        return voice.chip->score_reader->scale_level(value, volume);
    return value && volume ? MAX(value * volume / tune_loudest(voice), 1) : 0;
}

// How much to add to a pitch to make it sound higher by `amount`.
static inline int tune_upward(const tune_chip_reader *rules, int amount) {
    return rules->pitch_is_frequency ? amount : -amount;
}

// ---- For a chip's functions to call ----

// The values that the selected chip's statement has given for this song, or zeros.
const int *tune_statement_values(const tune_player *p);
void tune_start_note(tune_voice *voice, int note, int pitch);
// The result may not fit the chip.
int tune_transpose_pitch(const tune_chip_reader *rules, int pitch, int semitones);

// Each of these returns a channel's value for this tick, and moves on the envelopes that it has used.
int tune_step_envelope(const tune_player *p, int channel, tune_slot slot);
// The shape, scaled by the volume.
int tune_step_level(const tune_player *p, int channel);
// `pitch` with the bend, the fine pitch and the slide, kept from 0 to `top`.
int tune_step_bend(const tune_player *p, int channel, int pitch, int top);
// The note's pitch with the arpeggio, and then with those.
int tune_step_pitch(const tune_player *p, int channel);

// Reads the value of a TUNE_PATCH setting as if it had no `read`.
int tune_read_patch_setting(tune_score *score, const tune_setting *setting, const char *text);
// Takes some bytes, and returns the value by which such a setting stands for them.
int tune_keep_patch(tune_score *score, GBytes *bytes);
// Fills in the patch that has all its fields at their usual values.
void tune_usual_patch(const tune_setting *setting, uint8_t *bytes);
// A channel's wave may hold several in a row, each of so many samples. Returns one, as a cell's `patch`.
int tune_pick_wave(const tune_player *p, int channel, int samples, int index);

// The shared code for loop=, which a chip's `set_loop` may fall back on.
bool tune_loop_frames(tune_player *p, const tune_source *source);
