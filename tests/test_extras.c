// What a driver has only when asked: volume, mute, cues and FamiTone2's calls.
#include "console.h"

static void start(cartridge *game, console *c, int extras, int voice, const char *cells) {
    g_autofree char *song = module_text("", 10, voice, cells);
    cartridge_build(game, song, NULL, (ct_build_options){.output = CT_OUTPUT_FOLDER, .extras = extras});
    power_on(c, game, CT_NTSC, 0xFF);
    call(c, "ct_play", 0);
}

static int next_volume(console *c, int voice) {
    update(c);
    return c->heard[voice].level & 15;
}

static void the_volume_scales_as_the_trackers_column_does(void **state) {
    (void)state;
    static const int CASES[][2] = {{15, 12}, {10, 8}, {5, 4}, {1, 1}, {0, 0}, {200, 12}};
    g_auto(cartridge) game;
    console c;
    start(&game, &c, CT_WITH_VOLUME, CT_NOISE, "5-# 00 C");
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        call(&c, "ct_set_volume", CASES[i][0]);
        assert_int_equal(next_volume(&c, CT_NOISE), CASES[i][1]);
        assert_int_equal(ask(&c, "ct_get_volume"), MIN(CASES[i][0], 15));
    }
}

static void a_fade_takes_a_step_at_a_time_without_a_click(void **state) {
    (void)state;
    g_auto(cartridge) game;
    console c;
    start(&game, &c, CT_WITH_VOLUME, CT_PULSE1, "C-3 00 F | | | | | | | | | | |");
    expect_song(&c, 0, 0, 2);
    call_x(&c, "ct_fade", 0, 3);
    for (int frame = 1; frame <= 50; frame++) {
        assert_int_equal(next_volume(&c, CT_PULSE1), MAX(15 - frame / 3, 0));
        assert_false(c.heard[CT_PULSE1].flags & CT_RESTART);
    }
    call_x(&c, "ct_fade", 15, 2);
    for (int frame = 1; frame <= 40; frame++) {
        assert_int_equal(next_volume(&c, CT_PULSE1), MIN(frame / 2, 15));
        assert_false(c.heard[CT_PULSE1].flags & CT_RESTART);
    }
    assert_in_range(update(&c), 1, 100); // the mixer sleeps again
}

static void the_triangle_stops_only_at_volume_0(void **state) {
    (void)state;
    g_auto(cartridge) game;
    console c;
    start(&game, &c, CT_WITH_VOLUME, CT_TRIANGLE, "C-3 00 | E-3");
    call(&c, "ct_set_volume", 1);
    expect_song(&c, 0, 0, 5);
    call(&c, "ct_set_volume", 0);
    expect_silence(&c, 10);
    call(&c, "ct_set_volume", 1);
    expect_song(&c, 0, 15, 25);
}

static void a_muted_channel_runs_on_unheard(void **state) {
    (void)state;
    for (int extras = CT_WITH_MUTE; extras <= (CT_WITH_MUTE | CT_WITH_VOLUME); extras++) {
        g_auto(cartridge) game;
        console c;
        start(&game, &c, extras, CT_PULSE2, "C-3 00 . 484 | E-3 | G-3");
        call(&c, "ct_mute", 0x1F & ~(1 << CT_PULSE2));
        expect_song(&c, 0, 0, 5);
        call(&c, "ct_mute", 1 << CT_PULSE2);
        expect_silence(&c, 10);
        call(&c, "ct_mute", 0);
        expect_song(&c, 0, 15, 40);
    }
}

// The arpeggio changes the period's high byte in every frame, and comes back to the same.
static void an_nmi_may_update_while_the_mixer_takes_the_voices(void **state) {
    (void)state;
    g_auto(cartridge) game;
    console c;
    start(&game, &c, CT_WITH_MUTE, CT_PULSE1, "C-3 00 . 0C0");
    for (int steps = 1, interrupted = true; interrupted; steps++) {
        for (int frames = 1; frames <= 2; frames++) {
            call(&c, "ct_play", 0);
            expect_song(&c, 0, 0, frames);
            interrupted = call_interrupted(&c, "ct_mute", 1 << CT_NOISE, 0x5A, steps);
            assert_int_equal(c.machine.cpu.x, 0x5A);
            expect_song(&c, 0, frames + interrupted, 8);
        }
    }
}

static void each_cue_is_told_once_in_its_frame(void **state) {
    (void)state;
    g_auto(cartridge) game;
    console c;
    start(&game, &c, CT_WITH_CUES, CT_PULSE1, "C-3 00 . Z07 | | ... .. . Z7F");
    assert_int_equal(ask(&c, "ct_take_cue"), 0);
    for (int frame = 0; frame < 100; frame++) {
        expect_song(&c, 0, frame, frame + 1);
        assert_int_equal(ask(&c, "ct_take_cue"), frame % 30 == 0 ? 0x07 : frame % 30 == 20 ? 0x7F : 0);
    }
}

static void famitone2s_calls_mean_the_same(void **state) {
    (void)state;
    enum { KEY_OF_C_3 = 25, FT_SFX_CH1 = 15, FT_NTSC = 0x80, FT_PAL = 0 };
    g_autofree char *song =
        module_text("DPCMDEF 0 1 \"s\"\nDPCM : 55\nKEYDPCM 0 3 0 0 9 0 0 -1", 10, CT_PULSE1, "C-3 00 . 484");
    g_autofree char *effect = module_text("", 2, CT_NOISE, "5-# 00");
    g_auto(cartridge) game;
    console c;
    cartridge_load(&game, NULL, effect);
    import_more(&game.soundtrack, song, (ct_import_options){.with_keys = true});
    build_with(&game.build, &game.soundtrack,
               &(ct_build_options){.output = CT_OUTPUT_FOLDER,
                                   .region_choice = CT_REGION_AT_RUN_TIME,
                                   .compat = CT_LIKE_FAMITONE2});
    power_on(&c, &game, CT_DENDY, 0xFF);
    call(&c, "FamiToneInit", FT_NTSC);
    call(&c, "FamiToneSfxInit", 0);
    call(&c, "FamiToneMusicPlay", 0);
    expect_song(&c, 0, 0, 8);
    call(&c, "FamiToneMusicPause", 1);
    expect_silence(&c, 2);
    call(&c, "FamiToneMusicPause", 0);
    call(&c, "FamiToneSamplePlay", KEY_OF_C_3 + 1);
    expect_song(&c, 0, 8, 10);
    assert_false(c.apu.dpcm_running);
    call(&c, "FamiToneMusicStop", 0);
    call(&c, "FamiToneSamplePlay", KEY_OF_C_3);
    call_x(&c, "FamiToneSfxPlay", 0, FT_SFX_CH1);
    update(&c);
    assert_int_equal(c.heard[CT_DPCM].unit, 9);
    assert_heard(&c, CT_NOISE, cell_of(&c, 1, 0, CT_NOISE));
    assert_heard(&c, CT_PULSE1, &(ct_cell){0});
    call(&c, "FamiToneInit", FT_PAL);
    call(&c, "FamiToneMusicPlay", 0);
    update(&c);
    assert_int_equal(c.heard[CT_PULSE1].pitch * 100 / cell_of(&c, 0, 0, CT_PULSE1)->pitch, 92);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_volume_scales_as_the_trackers_column_does),
        cmocka_unit_test(a_fade_takes_a_step_at_a_time_without_a_click),
        cmocka_unit_test(the_triangle_stops_only_at_volume_0),
        cmocka_unit_test(a_muted_channel_runs_on_unheard),
        cmocka_unit_test(an_nmi_may_update_while_the_mixer_takes_the_voices),
        cmocka_unit_test(each_cue_is_told_once_in_its_frame),
        cmocka_unit_test(famitone2s_calls_mean_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
