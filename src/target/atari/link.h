// Builds and verifies the smallest program that keeps within the goal's cycles.
#pragma once

#include "target/atari/program.h"

// `reserve` is the ROM that something else takes. Clear the program whether or not this succeeds.
bool ct_tia_link(ct_tia_program *program, ct_costs *costs, const ct_soundtrack *soundtrack,
                 const ct_build_options *options, int reserve, ct_diags *diags);
