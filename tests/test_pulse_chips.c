// The VRC6, the MMC5 and the Sunsoft 5B: their listeners, their synthesisers, and their voices in a score.
#include "expansion_logs.h"
#include "spectrum.h"

#include "chips/mmc5/mmc5.h"
#include "chips/s5b/s5b.h"
#include "chips/vrc6/vrc6.h"
#include "song/retime.h"

enum { RESTARTS = CT_SOUNDS | CT_RESTART, SHAPED = CT_SOUNDS | CT_SHAPED };
static const ct_cell SILENCE = {0};

// ---- Listeners ----

static void the_vrc6_is_heard(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack = {0};
    const ct_song *song =
        record_log(&soundtrack, CT_VRC6_BIT,
                   "9000=3A 9001=23 9002=01 | 9002=81 B000=C1 B002=F5 | 9002=01 9002=81 B000=EA | "
                   "9003=02 | 9003=06 | 9003=01 | 9000=FA 9002=00 9002=80 | 9000=70 |");
    assert_cell(song, 0, CT_VRC6_PULSE1, SILENCE);
    assert_cell(song, 1, CT_VRC6_PULSE1, (ct_cell){0x123, 0x3A, .flags = CT_SOUNDS});
    assert_cell(song, 1, CT_VRC6_SAW, SILENCE);
    assert_cell(song, 2, CT_VRC6_PULSE1, (ct_cell){0x123, 0x3A, .flags = RESTARTS});
    assert_cell(song, 2, CT_VRC6_SAW, (ct_cell){0x500, 42, .flags = CT_SOUNDS});
    assert_cell(song, 3, CT_VRC6_PULSE1, (ct_cell){0x12, 0x3A, .flags = CT_SOUNDS});
    assert_cell(song, 4, CT_VRC6_SAW, (ct_cell){5, 42, .flags = CT_SOUNDS});
    assert_cell(song, 5, CT_VRC6_PULSE1, (ct_cell){0, 0x3A, CT_VRC6_HALTED, .flags = CT_SOUNDS});
    assert_cell(song, 6, CT_VRC6_PULSE1, (ct_cell){0, 0x8A, .flags = CT_SOUNDS});
    assert_cell(song, 7, CT_VRC6_PULSE1, SILENCE);
}

static void the_mmc5_is_heard(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack = {0};
    const ct_song *song = record_log(&soundtrack, CT_MMC5_BIT,
                                     "5000=BF 5002=FF 5003=07 5011=00 | 5015=03 5001=81 5003=07 5011=40 | "
                                     "5003=07 5011=40 | 5002=04 5003=00 5011=10 5011=20 | "
                                     "5004=42 5006=80 5007=18 5010=01 5011=30 | 5015=01 |");
    assert_cell(song, 0, CT_MMC5_PULSE1, SILENCE);
    assert_cell(song, 1, CT_MMC5_PULSE1, (ct_cell){0x7FF, 0xBF, .flags = CT_SOUNDS});
    assert_cell(song, 2, CT_MMC5_PULSE1, (ct_cell){0x7FF, 0xBF, .flags = RESTARTS});
    assert_cell(song, 3, CT_MMC5_PULSE1, SILENCE);
    assert_cell(song, 4, CT_MMC5_PULSE2, (ct_cell){0x80, 0x42, .length = 3, .flags = SHAPED | CT_RESTART});
    assert_cell(song, 5, CT_MMC5_PULSE2, SILENCE);
    for (int frame = 0; frame < 5; frame++)
        assert_cell(song, frame, CT_MMC5_PCM, frame == 1 ? (ct_cell){0, 0x40, .flags = CT_LOAD} : SILENCE);
}

static void the_5b_is_heard(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack = {0};
    const ct_song *song =
        record_log(&soundtrack, CT_S5B_BIT,
                   "C000=02 E000=34 C000=03 E000=F2 C000=06 E000=E9 C000=0C E000=01 C000=07 E000=3D | "
                   "C000=09 E000=EC C000=19 E000=01 | C000=07 E000=2F | C000=0D E000=04 | C000=09 E000=12 |");
    assert_cell(song, 0, 1, SILENCE);
    assert_cell(song, 1, 1, (ct_cell){0x234, 12, .flags = CT_SOUNDS});
    assert_cell(song, 1, CT_S5B_SHARED, SILENCE);
    assert_cell(song, 2, 1, (ct_cell){0, 12 | CT_S5B_NO_TONE | CT_S5B_NOISE, .flags = CT_SOUNDS});
    assert_cell(song, 2, CT_S5B_SHARED, (ct_cell){0, 9, .flags = CT_SOUNDS});
    assert_cell(song, 3, CT_S5B_SHARED, (ct_cell){0x100, 9, 15, .flags = RESTARTS});
    assert_cell(song, 4, 1, (ct_cell){0, 0x7F, .flags = CT_SOUNDS});
    assert_cell(song, 4, CT_S5B_SHARED, (ct_cell){0x100, 9, 15, .flags = SHAPED});
}

// ---- Synthesisers ----

#define S5B_TONE "C000=00 E000=7F C000=07 E000=3E C000=08 "
#define S5B_RAMP(period, shape) "C000=07 E000=3F C000=08 E000=10 " period " C000=0D E000=" shape

// The levels follow from the waves: a pulse of duty D has 4D(1 - D) of a square's power, and a saw of seven
// steps 16/49 of that of a square which is seven steps high. A frequency of 0 is not checked.
static void sounds_have_their_pitch_and_level(void **state) {
    (void)state;
    static const struct {
        const ct_chip *chip;
        const char *log;
        double hz, db;
    } sounds[] = {
        {&ct_vrc6_chip, "9000=7F 9001=FD 9002=80 |20", 440.4, 0},
        {&ct_vrc6_chip, "A000=05 A001=FD A002=80 |20", 440.4, -15.84},
        {&ct_vrc6_chip, "9000=7F 9001=D0 9002=8F 9003=02 |20", 440.4, 0},
        {&ct_vrc6_chip, "B000=28 B001=22 B002=81 |20", 439.3, 2.5},
        {&ct_mmc5_chip, "5015=03 5004=BF 5006=FD 5007=00 |20", 440.4, 0},
        {&ct_mmc5_chip, "5015=03 5000=7F 5002=FD 5003=08 |20", 440.4, -1.25},
        {&ct_mmc5_chip, "5015=03 5000=9F 5002=FD 5003=08 |63", 440.4, 0}, // 254 quarter frames
        {&ct_s5b_chip, S5B_TONE "E000=0C |20", 440.4, -1.3},
        {&ct_s5b_chip, S5B_TONE "E000=07 |20", 440.4, -16.3},
        {&ct_s5b_chip, "C000=07 E000=37 C000=08 E000=0C |20", 0, -1.3},
        {&ct_s5b_chip, S5B_RAMP("C000=0B E000=08", "08") " |20", 437, 2.1},
        {&ct_s5b_chip, S5B_RAMP("C000=0B E000=04", "0E") " |20", 437, 2.1},
        {&ct_s5b_chip, S5B_TONE "E000=10 C000=0D E000=0B |20", 440.4, 7.7},
        {&ct_s5b_chip, S5B_TONE "E000=10 C000=0D E000=0D |20", 440.4, 7.7},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(sounds); i++) {
        measured_sound heard = measure_log(sounds[i].chip, sounds[i].log, 10, 0);
        expect_near(sounds[i].log, heard.db, sounds[i].db, 0.25);
        if (sounds[i].hz)
            expect_near(sounds[i].log, heard.hz, sounds[i].hz, 0.2);
        assert_true(measure_log(sounds[i].chip, sounds[i].log, 10, ~0).db < -70);
    }
}

static void sounds_end(void **state) {
    (void)state;
    static const struct {
        const ct_chip *chip;
        const char *log;
    } sounds[] = {
        {&ct_vrc6_chip, "9000=7F 9001=FD 9002=80 |5 9002=00 |8"},
        {&ct_vrc6_chip, "9000=FF 9001=FD 9002=80 |8"},
        {&ct_vrc6_chip, "B000=28 B001=FD B002=80 |5 9003=01 |8"},
        {&ct_mmc5_chip, "5000=BF 5002=FD 5003=08 |8"},
        {&ct_mmc5_chip, "5015=03 5000=9F 5002=FD 5003=08 |70"},
        {&ct_mmc5_chip, "5015=03 5000=81 5002=FD 5003=08 |14"},
        {&ct_s5b_chip, S5B_TONE "E000=10 C000=0D E000=00 |8"},
        {&ct_s5b_chip, S5B_TONE "E000=10 C000=0D E000=04 |8"},
        // The envelope runs while nobody hears it.
        {&ct_s5b_chip, "C000=0C E000=01 C000=0D E000=09 |5 " S5B_TONE "E000=10 |1"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(sounds); i++)
        if (measure_log(sounds[i].chip, sounds[i].log, 1, 0).db > -70)
            fail_msg("still sounds: %s", sounds[i].log);
}

// ---- Scores ----

// The only file that a score here imports.
static const char OLD[] =
    "tune 1\nsong A\nrows | vrc6-saw | mmc5-pulse1 | s5b-1\n| A-2 fine=3 | A-2 | A-2 mode=tone+ramp\n";

static ct_song *compile(ct_soundtrack *soundtrack, const char *definitions) {
    return compile_rows(soundtrack, definitions, OLD);
}

static void the_saw_has_its_own_scale_and_volume(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack = {0};
    const ct_song *song =
        compile(&soundtrack, "song A\nrows | vrc6-pulse1 | vrc6-saw\n"
                             "| A-3 duty=7 | A-3\n| duty=8 | vol=1\n| duty=0 | vol=off halt=on\n"
                             "transpose -12\nrows | vrc6-saw\n| A-3 halt=off restart");
    assert_cell(song, 0, CT_VRC6_PULSE1, (ct_cell){253, 0x7F, .flags = CT_SOUNDS});
    assert_cell(song, 0, CT_VRC6_SAW, (ct_cell){290, 42, .flags = CT_SOUNDS});
    assert_cell(song, 1, CT_VRC6_PULSE1, (ct_cell){0, 0x8F, .flags = CT_SOUNDS});
    assert_cell(song, 1, CT_VRC6_SAW, (ct_cell){290, 2, .flags = CT_SOUNDS});
    assert_cell(song, 2, CT_VRC6_PULSE1, (ct_cell){0, 0x0F, CT_VRC6_HALTED, .flags = CT_SOUNDS});
    assert_cell(song, 3, CT_VRC6_SAW, (ct_cell){580, 42, .flags = RESTARTS});
}

static void a_logs_saw_gets_its_notes(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack = {0};
    const ct_song *song = record_log(&soundtrack, CT_VRC6_BIT, "B000=20 B001=22 B002=81 |8");
    assert_string_equal(ct_note_name(expansion_cell(song, 0, CT_VRC6_SAW).note).text, "A-3");
}

static void the_mmc5_is_played_as_the_2a03(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack = {0};
    const ct_song *song =
        compile(&soundtrack, "song A\nrows | pulse1 | mmc5-pulse1 | mmc5-pcm\n"
                             "2 | C-3 decay=3 length=40 | C-3 decay=3 length=40 | 200\n"
                             "| rest | rest\n| E-2 decay=off length=off | E-2 decay=off length=off");
    for (int frame = 0; frame < 4; frame++) {
        assert_cell(song, frame, CT_MMC5_PULSE1, *ct_timeline_cell(&song->timeline, frame, CT_PULSE1));
        assert_cell(song, frame, CT_MMC5_PCM, frame ? SILENCE : (ct_cell){0, 200, .flags = CT_LOAD});
    }
    assert_int_equal(expansion_cell(song, 2, CT_MMC5_PULSE1).flags, SHAPED);
}

static void the_5bs_first_channel_sets_what_is_shared(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack = {0};
    const ct_song *song = compile(&soundtrack, "envelope fall 3 9\nsong A\nrows | s5b-1 | s5b-3\n"
                                               "2 | | A-3 mode=tone+noise noise-period=fall shape=14 vol=13\n"
                                               "| A-2 mode=noise noise-period=20\n"
                                               "| A-2 mode=ramp | ---\n"
                                               "| A-2 tie ramp=triangle-up ramp-period=note-1\n"
                                               "| A-2 ramp=down ramp-period=900\n| rest");
    assert_cell(song, 0, 2, (ct_cell){254, 12 | CT_S5B_NOISE, .flags = CT_SOUNDS});
    static const ct_cell shared[] = {
        {0, 3, .flags = CT_SOUNDS},      {0, 9, .flags = CT_SOUNDS},
        {0, 20, .flags = CT_SOUNDS},     {32, 0, 8, .flags = CT_SHAPED | CT_RESTART},
        {32, 0, 14, .flags = CT_SHAPED}, {900, 0, 9, .flags = CT_SHAPED | CT_RESTART},
        {900, 0, 9, .flags = CT_SHAPED}};
    for (int frame = 0; frame < (int)G_N_ELEMENTS(shared); frame++)
        assert_cell(song, frame, CT_S5B_SHARED, shared[frame]);
}

static void a_muted_layer_sets_nothing_shared(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack = {0};
    const ct_song *song =
        compile(&soundtrack, "song A\nlayer 1 s5b-1\nrows | s5b-1 | s5b-2\n"
                             "| C-3 mode=noise+ramp noise-period=5 | C-3 mode=noise noise-period=7");
    int muted = expansion_cell(song, 0, 0).flags ? 1 : 0;
    assert_cell(song, muted, CT_S5B_SHARED, (ct_cell){0, 7, .flags = CT_SOUNDS});
    assert_int_equal(expansion_cell(song, 1 - muted, CT_S5B_SHARED).level, 5);
}

static void stretches_are_transposed(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack = {0};
    const ct_song *song = compile(&soundtrack, "pattern old \"old.tune\"\nsong A\ntranspose +12\nplay old");
    static const struct {
        const ct_chip *chip;
        int voice, pitch;
    } wanted[] = {{&ct_vrc6_chip, CT_VRC6_SAW, 287},
                  {&ct_mmc5_chip, CT_MMC5_PULSE1, 253},
                  {&ct_s5b_chip, 0, 254},
                  {&ct_s5b_chip, CT_S5B_SHARED, 16}};
    for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++) {
        int voice = ct_song_find_chip(song, wanted[i].chip)->first_voice + wanted[i].voice;
        assert_int_equal(ct_timeline_cell(&song->timeline, 0, voice)->pitch, wanted[i].pitch);
    }
}

// ---- Any writes ----

static const int CHIPS[] = {CT_VRC6_BIT, CT_MMC5_BIT, CT_S5B_BIT};

// Values are often small or repeated, so that silences, edges and held notes all come up.
static void append_random_write(GString *log, GRand *random, int chip) {
    static const int vrc6[] = {0x9000, 0x9001, 0x9002, 0xA000, 0xA001, 0xA002, 0xB000, 0xB001, 0xB002};
    static const int mmc5[] = {0x5000, 0x5002, 0x5003, 0x5004, 0x5005,
                               0x5006, 0x5007, 0x5010, 0x5011, 0x5015};
    static const int masks[] = {0xFF, 0xFF, 0xFF, 0x0F, 0x83, 0x31};
    int value = (int)g_rand_int(random) & masks[g_rand_int_range(random, 0, G_N_ELEMENTS(masks))];
    int address = CT_S5B_DATA;
    if (chip == CT_VRC6_BIT && g_rand_int_range(random, 0, 30) == 0)
        address = CT_VRC6_CLOCK_CONTROL;
    else if (chip == CT_VRC6_BIT)
        address = vrc6[g_rand_int_range(random, 0, G_N_ELEMENTS(vrc6))];
    else if (chip == CT_MMC5_BIT)
        address = mmc5[g_rand_int_range(random, 0, G_N_ELEMENTS(mmc5))];
    else
        g_string_append_printf(log, " C000=%02X", g_rand_int_range(random, 0, CT_S5B_REGISTERS + 1));
    g_string_append_printf(log, " %04X=%02X", address, value);
}

static void any_writes_go_through_a_score(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(150)) {
        g_auto(ct_soundtrack) soundtrack = {0};
        record_random_log(&soundtrack, seed, CHIPS[seed % G_N_ELEMENTS(CHIPS)], append_random_write);
        assert_survives_as_score(&soundtrack);
    }
}

// Voices are retimed one by one. A score can only say what the chip can play.
static void retimed_voices_agree_on_what_they_share(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(40)) {
        g_auto(ct_soundtrack) soundtrack = {0};
        ct_retime(
            record_random_log(&soundtrack, seed, seed % 2 ? CT_S5B_BIT : CT_VRC6_BIT, append_random_write),
            seed % 4 < 2 ? 50 : 72);
        assert_survives_as_score(&soundtrack);
    }
}

// A build verifies the driver against the timeline.
static void any_writes_go_through_the_driver(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(6)) {
        g_auto(ct_soundtrack) soundtrack = {0};
        record_random_log(&soundtrack, seed, CHIPS[seed % G_N_ELEMENTS(CHIPS)], append_random_write);
        ct_build build;
        build_with(&build, &soundtrack, &(ct_build_options){0});
        ct_nes_target.clear(&build);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_vrc6_is_heard),
        cmocka_unit_test(the_mmc5_is_heard),
        cmocka_unit_test(the_5b_is_heard),
        cmocka_unit_test(sounds_have_their_pitch_and_level),
        cmocka_unit_test(sounds_end),
        cmocka_unit_test(the_saw_has_its_own_scale_and_volume),
        cmocka_unit_test(a_logs_saw_gets_its_notes),
        cmocka_unit_test(the_mmc5_is_played_as_the_2a03),
        cmocka_unit_test(the_5bs_first_channel_sets_what_is_shared),
        cmocka_unit_test(a_muted_layer_sets_nothing_shared),
        cmocka_unit_test(stretches_are_transposed),
        cmocka_unit_test(any_writes_go_through_a_score),
        cmocka_unit_test(retimed_voices_agree_on_what_they_share),
        cmocka_unit_test(any_writes_go_through_the_driver),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
