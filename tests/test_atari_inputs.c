// TIATracker's songs, the sound editor's effects, and scores for the TIA.
#include "atari_inputs.h"

#define SCORE "tune 1\nconsole a2600\nspeed 1\n"
#define EFFECT SCORE "effect A\nrows | ch0\n"

static void assert_track_plays(const char *text, int track, int channel, const char *frames) {
    g_auto(ct_soundtrack) soundtrack = {0};
    import_text(&soundtrack, text, CT_ENGINE_AUTO);
    g_auto(GStrv) words = g_strsplit(frames, " ", -1);
    g_autofree char *played =
        tia_frames(ct_soundtrack_track(&soundtrack, track), channel, 0, (int)g_strv_length(words));
    assert_string_equal(played, frames);
}

static void assert_plays(const char *text, const char *frames) {
    assert_track_plays(text, 0, 0, frames);
}

static void assert_rows_play(const char *rows, const char *frames) {
    g_autofree char *text = ttt_text(rows, ". >0");
    assert_plays(text, frames);
}

static void assert_says(const char *text, const char *wanted) {
    g_auto(tia_build) b = {0};
    try_tia_build(&b, text, &(ct_build_options){0});
    assert_contains(b.messages, wanted);
}

static void assert_is_quiet(const char *text) {
    g_auto(tia_build) b = {0};
    try_tia_build(&b, text, &(ct_build_options){0});
    assert_string_equal(b.messages, "");
}

static char *edited_ttt(const char *rows, const char *from, const char *to) {
    g_autofree char *text = ttt_text(rows, ". >0");
    GString *edited = g_string_new(text);
    assert_int_equal(g_string_replace(edited, from, to, 1), 1);
    return g_string_free(edited, false);
}

static void ttt_rows_play_as_in_the_player(void **state) {
    (void)state;
    assert_rows_play("0:20 . - .", "6/20/15 6/21/12 6/20/10 6/21/12 6/20/10 6/20/4 6/20/2 - - - -");
    assert_rows_play("1:31 1:32 s3 -", "4/31/9 4/31/9 12/0/9 12/0/9 12/0/9 12/3/9 12/3/9 -");
    assert_rows_play("1:30 s3 s-2", "4/30/9 4/30/9 12/1/9 12/1/9 12/1/9 4/31/9 4/31/9 -");
    assert_rows_play("1:62 s3", "12/30/9 12/30/9 12/1/9 12/1/9 12/1/9 -");
    g_autofree char *slides = ttt_text("1:30 s3 s-2 0:30 s3", ". >0");
    assert_is_quiet(slides);
    assert_rows_play("0:31", "6/31/15 6/0/12 -");
    assert_rows_play(". d0 0:5", "- - 8/3/14 15/7/5 - 6/5/15");
    assert_rows_play("d1 0:5", "8/3/14 6/6/12 6/5/10 6/6/12 6/5/10 -");
    assert_rows_play("d1 . 0:5", "8/3/14 - - - - 6/5/15");
    assert_rows_play("1:1 | 1:2 | 1:3 >1", "4/1/9 4/1/9 4/2/9 4/2/9 4/3/9 4/3/9 4/2/9 4/2/9 4/3/9");
}

static void ttt_settings_are_obeyed(void **state) {
    (void)state;
    g_autofree char *own_speeds =
        edited_ttt("1:1 1:2 | 1:3 1:4", "\"globalspeed\": true", "\"globalspeed\": false");
    assert_plays(own_speeds, "4/1/9 4/2/9 4/3/9 4/4/9 4/4/9 -");
    g_autofree char *later = edited_ttt("1:1 | 1:2", "\"version\": 1", "\"startpattern0\": 1");
    assert_plays(later, "4/2/9 4/2/9 -");
    g_autofree char *marked = g_strconcat("\xEF\xBB\xBF\r\n", later, NULL);
    assert_plays(marked, "4/2/9 4/2/9 -");
}

static void ttt_channels_go_their_own_ways(void **state) {
    (void)state;
    g_autofree char *uneven = ttt_text("1:1", "1:2 1:3"), *loops = ttt_text("d0 . >0", "d0 . d0 . d0 . >0");
    assert_track_plays(uneven, 0, 0, "4/1/9 4/1/9 - - - -");
    assert_track_plays(uneven, 0, 1, "4/2/9 4/2/9 4/3/9 4/3/9 4/3/9 -");
    g_auto(tia_build) ending = {0};
    g_auto(tia_build) looping = {0};
    must_tia_build(&ending, uneven, &(ct_build_options){0});
    must_tia_build(&looping, loops, &(ct_build_options){0});
    assert_false(ct_soundtrack_song(&ending.soundtrack, 0)->timeline.loops);
    assert_int_equal(ct_timeline_loop_frames(&ct_soundtrack_song(&looping.soundtrack, 0)->timeline), 15);
}

static void ttt_mistakes_are_named(void **state) {
    (void)state;
    static const char *const cases[][4] = {
        {"0:64", "ntsc", "ntsc", "pattern 0, row 1: \"value\" is 64, and takes the whole numbers 0 to 63"},
        {". 7:1", "ntsc", "ntsc", "row 2: \"number\" is 7"},
        {". >4", "ntsc", "ntsc", "channel 0, entry 0: \"gototarget\" is 4"},
        {".", "ntsc", "secam", "\"tvmode\" takes"},
        {".", "\"version\": 1", "\"version\": 2", "\"version\" is 2"},
        {".", "\"releaseStart\": 3", "\"releaseStart\": 1", "instrument 1: \"releaseStart\" is 1"},
        {".", "\"volumes\"", "\"x\"", "the list \"volumes\" is missing"},
        {".", "\"tvmode\":", "\"tvmode\"", "line 3: this is not whole JSON"},
        {"d0 -", "ntsc", "ntsc",
         "warning: song \"test\", channel 0, entry 0, row 2: TIATracker does not define a pause"},
        {"1:2 s-3", "ntsc", "ntsc", "a slide below pitch 0"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = edited_ttt(cases[i][0], cases[i][1], cases[i][2]);
        assert_says(text, cases[i][3]);
    }
    assert_says("{\"name\": 1}", "neither \"patterns\" nor \"soundEffects\"");
}

#define EDITOR(tones) "{\"soundEffects\": [{\"name\": \"Zap\", \"tones\": [" tones "]}]}"
#define TONE(volume) "{\"control\": 4, \"frequency\": 7, \"volume\": " #volume "}"

static void the_sound_editor_has_a_tone_a_frame(void **state) {
    (void)state;
    assert_plays(EDITOR(TONE(15) "," TONE(0) "," TONE(3)), "4/7/15 - 4/7/3 - -");
    assert_says(EDITOR(TONE(1) "," TONE(16)),
                "effect 1, tone 2: \"volume\" is 16, and takes the whole numbers 0 to 15");
    // This is less than a cycle of its waveform, and the editor plays it so too.
    assert_is_quiet(EDITOR("{\"control\": 3, \"frequency\": 9, \"volume\": 9}"));
    assert_says(EDITOR(""), "effect \"Zap\" never sounds");
}

static void damaged_files_are_refused_or_built(void **state) {
    (void)state;
    g_autofree char *song = ttt_text("0:20 . - d1 | 1:40 s2 d0 . >0", "d0 1:3 >0");
    FOR_EACH_SEED (seed, seed_count(90)) {
        g_autofree char *score = random_tia_score(seed, (tia_shape){(int)(seed % 2), 3, 2, 3, true, false});
        const char *whole = seed % 3 == 0 ? song : seed % 3 == 1 ? score : EDITOR(TONE(15) "," TONE(3));
        g_autoptr(GByteArray) bytes =
            g_byte_array_append(damaged(whole, strlen(whole), seed), (guint8[]){0}, 1);
        g_auto(tia_build) b = {0};
        try_tia_build(&b, (const char *)bytes->data, &(ct_build_options){.goal = CT_FOR_SIZE});
        if (strstr(b.messages, "internal error"))
            fail_msg("seed %u: %s", seed, b.messages);
    }
}

static void steps_have_tones_and_ramps(void **state) {
    (void)state;
    assert_plays(EFFECT "2 | 5 tone=Noise vol=9\n1 | pitch=6 tone=15\n1 | vol=2\n",
                 "8/5/9 8/5/9 15/6/9 15/6/2 -");
    assert_plays(EFFECT "4 | 3..6 vol=9..8\n1 |\n", "4/3/9 4/4/9 4/5/8 4/6/8 4/6/8 -");
    assert_plays(EFFECT "3 | 0..30 vol=15..5/5\n", "4/0/15 4/15/10 4/30/5 -");
    assert_plays(EFFECT "1 | 1\ntop:\n1 | 2\n1 | 3\njump top\n", "4/1/15 4/2/15 4/3/15 4/2/15 4/3/15");
    assert_plays(EFFECT "top:\n1 | 2\n1 | 3\njump top\n", "4/2/15 4/3/15 4/2/15");
    assert_plays(EFFECT "repeat 2 {\n1 | 2\n1 | 3\n}\n", "4/2/15 4/3/15 4/2/15 4/3/15 -");
    assert_says(EFFECT "1 | 32\n", "0 to 31");
    assert_says(EFFECT "1 | 1 vol=3..16\n", "0 to 15");
    assert_says(EFFECT "1 | 1 tone=16\n", "0 to 15");
    assert_says(EFFECT "1 | 1 tone=noize\n", "did you mean \"noise\"?");
    assert_says(SCORE "period A-3=4\neffect A\nrows | ch0\n1 | 1\n", "\"period\" means nothing on the TIA");
}

#define OTHER "effect B\nspeed 2\nrows | ch0\n1 | 7 tone=buzz\ntail:\n1 | vol=2\n"

static void an_effect_jumps_into_another(void **state) {
    (void)state;
    assert_plays(EFFECT "1 | 1 vol=5\njump b\n" OTHER, "4/1/5 1/7/15 1/7/15 1/7/2 1/7/2 -");
    assert_plays(EFFECT "1 | 1 vol=5\njump B.tail\n" OTHER, "4/1/5 1/7/2 1/7/2 -");
    assert_plays(EFFECT "1 | 1 vol=5\njump B.tail\n" OTHER "jump A\n", "4/1/5 1/7/2 1/7/2 4/1/5 1/7/2");
    assert_track_plays(EFFECT "1 | 1\njump B.tail\n" OTHER "jump A\n", 1, 0,
                       "1/7/15 1/7/15 1/7/2 1/7/2 4/1/15 1/7/2");
    assert_says(EFFECT "1 | 1\njump B.tale\n" OTHER, "did you mean \"tail\"?");
    assert_says(EFFECT "1 | 1\njump C\n" OTHER, "an effect that has rows in this file");
    assert_says(SCORE "effect A\njump B\neffect B\njump A\n", "takes no time");
    assert_says(SCORE "song A\nrows | ch0\n1 | 1\njump B\n" OTHER, "a label of this song");
}

#define SONG SCORE "song A\nrows | ch0\n"

// On NTSC, 31399.5 Hz / 6 / 12 is 436.1 Hz, 15 cents below A-4; and / 31 / 23 is 44.0 Hz, 15 above F-1.
static void notes_take_the_nearest_pitch(void **state) {
    (void)state;
    assert_plays(SONG "1 | A-4\n1 | F-1 tone=bass\n1 | 3 tone=pure\n", "12/11/15 6/22/15 4/3/15 -");
    assert_plays(SCORE "song A\ntranspose +12\nrows | ch0\n1 | A-3\n1 | 9\n", "12/11/15 4/9/15 -");
    assert_plays(SCORE "tuning 476\nsong A\nrows | ch0\n1 | A-4 tone=lead\n", "12/10/15");
    assert_says(SONG "1 | A-4\n", "line 6: with A-4 at 440 Hz the notes are 15 cents off on average (A-4 -15 "
                                  "cents); in its key, \"tuning 436.2\" gives 0");
    assert_is_quiet(SCORE "tuning 436.1\nsong A\nrows | ch0\n1 | A-4\n");
    assert_says(SONG "1 | C-2 tone=square\n", "C-2 is out of range: tone 4 (square) plays B-4 to B-7");
    assert_says(SCORE "tuning 44\n", "from 220 to 880 Hz");
}

// Tone 3 at pitch 9 repeats after 465 * 10 / 524 = 8.9 frames.
static void a_step_shorter_than_its_waveform_is_named(void **state) {
    (void)state;
    assert_says(EFFECT "8 | 9 tone=3\n", "line 6, channel 0: tone 3 (engine) at pitch 9 needs 9 frames for "
                                         "one cycle of its waveform and gets 8");
    assert_is_quiet(EFFECT "9 | 9 tone=3 vol=15..7\n");
    assert_is_quiet(EFFECT "1 | 31 tone=noise\n");
    assert_is_quiet(SCORE "effect A\ntop:\nrows | ch0\n1 | 9 tone=3\njump top\n");
}

static void another_region_is_announced(void **state) {
    (void)state;
    static const char text[] = SONG "60 | 5\neffect B\nrows | ch0\n60 | 5\n";
    g_auto(tia_build) pal = {0};
    g_auto(tia_build) pal60 = {0};
    must_tia_build(&pal, text, &(ct_build_options){.region_choice = CT_REGION_GIVEN, CT_PAL});
    must_tia_build(&pal60, text, &(ct_build_options){.region_choice = CT_REGION_GIVEN, CT_PAL, true});
    assert_contains(pal.messages, "is refitted to 50");
    assert_int_equal(ct_timeline_frames(&ct_soundtrack_track(&pal.soundtrack, 0)->timeline), 51);
    assert_int_equal(ct_timeline_frames(&ct_soundtrack_track(&pal.soundtrack, 1)->timeline), 61);
    assert_string_equal(
        pal60.messages,
        "warning: song \"A\" is for NTSC and plays 16 cents flat, as the TIA has no finer pitches\n");
}

static void every_import_survives_as_a_score(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(20)) {
        g_autofree char *text = seed ? random_tia_score(seed, (tia_shape){2, 3, 5, 6, seed % 2, false})
                                     : ttt_text("0:20 . - d1 | 1:40 s2 d0 . >1", "d0 0:31 . >0");
        g_auto(ct_soundtrack) soundtrack = {0};
        import_text(&soundtrack, text, CT_ENGINE_AUTO);
        assert_survives_as_score(&soundtrack);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(ttt_rows_play_as_in_the_player),
                                       cmocka_unit_test(ttt_settings_are_obeyed),
                                       cmocka_unit_test(ttt_channels_go_their_own_ways),
                                       cmocka_unit_test(ttt_mistakes_are_named),
                                       cmocka_unit_test(the_sound_editor_has_a_tone_a_frame),
                                       cmocka_unit_test(damaged_files_are_refused_or_built),
                                       cmocka_unit_test(steps_have_tones_and_ramps),
                                       cmocka_unit_test(an_effect_jumps_into_another),
                                       cmocka_unit_test(notes_take_the_nearest_pitch),
                                       cmocka_unit_test(a_step_shorter_than_its_waveform_is_named),
                                       cmocka_unit_test(another_region_is_announced),
                                       cmocka_unit_test(every_import_survives_as_a_score)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
