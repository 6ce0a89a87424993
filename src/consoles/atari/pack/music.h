// Searches for the ways to store the songs of one player.
#pragma once

#include "consoles/atari/pack/stream.h"

typedef struct {
    ct_tia_pool pool;
    GArray *notes; // of ct_tia_note, by code
    ct_tia_stream stream;
    ct_tia_listing listing; // all of these with the flows' tables, for a driver that has no other player
} ct_tia_packing;

typedef struct {
    GArray *list;     // of ct_tia_packing, the fewest bytes of data first; empty if there is no way
    int least_bytes;  // of data, even if that way cannot be played
    bool lacks_codes; // that is why it cannot
    ct_tia_envelope_style style; // that has served best
} ct_tia_packings;

// With `spares_ram`, a stream of many pages is also offered without the pointer. `only_cuts` may be NULL,
// to try them all.
void ct_tia_pack_music(ct_tia_packings *packings, const ct_tia_runs *runs, bool spares_ram,
                       const ct_tia_cuts *only_cuts, ct_progress progress);
void ct_tia_packings_clear(ct_tia_packings *packings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_tia_packings, ct_tia_packings_clear)

// The bytes of data of one packing, which takes a small part of the search's time. G_MAXINT if it cannot be
// played.
int ct_tia_estimate_music(const ct_tia_runs *runs, ct_tia_envelope_style style);
