// Keeps the length of the notes that the chip's own envelopes, counters and sweeps time, when a song is
// refitted to a region or a rate at which those run at another speed.
#pragma once

#include "model/nes_voices.h"

// Clocks a second. The first steps the envelopes and the linear counter, the second the lengths and the
// sweeps.
typedef struct {
    double quarter_hz, half_hz;
} ct_nes_counter_rates;

// The mean over the frames in which the hardware shapes a voice; both are 0 if there are none.
ct_nes_counter_rates ct_nes_measure_counter(const ct_song *song);
// `before` is what the song had before it was refitted.
void ct_nes_refit_hardware(ct_song *song, ct_nes_counter_rates before);
