// Flattens peaks. A game must leave room for the driver's slowest frame, which comes when many lanes start a
// note and enter phrases at once. The compiler knows every frame in advance, and has three remedies, the
// cheapest first:
// - Delays have lanes read their next notes in the idle frames between (delays.c). That costs no data.
// - Inlining writes a note out in place of the call that led to it, which costs a few bytes.
// - Tying joins a note to the one before, so that nothing starts in its frame and longer envelopes make the
//   same sound. That costs the most.
#pragma once

#include "pack/pack.h"

// `measured` has, for each part, the cycles of each frame and then of the one after the loop's jump.
// Returns true if the program has changed, and should be measured again.
bool ct_flatten_peaks(ct_program *program, const ct_pack_input *input, const ct_pack_options *options,
                      const int *const *measured, int budget);
// The same, but only by moving walks, which costs no data and can be undone.
bool ct_retime_lanes(ct_program *program, const ct_pack_input *input, const ct_pack_options *options,
                     const int *const *measured, int budget);
