// Names for a game's source code.
#pragma once

#include "model/soundtrack.h"

// A constant for each song, such as CT_SONG_BOSS_2. They are distinct and valid in C and assembly, whatever
// the titles hold. Free them with g_strfreev.
char **ct_song_constants(const ct_soundtrack *soundtrack);
