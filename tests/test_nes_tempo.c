// ct_set_tempo on the NES. Every build with it also passes the mix check, which changes the tempo at random.
#include "console.h"

enum { ROWS = 16, ROW_TICKS = 6 };

static const char SCALE[] = "C-3 00 | D-3 | E-3 | F-3 | G-3 | A-3 | B-3 | C-4 | "
                            "D-4 | E-4 | F-4 | G-4 | A-4 | B-4 | C-5 | D-5";

static void build_scale(cartridge *game, const char *effects, ct_build_options options) {
    g_autofree char *song = module_text("", ROW_TICKS, CT_PULSE1, SCALE);
    options.output = CT_OUTPUT_FOLDER;
    options.extras |= CT_WITH_TEMPO;
    cartridge_build(game, song, effects, options);
}

// Also holds each update to the reported peak.
static int count_notes(console *c, const cartridge *game, int frames) {
    int notes = 0;
    for (int frame = 0, pitch = 0; frame < frames; frame++) {
        assert_in_range(update(c), 1, ct_worst_cycles(&game->build.costs));
        notes += c->heard[CT_PULSE1].pitch != pitch;
        pitch = c->heard[CT_PULSE1].pitch;
    }
    return notes;
}

static void the_tempo_is_in_64ths_and_clamped_in_every_region(void **state) {
    (void)state;
    static const int CASES[][2] = {{0, 32}, {32, 32}, {47, 47}, {64, 64}, {65, 65}, {128, 128}, {255, 128}};
    static const ct_build_options BUILDS[] = {{.goal = CT_BALANCED},
                                              {.bank_bytes = 0x2000},
                                              {.region_choice = CT_REGION_AT_RUN_TIME},
                                              {.region_choice = CT_REGION_AT_RUN_TIME, .bank_bytes = 0x2000}};
    enum { SECONDS = 16 };
    for (size_t build = 0; build < G_N_ELEMENTS(BUILDS); build++) {
        g_auto(cartridge) game;
        build_scale(&game, NULL, BUILDS[build]);
        for (int region = 0; region < ct_nes_image_regions(game.build.program); region++) {
            for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
                console c;
                power_on(&c, &game, region, 0xFF);
                call(&c, "ct_set_tempo", CASES[i][0]);
                call(&c, "ct_play", 0);
                int notes = SECONDS * 60 * CASES[i][1] / 64 / ROW_TICKS;
                assert_in_range(count_notes(&c, &game, SECONDS * ct_region_rate_hz(region)), notes,
                                notes + 1);
            }
        }
    }
}

static void pitch_and_effects_stay_as_they_are(void **state) {
    (void)state;
    g_autofree char *effect = module_text("", 1, CT_NOISE, "1-# 00 | 2-# | 3-# | 4-# | 5-# | 6-#");
    g_auto(cartridge) game;
    build_scale(&game, effect, (ct_build_options){0});
    for (int tempo = 32; tempo <= 128; tempo *= 2) {
        console c;
        power_on(&c, &game, CT_NTSC, 0xFF);
        call(&c, "ct_set_tempo", tempo);
        call(&c, "ct_play", 0);
        call_x(&c, "ct_play_effect", 0, 0);
        for (int frame = 0; frame < 2 * ROWS * ROW_TICKS; frame++) {
            update(&c);
            assert_heard(&c, CT_PULSE1, cell_of(&c, 0, ((frame + 1) * tempo + 32) / 64 - 1, CT_PULSE1));
            assert_heard(&c, CT_NOISE, cell_of(&c, 1, frame, CT_NOISE));
        }
    }
}

static void a_song_may_end_in_any_tick_of_a_frame(void **state) {
    (void)state;
    g_autofree char *song = module_text("", 1, CT_PULSE1, "C-3 00 | D-3 | E-3 | F-3 | G-3 | A-3 .. . C00");
    g_auto(cartridge) game;
    cartridge_build(&game, song, NULL,
                    (ct_build_options){.output = CT_OUTPUT_FOLDER,
                                       .extras = CT_WITH_TEMPO,
                                       .region_choice = CT_REGION_AT_RUN_TIME});
    for (int tempo = 64; tempo <= 128; tempo += 4) {
        console c;
        power_on(&c, &game, CT_PAL, 0xFF);
        call(&c, "ct_set_tempo", tempo);
        call(&c, "ct_play", 0);
        for (int frame = 0; frame < 7; frame++)
            update(&c);
        assert_int_equal(ask(&c, "ct_is_playing"), 0);
        expect_silence(&c, 4);
    }
}

static void an_nmi_may_update_while_the_tempo_is_set(void **state) {
    (void)state;
    g_auto(cartridge) game;
    build_scale(&game, NULL, (ct_build_options){0});
    for (int steps = 1, interrupted = true; interrupted; steps++) {
        console c;
        power_on(&c, &game, CT_NTSC, 0xFF);
        call(&c, "ct_play", 0);
        interrupted = call_interrupted(&c, "ct_set_tempo", 255, 0x5A, steps);
        assert_int_equal(c.machine.cpu.x, 0x5A);
        assert_in_range(count_notes(&c, &game, 10 * ROW_TICKS), 20, 21);
    }
}

static void random_songs_pass_the_mix_check(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(6)) {
        g_autofree char *song =
            seed % 3 ? random_module(
                           seed, (random_shape){.tracks = 2, .orders = 1, .samples = 2, .sample_bytes = 33})
                     : random_score(seed);
        g_auto(cartridge) game;
        cartridge_build(
            &game, song, NULL,
            (ct_build_options){.output = CT_OUTPUT_FOLDER,
                               .goal = seed & 8 ? CT_BALANCED : CT_FOR_SIZE,
                               .extras = CT_WITH_TEMPO | (seed & 16 ? CT_WITH_VOLUME | CT_WITH_CUES : 0),
                               .compat = seed & 1 ? CT_LIKE_FAMITONE2 : 0,
                               .region_choice = seed & 2 ? CT_REGION_AT_RUN_TIME : CT_REGION_OF_INPUTS,
                               .bank_bytes = seed & 4 ? 0x4000 : 0});
        assert_true(ct_worst_cycles(&game.build.costs) > game.build.costs.figures[0].value);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tempo_is_in_64ths_and_clamped_in_every_region),
        cmocka_unit_test(pitch_and_effects_stay_as_they_are),
        cmocka_unit_test(a_song_may_end_in_any_tick_of_a_frame),
        cmocka_unit_test(an_nmi_may_update_while_the_tempo_is_set),
        cmocka_unit_test(random_songs_pass_the_mix_check),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
