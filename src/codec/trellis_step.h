// The trellis's inner loop, which takes every level of one window to every level of the next.
//
// Errors are in 1/128 of a level and are multiples of 8, so their squares are multiples of 64. That leaves a
// cost's low bits free to hold the index that it came from, and taking the least cost finds the way back too.
#pragma once

#include "codec/deltas.h"

enum { CT_WINDOW = 32, CT_FINE = 128, CT_FINE_GRAIN = 8 };
enum { CT_MOVE_ROWS = 4 * CT_PCM_LEVELS, CT_MOVE_SUMS = 2 * CT_PCM_LEVELS };

// A move has its first delta, times CT_FINE, in both halves. Added to a level, the top bit says that the
// move does not exist or would wrap.
#define CT_NO_MOVE 0x80000000U
// No cost of a move that can be made is as high.
#define CT_DEAD_COST 0x40000000U

// The window after some byte.
typedef struct {
    uint32_t costs[CT_WINDOW]; // above the least, without their low bits
    uint32_t alive;            // a bit for each level that is within the beam
    int lowest;                // the level of index 0
} ct_column;

typedef struct {
    // By the first delta that is wanted, in half levels, and the sum of the two: the nearest move.
    const uint32_t *moves;
    uint32_t beam;
} ct_step_rules;

static inline int ct_move_index(int from, int to, int wanted_middle) {
    return (wanted_middle + (CT_PCM_LEVELS - from) * CT_FINE) / (CT_FINE / 2) * CT_MOVE_SUMS + CT_PCM_LEVELS +
           to - from;
}

// `wanted` are the two samples, in CT_FINE. Fills in `to`, which has its `lowest`, and for each of its levels
// the place in `from` that leads to it. Returns the least cost.
typedef uint32_t ct_trellis_step(const ct_step_rules *rules, const ct_column *from, const int wanted[2],
                                 ct_column *to, uint8_t back[CT_WINDOW]);

ct_trellis_step ct_step_portable;
// Vector code, if this processor can run it.
ct_trellis_step *ct_fastest_step(void);
