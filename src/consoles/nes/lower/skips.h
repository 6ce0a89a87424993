// At 50 Hz, an effect that is played from records leaves out one tick in six. This chooses those ticks, the
// same on all the effect's channels.
#pragma once

#include "consoles/nes/lower/bank.h"

// A short loop is written out several times, so that it has ticks enough to keep its speed.
typedef struct {
    int ticks;
    int loop_start, pass_ticks; // -1 and 0 if the effect ends; else one pass of the loop as it was composed
    bool *skipped;              // by tick
} ct_skips;

// Skips nothing unless the volume is for every region.
ct_skips ct_choose_skips(const ct_nes_bank *effects, int track);
void ct_skips_clear(ct_skips *skips);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_skips, ct_skips_clear)

// The frame of the effect's timeline that a tick plays.
static inline int ct_skips_frame(const ct_skips *skips, int tick) {
    if (skips->loop_start < 0 || tick < skips->loop_start)
        return tick;
    return skips->loop_start + (tick - skips->loop_start) % skips->pass_ticks;
}
