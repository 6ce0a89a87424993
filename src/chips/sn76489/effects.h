// How an effect for the SN76489 shares out its voices, on the Master System and on the Mega Drive.
#pragma once

#include "chips/sn76489/psg.h"

// The frames from the first in which a voice sounds up to the last. A loop that it sounds in counts whole.
typedef struct {
    int from, to;
} ct_psg_extent;

ct_psg_extent ct_psg_effect_extent(const ct_timeline *timeline, int voice);

// Lists the tones that an effect uses, each of which takes one of the driver's effect channels, and returns
// how many. The last of those also plays the noise; an effect of noise alone takes one, as CT_TONE0.
int ct_psg_effect_tones(const ct_song *effect, int voices[CT_PSG_TONES]);

// The channel that is `rank`th in line for an effect, from 0. Tone 2 is last if any noise needs it as a
// clock.
static inline int ct_psg_effect_channel(bool has_clocks, int rank) {
    static const int with_clocks[CT_PSG_TONES] = {CT_TONE1, CT_TONE0, CT_TONE2};
    return has_clocks ? with_clocks[rank] : CT_TONE2 - rank;
}
