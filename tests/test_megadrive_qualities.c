// --bits, --max-bytes, and the encoding of sampled effects and drums.
#include "megadrive_game.h"

#include <math.h>

enum { RATE_HZ = 22050 };

static int rom_bytes(const game *g) {
    return g->build.costs.driver_bytes + g->build.costs.data_bytes + g->build.costs.sample_bytes;
}

static const ct_song_costs *costs_of(const game *g, int song) {
    return ct_track_costs(&g->build.costs, song);
}

static void write_tone(const char *name, double seconds, double hz, double level) {
    int frames = (int)(seconds * RATE_HZ);
    g_autofree float *samples = g_new(float, frames);
    for (int i = 0; i < frames; i++)
        samples[i] = (float)(level * sin(2 * G_PI * hz * i / RATE_HZ));
    write_sound(name, (SF_INFO){.samplerate = RATE_HZ, 1, SF_FORMAT_WAV | SF_FORMAT_FLOAT}, samples, frames);
}

// A build verifies every join on the driver, so this has only the sizes and the levels left to check.
static void each_song_has_its_bits_and_its_loop_closes(void **state) {
    (void)state;
    write_music("m.wav", 0.8, RATE_HZ, 1);
    g_auto(game) g;
    build_game(&g,
               "song A \"m.wav\" loop=0.2-0.7 bits=4\nsong B \"m.wav\" loop=0.2-0.7\nsong C \"m.wav\" "
               "loop=0.2-0.7 bits=2\n",
               CT_OUTPUT_ROM, "bits=3");
    for (int song = 0; song < 3; song++) {
        assert_int_equal(costs_of(&g, song)->bits, 4 - song);
        assert_true(fabs(costs_of(&g, song)->sample_bytes - 0.7 * 26634 / (2 + song)) < 24);
        g_autoptr(GByteArray) levels = levels_of(&g, song);
        assert_int_equal(levels->data[levels->len - 1], md_span_at(md_stream_at(g.image, song), 1)->level);
    }
}

static void a_budget_is_kept_and_spent_where_it_helps(void **state) {
    (void)state;
    write_tone("low.wav", 1, 110, 0.1);
    write_tone("high.wav", 1, 8000, 0.9);
    const char *score = "song Low \"low.wav\"\nsong High \"high.wav\"\n";
    g_auto(game) full, fitted, refused, least;
    build_game(&full, score, CT_OUTPUT_ROM, "max-bytes=1M");
    assert_true(costs_of(&full, 1)->sample_rate_hz >= 17756);
    assert_false(try_game(&refused, score, CT_OUTPUT_ROM, "max-bytes=1000"));
    int fewest = (int)g_ascii_strtoll(strstr(refused.messages, "at least ") + strlen("at least "), NULL, 10);
    g_autofree char *tightest = g_strdup_printf("max-bytes=%d", fewest),
                    *tight = g_strdup_printf("max-bytes=%d", fewest + 7000);
    build_game(&least, score, CT_OUTPUT_ROM, tightest);
    assert_int_equal(rom_bytes(&least), fewest);
    build_game(&fitted, score, CT_OUTPUT_ROM, tight);
    assert_in_range(rom_bytes(&fitted), fewest + 1, fewest + 7000);
    assert_true(costs_of(&fitted, 0)->sample_rate_hz < 17756 &&
                costs_of(&fitted, 1)->sample_rate_hz >= 17756);
}

static void a_budget_leaves_alone_what_is_fixed(void **state) {
    (void)state;
    write_music("m.wav", 1, RATE_HZ, 2);
    const char *score = "song A \"m.wav\" bits=4\nsong B \"m.wav\"\n";
    g_auto(game) whole, g;
    build_game(&whole, score, CT_OUTPUT_ROM, "rate=17756");
    g_autofree char *options = g_strdup_printf("rate=17756 max-bytes=%d", rom_bytes(&whole) - 1);
    build_game(&g, score, CT_OUTPUT_ROM, options);
    assert_int_equal(costs_of(&g, 0)->bits, 4);
    assert_int_equal(costs_of(&g, 1)->bits, 3);
    assert_int_equal(costs_of(&g, 1)->sample_rate_hz, 17756);
}

static int effect_level(const game *g, const md_sampled_effect *effect, size_t count) {
    int level = CT_SILENT_LEVEL;
    for (size_t i = 0; i < count; i++)
        level = ct_decode_deltas(&g->image->effect_codebook, level, &(ct_code){effect->bytes[i]}, 1, NULL);
    return level;
}

static void effects_end_in_silence_or_where_they_loop(void **state) {
    (void)state;
    write_music("m.wav", 0.4, RATE_HZ, 3);
    g_auto(game) g;
    build_game(
        &g, "effect Once \"m.wav\"\neffect Soft \"m.wav\" attenuation=2\neffect Hum \"m.wav\" loop=0-0.3\n",
        CT_OUTPUT_ROM, "");
    md_sampled_effect **effects = (md_sampled_effect **)g.image->sampled_effects->pdata;
    assert_false(effects[0]->loops);
    assert_int_equal(effect_level(&g, effects[0], effects[0]->count), CT_SILENT_LEVEL);
    assert_true(ct_fidelity_db(effects[0]->fidelity) > 26);
    assert_true(fabs(effects[0]->fidelity.signal / effects[1]->fidelity.signal - 4) < 0.01);
    const md_sampled_effect *hum = effects[2];
    assert_true(hum->loops && hum->loop_from % MD_EFFECT_CHUNK_BYTES == 0 &&
                hum->count % MD_EFFECT_CHUNK_BYTES == 0);
    assert_true(fabs(2.0 * (double)(hum->count - hum->loop_from) - 0.3 * 13317) <= MD_EFFECT_CHUNK_BYTES);
    assert_int_equal(effect_level(&g, hum, hum->count), effect_level(&g, hum, hum->loop_from));
}

static void effects_get_a_rate_that_can_mix_them(void **state) {
    (void)state;
    write_music("m.wav", 0.2, RATE_HZ, 4);
    const char *one = "song S \"m.wav\"\neffect A \"m.wav\"\n",
               *two = "song S \"m.wav\"\neffect A \"m.wav\"\neffect B \"m.wav\"\n";
    const struct {
        const char *score, *options;
        int rate_hz, voices;
    } CASES[] = {{one, "", 17756, 1}, {two, "", 13317, 2}, {two, "rate=17756", 17756, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_auto(game) g;
        build_game(&g, CASES[i].score, CT_OUTPUT_ROM, CASES[i].options);
        assert_int_equal(costs_of(&g, 0)->sample_rate_hz, CASES[i].rate_hz);
        assert_int_equal(g.image->mixer.effect_voices, CASES[i].voices);
    }
    g_auto(game) g;
    assert_false(try_game(&g, one, CT_OUTPUT_ROM, "rate=26634"));
    assert_non_null(strstr(g.messages, "17756 Hz with sampled effects, not 26634"));
}

static void drums_follow_their_samples_and_their_loops_close(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(4)) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        int period = g_rand_int_range(random, 60, 200), count = 8 * period,
            rate_hz = g_rand_int_range(random, 6000, 32000);
        g_autofree uint8_t *bytes = g_malloc(count);
        for (int i = 0; i < count; i++)
            bytes[i] = (uint8_t)lrint(CT_SILENT_LEVEL + 100 * sin(2 * G_PI * (i + 0.5) / period));
        g_autoptr(GBytes) sample = g_bytes_new(bytes, count);
        md_stream drums;
        md_stream_init(&drums, NULL, &(md_settings){0}, NULL, 4);
        drums.rate_hz = 17756;
        md_add_drum(&drums, sample, rate_hz, 0);
        md_add_drum(&drums, sample, rate_hz, period);
        md_encode_sounds(&drums, 2);
        const md_span *once = md_span_at(&drums, 0), *loop = md_span_at(&drums, 2);
        double signal = 0, noise = 0, pace = rate_hz / drums.rate_hz;
        for (int at = 0, level = once->level; at < (int)(count / pace); at++) {
            level = md_decode_sample(&drums, once, at, level);
            double wanted = 100 * sin(2 * G_PI * (at + 0.5) * pace / period);
            signal += wanted * wanted;
            noise += pow(level - CT_SILENT_LEVEL - wanted, 2);
        }
        assert_true(signal > 1000 * noise);
        assert_int_equal(ct_decode_deltas(&drums.codebook, loop->level, drums.codes + loop->from,
                                          loop->to - loop->from, NULL),
                         loop->level);
        md_stream_clear(&drums);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_song_has_its_bits_and_its_loop_closes),
        cmocka_unit_test(a_budget_is_kept_and_spent_where_it_helps),
        cmocka_unit_test(a_budget_leaves_alone_what_is_fixed),
        cmocka_unit_test(effects_end_in_silence_or_where_they_loop),
        cmocka_unit_test(effects_get_a_rate_that_can_mix_them),
        cmocka_unit_test(drums_follow_their_samples_and_their_loops_close),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
