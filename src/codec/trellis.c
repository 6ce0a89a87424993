// The search. Trying 256 pairs from 256 levels for every byte would be far too slow, so it is cut down in
// three ways.
// - Only a *window* of 32 levels around the recording is searched.
// - Of those, only the ones whose cost is within a *beam* of the best go on.
// - To get from one level to another, only the pair whose first delta is nearest to the first sample can be
//   best. Those *moves* are looked up in a table.
//
// A passage is split into blocks for the cores. Each is searched with a run-up, in which its way nearly
// always merges with that of the block before. Where the two do not meet, the second is done again.
#include "codec/trellis.h"

#include <omp.h>
#include <stdlib.h>

enum { BLOCK_BYTES = 8192, OVERLAP_BYTES = 64, LONGEST_SEARCH = BLOCK_BYTES + 2 * OVERLAP_BYTES };
enum { ONE_LEVEL_SQUARED = CT_FINE * CT_FINE };
// Past this cost for one byte, a level outside the window may be the better one.
enum { POOR_COST = CT_WINDOW / 2 * CT_WINDOW / 2 * ONE_LEVEL_SQUARED };
enum { NARROWEST_BEAM = 6 * ONE_LEVEL_SQUARED, BEAM_PER_COST = 8 };

// Of the codes that have the same sum, the one with the nearest first delta makes the move.
static void list_moves(ct_trellis *trellis, int row) {
    const ct_delta_table *table = &trellis->table;
    uint32_t *moves = &trellis->moves[(size_t)row * CT_MOVE_SUMS];
    uint8_t *codes = &trellis->codes[(size_t)row * CT_MOVE_SUMS];
    int wanted_quarters = 2 * (row - 2 * CT_PCM_LEVELS) + 1; // the middle of the row's half level
    for (int sum = 0; sum < CT_MOVE_SUMS; sum++)
        moves[sum] = CT_NO_MOVE;
    for (int code = 0; code < CT_DELTA_CODES; code++) {
        int sum = CT_PCM_LEVELS + table->first[code] + table->second[code];
        if (moves[sum] != CT_NO_MOVE && abs(4 * table->first[code] - wanted_quarters) >=
                                            abs(4 * table->first[codes[sum]] - wanted_quarters))
            continue;
        moves[sum] = (uint16_t)(table->first[code] * CT_FINE) * 0x10001U; // in both halves
        codes[sum] = code;
    }
}

void ct_trellis_init(ct_trellis *trellis, const ct_delta_table *table, ct_trellis_step *step) {
    size_t count = (size_t)CT_MOVE_ROWS * CT_MOVE_SUMS;
    *trellis = (ct_trellis){*table, g_new(uint32_t, count), g_new(uint8_t, count), step};
    for (int row = 0; row < CT_MOVE_ROWS; row++)
        list_moves(trellis, row);
}

void ct_trellis_clear(ct_trellis *trellis) {
    g_clear_pointer(&trellis->moves, g_free);
    g_clear_pointer(&trellis->codes, g_free);
}

// A sample in 1/CT_FINE of a level, rounded to CT_FINE_GRAIN.
static int fine_level(int16_t sample) {
    int grain = CT_FINE_GRAIN * CT_LEVEL_STEP / CT_FINE;
    return MIN((sample - INT16_MIN + grain / 2) / grain * CT_FINE_GRAIN, (CT_PCM_LEVELS - 1) * CT_FINE);
}

// Returns the window's lowest level.
static int window_around(int level) {
    return CLAMP(level - CT_WINDOW / 2, 0, CT_PCM_LEVELS - CT_WINDOW);
}

// Returns UINT32_MAX if the level would wrap.
static uint32_t code_cost(const ct_delta_table *table, int level, int code, const int wanted[2]) {
    int middle = level + table->first[code], last = middle + table->second[code];
    if ((unsigned)middle >= CT_PCM_LEVELS || (unsigned)last >= CT_PCM_LEVELS)
        return UINT32_MAX;
    int errors[] = {middle * CT_FINE - wanted[0], last * CT_FINE - wanted[1]};
    return (uint32_t)(errors[0] * errors[0]) + (uint32_t)(errors[1] * errors[1]);
}

static int best_code(const ct_delta_table *table, int level, const int wanted[2]) {
    int best = 0;
    uint32_t least = UINT32_MAX;
    for (int code = 0; code < CT_DELTA_CODES; code++) {
        uint32_t cost = code_cost(table, level, code, wanted);
        best = cost < least ? code : best;
        least = MIN(cost, least);
    }
    return best;
}

// The index in the window of the level that costs least.
static int best_place(const ct_column *column) {
    int place = 0;
    while (column->costs[place] || !(column->alive >> place & 1))
        place++;
    return place;
}

static ct_column column_of(int level) {
    return (ct_column){.alive = 1U << (level - window_around(level)), .lowest = window_around(level)};
}

// What the way back needs to know of one byte.
typedef struct {
    uint8_t back[CT_WINDOW]; // for each level after it, the index of the level before it
    uint8_t lowest;          // the window's, after it
    int16_t code;            // if only one move was left; else -1
} trace;

// Where the recording moves faster than the table can, the window follows the best level instead.
static void follow_best(const ct_trellis *trellis, const ct_step_rules *rules, const ct_column *from,
                        const int wanted[2], ct_column *to, trace *step) {
    int place = best_place(from), code = best_code(&trellis->table, from->lowest + place, wanted);
    int level = from->lowest + place + trellis->table.first[code] + trellis->table.second[code];
    to->lowest =
        window_around((level + CLAMP(wanted[1] / CT_FINE, level - CT_WINDOW / 2, level + CT_WINDOW / 2)) / 2);
    trellis->step(rules, from, wanted, to, step->back);
    if (to->alive)
        return;
    *to = column_of(level);
    step->back[level - to->lowest] = place;
    step->code = (int16_t)code;
}

// The beam is wider where the errors are greater. Returns the last level.
static int search_forward(const ct_trellis *trellis, ct_passage passage, trace *steps) {
    ct_column columns[2] = {column_of(passage.level)};
    uint32_t usual_cost = 0; // a running mean over about 8 bytes
    for (size_t i = 0; i < passage.count; i++) {
        ct_column *from = &columns[i % 2], *to = &columns[1 - i % 2];
        int wanted[] = {fine_level(passage.samples[2 * i]), fine_level(passage.samples[2 * i + 1])};
        ct_step_rules rules = {trellis->moves, NARROWEST_BEAM + BEAM_PER_COST * usual_cost};
        to->lowest = window_around((wanted[1] + CT_FINE) / CT_FINE);
        steps[i].code = -1;
        uint32_t cost = trellis->step(&rules, from, wanted, to, steps[i].back);
        if (cost > POOR_COST)
            follow_best(trellis, &rules, from, wanted, to, &steps[i]);
        steps[i].lowest = to->lowest;
        usual_cost += MIN(cost, POOR_COST) / 8 - usual_cost / 8;
    }
    const ct_column *last = &columns[passage.count % 2];
    return last->lowest + best_place(last);
}

// Searches forward, and then follows the best way back to write its bytes.
static void search(const ct_trellis *trellis, ct_passage passage) {
    g_autofree trace *steps = g_new(trace, passage.count);
    int level = search_forward(trellis, passage, steps);
    for (size_t i = passage.count; i-- > 0;) {
        int before =
            (i ? steps[i - 1].lowest : window_around(passage.level)) + steps[i].back[level - steps[i].lowest];
        int move = ct_move_index(before, level, fine_level(passage.samples[2 * i]));
        passage.bytes[i] = steps[i].code >= 0 ? steps[i].code : trellis->codes[move];
        level = before;
    }
}

typedef struct {
    const ct_passage *passage;
    size_t from, to;
    int first_level, last_level;
} block;

// Starts `run_up` bytes early at `level`, and looks past the end too.
static void encode_block(const ct_trellis *trellis, block *b, size_t run_up, int level) {
    uint8_t bytes[LONGEST_SEARCH];
    size_t start = b->from - run_up, end = MIN(b->to + OVERLAP_BYTES, b->passage->count);
    search(trellis, (ct_passage){b->passage->samples + 2 * start, bytes, end - start, level});
    memcpy(b->passage->bytes + b->from, bytes + run_up, b->to - b->from);
    b->first_level = ct_decode_deltas(&trellis->table, level, bytes, run_up, NULL);
    b->last_level = ct_decode_deltas(&trellis->table, b->first_level, bytes + run_up, b->to - b->from, NULL);
}

void ct_trellis_encode(const ct_trellis *trellis, const ct_passage *passages, int count,
                       ct_progress progress) {
    g_autoptr(GArray) list = CT_ARRAY_OF(block);
    for (const ct_passage *passage = passages; passage < passages + count; passage++)
        for (size_t from = 0; from < passage->count; from += BLOCK_BYTES)
            CT_APPEND(list, block, passage, from, .to = MIN(from + BLOCK_BYTES, passage->count));
    block *blocks = (block *)list->data;
    int total = (int)list->len;
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < total; i++) {
        block *b = &blocks[i];
        if (b->from) // it guesses the level that its run-up starts from
            encode_block(trellis, b, OVERLAP_BYTES,
                         ct_level_of_sample(b->passage->samples[2 * (b->from - OVERLAP_BYTES) - 1]));
        else
            encode_block(trellis, b, 0, b->passage->level);
        if (omp_get_thread_num() == 0)
            ct_progress_report(progress, "encoding", i, total);
    }
    for (int i = 0; i < total; i++)
        if (blocks[i].from && blocks[i].first_level != blocks[i - 1].last_level)
            encode_block(trellis, &blocks[i], 0, blocks[i - 1].last_level);
}

// One step of the full search, over every level and every pair.
static void try_every_code(const ct_delta_table *table, const int wanted[2], const double from[CT_PCM_LEVELS],
                           double to[CT_PCM_LEVELS], uint8_t codes[CT_PCM_LEVELS]) {
    for (int level = 0; level < CT_PCM_LEVELS; level++)
        to[level] = G_MAXDOUBLE;
    for (int level = 0; level < CT_PCM_LEVELS; level++)
        for (int code = 0; code < CT_DELTA_CODES && from[level] < G_MAXDOUBLE; code++) {
            uint32_t cost = code_cost(table, level, code, wanted);
            int next = level + table->first[code] + table->second[code];
            if (cost != UINT32_MAX && from[level] + cost < to[next]) {
                to[next] = from[level] + cost;
                codes[next] = code;
            }
        }
}

bool ct_trellis_land(const ct_delta_table *table, ct_passage passage, int level) {
    double costs[2][CT_PCM_LEVELS];
    uint8_t codes[CT_LANDING_BYTES][CT_PCM_LEVELS];
    for (int start = 0; start < CT_PCM_LEVELS; start++)
        costs[0][start] = start == passage.level ? 0 : G_MAXDOUBLE;
    for (size_t i = 0; i < passage.count; i++)
        try_every_code(table,
                       (int[]){fine_level(passage.samples[2 * i]), fine_level(passage.samples[2 * i + 1])},
                       costs[i % 2], costs[1 - i % 2], codes[i]);
    if (costs[passage.count % 2][level] == G_MAXDOUBLE)
        return false;
    for (size_t i = passage.count; i-- > 0;) {
        uint8_t code = passage.bytes[i] = codes[i][level];
        level -= table->first[code] + table->second[code];
    }
    return true;
}
