// Runs a whole soundtrack on the assembled driver. Every cost that is reported comes from here.
#pragma once

#include "consoles/atari/program.h"

// ---- verify.c ----

// Fills in the costs anew. `steady_peak` gets the peak, with any effects, of the frames that take no
// decisions.
bool ct_tia_verify(const ct_tia_program *program, const ct_soundtrack *soundtrack, ct_costs *costs,
                   int *steady_peak, ct_diags *diags);

// ---- mix_check.c ----

// Builds use this one, so that they are repeatable.
enum { CT_TIA_MIX_SEED = 1 };

// The seed picks the calls. No update may take more cycles or stack than `costs` has. Returns false after an
// internal error.
bool ct_tia_check_mix(const ct_tia_program *program, const ct_soundtrack *soundtrack, const ct_costs *costs,
                      guint32 seed, ct_diags *diags);
