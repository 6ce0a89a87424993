// Brings the tracks to one region and rate, and trims the effects.
#pragma once

#include "build/target.h"
#include "chips/apu/apu.h"

// ---- fit.c ----

bool ct_nes_fit(ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags);

// ---- hardware_time.c ----

// How often the frame counter clocks the envelopes and the linear counter, and the lengths and the sweeps.
typedef struct {
    double quarter_hz, half_hz;
} ct_nes_counter_rates;

// The mean over the frames in which the hardware shapes a voice; both are 0 if there are none.
ct_nes_counter_rates ct_nes_measure_counter(const ct_song *song);
// `before` is what the song had before it was refitted.
void ct_nes_refit_hardware(ct_song *song, ct_nes_counter_rates before);

// ---- effects.c ----

// What ct_play_effect and ct_stop_effect take.
enum { CT_NES_TOP_PRIORITY = 0xFF, CT_NES_EVERY_EFFECT = 0xFF };

// Ends each voice after its last sound, letting a sample play out, and the timeline after the last of them.
// Returns false if nothing sounds.
bool ct_nes_trim_effect(ct_song *effect, const ct_soundtrack *soundtrack);

// The frames for which a trimmed effect has a voice: 0 if it leaves that alone, and all only if it loops.
int ct_nes_effect_voice_frames(const ct_timeline *timeline, int voice);
