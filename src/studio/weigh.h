// Finds out where the ROM goes. Songs and voices share envelopes and phrases, so each is built alone.
#pragma once

#include "studio/edition.h"

#include <jansson.h>

// Returns lists of bytes for the songs, the voices and the samples, and the effects' bytes; null for what
// cannot be built alone. Gives up, with NULL, once `*wanted` is no longer `turn`.
json_t *ct_weigh(const ct_studio_build *edition, const int *wanted, int turn);
