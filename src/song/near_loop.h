// Finds the loop of a recording whose passes are alike but not the same. A tempo whose rows are no whole
// number of ticks puts notes a tick sooner or later in each pass, so the recording may repeat exactly only
// after many passes, or never. One pass sounds the same, and takes a fraction of the bytes.
#pragma once

#include "song/loop.h"

// Finds the shortest and earliest pass that all later ones differ from only in that way. `period` is 0, or
// that with which the recording's end repeats exactly; the pass must then be a saving over it. Returns a pass
// of 0 frames if there is none.
ct_pass ct_find_near_loop(const ct_song *song, int period);

// For a first pass that is known, and is followed by two more: its loop, if the second differs only in that
// way.
ct_pass ct_fold_second_pass(const ct_song *song, ct_pass first, int second_frames);

// Whether a pass and the next differ only in that way, and in the phase of a vibrato or an arpeggio.
bool ct_passes_are_near(const ct_song *song, ct_pass first, int second_frames);

// The pass that is most like what follows it, however little that is. It has 0 frames if under half of the
// notes come again.
ct_pass ct_guess_loop(const ct_song *song);
