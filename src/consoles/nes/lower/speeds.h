// A song's own speed, in frames for a row, as FamiTone2 would keep it in FT_SONG_SPEED. The driver plays a
// speed that the game writes there in proportion to this one (drivers/nes/tempo.s).
#pragma once

#include "song/soundtrack.h"

// The speed in a frame of the timeline. It is FamiTone2's default for a song that comes from no module.
int ct_nes_own_speed(const ct_song *song, int frame);

// The speed that the song sets in this frame, which replaces the game's; or 0 if it sets none. The start of
// the song always sets one, and is not counted here.
int ct_nes_new_speed(const ct_song *song, int frame);
