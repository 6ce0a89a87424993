// The encoder's inner loops. Each is there twice, with the same results: in plain C, and for AVX2.
//
// Costs and scores are sums of squared errors. They are scaled to multiples of 256, which leaves their low
// byte free to hold the row that they belong to. Taking the least of them then finds that row too.
#pragma once

#include "codec/deltas.h"

enum { CT_WINDOW = 32 };
// The samples that are wanted are given in 1/CT_FINE of a level.
enum { CT_FINE = 32 };
// The cost of an error of one level.
enum { CT_LEVEL_COST = 4096 };
// The cost of a level that cannot be reached. No row costs as much.
enum { CT_DEAD_COST = 1 << 30 };

// A row as the search sees it: from the level at which it ends.
typedef struct {
    int16_t offsets[CT_MOST_CODE_SAMPLES]; // of its levels from that one, in CT_FINE
    int16_t sum;                           // of its deltas
    int16_t lowest, highest;               // the levels at which it can end without having wrapped
} ct_move;

// A table, laid out for the inner loops. Samples that its codes do not have count as zero throughout.
typedef struct {
    int code_samples;
    // A *score* is a row's squared distance from a target, less the target's own square, which is the same
    // for every row. So it is the row's norm, plus the products of its factors and the target's.
    int16_t factors[CT_MOST_CODE_SAMPLES / 2][CT_TABLE_ROWS][2];
    int32_t norms[CT_TABLE_ROWS];
    int32_t loose_norms[CT_TABLE_ROWS]; // for a distance that partly forgives an error in the first level
    ct_move moves[CT_TABLE_ROWS];
} ct_search_table;

void ct_prepare_table(ct_search_table *table, const ct_codebook *book, int number);

// The costs of the levels in the window after some code.
typedef struct {
    // Above the least. The window is the middle third, and the rest are dead.
    int32_t costs[3 * CT_WINDOW];
    int lowest; // the window's first level
    int best;   // the level that costs least
} ct_column;

// Makes the column in which only `level` can be reached.
void ct_start_column(ct_column *column, int level);

// One code's part in the search.
typedef struct {
    const ct_search_table *table;
    const int16_t *wanted; // CT_MOST_CODE_SAMPLES of them
    int32_t slack;         // rows are only tried if they are within this cost of the likeliest
    uint8_t *rows;         // gets, for each level of the new window, the row that leads to it
} ct_search_step;

typedef struct {
    // Returns the row that comes nearest to the wanted samples from `level`, even if it wraps.
    int (*nearest)(const ct_search_table *table, int level, const int16_t *wanted);
    // Fills in the next column, which must have been started once. Returns its least cost.
    int32_t (*advance)(const ct_search_step *step, const ct_column *from, ct_column *to);
} ct_inner_loops;

extern const ct_inner_loops ct_portable_loops;
// Vector code, if this processor can run it.
const ct_inner_loops *ct_fastest_loops(void);
