// Finds the codes whose levels come closest to a recording, and trains the tables for them.
//
// Taking the nearest row for each code is not best: a worse row now may leave a level from which the next
// ones fit better. But all that the past leaves is the level, so it is enough to keep the cheapest way to
// each level after each code, and at the end to follow the best one back. That is the Viterbi algorithm, and
// the levels over time are its *trellis*. No way wraps the level.
//
// Everything here runs on all cores. The results depend neither on how many there are, nor on the loops.
#pragma once

#include "base/diag.h"
#include "codec/trellis_step.h"

enum { CT_LANDING_CODES = 32 };

typedef enum {
    CT_SKETCH,       // takes the nearest row each time, and may wrap
    CT_KEEP_TABLES,  // a quick search, in which each block keeps the table that its first code has
    CT_QUICK_SEARCH, // the same, but with the table that does best in a sketch
    CT_FULL_SEARCH,  // tries more rows, and the likeliest few tables
} ct_effort;

typedef struct {
    const ct_inner_loops *loops; // NULL for the fastest
    ct_progress progress;
    bool is_hasty; // training stops after its first few rounds
} ct_encoder;

// Fills in the passages' codes. Each table must let every level go on without wrapping.
void ct_trellis_encode(const ct_codebook *book, const ct_passage *passages, int count, ct_effort effort,
                       ct_encoder encoder);

// Encodes up to CT_LANDING_CODES again by trying everything, so that they end on `level`. They need not start
// a block, and they keep their tables. Returns false, and leaves the codes, if the tables cannot get there.
bool ct_trellis_land(const ct_codebook *book, ct_passage passage, int level);

// ---- training.c ----

// Returns the mean squared error of a sample, in levels, with one roughly trained table. It is quick, and
// good for comparing one way to encode a sound with another.
double ct_estimate_noise(const int16_t *samples, size_t count, int code_samples);

// Fills in the tables that the book's format asks for. The passages need no codes and no level. Each table
// holds silence exactly, and gets from any level to any other within CT_LANDING_CODES.
void ct_train_deltas(ct_codebook *book, const ct_passage *passages, int count, ct_encoder encoder);
