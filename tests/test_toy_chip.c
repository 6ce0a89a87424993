// Chips that the program has never heard of, added through the interface alone: scores play them, alone and
// beside the 2A03, and are written and read back exactly.
#include "support.h"
#include "toy_chip.h"

#include "formats/tune/write/chip_writer.h"
#include "formats/tune/write/writer.h"

// With the toy chip, this one gives `console toy` all 32 voices. It has periods and no scale. main names its
// voices.
enum { WIDE_CHANNELS = CT_MAX_VOICES - TOY_CHANNELS, WIDE_ALL = (1 << WIDE_CHANNELS) - 1, WIDE_TOP = 4095 };
static ct_chip_voice wide_voices[WIDE_CHANNELS];
static tune_channel wide_channels[WIDE_CHANNELS];
static const tune_setting WIDE_SETTINGS[] = {
    TUNE_LEVEL_SETTINGS(WIDE_ALL, 31), TUNE_PITCH_SETTINGS(WIDE_ALL, WIDE_TOP), {0}};
static const tune_chip_reader WIDE_READER = {
    .consoles = {"toy"}, .channels = wide_channels, .settings = WIDE_SETTINGS};
static const tune_chip_writer WIDE_WRITER = {0};
static const ct_chip WIDE = {.key = "wide",
                             .name = "the wide chip",
                             .voices = wide_voices,
                             .voice_count = WIDE_CHANNELS,
                             .channel_count = WIDE_CHANNELS,
                             .score_reader = &WIDE_READER,
                             .score_writer = &WIDE_WRITER};

const ct_chip *const CT_CHIPS[] = {&ct_apu_chip, &toy_chip, &WIDE, NULL};

static GBytes *load_part(void *context, const char *path, char **problem) {
    (void)context, (void)path, (void)problem;
    static const char PART[] = "tune 1\nsong part\nspeed 1\ntop:\nrows | pulse1 | toy2\n"
                               "| A-3 | A-3 wave=AA\n| | A-4 wave=BB\n| | ---\njump top";
    return g_bytes_new_static(PART, strlen(PART));
}

// Compiles a score, in which every import is the same short song, and checks that it can be written and read
// back.
static ct_song *compile(ct_soundtrack *soundtrack, const char *text) {
    ct_soundtrack_init(soundtrack);
    import_more(soundtrack, text, (ct_import_options){.host.load = load_part});
    assert_survives_as_score(soundtrack);
    return ct_soundtrack_track(soundtrack, 0);
}

// `wanted` has "LEVEL:PITCH" for each tick of a voice of the first track, and after a / the first byte of its
// patch.
static void expect_ticks(const ct_soundtrack *soundtrack, int voice, const char *wanted) {
    const ct_timeline *timeline = &ct_soundtrack_track(soundtrack, 0)->timeline;
    g_autoptr(GString) got = g_string_new(NULL);
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++) {
        const ct_cell *cell = ct_timeline_cell(timeline, frame, voice);
        const uint8_t *patch = g_bytes_get_data(soundtrack->patches->pdata[cell->patch], NULL);
        g_string_append_printf(got, "%s%d:%d", frame ? " " : "", cell->level, cell->pitch);
        if (cell->patch)
            g_string_append_printf(got, "/%02X", patch[0]);
    }
    assert_string_equal(got->str, wanted);
}

static void a_toy_chip_plays_alone(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack;
    ct_song *song =
        compile(&soundtrack, "tune 1\nconsole toy\nenvelope fall 127 100 1\nenvelope leap 0 200000\n"
                             "instrument organ shape=fall wave=10FF\n"
                             "song s\nspeed 1\nrows | toy1 | toy8\n"
                             "3 | A-3 @organ | 262143 vol=64 slide=-1000\n"
                             "2 | A-4 shape=off bend=leap | wave=20 arp=-12 slide=off\n");
    assert_int_equal(song->chip_count, 1);
    assert_ptr_equal(ct_first_chip(song), &toy_chip);
    expect_ticks(&soundtrack, 0, "127:28160/10 100:28160/10 1:28160/10 127:56320/10 127:256320/10 0:0");
    expect_ticks(&soundtrack, 7, "64:262143 64:261143 64:260143 64:128072/20 64:128072/20 0:0");
}

static void a_song_gets_a_further_chip_by_naming_its_voice(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack;
    ct_song *song = compile(
        &soundtrack, "tune 1\ninstrument both shape=8 duty=2 wave=30\n"
                     "song with\nspeed 1\ntranspose 12\nrows | toy2 | pulse1\n| A-3 @both | A-3 @both\n"
                     "song without\ntranspose 12\nrows | pulse1\n| A-3 @both\n");
    assert_int_equal(song->timeline.voices, CT_APU_VOICES + TOY_CHANNELS);
    expect_ticks(&soundtrack, CT_PULSE1, "184:126 0:0");
    expect_ticks(&soundtrack, CT_APU_VOICES + 1, "8:56320/30 0:0");
    assert_int_equal(ct_soundtrack_track(&soundtrack, 1)->timeline.voices, CT_APU_VOICES);
}

static void the_last_of_32_voices_is_transposed_and_layered(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack;
    ct_song *song =
        compile(&soundtrack, "tune 1\nconsole toy\nsong s\nspeed 1\nlayer 1 wide24\ntranspose 12 wide24\n"
                             "rows | toy1 | wide24\n| A-3 | 1000\n");
    assert_int_equal(song->timeline.voices, CT_MAX_VOICES);
    expect_ticks(&soundtrack, 0, "127:28160 127:28160 0:0");
    expect_ticks(&soundtrack, CT_MAX_VOICES - 1, "0:0 31:500 0:0");
}

static void patches_survive_folding_stretches_and_loops(void **state) {
    (void)state;
    g_auto(ct_soundtrack) folded, stretched, looped;
    compile(&folded, "tune 1\nconsole toy\nsong s\nspeed 1\nchoose {\n1: rows | toy1\n| A-3 wave=01\n2:\n| "
                     "A-3 wave=02\n}");
    expect_ticks(&folded, 0, "127:28160/01 127:28160/02 0:0");
    compile(&stretched, "tune 1\npattern p \"part.tune\" time=0.017-0.05\n"
                        "song s\nrows | toy2\n1t | A-3 wave=01\ntranspose 12\nplay p");
    expect_ticks(&stretched, CT_APU_VOICES + 1, "127:28160/01 127:112640/BB 0:0 0:0");
    compile(&looped, "tune 1\nsong s \"part.tune\" loop=0.017-0.067");
    expect_ticks(&looped, CT_APU_VOICES + 1, "127:28160/AA 127:56320/BB 0:0 127:28160/AA");
}

static void comparing_notices_another_patch(void **state) {
    (void)state;
    g_auto(ct_soundtrack) a, b;
    compile(&a, "tune 1\nsong s\nrows | toy1\n| A-3 wave=01");
    compile(&b, "tune 1\nsong s\nrows | toy1\n| A-3 wave=02");
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    ct_compare_with_score(&a, &b, &diags);
    g_autofree char *messages = messages_of(&diags);
    assert_contains(messages, "with another patch");
}

static void each_voice_keeps_its_own_ranges(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"tune 1\nsong s\nrows | toy1\n| A-3 vol=128", "vol from 0 to 127"},
        {"tune 1\nsong s\nrows | pulse1 | toy1\n| A-3 vol=16", "vol from 0 to 15"},
        {"tune 1\ninstrument i shape=99\nsong s\nrows | pulse1\n| A-3 @i", "a value that pulse1 cannot take"},
        {"tune 1\nsong s\nrows | toy1\n| B-7", "toy1 plays C-0 to B-6"},
        {"tune 1\nsong s\nrows | toy1\n| A-3 wave=123", "pairs of hexadecimal digits"},
        {"tune 1\nsong s\nrows | wide1\n| 1", "the score needs the line: console toy"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_auto(ct_soundtrack) soundtrack;
        ct_soundtrack_init(&soundtrack);
        g_autofree char *messages = try_import(&soundtrack, CASES[i][0], strlen(CASES[i][0]), CT_ENGINE_AUTO);
        assert_contains(messages, CASES[i][1]);
    }
}

static void add_one_of(GString *text, GRand *random, const char *choices) {
    g_auto(GStrv) words = g_strsplit(choices, ",", -1);
    g_string_append_printf(text, " %s", words[g_rand_int_range(random, 0, (int)g_strv_length(words))]);
}

static void random_scores_are_written_and_read_back(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(60)) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) text =
            g_string_new("tune 1\nenvelope soft 15..0/3\nenvelope loud | 127..7/30 0\n"
                         "envelope chord | 0 4 7\nenvelope wide | 0 90000 -90000\n"
                         "instrument both shape=soft duty=1 wave=0102\ninstrument plain\n");
        for (int pattern = 0; pattern < 3; pattern++) {
            g_string_append_printf(text, "pattern p%d\nrows | pulse1 | toy%d | toy8\n", pattern, pattern + 1);
            for (int row = 0; row < 8; row++) {
                add_one_of(text, random, "1 |,2 |,5t |");
                add_one_of(text, random, ",C-3,E-4 @both,---,G-2 @plain arp=chord");
                for (int column = 0; column < 2; column++) {
                    add_one_of(text, random,
                               "|,| C-1,| A-5,| 100000,| 3,| ---,| restart,| D-3 @both,| F-4 @plain");
                    add_one_of(
                        text, random,
                        ",vol=127,vol=3,vol=0,shape=loud,arp=chord,bend=wide,slide=777.5,wave=FF,wave=off");
                }
                g_string_append_c(text, '\n');
            }
        }
        g_string_append(text, "song s\nspeed 3\n");
        add_one_of(text, random,
                   "play p0 p1 p2,top: play p0 p1\njump top,layer 2 toy8\nplay p0\nchoose { 1: play p1 2: "
                   "play p2 }");
        g_auto(ct_soundtrack) soundtrack;
        compile(&soundtrack, text->str);
    }
}

int main(void) {
    static char names[WIDE_CHANNELS][8];
    for (int channel = 0; channel < WIDE_CHANNELS; channel++) {
        g_snprintf(names[channel], sizeof names[channel], "wide%d", channel + 1);
        wide_voices[channel] = (ct_chip_voice){names[channel], .level_bits = 5};
        wide_channels[channel] = (tune_channel){names[channel], .top_pitch = WIDE_TOP};
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_toy_chip_plays_alone),
        cmocka_unit_test(a_song_gets_a_further_chip_by_naming_its_voice),
        cmocka_unit_test(the_last_of_32_voices_is_transposed_and_layered),
        cmocka_unit_test(patches_survive_folding_stretches_and_loops),
        cmocka_unit_test(comparing_notices_another_patch),
        cmocka_unit_test(each_voice_keeps_its_own_ranges),
        cmocka_unit_test(random_scores_are_written_and_read_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
