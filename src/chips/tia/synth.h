// The state of the TIA's synthesiser.
#pragma once

#include "chips/synth.h"
#include "chips/tia/tia.h"

// Two samples for each step of the dividers, so that the highest square wave outlives resampling.
enum { CT_TIA_CYCLES_A_SAMPLE = CT_TIA_STEP_CYCLES / 2, CT_TIA_LONGEST_PATTERN = 511 };

typedef struct {
    int tone, pitch, volume;
    int divider, phase;
} ct_tia_channel;

typedef struct {
    ct_synth base;
    bool patterns[CT_TIA_TONES][CT_TIA_LONGEST_PATTERN];
    ct_tia_channel channels[CT_TIA_CHANNELS];
    int64_t cycles;
    float offset; // what the high-pass filter takes away
} ct_tia_synth;
