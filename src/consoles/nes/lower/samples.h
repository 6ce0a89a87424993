// Lays DPCM samples out as the chip needs them: each starts on a multiple of 64 bytes.
#pragma once

#include "song/soundtrack.h"

enum { CT_DPCM_BASE = 0xC000, CT_DPCM_ALIGN = 64 };

typedef struct {
    GByteArray *bytes;
    int *offsets; // by sample number
} ct_sample_layout;

// With `bank_bytes`, no sample crosses from one bank into the next; 0 is for one flat block.
void ct_lay_out_samples(ct_sample_layout *layout, const GPtrArray *samples, int bank_bytes);
void ct_sample_layout_clear(ct_sample_layout *layout);
