// Searches for the ways to store the songs.
#pragma once

#include "target/atari/runs.h"

typedef struct {
    GArray *listings; // of ct_tia_listing, the fewest bytes of data first; empty if there is no way
    int least_bytes;  // of data, even if that way cannot be played
    bool lacks_codes; // that is why it cannot
} ct_tia_packings;

// With `spares_ram`, a stream of many pages is also offered without the pointer.
void ct_tia_pack_music(ct_tia_packings *packings, const ct_tia_runs *runs, bool spares_ram,
                       ct_progress progress);
void ct_tia_packings_clear(ct_tia_packings *packings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_tia_packings, ct_tia_packings_clear)
