// Plays the effects over the songs on the built driver, with fades and in both regions, and compares the PSG
// and every sample of the DAC with plain models.
#pragma once

#include "target/megadrive/image.h"

// Builds use this one, so that they are repeatable.
enum { MD_MIX_SEED = 1 };

// The seed picks the calls. No update may take more cycles than `costs` has; its stack is raised. Returns
// false after an internal error.
bool md_check_mix(const md_image *image, ct_costs *costs, guint32 seed, ct_diags *diags);
