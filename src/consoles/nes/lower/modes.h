// The ways in which tracks use the chip as a whole: the frame counter's mode, and whether a pulse's period
// crosses a multiple of 256 without a click. A driver whose tracks differ in these switches as each one
// starts.
#pragma once

#include "chips/apu/apu.h"

// Each is true if any track is so. One in which the hardware times no note has no mode of the frame counter.
typedef struct {
    bool four_step, five_step;
    bool smooth, clicks;
} ct_nes_modes;

ct_nes_modes ct_nes_find_modes(const ct_soundtrack *soundtrack);

static inline bool ct_nes_modes_differ(ct_nes_modes modes) {
    return (modes.four_step && modes.five_step) || (modes.smooth && modes.clicks);
}

// An upper bound, in bytes, on the code and the tables that the modes add to the driver.
int ct_nes_modes_room(const ct_soundtrack *soundtrack);
// The tables of drivers/nes/modes.s.
void ct_nes_write_modes(GString *out, const ct_soundtrack *soundtrack);

// Warns of each effect that a song would force into the other mode of the frame counter.
void ct_nes_warn_of_shared_counter(const ct_soundtrack *soundtrack, ct_diags *diags);
