// Flattens peaks. They come when many lanes start a note and walk their phrases at once. The compiler knows
// every frame in advance, so it moves some lanes' walks to a set number of frames after their last note,
// and spells phrases out wherever a frame is still over budget. Where that is not enough, it ties a note to
// the one before, so that both are one note with longer envelopes.
#pragma once

#include "pack/pack.h"

// `measured` has, for each part, the cycles of each frame and then of the one after the loop's jump.
// Returns true if the program has changed, and should be measured again.
bool ct_flatten_peaks(ct_program *program, const ct_pack_input *input, const ct_pack_options *options,
                      const int *const *measured, int budget);
// The same, but only by moving walks, which costs no data and can be undone.
bool ct_retime_lanes(ct_program *program, const ct_pack_input *input, const ct_pack_options *options,
                     const int *const *measured, int budget);
