// VGMs in and out.
#include "console.h"
#include "nes_logs.h"

#include "build/log.h"

static void expect_message(const char *script, const char *wanted) {
    g_auto(ct_soundtrack) soundtrack;
    g_autofree char *messages = import_vgm_script(&soundtrack, script);
    assert_contains(messages, wanted);
}

#define NOTE "00=BF 01=08 02=FD 03=00 "

static void what_a_frame_cannot_hold_is_reported_with_its_time(void **state) {
    (void)state;
    expect_message("+44100 13=01 15=1F +151 15=0F 15=1F +584 00=B1 +735 00=B3 +735 66",
                   "0:01.00, DPCM, and wherever else: two samples start");
    expect_message(NOTE "+735 00=B1 +735 00=B3 +735 00=B7 +151 00=B2 +584 66",
                   "pulse 1, and wherever else: a register changes twice");
    expect_message(NOTE "50 90 +735 66", "error: the file also plays another chip");
    expect_message(NOTE "+735", "error: the file is cut short");
    expect_message(NOTE "25 66", "$25 is no VGM command");
}

static void a_chip_counts_only_if_it_sounds(void **state) {
    (void)state;
    // Each chip is set up in silence, and then sounds.
    static const char *const CHIPS[][3] = {{"51 0E 1F 51 20 0F 51 30 10", "51 20 1F", "the YM2413 (FM)"},
                                           {"51 0E 20", "51 0E 21", "the YM2413 (FM)"},
                                           {"52 28 00 53 B4 C0 52 2A 80", "52 28 F0", "the YM2612 (FM)"},
                                           {"30 90 30 9F 30 85 30 10 3F FF", "30 B7", "a second SN76489"},
                                           {"A0 07 38 A0 08 00", "A0 08 0F", "the AY-3-8910"},

                                           {"95=1F 80=30 82=FD 83=00", "80=3F", "a second 2A03"},
                                           {"90 00 02 00 2A", "95 00 00 00 00", "the YM2612's samples"}};
    for (size_t i = 0; i < G_N_ELEMENTS(CHIPS); i++) {
        g_autofree char *idle = g_strdup_printf(NOTE "%s +735 66", CHIPS[i][0]);
        g_autofree char *sounding = g_strdup_printf(NOTE "%s +735 %s +735 66", CHIPS[i][0], CHIPS[i][1]);
        g_autofree char *wanted = g_strdup_printf("error: the file also plays %s, whose", CHIPS[i][2]);
        g_auto(ct_soundtrack) soundtrack;
        g_autofree char *messages = import_vgm_script(&soundtrack, idle);
        assert_string_equal(messages, "");
        expect_message(sounding, wanted);
    }
    g_auto(ct_soundtrack) soundtrack;
    ct_soundtrack_init(&soundtrack);
    g_autofree char *messages = import_case(&soundtrack, "sms/idle-fm.vgm", (ct_import_options){0});
    assert_string_equal(messages, "");
}

// Gives the header one more field, and returns the messages.
static char *import_with_chip(ct_soundtrack *soundtrack, int clock_at, uint32_t clock, const char *script) {
    g_autoptr(GByteArray) vgm = add_to_vgm(new_nes_vgm(), script);
    set_vgm_field(vgm, clock_at, clock);
    ct_soundtrack_init(soundtrack);
    return try_import(soundtrack, vgm->data, vgm->len, CT_ENGINE_AUTO);
}

static void chips_beside_the_2a03_play_on_its_expansions(void **state) {
    (void)state;
    static const struct {
        int clock_at;
        uint32_t clock;
        const char *script, *chip;
        int pitch;
    } CASES[] = {{0x84, 0x80000000U | 1789773, "29=80 40=3F 29=00 20=A0 22=10 23=01", "fds", 0x110},
                 {0x74, 894886, "A0 07 3E A0 00 80 A0 08 0F", "5b", 0x80},
                 {0x74, 1789773, "A0 07 3E A0 00 80 A0 08 0F", "5b", 0x40},
                 {0x10, 0x80000000U | 3579545, "51 30 30 51 10 80 51 20 18", "vrc7", 0x880},
                 {0x10, 2 * 3579545, "51 10 40 51 20 18", "vrc7", 0x880}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_auto(ct_soundtrack) soundtrack;
        g_autofree char *script = g_strconcat(CASES[i].script, " +735 +735 66", NULL);
        g_autofree char *messages = import_with_chip(&soundtrack, CASES[i].clock_at, CASES[i].clock, script);
        assert_string_equal(messages, "");
        const ct_song *song = ct_soundtrack_song(&soundtrack, 0);
        assert_int_equal(song->chip_count, 2);
        assert_contains(song->chips[1]->kind->key, CASES[i].chip);
        assert_int_equal(ct_timeline_cell(&song->timeline, 0, CT_APU_VOICES)->pitch, CASES[i].pitch);
    }
    g_auto(ct_soundtrack) soundtrack;
    g_autofree char *messages = import_with_chip(&soundtrack, 0x10, 3579545, "51 30 30 51 20 18 +735 66");
    assert_contains(messages, "lacks the YM2413's built-in patches");
}

static void a_loop_without_a_length_loops_a_song_but_not_an_effect(void **state) {
    (void)state;
    for (int as_effect = 0; as_effect <= 1; as_effect++) {
        g_auto(ct_soundtrack) soundtrack;
        ct_soundtrack_init(&soundtrack);
        g_autofree char *messages = import_case(&soundtrack, "sms/loop-without-length.vgm",
                                                (ct_import_options){.as_effects = as_effect});
        assert_string_equal(messages, "");
        assert_int_equal(ct_soundtrack_track(&soundtrack, 0)->timeline.loops, !as_effect);
    }
}

static void a_period_that_the_sweep_unit_steps_is_followed(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack;
    g_autofree char *messages = import_vgm_script(
        &soundtrack,
        NOTE "+735 17=40 02=FF 01=87 17=C0 01=08 02=03 +735 17=40 02=00 01=8F 17=C0 01=08 02=FE +735 66");
    const ct_timeline *timeline = &ct_soundtrack_song(&soundtrack, 0)->timeline;
    assert_string_equal(messages, "");
    assert_int_equal(ct_timeline_cell(timeline, 1, CT_PULSE1)->pitch, 0x103);
    assert_int_equal(ct_timeline_cell(timeline, 2, CT_PULSE1)->pitch, 0x0FE);
}

// Each log has a new volume in each of 300 frames.
static void the_rate_is_found_and_a_real_consoles_does_not_drift(void **state) {
    (void)state;
    static const double CASES[][3] = {{60, 0, 60}, {50, 0, 50},   {120, 0, 120},
                                      {64, 0, 64}, {47.3, 0, 47}, {60.0988, 90, 60}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(GString) script = g_string_new(NOTE);
        for (int frame = 0, now = 0; frame < 300; frame++) {
            int next = (int)((frame + 1) * 44100 / CASES[i][0] + CASES[i][1] * (frame * 7 % 5) / 4);
            g_string_append_printf(script, "00=B%X +%d ", 1 + frame % 15, next - now);
            now = next;
        }
        g_auto(ct_soundtrack) soundtrack;
        g_autofree char *messages = import_vgm_script(&soundtrack, g_string_append(script, "66")->str);
        assert_string_equal(messages, "");
        assert_int_equal(soundtrack.rate_hz, (int)CASES[i][2]);
        assert_true(fabs(ct_apu_frame_us(&soundtrack) * CASES[i][0] / 1e6 - 1) < 0.002);
        for (int frame = 0; frame < 300; frame++)
            assert_int_equal(
                ct_timeline_cell(&ct_soundtrack_song(&soundtrack, 0)->timeline, frame, CT_PULSE1)->level,
                0xB1 + frame % 15);
    }
}

static void any_writes_build_and_make_a_score(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(60)) {
        g_autoptr(GByteArray) vgm = random_nes_vgm(seed, 100);
        g_auto(cartridge) game;
        print_message("seed %u\n", seed);
        cartridge_load(&game, NULL, NULL);
        g_free(try_import(&game.soundtrack, vgm->data, vgm->len, CT_ENGINE_AUTO));
        assert_survives_as_score(&game.soundtrack);
        build_for(&game.build, &game.soundtrack, seed % 3);
    }
}

// The build's own checks play each track, and then all of them as a game would.
static void any_writes_build_together_as_a_game(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(24)) {
        g_auto(cartridge) game;
        print_message("seed %u\n", seed);
        cartridge_load(&game, NULL, NULL);
        for (guint32 track = 0; track < 4; track++) {
            g_autoptr(GByteArray) vgm = random_nes_vgm(4 * seed + track, track < 2 ? 80 : 12);
            import_bytes(&game.soundtrack, vgm->data, vgm->len,
                         (ct_import_options){.as_effects = track >= 2});
        }
        ct_build_options options = {
            .output = CT_OUTPUT_FOLDER, .goal = seed % 3, .extras = (int)(seed / 2 % 4)};
        options.region_choice = seed / 3 % 3;
        options.region = options.region_choice == CT_REGION_GIVEN ? CT_PAL + seed % 2 : CT_NTSC;
        options.bank_bytes = seed % 5 ? 0 : CT_MIN_BANK_BYTES;
        options.zero_page_bytes = seed % 7 ? 0 : CT_LEAST_ZERO_PAGE;
        build_with(&game.build, &game.soundtrack, &options);
    }
}

static void a_damaged_file_is_refused_or_built(void **state) {
    (void)state;
    g_autoptr(GByteArray) vgm = add_to_vgm(new_nes_vgm(), "67 66 C2 04 00 00 00 00 C0 12 34 " NOTE
                                                          "15=1F +735 loop 00=B2 62 02=10 7F 63 66");
    FOR_EACH_SEED (seed, seed_count(200)) {
        g_autoptr(GByteArray) broken = damaged(vgm->data, vgm->len, seed);
        survive(broken->data, broken->len);
    }
}

static void a_module_sounds_the_same_through_a_vgm(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(12)) {
        g_autofree char *text = random_module(seed, (random_shape){false, 1, 2, (int)seed % 3, 300});
        g_auto(cartridge) game, again;
        g_auto(ct_diags) diags = {0};
        ct_diags_init(&diags);
        cartridge_build(&game, text, NULL, (ct_build_options){.output = CT_OUTPUT_LOG});
        g_autoptr(GBytes) vgm = ct_make_log(&ct_nes_target, &game.build, &game.soundtrack,
                                            &(ct_take_options){.loops = 1}, seed % 2, &diags);
        cartridge_load(&again, NULL, NULL);
        g_free(try_import(&again.soundtrack, g_bytes_get_data(vgm, NULL), g_bytes_get_size(vgm),
                          CT_ENGINE_AUTO));
        assert_string_equal(ct_soundtrack_song(&again.soundtrack, 0)->name, "random");
        build_for(&again.build, &again.soundtrack, CT_BALANCED);
        console c;
        power_on(&c, &again, CT_NTSC, 0);
        call(&c, "ct_play", 0);
        const ct_timeline *original = &ct_soundtrack_song(&game.soundtrack, 0)->timeline;
        for (int elapsed = 0; elapsed < 4 * ct_timeline_frames(original); elapsed++) {
            update(&c);
            for (int voice = 0; voice < CT_APU_TONES; voice++)
                assert_heard(&c, voice,
                             ct_timeline_cell(original, ct_timeline_frame_at(original, elapsed), voice));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_a_frame_cannot_hold_is_reported_with_its_time),
        cmocka_unit_test(a_chip_counts_only_if_it_sounds),
        cmocka_unit_test(chips_beside_the_2a03_play_on_its_expansions),
        cmocka_unit_test(a_loop_without_a_length_loops_a_song_but_not_an_effect),
        cmocka_unit_test(a_period_that_the_sweep_unit_steps_is_followed),
        cmocka_unit_test(the_rate_is_found_and_a_real_consoles_does_not_drift),
        cmocka_unit_test(any_writes_build_and_make_a_score),
        cmocka_unit_test(any_writes_build_together_as_a_game),
        cmocka_unit_test(a_damaged_file_is_refused_or_built),
        cmocka_unit_test(a_module_sounds_the_same_through_a_vgm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
