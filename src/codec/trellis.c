// The search. Trying 256 rows of every table from 256 levels for every code would be far too slow, so it is
// cut down in three ways.
// - Only a *window* of 32 levels around the recording is searched.
// - Only the rows that come within some *slack* of the likeliest are tried.
// - Each block is first *sketched* with every table, by taking the nearest row for each code. Only the tables
//   that do best there are searched, and the block keeps the one that leaves the cheapest way.
//
// A passage is split into *slices* for the cores. Each is searched with a run-up, in which its way nearly
// always merges with that of the slice before. Where the two do not meet, the second is done again.
#include "codec/trellis.h"

#include "codec/nibbles.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

// Both are rounded up to whole blocks.
enum { SLICE_CODES = 8192, OVERLAP_CODES = 96 };

typedef struct {
    const ct_codebook *book;
    ct_search_table tables[CT_MOST_TABLES];
    const ct_inner_loops *loops;
    ct_effort effort;
    bool is_plain_dpcm;
} trellis;

// A block's samples in CT_FINE, by code.
typedef struct {
    int16_t samples[CT_MOST_BLOCK_CODES][CT_MOST_CODE_SAMPLES];
    int count;
} block;

static void read_block(block *b, ct_code_format format, ct_passage passage, size_t from) {
    const int16_t *sample = passage.samples + from * format.code_samples;
    int grain = CT_LEVEL_STEP / CT_FINE;
    b->count = (int)MIN((size_t)format.block_codes, passage.count - from);
    memset(b->samples, 0, b->count * sizeof *b->samples);
    for (int code = 0; code < b->count; code++) {
        for (int i = 0; i < format.code_samples; i++, sample++) {
            int fine = (*sample - INT16_MIN + grain / 2) / grain;
            b->samples[code][i] = (int16_t)MIN(fine, (CT_PCM_LEVELS - 1) * CT_FINE);
        }
    }
}

// ---- Sketching ----

typedef struct {
    int64_t error; // squared, in CT_FINE
    int level;
    uint8_t rows[CT_MOST_BLOCK_CODES];
} sketch;

static void sketch_code(const trellis *t, const ct_search_table *table, const int16_t *wanted, sketch *s,
                        int code) {
    int row = t->loops->nearest(table, s->level, wanted);
    const ct_move *move = &table->moves[row];
    int level = s->level + move->sum;
    for (int i = 0; i < table->code_samples; i++) {
        int64_t error = level * CT_FINE + move->offsets[i] - wanted[i];
        s->error += error * error;
    }
    s->level = CLAMP(level, 0, CT_PCM_LEVELS - 1);
    s->rows[code] = row;
}

// Sketches the block with every table, and lists the tables from the best on. They take turns code by code,
// so that the processor can work on one while it waits for another.
static void rank_tables(const trellis *t, const block *b, int level, sketch *sketches, int *ranking) {
    int tables = t->book->format.tables;
    for (int table = 0; table < tables; table++)
        sketches[table] = (sketch){.level = level};
    for (int code = 0; code < b->count; code++)
        for (int table = 0; table < tables; table++)
            sketch_code(t, &t->tables[table], b->samples[code], &sketches[table], code);
    for (int table = 0; table < tables; table++) {
        int place = table;
        for (; place && sketches[ranking[place - 1]].error > sketches[table].error; place--)
            ranking[place] = ranking[place - 1];
        ranking[place] = table;
    }
}

static void sketch_passage(const trellis *t, ct_passage passage) {
    block b = {0};
    sketch sketches[CT_MOST_TABLES] = {0};
    int ranking[CT_MOST_TABLES] = {0};
    for (size_t from = 0; from < passage.count; from += b.count) {
        read_block(&b, t->book->format, passage, from);
        rank_tables(t, &b, passage.level, sketches, ranking);
        const sketch *best = &sketches[ranking[0]];
        for (int code = 0; code < b.count; code++)
            passage.codes[from + code] = ranking[0] * CT_TABLE_ROWS + best->rows[code];
        passage.level = best->level;
    }
}

// ---- Searching ----

// What the way back needs to know of one code.
typedef struct {
    uint8_t rows[CT_WINDOW]; // that lead to each level of the window after it
    uint8_t lowest, table;
} trace;

// How far the search has come.
typedef struct {
    ct_column column;
    int64_t cost;
    int32_t usual_cost; // of a code: a running mean over about 8
} frontier;

// The slack is wider where the errors are greater.
static int32_t slack_at(const trellis *t, const frontier *f) {
    if (t->effort == CT_FULL_SEARCH)
        return 6 * CT_LEVEL_COST + 6 * f->usual_cost;
    return (3 * CT_LEVEL_COST + 3 * f->usual_cost) / 2;
}

// This keeps the slack from overflowing.
enum { MOST_USUAL_COST = 4096 * CT_LEVEL_COST };

static void search_block(const trellis *t, const block *b, int table, frontier *f, trace *traces) {
    ct_column spare = f->column, *from = &f->column, *to = &spare;
    for (int code = 0; code < b->count; code++) {
        ct_search_step step = {&t->tables[table], b->samples[code], slack_at(t, f), traces[code].rows};
        int32_t cost = t->loops->advance(&step, from, to);
        traces[code].lowest = to->lowest;
        traces[code].table = table;
        f->cost += cost;
        f->usual_cost += (MIN(cost, MOST_USUAL_COST) - f->usual_cost) / 8;
        ct_column *done = from;
        from = to;
        to = done;
    }
    if (from == &spare)
        f->column = spare;
}

// A full search tries up to so many tables, if their sketches are within half as much again of the best.
enum { MOST_TRIES = 3 };

static void search_likely_tables(const trellis *t, const block *b, frontier *f, trace *traces) {
    sketch sketches[CT_MOST_TABLES] = {0};
    int ranking[CT_MOST_TABLES] = {0};
    rank_tables(t, b, f->column.best, sketches, ranking);
    frontier start = *f;
    search_block(t, b, ranking[0], f, traces);
    int tries = t->effort == CT_FULL_SEARCH ? MIN(MOST_TRIES, t->book->format.tables) : 1;
    for (int i = 1; i < tries && 2 * sketches[ranking[i]].error < 3 * sketches[ranking[0]].error; i++) {
        frontier other = start;
        trace others[CT_MOST_BLOCK_CODES];
        search_block(t, b, ranking[i], &other, others);
        if (other.cost < f->cost) {
            *f = other;
            memcpy(traces, others, b->count * sizeof *traces);
        }
    }
}

// Searches forward, and then follows the best way back to write its codes.
static void search(const trellis *t, ct_passage passage) {
    g_autofree trace *traces = g_new0(trace, passage.count);
    frontier f = {.usual_cost = 4 * CT_LEVEL_COST};
    ct_start_column(&f.column, passage.level);
    block b = {0};
    for (size_t from = 0; from < passage.count; from += b.count) {
        read_block(&b, t->book->format, passage, from);
        if (t->book->format.tables == 1)
            search_block(t, &b, 0, &f, traces + from);
        else if (t->effort == CT_KEEP_TABLES)
            search_block(t, &b, ct_table_of(passage.codes[from]), &f, traces + from);
        else
            search_likely_tables(t, &b, &f, traces + from);
    }
    int level = f.column.best;
    for (size_t i = passage.count; i-- > 0;) {
        int row = traces[i].rows[level - traces[i].lowest];
        passage.codes[i] = traces[i].table * CT_TABLE_ROWS + row;
        level -= t->tables[traces[i].table].moves[row].sum;
    }
}

// ---- Slices ----

typedef struct {
    const ct_passage *passage;
    size_t from, to;
    int first_level, last_level;
} slice;

static size_t in_whole_blocks(ct_code_format format, size_t codes) {
    return (codes + format.block_codes - 1) / format.block_codes * format.block_codes;
}

// Starts `run_up` codes early at `level`, and looks past the end too.
static void encode_slice(const trellis *t, slice *s, size_t run_up, int level) {
    ct_code_format format = t->book->format;
    size_t start = s->from - run_up, count = s->to - s->from;
    size_t end = MIN(s->to + in_whole_blocks(format, OVERLAP_CODES), s->passage->count);
    g_autofree ct_code *codes = g_new0(ct_code, end - start);
    ct_passage own = {s->passage->samples + start * format.code_samples, codes, end - start, level};
    if (t->effort == CT_KEEP_TABLES)
        memcpy(codes + run_up, s->passage->codes + s->from, count * sizeof *codes);
    if (t->is_plain_dpcm)
        ct_search_nibbles(t->book, own, t->loops != &ct_portable_loops);
    else if (t->effort == CT_SKETCH)
        sketch_passage(t, own);
    else
        search(t, own);
    memcpy(s->passage->codes + s->from, codes + run_up, count * sizeof *codes);
    s->first_level = ct_decode_deltas(t->book, level, codes, run_up, NULL);
    s->last_level = ct_decode_deltas(t->book, s->first_level, codes + run_up, count, NULL);
}

// A slice that does not start its passage guesses the level that its run-up starts from.
static void encode_slice_alone(const trellis *t, slice *s) {
    if (!s->from) {
        encode_slice(t, s, 0, s->passage->level);
        return;
    }
    size_t run_up = in_whole_blocks(t->book->format, OVERLAP_CODES);
    int before = s->passage->samples[(s->from - run_up) * t->book->format.code_samples - 1];
    encode_slice(t, s, run_up, ct_level_of_sample(before));
}

void ct_trellis_encode(const ct_codebook *book, const ct_passage *passages, int count, ct_effort effort,
                       ct_encoder encoder) {
    g_autofree trellis *t = g_new0(trellis, 1);
    t->book = book;
    t->loops = encoder.loops ? encoder.loops : ct_fastest_loops();
    t->effort = effort;
    t->is_plain_dpcm = ct_is_plain_dpcm(book);
    for (int table = 0; table < book->format.tables; table++)
        ct_prepare_table(&t->tables[table], book, table);
    size_t length = in_whole_blocks(book->format, SLICE_CODES);
    g_autoptr(GArray) list = CT_ARRAY_OF(slice);
    for (const ct_passage *passage = passages; passage < passages + count; passage++)
        for (size_t from = 0; from < passage->count; from += length)
            CT_APPEND(list, slice, passage, from, .to = MIN(from + length, passage->count));
    slice *slices = (slice *)list->data;
    int total = (int)list->len;
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < total; i++) {
        encode_slice_alone(t, &slices[i]);
        if (omp_get_thread_num() == 0)
            ct_progress_report(encoder.progress, "encoding", i, total);
    }
    for (int i = 0; i < total; i++)
        if (slices[i].from && slices[i].first_level != slices[i - 1].last_level)
            encode_slice(t, &slices[i], 0, slices[i - 1].last_level);
}

// ---- Landing ----

// Offers one row from every level at which it does not wrap.
static void try_row(const ct_codebook *book, ct_code code, const int16_t *samples,
                    const double from[CT_PCM_LEVELS], double to[CT_PCM_LEVELS], uint8_t rows[CT_PCM_LEVELS]) {
    int count = book->format.code_samples, sum = 0, low = 0, high = 0;
    double total = 0, squares = 0; // of the errors from level 0
    for (int i = 0; i < count; i++) {
        sum += ct_delta_of(book, code, i);
        low = MIN(low, sum);
        high = MAX(high, sum);
        double error = sum - CT_SILENT_LEVEL - (double)samples[i] / CT_LEVEL_STEP;
        total += error;
        squares += error * error;
    }
    for (int level = -low; level < CT_PCM_LEVELS - high; level++) {
        double cost = from[level] + squares + level * (2 * total + count * level);
        if (cost < to[level + sum]) {
            to[level + sum] = cost;
            rows[level + sum] = ct_row_of(code);
        }
    }
}

bool ct_trellis_land(const ct_codebook *book, ct_passage passage, int level) {
    double costs[2][CT_PCM_LEVELS];
    uint8_t rows[CT_LANDING_CODES][CT_PCM_LEVELS] = {0};
    for (int start = 0; start < CT_PCM_LEVELS; start++)
        costs[0][start] = start == passage.level ? 0 : INFINITY;
    for (size_t i = 0; i < passage.count; i++) {
        double *from = costs[i % 2], *to = costs[1 - i % 2];
        for (int end = 0; end < CT_PCM_LEVELS; end++)
            to[end] = INFINITY;
        for (int row = 0; row < CT_TABLE_ROWS; row++)
            try_row(book, ct_table_of(passage.codes[i]) * CT_TABLE_ROWS + row,
                    passage.samples + i * book->format.code_samples, from, to, rows[i]);
    }
    if (isinf(costs[passage.count % 2][level]))
        return false;
    for (size_t i = passage.count; i-- > 0;) {
        passage.codes[i] = ct_table_of(passage.codes[i]) * CT_TABLE_ROWS + rows[i][level];
        for (int sample = 0; sample < book->format.code_samples; sample++)
            level -= ct_delta_of(book, passage.codes[i], sample);
    }
    return true;
}
