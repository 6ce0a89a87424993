// Decides what the driver must write in each frame for a song to sound as its timeline says.
#pragma once

#include "chips/apu/apu.h"
#include "pack/input.h"
#include "song/path.h"

enum {
    CT_NES_RESTART_ACTION,
    CT_NES_SWEEP_ACTION
}; // actions: write the period's high byte, or the sweep register
enum { CT_NES_PLAIN_TIMBRE = 0x3, CT_NES_TRIANGLE_TIMBRE = 0x8, CT_NES_SWEEP_OFF = 0x08 };

static inline int ct_nes_default_timbre(int voice) {
    return voice == CT_TRIANGLE ? CT_NES_TRIANGLE_TIMBRE : CT_NES_PLAIN_TIMBRE;
}

// The frames that streams cover. The last frame of a song that ends is the driver's own stop, unless it is
// the only one.
static inline int ct_nes_streamed_frames(const ct_timeline *timeline) {
    return MAX(ct_timeline_frames(timeline) - !timeline->loops, 1);
}

// Returns a step for each frame of the timeline, for the caller to free.
ct_step *ct_nes_lower_tone(const ct_timeline *timeline, const ct_joins *joins, int voice);

// True if going from `before` to `cell` makes the driver restart the voice although the cell does not say so.
bool ct_nes_must_restart(const ct_cell *before, const ct_cell *cell);
