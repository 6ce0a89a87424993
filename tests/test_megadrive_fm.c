// FM songs and effects on the Mega Drive. A build verifies every track and plays a game, so most of what is
// tested here is that it succeeds.
#include "megadrive_game.h"

#include "consoles/megadrive/fm/verify.h"

static const char PATCHES[] =
    "tune 1\nconsole md\n"
    "patch soft alg=4 fb=2\n op1 tl=30 dr=9\n op2 tl=4 rr=7\n op4 dr=5 rr=6\n"
    "patch hard alg=0 fb=7 fms=3\n op1 mul=5 tl=10\n op4 dr=11 sl=4 rr=15\n"
    "patch wide alg=7\n op1 tl=9 rr=12\n op2 mul=2 tl=90 rr=12\n op3 mul=3 tl=3 rr=12\n"
    " op4 rr=12\n";
static const int EVERY_EXTRA = CT_WITH_VOLUME | CT_WITH_MUTE | CT_WITH_CUES | CT_WITH_TEMPO;

static void build_score(game *g, const char *text) {
    g_autofree char *score = g_strconcat(PATCHES, text, NULL);
    ct_build_options options = {
        .output = CT_OUTPUT_ROM, .extras = EVERY_EXTRA, .region_choice = CT_REGION_AT_RUN_TIME};
    g_auto(ct_diags) diags;
    ct_diags_init(&diags);
    *g = (game){0};
    import_text(&g->soundtrack, score, CT_ENGINE_AUTO);
    if (!ct_md_target.fit(&g->soundtrack, &options, &diags) ||
        !ct_md_target.build(&g->build, &g->soundtrack, &options, &diags))
        fail_msg("%s\n%s", messages_of(&diags), score);
    g->image = g->build.program;
}

static void append_cell_at_random(GString *out, GRand *random, const char *voice, bool is_first) {
    static const char *const patches[] = {"soft", "hard", "wide"}, *const sides[] = {"left", "right", "both"};
    int kind = is_first ? 0 : g_rand_int_range(random, 0, 6);
    g_string_append(out, " | ");
    if (kind > 2) {
        g_string_append(out, kind == 3 ? "rest" : "");
        return;
    }
    g_string_append_printf(out, "%c-%d", 'A' + g_rand_int_range(random, 0, 7),
                           g_rand_int_range(random, 3, 5));
    if (voice[0] == 'f' && !kind)
        g_string_append_printf(out, " patch=%s stereo=%s vol=%d slide=%d",
                               patches[g_rand_int_range(random, 0, 3)], sides[g_rand_int_range(random, 0, 3)],
                               g_rand_int_range(random, 90, 128), g_rand_int_range(random, -2, 3));
}

static void append_rows(GString *out, GRand *random, const char *const *voices, int rows) {
    g_string_append(out, "rows");
    for (const char *const *voice = voices; *voice; voice++)
        g_string_append_printf(out, " | %s", *voice);
    for (int row = 0; row < rows; row++) {
        g_string_append_printf(out, "\n%d", g_rand_int_range(random, 1, 4));
        for (const char *const *voice = voices; *voice; voice++)
            append_cell_at_random(out, random, *voice, !row);
    }
    g_string_append(out, "\n");
}

// Two songs, of which one branches, and effects of one to three channels.
static void random_soundtracks_play_through_a_game(void **state) {
    (void)state;
    static const char *const voices[] = {"tone0", "tone2", "fm6", "fm4", "fm1", "fm5", "fm2", "fm3", NULL};
    FOR_EACH_SEED (seed, seed_count(2)) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) text = g_string_new(NULL);
        for (int pattern = 0; pattern < 3; pattern++) {
            g_string_append_printf(text, "pattern p%d\n", pattern);
            append_rows(text, random, voices + pattern, 6);
        }
        g_string_append(text,
                        "song Plain\n speed 2\n play p0\ntop:\n play p1 p1 p2 p1\n jump top\n"
                        "song Branching\n speed 1\ntop:\n choose {\n 1: play p0\n 1: play p2\n }\n jump top\n"
                        "entry out:\n play p1\n");
        for (int effect = 0; effect < 3; effect++) {
            g_string_append_printf(text, "effect E%d\nspeed 2\n", effect);
            append_rows(text, random, effect ? voices + 4 + effect : (const char *[]){"fm1", "tone1", NULL},
                        4);
        }
        g_auto(game) g;
        build_score(&g, text->str);
        g_auto(ct_diags) diags;
        ct_diags_init(&diags);
        if (!md_check_fm_mix(g.image, &g.build.costs, 100 + seed, &diags))
            fail_msg("seed %u: %s", seed, messages_of(&diags));
    }
}

static const char TWO_NOTES[] = "pattern a\nrows | fm1\n10 | C-4 patch=soft\n10 cue=7 | E-4\n"
                                "song S\n speed 1\n play a\n";

// Returns the updates from ct_play until the call gives something.
static int updates_until(md_console *console, const char *call, bool wanted) {
    int updates = 0;
    for (; updates < 200 && (bool)md_result(console, md_call(console, call, 0, 0)).value != wanted;
         updates++) {
        md_call(console, "ct_update", 0, 0);
        md_next_frame(console);
    }
    return updates;
}

static void a_cue_comes_in_its_frame_at_any_tempo(void **state) {
    (void)state;
    g_auto(game) g;
    build_score(&g, TWO_NOTES);
    g_auto(md_console) console;
    md_console_start(&console, g.image, (ct_md_setup){.region = CT_NTSC});
    md_call(&console, "ct_asm_play", 0, 0);
    assert_int_equal(updates_until(&console, "ct_take_cue", true), 2 + MD_PRELUDE_TICKS + 11);
    assert_int_equal(md_result(&console, md_call(&console, "ct_take_cue", 0, 0)).value, 0);
    assert_in_range(updates_until(&console, "ct_is_playing", false), 9, 199);
    md_call(&console, "ct_asm_set_tempo", CT_TEMPO_SLOWEST, 0);
    md_call(&console, "ct_asm_play", 0, 0);
    assert_int_equal(updates_until(&console, "ct_take_cue", true), 2 + 2 * (MD_PRELUDE_TICKS + 11));
}

static void a_fade_takes_a_step_every_so_many_frames(void **state) {
    (void)state;
    g_auto(game) g;
    build_score(&g, TWO_NOTES);
    g_auto(md_console) console;
    md_console_start(&console, g.image, (ct_md_setup){.region = CT_NTSC});
    md_call(&console, "ct_asm_play", 0, 0);
    md_call(&console, "ct_asm_set_volume", 3, 0);
    md_call(&console, "ct_asm_fade", 0, 4);
    assert_int_equal(updates_until(&console, "ct_get_volume", false), 12);
}

static void a_song_for_the_psg_alone_plays(void **state) {
    (void)state;
    g_auto(game) g;
    build_score(&g, "song S\nrows | tone0\n1 | C-4\n");
    assert_int_equal(g.image->fm->lanes, 1 << MD_FM_LANES);
}

// The lanes' phrases make a repeat nearly free.
static void a_song_ten_times_as_long_takes_few_more_bytes(void **state) {
    (void)state;
    g_auto(game) once, often;
    build_score(&once, TWO_NOTES);
    g_autofree char *text = g_strconcat(TWO_NOTES, " play a a a a a a a a a\n", NULL);
    build_score(&often, text);
    assert_in_range(often.build.costs.data_bytes - once.build.costs.data_bytes, 1, 24);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_soundtracks_play_through_a_game),
                                       cmocka_unit_test(a_cue_comes_in_its_frame_at_any_tempo),
                                       cmocka_unit_test(a_fade_takes_a_step_every_so_many_frames),
                                       cmocka_unit_test(a_song_for_the_psg_alone_plays),
                                       cmocka_unit_test(a_song_ten_times_as_long_takes_few_more_bytes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
