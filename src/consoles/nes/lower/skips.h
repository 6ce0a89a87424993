// An effect's records are made for 60 Hz. To keep its speed at 50 Hz, the driver skips one tick in six. This
// chooses those ticks, which are the same on all the effect's channels.
#pragma once

#include "consoles/nes/lower/bank.h"

typedef struct {
    int ticks;      // in all. A short loop is written out several times, as one pass has too few to skip from
    int loop_start; // -1 if the effect ends
    int pass_ticks; // of one pass through the loop, or 0
    bool *skipped;  // by tick
} ct_skips;

// Skips nothing unless the bank is for every region.
ct_skips ct_choose_skips(const ct_nes_bank *effects, int track);
void ct_skips_clear(ct_skips *skips);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_skips, ct_skips_clear)

// The frame of the effect's timeline that a tick plays.
static inline int ct_skips_frame(const ct_skips *skips, int tick) {
    if (skips->loop_start < 0 || tick < skips->loop_start)
        return tick;
    return skips->loop_start + (tick - skips->loop_start) % skips->pass_ticks;
}
