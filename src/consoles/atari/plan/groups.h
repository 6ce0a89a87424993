// Shares the songs out among players.
#pragma once

#include "consoles/atari/pack/music.h"

// Songs that may share a player.
typedef struct {
    GArray *songs;            // of int: their numbers in the whole soundtrack, in order
    ct_soundtrack soundtrack; // with those songs and all the effects, which it borrows
    ct_tia_runs runs;
    ct_tia_packings packings;    // without a list until it has been packed
    ct_tia_envelope_style style; // for estimates
    bool is_merged;     // from two groups, so it is cut as the larger was, which spares most of the search
    int estimate;       // in bytes, of its data and its player; G_MAXINT if it has none
    GArray *candidates; // see choice.h; NULL until they are needed
} ct_tia_group;

typedef struct {
    const ct_soundtrack *soundtrack;
    GPtrArray *made;     // owns the groups
    ct_tia_group *whole; // with every song
    GPtrArray *apart;    // a group for each song, packed; empty unless there are several songs
    // With several songs: the groups that are estimated to take the least ROM between them, in the order of
    // their first songs.
    GPtrArray *likeliest;
} ct_tia_groups;

// Returns false if the songs' flows are too large. Clear the groups whether or not this succeeds.
bool ct_tia_groups_init(ct_tia_groups *groups, const ct_soundtrack *soundtrack, ct_progress progress,
                        ct_diags *diags);
void ct_tia_groups_clear(ct_tia_groups *groups);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_tia_groups, ct_tia_groups_clear)

// Fills in its packings, unless it has them.
void ct_tia_pack_group(ct_tia_group *group, ct_progress progress);
