// Cuts a run into pieces, each of which one envelope can play.
#pragma once

#include "consoles/atari/pack/runs.h"

enum { CT_TIA_LONGEST_LOOP = 16, CT_TIA_LONGEST_ENVELOPE = 100 };

typedef struct {
    ct_mark mark; // the least that starts a piece
    int hold;     // so many frames of one sound end a piece, rather than being stored one by one
} ct_tia_cuts;

typedef struct {
    const ct_tia_sound *sounds;
    int frames;
    int stored, period; // its first frames say it all, if the last `period` of them repeat
    bool is_note;       // and not a change within one
} ct_tia_piece;

// Appends to `pieces`, which point into the sounds that are returned. The caller frees those.
ct_tia_sound *ct_tia_cut_run(GArray *pieces, const ct_tia_runs *runs, int number, ct_tia_cuts cuts);

// The entries that a piece takes among the envelopes.
static inline int ct_tia_piece_size(const ct_tia_piece *piece) {
    return piece->stored + (piece->period > 0);
}
