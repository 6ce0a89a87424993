// Trains the tables by Lloyd's method, which is also known as k-means, with the encoder in place of "take the
// nearest". Each round encodes excerpts of the sound, which gives each block the table that suits it, and
// notes each code's target. rows.c then fits each table to its targets.
//
// To begin with, the blocks are shared out among the tables by how fast their sound moves.
#include "codec/rows.h"
#include "codec/trellis.h"

#include <math.h>

enum { TRAINING_CODES = 256 * 1024, EXCERPT_CODES = 1024 };

typedef struct {
    ct_codebook *book;
    GArray *excerpts; // of ct_passage, whose codes follow each other in `codes`
    size_t count;     // of their codes
    ct_code *codes;
    ct_target_run *targets; // by code
    ct_target_run *sorted;  // the same, by table and row
    ct_cluster clusters[CT_MOST_TABLES][CT_TABLE_ROWS];
} trainer;

static ct_passage *excerpt_at(const trainer *t, guint number) {
    return &g_array_index(t->excerpts, ct_passage, number);
}

// Spreads the excerpts evenly over the sound, and leaves their codes for later.
static void take_excerpts(trainer *t, const ct_passage *passages, int count) {
    ct_code_format format = t->book->format;
    size_t total = 0, from = 0, length = EXCERPT_CODES - EXCERPT_CODES % format.block_codes;
    for (int i = 0; i < count; i++)
        total += passages[i].count;
    size_t stride = MAX(length, total / (TRAINING_CODES / length));
    for (int i = 0; i < count; i++) {
        for (; from < passages[i].count; from += stride) {
            size_t start = from - from % format.block_codes, codes = MIN(length, passages[i].count - start);
            const int16_t *samples = passages[i].samples + start * format.code_samples;
            CT_APPEND(t->excerpts, ct_passage, samples, NULL, codes,
                      ct_level_of_sample(samples[start ? -1 : 0]));
            t->count += codes;
        }
        from = stride == length ? 0 : from - passages[i].count;
    }
}

static ct_target_run target_from(int level, const int16_t *samples, int count) {
    ct_target_run target = {0};
    for (int i = 0; i < count; i++)
        target.at[i] = (int16_t)((samples[i] - ct_sample_of_level(level)) / (CT_LEVEL_STEP / CT_TARGET_FINE));
    return target;
}

// Sorts the targets into clusters by their codes, by counting.
static void sort_targets(trainer *t) {
    memset(t->clusters, 0, sizeof t->clusters);
    for (size_t i = 0; i < t->count; i++)
        t->clusters[ct_table_of(t->codes[i])][ct_row_of(t->codes[i])].count++;
    ct_target_run *next = t->sorted;
    for (int table = 0; table < t->book->format.tables; table++) {
        for (int row = 0; row < CT_TABLE_ROWS; row++) {
            size_t count = t->clusters[table][row].count;
            t->clusters[table][row] = (ct_cluster){next, 0};
            next += count;
        }
    }
    for (size_t i = 0; i < t->count; i++) {
        ct_cluster *cluster = &t->clusters[ct_table_of(t->codes[i])][ct_row_of(t->codes[i])];
        cluster->targets[cluster->count++] = t->targets[i];
    }
}

// ---- The first tables ----

typedef struct {
    size_t from, to;
    double weight;
} block;

static int by_weight(const void *a, const void *b) {
    const block *first = a, *second = b;
    return (first->weight > second->weight) - (first->weight < second->weight);
}

// Before there are tables, each target is measured from the sample before it.
static block weigh_block(trainer *t, const ct_passage *excerpt, size_t from) {
    ct_code_format format = t->book->format;
    size_t first = excerpt->codes - t->codes, to = MIN(from + format.block_codes, excerpt->count);
    double energy = 0;
    for (size_t code = from; code < to; code++) {
        const int16_t *samples = excerpt->samples + code * format.code_samples;
        int level = code ? ct_level_of_sample(samples[-1]) : excerpt->level;
        ct_target_run target = target_from(level, samples, format.code_samples);
        t->targets[first + code] = target;
        for (int i = 0, before = 0; i < format.code_samples; before = target.at[i++])
            energy += (target.at[i] - before) * (target.at[i] - before);
    }
    return (block){first + from, first + to, sqrt(energy)};
}

// Each table gets an equal share of the blocks' weight. Loud blocks weigh more, as most of the noise is
// theirs.
static void draft_tables(trainer *t) {
    ct_code_format format = t->book->format;
    g_autoptr(GArray) blocks = CT_ARRAY_OF(block);
    double total = 0, done = 0;
    for (guint i = 0; i < t->excerpts->len; i++) {
        for (size_t from = 0; from < excerpt_at(t, i)->count; from += format.block_codes) {
            block own = weigh_block(t, excerpt_at(t, i), from);
            g_array_append_val(blocks, own);
            total += own.weight;
        }
    }
    g_array_sort(blocks, by_weight);
    for (guint i = 0; i < blocks->len; i++) {
        const block *own = &g_array_index(blocks, block, i);
        int table = (int)(format.tables * done / (total + 1));
        for (size_t code = own->from; code < own->to; code++)
            t->codes[code] = table * CT_TABLE_ROWS;
        done += own->weight;
    }
    sort_targets(t);
#pragma omp parallel for schedule(dynamic)
    for (int table = 0; table < format.tables; table++)
        ct_draft_rows(t->book, table, t->clusters[table][0]);
}

// ---- Rounds ----

static void note_targets(const trainer *t, const ct_passage *excerpt) {
    int count = t->book->format.code_samples, level = excerpt->level;
    ct_target_run *targets = t->targets + (excerpt->codes - t->codes);
    for (size_t code = 0; code < excerpt->count; code++) {
        targets[code] = target_from(level, excerpt->samples + code * count, count);
        for (int i = 0; i < count; i++)
            level += ct_delta_of(t->book, excerpt->codes[code], i);
        level = CLAMP(level, 0, CT_PCM_LEVELS - 1); // as a sketch does
    }
}

static void run_round(trainer *t, ct_effort effort, double stride, int swaps, const ct_inner_loops *loops) {
    int excerpts = (int)t->excerpts->len;
    ct_trellis_encode(t->book, excerpt_at(t, 0), excerpts, effort, (ct_encoder){.loops = loops});
#pragma omp parallel for
    for (int i = 0; i < excerpts; i++)
        note_targets(t, excerpt_at(t, i));
    sort_targets(t);
#pragma omp parallel for schedule(dynamic)
    for (int table = 0; table < t->book->format.tables; table++)
        ct_refit_rows(t->book, table, t->clusters[table], stride, swaps);
}

static void start_training(trainer *t, ct_codebook *book, const ct_passage *passages, int count) {
    *t = (trainer){book, .excerpts = CT_ARRAY_OF(ct_passage)};
    take_excerpts(t, passages, count);
    t->codes = g_new0(ct_code, t->count + 1);
    t->targets = g_new0(ct_target_run, t->count + 1);
    t->sorted = g_new0(ct_target_run, t->count + 1);
    for (size_t i = 0, done = 0; i < t->excerpts->len; done += excerpt_at(t, i++)->count)
        excerpt_at(t, i)->codes = t->codes + done;
    draft_tables(t);
}

static void finish_training(trainer *t) {
    g_array_unref(t->excerpts);
    g_free(t->codes);
    g_free(t->targets);
    g_free(t->sorted);
}

double ct_estimate_noise(const int16_t *samples, size_t count, int code_samples) {
    ct_codebook book = {.format = {code_samples, .tables = 1, .block_codes = CT_MOST_BLOCK_CODES}};
    trainer t;
    start_training(&t, &book, &(ct_passage){samples, .count = count / code_samples}, 1);
    ct_fidelity fidelity = {0};
    ct_trellis_encode(&book, (ct_passage *)t.excerpts->data, (int)t.excerpts->len, CT_QUICK_SEARCH,
                      (ct_encoder){0});
    for (guint i = 0; i < t.excerpts->len; i++)
        ct_measure_deltas(&fidelity, &book, *excerpt_at(&t, i));
    double noise = fidelity.noise / (double)MAX(t.count * code_samples, 1);
    finish_training(&t);
    return noise;
}

// Sketches are cheap, and sort the blocks out. Later rounds search as the real encoding will. The last ones
// swap no rows, so that the tables settle. Longer codes get more rounds, as a second of sound has fewer of
// them.
static const struct {
    ct_effort effort;
    bool swaps;
    int shortest_code; // that gets this round, in samples
} ROUNDS[] = {{CT_SKETCH, true, 2},        {CT_SKETCH, true, 3},        {CT_SKETCH, true, 2},
              {CT_SKETCH, true, 4},        {CT_SKETCH, true, 4},        {CT_QUICK_SEARCH, true, 2},
              {CT_KEEP_TABLES, false, 3},  {CT_QUICK_SEARCH, true, 4},  {CT_KEEP_TABLES, true, 2},
              {CT_QUICK_SEARCH, false, 2}, {CT_KEEP_TABLES, true, 2},   {CT_QUICK_SEARCH, false, 4},
              {CT_KEEP_TABLES, false, 3},  {CT_QUICK_SEARCH, false, 2}, {CT_QUICK_SEARCH, false, 4}};
enum { MOST_SWAPS = 48, HASTY_ROUNDS = 3 };

// The encoder picks codes that suit the table as it is, so the means move too little, and rows go further.
static const double FIRST_STRIDE = 1.7, LAST_STRIDE = 1;

void ct_train_deltas(ct_codebook *book, const ct_passage *passages, int count, ct_encoder encoder) {
    trainer t;
    start_training(&t, book, passages, count);
    int rounds = encoder.is_hasty ? HASTY_ROUNDS : G_N_ELEMENTS(ROUNDS);
    for (int round = 0; round < rounds && t.count; round++) {
        ct_progress_report(encoder.progress, "training", round, rounds);
        double stride = FIRST_STRIDE + (LAST_STRIDE - FIRST_STRIDE) * round / (rounds - 1);
        if (book->format.code_samples >= ROUNDS[round].shortest_code)
            run_round(&t, ROUNDS[round].effort, stride, ROUNDS[round].swaps ? MOST_SWAPS : 0, encoder.loops);
    }
    finish_training(&t);
}
