// Fits the rows of one table to *targets*: the runs of deltas that would have been exactly right.
#pragma once

#include "codec/deltas.h"

// How far a code's samples lay from the level before it, in 1/CT_TARGET_FINE of a level. Samples that the
// code does not have are zero.
enum { CT_TARGET_FINE = 32 };
typedef struct {
    int16_t at[CT_MOST_CODE_SAMPLES];
} ct_target_run;

// The targets of one row. The functions below reorder them.
typedef struct {
    ct_target_run *targets;
    size_t count;
} ct_cluster;

// Makes a table from nothing.
void ct_draft_rows(ct_codebook *book, int table, ct_cluster all);
// Moves each row `stride` times as far as to the mean of its targets. Then it takes away up to `swaps` rows
// that save little error, and with them splits the clusters that have most to gain.
void ct_refit_rows(ct_codebook *book, int table, const ct_cluster clusters[CT_TABLE_ROWS], double stride,
                   int swaps);
