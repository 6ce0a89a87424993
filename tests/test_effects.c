// Sound effects over music, one rule at a time.
#include "console.h"

enum { SHORT, LONG, LOOPING, MUTE, SAMPLE, FIRST_EFFECT = 1 };

#define SAMPLES(loops)                                                                                       \
    "DPCMDEF 0 17 \"s\"\nDPCM : 1 2 3 4 5 6 7 8 9 A B C D E F 10 11\nKEYDPCM 0 3 0 0 15 " loops " 0 -1"

static void start(cartridge *game, console *c, const char *header, int voice, const char *cells) {
    g_autofree char *song = module_text(header, 20, voice, cells);
    g_autofree char *first = module_text(SAMPLES("0"), 2, CT_PULSE1, "C-5 00 7 | --- | | | |");
    g_autoptr(GString) effects = g_string_new(first);
    append_track(effects, 3, CT_PULSE1, "G-4 00 5 V01 | | |");
    append_track(effects, 2, CT_PULSE1, "A-4 00 3 | ---");
    size_t title = g_strrstr(effects->str, "\"test\"") - effects->str + 1;
    g_string_insert(effects, (gssize)title, "[Loop] ");
    append_track(effects, 9, CT_PULSE1, "C-4 00 0 | |");
    append_track(effects, 1, CT_DPCM, "C-3 00");
    cartridge_build(game, song, effects->str, (ct_build_options){.output = CT_OUTPUT_FOLDER});
    power_on(c, game, CT_NTSC, 0xFF);
    call(c, "ct_play", 0);
}

static void start_with_melody(cartridge *game, console *c) {
    start(game, c, "", CT_PULSE1, "C-3 00 F V02 484 | ... .. . A01 | | E-2 00 C");
}

static void expect_effect(console *c, int effect, int from, int to) {
    for (int elapsed = from; elapsed < to; elapsed++) {
        update(c);
        assert_heard(c, CT_PULSE1, cell_of(c, FIRST_EFFECT + effect, elapsed, CT_PULSE1));
    }
}

static void the_music_comes_back_in_mid_note_when_the_sound_ends(void **state) {
    (void)state;
    g_auto(cartridge) game;
    console c;
    start_with_melody(&game, &c);
    for (int frame = 0; frame < 90; frame += 7) {
        call_x(&c, "ct_play_effect", SHORT, 0);
        expect_effect(&c, SHORT, 0, 2);
        expect_song(&c, 0, frame + 2, frame + 7);
    }
}

static void a_higher_or_equal_priority_takes_the_channel(void **state) {
    (void)state;
    g_auto(cartridge) game;
    console c;
    start_with_melody(&game, &c);
    call_x(&c, "ct_play_effect", LONG, 200);
    expect_effect(&c, LONG, 0, 2);
    call_x(&c, "ct_play_effect", SHORT, 199);
    expect_effect(&c, LONG, 2, 4);
    call_x(&c, "ct_play_effect", SHORT, 200);
    expect_effect(&c, SHORT, 0, 2);
    expect_song(&c, 0, 6, 8);
    call_x(&c, "ct_play_effect", LONG, 0);
    expect_effect(&c, LONG, 0, 12);
    expect_song(&c, 0, 20, 22);
}

static void a_marked_effect_loops_until_it_is_stopped(void **state) {
    (void)state;
    g_auto(cartridge) game;
    console c;
    start_with_melody(&game, &c);
    assert_string_equal(ct_soundtrack_track(&game.soundtrack, FIRST_EFFECT + LOOPING)->name, "test");
    call_x(&c, "ct_play_effect", LOOPING, 0);
    expect_effect(&c, LOOPING, 0, 21);
    assert_true(c.heard[CT_PULSE1].level);
    call(&c, "ct_stop_effect", SHORT);
    call(&c, "ct_pause", 0);
    expect_effect(&c, LOOPING, 21, 30);
    call(&c, "ct_resume", 0);
    call(&c, "ct_stop_effect", LOOPING);
    expect_song(&c, 0, 21, 40);
}

static void an_effect_that_never_sounds_takes_no_channel(void **state) {
    (void)state;
    g_auto(cartridge) game;
    console c;
    start_with_melody(&game, &c);
    expect_song(&c, 0, 0, 3);
    call_x(&c, "ct_play_effect", MUTE, 255);
    expect_song(&c, 0, 3, 5);
    call_x(&c, "ct_play_effect", SHORT, 0);
    expect_effect(&c, SHORT, 0, 2);
}

static void a_channel_that_nothing_touched_does_not_click(void **state) {
    (void)state;
    g_auto(cartridge) game;
    console c;
    start(&game, &c, "", CT_PULSE2, "C-3 00 | | |");
    update(&c);
    for (int frame = 1; frame < 70; frame++) {
        if (frame % 5 == 0)
            call_x(&c, "ct_play_effect", frame / 5 % 5, frame);
        if (frame % 13 == 0)
            call(&c, "ct_stop_effect", UINT8_MAX);
        update(&c);
        assert_true(ct_cells_sound_alike(&c.heard[CT_PULSE2], cell_of(&c, 0, frame, CT_PULSE2)));
    }
}

static void a_sweep_comes_back_at_its_next_note(void **state) {
    (void)state;
    g_auto(cartridge) game;
    console c;
    start(&game, &c, "", CT_PULSE1, "C-3 00 . H27 | E-3 00 . H27");
    expect_song(&c, 0, 0, 3);
    call_x(&c, "ct_play_effect", SHORT, 0);
    expect_effect(&c, SHORT, 0, 2);
    expect_silence(&c, 15);
    for (int frame = 20; frame < 45; frame++) {
        update(&c);
        assert_true(ct_cells_sound_alike(&c.heard[CT_PULSE1], cell_of(&c, 0, frame, CT_PULSE1)));
    }
}

static void only_a_looping_sample_restarts(void **state) {
    (void)state;
    for (int loops = 0; loops < 2; loops++) {
        g_auto(cartridge) game;
        console c;
        start(&game, &c, loops ? SAMPLES("1") : SAMPLES("0"), CT_DPCM, "C-3 00 | |");
        expect_silence(&c, 2);
        call_x(&c, "ct_play_effect", SAMPLE, 0);
        update(&c);
        assert_true(ct_cells_sound_alike(&c.heard[CT_DPCM], cell_of(&c, FIRST_EFFECT + SAMPLE, 0, CT_DPCM)));
        expect_silence(&c, 10);
        assert_int_equal(c.apu.dpcm_running, loops);
        assert_int_equal(c.apu.registers[0x10] & CT_DPCM_LOOPS, loops * CT_DPCM_LOOPS);
    }
}

// The update may come before or after the call takes effect, so the effect is at one of two frames.
static void an_nmi_may_update_inside_the_calls(void **state) {
    (void)state;
    g_auto(cartridge) game;
    console c;
    start_with_melody(&game, &c);
    for (int steps = 1, interrupted = true; interrupted; steps++) {
        call(&c, "ct_play", 0);
        call_x(&c, "ct_play_effect", LOOPING, 0);
        expect_effect(&c, LOOPING, 0, 3);
        interrupted = call_interrupted(&c, "ct_play_effect", LONG, 0, steps);
        expect_effect(&c, LONG, 1, 9);
        int updates = 11 + interrupted;
        bool in_stop = call_interrupted(&c, "ct_stop_effect", LONG, 0, steps);
        expect_song(&c, 0, updates + in_stop, 30);
        interrupted |= in_stop;
    }
}

static void idle_support_adds_at_most_a_quarter(void **state) {
    (void)state;
    g_autofree char *effect = module_text("", 2, CT_NOISE, "5-# 00");
    for (guint32 seed = 0; seed < 12; seed++) {
        g_autofree char *song = random_module(seed, (random_shape){false, 1, 3, (int)seed % 2, 200});
        g_auto(cartridge) plain, mixed;
        ct_build_options options = {.goal = seed % 3};
        cartridge_build(&plain, song, NULL, options);
        cartridge_build(&mixed, song, effect, options);
        const ct_song_costs *without = ct_track_costs(&plain.build.costs, 0),
                            *with = ct_track_costs(&mixed.build.costs, 0);
        assert_in_range(with->peak_cycles, 1, MAX(without->peak_cycles, 1000) * 5 / 4);
        assert_in_range(with->mean_cycles, without->mean_cycles, without->mean_cycles * 5 / 4);
    }
}

static ct_costs costs_with(cartridge *game, const char *effects, ct_goal goal) {
    g_autofree char *song = module_text("", 20, CT_PULSE1, "C-3 00 F V02 484 | | E-2 00 C");
    cartridge_build(game, song, effects, (ct_build_options){.output = CT_OUTPUT_FOLDER, .goal = goal});
    return game->build.costs;
}

static void an_effect_on_every_tone_adds_at_most_750_cycles(void **state) {
    (void)state;
    g_autofree char *first = module_text("", 2, CT_NOISE, "5-# 00 | A-# 00 7");
    g_autoptr(GString) effects = g_string_new(first);
    for (int voice = CT_PULSE1; voice <= CT_TRIANGLE; voice++)
        append_track(effects, 8, voice, "C-3 00 . 120 | G-5 00 9 V01");
    g_auto(cartridge) plain, mixed;
    ct_costs without = costs_with(&plain, NULL, CT_BALANCED),
             with = costs_with(&mixed, effects->str, CT_BALANCED);
    assert_in_range(ct_worst_cycles(&with), ct_worst_cycles(&without), ct_worst_cycles(&without) + 750);
}

static void long_effects_are_packed_as_songs_are(void **state) {
    (void)state;
    g_autofree char *effect = module_text("", 31, CT_PULSE1, "C-3 00 . 047 |||||||||||||||||||||||||||||");
    g_auto(cartridge) small, quick;
    assert_in_range(costs_with(&small, effect, CT_BALANCED).data_bytes, 1, 200);
    assert_in_range(costs_with(&quick, effect, CT_FOR_SPEED).data_bytes, 1800, 2200);
}

static void a_loop_in_one_high_byte_does_not_click(void **state) {
    (void)state;
    g_autofree char *plain = module_text("", 2, CT_PULSE2, "C-4 00 | D-4 00 9");
    g_autoptr(GString) effect = g_string_new(plain);
    g_string_replace(effect, "\"test\"", "\"[loop]\"", 1);
    g_auto(cartridge) game;
    console c;
    costs_with(&game, effect->str, CT_BALANCED);
    power_on(&c, &game, CT_NTSC, 0xFF);
    call_x(&c, "ct_play_effect", 0, 0);
    for (int frame = 0; frame < 20; frame++) {
        update(&c);
        assert_true(ct_cells_sound_alike(&c.heard[CT_PULSE2], cell_of(&c, FIRST_EFFECT, frame, CT_PULSE2)));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_music_comes_back_in_mid_note_when_the_sound_ends),
        cmocka_unit_test(a_higher_or_equal_priority_takes_the_channel),
        cmocka_unit_test(a_marked_effect_loops_until_it_is_stopped),
        cmocka_unit_test(an_effect_that_never_sounds_takes_no_channel),
        cmocka_unit_test(a_channel_that_nothing_touched_does_not_click),
        cmocka_unit_test(a_sweep_comes_back_at_its_next_note),
        cmocka_unit_test(only_a_looping_sample_restarts),
        cmocka_unit_test(an_nmi_may_update_inside_the_calls),
        cmocka_unit_test(idle_support_adds_at_most_a_quarter),
        cmocka_unit_test(an_effect_on_every_tone_adds_at_most_750_cycles),
        cmocka_unit_test(long_effects_are_packed_as_songs_are),
        cmocka_unit_test(a_loop_in_one_high_byte_does_not_click),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
