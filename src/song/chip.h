// All that the rest of cartune knows of a sound chip. Each chip has a folder under chips/ that fills in a
// ct_chip, and a line in the table of chips/chips.c.
#pragma once

#include "song/timeline.h"

// The most that any chip allows in one soundtrack.
enum { CT_MAX_EFFECTS = 4096 };

typedef struct ct_song ct_song;
struct ct_song_chip;

// One column of a timeline.
typedef struct {
    const char *name; // as messages have it
    int level_bits;   // of its volume; 0 if it has none
    // A cell with CT_RESTART has the number of one of the soundtrack's samples as its pitch.
    bool plays_samples;
    bool holds_length; // a cell's `length` is a setting, and not a part of an event
} ct_chip_voice;

typedef struct ct_chip {
    const char *key;  // one word, for the studio's page
    const char *name; // as a sentence has it, such as "Sega's SN76489"
    // The first voices are the channels, which sound. Any others hold what those share, such as a stereo
    // register.
    const ct_chip_voice *voices;
    int voice_count, channel_count;
    // The pitch law: what a channel's cell sounds like, or 0 for a sound without a note. NULL if none has
    // notes.
    double (*hz)(const ct_song *song, int channel, const ct_cell *cell);
    int hz_wave_samples; // if not 0, `hz` is for a wave of this length, and a longer patch sounds lower
    // A note's pitch on a channel. NULL if the song's scale for the chip suits all its channels.
    int32_t (*note_pitch)(const struct ct_song_chip *chip, int channel, int note);
    // Makes the chip's voices agree again on what they share, after they have been muted, retimed or looped
    // one by one. May be NULL.
    void (*settle)(const ct_timeline *timeline, int first_voice);
    // Whether the song needs a console with two speakers. NULL for a chip without stereo.
    bool (*is_stereo)(const ct_song *song);
    size_t settings_bytes; // of what it keeps for each song, in a struct of its own
    int most_effects;      // in one soundtrack
    bool effects_suit_any_region;
    bool can_be_dropped; // by --drop-expansion, as a song can be played without it
    bool plays_clips;    // its voices play stretches of recordings, whose time is not counted in ticks

    const struct ct_listener_kind *listener; // chips/listener.h; NULL for a chip that plays clips
    const struct ct_synth_kind *synth;       // chips/synth.h
    const struct ct_hint_rules *hints;       // song/hints.h; NULL if no log has this chip
    const struct ct_chip_editor *editor;     // song/editor.h; NULL if the studio cannot draw effects for it
    // These are in formats/tune. The writer is NULL if a score cannot hold the chip's sound.
    const struct tune_chip_reader *score_reader;
    const struct tune_chip_writer *score_writer;
} ct_chip;

// Ends with NULL.
extern const ct_chip *const CT_CHIPS[];

// A console's address space, as a chip that fetches its own samples sees it.
typedef struct {
    uint8_t (*read)(void *context, uint16_t address);
    void *context;
} ct_memory;

// A write to one of a chip's registers. Each chip says what its addresses are.
typedef struct {
    const ct_chip *chip;
    int64_t time; // in cycles of the console's clock
    int address;
    uint8_t value;
} ct_chip_write;

typedef struct {
    void (*write)(void *context, ct_chip_write write); // may be NULL
    void *context;
} ct_write_sink;

// Where sound goes as it is made or read. It takes samples from -1 to 1: `count` for each side,
// interleaved.
typedef struct {
    void (*write)(void *context, const float *samples, int count);
    void *context;
} ct_audio_sink;
