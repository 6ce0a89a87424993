// Records a build's songs and effects, one after another, as a 16-bit WAV.
#pragma once

#include "build/take.h"

enum { CT_WAV_RATE_HZ = 44100 };

// Writes to an open file, and leaves it open.
bool ct_write_wav(int descriptor, const ct_target *target, const ct_build *build,
                  const ct_soundtrack *soundtrack, const ct_take_options *options, ct_diags *diags);
