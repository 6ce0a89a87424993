// Where to cut a song into parts, so that the tick which joins them has little else to do.
#pragma once

#include "target/nes/volume.h"

// The first frame of the later part: within `shift` of `wanted`, all of which must lie inside the song.
int ct_nes_quietest_cut(const ct_lowered_song *song, int wanted, int shift);
