// What a .tune's rows mean on the SN76489, and how a score finds its chip.
#include "psg_inputs.h"

#include "formats/tune/write/writer.h"

#define SCORE(text) "tune 1\nconsole sms\n" text
#define ROWS(voices, rows) SCORE("song s\nspeed 1\nrows | " voices "\n" rows)

// Tone 0 plays, over periodic noise and then white, which both have period 127.
static char *import_beside_log(ct_soundtrack *soundtrack, const char *text) {
    g_autoptr(GByteArray) log = psg_vgm("8E 0F 90 CF 07 E3 F2 !62 8F 07 E7 !62 !66");
    return import_score(soundtrack, text, log);
}

static void expect_ticks(const char *text, int voice, const char *wanted) {
    g_auto(ct_soundtrack) soundtrack;
    g_autofree char *messages = import_beside_log(&soundtrack, text);
    assert_string_equal(messages, "");
    expect_voice(&soundtrack, 0, voice, wanted);
    assert_survives_as_score(&soundtrack);
}

static void tones_play_as_the_manual_says(void **state) {
    (void)state;
    expect_ticks(ROWS("tone1", "2 | A-3 vol=9\n| A-1\n| ---\n| 0\n| rest"), CT_TONE1,
                 "9:254 9:254 9:1017 . 9:0 .");
    expect_ticks(ROWS("tone0", "4 | A-3 vol=10 shape=e arp=c\nenvelope e 15 10 6 5\nenvelope c | 0 12"),
                 CT_TONE0, "10:254 5:127 1:254 .");
    expect_ticks(ROWS("tone2", "3 | 100 slide=1.5 fine=-2\n| bend=10"), CT_TONE2,
                 "15:102 15:101 15:99 15:88");
    expect_ticks(SCORE("song s\nspeed 1\nregion pal\nrows | tone0\n| A-3"), CT_TONE0, "15:252");
    expect_ticks(SCORE("clock 4000000\nsong s\nspeed 1\nrows | tone0\n| A-3"), CT_TONE0, "15:284");
    expect_ticks(ROWS("tone1 | noise",
                      "| C-3 stereo=left\n| @i | stereo=right\n| stereo=off | stereo=none\ninstrument i"),
                 CT_PSG_STEREO, "2:0 130:0 136:0");
    expect_ticks("tune 1\nsong s\nspeed 1\nrows | tone0\n| A-3\nCONSOLE MD", CT_TONE0, "15:254");
}

static void the_noise_has_rates_periods_and_notes(void **state) {
    (void)state;
    expect_ticks(ROWS("noise", "| high\n| low arp=1\n| medium arp=0 mode=periodic\n| A-4\n| 3 mode=white"),
                 CT_PSG_NOISE, "15:0/4 15:0/5 15:0/1 15:127/3 15:3/7");
    expect_ticks(ROWS("tone2 | noise", "| A-3 | tone2\n| A-4 vol=0\n| ---"), CT_PSG_NOISE,
                 "15:254/7 15:127/7 15:127/7");
    expect_ticks(ROWS("noise", "2 | low retrigger=on\n| low\n| low tie\n| restart\n2 | retrigger=always"),
                 CT_PSG_NOISE, "15:0/6! 15:0/6 15:0/6! 15:0/6 15:0/6! 15:0/6! 15:0/6!");
    expect_ticks(SCORE("song s\nspeed 1\ntranspose 12\nrows | noise\n| A-3\n| 254"), CT_PSG_NOISE,
                 "15:127/7 15:254/7");
}

static void a_stretch_names_the_console(void **state) {
    (void)state;
#define STRETCH                                                                                              \
    "tune 1\npattern p \"x.vgm\"\nsong s\nspeed 1\ntranspose -12\ntop: play p\nrows | tone0\n| A-5\njump "   \
    "top"
    expect_ticks(STRETCH, CT_TONE0, "| 15:508 15:254 15:127");
    expect_ticks(STRETCH, CT_PSG_NOISE, "| 13:254/3! 13:127/7 .");
    expect_ticks("tune 1\nsongs \"x.vgm\"", CT_TONE0, "15:254 15:127");
    g_auto(ct_soundtrack) soundtrack;
    g_free(import_beside_log(&soundtrack, "tune 1\npattern p \"x.vgm\"\nsong s\nlayer 1 tone0\nplay p"));
    assert_int_equal(ct_soundtrack_song(&soundtrack, 0)->flow->sections->len, 2);
    expect_voice(&soundtrack, 0, CT_TONE0, ". . 15:254 15:127");
}

static void one_track_of_a_score_keeps_its_restarts(void **state) {
    (void)state;
    static const char OTHER[] = ROWS("noise", "| 900 restart\neffect e\nend");
    g_autoptr(GByteArray) other =
        g_byte_array_append(g_byte_array_new(), (const uint8_t *)OTHER, strlen(OTHER));
    g_auto(ct_soundtrack) soundtrack;
    g_free(import_score(&soundtrack, "tune 1\nsong s \"other.tune\"", other));
    expect_voice(&soundtrack, 0, CT_PSG_NOISE, "15:900/7!");
}

static void a_mistake_gets_a_way_out(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"tune 1\nsong s\nrows | tone0\n| C-3", "the score needs the line: console sms"},
        {ROWS("pulse1", "| C-3"), "the score needs the line: console nes"},
        {SCORE("console nes\nsong s\nend"), "already has another console"},
        {ROWS("tone0", "| G-1"), "tone0 plays A-1 to B-7"},
        {ROWS("tone0", "| 1024"), "a period from 0 to 1023"},
        {ROWS("tone0", "| C-3 duty=1"), "is not a setting of tone0"},
        {ROWS("noise", "| hihat"), "is not high, medium, low, tone2, a period or a note"},
        {ROWS("noise", "| low mode=periodc"), "did you mean \"periodic\"?"},
        {ROWS("noise", "| tone2"), "follows tone2, which has no note here"},
        {ROWS("tone2 | noise", "| A-3 | 20"), "it needs 20 while tone2 sounds at 254"},
        {ROWS("noise", "clocks=1 | low"), "is not a setting of the whole row"},
        {SCORE("sample s 55\nsong s\nend"), "plays no samples"},
        {SCORE("clock 3000000\npattern p \"x.vgm\"\nsong s\nplay p"), "another chip clock"},
        {SCORE("pattern p \"x.vgm\"\nsong s\ntranspose -30\nplay p"), "transposed by -30, is off the chip"},
        {"tune 1\nconsole nes\npattern p \"x.vgm\"\nsong s\nplay p\nrows | noise\n| 1",
         "a song has one chip"}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_auto(ct_soundtrack) soundtrack;
        g_autofree char *messages = import_beside_log(&soundtrack, CASES[i][0]);
        assert_contains(messages, CASES[i][1]);
    }
}

static void two_chips_make_no_score(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack;
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    g_free(import_beside_log(&soundtrack,
                             "tune 1\nconsole nes\nsong a \"x.vgm\"\nsong b\nrows | pulse1\n| C-3"));
    assert_false(ct_can_write_tune(&soundtrack, &diags));
    g_autofree char *messages = messages_of(&diags);
    assert_contains(messages, "song \"b\" is for the NES's 2A03");
}

static void add_one_of(GString *text, GRand *random, const char *choices) {
    g_auto(GStrv) words = g_strsplit(choices, ",", -1);
    g_string_append_printf(text, " %s", words[g_rand_int_range(random, 0, (int)g_strv_length(words))]);
}

// With tone 2 in use, the noise has no period of its own.
static GString *random_psg_score(guint32 seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GString *text =
        g_string_new(SCORE("envelope fall 15..3/3 0\nenvelope chord | 0 4 7\nenvelope flip | 0 1 1\n"
                           "instrument plain\ninstrument lead shape=fall mode=flip retrigger=on\n"));
    for (int pattern = 0; pattern < 3; pattern++) {
        g_string_append_printf(text, "pattern p%d\nrows | tone0 | %s | noise\n", pattern,
                               seed % 2 ? "tone2" : "tone1");
        for (int cell = 0; cell < 15; cell++) {
            add_one_of(text, random, cell % 3 ? "|" : "\n1 |,\n2t |,\n3 cue=2 |");
            add_one_of(text, random,
                       cell % 3 < 2 ? "C-3,G-2,A-6,300,5"
                       : seed % 2   ? "high,low,tone2"
                                    : "medium,C-5,7,700");
            add_one_of(text, random,
                       cell < 3 ? "@plain vol=9 slide=0"
                                : ",vol=5,vol=0,arp=chord,bend=flip,slide=1.5,@lead,tie,restart,stereo=left");
            add_one_of(text, random, cell % 3 < 2 ? "," : ",,mode=periodic,retrigger=always,retrigger=off");
        }
        g_string_append_c(text, '\n');
    }
    add_one_of(text, random, "song s\ntop: play p0\n,song s\nspeed 2\nlayer 2 tone2 noise\ntop: play p0\n");
    add_one_of(text, random,
               "play p1 p2,choose { 1: play p1  2: play p2 },transpose 3\nplay p1\ntranspose reset,entry e: "
               "play p2");
    add_one_of(text, random, "\njump top,\nend");
    return text;
}

static void any_score_is_written_back_exactly_and_a_damaged_one_is_refused_or_read(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(60)) {
        g_autoptr(GString) text = random_psg_score(seed);
        g_autoptr(GByteArray) broken = damaged(text->str, text->len, seed);
        g_auto(ct_soundtrack) soundtrack;
        import_text(&soundtrack, text->str, CT_ENGINE_AUTO);
        assert_well_formed(ct_soundtrack_song(&soundtrack, 0));
        assert_survives_as_score(&soundtrack);
        survive_as("x.tune", broken);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tones_play_as_the_manual_says),
        cmocka_unit_test(the_noise_has_rates_periods_and_notes),
        cmocka_unit_test(a_stretch_names_the_console),
        cmocka_unit_test(one_track_of_a_score_keeps_its_restarts),
        cmocka_unit_test(a_mistake_gets_a_way_out),
        cmocka_unit_test(two_chips_make_no_score),
        cmocka_unit_test(any_score_is_written_back_exactly_and_a_damaged_one_is_refused_or_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
