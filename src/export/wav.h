// Records a build's songs and effects, one after another, as 16-bit mono WAV.
#pragma once

#include "target/target.h"

enum { CT_WAV_RATE_HZ = 44100, CT_WAV_MAX_HOURS = 12 };

typedef struct {
    int loops;           // passes through the loop at full volume
    double fade_seconds; // after those
    ct_progress progress;
} ct_wav_options;

// Writes to an open file, and leaves it open.
bool ct_write_wav(int descriptor, const ct_target *target, const ct_build *build,
                  const ct_soundtrack *soundtrack, const ct_wav_options *options, ct_diags *diags);
