// A driver with several players. A player is the code that reads songs' tables, cut to fit its own songs.
// Each has its own codes, pages and envelopes, so songs that would overflow one set of them cost what they do
// apart.
#pragma once

#include "consoles/atari/pack/music.h"

typedef struct {
    const GArray *songs;     // of int: their numbers in the whole soundtrack, in order
    const ct_tia_runs *runs; // of those songs alone
    const ct_tia_packing *packing;
} ct_tia_player;

// No branch could reach across the choice among more.
enum { CT_TIA_MAX_PLAYERS = 32 };

// Adds the music to a listing that has the effects. `runs` are the whole soundtrack's.
void ct_tia_list_players(ct_tia_listing *listing, const ct_tia_runs *runs, const ct_tia_player *players,
                         int count);
