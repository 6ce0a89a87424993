// The calls of FamiStudio's engine, each against what that engine's manual and source say of it.
#include "console.h"

enum { PAL, NTSC };
enum { CH0 = 0, CH1 = 15, CH3 = 45 };
enum { SONGS = 3, HISS = 0, BEEP, HUM }; // the effects, which follow the songs among the tracks
enum { SAMPLE = 21, SAMPLE_RATE = 9, ROM_ADDRESS = 0xA002, Z_FLAG = 0x02, CYCLE_LIMIT = 100000 };

// Builds that the tests share: with effects, a sample, a volume and all regions; and with songs alone.
static cartridge full, plain;

static void add_track(cartridge *game, bool as_effect, const char *header, int voice, const char *cells) {
    g_autofree char *text = module_text(header, 10, voice, cells);
    import_more(&game->soundtrack, text, (ct_import_options){.as_effects = as_effect});
}

static void add_songs(cartridge *game) {
    cartridge_load(game, NULL, NULL);
    add_track(game, false, "", CT_PULSE1, "C-3 00 . 484 | E-3");
    add_track(game, false, "", CT_PULSE1, "G-3 00 8");
    add_track(game, false, "", CT_PULSE1, "C-4 00 4");
}

// Adds an effect that loops a sample whose bytes are all `fill`.
static void add_sample(cartridge *game, const char *name, int bytes, int fill) {
    g_autoptr(GString) header = g_string_new(NULL);
    g_string_printf(header, "DPCMDEF 0 %d \"s\"\nDPCM :", bytes);
    for (int i = 0; i < bytes; i++)
        g_string_append_printf(header, " %02X", fill);
    g_string_append_printf(header, "\nKEYDPCM 0 3 0 0 %d 1 0 -1", SAMPLE_RATE);
    add_track(game, true, header->str, CT_DPCM, "C-3 00 | | |");
    ct_song *effect = game->soundtrack.effects->pdata[game->soundtrack.effects->len - 1];
    g_free(effect->name);
    effect->name = g_strdup(name);
}

static void build(cartridge *game, ct_build_options options) {
    options.output = CT_OUTPUT_FOLDER;
    options.compat = CT_LIKE_FAMISTUDIO;
    build_with(&game->build, &game->soundtrack, &options);
}

static int build_cartridges(void **state) {
    (void)state;
    add_songs(&plain);
    build(&plain, (ct_build_options){0});
    add_songs(&full);
    add_sample(&full, "Sample 21", 17, 0x55); // first, and yet it takes no effect's number
    add_track(&full, true, "", CT_NOISE, "5-# 00 | | |");
    add_track(&full, true, "", CT_PULSE2, "A-4 00 | | |");
    add_track(&full, true, "", CT_PULSE2, "A-3 00 7 | | |");
    build(&full, (ct_build_options){.region_choice = CT_REGION_AT_RUN_TIME, .extras = CT_WITH_VOLUME});
    return 0;
}

static int clear_cartridges(void **state) {
    (void)state;
    cartridge_clear(&full);
    cartridge_clear(&plain);
    return 0;
}

// Calls a routine with all three registers given; X is the low byte of `xy`.
static void call_xy(console *c, const char *routine, int a, int xy) {
    ct_cpu6502 *cpu = &c->machine.cpu;
    cpu->a = a;
    cpu->x = xy & 0xFF;
    cpu->y = xy >> 8;
    assert_true(ct_cpu6502_call(cpu, ct_nes_image_symbol(c->image, routine), CYCLE_LIMIT));
    assert_int_equal(c->machine.stray_address, -1);
}

// Powers on with `ram` in every byte, and with no call of the driver's own.
static void power_on_bare(console *c, const cartridge *game, uint8_t ram) {
    power_on(c, game, CT_NTSC, ram);
    memset(c->machine.ram, ram, sizeof c->machine.ram);
}

static void start(console *c, const cartridge *game) {
    power_on_bare(c, game, 0xFF);
    call_xy(c, "famistudio_init", NTSC, 0);
    call_xy(c, "famistudio_sfx_init", 0, 0);
}

static void expect_effect(console *c, int effect, int voice) {
    update(c);
    assert_heard(c, voice, cell_of(c, SONGS + effect, 0, voice));
    assert_int_not_equal(c->heard[voice].level, 0);
}

static void init_takes_0_for_pal_and_anything_else_for_ntsc(void **state) {
    (void)state;
    static const int CASES[][2] = {{PAL, 92}, {NTSC, 100}, {2, 100}, {0xFF, 100}}; // and the period, in %
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        console c;
        power_on_bare(&c, &full, 0xA5);
        call_xy(&c, "famistudio_init", CASES[i][0], 0);
        call(&c, "famistudio_music_play", 1);
        update(&c);
        assert_int_equal(c.heard[CT_PULSE1].pitch * 100 / cell_of(&c, 1, 0, CT_PULSE1)->pitch, CASES[i][1]);
    }
}

static void init_silences_the_chip_and_chooses_the_songs(void **state) {
    (void)state;
    static const int CASES[][3] = {
        {0, 2, 2}, {1, 0, 1}, {1, 1, 2}, {ROM_ADDRESS, 1, 1}}; // label, song, track
    const cartridge *games[] = {&full, &plain};
    for (size_t game = 0; game < G_N_ELEMENTS(games); game++) {
        console c;
        start(&c, games[game]);
        for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
            call_xy(&c, "famistudio_init", NTSC, CASES[i][0]);
            expect_silence(&c, 2);
            call(&c, "famistudio_music_play", CASES[i][1]);
            expect_song(&c, CASES[i][2], 0, 5);
        }
    }
}

static void play_everything(console *c) {
    call(c, "famistudio_music_play", 0);
    call_x(c, "famistudio_sfx_play", BEEP, CH0);
    call(c, "famistudio_sfx_sample_play", SAMPLE);
    call_x(c, "ct_fade", 3, 1);
    update(c);
}

static void an_nmi_may_update_during_init(void **state) {
    (void)state;
    console c;
    start(&c, &full);
    for (int steps = 1, interrupted = true; interrupted; steps++) {
        play_everything(&c);
        interrupted = call_interrupted(&c, "famistudio_init", NTSC, 0, steps);
        update(&c); // the interrupting update may have been heard
        expect_silence(&c, 1);
        assert_false(c.apu.dpcm_running);
        call(&c, "famistudio_music_play", 0);
        expect_song(&c, 0, 0, 2);
    }
}

typedef struct {
    console *console;
    int updates, most_cycles; // of the updates since the CPU reached ct_init
} init_watch;

static void update_within_ct_init(void *context, uint16_t address) {
    init_watch *watch = context;
    ct_cpu6502 *cpu = &watch->console->machine.cpu, saved = *cpu;
    if (!watch->updates && address != ct_nes_image_symbol(watch->console->image, "ct_init"))
        return;
    cpu->watcher = (ct_watcher){0};
    int cycles = call(watch->console, "famistudio_update", 0);
    watch->most_cycles = MAX(watch->most_cycles, cycles);
    watch->updates++;
    *cpu = saved;
}

static void an_update_is_idle_while_init_clears_the_variables(void **state) {
    (void)state;
    console c;
    start(&c, &full);
    int idle_cycles = update(&c);
    play_everything(&c);
    init_watch watch = {.console = &c};
    c.machine.cpu.watcher = (ct_watcher){update_within_ct_init, &watch};
    call_xy(&c, "famistudio_init", NTSC, 0);
    assert_int_not_equal(watch.updates, 0);
    assert_int_equal(watch.most_cycles, idle_cycles);
}

static void update_is_the_drivers_own(void **state) {
    (void)state;
    const ct_nes_image *image = full.build.program;
    assert_int_equal(ct_nes_image_symbol(image, "famistudio_update"), image->program.play);
}

static void a_song_past_the_last_is_ignored(void **state) {
    (void)state;
    console c;
    start(&c, &full);
    call_xy(&c, "famistudio_init", NTSC, 1);
    call(&c, "famistudio_music_play", 0);
    call(&c, "famistudio_sfx_sample_play", SAMPLE);
    call(&c, "famistudio_music_play", 2);
    call(&c, "famistudio_music_play", 0xFF); // 1 + 255 must not come round to song 0
    expect_song(&c, 1, 0, 5);
    assert_true(c.apu.dpcm_running);
}

static void pause_and_stop_silence_the_song_and_keep_y(void **state) {
    (void)state;
    const cartridge *games[] = {&full, &plain};
    for (size_t game = 0; game < G_N_ELEMENTS(games); game++) {
        console c;
        start(&c, games[game]);
        call(&c, "famistudio_music_play", 0);
        expect_song(&c, 0, 0, 8);
        call_xy(&c, "famistudio_music_pause", 0x80, 0x5A00);
        assert_int_equal(c.machine.cpu.y, 0x5A);
        expect_silence(&c, 3);
        call_xy(&c, "famistudio_music_pause", 0, 0x5B00);
        assert_int_equal(c.machine.cpu.y, 0x5B);
        expect_song(&c, 0, 8, 14);
        call(&c, "famistudio_music_pause", 1);
        call(&c, "famistudio_music_play", 0); // which ends the pause
        expect_song(&c, 0, 0, 3);
        call_xy(&c, "famistudio_music_stop", 0, 0x5C00);
        assert_int_equal(c.machine.cpu.y, 0x5C);
        call(&c, "famistudio_music_pause", 0);
        expect_silence(&c, 3);
    }
}

static void sfx_play_keeps_x_and_clears_z(void **state) {
    (void)state;
    const cartridge *games[] = {&full, &plain};
    for (size_t game = 0; game < G_N_ELEMENTS(games); game++) {
        console c;
        start(&c, games[game]);
        for (int stream = CH0; stream <= CH3; stream += CH1) {
            call_x(&c, "famistudio_sfx_play", BEEP, stream);
            assert_int_equal(c.machine.cpu.x, stream);
            assert_false(c.machine.cpu.p & Z_FLAG);
        }
    }
}

static void an_effect_replaces_that_of_its_stream_and_no_other(void **state) {
    (void)state;
    console c;
    start(&c, &full);
    call_x(&c, "famistudio_sfx_play", HISS, CH1);
    call_x(&c, "famistudio_sfx_play", BEEP, CH0);
    expect_effect(&c, HISS, CT_NOISE);
    expect_effect(&c, BEEP, CT_PULSE2);
    call_x(&c, "famistudio_sfx_play", HUM, CH1);
    expect_effect(&c, HUM, CT_PULSE2);
    assert_int_equal(c.heard[CT_NOISE].level, 0);
    call_x(&c, "famistudio_sfx_play", BEEP, CH0); // the higher stream keeps the channel
    expect_effect(&c, HUM, CT_PULSE2);
    assert_in_range(UINT8_MAX - c.machine.cpu.lowest_s, 1, full.build.costs.stack_bytes);
}

static void sfx_init_stops_every_stream_and_chooses_the_effects(void **state) {
    (void)state;
    console c;
    start(&c, &full);
    call_x(&c, "famistudio_sfx_play", HISS, CH0);
    call_x(&c, "famistudio_sfx_play", BEEP, CH3);
    call(&c, "famistudio_sfx_sample_play", SAMPLE);
    update(&c);
    call_xy(&c, "famistudio_sfx_init", 0, BEEP);
    expect_silence(&c, 2);
    assert_true(c.apu.dpcm_running);
    call_xy(&c, "famistudio_init", NTSC, 0); // the choice outlasts this
    call_x(&c, "famistudio_sfx_play", 1, CH0);
    expect_effect(&c, HUM, CT_PULSE2);
    call_xy(&c, "famistudio_sfx_init", 0, ROM_ADDRESS);
    call_x(&c, "famistudio_sfx_play", 0, CH0);
    expect_effect(&c, HISS, CT_NOISE);
}

static void sfx_init_may_come_before_init(void **state) {
    (void)state;
    for (int ram = 0; ram <= UINT8_MAX; ram += CH1) {
        console c;
        power_on_bare(&c, &full, ram);
        call_xy(&c, "famistudio_sfx_init", 0, BEEP);
        call_xy(&c, "famistudio_init", NTSC, 0);
        call_x(&c, "famistudio_sfx_play", 0, CH0);
        expect_effect(&c, BEEP, CT_PULSE2);
    }
}

static void the_musics_calls_end_a_sample_but_no_stream(void **state) {
    (void)state;
    static const struct {
        const char *routine;
        int a;
        bool sample_goes_on;
    } CASES[] = {{"famistudio_music_stop", 0, false},
                 {"famistudio_music_play", 1, false},
                 {"famistudio_music_pause", 1, false},
                 {"famistudio_music_pause", 0, true}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        console c;
        start(&c, &full);
        call(&c, "famistudio_sfx_sample_play", SAMPLE + 1);
        update(&c);
        assert_false(c.apu.dpcm_running);
        call(&c, "famistudio_sfx_sample_play", SAMPLE);
        call_x(&c, "famistudio_sfx_play", HISS, CH0);
        update(&c);
        assert_int_equal(c.heard[CT_DPCM].unit, CT_DPCM_LOOPS | SAMPLE_RATE);
        call(&c, CASES[i].routine, CASES[i].a);
        expect_effect(&c, HISS, CT_NOISE);
        assert_int_equal(c.apu.dpcm_running, CASES[i].sample_goes_on);
    }
}

// The song holds a note. One effect's period has the same high byte as that, and the other's is 1 less.
static void an_effect_takes_a_smooth_pulse_without_a_click(void **state) {
    (void)state;
    g_auto(cartridge) game;
    cartridge_load(&game,
                   "tune 1\ncounter vibrato=smooth\nsong Held\nrows | pulse1\n20 | C-3\n"
                   "effect Near\nrows | pulse1\n1 | C-4\neffect Same\nrows | pulse1\n1 | D-3\n",
                   NULL);
    build(&game, (ct_build_options){0});
    console c;
    start(&c, &game);
    call(&c, "famistudio_music_play", 0);
    expect_song(&c, 0, 0, 2);
    for (int effect = 0; effect < 2; effect++) {
        call_x(&c, "famistudio_sfx_play", effect, CH0);
        for (int frame = 0; frame < 10; frame++) {
            assert_in_range(update(&c), 1, ct_worst_cycles(&game.build.costs));
            assert_false(c.heard[CT_PULSE1].flags & CT_RESTART);
            if (frame == 0)
                assert_heard(&c, CT_PULSE1, cell_of(&c, 1 + effect, 0, CT_PULSE1));
        }
    }
}

static void only_a_songs_own_end_moves_the_dpcms_level(void **state) {
    (void)state;
    static const char *const ROUTINES[] = {"famistudio_music_play", "famistudio_music_stop",
                                           "famistudio_init"};
    for (int extras = 0; extras <= CT_WITH_VOLUME;
         extras += CT_WITH_VOLUME) { // without a mixer, and with one
        g_auto(cartridge) game;
        cartridge_load(&game,
                       "tune 1\nsample hum 55\nsong Plain\nrows | pulse1\n20 | C-3\n"
                       "song Loaded\nspeed 1\nrows | dpcm\n3 | hum load=60\n",
                       NULL);
        build(&game, (ct_build_options){.extras = extras});
        console c;
        start(&c, &game);
        for (size_t i = 0; i < G_N_ELEMENTS(ROUTINES); i++) {
            call(&c, "famistudio_music_play", 1);
            update(&c);
            assert_int_equal(c.heard[CT_DPCM].level, 60);
            call_xy(&c, ROUTINES[i], 0, 0);
            update(&c);
            assert_false(c.heard[CT_DPCM].flags & CT_LOAD);
        }
        call(&c, "famistudio_music_play", 1);
        expect_silence(&c, 4);
        assert_true(c.heard[CT_DPCM].flags & CT_LOAD);
    }
}

typedef struct {
    const console *console;
    int callback, bank;
} bank_watch;

static void note_bank(void *context, uint16_t address) {
    (void)address;
    bank_watch *watch = context;
    if (watch->console->machine.cpu.pc == watch->callback)
        watch->bank = watch->console->machine.cpu.a;
}

static void the_callback_maps_a_samples_bank_before_it_starts(void **state) {
    (void)state;
    enum { SAMPLES = 3 };
    g_auto(cartridge) game;
    cartridge_load(&game, NULL, NULL);
    for (int number = 1; number <= SAMPLES; number++) {
        g_autofree char *name = g_strdup_printf("sample_%02d", number);
        add_sample(&game, name, CT_DPCM_MAX_BYTES, number);
    }
    build(&game, (ct_build_options){.bank_bytes = 4096});
    console c;
    start(&c, &game);
    bank_watch watch = {&c, ct_nes_image_symbol(c.image, "famistudio_dpcm_bank_callback"), -1};
    c.machine.cpu.watcher = (ct_watcher){note_bank, &watch};
    for (int number = 1; number <= SAMPLES; number++) {
        call(&c, "famistudio_sfx_sample_play", number);
        update(&c);
        assert_true(c.apu.dpcm_running);
        assert_in_range(watch.bank, 0, SAMPLES - 1);
        assert_int_equal(c.image->samples.bytes->data[(size_t)watch.bank * 4096], number);
    }
}

static void a_samples_name_must_have_a_number_of_its_own(void **state) {
    (void)state;
    static const char *const CASES[][2] = {{"SAMPLE-007", "are both sample 7"},
                                           {"Sample 0", "takes 1 to 255"},
                                           {"Sample 256", "takes 1 to 255"}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_auto(cartridge) game;
        cartridge_load(&game, NULL, NULL);
        add_sample(&game, "Sample 7", 1, 0x55);
        add_sample(&game, "Sample 7 again", 1, 0x55); // an ordinary effect
        add_sample(&game, CASES[i][0], 1, 0x55);
        ct_build_options options = {.output = CT_OUTPUT_FOLDER, .compat = CT_LIKE_FAMISTUDIO};
        g_autofree char *messages = try_build(&game.build, &game.soundtrack, &options);
        assert_contains(messages, CASES[i][0]);
        assert_contains(messages, CASES[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(init_takes_0_for_pal_and_anything_else_for_ntsc),
        cmocka_unit_test(init_silences_the_chip_and_chooses_the_songs),
        cmocka_unit_test(an_nmi_may_update_during_init),
        cmocka_unit_test(an_update_is_idle_while_init_clears_the_variables),
        cmocka_unit_test(update_is_the_drivers_own),
        cmocka_unit_test(a_song_past_the_last_is_ignored),
        cmocka_unit_test(pause_and_stop_silence_the_song_and_keep_y),
        cmocka_unit_test(sfx_play_keeps_x_and_clears_z),
        cmocka_unit_test(an_effect_replaces_that_of_its_stream_and_no_other),
        cmocka_unit_test(sfx_init_stops_every_stream_and_chooses_the_effects),
        cmocka_unit_test(sfx_init_may_come_before_init),
        cmocka_unit_test(the_musics_calls_end_a_sample_but_no_stream),
        cmocka_unit_test(an_effect_takes_a_smooth_pulse_without_a_click),
        cmocka_unit_test(only_a_songs_own_end_moves_the_dpcms_level),
        cmocka_unit_test(the_callback_maps_a_samples_bank_before_it_starts),
        cmocka_unit_test(a_samples_name_must_have_a_number_of_its_own),
    };
    return cmocka_run_group_tests(tests, build_cartridges, clear_cartridges);
}
