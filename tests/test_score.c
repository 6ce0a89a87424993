// What a .tune's rows mean, and what is said of its mistakes.
#include "console.h"

#include "formats/tune/read/chip_reader.h"

#define SCORE(text) "tune 1\n" text
#define ROWS(voice, rows) SCORE("song s\nspeed 1\nrows | " voice "\n" rows)

// `wanted` has "LEVEL:PITCH" for each tick, in hexadecimal, and a ! after one that restarts.
static void expect_ticks(const char *text, int voice, const char *wanted) {
    g_auto(cartridge) game;
    cartridge_build(&game, text, NULL, (ct_build_options){0});
    const ct_timeline *timeline = &ct_soundtrack_song(&game.soundtrack, 0)->timeline;
    g_autoptr(GString) got = g_string_new(NULL);
    for (int frame = 0; frame < ct_timeline_frames(timeline) - !timeline->loops; frame++) {
        const ct_cell *cell = ct_timeline_cell(timeline, frame, voice);
        g_string_append_printf(got, "%s%s%02X:%X%s", frame ? " " : "",
                               timeline->loops && frame == timeline->loop_start ? "| " : "", cell->level,
                               cell->pitch, cell->flags & CT_RESTART ? "!" : "");
    }
    assert_string_equal(got->str, wanted);
}

static void rows_play_as_the_manual_says(void **state) {
    (void)state;
    expect_ticks(ROWS("pulse1", "2 | A-3 vol=9 duty=2\n| a3\n| ---\n| Bb3\n| rest"), CT_PULSE1,
                 "B9:FD B9:FD B9:FD 00:0 B9:EF 00:0");
    expect_ticks(ROWS("pulse1", "3 | A-3 slide=1.5\n2 | fine=-16\n2 | A-3 slide=0"), CT_PULSE1,
                 "3F:FD 3F:FC 3F:FA 3F:109 3F:107 3F:10D 3F:10D");
    expect_ticks(
        ROWS("pulse2",
             "5 | vol=5 A-3 @i\nenvelope e 15..9/3\nenvelope c 0 | 12 0\ninstrument i shape=e arp=c"),
        CT_PULSE2, "35:FD 34:7E 33:FD 33:7E 33:FD");
    expect_ticks(ROWS("noise", "| 3 mode=1\n| 12 mode=0 arp=2"), CT_NOISE, "3F:83 3F:A");
    expect_ticks(SCORE("song s\nspeed 2\ntempo 120\nrows | triangle\n| $100\n| $200\n1t | $300"), CT_TRIANGLE,
                 "81:100 81:100 81:100 81:200 81:200 81:300");
}

static void a_note_sets_the_hardware_once(void **state) {
    (void)state;
    expect_ticks(ROWS("pulse1", "2 | A-3 decay=3\n| rest\n| A-3 loop=on\n| A-3 tie\n| rest"), CT_PULSE1,
                 "03:FD! 03:FD 03:FD 23:FD! 23:FD 00:0");
    expect_ticks(ROWS("pulse1", "2 | A-3 length=10 vol=4\n2 | A-3 length=off sweep=up:2:3 slide=9"),
                 CT_PULSE1, "14:FD! 14:FD 34:FD! 34:FD");
    expect_ticks(ROWS("triangle", "2 | A-3 linear=20\n2 | A-3 linear=2 trill=on\n| rest"), CT_TRIANGLE,
                 "14:FD! 14:FD 02:FD! 02:FD! 02:FD");
    expect_ticks(ROWS("dpcm", "| kick load=32\n| snare\nsample kick 55\nsample snare AA"), CT_DPCM,
                 "20:0! 00:1!");
}

static void the_flow_repeats_transposes_and_holds_notes(void **state) {
    (void)state;
#define PATTERNS "\npattern a\nrows | pulse1\n1t | A-3\npattern hold\nrows | pulse1\n1t | vol=1"
    expect_ticks(SCORE("song s\nrepeat 2 { repeat 2 { play a }\ntranspose +12 }" PATTERNS), CT_PULSE1,
                 "3F:FD 3F:FD 3F:7E 3F:7E");
    expect_ticks(SCORE("song s\ntranspose 12 pulse2\nplay hold\ntop: play a hold\njump top" PATTERNS),
                 CT_PULSE1, "00:0 | 31:FD 31:FD");
    expect_ticks(ROWS("noise", "| 1\ntop:\nrepeat 2 {\n| 2 vol=3\n}\n| 4 vol=off\njump top"), CT_NOISE,
                 "3F:1 | 33:2 33:2 3F:4");
    expect_ticks(
        SCORE("envelope e 1\nspeed 2\ninstrument i\ntempo 75\nsong s\nrows | noise\n| 1\ntempo=off | 2"),
        CT_NOISE, "3F:1 3F:1 3F:1 3F:1 3F:2 3F:2");
    expect_ticks(SCORE("song s\nrepeat 3 { play a\njump out }\nout: play hold\nend\nplay a" PATTERNS),
                 CT_PULSE1, "3F:FD 31:FD");
}

static GBytes *load_file(void *context, const char *path, char **problem) {
    for (const char *const *file = context; *file; file += 2)
        if (g_str_equal(*file, path))
            return g_bytes_new_static(file[1], strlen(file[1]));
    *problem = g_strdup("no such file");
    return NULL;
}

// Returns the messages with their places.
static char *import_project(ct_soundtrack *soundtrack, const char *text) {
    g_autofree char *one = module_text("", 2, CT_PULSE1, "C-3 00 | D-3");
    g_autoptr(GString) module = g_string_new(one);
    g_string_append(module, "ORDER 01 : 01 00 00 00 00\nPATTERN 01\nROW 00 : A-3 00 . ... ... : ... .. . ... "
                            "... : ... .. . ... ... : ... .. . ... ... : ... .. . ... ...\n");
    append_track(module, 1, CT_NOISE, "5-# 00");
    const char *files[] = {"m.txt",     module->str,
                           "a.tune",    SCORE("songs \"b.tune\""),
                           "b.tune",    SCORE("songs \"a.tune\""),
                           "k.wav",     "RIFF....WAVE",
                           "both.tune", SCORE("effect e \"m.txt\" track=2\nsong s \"m.txt\""),
                           NULL};
    g_auto(ct_diags) diags = {0};
    g_autoptr(GBytes) content = g_bytes_new(text, strlen(text));
    ct_diags_init(&diags);
    ct_soundtrack_init(soundtrack);
    ct_import(soundtrack, "x.tune", content, &(ct_import_options){.host = {load_file, .context = files}},
              &diags);
    const ct_diag *first = diags.list->len ? diags.list->pdata[0] : NULL;
    return first ? g_strconcat(first->where, ": ", first->text, NULL) : g_strdup("");
}

static void a_project_names_tracks_and_cuts_stretches(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack;
    g_autofree char *messages = import_project(
        &soundtrack, SCORE("title \"A \"\"game\"\"\"\nsong Cave \"m.txt\"\neffect hit \"m.txt\" track=2 "
                           "priority=7\nsong cut\nplay end\ntranspose 12\nplay middle\n"
                           "effect same \"both.tune\" track=2\npattern end \"m.txt\" frames=01\npattern "
                           "middle \"m.txt\" time=0.034-0:00.084"));
    assert_string_equal(messages, "");
    assert_string_equal(soundtrack.title, "A \"game\"");
    assert_string_equal(ct_soundtrack_song(&soundtrack, 0)->name, "Cave");
    assert_int_equal(ct_soundtrack_track(&soundtrack, 2)->priority, 7);
    assert_true(ct_timeline_cell(&ct_soundtrack_track(&soundtrack, 3)->timeline, 0, CT_NOISE)->level);
    const ct_song *cut = ct_soundtrack_song(&soundtrack, 1);
    const int notes[] = {45, 45, 45, 45, 38 + 12, 38 + 12, 45 + 12};
    assert_int_equal(ct_timeline_frames(&cut->timeline), G_N_ELEMENTS(notes) + 1);
    for (int frame = 0; frame < (int)G_N_ELEMENTS(notes); frame++)
        assert_int_equal(ct_timeline_cell(&cut->timeline, frame, CT_PULSE1)->pitch,
                         ct_apu_of(cut)->scale[notes[frame]]);
}

static void a_chips_statement_means_nothing_to_another(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack;
    g_autofree char *messages =
        import_project(&soundtrack, SCORE("console sms\nclock 3579545\npattern p \"m.txt\"\nsong s\nplay p"));
    assert_string_equal(messages, "");
    assert_false(ct_apu_settings_of(ct_soundtrack_song(&soundtrack, 0))->five_step);
}

static void each_chip_lists_the_targets_that_play_it(void **state) {
    (void)state;
    for (const ct_target *const *target = CT_TARGETS; *target; target++)
        for (const ct_chip *const *chip = CT_CHIPS; *chip; chip++)
            assert_int_equal(ct_find_word((*target)->name, (*chip)->score_reader->consoles) >= 0,
                             ct_target_has_chip(*target, *chip));
}

static void a_mistake_gets_its_place_and_a_way_out(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {SCORE("song é\n\tplay a vrese\npattern verse\nrows | noise\n| 1" PATTERNS),
         "x.tune:3:9: \"vrese\" is not a pattern; did you mean \"verse\"?\n    \tplay a vrese\n    \t       "
         "^"},
        {"song s", "x.tune:1:1: a score starts with its version"},
        {"tune 2", "get a newer cartune"},
        {SCORE("patern a"), "2:1: \"patern\" means nothing here; did you mean \"pattern\"?"},
        {SCORE("song s\nrepaet 2 {"), "did you mean \"repeat\"?"},
        {ROWS("pluse1", ""), "did you mean \"pulse1\"?"},
        {ROWS("pulse1", "| C-4 dutty=1"),
         "5:7: \"dutty\" is not a setting of pulse1; did you mean \"duty\"?"},
        {ROWS("triangle", "| C-4 sweep=up:1:1"), "is not a setting of triangle"},
        {ROWS("pulse1", "| C-4 @laed\ninstrument lead"), "did you mean \"lead\"?"},
        {ROWS("pulse1", "| C-4 12"), "this is its second"},
        {ROWS("pulse1", "| C-4 | C-4"), "more than the 1 cells"},
        {ROWS("pulse1", "2 C-4"), "expected a | before the first voice"},
        {ROWS("pulse1", "| C-4 slide=0,5"), "expected a slide"},
        {ROWS("pulse1", "| C-4 length=11"), "the nearest that it can is 10"},
        {ROWS("pulse1", "| C-4 shape=e\nenvelope e 16"), "shape takes 0 to 15"},
        {ROWS("pulse1", "| C-0"), "this note is off the chip: pulse1 plays A-0 to B-7"},
        {SCORE("song s\ntop: play a\ntranspose 7\njump top" PATTERNS),
         "8:6: this note, transposed by +56, is off the chip"},
        {SCORE("song s\ntranspose -48\nplay m\npattern m \"m.txt\""),
         "frame 00, row 00, transposed by -48, is off the chip"},
        {SCORE("song s\nplay a\ntop: jump top" PATTERNS),
         "4:11: this loop can go round without playing anything"},
        {SCORE("song s\ntop: choose { 1: play a  1: }\njump top" PATTERNS), "takes no time"},
        {SCORE("song s\nrepeat 9 { transpose 1 }"), "3:1: this loop can go round"},
        {SCORE("song s\njump in\nrepeat 2 { in: play a }" PATTERNS), "is inside a repeat"},
        {SCORE("song s\nrepeat 2 { play a" PATTERNS), "3:1: this block is never closed"},
        {SCORE("song s\nintensity { 0: play a  0: play a }" PATTERNS), "in rising order"},
        {SCORE("song s\nrepeat 2 { repeat 2 { repeat 2 { repeat 2 { repeat 2 { repeat 2 { repeat 2 { repeat "
               "2 { repeat 2 {"),
         "nest at most 8 deep"},
        {SCORE("song s\nrepeat 65535 { repeat 65535 { repeat 65535 { play a } } }" PATTERNS),
         "passes 32768 patterns and decisions"},
        {SCORE("song s\nrepeat 65535 { play long }\npattern long\nrows | noise\n9999 | 1"),
         "passes 60 minutes"},
        {SCORE("effect e\nchoose { 1: play a  1: play hold }" PATTERNS), "an effect cannot branch"},
        {SCORE("songs \"a.tune\""),
         "b.tune:2:7: a.tune is already being read, so these imports go round in a cycle"},
        {SCORE("song s \"both.tune\" track=2"), "that track is an effect"},
        {SCORE("sample k \"k.wav\""), "this is a recording, not DPCM"},
        {ROWS("pulse1", "| C-4 speed=3"), "this is for the whole row"},
        {SCORE("song s\nplay a\nenvelope e 1\nplay a" PATTERNS), "which the next definition ends"},
        {SCORE("song s \"gone.ftm\""), "2:8: cannot read gone.ftm"},
        {SCORE("song s\nplay m\npattern m \"m.txt\" frames=1-2"), "its last is 01"},
        {SCORE("title \u201CA\u201D"), "straight double quotes"},
        {SCORE("title \"caf\xE9\""), "not UTF-8"}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_auto(ct_soundtrack) soundtrack;
        g_autofree char *message = import_project(&soundtrack, CASES[i][0]);
        assert_contains(message, CASES[i][1]);
    }
}

static void a_score_as_people_save_it_sounds_the_same(void **state) {
    (void)state;
    static const char *const CHANGES[][2] = {{"\n", "\r\n"},
                                             {"\n", "\r"},
                                             {"\n", "  # note\n\n \t\n"},
                                             {" ", "\t"},
                                             {" ", "\u00A0"},
                                             {"=", " = "},
                                             {" | ", "|"},
                                             {"tune 1", "\xEF\xBB\xBF# mine\nTUNE 1"},
                                             {"", ""}};
    g_autofree char *clean = random_score(3);
    g_auto(cartridge) wanted;
    cartridge_load(&wanted, clean, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(CHANGES); i++) {
        g_autoptr(GString) text = g_string_new(clean);
        g_auto(cartridge) got;
        if (*CHANGES[i][0])
            g_string_replace(text, CHANGES[i][0], CHANGES[i][1], 0);
        else
            g_string_ascii_up(text);
        cartridge_load(&got, text->str, NULL);
        assert_same_sound(&wanted.soundtrack, &got.soundtrack);
    }
}

static void a_damaged_score_is_refused_or_built(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(300)) {
        g_autofree char *text = random_score(seed % 20);
        g_autoptr(GByteArray) broken = damaged(text, strlen(text), seed);
        survive(broken->data, broken->len);
    }
}

static void any_module_compiles_back_exactly(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(100)) {
        g_autofree char *text = random_module(seed, (random_shape){seed % 2, 2, 2, (int)seed % 3, 100});
        g_auto(ct_soundtrack) soundtrack;
        print_message("seed %u\n", seed);
        import_text(&soundtrack, text, seed % 2 ? CT_ENGINE_DN : CT_ENGINE_FAMITRACKER);
        import_more(&soundtrack, text, (ct_import_options){.track = 1, .as_effects = true});
        assert_survives_as_score(&soundtrack);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_play_as_the_manual_says),
        cmocka_unit_test(a_note_sets_the_hardware_once),
        cmocka_unit_test(the_flow_repeats_transposes_and_holds_notes),
        cmocka_unit_test(a_project_names_tracks_and_cuts_stretches),
        cmocka_unit_test(a_chips_statement_means_nothing_to_another),
        cmocka_unit_test(each_chip_lists_the_targets_that_play_it),
        cmocka_unit_test(a_mistake_gets_its_place_and_a_way_out),
        cmocka_unit_test(a_score_as_people_save_it_sounds_the_same),
        cmocka_unit_test(a_damaged_score_is_refused_or_built),
        cmocka_unit_test(any_module_compiles_back_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
