#include "support.h"

#include "codec/trellis.h"

#include <math.h>
#include <omp.h>

enum { BYTES = 20000, SIGNALS = 5 };

// Music of a kind, noise, a clipped wave, jumps from rail to rail, and silence.
static int16_t *make_signal(guint32 seed, size_t bytes) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    int16_t *samples = g_new(int16_t, 2 * bytes);
    double pitch = g_rand_double_range(random, 0.02, 0.2);
    for (size_t i = 0; i < 2 * bytes; i++) {
        double wave = sin((double)i * pitch), noise = g_rand_double_range(random, -1, 1);
        double values[SIGNALS] = {0.5 * wave + 0.2 * sin((double)i * 0.31) + 0.03 * noise, noise, 3 * wave,
                                  wave > 0 ? 1 : -1, 0};
        samples[i] = (int16_t)CLAMP(values[seed % SIGNALS] * 32768, INT16_MIN, INT16_MAX);
    }
    return samples;
}

static uint8_t *encode(const ct_delta_table *table, const int16_t *samples, size_t count,
                       ct_trellis_step *step) {
    g_auto(ct_trellis) trellis;
    ct_trellis_init(&trellis, table, step);
    uint8_t *bytes = g_malloc(count);
    ct_trellis_encode(&trellis, &(ct_passage){samples, bytes, count, CT_SILENT_LEVEL}, 1, (ct_progress){0});
    return bytes;
}

static double noise_of(const ct_delta_table *table, const int16_t *samples, size_t count) {
    g_autofree uint8_t *bytes = encode(table, samples, count, ct_fastest_step());
    ct_fidelity fidelity = {0};
    ct_measure_deltas(&fidelity, table, CT_SILENT_LEVEL, bytes, samples, count);
    return fidelity.noise;
}

static ct_delta_table sonar_table(void) {
    ct_delta_table table;
    ct_delta_table_of_nibbles(&table, CT_SONAR_DELTAS);
    return table;
}

// With even deltas only, a block's guess at its first level can be one that the song never reaches.
static ct_delta_table random_table(guint32 seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    int8_t deltas[CT_NIBBLE_CODES] = {2, -2};
    for (int i = 2; i < CT_NIBBLE_CODES; i++)
        deltas[i] = (int8_t)(2 * g_rand_int_range(random, -64, 64));
    ct_delta_table table;
    ct_delta_table_of_nibbles(&table, deltas);
    return table;
}

static void every_path_gives_the_same_bytes_and_none_wraps(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(2 * SIGNALS)) {
        ct_delta_table table = seed / SIGNALS % 2 ? random_table(seed) : sonar_table();
        g_autofree int16_t *samples = make_signal(seed, BYTES);
        omp_set_num_threads(3);
        g_autofree uint8_t *fast = encode(&table, samples, BYTES, ct_fastest_step());
        omp_set_num_threads(1);
        g_autofree uint8_t *portable = encode(&table, samples, BYTES, ct_step_portable);
        assert_memory_equal(fast, portable, BYTES);
        for (int i = 0, level = CT_SILENT_LEVEL; i < BYTES; i++) {
            assert_in_range(level += table.first[fast[i]], 0, UINT8_MAX);
            assert_in_range(level += table.second[fast[i]], 0, UINT8_MAX);
        }
        assert_true(seed / SIGNALS % 2 || !memchr(fast, 0, BYTES));
    }
}

// Tries every delta from every level, a sample at a time.
static double least_noise(const int16_t *samples, size_t count) {
    double costs[2][CT_PCM_LEVELS], least = INFINITY;
    for (int level = 0; level < CT_PCM_LEVELS; level++)
        costs[0][level] = level == CT_SILENT_LEVEL ? 0 : INFINITY;
    for (size_t i = 0; i < count; i++) {
        least = INFINITY;
        for (int level = 0; level < CT_PCM_LEVELS; level++) {
            double best = INFINITY, error = (double)(ct_sample_of_level(level) - samples[i]) / CT_LEVEL_STEP;
            for (int code = 0; code < CT_NIBBLE_CODES; code++)
                if ((unsigned)(level - CT_SONAR_DELTAS[code]) < CT_PCM_LEVELS)
                    best = MIN(best, costs[i % 2][level - CT_SONAR_DELTAS[code]]);
            costs[1 - i % 2][level] = best + error * error;
            least = MIN(least, best + error * error);
        }
    }
    return least;
}

static void the_search_is_within_a_tenth_of_a_decibel_of_the_best(void **state) {
    (void)state;
    ct_delta_table table = sonar_table();
    g_autofree int16_t *samples = make_signal(0, BYTES / 2);
    double ratio = noise_of(&table, samples, BYTES / 2) / least_noise(samples, BYTES);
    assert_true(ratio > 0.9999 && ratio < 1.023);
}

static ct_delta_table trained_on(const int16_t *samples, size_t count) {
    ct_delta_table table;
    ct_train_deltas(&table, &(ct_passage){samples, .count = count}, 1, ct_fastest_step(), (ct_progress){0});
    return table;
}

static void training_halves_the_noise(void **state) {
    (void)state;
    g_autofree int16_t *samples = make_signal(0, BYTES / 4);
    ct_delta_table trained = trained_on(samples, BYTES / 4), sonar = sonar_table();
    assert_true(2 * noise_of(&trained, samples, BYTES / 4) < noise_of(&sonar, samples, BYTES / 4));
}

static void a_table_for_silence_holds_it_and_can_land_anywhere(void **state) {
    (void)state;
    g_autofree int16_t *silence = make_signal(SIGNALS - 1, CT_LANDING_BYTES);
    ct_delta_table table = trained_on(silence, CT_LANDING_BYTES), even = random_table(0);
    assert_true(noise_of(&table, silence, CT_LANDING_BYTES) == 0);
    uint8_t bytes[CT_LANDING_BYTES];
    for (int level = 0; level < CT_PCM_LEVELS; level += 17) {
        assert_true(
            ct_trellis_land(&table, (ct_passage){silence, bytes, sizeof bytes, UINT8_MAX - level}, level));
        assert_int_equal(ct_decode_deltas(&table, UINT8_MAX - level, bytes, sizeof bytes, NULL), level);
    }
    assert_false(ct_trellis_land(&even, (ct_passage){silence, bytes, sizeof bytes, 0}, 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_path_gives_the_same_bytes_and_none_wraps),
        cmocka_unit_test(the_search_is_within_a_tenth_of_a_decibel_of_the_best),
        cmocka_unit_test(training_halves_the_noise),
        cmocka_unit_test(a_table_for_silence_holds_it_and_can_land_anywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
