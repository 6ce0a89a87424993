// Finds the effects that famistudio_sfx_sample_play starts. No input that FamiStudio exports has its table of
// samples, so the user names those effects "Sample 1", "Sample 2" and so on.
#pragma once

#include "base/diag.h"
#include "song/soundtrack.h"

// Gives each effect that has such a name its number as a key.
bool ct_nes_key_named_samples(ct_soundtrack *soundtrack, ct_diags *diags);
