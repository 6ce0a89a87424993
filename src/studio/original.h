// A streamed song as its files have it, to compare the encoded sound with.
#pragma once

#include "build/target.h"

// Returns int16_t at the player's rate, laid along the timeline and with the build's gain; or NULL for a song
// that is too long to hold, or has a clip that is already encoded.
GArray *ct_read_original(const ct_build *build, const ct_soundtrack *soundtrack, const ct_song *song);
