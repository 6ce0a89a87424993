// The calls for music, on a driver with a mixer and on one without.
#include "console.h"

enum { GOALS = CT_FOR_SPEED + 1, DRIVERS = 2 * GOALS };

static const char LOOPING_SAMPLE[] = "DPCMDEF 0 17 \"s\"\nDPCM : 1 2 3 4 5 6 7 8 9 A B C D E F 10 11\n"
                                     "KEYDPCM 0 3 0 0 15 1 0 -1";

static void build_driver(cartridge *game, const char *songs, int driver) {
    g_autofree char *effect = module_text("", 2, CT_PULSE2, "C-5 00");
    cartridge_build(game, songs, driver < GOALS ? NULL : effect,
                    (ct_build_options){.output = CT_OUTPUT_FOLDER, .goal = driver % GOALS});
}

static void build_three_songs(cartridge *game, int driver) {
    g_autofree char *first =
        module_text("", 6, CT_PULSE1, "C-3 00 9 V02 047 | | E-3 00 . A02 | | --- | G-2 00 . H23");
    g_autoptr(GString) text = g_string_new(first);
    append_track(text, 5, CT_TRIANGLE, "A-2 00 . 484 | | | ---");
    append_track(text, 4, CT_NOISE, "| 5-# 00 | | 9-# 00 4");
    build_driver(game, text->str, driver);
}

static void any_ram_and_any_last_song_start_clean(void **state) {
    (void)state;
    for (int driver = 0; driver < DRIVERS; driver++) {
        g_auto(cartridge) game;
        console c;
        build_three_songs(&game, driver);
        power_on(&c, &game, CT_NTSC, driver % GOALS == CT_FOR_SIZE ? 0x00 : 0xFF);
        expect_silence(&c, 3);
        for (int turn = 0; turn < 60; turn++) {
            int song = turn * turn / 3 % 3;
            call(&c, "ct_play", song);
            expect_song(&c, song, 0, turn);
        }
    }
}

static void pause_holds_and_resume_goes_on_in_mid_note(void **state) {
    (void)state;
    for (int driver = 0; driver < DRIVERS; driver++) {
        g_auto(cartridge) game;
        console c;
        build_three_songs(&game, driver);
        power_on(&c, &game, CT_NTSC, 0xFF);
        for (int song = 0; song < 3; song++) {
            call(&c, "ct_play", song);
            for (int frame = 0; frame < 28; frame += 2) {
                call(&c, "ct_pause", 0);
                expect_silence(&c, 2);
                assert_int_equal(ask(&c, "ct_is_playing"), 1);
                call(&c, "ct_resume", 0);
                expect_song(&c, song, frame, frame + 2);
            }
        }
    }
}

static void resume_restarts_a_looping_sample(void **state) {
    (void)state;
    g_autofree char *text = module_text(LOOPING_SAMPLE, 30, CT_DPCM, "C-3 00 | ---");
    for (int driver = 0; driver < DRIVERS; driver++) {
        g_auto(cartridge) game;
        console c;
        build_driver(&game, text, driver);
        power_on(&c, &game, CT_NTSC, 0xFF);
        call(&c, "ct_play", 0);
        for (int frame = 0; frame < 50; frame += 10) {
            expect_silence(&c, 9);
            call(&c, "ct_pause", 0);
            expect_silence(&c, 2);
            assert_false(c.apu.dpcm_running);
            call(&c, "ct_resume", 0);
            update(&c);
            assert_int_equal(c.apu.dpcm_running, frame < 30);
        }
    }
}

static void stop_is_final_and_a_wrong_number_is_ignored(void **state) {
    (void)state;
    for (int driver = 0; driver < DRIVERS; driver++) {
        g_auto(cartridge) game;
        console c;
        build_three_songs(&game, driver);
        power_on(&c, &game, CT_NTSC, 0xFF);
        call(&c, "ct_play", 0);
        expect_song(&c, 0, 0, 5);
        call(&c, "ct_play", 3);
        call_x(&c, "ct_play_effect", 1, 0);
        call(&c, "ct_stop_effect", 1);
        expect_song(&c, 0, 5, 10);
        call(&c, "ct_stop", 0);
        call(&c, "ct_pause", 0);
        call(&c, "ct_resume", 0);
        expect_silence(&c, 5);
        assert_int_equal(ask(&c, "ct_is_playing"), 0);
    }
}

static void a_song_plays_one_frame_after_a_stop(void **state) {
    (void)state;
    for (int driver = 0; driver < DRIVERS; driver++) {
        g_auto(cartridge) game;
        console c;
        build_three_songs(&game, driver);
        power_on(&c, &game, CT_NTSC, 0xFF);
        for (int turn = 0; turn < 36; turn++) {
            call(&c, "ct_play", turn % 3);
            expect_song(&c, turn % 3, 0, 1 + turn);
            call(&c, "ct_stop", 0);
            expect_silence(&c, 1);
        }
    }
}

// The interrupting update is the one that ends the song, which no call may bring back to life.
static void interrupt_the_last_frame(console *c, const char *routine) {
    int frames = 0;
    for (call(c, "ct_play", 0); ask(c, "ct_is_playing"); frames++)
        update(c);
    for (int steps = 1, interrupted = true; interrupted; steps++) {
        call(c, "ct_play", 0);
        expect_song(c, 0, 0, frames - 1);
        interrupted = call_interrupted(c, routine, 1, 0, steps);
        call(c, "ct_resume", 0);
        if (g_str_equal(routine, "ct_play")) {
            expect_song(c, 1, 1, 4);
        } else {
            expect_silence(c, 1);
            assert_int_equal(ask(c, "ct_is_playing"), 0);
        }
    }
}

static void an_nmi_may_update_inside_any_call(void **state) {
    (void)state;
    static const char *const routines[] = {"ct_pause", "ct_resume", "ct_stop", "ct_play"};
    g_autofree char *ending = module_text("", 2, CT_PULSE1, "C-3 00 | ... .. . C00");
    g_autoptr(GString) text = g_string_new(ending);
    append_track(text, 40, CT_PULSE2, "G-2 00 7");
    for (int driver = 0; driver < DRIVERS; driver++) {
        g_auto(cartridge) game;
        console c;
        build_driver(&game, text->str, driver);
        power_on(&c, &game, CT_NTSC, 0xFF);
        for (size_t i = 0; i < G_N_ELEMENTS(routines); i++)
            interrupt_the_last_frame(&c, routines[i]);
    }
}

// docs/nes/driver.md publishes these. A branch across a page may add a cycle.
static void idle_frames_take_the_published_cycles(void **state) {
    (void)state;
    g_autofree char *text = module_text("", 9, CT_PULSE1, "C-3 00 . 484 | ---");
    g_auto(cartridge) game;
    console c;
    build_driver(&game, text, CT_FOR_SPEED);
    power_on(&c, &game, CT_NTSC, 0);
    assert_int_equal(update(&c), 18);
    call(&c, "ct_play", 0);
    expect_song(&c, 0, 0, 14);
    assert_in_range(update(&c), 17 + 22, 17 + 22 + 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_ram_and_any_last_song_start_clean),
        cmocka_unit_test(pause_holds_and_resume_goes_on_in_mid_note),
        cmocka_unit_test(resume_restarts_a_looping_sample),
        cmocka_unit_test(stop_is_final_and_a_wrong_number_is_ignored),
        cmocka_unit_test(a_song_plays_one_frame_after_a_stop),
        cmocka_unit_test(an_nmi_may_update_inside_any_call),
        cmocka_unit_test(idle_frames_take_the_published_cycles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
