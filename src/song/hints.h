// Guesses what a log of writes does not say: the scale, and where notes start. A wrong guess only costs
// bytes.
#pragma once

#include "song/soundtrack.h"

// What the guesses need to know of a chip that has three tones and then its noise.
typedef struct ct_hint_rules {
    int min_period, max_period;
    int extra_clocks;   // that a wave lasts beyond its period
    int trilling_voice; // on which a restart in each frame is one sound
    bool noise_has_period;
    bool may_be_detuned; // as a whole, by a tracker that was made for another clock
} ct_hint_rules;

// The song must be for the 2A03 or the SN76489, and tuned equally.
void ct_guess_hints(ct_song *song);
