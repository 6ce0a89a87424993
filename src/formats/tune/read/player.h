// Plays a parsed song into a timeline, one pattern at a time. A pattern that has been played is a section.
#pragma once

#include "formats/tune/read/parsed.h"

// What a row has told a voice. It holds for the row's first tick, and is all zeros in the others.
typedef struct {
    int touched; // the voice's cell was not empty
    int starts;  // it had a note, a pitch or a sample
    int ties, restarts, cuts;
    int sample;         // its number in the soundtrack
    int has_once, once; // the value of a TUNE_ONCE setting
} tune_commands;

// A voice that is being played. States are compared as bytes, so its flags are ints, which leave no padding.
typedef struct {
    int settings[TUNE_SLOTS];
    int positions[TUNE_ENVELOPE_SLOTS]; // in its envelopes
    int semitones;                      // by which it is transposed
    int on, resting;                    // it has a note; that note has been left to ring out
    int note, pitch;                    // the note is TUNE_NONE if the pitch was given as a number
    int slid;                           // how far the slide has taken the note, in TUNE_SLIDE_PARTS
    int own[2];                         // for the chip to use; 0 as a note starts
    tune_commands told;
    ct_cell last; // the cell of the tick before

    // For a chip's `end_section`: what led up to the pattern, and whether a layer mutes the voice in it.
    ct_cell before;
    int is_muted;
    // For that function to keep from one section to the next: the last cell that was let through, and
    // `is_muted`.
    ct_cell heard;
    int was_muted;
    int kept; // anything else of the chip's, which unlike `heard` is never forgotten
} tune_voice;

// All that the rest of a song depends on.
typedef struct {
    int step, counters[TUNE_MAX_NESTING];
    int lowest, highest; // the intensities that can have led here since the last pattern
    int has_played;
    int entered; // the game has just come in at an entry, so what was sounding is unknown
    int speed, tempo;
    int leftover;                     // the part of a tick that the tempo has not used yet
    int row_value;                    // of the main chip's `row_setting`
    tune_voice voices[CT_MAX_VOICES]; // numbered as in the song's timeline
} tune_state;

typedef struct {
    ct_timeline timeline;
    GArray *cues;
} tune_section;

typedef struct {
    tune_score *score;
    const tune_timing *timing;
    ct_soundtrack *soundtrack;
    ct_song *song;
    tune_state state;

    tune_section *section;   // that is being filled
    tune_place place;        // of the row or the stretch
    int row_ticks, row_tick; // the row's length, and how far it has come

    // The selected chip, which is the one that a chip's function is called for. Channels are this chip's.
    ct_song_chip *chip;
    const struct tune_chip_reader *rules;
    tune_voice *voices; // by channel; they are within `state`
} tune_player;

// ---- player.c ----

// Selects the song's chip with this index, or returns false if it has no more.
bool tune_select_chip(tune_player *p, int index);
// Takes a voice by its number in the score, and selects its chip. Returns NULL if the song lacks that chip.
tune_voice *tune_select_voice(tune_player *p, int number);

// Makes the state that of a song's start, at this step.
void tune_reset(tune_player *p, int step);
// Also drops the part of a tick that is left over.
void tune_set_tempo(tune_state *state, int tempo);
// Zeroes the slots of a mask, which may have TUNE_HELD_NOTE.
void tune_forget(tune_voice *voice, uint32_t slots);

tune_section *tune_section_new(const ct_song *song);
void tune_section_free(void *section);

// Plays a pattern with some of the score's voices muted. The caller owns the section, which is unfinished
// after a mistake.
tune_section *tune_play_pattern(tune_player *p, const tune_pattern *pattern, uint32_t muted);
// Takes the muted voices out of `p->section`, and lets each chip mend it.
void tune_end_section(tune_player *p);
// Appends the frame in which a song that does not loop falls silent.
void tune_append_ending(ct_song *song);

// These add to the soundtrack, and return the number that a cell gives.
int tune_add_sample(const tune_player *p, GBytes *sample);
int tune_add_patch(const tune_player *p, GBytes *patch);
// Reports that a channel cannot play a note. `what` names the note.
void tune_fail_off_chip(const tune_player *p, tune_place place, int channel, const char *what);

// ---- imported.c ----

// Finds a stretch's `from` and `to` in its track, which has been loaded. Returns false after a mistake.
bool tune_cut_stretch(tune_score *score, tune_pattern *pattern);
// Appends a stretch to `p->section`.
void tune_play_stretch(tune_player *p, const tune_pattern *pattern);
// Obeys loop= for a track that has just been imported. Returns false after a mistake.
bool tune_set_loop(tune_score *score, ct_soundtrack *soundtrack, ct_song *song, const tune_source *source);

// ---- project.c ----

bool tune_import(const ct_input *input);

// ---- compile.c ----

// Adds a song that has steps to the soundtrack.
bool tune_compile_song(tune_score *score, ct_soundtrack *soundtrack, const tune_song *source, int track,
                       bool as_effect);
