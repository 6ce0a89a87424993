// Plays one pattern into a section, from whatever the ones before it have left.
#pragma once

#include "formats/tune/read/score.h"

// All that the rest of a song depends on. It has no padding, so that two can be compared as bytes.
typedef struct {
    int step, counters[TN_MAX_NESTING];
    int lowest, highest;     // the intensities that can have come here since the last pattern
    int has_played, entered; // the second, if the game has just come in at an entry
    int muted;               // the voices that the chip needs to know were left out of the last section
    int transposed[TN_VOICES];
    int speed, tempo, leftover, row_value;
    tn_voice voices[TN_VOICES];
    ct_cell heard[TN_VOICES]; // in the last tick, where the hardware was shaping it
} tn_state;

typedef struct {
    ct_timeline timeline;
    GArray *cues;
} tn_section;

typedef struct {
    tn_score *score;
    const tn_chip *chip; // of the song
    const tn_timing *timing;
    ct_soundtrack *soundtrack;
    const ct_song *song;
} tn_stage;

typedef struct {
    const tn_stage *stage;
    tn_state *state;
    tn_section *section;
    tn_prompt prompts[TN_VOICES];
    tn_place place;            // of the row
    int row_ticks, row_tick;   // its length, and how far it has come
    ct_cell before[TN_VOICES]; // what led up to the pattern: the last tick, or a stretch's in its source
} tn_performer;

void tn_state_init(tn_state *state, const tn_stage *stage, int step);
// Drops the part of a tick that is left over.
void tn_round_time(tn_state *state);

tn_section *tn_section_new(int voices);
void tn_section_free(void *section);
void tn_section_append(tn_section *section, const tn_section *more);

// Leaves the voices of `muted` out. Returns false after a mistake.
bool tn_perform(const tn_stage *stage, const tn_pattern *pattern, int muted, tn_state *state,
                tn_section *section);

// Reports a note that the voice cannot play, and returns false.
bool tn_fail_off_chip(const tn_performer *p, tn_place place, int voice, const char *what);
// Returns the sample's number in the soundtrack.
int tn_add_sample(const tn_stage *stage, GBytes *sample);
// Steps the arpeggio, the bend and the slide of a voice whose pitch is a period, and returns that.
int tn_step_period(const tn_performer *p, int number);

// stretch.c. A stretch as frames of its source's timeline.
bool tn_cut_frames(tn_score *score, tn_pattern *pattern);
void tn_play_frames(tn_performer *p, const tn_pattern *pattern);
