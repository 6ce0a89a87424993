// --with cues and --with pitch, on the assembled driver.
#include "atari_inputs.h"

#include "consoles/atari/atari.h"

static const ct_build_options CUES = {.extras = CT_WITH_CUES};
static const ct_build_options PITCH = {.extras = CT_WITH_PITCH};
static const ct_build_options BOTH = {.extras = CT_WITH_CUES | CT_WITH_PITCH,
                                      .own = {{CT_TIA_IF_IDLE, "on"}}};

// ---- Cues ----

// Starts the first song, and takes a cue after each `every` updates. Lists those that are not 0 as
// "frame:cue".
static void assert_cues(const char *songs, const ct_build_options *options, int frames, int every,
                        const char *wanted) {
    g_autofree char *text = g_strconcat(TIA_SCORE, songs, NULL);
    g_auto(tia_build) b = {0};
    must_tia_build(&b, text, options);
    assert_cycle_counts(program_of(&b));
    ct_tia_console console = ct_tia_new_console(program_of(&b));
    ct_machine_call(&console.base, CT_CALL_PLAY, 0, 0);
    g_autoptr(GString) taken = g_string_new(NULL);
    for (int frame = 0; frame < frames; frame++) {
        ct_tia_update(&console);
        if ((frame + 1) % every)
            continue;
        int cue = ct_tia_take_cue(&console).value;
        assert_int_equal(console.cpu.p >> 1 & 1, !cue); // the Z flag
        assert_int_equal(ct_tia_take_cue(&console).value, 0);
        if (cue)
            g_string_append_printf(taken, "%d:%d ", frame, cue);
    }
    assert_string_equal(g_strchomp(taken->str), wanted);
}

static const char CUED_SONG[] = "song A\nrows | ch0 | ch1\n3 cue=9 | 4 | 5\ntop:\n"
                                "4 cue=1 | 6 | 7\n4 cue=255 | |\n4 | 6 | 7\n4 | |\njump top\n";

static void each_cue_is_taken_once_in_its_own_frame(void **state) {
    (void)state;
    assert_cues(CUED_SONG, &CUES, 36, 1, "0:9 3:1 7:255 19:1 23:255 35:1");
    assert_cues(CUED_SONG, &CUES, 20, 10, "9:255 19:1");
}

static void cues_are_passed_in_silence(void **state) {
    (void)state;
    assert_cues("song A\nrows | ch0\n2 | 4\n5 | ---\n1 cue=7 |\n1 cue=7 |\n", &CUES, 30, 1, "7:7 8:7");
    assert_cues("song A\nrows | ch0\n2 | 4\ntop:\n1 cue=3 | ---\njump top\n", &CUES, 5, 1, "2:3 3:3 4:3");
}

static void cues_keep_their_time_on_pal(void **state) {
    (void)state;
    ct_build_options options = {.extras = CT_WITH_CUES, .region_choice = CT_REGION_GIVEN, .region = CT_PAL};
    assert_cues("song A\ntop:\nrows | ch0\n12 | 4\n18 cue=2 | 5\njump top\n", &options, 50, 1, "10:2 35:2");
}

static void cues_cost_nothing_unless_they_are_asked_for(void **state) {
    (void)state;
    g_autofree char *cued = g_strconcat(TIA_SCORE, CUED_SONG, NULL);
    g_autoptr(GRegex) cues = g_regex_new(" cue=\\d+", 0, 0, NULL);
    g_autofree char *plain = g_regex_replace_literal(cues, cued, -1, 0, "", 0, NULL);
    g_auto(tia_build) with = {0}, without = {0};
    must_tia_build(&with, cued, &(ct_build_options){0});
    must_tia_build(&without, plain, &(ct_build_options){0});
    assert_true(g_bytes_equal(program_of(&with)->rom, program_of(&without)->rom));
}

// ---- Pitch ----

enum { ENGINE, HORN, CRASH, TWIN };

// The engine is one long step at pitch 20, in a loop.
static const char EFFECTS[] =
    "effect Engine priority=1\ntop:\nrows | ch0\n200 | 20\n200 | 20 vol=9\njump top\n"
    "effect Horn priority=2\nrows | ch0\n3 | 7\n"
    "effect Crash priority=0\nrows | ch0\n3 | 9\n"
    "effect Twin priority=2\nrows | ch0 | ch1\n3 | 10 | 12\n";

static int pitch_of(const ct_tia_console *console, int channel) {
    return console->registers[CT_TIA_AUDF + channel] % CT_TIA_PITCHES;
}

static void build_effects(tia_build *b, bool with_song) {
    g_autofree char *text = g_strconcat(TIA_SCORE, with_song ? CUED_SONG : "", EFFECTS, NULL);
    must_tia_build(b, text, &PITCH);
    assert_cycle_counts(program_of(b));
}

static void every_bend_stays_in_range_and_within_the_peak(void **state) {
    (void)state;
    for (int with_song = 0; with_song <= 1; with_song++) {
        g_auto(tia_build) b = {0};
        build_effects(&b, with_song);
        ct_tia_console console = ct_tia_new_console(program_of(&b));
        if (with_song)
            ct_machine_call(&console.base, CT_CALL_PLAY, 0, 0);
        ct_tia_fire_bent_effect(&console, ENGINE, 0);
        ct_tia_fire_bent_effect(&console, ENGINE, 1);
        for (int bend = INT8_MIN; bend <= INT8_MAX; bend++) {
            ct_tia_set_bend(&console, 0, bend);
            ct_tia_set_bend(&console, 1, -1 - bend);
            assert_in_range(ct_slowest_cycles(ct_tia_update(&console)), 1, ct_worst_cycles(&b.build.costs));
            assert_int_equal(pitch_of(&console, 0), CLAMP(20 - bend, 0, 31));
            assert_int_equal(pitch_of(&console, 1), CLAMP(21 + bend, 0, 31));
        }
    }
}

static void only_the_effects_that_the_game_chooses_are_bent(void **state) {
    (void)state;
    g_auto(tia_build) b = {0};
    build_effects(&b, false);
    ct_tia_console console = ct_tia_new_console(program_of(&b));
    ct_tia_set_bend(&console, 0, -2);
    ct_tia_set_bend(&console, 1, 4);
    ct_tia_fire_bent_effect(&console, ENGINE, 1);
    assert_int_equal(pitch_of(&console, 1), 16);

    // A refused effect changes nothing, whether or not it would have been bent.
    ct_tia_fire_effect(&console, CRASH, 1);
    ct_tia_update(&console);
    assert_int_equal(pitch_of(&console, 1), 16);
    ct_tia_fire_effect(&console, HORN, 1);
    for (int frame = 0; frame < 3; frame++) {
        ct_tia_fire_bent_effect(&console, ENGINE, 1);
        ct_tia_update(&console);
        assert_int_equal(pitch_of(&console, 1), 7);
    }
    ct_tia_update(&console);
    assert_false(ct_tia_has_effect(&console, 1));
    ct_tia_fire_bent_effect(&console, ENGINE, 1);
    assert_int_equal(pitch_of(&console, 1), 16);

    ct_tia_fire_bent_effect(&console, TWIN, 0);
    assert_int_equal(pitch_of(&console, 0), 12);
    assert_int_equal(pitch_of(&console, 1), 8);
}

// ---- Both ----

// Gives some of the songs' rows a cue. The caller frees the result.
static char *add_cues(const char *score, guint32 seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_auto(GStrv) lines = g_strsplit(score, "\n", -1);
    GString *out = g_string_new(NULL);
    for (char **line = lines; *line; line++) {
        int digits = (int)strspn(*line, "0123456789");
        g_string_append_len(out, *line, digits);
        if (digits && !g_rand_int_range(random, 0, 4))
            g_string_append_printf(out, " cue=%d", g_rand_int_range(random, 1, 4));
        g_string_append_printf(out, "%s\n", *line + digits);
    }
    return g_string_free(out, false);
}

// A build compares every frame, cue and bend with the score, and with a model of the calls.
static const ct_tia_listing *build_with_both(tia_build *b, const char *score, guint32 seed) {
    g_autofree char *text = add_cues(score, seed);
    must_tia_build(b, text, &BOTH);
    assert_cycle_counts(program_of(b));
    return &program_of(b)->listing;
}

static void random_scores_pass_the_checks(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(8)) {
        tia_shape shape = {(int)(seed % 3), (int)(seed % 4) + (seed % 3 ? 0 : 1), 3, 4, seed % 2,
                           seed % 4 >= 2};
        g_autofree char *score = random_tia_score(seed, shape);
        g_auto(tia_build) b = {0};
        assert_true(ct_tia_has(build_with_both(&b, score, seed), "CUES"));
    }
}

static void a_cue_goes_with_a_pitch_that_has_its_own_code(void **state) {
    (void)state;
    g_autofree char *score = unrepeating_song(1, 500, 15);
    g_auto(tia_build) b = {0};
    const ct_tia_listing *listing = build_with_both(&b, score, 1);
    assert_true(ct_tia_has(listing, "INSTANTS") && ct_tia_has(listing, "CUED_NOTES"));
}

// Songs that branch, and the effects. Each note has 28 frames of an envelope of its own. The caller frees it.
static char *score_with_long_envelopes(int songs, int notes) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    GString *score = g_string_new(TIA_SCORE);
    for (int song = 0; song < songs; song++) {
        for (int note = 0; note < notes; note++) {
            g_string_append_printf(score, "\nenvelope e%d_%d", song, note);
            for (int frame = 0; frame < 28; frame++)
                g_string_append_printf(score, " %d", g_rand_int_range(random, 1, 16));
        }
        g_string_append_printf(score, "\nsong S%d\nentry top:\nrows | ch0\n 1 cue=9 |\n", song);
        for (int note = 0; note < notes; note++)
            g_string_append_printf(score, "28 | %d tone=%d shape=e%d_%d\n", note, 6 + song, song, note);
        g_string_append(score, "jump top\n");
    }
    return g_string_free(g_string_append(score, EFFECTS), false);
}

static void a_wide_pool_has_both(void **state) {
    (void)state;
    g_autofree char *score = score_with_long_envelopes(1, 12);
    g_auto(tia_build) b = {0};
    const ct_tia_listing *listing = build_with_both(&b, score, 1);
    assert_true(ct_tia_has(listing, "WIDE") && ct_tia_has(listing, "CUED_NOTES"));
}

// Each song has nearly a page of envelopes, so they get a player each.
static void several_players_have_both(void **state) {
    (void)state;
    g_autofree char *score = score_with_long_envelopes(2, 8);
    g_auto(tia_build) b = {0};
    const ct_tia_listing *listing = build_with_both(&b, score, 2);
    assert_true(ct_tia_has(listing, "PLAYERS") && ct_tia_has(listing, "LONG_STEPS"));
    assert_contains(listing->tables->str, "ct_p1_note_cues");
    assert_contains(listing->tables->str, "ct_p2_note_cues");
}

// Each fault replaces the first such opcode from the routine on.
static void a_broken_driver_fails_the_check(void **state) {
    (void)state;
    enum { STY = 0x84, LDY = 0xA4, SBC_X = 0xF5, ADC_X = 0x75 };
    static const struct {
        ct_tia_symbol routine;
        uint8_t opcode, replacement;
        const char *problem;
    } faults[] = {{CT_TIA_TAKE_CUE, STY, LDY, "wrong cue"}, {CT_TIA_LOAD, SBC_X, ADC_X, "should have"}};
    g_autofree char *text = g_strconcat(TIA_SCORE, CUED_SONG, EFFECTS, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_auto(tia_build) b = {0};
        must_tia_build(&b, text, &BOTH);
        const ct_tia_program *program = program_of(&b);
        uint8_t *at = (uint8_t *)g_bytes_get_data(program->rom, NULL) + program->symbols[faults[i].routine] -
                      CT_TIA_ROM_BASE;
        while (*at != faults[i].opcode)
            at += ct_cpu6502_describe(*at).bytes;
        *at = faults[i].replacement;
        g_auto(ct_diags) diags = {0};
        ct_diags_init(&diags);
        assert_false(ct_tia_verify(program, &b.soundtrack, &b.build.costs, &(int){0}, &diags));
        g_autofree char *messages = messages_of(&diags);
        assert_contains(messages, faults[i].problem);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_cue_is_taken_once_in_its_own_frame),
                                       cmocka_unit_test(cues_are_passed_in_silence),
                                       cmocka_unit_test(cues_keep_their_time_on_pal),
                                       cmocka_unit_test(cues_cost_nothing_unless_they_are_asked_for),
                                       cmocka_unit_test(every_bend_stays_in_range_and_within_the_peak),
                                       cmocka_unit_test(only_the_effects_that_the_game_chooses_are_bent),
                                       cmocka_unit_test(random_scores_pass_the_checks),
                                       cmocka_unit_test(a_cue_goes_with_a_pitch_that_has_its_own_code),
                                       cmocka_unit_test(a_wide_pool_has_both),
                                       cmocka_unit_test(several_players_have_both),
                                       cmocka_unit_test(a_broken_driver_fails_the_check)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
