// A step of the search has three parts. It scores all the rows from the best level so far, to find the few
// that are worth trying. It *relaxes* each of those: offers it from every level of the old window at once.
// And it closes the column, by taking the least cost from all the others.
//
// The plain C comes first, and is the one to read first.
#include "codec/trellis_step.h"

#include <glib.h>

// A target is rounded to 1/8 of a level, and then scaled so that an error of one level scores LEVEL_SCORE.
enum { LEVEL_SCORE = 1024, TARGET_GRAIN = CT_FINE / 8, TARGET_SCALE = 8, FACTOR_SCALE = -32 };
// A loose score forgives this many eighths of the error that starting from another level would mend.
enum { FORGIVEN_EIGHTHS = 6 };
// A level that costs this much more than the best is given up, so that no sum overflows.
enum { HOPELESS_COST = 1024 * CT_LEVEL_COST };
// The window keeps this far beyond the level to which the likeliest row leads.
enum { WINDOW_MARGIN = 6 };
enum { ROW_BITS = CT_TABLE_ROWS - 1, TOP_LEVEL = CT_PCM_LEVELS - 1 };

static void prepare_row(ct_search_table *table, const ct_codebook *book, int number, int row) {
    int count = table->code_samples, levels[CT_MOST_CODE_SAMPLES] = {0};
    int level = 0, low = 0, high = 0, total = 0, squares = 0;
    for (int i = 0; i < count; i++) {
        level += book->deltas[number][i][row];
        levels[i] = level;
        low = MIN(low, level);
        high = MAX(high, level);
        total += level;
        squares += level * level;
        table->factors[i / 2][row][i % 2] = (int16_t)(FACTOR_SCALE * level);
    }
    int forgiven = total * total * FORGIVEN_EIGHTHS / count * (LEVEL_SCORE / 8);
    table->norms[row] = squares * LEVEL_SCORE | row;
    table->loose_norms[row] = ((squares * LEVEL_SCORE - forgiven) & ~ROW_BITS) | row;
    ct_move *move = &table->moves[row];
    move->sum = (int16_t)level;
    move->lowest = (int16_t)(level - low);
    move->highest = (int16_t)(TOP_LEVEL + level - high);
    for (int i = 0; i < count; i++)
        move->offsets[i] = (int16_t)((levels[i] - level) * CT_FINE);
}

void ct_prepare_table(ct_search_table *table, const ct_codebook *book, int number) {
    *table = (ct_search_table){.code_samples = book->format.code_samples};
    for (int row = 0; row < CT_TABLE_ROWS; row++)
        prepare_row(table, book, number, row);
}

// Returns the window's lowest level.
static int window_around(int level) {
    return CLAMP(level - CT_WINDOW / 2, 0, CT_PCM_LEVELS - CT_WINDOW);
}

void ct_start_column(ct_column *column, int level) {
    for (size_t i = 0; i < G_N_ELEMENTS(column->costs); i++)
        column->costs[i] = CT_DEAD_COST;
    column->best = level;
    column->lowest = window_around(level);
    column->costs[CT_WINDOW + level - column->lowest] = 0;
}

// ---- What both versions share ----

// Four values, which fit one register.
typedef union {
    int16_t each[CT_MOST_CODE_SAMPLES];
    int32_t pairs[CT_MOST_CODE_SAMPLES / 2];
    int64_t all;
} quad;

// The wanted samples as seen from a level.
static inline quad relative_to(const ct_search_table *table, int level, const int16_t *wanted) {
    quad seen = {0};
    for (int i = 0; i < CT_MOST_CODE_SAMPLES; i++)
        seen.each[i] = (int16_t)(i < table->code_samples ? wanted[i] - level * CT_FINE : 0);
    return seen;
}

static inline quad target_of(const ct_search_table *table, int level, const int16_t *wanted, bool is_loose) {
    quad target = relative_to(table, level, wanted);
    int total = target.each[0] + target.each[1] + target.each[2] + target.each[3];
    int forgiven = is_loose ? total * FORGIVEN_EIGHTHS / (8 * table->code_samples) : 0;
    for (int i = 0; i < CT_MOST_CODE_SAMPLES; i++) {
        int rounded = (target.each[i] - forgiven + TARGET_GRAIN / 2) & -TARGET_GRAIN;
        target.each[i] = (int16_t)(rounded * (TARGET_SCALE / TARGET_GRAIN));
    }
    return target;
}

// The window lies around the last sample, unless that moves faster than the table can.
static inline int place_window(const ct_search_step *step, const ct_column *from, int likeliest) {
    int wanted = (step->wanted[step->table->code_samples - 1] + CT_FINE) / CT_FINE;
    int reached = from->best + step->table->moves[likeliest].sum, most = CT_WINDOW / 2 - WINDOW_MARGIN;
    return window_around(CLAMP(wanted, reached - most, reached + most));
}

// Returns the costs of the levels from which the move leads to the new window, or NULL if there are none.
static inline const int32_t *sources_of(const ct_move *move, const ct_column *from, int lowest) {
    int shift = lowest - move->sum - from->lowest;
    bool can_end_there = MAX(move->lowest, lowest) <= MIN(move->highest, lowest + CT_WINDOW - 1);
    return shift > -CT_WINDOW && shift < CT_WINDOW && can_end_there ? &from->costs[CT_WINDOW + shift] : NULL;
}

// ---- Plain C ----

static int32_t score_rows(const ct_search_table *table, const int32_t *norms, quad target,
                          int32_t scores[CT_TABLE_ROWS]) {
    int32_t least = INT32_MAX;
#pragma omp simd reduction(min : least)
    for (int row = 0; row < CT_TABLE_ROWS; row++) {
        const int16_t *early = table->factors[0][row], *late = table->factors[1][row];
        scores[row] = norms[row] + early[0] * target.each[0] + early[1] * target.each[1] +
                      late[0] * target.each[2] + late[1] * target.each[3];
        least = MIN(least, scores[row]);
    }
    return least;
}

static int nearest(const ct_search_table *table, int level, const int16_t *wanted) {
    int32_t scores[CT_TABLE_ROWS];
    return score_rows(table, table->norms, target_of(table, level, wanted, false), scores) & ROW_BITS;
}

// A row that ends `j` levels up the window has each of its errors greater by `j`. So its cost is a parabola
// in `j`, whose square term is the same for every row, and is left for close_column.
static void relax(const ct_search_step *step, const ct_column *from, int lowest, int row,
                  int32_t best[CT_WINDOW]) {
    const ct_move *move = &step->table->moves[row];
    const int32_t *sources = sources_of(move, from, lowest);
    if (!sources)
        return;
    quad wanted = relative_to(step->table, lowest, step->wanted);
    int32_t squares = 0, slope = 0;
    for (int i = 0; i < CT_MOST_CODE_SAMPLES; i++) {
        int error = move->offsets[i] - wanted.each[i];
        squares += error * error;
        slope += error * (2 * CT_LEVEL_COST / CT_FINE);
    }
    int32_t base = (squares * (CT_LEVEL_COST / CT_FINE / CT_FINE) & ~ROW_BITS) | row;
    int first = MAX(move->lowest - lowest, 0), last = MIN(move->highest - lowest, CT_WINDOW - 1);
#pragma omp simd
    for (int j = first; j <= last; j++)
        best[j] = MIN(best[j], sources[j] + (base + j * slope));
}

static int32_t close_column(const ct_search_step *step, int32_t best[CT_WINDOW], ct_column *to) {
    int32_t least = INT32_MAX;
    for (int j = 0; j < CT_WINDOW; j++) {
        step->rows[j] = best[j] & ROW_BITS;
        best[j] =
            (MIN(best[j], CT_DEAD_COST) & ~ROW_BITS) + step->table->code_samples * j * j * CT_LEVEL_COST;
        least = MIN(least, best[j] | j);
    }
    to->best = to->lowest + (least & ROW_BITS);
    least &= ~ROW_BITS;
    for (int j = 0; j < CT_WINDOW; j++)
        to->costs[CT_WINDOW + j] = best[j] - least < HOPELESS_COST ? best[j] - least : CT_DEAD_COST;
    return least;
}

// Tries the rows whose scores are below `limit`.
static int32_t try_rows(const ct_search_step *step, const ct_column *from, const int32_t *scores,
                        int32_t limit, ct_column *to) {
    int32_t best[CT_WINDOW];
    for (int j = 0; j < CT_WINDOW; j++)
        best[j] = CT_DEAD_COST;
    for (int row = 0; row < CT_TABLE_ROWS; row++)
        if (scores[row] < limit)
            relax(step, from, to->lowest, row, best);
    return close_column(step, best, to);
}

// For when every likely row would wrap: tries them all, with the window where the nearest that does not
// leads.
static int32_t advance_at_edge(const ct_search_step *step, const ct_column *from, ct_column *to) {
    const ct_search_table *table = step->table;
    int32_t scores[CT_TABLE_ROWS], least = INT32_MAX;
    score_rows(table, table->norms, target_of(table, from->best, step->wanted, false), scores);
    for (int row = 0; row < CT_TABLE_ROWS; row++) {
        int level = from->best + table->moves[row].sum;
        if (level >= table->moves[row].lowest && level <= table->moves[row].highest)
            least = MIN(least, scores[row]);
    }
    to->lowest = place_window(step, from, least & ROW_BITS);
    return try_rows(step, from, scores, INT32_MAX, to);
}

static inline int32_t score_limit(const ct_search_step *step, int32_t least) {
    return least + step->slack / (CT_LEVEL_COST / LEVEL_SCORE);
}

static int32_t advance(const ct_search_step *step, const ct_column *from, ct_column *to) {
    const ct_search_table *table = step->table;
    int32_t scores[CT_TABLE_ROWS];
    int32_t least =
        score_rows(table, table->loose_norms, target_of(table, from->best, step->wanted, true), scores);
    to->lowest = place_window(step, from, least & ROW_BITS);
    int32_t cost = try_rows(step, from, scores, score_limit(step, least), to);
    return cost < CT_DEAD_COST ? cost : advance_at_edge(step, from, to);
}

const ct_inner_loops ct_portable_loops = {nearest, advance};

// ---- AVX2 ----

#if defined(__x86_64__) || defined(__i386__)
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))
#define UNROLLED _Pragma("GCC unroll 8")

enum { LANES = 8, VECTORS = CT_WINDOW / LANES, MASK_ROWS = 64 };

AVX2 static inline __m256i load(const void *from, int vector) {
    return _mm256_loadu_si256((const __m256i *)from + vector);
}

// The numbers of one vector's levels within the window.
AVX2 static inline __m256i places_of(int vector) {
    return _mm256_add_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), _mm256_set1_epi32(vector * LANES));
}

// Returns the least in every lane.
AVX2 static inline __m256i least_of(const __m256i four[VECTORS]) {
    __m256i least = _mm256_min_epi32(_mm256_min_epi32(four[0], four[1]), _mm256_min_epi32(four[2], four[3]));
    least = _mm256_min_epi32(least, _mm256_permute2x128_si256(least, least, 1));
    least = _mm256_min_epi32(least, _mm256_shuffle_epi32(least, _MM_SHUFFLE(1, 0, 3, 2)));
    return _mm256_min_epi32(least, _mm256_shuffle_epi32(least, _MM_SHUFFLE(2, 3, 0, 1)));
}

// Narrows values from -128 to 127 to bytes. Packing interleaves the vectors' halves, and the permutation
// undoes that.
AVX2 static inline __m256i bytes_of(const __m256i four[VECTORS]) {
    __m256i bytes =
        _mm256_packs_epi16(_mm256_packs_epi32(four[0], four[1]), _mm256_packs_epi32(four[2], four[3]));
    return _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

// `scores` may be NULL.
AVX2 static inline int32_t score_rows_avx2(const ct_search_table *table, const int32_t *norms, quad target,
                                           __m256i *scores) {
    __m256i early = _mm256_set1_epi32(target.pairs[0]), late = _mm256_set1_epi32(target.pairs[1]);
    __m256i most = _mm256_set1_epi32(INT32_MAX), least[VECTORS] = {most, most, most, most};
    bool has_late = table->code_samples > 2;
    for (int first = 0; first < CT_TABLE_ROWS / LANES; first += VECTORS) {
        UNROLLED for (int v = 0; v < VECTORS; v++) {
            __m256i score = _mm256_madd_epi16(load(table->factors[0], first + v), early);
            if (has_late)
                score = _mm256_add_epi32(score, _mm256_madd_epi16(load(table->factors[1], first + v), late));
            score = _mm256_add_epi32(score, load(norms, first + v));
            least[v] = _mm256_min_epi32(least[v], score);
            if (scores)
                scores[first + v] = score;
        }
    }
    return _mm256_cvtsi256_si32(least_of(least));
}

AVX2 static int nearest_avx2(const ct_search_table *table, int level, const int16_t *wanted) {
    return score_rows_avx2(table, table->norms, target_of(table, level, wanted, false), NULL) & ROW_BITS;
}

// Returns a bit for each of 32 scores, which is set if it is below the limit.
AVX2 static inline uint64_t mask_below(const __m256i *scores, __m256i limit) {
    __m256i below[VECTORS];
    UNROLLED for (int v = 0; v < VECTORS; v++) below[v] = _mm256_cmpgt_epi32(limit, scores[v]);
    return (uint32_t)_mm256_movemask_epi8(bytes_of(below));
}

// Multiplies a quad by another, and returns the sum of the products in every lane.
AVX2 static inline __m256i dot_product(__m256i quads, __m256i others) {
    __m256i halves = _mm256_madd_epi16(quads, others);
    return _mm256_add_epi32(halves, _mm256_shuffle_epi32(halves, _MM_SHUFFLE(2, 3, 0, 1)));
}

AVX2 static inline void relax_avx2(const ct_move *move, const ct_column *from, int lowest, __m256i wanted,
                                   int row, __m256i best[VECTORS]) {
    const int32_t *sources = sources_of(move, from, lowest);
    if (!sources)
        return;
    __m256i offsets = _mm256_broadcastq_epi64(_mm_loadl_epi64((const __m128i *)move->offsets));
    __m256i errors = _mm256_sub_epi16(offsets, wanted);
    __m256i slope = dot_product(errors, _mm256_set1_epi16(2 * CT_LEVEL_COST / CT_FINE));
    __m256i base = dot_product(errors, errors);
    base = _mm256_and_si256(_mm256_slli_epi32(base, 2), _mm256_set1_epi32(~ROW_BITS));
    base = _mm256_or_si256(base, _mm256_set1_epi32(row));
    __m256i cost = _mm256_add_epi32(base, _mm256_mullo_epi32(slope, places_of(0)));
    __m256i rise = _mm256_slli_epi32(slope, 3);
    bool may_wrap = move->lowest > lowest || move->highest < lowest + CT_WINDOW - 1;
    UNROLLED for (int v = 0; v < VECTORS; v++) {
        __m256i offer = _mm256_add_epi32(cost, load(sources, v));
        if (G_UNLIKELY(may_wrap)) {
            __m256i below = _mm256_cmpgt_epi32(_mm256_set1_epi32(move->lowest - lowest), places_of(v));
            __m256i above = _mm256_cmpgt_epi32(places_of(v), _mm256_set1_epi32(move->highest - lowest));
            offer = _mm256_blendv_epi8(offer, best[v], _mm256_or_si256(below, above));
        }
        best[v] = _mm256_min_epi32(best[v], offer);
        cost = _mm256_add_epi32(cost, rise);
    }
}

AVX2 static inline int32_t close_column_avx2(const ct_search_step *step, __m256i best[VECTORS],
                                             ct_column *to) {
    __m256i rows[VECTORS], placed[VECTORS], cost_bits = _mm256_set1_epi32(~ROW_BITS);
    __m256i curve = _mm256_set1_epi32(step->table->code_samples * CT_LEVEL_COST);
    UNROLLED for (int v = 0; v < VECTORS; v++) {
        __m256i squares = _mm256_madd_epi16(_mm256_madd_epi16(places_of(v), places_of(v)), curve);
        rows[v] = _mm256_srai_epi32(_mm256_slli_epi32(best[v], 24), 24);
        best[v] = _mm256_add_epi32(_mm256_and_si256(best[v], cost_bits), squares);
        placed[v] = _mm256_or_si256(best[v], places_of(v));
    }
    _mm256_storeu_si256((__m256i *)step->rows, bytes_of(rows));
    __m256i least = least_of(placed);
    to->best = to->lowest + (_mm256_cvtsi256_si32(least) & ROW_BITS);
    least = _mm256_and_si256(least, cost_bits);
    UNROLLED for (int v = 0; v < VECTORS; v++) {
        __m256i cost = _mm256_sub_epi32(best[v], least);
        __m256i has_hope = _mm256_cmpgt_epi32(_mm256_set1_epi32(HOPELESS_COST), cost);
        _mm256_storeu_si256((__m256i *)&to->costs[CT_WINDOW] + v,
                            _mm256_blendv_epi8(_mm256_set1_epi32(CT_DEAD_COST), cost, has_hope));
    }
    return _mm256_cvtsi256_si32(least);
}

AVX2 static int32_t advance_avx2(const ct_search_step *step, const ct_column *from, ct_column *to) {
    const ct_search_table *table = step->table;
    __m256i scores[CT_TABLE_ROWS / LANES];
    int32_t least =
        score_rows_avx2(table, table->loose_norms, target_of(table, from->best, step->wanted, true), scores);
    int lowest = to->lowest = place_window(step, from, least & ROW_BITS);
    __m256i limit = _mm256_set1_epi32(score_limit(step, least));
    __m256i wanted = _mm256_set1_epi64x(relative_to(table, lowest, step->wanted).all);
    __m256i dead = _mm256_set1_epi32(CT_DEAD_COST), best[VECTORS] = {dead, dead, dead, dead};
    for (int first = 0; first < CT_TABLE_ROWS; first += MASK_ROWS) {
        const __m256i *own = &scores[first / LANES];
        uint64_t likely = mask_below(own, limit) | mask_below(own + VECTORS, limit) << MASK_ROWS / 2;
        for (; likely; likely &= likely - 1) {
            int row = first + __builtin_ctzll(likely);
            relax_avx2(&table->moves[row], from, lowest, wanted, row, best);
        }
    }
    int32_t cost = close_column_avx2(step, best, to);
    return cost < CT_DEAD_COST ? cost : advance_at_edge(step, from, to);
}

const ct_inner_loops *ct_fastest_loops(void) {
    static const ct_inner_loops AVX2_LOOPS = {nearest_avx2, advance_avx2};
    return __builtin_cpu_supports("avx2") ? &AVX2_LOOPS : &ct_portable_loops;
}
#else
const ct_inner_loops *ct_fastest_loops(void) {
    return &ct_portable_loops;
}
#endif
