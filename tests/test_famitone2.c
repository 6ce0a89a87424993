// The calls and the variable of --compat famitone2, against what FamiTone2 1.12 does.
#include "console.h"

enum { FT_NTSC = 0x80, FT_PAL = 0, FT_SFX_CH1 = 15, PAUSED = 0x80 };
// The keys of C-3 and D-3, and their samples' rates. The second loops.
enum { KEY = 25, KEY_RATE = 9, LOOP_KEY = 27, LOOP_RATE = CT_DPCM_LOOPS | 5 };

static const char SAMPLES[] =
    "DPCMDEF 0 17 \"s\"\nDPCM : 55 55 55 55 55 55 55 55 55 55 55 55 55 55 55 55 55\n"
    "KEYDPCM 0 3 0 0 9 0 0 -1\nKEYDPCM 0 3 2 0 5 1 0 -1";

static void build_game(cartridge *game, const char *songs, bool has_effect, ct_build_options options) {
    g_autofree char *effect = module_text("", 2, CT_NOISE, "5-# 00");
    cartridge_load(game, NULL, has_effect ? effect : NULL);
    import_more(&game->soundtrack, songs, (ct_import_options){.with_keys = true});
    options.output = CT_OUTPUT_FOLDER;
    options.compat = CT_LIKE_FAMITONE2;
    build_with(&game->build, &game->soundtrack, &options);
}

static void start(console *c, const cartridge *game, int region) {
    power_on(c, game, CT_NTSC, 0xFF);
    call(c, "FamiToneInit", region);
    call(c, "FamiToneSfxInit", 0);
    call(c, "FamiToneMusicPlay", 0);
}

static uint8_t *song_speed(console *c) {
    int address = ct_nes_image_symbol(c->image, "FT_SONG_SPEED");
    assert_in_range(address, 0x100, sizeof c->machine.ram - 1);
    return &c->machine.ram[address];
}

static void run(console *c, int frames) {
    while (frames--)
        update(c);
}

// Writes the speed before each frame, as nesdoug's games do.
static int count_rows(console *c, const cartridge *game, int speed, int frames) {
    int rows = 0;
    for (int frame = 0, pitch = 0; frame < frames; frame++) {
        *song_speed(c) = speed;
        assert_in_range(update(c), 1, ct_worst_cycles(&game->build.costs));
        rows += c->heard[CT_PULSE1].pitch != pitch;
        pitch = c->heard[CT_PULSE1].pitch;
    }
    return rows;
}

static void a_written_speed_is_the_frames_for_a_row(void **state) {
    (void)state;
    static const char *const SONGS[] = {"C-3 00 | D-3 | E-3 | F-3",
                                        "C-3 00 . F07 | D-3 | E-3 .. . F05 | F-3"};
    enum { SECONDS = 12 };
    for (size_t i = 0; i < G_N_ELEMENTS(SONGS); i++) {
        g_autofree char *song = module_text("", 7, CT_PULSE1, SONGS[i]);
        g_auto(cartridge) game;
        build_game(&game, song, false, (ct_build_options){.region_choice = CT_REGION_AT_RUN_TIME});
        for (int speed = 4; speed <= 20; speed++) {
            console c;
            int rows = SECONDS * 60 / speed, slack = i ? 1 + rows / 25 : 1;
            start(&c, &game, FT_NTSC);
            assert_in_range(count_rows(&c, &game, speed, SECONDS * 60), rows - slack, rows + slack);
            start(&c, &game, FT_PAL);
            assert_in_range(count_rows(&c, &game, speed, SECONDS * 50), rows - slack, rows + slack);
        }
    }
}

static void a_speed_stops_at_double_and_0_or_bit_7_holds_the_note(void **state) {
    (void)state;
    g_autofree char *song = module_text("", 6, CT_PULSE1, "C-3 00 | D-3");
    g_auto(cartridge) game;
    build_game(&game, song, false, (ct_build_options){0});
    static const int CASES[][2] = {{1, 21}, {3, 21}, {0, 1}, {PAUSED | 6, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        console c;
        start(&c, &game, FT_NTSC);
        run(&c, 1);
        assert_int_equal(count_rows(&c, &game, CASES[i][0], 60), CASES[i][1]);
        assert_int_not_equal(c.heard[CT_PULSE1].level & 15, 0);
    }
}

static void the_song_and_the_calls_set_the_speed(void **state) {
    (void)state;
    g_autofree char *song = module_text("", 4, CT_PULSE1, "C-3 00 . Z01 | D-3 .. . F04 | E-3 .. . F09 | F-3");
    for (int has_effect = 0; has_effect <= 1; has_effect++) {
        g_auto(cartridge) game;
        build_game(&game, song, has_effect, (ct_build_options){.extras = CT_WITH_CUES});
        console c;
        start(&c, &game, FT_NTSC);
        assert_int_equal(*song_speed(&c), 6);
        *song_speed(&c) = 20; // the song's first row replaces this
        run(&c, 1);
        assert_int_equal(*song_speed(&c), 4);
        assert_int_equal(ask(&c, "ct_take_cue"), 1);

        *song_speed(&c) = 8;
        run(&c, 6);
        assert_int_equal(*song_speed(&c), 8);
        run(&c, 2); // an Fxx replaces the game's speed, even if the song's stays the same
        assert_int_equal(*song_speed(&c), 4);
        run(&c, 4);
        assert_int_equal(*song_speed(&c), 9);
        assert_int_equal(ask(&c, "ct_take_cue"), 0);

        call(&c, "FamiToneMusicPause", 1);
        assert_int_equal(*song_speed(&c), PAUSED | 9);
        call(&c, "FamiToneMusicPause", 0);
        assert_int_equal(*song_speed(&c), 9);
        call(&c, "FamiToneMusicPlay", 1); // there is no such song
        assert_int_equal(*song_speed(&c), 9);
        call(&c, "FamiToneMusicStop", 0);
        assert_int_equal(*song_speed(&c), 0);
        expect_silence(&c, 2);
    }
}

static void samples_have_their_priorities(void **state) {
    (void)state;
    g_autofree char *song = module_text(SAMPLES, 10, CT_DPCM, "| C-3 00 | | |");
    g_auto(cartridge) game;
    build_game(&game, song, false, (ct_build_options){0});
    console c;

    start(&c, &game, FT_NTSC);
    call(&c, "FamiToneSamplePlayM", KEY + 1); // which has no sample
    run(&c, 1);
    assert_false(c.apu.dpcm_running);
    call(&c, "FamiToneSamplePlayM", LOOP_KEY);
    run(&c, 1);
    assert_int_equal(c.heard[CT_DPCM].unit, LOOP_RATE);
    run(&c, 9); // the music's sample replaces it
    assert_int_equal(c.heard[CT_DPCM].unit, KEY_RATE);

    start(&c, &game, FT_NTSC);
    call(&c, "FamiToneSamplePlay", LOOP_KEY);
    run(&c, 1);
    assert_int_equal(c.heard[CT_DPCM].unit, LOOP_RATE);
    for (int frame = 1; frame < 20; frame++) {
        call(&c, "FamiToneSamplePlayM", KEY);
        run(&c, 1);
        assert_int_equal(c.heard[CT_DPCM].flags, 0);
    }
    call(&c, "FamiToneSampleStop", 0);
    assert_false(c.apu.dpcm_running);
    call(&c, "FamiToneSamplePlayM", LOOP_KEY);
    run(&c, 5);
    assert_true(c.apu.dpcm_running);
}

static void stopping_pausing_and_playing_cut_any_sample(void **state) {
    (void)state;
    static const struct {
        const char *name;
        int a;
    } CALLS[] = {{"FamiToneSampleStop", 0},
                 {"FamiToneMusicStop", 0},
                 {"FamiToneMusicPause", 1},
                 {"FamiToneMusicPlay", 0}};
    static const char *const STARTS[] = {NULL, "FamiToneSamplePlay", "FamiToneSamplePlayM"};
    g_autofree char *song = module_text(SAMPLES, 10, CT_DPCM, "| D-3 00 | | |");
    g_auto(cartridge) game;
    build_game(&game, song, false, (ct_build_options){0});
    for (size_t i = 0; i < G_N_ELEMENTS(CALLS); i++) {
        for (size_t by = 0; by < G_N_ELEMENTS(STARTS); by++) {
            console c;
            start(&c, &game, FT_NTSC);
            run(&c, 11);
            if (STARTS[by])
                call(&c, STARTS[by], LOOP_KEY);
            run(&c, 1);
            assert_true(c.apu.dpcm_running);
            call(&c, CALLS[i].name, CALLS[i].a);
            run(&c, 3);
            assert_false(c.apu.dpcm_running);
        }
    }
}

static void calls_keep_the_registers_that_the_original_keeps(void **state) {
    (void)state;
    static const struct {
        const char *name;
        int a;
        bool keeps_x, keeps_y;
    } CALLS[] = {{"FamiToneSfxPlay", 0, true, false},    {"FamiToneSfxPlay", 100, true, false},
                 {"FamiToneSampleStop", 0, true, true},  {"FamiToneMusicPause", 1, false, true},
                 {"FamiToneMusicPause", 0, false, true}, {"FamiToneMusicStop", 0, false, true}};
    enum { Y = 0xA7, CYCLE_LIMIT = 5000 };
    for (int kind = 0; kind < 3; kind++) {
        g_autofree char *song = module_text(kind == 2 ? SAMPLES : "", 10, CT_PULSE1, "C-3 00");
        g_auto(cartridge) game;
        build_game(&game, song, kind > 0, (ct_build_options){0});
        console c;
        start(&c, &game, FT_NTSC);
        ct_cpu6502 *cpu = &c.machine.cpu;
        for (size_t i = 0; i < G_N_ELEMENTS(CALLS); i++) {
            call(&c, "FamiToneSamplePlay", LOOP_KEY);
            run(&c, 1);
            cpu->a = CALLS[i].a;
            cpu->x = FT_SFX_CH1;
            cpu->y = Y;
            assert_true(ct_cpu6502_call(cpu, ct_nes_image_symbol(c.image, CALLS[i].name), CYCLE_LIMIT));
            assert_true(!CALLS[i].keeps_x || cpu->x == FT_SFX_CH1);
            assert_true(!CALLS[i].keeps_y || cpu->y == Y);
        }
        call(&c, "FamiToneSampleStop", 0);
        assert_int_not_equal(cpu->a, 0);
        assert_in_range(UINT8_MAX - cpu->lowest_s, 1, game.build.costs.stack_bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_written_speed_is_the_frames_for_a_row),
        cmocka_unit_test(a_speed_stops_at_double_and_0_or_bit_7_holds_the_note),
        cmocka_unit_test(the_song_and_the_calls_set_the_speed),
        cmocka_unit_test(samples_have_their_priorities),
        cmocka_unit_test(stopping_pausing_and_playing_cut_any_sample),
        cmocka_unit_test(calls_keep_the_registers_that_the_original_keeps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
