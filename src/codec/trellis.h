// Finds the bytes whose levels come closest to a recording, by a Viterbi search that never wraps the level.
#pragma once

#include "base/diag.h"
#include "codec/trellis_step.h"

#include <glib.h>

enum { CT_LANDING_BYTES = 32 };

typedef struct {
    ct_delta_table table;
    uint32_t *moves;
    uint8_t *codes; // of the moves
    ct_trellis_step *step;
} ct_trellis;

// The table must let every level go on without wrapping. Every `step` gives the same bytes.
void ct_trellis_init(ct_trellis *trellis, const ct_delta_table *table, ct_trellis_step *step);
void ct_trellis_clear(ct_trellis *trellis);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_trellis, ct_trellis_clear)

typedef struct {
    const int16_t *samples; // two for each byte
    uint8_t *bytes;
    size_t count; // of bytes
    int level;    // before the first
} ct_passage;

// Encodes the passages on all cores. The bytes do not depend on how many there are.
void ct_trellis_encode(const ct_trellis *trellis, const ct_passage *passages, int count,
                       ct_progress progress);

// Encodes up to CT_LANDING_BYTES by trying everything, so that they end on `level`. Returns false, and
// leaves the bytes, if the table cannot get there.
bool ct_trellis_land(const ct_delta_table *table, ct_passage passage, int level);
