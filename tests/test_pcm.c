// Raw PCM in a log becomes DPCM.
#include "console.h"
#include "nes_logs.h"

#include "base/bytes.h"
#include "codec/dpcm.h"

enum { RATE_HZ = 8820, WAVE_BYTES = 2205, FRAME = 735, BIT_CYCLES = 54 };

// A drum: a falling tone that dies away.
static int drum_level(int at) {
    double seconds = (double)at / RATE_HZ;
    return (int)lround(64 +
                       50 * exp(-6 * seconds) * sin(2 * G_PI * (150 * seconds - 120 * seconds * seconds)));
}

// Stream 0 is set up to play the drum, as block 0, on the DPCM's level.
static GByteArray *vgm_with_drum(void) {
    GByteArray *vgm = add_to_vgm(new_nes_vgm(), "67 66 07");
    ct_put_number(vgm, WAVE_BYTES, 4);
    for (int at = 0; at < WAVE_BYTES; at++)
        ct_put_number(vgm, drum_level(at), 1);
    return add_to_vgm(vgm, "90 00 14 00 11 91 00 07 01 00 92 00 74 22 00 00");
}

#define HIT "95 00 00 00 00 "

static void add_writes(GByteArray *vgm, int count) {
    for (int at = 0; at < count; at++)
        ct_put_number(vgm, 0xB4 | 0x11 << 8 | drum_level(at) << 16 | 0x74 << 24, 4);
}

static const ct_timeline *import_vgm(cartridge *game, GByteArray *vgm) {
    cartridge_load(game, NULL, NULL);
    g_autofree char *messages = try_import(&game->soundtrack, vgm->data, vgm->len, CT_ENGINE_AUTO);
    assert_string_equal(messages, "");
    assert_survives_as_score(&game->soundtrack);
    build_for(&game->build, &game->soundtrack, CT_BALANCED);
    return &ct_soundtrack_song(&game->soundtrack, 0)->timeline;
}

// Such as "0 start, 6 stop".
static void expect_events(const ct_timeline *timeline, const char *wanted) {
    g_autoptr(GString) events = g_string_new(NULL);
    for (int frame = 0; frame < ct_timeline_frames(timeline) - !timeline->loops; frame++) {
        int flags = ct_timeline_cell(timeline, frame, CT_DPCM)->flags;
        const char *what = flags & CT_STOP ? "stop" : "load";
        if (flags)
            g_string_append_printf(events, "%s%d %s", events->len ? ", " : "", frame,
                                   flags & CT_RESTART ? "start" : what);
    }
    assert_string_equal(events->str, wanted);
}

// Plays the sample that starts in a frame as the chip does, against the drum from `first` on, or backwards.
static double drum_db(const cartridge *game, int frame, int first, int direction) {
    const ct_cell *start =
        ct_timeline_cell(&ct_soundtrack_song(&game->soundtrack, 0)->timeline, frame, CT_DPCM);
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(game->soundtrack.samples->pdata[start->pitch], &size);
    double signal = 0, noise = 0;
    for (int bit = 0, level = start->level; bit < 8 * (int)size; bit++) {
        int at = first + direction * (int)((bit + 0.5) * BIT_CYCLES / ct_apu_clock_hz(CT_NTSC) * RATE_HZ);
        level += bytes[bit / 8] >> bit % 8 & 1 ? 2 : -2;
        if (at < 0 || at >= WAVE_BYTES)
            break;
        signal += pow(drum_level(at) - 64, 2);
        noise += pow(drum_level(at) - level, 2);
    }
    return 10 * log10(signal / noise);
}

static void a_streamed_drum_is_heard_and_its_noise_reported(void **state) {
    (void)state;
    g_auto(cartridge) game;
    cartridge_load(&game, NULL, NULL);
    g_autofree char *messages =
        import_case(&game.soundtrack, "nes/streamed-drum.vgm", (ct_import_options){0});
    assert_string_equal(messages, "");
    build_for(&game.build, &game.soundtrack, CT_BALANCED);
    assert_int_equal(game.build.costs.sample_bytes, 817); // 0.2 seconds at the top rate
    assert_string_equal(game.build.costs.figures[0].key, "snr_db");
    assert_true(game.build.costs.figures[0].value > 11);
}

static void hits_of_one_drum_share_its_sample(void **state) {
    (void)state;
    g_autoptr(GByteArray) vgm =
        add_to_vgm(vgm_with_drum(), HIT "+2205 " HIT "+14700 " HIT "+4410 94 00 +4410 " HIT "+14700 66");
    g_auto(cartridge) game;
    expect_events(import_vgm(&game, vgm), "0 start, 3 start, 23 start, 29 stop, 35 start");
    assert_int_equal(game.soundtrack.samples->len, 1);
    assert_true(drum_db(&game, 0, 0, 1) > 24);
    assert_true(fabs(drum_db(&game, 0, 0, 1) - game.build.costs.figures[0].value) < 1);
}

static void plain_writes_are_a_drum_too(void **state) {
    (void)state;
    g_autoptr(GByteArray) vgm = add_to_vgm(new_nes_vgm(), "+1470");
    add_writes(vgm, 4 * FRAME / 5);
    add_writes(add_to_vgm(vgm, "+1470"), WAVE_BYTES);
    g_auto(cartridge) game;
    expect_events(import_vgm(&game, add_to_vgm(vgm, "+1470 11=10 +735 11=20 +735 66")),
                  "2 start, 6 stop, 8 start, 25 load, 26 load");
    assert_int_equal(game.soundtrack.samples->len, 1);
    assert_true(drum_db(&game, 8, 0, 1) > 24);
}

static void a_stream_starts_anywhere_and_goes_either_way(void **state) {
    (void)state;
    g_autoptr(GByteArray) vgm =
        add_to_vgm(vgm_with_drum(),
                   "93 00 00 01 00 00 03 00 00 00 00 +14700 93 00 00 00 00 00 11 00 04 00 00 +14700 66");
    g_auto(cartridge) game;
    expect_events(import_vgm(&game, vgm), "0 start, 20 start");
    assert_true(drum_db(&game, 0, 0x100, 1) > 22);
    assert_true(drum_db(&game, 20, 0x3FF, -1) > 22);
}

static void a_long_stream_is_a_chain_of_samples_and_loops_with_its_song(void **state) {
    (void)state;
    g_autoptr(GByteArray) vgm = add_to_vgm(vgm_with_drum(), "95 00 00 00 01 loop +55125 +55125 66");
    g_auto(cartridge) game;
    const ct_timeline *timeline = import_vgm(&game, vgm);
    expect_events(timeline, "0 start, 58 start, 116 start");
    assert_int_equal(ct_timeline_loop_frames(timeline), 150);
    assert_true(drum_db(&game, 58, 58 * FRAME / 5 % WAVE_BYTES, 1) > 10);
}

// An encoder that only chases the wave is the measure.
static double chased_noise(const float *wave, int bits) {
    double noise = 0;
    for (int at = 0, level = (int)wave[0]; at < bits; at++) {
        int step = wave[at] > (float)level ? 2 : -2;
        level += level + step >= 0 && level + step < CT_DPCM_LEVELS ? step : 0;
        noise += pow((double)wave[at] - level, 2);
    }
    return noise;
}

static void the_encoder_beats_one_that_chases_the_wave(void **state) {
    (void)state;
    enum { BYTES = 65, BITS = 8 * BYTES };
    FOR_EACH_SEED (seed, seed_count(50)) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        float wave[BITS];
        for (int at = 0; at < BITS; at++)
            wave[at] = at % (4 + seed % 30) ? wave[at - 1] : (float)g_rand_double_range(random, 0, 127);
        uint8_t bytes[BYTES] = {0};
        ct_dpcm_fit fit = ct_encode_dpcm(wave, bytes, BYTES);
        double noise = 0;
        for (int at = 0, level = fit.first_level; at < BITS; at++) {
            int step = bytes[at / 8] >> at % 8 & 1 ? 2 : -2;
            level += level + step >= 0 && level + step < CT_DPCM_LEVELS ? step : 0;
            noise += pow((double)wave[at] - level, 2);
        }
        assert_true(fabs(noise - fit.noise) < 1);
        assert_true(noise < chased_noise(wave, BITS));
    }
}

static void damaged_streams_are_refused_or_built(void **state) {
    (void)state;
    g_autoptr(GByteArray) vgm =
        add_to_vgm(new_nes_vgm(), "67 66 07 08 00 00 00 10 30 50 70 60 40 20 00 90 00 14 00 11 91 00 07 01 "
                                  "00 92 00 00 08 00 00 95 00 00 00 01 "
                                  "+735 93 00 02 00 00 00 92 04 00 00 00 loop +735 94 FF 62 66");
    FOR_EACH_SEED (seed, seed_count(100)) {
        g_autoptr(GByteArray) broken = damaged(vgm->data + 0x100, vgm->len - 0x100, seed);
        g_byte_array_prepend(broken, vgm->data, 0x100);
        survive(broken->data, broken->len);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_streamed_drum_is_heard_and_its_noise_reported),
        cmocka_unit_test(hits_of_one_drum_share_its_sample),
        cmocka_unit_test(plain_writes_are_a_drum_too),
        cmocka_unit_test(a_stream_starts_anywhere_and_goes_either_way),
        cmocka_unit_test(a_long_stream_is_a_chain_of_samples_and_loops_with_its_song),
        cmocka_unit_test(the_encoder_beats_one_that_chases_the_wave),
        cmocka_unit_test(damaged_streams_are_refused_or_built),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
