// Effects for the SN76489 as records, one for each frame. docs/sms-format.md specifies them.
#pragma once

#include "model/psg_voices.h"

typedef struct {
    GByteArray *bytes;
    GArray *offsets; // of int: where each effect starts, and then the end
    int clock_bytes; // that the period of a noise that follows tone 2 takes; 0 if there is no such noise
    bool has_noise, has_loops, has_forks, has_empty;
} ct_psg_effects;

// The soundtrack's effects must have been fitted.
void ct_psg_effects_encode(ct_psg_effects *effects, const ct_soundtrack *soundtrack);
void ct_psg_effects_clear(ct_psg_effects *effects);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_psg_effects, ct_psg_effects_clear)

// An effect takes a slot for each of its strands, in their order. Each has one of its tones, and the last
// also the noise; an effect of noise alone has one strand, for CT_TONE0. Returns how many.
int ct_psg_effect_strands(const ct_song *effect, int voices[CT_PSG_TONES]);

// The channel that is `rank`th in line for an effect, from 0.
static inline int ct_psg_effect_channel(const ct_psg_effects *effects, int rank) {
    return effects->clock_bytes ? (rank < CT_TONE2 ? CT_TONE1 - rank : rank) : CT_TONE2 - rank;
}
