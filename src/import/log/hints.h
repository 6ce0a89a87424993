// Guesses what a log of writes does not say: the scale, and where notes start. A wrong guess only costs
// bytes.
#pragma once

#include "model/nes_voices.h"

// The song must have been tuned equally.
void ct_guess_hints(ct_song *song);
