// The runs as notes, each of which starts somewhere in one pool of envelopes.
#pragma once

#include "target/atari/pieces.h"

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

typedef struct {
    GPtrArray *notes; // for each run, a GArray of ct_tia_note
    bool is_wide;     // the pool is over a page, and is read through a pointer
    ct_tia_listing listing;
} ct_tia_envelopes;

// Returns false if the driver cannot read the pool; the listing then has at least its bytes.
bool ct_tia_envelopes_init(ct_tia_envelopes *envelopes, const ct_tia_runs *runs, ct_tia_envelope_style style);
void ct_tia_envelopes_clear(ct_tia_envelopes *envelopes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_tia_envelopes, ct_tia_envelopes_clear)
