// The inner loop twice, with the same results: in plain C, which is the one to read first, and for AVX2.
#include "codec/trellis_step.h"

#include <glib.h>

uint32_t ct_step_portable(const ct_step_rules *rules, const ct_column *from, const int wanted[2],
                          ct_column *to, uint8_t back[CT_WINDOW]) {
    uint32_t best[CT_WINDOW], least = UINT32_MAX;
    for (int j = 0; j < CT_WINDOW; j++)
        best[j] = CT_DEAD_COST;
    for (int i = 0; i < CT_WINDOW; i++) {
        if (!(from->alive >> i & 1))
            continue;
        int level = from->lowest + i;
        const uint32_t *moves = &rules->moves[ct_move_index(level, to->lowest, wanted[0])];
        for (int j = 0; j < CT_WINDOW; j++) {
            uint32_t middle = ((moves[j] >> 16) + level * CT_FINE) & UINT16_MAX;
            int error = (int)middle - wanted[0];
            if (middle < CT_PCM_LEVELS * CT_FINE)
                best[j] = MIN(best[j], from->costs[i] + i + error * error);
        }
    }
    for (int j = 0; j < CT_WINDOW; j++) {
        int error = (to->lowest + j) * CT_FINE - wanted[1];
        back[j] = best[j] % CT_WINDOW;
        best[j] += error * error - back[j];
        least = MIN(least, best[j]);
    }
    to->alive = 0;
    for (int j = 0; j < CT_WINDOW; j++) {
        to->costs[j] = best[j] - least;
        to->alive |= (uint32_t)(to->costs[j] < rules->beam && best[j] < CT_DEAD_COST) << j;
    }
    return least;
}

#if defined(__x86_64__) || defined(__i386__)
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))

enum { LANES = 8, VECTORS = CT_WINDOW / LANES };

// Offers the moves from one level to all 32 of the next window. Adding `start` leaves each move's middle
// level in its high half and its error in the low. One multiplication then squares the error and, for a move
// that cannot be made, turns the top bit into CT_DEAD_COST.
AVX2 static inline void relax(__m256i best[VECTORS], const uint32_t *moves, int level, int wanted,
                              uint32_t cost) {
    __m256i start = _mm256_set1_epi32(level * CT_FINE << 16 | ((level * CT_FINE - wanted) & UINT16_MAX));
    __m256i kept = _mm256_set1_epi32((int)(CT_NO_MOVE | UINT16_MAX)), before = _mm256_set1_epi32((int)cost);
    for (int v = 0; v < VECTORS; v++) {
        __m256i move = _mm256_loadu_si256((const __m256i *)moves + v);
        __m256i error = _mm256_and_si256(_mm256_add_epi16(move, start), kept);
        best[v] = _mm256_min_epu32(best[v], _mm256_add_epi32(_mm256_madd_epi16(error, error), before));
    }
}

// Narrows the indices to bytes. Packing interleaves the vectors' halves, and the permutation undoes that.
AVX2 static inline void store_ways_back(const __m256i ways[VECTORS], uint8_t back[CT_WINDOW]) {
    __m256i bytes =
        _mm256_packus_epi16(_mm256_packus_epi32(ways[0], ways[1]), _mm256_packus_epi32(ways[2], ways[3]));
    _mm256_storeu_si256((__m256i *)back,
                        _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
}

// Returns the least cost in every lane.
AVX2 static inline __m256i least_of(const __m256i best[VECTORS]) {
    __m256i least = _mm256_min_epu32(_mm256_min_epu32(best[0], best[1]), _mm256_min_epu32(best[2], best[3]));
    least = _mm256_min_epu32(least, _mm256_permute2x128_si256(least, least, 1));
    least = _mm256_min_epu32(least, _mm256_shuffle_epi32(least, _MM_SHUFFLE(1, 0, 3, 2)));
    return _mm256_min_epu32(least, _mm256_shuffle_epi32(least, _MM_SHUFFLE(2, 3, 0, 1)));
}

AVX2 static uint32_t step_avx2(const ct_step_rules *rules, const ct_column *from, const int wanted[2],
                               ct_column *to, uint8_t back[CT_WINDOW]) {
    __m256i dead = _mm256_set1_epi32(CT_DEAD_COST), best[VECTORS] = {dead, dead, dead, dead}, ways[VECTORS];
    const uint32_t *moves = &rules->moves[ct_move_index(from->lowest, to->lowest, wanted[0])];
    for (uint32_t alive = from->alive; alive; alive &= alive - 1) {
        int i = __builtin_ctz(alive);
        relax(best, moves - (ptrdiff_t)i * (2 * CT_MOVE_SUMS + 1), from->lowest + i, wanted[0],
              from->costs[i] + i);
    }
    __m256i ramp = _mm256_mullo_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), _mm256_set1_epi32(CT_FINE));
    for (int v = 0; v < VECTORS; v++) {
        __m256i error =
            _mm256_add_epi32(ramp, _mm256_set1_epi32((to->lowest + v * LANES) * CT_FINE - wanted[1]));
        error = _mm256_abs_epi32(error);
        ways[v] = _mm256_and_si256(best[v], _mm256_set1_epi32(CT_WINDOW - 1));
        best[v] = _mm256_add_epi32(_mm256_sub_epi32(best[v], ways[v]), _mm256_madd_epi16(error, error));
    }
    store_ways_back(ways, back);
    __m256i least = least_of(best);
    __m256i limit = _mm256_min_epu32(_mm256_add_epi32(least, _mm256_set1_epi32((int)rules->beam)), dead);
    uint32_t alive = 0;
    for (int v = 0; v < VECTORS; v++) {
        _mm256_storeu_si256((__m256i *)to->costs + v, _mm256_sub_epi32(best[v], least));
        alive |= (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpgt_epi32(limit, best[v])))
                 << v * LANES;
    }
    to->alive = alive;
    return (uint32_t)_mm256_cvtsi256_si32(least);
}

ct_trellis_step *ct_fastest_step(void) {
    return __builtin_cpu_supports("avx2") ? step_avx2 : ct_step_portable;
}
#else
ct_trellis_step *ct_fastest_step(void) {
    return ct_step_portable;
}
#endif
