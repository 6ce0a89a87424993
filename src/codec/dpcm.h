// Encodes a wave as 1-bit DPCM, in which a 7-bit output goes up or down by 2 with each bit.
#pragma once

#include <stdint.h>

enum { CT_DPCM_LEVELS = 128 };

typedef struct {
    int first_level;      // to be loaded as the sample starts
    double signal, noise; // sums of squares: of the wave about its mean, and of the output's distance from it
} ct_dpcm_fit;

// `wave` has a level for each bit of `bytes`, from 0 to CT_DPCM_LEVELS - 1.
ct_dpcm_fit ct_encode_dpcm(const float *wave, uint8_t *bytes, int size);
