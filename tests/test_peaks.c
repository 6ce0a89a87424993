// The goals' aims for the NES's peak, and --max-cycles.
#include "console.h"

enum { ROWS = 48, FRAMES = 400 };

// All four voices start a note together, a tick after each has started another: no frame is left to read
// ahead.
static char *crowded_song(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    GString *text = g_string_new("MACRO 0 0 -1 -1 0 : 15 12 9 6 3\nINST2A03 0 0 -1 -1 -1 -1 \"\"\n");
    g_string_append_printf(text, "TRACK %d 1 150 \"crowded\"\nORDER 00 : 00 00 00 00 00\nPATTERN 00\n", ROWS);
    for (int row = 0; row < ROWS; row++) {
        g_string_append_printf(text, "ROW %02X", row);
        for (int voice = 0; voice < CT_APU_CHANNELS; voice++) {
            int note = g_rand_int_range(random, 0, 7), volume = g_rand_int_range(random, 8, 16);
            if (row % 6 > 1 || voice == CT_DPCM)
                g_string_append(text, " : ... .. . ...");
            else if (voice == CT_NOISE)
                g_string_append_printf(text, " : %d-# 00 %X ...", note, volume);
            else
                g_string_append_printf(text, " : %c-3 00 %X ...", 'A' + note, volume);
        }
        g_string_append_c(text, '\n');
    }
    return g_string_free(text, false);
}

static int rom_bytes(const cartridge *game) {
    return game->build.costs.driver_bytes + game->build.costs.data_bytes;
}

static void each_goal_meets_its_aim_with_notes_of_one_tick(void **state) {
    (void)state;
    g_autofree char *text = crowded_song();
    g_auto(cartridge) size, balanced, speed;
    cartridge_build(&size, text, NULL, (ct_build_options){.goal = CT_FOR_SIZE});
    cartridge_build(&balanced, text, NULL, (ct_build_options){.goal = CT_BALANCED});
    cartridge_build(&speed, text, NULL, (ct_build_options){.goal = CT_FOR_SPEED});
    assert_true(ct_worst_cycles(&size.build.costs) > 1200);
    assert_in_range(ct_worst_cycles(&balanced.build.costs), 1, 1000);
    assert_in_range(ct_worst_cycles(&speed.build.costs), 1, 700);
}

static int balanced_peak(const char *text) {
    g_auto(cartridge) game;
    cartridge_build(&game, text, NULL, (ct_build_options){0});
    return ct_worst_cycles(&game.build.costs);
}

// The silence is stored in pieces, and the last must be long enough for the voices to read the loop's jump
// ahead.
static void a_long_rest_before_the_loop_does_not_raise_the_peak(void **state) {
    (void)state;
    for (int rows = 126; rows <= 130; rows++) {
        g_autofree char *text = g_strdup_printf(
            "MACRO 0 0 -1 -1 0 : 12 10 8 6 4 0\nINST2A03 0 0 -1 -1 -1 -1 \"\"\n"
            "TRACK %d 2 150 \"gap\"\nORDER 00 : 00 00 00 00 00\nORDER 01 : 01 01 01 01 00\n"
            "PATTERN 00\nROW 00 : F-3 00 . ... : A-3 00 . ... : F-3 00 . ... : 8-# 00 . ... : ... .. . ...\n"
            "PATTERN 01\nROW 00 : --- .. . ... : --- .. . ... : --- .. . ... : --- .. . ... : ... .. . ...\n",
            rows);
        assert_in_range(balanced_peak(text), 1, 1000);
    }
}

// Each tick has a new note on every voice, and the pulses' notes restart a sweep.
static void notes_that_restart_the_hardware_are_tied_too(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) text = g_string_new("INST2A03 0 -1 -1 -1 -1 -1 \"\"\n");
    g_string_append_printf(text, "TRACK %d 1 150 \"sweeps\"\nORDER 00 : 00 00 00 00 00\nPATTERN 00\n", ROWS);
    for (int row = 0; row < ROWS; row++) {
        g_string_append_printf(text, "ROW %02X", row);
        for (int voice = CT_PULSE1; voice <= CT_TRIANGLE; voice++)
            g_string_append_printf(text, " : %c-3 00 %X %s", 'A' + g_rand_int_range(random, 0, 7),
                                   g_rand_int_range(random, 8, 16), voice == CT_TRIANGLE ? "..." : "H73");
        g_string_append_printf(text, " : %d-# 00 . ... : ... .. . ...\n", g_rand_int_range(random, 0, 7));
    }
    assert_in_range(balanced_peak(text->str), 1, 1000);
}

// Returns the messages.
static char *build_within(cartridge *game, const char *effects, int limit) {
    g_autofree char *text = crowded_song(), *value = g_strdup_printf("%d", limit);
    cartridge_load(game, text, effects);
    return try_build(&game->build, &game->soundtrack,
                     &(ct_build_options){.output = CT_OUTPUT_FOLDER, .own = {{"max-cycles", value}}});
}

// Returns the ROM's bytes.
static int expect_within(const char *effects, int limit) {
    g_auto(cartridge) game;
    g_autofree char *messages = build_within(&game, effects, limit);
    assert_string_equal(messages, "");
    assert_in_range(ct_worst_cycles(&game.build.costs), 1, limit);
    console c;
    power_on(&c, &game, CT_NTSC, 0xFF);
    call(&c, "ct_play", 0);
    for (int frame = 0; frame < FRAMES; frame++) {
        if (effects && frame % 7 == 0)
            call_x(&c, "ct_play_effect", 0, 0);
        assert_in_range(update(&c), 1, limit);
    }
    return rom_bytes(&game);
}

static void a_looser_limit_gives_a_smaller_build(void **state) {
    (void)state;
    g_autofree char *text = crowded_song();
    g_auto(cartridge) size;
    cartridge_build(&size, text, NULL, (ct_build_options){.output = CT_OUTPUT_FOLDER, .goal = CT_FOR_SIZE});
    int middling = expect_within(NULL, 1000);
    assert_int_equal(expect_within(NULL, 5000), rom_bytes(&size));
    assert_in_range(middling, rom_bytes(&size) + 1, expect_within(NULL, 700) - 1);
}

// Returns the least that the error names.
static int expect_refusal(const char *effects, int limit) {
    static const char before[] = "the least that one takes is ";
    g_auto(cartridge) game;
    g_autofree char *messages = build_within(&game, effects, limit);
    assert_contains(messages, before);
    return (int)g_ascii_strtoll(strstr(messages, before) + strlen(before), NULL, 10);
}

static void the_least_that_an_error_names_can_be_had_with_effects_too(void **state) {
    (void)state;
    g_autofree char *effect = module_text("", 2, CT_PULSE2, "C-5 00 | E-5 00");
    int least = expect_refusal(effect, 100);
    expect_within(effect, least);
    assert_int_equal(expect_refusal(effect, least - 1), least);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_goal_meets_its_aim_with_notes_of_one_tick),
        cmocka_unit_test(a_long_rest_before_the_loop_does_not_raise_the_peak),
        cmocka_unit_test(notes_that_restart_the_hardware_are_tied_too),
        cmocka_unit_test(a_looser_limit_gives_a_smaller_build),
        cmocka_unit_test(the_least_that_an_error_names_can_be_had_with_effects_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
