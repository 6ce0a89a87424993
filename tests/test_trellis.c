#include "support.h"

#include "codec/trellis.h"

#include <math.h>
#include <omp.h>

enum { BYTES = 20000, SIGNALS = 5, TRAINED_CODES = 1500 };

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

static ct_code *encode(const ct_codebook *book, const int16_t *samples, size_t count,
                       const ct_inner_loops *loops) {
    ct_code *codes = g_new(ct_code, count);
    ct_trellis_encode(book, &(ct_passage){samples, codes, count, CT_SILENT_LEVEL}, 1, CT_FULL_SEARCH,
                      (ct_encoder){.loops = loops});
    return codes;
}

static double noise_of(const ct_codebook *book, const int16_t *samples, size_t count) {
    g_autofree ct_code *codes = encode(book, samples, count, NULL);
    ct_fidelity fidelity = {0};
    ct_measure_deltas(&fidelity, book, (ct_passage){samples, codes, count, CT_SILENT_LEVEL});
    return fidelity.noise;
}

static ct_codebook sonar_table(void) {
    ct_codebook book;
    ct_codebook_of_nibbles(&book, CT_SONAR_DELTAS);
    return book;
}

// With even deltas only, a slice's guess at its first level can be one that the song never reaches.
static ct_codebook random_table(guint32 seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    int8_t deltas[CT_NIBBLE_CODES] = {2, -2};
    for (int i = 2; i < CT_NIBBLE_CODES; i++)
        deltas[i] = (int8_t)(2 * g_rand_int_range(random, -64, 64));
    ct_codebook book;
    ct_codebook_of_nibbles(&book, deltas);
    return book;
}

static ct_codebook trained_on(const int16_t *samples, size_t count, ct_code_format format,
                              const ct_inner_loops *loops) {
    ct_codebook book = {.format = format};
    ct_train_deltas(&book, &(ct_passage){samples, .count = count}, 1, (ct_encoder){.loops = loops});
    return book;
}

// Also checks that no level wraps, and that each block has one table.
static void check_every_path(const ct_codebook *book, const int16_t *samples, int count) {
    omp_set_num_threads(3);
    g_autofree ct_code *fast = encode(book, samples, count, ct_fastest_loops());
    omp_set_num_threads(1);
    g_autofree ct_code *portable = encode(book, samples, count, &ct_portable_loops);
    assert_memory_equal(fast, portable, count * sizeof *fast);
    for (int i = 0, level = CT_SILENT_LEVEL; i < count; i++) {
        assert_in_range(ct_table_of(fast[i]), 0, book->format.tables - 1);
        assert_int_equal(ct_table_of(fast[i]), ct_table_of(fast[i - i % book->format.block_codes]));
        for (int sample = 0; sample < book->format.code_samples; sample++) {
            level += ct_delta_of(book, fast[i], sample);
            assert_in_range(level, 0, UINT8_MAX);
        }
    }
}

static void every_path_gives_the_same_dpcm_and_none_wraps(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(2 * SIGNALS)) {
        ct_codebook book = seed / SIGNALS % 2 ? random_table(seed) : sonar_table();
        g_autofree int16_t *samples = make_signal(seed, BYTES);
        check_every_path(&book, samples, BYTES);
    }
}

// The tables are trained on one kind of signal and used on the next too, which they do not suit.
static void every_path_gives_the_same_tables_and_codes_at_each_length(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(3 * SIGNALS)) {
        ct_code_format format = {2 + (int)seed % 3, .tables = 1 + (int)seed % 4,
                                 .block_codes = 64 >> seed % 3};
        g_autofree int16_t *samples = make_signal(seed, BYTES), *others = make_signal(seed + 1, BYTES);
        omp_set_num_threads(3);
        ct_codebook book = trained_on(samples, TRAINED_CODES, format, ct_fastest_loops());
        omp_set_num_threads(1);
        ct_codebook portable = trained_on(samples, TRAINED_CODES, format, &ct_portable_loops);
        assert_memory_equal(&book, &portable, sizeof book);
        check_every_path(&book, samples, BYTES / 2);
        check_every_path(&book, others, TRAINED_CODES);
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
    ct_codebook table = sonar_table();
    g_autofree int16_t *samples = make_signal(0, BYTES / 2);
    double ratio = noise_of(&table, samples, BYTES / 2) / least_noise(samples, BYTES);
    assert_true(ratio > 0.9999 && ratio < 1.023);
}

static void training_halves_the_noise(void **state) {
    (void)state;
    g_autofree int16_t *samples = make_signal(0, BYTES / 4);
    ct_codebook trained = trained_on(samples, BYTES / 4, (ct_code_format){2, 1, 64}, NULL),
                sonar = sonar_table();
    assert_true(2 * noise_of(&trained, samples, BYTES / 4) < noise_of(&sonar, samples, BYTES / 4));
}

static void more_tables_suit_a_sound_that_swells(void **state) {
    (void)state;
    g_autofree int16_t *samples = make_signal(1, BYTES);
    for (int i = 0; i < 2 * BYTES; i++)
        samples[i] = (int16_t)(samples[i] * pow(2, -2 - 3.0 * i / (2 * BYTES)));
    for (int length = 2; length <= CT_MOST_CODE_SAMPLES; length++) {
        size_t count = 2 * BYTES / length;
        ct_codebook one = trained_on(samples, count, (ct_code_format){length, 1, 32}, NULL);
        ct_codebook three = trained_on(samples, count, (ct_code_format){length, 3, 32}, NULL);
        assert_true(noise_of(&three, samples, count) < 0.9 * noise_of(&one, samples, count));
    }
}

static void tables_for_silence_hold_it_and_can_land_anywhere(void **state) {
    (void)state;
    const int16_t silence[CT_LANDING_CODES * CT_MOST_CODE_SAMPLES] = {0};
    ct_code codes[CT_LANDING_CODES];
    for (int length = 2; length <= CT_MOST_CODE_SAMPLES; length++) {
        ct_codebook book = trained_on(silence, CT_LANDING_CODES, (ct_code_format){length, 2, 16}, NULL);
        assert_true(noise_of(&book, silence, CT_LANDING_CODES) == 0);
        for (int level = 0; level < CT_PCM_LEVELS; level += 17) {
            for (int i = 0; i < CT_LANDING_CODES; i++)
                codes[i] = i / 16 * CT_TABLE_ROWS;
            assert_true(ct_trellis_land(
                &book, (ct_passage){silence, codes, CT_LANDING_CODES, UINT8_MAX - level}, level));
            assert_int_equal(ct_decode_deltas(&book, UINT8_MAX - level, codes, CT_LANDING_CODES, NULL),
                             level);
            assert_int_equal(ct_table_of(codes[16]), 1);
        }
    }
    ct_codebook even = random_table(0);
    memset(codes, 0, sizeof codes);
    assert_false(ct_trellis_land(&even, (ct_passage){silence, codes, CT_LANDING_CODES, 0}, 1));
}

static void sonars_end_mark_is_never_written(void **state) {
    (void)state;
    ct_codebook book = sonar_table();
    for (int signal = 0; signal < SIGNALS; signal++) {
        g_autofree int16_t *samples = make_signal(signal, BYTES);
        g_autofree ct_code *codes = encode(&book, samples, BYTES, NULL);
        for (int i = 0; i < BYTES; i++)
            assert_int_not_equal(codes[i], 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_path_gives_the_same_dpcm_and_none_wraps),
        cmocka_unit_test(every_path_gives_the_same_tables_and_codes_at_each_length),
        cmocka_unit_test(the_search_is_within_a_tenth_of_a_decibel_of_the_best),
        cmocka_unit_test(training_halves_the_noise),
        cmocka_unit_test(more_tables_suit_a_sound_that_swells),
        cmocka_unit_test(tables_for_silence_hold_it_and_can_land_anywhere),
        cmocka_unit_test(sonars_end_mark_is_never_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
