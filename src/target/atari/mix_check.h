// Plays the effects over the songs on the built driver, with the calls that a game makes, and compares the
// chip with a plain model after every call.
#pragma once

#include "target/atari/program.h"

// Builds use this one, so that they are repeatable.
enum { CT_TIA_MIX_SEED = 1 };

// The seed picks the calls. No update may take more cycles or stack than `costs` has. Returns false after an
// internal error.
bool ct_tia_check_mix(const ct_tia_program *program, const ct_soundtrack *soundtrack, const ct_costs *costs,
                      guint32 seed, ct_diags *diags);
