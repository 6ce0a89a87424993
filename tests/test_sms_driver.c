// The Master System's driver: builds of every kind verify, and the calls that the random play leaves out
// work.
#include "sms_game.h"

#include <math.h>

static const char BEEPS[] = "tune 1\nconsole sms\nspeed 1\n"
                            "song Round\nrows | tone0\n2 | 100\ntop:\n3 | 200\njump top\n"
                            "song Once\nrows | tone0\n4 | 300\n"
                            "effect Beep\nrows | tone0\n2 | 500\n";

static int call_with(game *g, const char *routine, ct_z80_arguments arguments) {
    assert_true(
        ct_sms_machine_call(&g->console.machine, ct_sms_routine(g->console.image, routine), arguments) > 0);
    return g->console.machine.result;
}

// Each build compares every path with the timeline, and in both regions if it is for both.
static void random_soundtracks_verify(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(24)) {
        g_auto(ct_soundtrack) soundtrack;
        bool stereo = seed % 5 == 0, banks = seed % 4 == 3;
        random_psg(
            &soundtrack, seed,
            (psg_shape){1 + (int)seed % 3, (int)seed % 2 * 3, banks ? 2500 : 300, stereo, seed % 7 < 4});
        const ct_target *target = stereo ? &ct_gg_target : &ct_sms_target;
        ct_build build;
        print_message("%u ", seed);
        build_on(target, &build, &soundtrack,
                 (ct_build_options){.output = seed % 2 ? CT_OUTPUT_ROM : CT_OUTPUT_FOLDER,
                                    seed / 2 % 3,
                                    .extras = (int)seed / 3 % 8,
                                    .region_choice = stereo ? 0 : seed / 6 % 3,
                                    .bank_bytes = banks ? CT_MIN_BANK_BYTES : 0,
                                    .dialect = CT_SDAS,
                                    .compat = seed % 11 < 2 ? CT_LIKE_PSGLIB | CT_LIKE_SFXPLAY : 0});
        assert_int_equal(build.costs.tracks->len, ct_soundtrack_tracks(&soundtrack));
        assert_int_equal(build.costs.song_banks > 0, banks);
        target->clear(&build);
    }
}

static void effects_alone_keep_their_budget(void **state) {
    (void)state;
    game g;
    open_game(&g,
              "tune 1\nconsole sms\neffect Blast\nrows | tone0 | noise\n9 | 300 slide=3 | 7\n9 | 500 | 900\n",
              (ct_build_options){0});
    assert_int_equal(g.build.costs.ram_bytes, 10);
    assert_in_range(ct_worst_cycles(&g.build.costs), 1000, 1200);
    close_game(&g);
}

static void numbers_past_256_take_16_bits(void **state) {
    (void)state;
    g_autoptr(GString) score = g_string_new("tune 1\nconsole sms\n");
    for (int effect = 0; effect < 300; effect++)
        g_string_append_printf(score, "effect E%d\nrows | tone0\n%dt | %d\n", effect, 100 + effect % 20,
                               100 + effect);
    game g;
    open_game(&g, score->str, (ct_build_options){.output = CT_OUTPUT_ROM});
    assert_true(ct_sms_has_effect_bank(g.console.image));
    assert_int_equal(call_sms(&g.console, "ct_play_effect", 300, 0), CT_SMS_DROPPED);
    assert_int_equal(call_sms(&g.console, "ct_play_effect", 299, 0), CT_TONE2);
    assert_int_equal(call_sms(&g.console, "ct_play_effect", 299 - 256, 0), CT_TONE1);
    expect_periods(&g, CT_TONE2, "33");
    call_sms(&g.console, "ct_stop_effect", 299, 0);
    expect_periods(&g, CT_TONE2, ".");
    expect_periods(&g, CT_TONE1, "1");
    close_game(&g);
}

static void either_region_has_the_same_length_and_pitch(void **state) {
    (void)state;
    for (int data = CT_NTSC; data <= CT_PAL; data++) {
        g_autofree char *score = g_strdup_printf(
            "tune 1\nconsole sms\nregion %s\neffect Hum\nrows | tone0\n100 | 800\n", CT_REGION_KEYS[data]);
        game g;
        open_game(&g, score, (ct_build_options){.region_choice = CT_REGION_AT_RUN_TIME});
        double seconds[2] = {0}, hertz[2] = {0};
        for (ct_region region = CT_NTSC; region <= CT_PAL; region++) {
            ct_cell cells[CT_PSG_VOICES];
            start_sms(&g.console, &g.build, region);
            for (call_sms(&g.console, "ct_play_effect", 0, 0);
                 hear_sms(&g.console, cells) && cells[CT_TONE2].level;) {
                seconds[region] += (double)ct_psg_frame_clocks(region) / ct_psg_clock_hz(region);
                hertz[region] = ct_psg_clock_hz(region) / 32.0 / cells[CT_TONE2].pitch;
            }
        }
        assert_true(fabs(seconds[CT_PAL] / seconds[CT_NTSC] - 1) < 0.005);
        assert_true(fabs(hertz[CT_PAL] / hertz[CT_NTSC] - 1) < 0.001);
        close_game(&g);
    }
}

static void psglibs_calls_mean_the_same(void **state) {
    (void)state;
    for (ct_goal goal = CT_FOR_SIZE; goal <= CT_FOR_SPEED; goal++) {
        game g;
        open_game(&g, BEEPS, (ct_build_options){.output = CT_OUTPUT_FOLDER, goal, .compat = CT_LIKE_PSGLIB});
        int round = ct_sms_routine(g.console.image, "_Round_psg"),
            once = ct_sms_routine(g.console.image, "_Once_psg"),
            beep = ct_sms_routine(g.console.image, "_Beep_psg");
        call_with(&g, "PSGPlayLoops", (ct_z80_arguments){.hl = round, .stacked = 1 + 1});
        expect_periods(&g, CT_TONE0, "11222222..");
        assert_int_equal(call_sms(&g.console, "PSGGetStatus", 0, 0), 0);
        call_with(&g, "PSGPlayNoRepeat", (ct_z80_arguments){.hl = round});
        expect_periods(&g, CT_TONE0, "11222..");
        call_with(&g, "PSGPlay", (ct_z80_arguments){.hl = once});
        expect_periods(&g, CT_TONE0, "333333");
        assert_int_equal(call_sms(&g.console, "PSGGetStatus", 0, 0), 1);
        call_sms(&g.console, "PSGStop", 0, 0);
        expect_periods(&g, CT_TONE0, "...");
        call_sms(&g.console, "PSGResume", 0, 0);
        call_sms(&g.console, "PSGCancelLoop", 0, 0);
        call_with(&g, "PSGSetMusicVolumeChannelsAttenuation_f", (ct_z80_arguments){.hl = 0xFFF3});
        expect_periods(&g, CT_TONE0, "3");
        assert_int_equal(g.console.machine.chip.registers[1], 3);
        expect_periods(&g, CT_TONE0, "3..");
        call_with(&g, "PSGSFXPlayLoop", (ct_z80_arguments){.hl = beep, .stacked = 1 + 1});
        expect_periods(&g, CT_TONE2, "55555");
        call_sms(&g.console, "PSGSFXCancelLoop", 0, 0);
        assert_int_equal(call_sms(&g.console, "PSGSFXGetStatus", 0, 0), 1);
        expect_periods(&g, CT_TONE2, "5..");
        assert_int_equal(call_sms(&g.console, "PSGSFXGetStatus", 0, 0), 0);
        close_game(&g);
    }
}

static void sfxplays_calls_mean_the_same(void **state) {
    (void)state;
    game g;
    open_game(&g, BEEPS, (ct_build_options){.output = CT_OUTPUT_FOLDER, .compat = CT_LIKE_SFXPLAY});
    call_sms(&g.console, "SFX_init", 0, 0);
    for (int channel = CT_TONE2; channel >= CT_TONE0; channel--)
        assert_int_equal(call_sms(&g.console, "SFX_play_fixed", 0, 0), channel);
    assert_int_equal(call_with(&g, "SFX_play", (ct_z80_arguments){.bc = 11}), CT_SMS_DROPPED);
    call_sms(&g.console, "SFX_route", 0, 0);
    assert_int_not_equal(call_with(&g, "SFX_play", (ct_z80_arguments){.bc = 11}), CT_SMS_DROPPED);
    close_game(&g);
}

static void sfxplays_calls_play_and_silence_their_effects(void **state) {
    (void)state;
    game g;
    open_game(&g,
              "tune 1\nconsole sms\nspeed 1\n"
              "effect Low\nrows | tone0\n9 | 700\neffect High\nrows | tone0\n9 | 200\n",
              (ct_build_options){.output = CT_OUTPUT_FOLDER, .compat = CT_LIKE_SFXPLAY});
    for (int channel = CT_TONE2; channel >= CT_TONE0; channel--)
        assert_int_equal(call_with(&g, "SFX_play", (ct_z80_arguments){.a = 0, .bc = 9}), channel);
    // The fixed priority is 10, to which the others weaken in one frame.
    assert_int_equal(call_sms(&g.console, "SFX_play_fixed", 1, 0), CT_SMS_DROPPED);
    call_sms(&g.console, "SFX_route", 0, 0);
    int channel = call_sms(&g.console, "SFX_play_fixed", 1, 0);
    assert_in_range(channel, CT_TONE0, CT_TONE2);
    expect_periods(&g, channel, "22");
    assert_int_equal(call_with(&g, "SFX_play", (ct_z80_arguments){.a = 2}), CT_SMS_DROPPED);
    channel = call_with(&g, "SFX_play", (ct_z80_arguments){.a = 1});
    expect_periods(&g, channel, "22");
    call_sms(&g.console, "SFX_init", 0, 0);
    expect_periods(&g, channel, "..");
    close_game(&g);
}

static void effects_at_50_hz_keep_every_note_and_their_loops_length(void **state) {
    (void)state;
    game g;
    open_game(
        &g,
        "tune 1\nconsole sms\nspeed 1\n"
        "effect Trill\nrows | tone0\n1 | 100\n3 | 200\n1 | 300\n1 | 400\n1 | 500\n3 | 600\n1 | 700\n1 | 800\n"
        "effect Siren\ntop:\nrows | tone0\n2 | 150\n2 | 250\njump top\n",
        (ct_build_options){.region_choice = CT_REGION_AT_RUN_TIME});
    start_sms(&g.console, &g.build, CT_PAL);
    call_sms(&g.console, "ct_play_effect", 0, 0);
    expect_periods(&g, CT_TONE2, "0112345567.");
    call_sms(&g.console, "ct_play_effect", 1, 0);
    int wails = 0;
    for (int frame = 0, last = 0; frame < 1000; frame++) {
        ct_cell cells[CT_PSG_VOICES];
        hear_sms(&g.console, cells);
        wails += cells[CT_TONE2].pitch > last && last;
        last = cells[CT_TONE2].pitch;
    }
    assert_in_range(wails, 298, 304); // 1000 frames at 50 Hz are 1206 at 60
    close_game(&g);
}

static void play_over_the_bass(const ct_target *target) {
    enum { C_5 = 60 };
    game g;
    ct_soundtrack_init(&g.soundtrack);
    g_free(import_case(&g.soundtrack, "sms/effect-over-bass.tune", (ct_import_options){0}));
    build_on(target, &g.build, &g.soundtrack, (ct_build_options){.dialect = CT_SDAS});
    start_sms(&g.console, &g.build, CT_NTSC);
    call_sms(&g.console, "ct_play", 0, 0);
    assert_int_equal(call_sms(&g.console, "ct_play_effect", 0, 10), CT_TONE1);
    assert_int_equal(call_sms(&g.console, "ct_play_effect", 0, 10), CT_TONE0);
    for (int frame = 0; frame < 40; frame++) {
        ct_cell cells[CT_PSG_VOICES];
        hear_sms(&g.console, cells);
        assert_int_equal(cells[CT_PSG_NOISE].level, CT_PSG_LOUDEST);
        assert_int_equal(cells[CT_PSG_NOISE].unit, CT_PSG_FOLLOWS);
        assert_int_equal(cells[CT_PSG_NOISE].pitch,
                         ct_psg_of(ct_soundtrack_song(&g.soundtrack, 0))->scale[C_5]);
    }
    static const int channels[] = {CT_TONE1, CT_TONE0, CT_TONE2};
    for (size_t i = 0; i < G_N_ELEMENTS(channels); i++)
        assert_int_equal(call_sms(&g.console, "ct_play_effect", 0, 10), channels[i]);
    close_game(&g);
}

static void an_effect_leaves_the_bass_its_clock(void **state) {
    (void)state;
    play_over_the_bass(&ct_sms_target);
    play_over_the_bass(&ct_gg_target);
}

// The song is on the left. The effect, whichever channel it takes, moves from the right to the middle.
static void an_effect_keeps_its_stereo_on_the_game_gear(void **state) {
    (void)state;
    static const char *const songs[] = {"", "song S\nrows | tone0\n9 | 100\n",
                                        "song S\nrows | tone0\n9 | 100 stereo=left\n"};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(songs); i++) {
        game g;
        g_autofree char *score =
            g_strconcat("tune 1\nconsole gg\nspeed 1\n", songs[i / 2],
                        "effect E\nrows | tone0 | noise\n6 | 200 stereo=right | 300 stereo=left\n"
                        "2 | 200 stereo=both\n",
                        NULL);
        g_free(import_score(&g.soundtrack, score, NULL));
        build_on(&ct_gg_target, &g.build, &g.soundtrack,
                 (ct_build_options){.dialect = CT_SDAS, .compat = i % 2 ? CT_LIKE_PSGLIB : 0});
        start_sms(&g.console, &g.build, CT_NTSC);
        call_sms(&g.console, "ct_play", 0, 0);
        assert_int_equal(call_sms(&g.console, "ct_play_effect", 0, 10), CT_TONE1);
        for (int frame = 0; frame < 9; frame++) {
            ct_cell cells[CT_PSG_VOICES];
            hear_sms(&g.console, cells);
            int off = (i / 2 == 2 ? 0x01 : 0) | (frame < 6 ? 0x20 : 0) | (frame < 8 ? 0x08 : 0);
            assert_int_equal(g.console.machine.chip.stereo, 0xFF ^ off);
        }
        ct_gg_target.clear(&g.build);
        ct_soundtrack_clear(&g.soundtrack);
    }
}

static void a_channel_on_neither_side_is_silent_on_the_master_system(void **state) {
    (void)state;
    game g;
    open_game(&g,
              "tune 1\nconsole sms\nspeed 1\nsong S\nrows | tone0\n2 | 100\n2 | 200 stereo=none\n2 | 300 "
              "stereo=both\n",
              (ct_build_options){0});
    call_sms(&g.console, "ct_play", 0, 0);
    expect_periods(&g, CT_TONE0, "11..33.");
    close_game(&g);
}

static void an_effect_takes_the_tone_that_each_song_misses_least(void **state) {
    (void)state;
    enum { BLIP, HISS, ZAP };
    static const struct {
        int song, first_effect, second_effect, channels[2];
    } cases[] = {
        {0, BLIP, BLIP, {CT_TONE0, CT_TONE1}}, // the unused one; then tone 2 is kept for the zap's noise
        {1, BLIP, BLIP, {CT_TONE2, CT_TONE0}}, // the unused one; then the quieter
        {1, HISS, BLIP, {CT_TONE1, CT_TONE2}}, // noise alone leaves the unused one free
        {1, ZAP, BLIP, {CT_TONE0, CT_TONE2}}}; // its own noise needs tone 2
    game g;
    open_game(&g,
              "tune 1\nconsole sms\nspeed 1\n"
              "song High\nrows | tone1 | tone2\n50 | 100 | 200\n"
              "song Low\nrows | tone0 | tone1\n50 | 300 vol=4 | 400\n"
              "effect Blip\nrows | tone0\n9 | 500\neffect Hiss\nrows | noise\n9 | high\n"
              "effect Zap\nrows | tone0 | noise\n9 | 600 | 7\n",
              (ct_build_options){0});
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        call_sms(&g.console, "ct_stop_effects", 0, 0);
        call_sms(&g.console, "ct_play", cases[i].song, 0);
        assert_int_equal(call_sms(&g.console, "ct_play_effect", cases[i].first_effect, 10),
                         cases[i].channels[0]);
        assert_int_equal(call_sms(&g.console, "ct_play_effect", cases[i].second_effect, 10),
                         cases[i].channels[1]);
    }
    close_game(&g);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_soundtracks_verify),
        cmocka_unit_test(effects_alone_keep_their_budget),
        cmocka_unit_test(numbers_past_256_take_16_bits),
        cmocka_unit_test(either_region_has_the_same_length_and_pitch),
        cmocka_unit_test(psglibs_calls_mean_the_same),
        cmocka_unit_test(sfxplays_calls_mean_the_same),
        cmocka_unit_test(sfxplays_calls_play_and_silence_their_effects),
        cmocka_unit_test(effects_at_50_hz_keep_every_note_and_their_loops_length),
        cmocka_unit_test(an_effect_keeps_its_stereo_on_the_game_gear),
        cmocka_unit_test(a_channel_on_neither_side_is_silent_on_the_master_system),
        cmocka_unit_test(an_effect_leaves_the_bass_its_clock),
        cmocka_unit_test(an_effect_takes_the_tone_that_each_song_misses_least)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
