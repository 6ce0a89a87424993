// Names for a game's source code.
#pragma once

#include "model/soundtrack.h"

// What C compilers tell apart.
enum { CT_LONGEST_NAME = 63 };

// A constant for each track, such as CT_SONG_BOSS_2 or CT_SFX_JUMP. They are distinct, valid in C and
// assembly and no longer than `longest`, whatever the titles hold. Free them with g_strfreev.
char **ct_track_constants(const ct_soundtrack *soundtrack, int longest);
// The same for the entries of all the songs, such as CT_ENTRY_BOSS, or CT_ENTRY_CAVE_BOSS if several songs
// have one.
char **ct_entry_constants(const ct_soundtrack *soundtrack, int longest);
// CT_PRIO_JUMP for CT_SFX_JUMP.
char *ct_priority_constant(const char *effect);
// A name for each track as tools that turn files into C arrays would give it: its file's, such as boss_psg
// for boss.vgm, or its own if that file has others too.
char **ct_asset_names(const ct_soundtrack *soundtrack, const char *suffix);
