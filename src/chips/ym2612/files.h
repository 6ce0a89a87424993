// Reads the files that a score for the YM2612 may name: patches and drums.
#pragma once

#include "formats/tune/read/parsed.h"

// A recording is resampled to this rate, which is also the `rate` that a drum has at first.
enum { CT_YM_USUAL_DRUM_HZ = 32000, CT_YM_MAX_DRUM_BYTES = 32 << 20 };

// These report a mistake to the score. `bytes` gets a ct_ym_patch.
void ct_ym_read_patch_file(tune_score *score, const char *path, GBytes *content, uint8_t *bytes);
void ct_ym_read_drum_file(tune_score *score, const char *path, GBytes *content, GByteArray *bytes);
