// Plays one pattern into a section, from whatever the ones before it have left.
#pragma once

#include "import/tune/score.h"

// All that the rest of a song depends on. It has no padding, so that two can be compared as bytes.
typedef struct {
    int step, counters[TN_MAX_NESTING];
    int lowest, highest; // the intensities that can have come here since the last pattern
    int has_played, stops_sample, muted;
    int transposed[TN_VOICES];
    int speed, tempo, leftover, clocks;
    tn_voice voices[TN_VOICES];
    ct_cell heard[CT_NES_TONES]; // in the last tick, where the hardware was shaping it
} tn_state;

typedef struct {
    ct_timeline timeline;
    GArray *cues;
} tn_section;

typedef struct {
    tn_score *score;
    const tn_timing *timing;
    ct_soundtrack *soundtrack;
    const ct_song *song;
} tn_stage;

void tn_state_init(tn_state *state, const tn_timing *timing, int step);
// Drops the part of a tick that is left over.
void tn_round_time(tn_state *state);

tn_section *tn_section_new(void);
void tn_section_free(void *section);
void tn_section_append(tn_section *section, const tn_section *more);

// Leaves the voices of `muted` out. Returns false after a mistake.
bool tn_perform(const tn_stage *stage, const tn_pattern *pattern, int muted, tn_state *state,
                tn_section *section);
