// Names for a game's source code.
#pragma once

#include "model/soundtrack.h"

// What C compilers tell apart.
enum { CT_LONGEST_NAME = 63 };

// A constant for each track, such as CT_SONG_BOSS_2 or CT_SFX_JUMP. They are distinct, valid in C and
// assembly and no longer than `longest`, whatever the titles hold. Free them with g_strfreev.
char **ct_track_constants(const ct_soundtrack *soundtrack, int longest);
