// The TIA's sound, from timed register writes.
#pragma once

#include "chips/tia/tia.h"

// Two samples for each step of the dividers, so that the highest square wave outlives resampling.
enum { CT_TIA_CYCLES_A_SAMPLE = CT_TIA_STEP_CYCLES / 2, CT_TIA_LONGEST_PATTERN = 511 };

typedef struct {
    int tone, pitch, volume;
    int divider, phase;
} ct_tia_channel;

typedef struct {
    bool patterns[CT_TIA_TONES][CT_TIA_LONGEST_PATTERN];
    ct_tia_channel channels[CT_TIA_CHANNELS];
    long cycles;
    float offset;    // what the high-pass filter takes away
    GArray *samples; // of float; the caller takes them and empties the array
} ct_tia_synth;

void ct_tia_synth_init(ct_tia_synth *tia);
void ct_tia_synth_clear(ct_tia_synth *tia);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_tia_synth, ct_tia_synth_clear)
// Ignores a register that is not for sound.
void ct_tia_synth_write(ct_tia_synth *tia, int address, uint8_t value);
void ct_tia_synth_run(ct_tia_synth *tia, int cycles);
