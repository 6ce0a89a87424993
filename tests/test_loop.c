// Where songs loop, and what is said when a loop cannot be exact.
#include "support.h"

static void expect_loop(int speed, const char *cells, int frames, int loop_frames, const char *warning) {
    g_autofree char *text = module_text("", speed, CT_PULSE1, cells);
    g_auto(ct_soundtrack) soundtrack = {0};
    ct_soundtrack_init(&soundtrack);
    g_autofree char *messages = try_import(&soundtrack, text, strlen(text), CT_ENGINE_AUTO);
    if (warning)
        assert_contains(messages, warning);
    else
        assert_string_equal(messages, "");
    const ct_timeline *timeline = &ct_soundtrack_song(&soundtrack, 0)->timeline;
    assert_int_equal(ct_timeline_frames(timeline), frames);
    assert_int_equal(ct_timeline_loop_frames(timeline), loop_frames);
}

static void equal_passes_loop_at_the_start(void **state) {
    (void)state;
    expect_loop(2, "C-3 00 | D-3 00 | --- |", 8, 8, NULL);
}

static void a_skip_leaves_an_intro(void **state) {
    (void)state;
    expect_loop(2, "C-3 00 | D-3 00 | E-3 00 | ... .. . D02", 8, 4, NULL);
}

static void a_held_note_moves_the_loop_point(void **state) {
    (void)state;
    expect_loop(2, "| C-3 00 | | D-3 00", 10, 8, NULL);
}

static void a_lasting_change_makes_the_first_pass_an_intro(void **state) {
    (void)state;
    expect_loop(2, "C-3 00 | | | ... .. . F01", 11, 4, NULL);
}

static void a_vibrato_out_of_step_is_reported(void **state) {
    (void)state;
    expect_loop(5, "C-3 00 . 43F | |", 15, 15,
                "frame 00, row 00, pulse 1: the tracker plays this differently");
}

static void a_tempo_out_of_step_is_reported(void **state) {
    (void)state;
    expect_loop(1, "C-3 00 . F64 | |", 5, 5, "takes 5 ticks and its second 4");
}

// The first pass takes 561 ticks, and later ones 560.
static void a_second_pass_that_differs_in_timing_is_not_stored(void **state) {
    (void)state;
    g_autoptr(GString) cells = g_string_new("C-3 00 . F78");
    for (int row = 1; row < 64; row++)
        g_string_append(cells, row % 16 ? " |" : row == 32 ? " | E-3 00" : " | D-3 00");
    expect_loop(7, cells->str, 562, 561, NULL);
}

// The volume falls by a step in each pass, until the note is silent.
static void passes_that_vary_are_all_stored(void **state) {
    (void)state;
    expect_loop(4, "... .. 6 | C-3 00 . A02 | ... .. . A00 | --- .. . D01", 79, 12, NULL);
}

static void a_song_that_halts_has_no_loop(void **state) {
    (void)state;
    expect_loop(2, "C-3 00 | ... .. . C00 | D-3 00", 3, 0, NULL);
}

static void an_hour_without_repeating_is_refused(void **state) {
    (void)state;
    g_autoptr(GString) text = g_string_new("TRACK 256 31 32 \"endless\"\n");
    for (int order = 0; order < 256; order++)
        g_string_append_printf(text, "ORDER %02X : 00 00 00 00 00\n", order);
    g_auto(ct_soundtrack) soundtrack = {0};
    ct_soundtrack_init(&soundtrack);
    g_autofree char *messages = try_import(&soundtrack, text->str, text->len, CT_ENGINE_AUTO);
    assert_contains(messages, "error: song \"endless\" neither repeats nor ends within 60 minutes");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_passes_loop_at_the_start),
        cmocka_unit_test(a_skip_leaves_an_intro),
        cmocka_unit_test(a_held_note_moves_the_loop_point),
        cmocka_unit_test(a_lasting_change_makes_the_first_pass_an_intro),
        cmocka_unit_test(a_vibrato_out_of_step_is_reported),
        cmocka_unit_test(a_tempo_out_of_step_is_reported),
        cmocka_unit_test(a_second_pass_that_differs_in_timing_is_not_stored),
        cmocka_unit_test(passes_that_vary_are_all_stored),
        cmocka_unit_test(a_song_that_halts_has_no_loop),
        cmocka_unit_test(an_hour_without_repeating_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
