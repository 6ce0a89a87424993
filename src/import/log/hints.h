// Guesses what a log of writes does not say: the scale, and where notes start. A wrong guess only costs
// bytes.
#pragma once

#include "model/soundtrack.h"

// The song must be for the 2A03 or the SN76489, and tuned equally.
void ct_guess_hints(ct_song *song);
