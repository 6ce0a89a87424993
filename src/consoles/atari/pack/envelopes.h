// The runs as notes, each of which starts somewhere in one pool of envelopes.
#pragma once

#include "consoles/atari/pack/pieces.h"

enum { CT_TIA_KEEP = -1 };

typedef struct {
    int frame;  // of the pool, as the driver has it, with the page above; or CT_TIA_KEEP
    int pitch;  // with the bits that flip the tone, or a wide pool's page; or CT_TIA_KEEP
    int length; // in frames
} ct_tia_note;

typedef struct {
    ct_tia_cuts cuts;
    bool flips; // notes of different tones share an envelope
} ct_tia_envelope_style;

// The most bytes of envelopes that a one-byte index reads.
enum { CT_TIA_NARROW_BYTES = 254 };

// The envelopes as the driver reads them.
typedef struct {
    GBytes *frames;
    GBytes *bends; // of the first frames; a wide pool has none, as each of its frames is followed by its bend
    int key;       // the tone that every tone is XORed with
    bool flips;
    bool is_wide; // it is over a page, and is read through a pointer
} ct_tia_pool;

ct_tia_pool ct_tia_pool_copy(const ct_tia_pool *pool);
void ct_tia_pool_clear(ct_tia_pool *pool);
// The driver numbers its frames from `first` on, which must be 0 for a wide pool.
void ct_tia_list_pool(ct_tia_listing *listing, const ct_tia_pool *pool, int first);

typedef struct {
    GPtrArray *notes; // for each run, a GArray of ct_tia_note
    ct_tia_pool pool;
    int bytes; // of the pool
} ct_tia_envelopes;

// Returns false if the driver cannot read the pool; `bytes` is then a lower bound.
bool ct_tia_envelopes_init(ct_tia_envelopes *envelopes, const ct_tia_runs *runs, ct_tia_envelope_style style);
void ct_tia_envelopes_clear(ct_tia_envelopes *envelopes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_tia_envelopes, ct_tia_envelopes_clear)
