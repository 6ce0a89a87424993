// The frame counter: which clocks the driver makes unasked, and which are left to a lane.
#pragma once

#include "target/nes/volume.h"

// Of tracks whose tone voices have been lowered: chooses the rule that leaves the lanes least to do, and
// gives each a step for every frame whose pitch is the clocks that remain.
ct_clock_rule ct_nes_lower_clocks(ct_lowered_song *tracks, int count);
