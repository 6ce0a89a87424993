// ct_set_tempo. Every build with a tempo checks itself against the plain model, at tempos that change at
// random. These tests make such builds of every kind, and hold the model itself to the clock.
#include "sms_game.h"

#include <math.h>

// The song's periods count its ticks. The effect's count its frames.
static const char COUNTING[] = "tune 1\nconsole sms\nspeed 1\n"
                               "song Count\nrows | tone0\n1 | 100\n1 | 200\n1 | 300\n1 | 400\n1 | 500\n"
                               "effect Beep\nrows | tone0\n1 | 100\n1 | 200\n1 | 300\n";

static void a_tempo_is_clamped_and_holds_and_leaves_effects_alone(void **state) {
    (void)state;
    static const struct {
        int tempo;
        const char *heard;
    } cases[] = {{32, "1122334455."}, {0, "1122334455."}, {64, "12345."},
                 {96, "1245."},       {128, "135."},      {255, "135."}};
    game g;
    open_game(&g, COUNTING, (ct_build_options){.extras = CT_WITH_TEMPO});
    call_sms(&g.console, "ct_play", 0, 0);
    expect_periods(&g, CT_TONE0, "12345.");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        call_sms(&g.console, "ct_set_tempo", cases[i].tempo, 0);
        call_sms(&g.console, "ct_play", 0, 0);
        expect_periods(&g, CT_TONE0, cases[i].heard);
        call_sms(&g.console, "ct_play", 0, 0);
        expect_periods(&g, call_sms(&g.console, "ct_play_effect", 0, 0), "123.");
    }
    close_game(&g);
}

// A game on PSGlib's calls never calls ct_init.
static void a_tempo_may_be_a_psglib_games_first_call(void **state) {
    (void)state;
    game g;
    open_game(&g, COUNTING, (ct_build_options){.extras = CT_WITH_TEMPO, .compat = CT_LIKE_PSGLIB});
    memset(g.console.machine.ram, 0, sizeof g.console.machine.ram);
    call_sms(&g.console, "ct_set_tempo", CT_TEMPO_FASTEST, 0);
    ct_z80_arguments arguments = {.hl = ct_sms_routine(g.console.image, "_Count_psg"), .stacked = 2 + 1};
    assert_true(ct_sms_machine_call(&g.console.machine, ct_sms_routine(g.console.image, "PSGPlayLoops"),
                                    arguments) > 0);
    expect_periods(&g, CT_TONE0, "13524135.");
    close_game(&g);
}

static double seconds_of_song(game *g, ct_region region, int tempo) {
    start_sms(&g->console, &g->build, region);
    call_sms(&g->console, "ct_set_tempo", tempo, 0);
    call_sms(&g->console, "ct_play", 0, 0);
    int frames = 0;
    for (; call_sms(&g->console, "ct_is_playing", 0, 0); frames++)
        assert_in_range(ct_sms_update(&g->console), 1, ct_worst_cycles(&g->build.costs));
    return (frames - 1) * ct_psg_frame_seconds(region);
}

static void a_song_takes_the_same_time_in_either_region(void **state) {
    (void)state;
    enum { TICKS = 1000 };
    for (ct_region data = CT_NTSC; data <= CT_PAL; data++) {
        g_autofree char *score =
            g_strdup_printf("tune 1\nconsole sms\nregion %s\nsong Hum\nrows | tone0\n%dt | 800\n",
                            CT_REGION_KEYS[data], TICKS);
        game g;
        open_game(&g, score,
                  (ct_build_options){.extras = CT_WITH_TEMPO, .region_choice = CT_REGION_AT_RUN_TIME});
        for (int tempo = CT_TEMPO_SLOWEST; tempo <= CT_TEMPO_FASTEST; tempo += 16) {
            double wanted = TICKS * ct_psg_frame_seconds(data) * CT_TEMPO_NORMAL / tempo;
            for (ct_region region = CT_NTSC; region <= CT_PAL; region++)
                assert_true(fabs(seconds_of_song(&g, region, tempo) - wanted) <
                            wanted * 0.002 + ct_psg_frame_seconds(region));
        }
        close_game(&g);
    }
}

// Plays each song at double speed, after so many frames at its own, which changes what ticks share an update.
static void expect_peak_to_hold(const ct_build *build, ct_region region, int frames_before) {
    enum { FRAMES = 250 };
    ct_sms_console console;
    start_sms(&console, build, region);
    for (int song = 0; song < console.image->song_count; song++) {
        call_sms(&console, "ct_set_tempo", CT_TEMPO_NORMAL, 0);
        call_sms(&console, "ct_play", song, 0);
        for (int frame = 0; frame < FRAMES; frame++) {
            if (frame == frames_before)
                call_sms(&console, "ct_set_tempo", CT_TEMPO_FASTEST, 0);
            assert_in_range(ct_sms_update(&console), 1, ct_worst_cycles(&build->costs));
        }
    }
}

static void builds_of_every_kind_verify_within_their_peak(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(12)) {
        g_auto(ct_soundtrack) soundtrack;
        bool stereo = seed % 5 == 0, has_all_regions = !stereo && seed % 2;
        random_psg(&soundtrack, seed, (psg_shape){2, seed % 3 ? 3 : 0, 200, stereo, seed % 7 < 2});
        const ct_target *target = stereo ? &ct_gg_target : &ct_sms_target;
        ct_build_options options = {.output = CT_OUTPUT_FOLDER, .dialect = CT_SDAS};
        options.goal = seed / 2 % 2 ? CT_FOR_SIZE : CT_FOR_SPEED;
        options.extras =
            CT_WITH_TEMPO | (seed % 7 % 3 == 1 ? CT_WITH_VOLUME | CT_WITH_MUTE | CT_WITH_CUES : 0);
        options.region_choice = has_all_regions ? CT_REGION_AT_RUN_TIME : CT_REGION_OF_INPUTS;
        options.bank_bytes = seed % 11 % 4 == 3 ? CT_MIN_BANK_BYTES : 0;
        options.compat = seed % 13 % 3 == 2 ? CT_LIKE_PSGLIB : 0;
        ct_build build;
        print_message("%u ", seed);
        build_on(target, &build, &soundtrack, options);
        for (int frames_before = 0; frames_before < 3; frames_before++)
            expect_peak_to_hold(&build, has_all_regions ? CT_PAL : soundtrack.region, frames_before);
        target->clear(&build);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tempo_is_clamped_and_holds_and_leaves_effects_alone),
        cmocka_unit_test(a_tempo_may_be_a_psglib_games_first_call),
        cmocka_unit_test(a_song_takes_the_same_time_in_either_region),
        cmocka_unit_test(builds_of_every_kind_verify_within_their_peak)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
