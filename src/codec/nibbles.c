// As in trellis.c, only a window of levels is searched. A *guide* runs ahead, taking the nearest delta each
// time, and the window keeps it in sight, so some level is always in reach. Costs are multiples of 16, which
// leaves their low bits free to hold the nibble that they came by.
#include "codec/nibbles.h"

#include <glib.h>

enum { WINDOW = 32, GUIDE_MARGIN = 4, SPAN = 2 * CT_PCM_LEVELS, NIBBLE_BITS = CT_NIBBLE_CODES - 1 };
// Errors are in 1/FINE of a level. A level that cannot be reached is DEAD, and others keep within MOST_COST
// of the guide's, so that no sum overflows.
enum { FINE = 16, DEAD = 1 << 30, MOST_COST = 1 << 28 };
// The window's costs have so many dead ones on each side, which is as far as any delta can look.
enum { PADDING = CT_PCM_LEVELS - INT8_MIN };

// What the way back needs to know of one sample.
typedef struct {
    uint8_t nibbles[WINDOW]; // that lead to each level of the window after it
    uint8_t lowest;          // that window's first level
} trace;

typedef struct {
    ptrdiff_t deltas[CT_NIBBLE_CODES];
    int8_t nearest[SPAN]; // the delta for each difference, from -CT_PCM_LEVELS on
} nibbles;

bool ct_is_plain_dpcm(const ct_codebook *book) {
    ct_codebook plain;
    ct_codebook_of_nibbles(&plain, book->deltas[0][1]);
    return book->format.code_samples == 2 && book->format.tables == 1 &&
           memcmp(book->deltas[0], plain.deltas[0], 2 * sizeof plain.deltas[0][0]) == 0;
}

// The nearest of the deltas from `low` to `high`.
static int nearest_delta(const nibbles *n, int wanted, int low, int high) {
    int best = SPAN;
    for (int i = 0; i < CT_NIBBLE_CODES; i++)
        if (n->deltas[i] >= low && n->deltas[i] <= high &&
            abs((int)n->deltas[i] - wanted) < abs(best - wanted))
            best = (int)n->deltas[i];
    return best == SPAN ? 0 : best;
}

static int move_guide(const nibbles *n, int guide, int wanted) {
    int next = guide + n->nearest[CT_PCM_LEVELS + wanted - guide];
    if (next >= 0 && next < CT_PCM_LEVELS)
        return next;
    return guide + nearest_delta(n, wanted - guide, -guide, CT_PCM_LEVELS - 1 - guide);
}

static int window_around(int level) {
    return CLAMP(level - WINDOW / 2, 0, CT_PCM_LEVELS - WINDOW);
}

// Returns the level that costs least at the end. It is compiled once for each kind of processor.
G_ALWAYS_INLINE static inline int search_forward(const nibbles *n, ct_passage passage, trace *traces) {
    int32_t padded[2 * PADDING + WINDOW], *costs = padded + PADDING, next[WINDOW];
    for (size_t j = 0; j < G_N_ELEMENTS(padded); j++)
        padded[j] = DEAD;
    int guide = passage.level, lowest = window_around(guide), reach = WINDOW / 2 - GUIDE_MARGIN;
    costs[guide - lowest] = 0;
    for (size_t i = 0; i < 2 * passage.count; i++) {
        int32_t guide_cost = costs[guide - lowest];
        int wanted = ct_level_of_sample(passage.samples[i]), before = lowest;
        guide = move_guide(n, guide, wanted);
        lowest = window_around(CLAMP(wanted, guide - reach, guide + reach));
        int grain = CT_LEVEL_STEP / FINE,
            first_error = lowest * FINE - (passage.samples[i] - INT16_MIN + grain / 2) / grain;
        const int32_t *sources = costs + lowest - before;
#pragma omp simd
        for (int j = 0; j < WINDOW; j++) {
            int32_t best = DEAD;
#pragma GCC unroll 16
            for (int nibble = 0; nibble < CT_NIBBLE_CODES; nibble++) {
                int32_t cost = (sources - n->deltas[nibble])[j] | nibble;
                best = MIN(best, cost);
            }
            next[j] = best;
        }
#pragma omp simd
        for (int j = 0; j < WINDOW; j++) {
            int error = first_error + j * FINE;
            int32_t cost = (next[j] & ~NIBBLE_BITS) - guide_cost + error * error * CT_NIBBLE_CODES;
            cost = CLAMP(cost, -MOST_COST, MOST_COST);
            costs[j] = next[j] < DEAD ? cost : DEAD;
        }
#pragma omp simd
        for (int j = 0; j < WINDOW; j++)
            traces[i].nibbles[j] = next[j] & NIBBLE_BITS;
        traces[i].lowest = lowest;
    }
    int best = 0;
    for (int j = 0; j < WINDOW; j++)
        if (costs[j] < costs[best])
            best = j;
    return lowest + best;
}

#if defined(__x86_64__) || defined(__i386__)
__attribute__((target("avx2")))
#endif
static int
search_with_vectors(const nibbles *n, ct_passage passage, trace *traces) {
    return search_forward(n, passage, traces);
}

void ct_search_nibbles(const ct_codebook *book, ct_passage passage, bool has_avx2) {
    nibbles n;
    for (int i = 0; i < CT_NIBBLE_CODES; i++)
        n.deltas[i] = ct_delta_of(book, i, 1);
    for (int i = 0; i < SPAN; i++)
        n.nearest[i] = (int8_t)nearest_delta(&n, i - CT_PCM_LEVELS, INT8_MIN, INT8_MAX);
    g_autofree trace *traces = g_new(trace, 2 * passage.count + 1);
    int level = has_avx2 ? search_with_vectors(&n, passage, traces) : search_forward(&n, passage, traces);
    for (size_t i = passage.count; i-- > 0;) {
        const trace *first = &traces[2 * i], *second = first + 1;
        int low = second->nibbles[level - second->lowest];
        level -= (int)n.deltas[low];
        int high = first->nibbles[level - first->lowest];
        level -= (int)n.deltas[high];
        passage.codes[i] = high * CT_NIBBLE_CODES + low;
    }
}
