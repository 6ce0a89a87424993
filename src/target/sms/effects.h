// How an effect for the SN76489 shares out its voices, and the records in which the Mega Drive keeps it.
// docs/megadrive-format.md specifies those.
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

// The frames from the first in which a voice sounds up to the last. A loop that it sounds in counts whole.
typedef struct {
    int from, to;
} ct_psg_extent;

ct_psg_extent ct_psg_effect_extent(const ct_timeline *timeline, int voice);

// An effect takes a slot for each of its strands, in their order. Each has one of its tones, and the last
// also the noise; an effect of noise alone has one strand, for CT_TONE0. Returns how many.
int ct_psg_effect_strands(const ct_song *effect, int voices[CT_PSG_TONES]);

// The channel that is `rank`th in line for an effect, from 0.
static inline int ct_psg_effect_channel(const ct_psg_effects *effects, int rank) {
    return effects->clock_bytes ? (rank < CT_TONE2 ? CT_TONE1 - rank : rank) : CT_TONE2 - rank;
}
