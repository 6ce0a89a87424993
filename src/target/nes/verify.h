// Runs the assembled driver, compares what it plays with the timelines, and counts its cycles.
#pragma once

#include "emulate/nes_machine.h"
#include "target/target.h"

// Fills in the songs' costs and the stack's. `cycles`, if given, gets for each song the most that each
// frame of its timeline took; the frame after the loop's jump is listed after the last instead.
bool ct_nes_verify(const ct_nes_program *program, const ct_soundtrack *soundtrack, ct_costs *costs,
                   int *const *cycles, ct_diags *diags);

// The same for a program that a game will link: a peak and a start are the most that any placement gives.
bool ct_nes_verify_movable(const ct_nes_program *program, const ct_soundtrack *soundtrack, ct_costs *costs,
                           ct_diags *diags);
