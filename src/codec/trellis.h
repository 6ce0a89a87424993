// Finds the bytes whose levels come closest to a recording, and trains the table for them.
//
// Taking the nearest pair for each byte is not best: a worse pair now may leave a level from which the next
// ones fit better. But all that the past leaves is the level, so it is enough to keep the cheapest way to
// each level after each byte, and at the end to follow the best one back. That is the Viterbi algorithm, and
// the levels over time are its *trellis*. No way wraps the level.
#pragma once

#include "base/diag.h"
#include "codec/trellis_step.h"

enum { CT_LANDING_BYTES = 32 };

typedef struct {
    ct_delta_table table;
    uint32_t *moves; // as in ct_step_rules
    uint8_t *codes;  // of the moves
    ct_trellis_step *step;
} ct_trellis;

// The table must let every level go on without wrapping. Every `step` gives the same bytes.
void ct_trellis_init(ct_trellis *trellis, const ct_delta_table *table, ct_trellis_step *step);
void ct_trellis_clear(ct_trellis *trellis);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_trellis, ct_trellis_clear)

// Samples that are encoded in one go, and where their bytes go.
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

// ---- training.c ----

// Chooses a song's table. The passages need no bytes and no level. The table holds silence exactly, and gets
// from any level to any other within CT_LANDING_BYTES.
void ct_train_deltas(ct_delta_table *table, const ct_passage *passages, int count, ct_trellis_step *step,
                     ct_progress progress);
