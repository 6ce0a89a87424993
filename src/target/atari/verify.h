// Runs a whole soundtrack on the assembled driver. Every cost that is reported comes from here.
#pragma once

#include "target/atari/program.h"

// Fills in the costs anew. `steady_peak` gets the peak, with any effects, of the frames that take no
// decisions.
bool ct_tia_verify(const ct_tia_program *program, const ct_soundtrack *soundtrack, ct_costs *costs,
                   int *steady_peak, ct_diags *diags);
