// A row is a point, with a coordinate for each sample: its level, counted from the level before it. A table
// is drafted by splitting its targets in two again and again, each time where that saves the most error.
#include "codec/rows.h"

#include <glib.h>
#include <math.h>

enum { SIZE = CT_MOST_CODE_SAMPLES, SPLITTING_ROUNDS = 4 };

// These rows stay, for silence and for landing on a level. Each rises evenly by so many levels in all.
static const int FIXED_RISES[] = {0, 1, -1, 6, -6, 36, -36};
enum { FIXED_ROWS = G_N_ELEMENTS(FIXED_RISES) };

// A cluster's first cut lies this far short of half way to its farthest target, in halves of that way.
static const double FIRST_CUT = 0.3;
// A row that is taken away loses about this share of what it would if all its targets went to one other.
static const double TRUE_LOSS = 0.3;

typedef struct {
    double at[SIZE]; // in levels
} point;

typedef struct {
    int64_t sums[SIZE], count;
} tally;

static void add_to(tally *t, const ct_target_run *target) {
    for (int i = 0; i < SIZE; i++)
        t->sums[i] += target->at[i];
    t->count++;
}

static tally tally_of(ct_cluster cluster) {
    tally t = {0};
    for (size_t i = 0; i < cluster.count; i++)
        add_to(&t, &cluster.targets[i]);
    return t;
}

static point mean_of(tally t) {
    point mean;
    for (int i = 0; i < SIZE; i++)
        mean.at[i] = (double)t.sums[i] / (double)(MAX(t.count, 1) * CT_TARGET_FINE);
    return mean;
}

static point rounded(point p) {
    for (int i = 0; i < SIZE; i++)
        p.at[i] = rint(p.at[i]);
    return p;
}

// Squared, as are all distances here.
static double distance(const point *a, const point *b) {
    double sum = 0;
    for (int i = 0; i < SIZE; i++)
        sum += (a->at[i] - b->at[i]) * (a->at[i] - b->at[i]);
    return sum;
}

// How much less error the targets have with a row at `to` than with one at `from`.
static double saving(tally t, point from, point to) {
    point mean = mean_of(t);
    return (double)t.count * (distance(&mean, &from) - distance(&mean, &to));
}

static point get_row(const ct_codebook *book, int table, int row) {
    point p = {0};
    for (int i = 0, level = 0; i < book->format.code_samples; i++) {
        level += book->deltas[table][i][row];
        p.at[i] = level;
    }
    return p;
}

static void set_row(ct_codebook *book, int table, int row, point p) {
    for (int i = 0, level = 0; i < book->format.code_samples; i++) {
        int wanted = (int)lrint(CLAMP(p.at[i], 1 - CT_PCM_LEVELS, CT_PCM_LEVELS - 1));
        int delta = CLAMP(wanted - level, INT8_MIN, INT8_MAX);
        book->deltas[table][i][row] = (int8_t)delta;
        level += delta;
    }
}

// ---- Splitting ----

typedef struct {
    ct_cluster halves[2];
    point rows[2]; // for the halves
    double gain;   // over the best single row
} split;

static point farthest_from(ct_cluster cluster, point centre) {
    point farthest = centre;
    double most = 0;
    for (size_t target = 0; target < cluster.count; target++) {
        point own;
        for (int i = 0; i < SIZE; i++)
            own.at[i] = cluster.targets[target].at[i] * (1.0 / CT_TARGET_FINE);
        double apart = distance(&own, &centre);
        if (apart > most) {
            most = apart;
            farthest = own;
        }
    }
    return farthest;
}

// Moves the targets that are nearer to rows[0] than to rows[1] to the front, and returns their tally. There
// is no branch on the side, as it could not be foreseen.
static tally partition(ct_cluster cluster, const point rows[2]) {
    int32_t normal[SIZE], edge = 0;
    for (int i = 0; i < SIZE; i++) {
        normal[i] = (int32_t)lrint((rows[1].at[i] - rows[0].at[i]) * CT_TARGET_FINE);
        edge += normal[i] * (int32_t)lrint((rows[1].at[i] + rows[0].at[i]) * CT_TARGET_FINE / 2);
    }
    size_t front = 0;
    for (size_t i = 0; i < cluster.count; i++) {
        ct_target_run own = cluster.targets[i];
        cluster.targets[i] = cluster.targets[front];
        cluster.targets[front] = own;
        front +=
            own.at[0] * normal[0] + own.at[1] * normal[1] + own.at[2] * normal[2] + own.at[3] * normal[3] <
            edge;
    }
    return tally_of((ct_cluster){cluster.targets, front});
}

// Starts with a cut across the way to the farthest target, and improves it by k-means.
static split split_cluster(ct_cluster cluster) {
    if (cluster.count < 2)
        return (split){0};
    tally whole = tally_of(cluster), halves[2];
    point mean = mean_of(whole);
    split s = {.rows = {mean, farthest_from(cluster, mean)}};
    for (int i = 0; i < SIZE; i++)
        s.rows[0].at[i] -= FIRST_CUT * (s.rows[1].at[i] - mean.at[i]);
    for (int round = 0; round < SPLITTING_ROUNDS; round++) {
        halves[0] = partition(cluster, s.rows);
        halves[1].count = whole.count - halves[0].count;
        for (int i = 0; i < SIZE; i++)
            halves[1].sums[i] = whole.sums[i] - halves[0].sums[i];
        s.rows[0] = mean_of(halves[0]);
        s.rows[1] = mean_of(halves[1]);
    }
    for (int half = 0; half < 2; half++) {
        s.halves[half] = (ct_cluster){cluster.targets + half * halves[0].count, halves[half].count};
        s.rows[half] = rounded(s.rows[half]);
        s.gain += saving(halves[half], rounded(mean), s.rows[half]);
    }
    return s;
}

static int best_split(const split *splits, int count) {
    int best = FIXED_ROWS;
    for (int row = FIXED_ROWS; row < count; row++)
        if (splits[row].gain > splits[best].gain)
            best = row;
    return best;
}

// The rows that the sound does not need are left as ramps, which let a join be bent smoothly.
static void set_ramps(ct_codebook *book, int table) {
    int count = book->format.code_samples;
    for (int row = 0; row < CT_TABLE_ROWS; row++) {
        int steepness = (CT_TABLE_ROWS - row + 1) / 2, rise = row % 2 ? steepness : -steepness;
        point p = {0};
        for (int i = 0; i < count; i++)
            p.at[i] = (double)(row < FIXED_ROWS ? FIXED_RISES[row] : rise) * (i + 1) / count;
        set_row(book, table, row, p);
    }
}

void ct_draft_rows(ct_codebook *book, int table, ct_cluster all) {
    set_ramps(book, table);
    split splits[CT_TABLE_ROWS];
    splits[FIXED_ROWS] = split_cluster(all);
    set_row(book, table, FIXED_ROWS, mean_of(tally_of(all)));
    for (int row = FIXED_ROWS + 1; row < CT_TABLE_ROWS; row++) {
        int parent = best_split(splits, row);
        split s = splits[parent];
        if (s.gain <= 0)
            return;
        set_row(book, table, parent, s.rows[0]);
        set_row(book, table, row, s.rows[1]);
        splits[parent] = split_cluster(s.halves[0]);
        splits[row] = split_cluster(s.halves[1]);
    }
}

// ---- Swapping ----

// What it would cost to do without a row.
typedef struct {
    double loss;
    int heir; // the row that its targets would go to
} removal;

static removal weigh_removal(const point rows[CT_TABLE_ROWS], int row, tally t) {
    if (!t.count)
        return (removal){0, row};
    point mean = mean_of(t);
    int heir = row;
    double least = INFINITY;
    for (int other = 0; other < CT_TABLE_ROWS; other++) {
        double apart = distance(&mean, &rows[other]);
        if (other != row && apart < least) {
            least = apart;
            heir = other;
        }
    }
    return (removal){saving(t, rows[heir], rows[row]), heir};
}

// No row takes part in two swaps, since the first would make the figures for the second wrong.
static void swap_rows(ct_codebook *book, int table, const ct_cluster *clusters, const tally *tallies,
                      int swaps) {
    point rows[CT_TABLE_ROWS];
    split splits[CT_TABLE_ROWS];
    removal removals[CT_TABLE_ROWS];
    for (int row = 0; row < CT_TABLE_ROWS; row++)
        rows[row] = get_row(book, table, row);
    for (int row = 0; row < CT_TABLE_ROWS; row++) {
        splits[row] = split_cluster(clusters[row]);
        removals[row] = weigh_removal(rows, row, tallies[row]);
    }
    while (swaps--) {
        int parent = 0, poorest = FIXED_ROWS;
        for (int row = 0; row < CT_TABLE_ROWS; row++)
            if (splits[row].gain > splits[parent].gain)
                parent = row;
        removals[parent].loss = INFINITY;
        for (int row = FIXED_ROWS; row < CT_TABLE_ROWS; row++)
            if (removals[row].loss < removals[poorest].loss)
                poorest = row;
        const split *s = &splits[parent];
        if (s->gain <= TRUE_LOSS * MAX(removals[poorest].loss, 0))
            return;
        // A fixed row stays, so it keeps the half that is nearer to it.
        int kept = distance(&s->rows[1], &rows[parent]) < distance(&s->rows[0], &rows[parent]);
        if (parent >= FIXED_ROWS)
            set_row(book, table, parent, s->rows[kept]);
        set_row(book, table, poorest, s->rows[1 - kept]);
        splits[parent].gain = splits[poorest].gain = 0;
        removals[poorest].loss = removals[removals[poorest].heir].loss = INFINITY;
    }
}

void ct_refit_rows(ct_codebook *book, int table, const ct_cluster clusters[CT_TABLE_ROWS], double stride,
                   int swaps) {
    tally tallies[CT_TABLE_ROWS];
    for (int row = 0; row < CT_TABLE_ROWS; row++) {
        tallies[row] = tally_of(clusters[row]);
        if (row < FIXED_ROWS || !tallies[row].count)
            continue;
        point p = get_row(book, table, row), mean = mean_of(tallies[row]);
        for (int i = 0; i < SIZE; i++)
            p.at[i] += stride * (mean.at[i] - p.at[i]);
        set_row(book, table, row, p);
    }
    if (swaps)
        swap_rows(book, table, clusters, tallies, swaps);
}
