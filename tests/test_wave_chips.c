// The FDS, the N163 and the VRC7: their listeners, their synthesisers, and their voices in a score.
#include "expansion_logs.h"
#include "spectrum.h"

#include "chips/fds/fds.h"
#include "chips/n163/n163.h"
#include "chips/recorder.h"
#include "chips/vrc7/vrc7.h"
#include "song/editor.h"
#include "song/retime.h"
#include "studio/describe.h"

enum { RESTARTS = CT_SOUNDS | CT_RESTART, SHAPED = CT_SOUNDS | CT_SHAPED };
enum { FRESH = CT_FDS_NEW_TABLE | CT_FDS_NEW_COUNTER, NEW_ENVELOPE = CT_LOAD | CT_FDS_NEW_TIMER };
static const ct_cell SILENCE = {0};

#define TIMES4(text) text text text text
#define TIMES32(text) TIMES4(TIMES4(text text))
#define FDS_TABLE(step) "4087=80 " TIMES32("4088=" step " ")
// A wave whose first sample is the top one, and whose others are 0.
#define FDS_PULSE "4089=80 4040=3F 4089=00 "
#define FDS_NOTE "4080=A0 4083=04 "
#define FDS_VIBRATO FDS_NOTE "4084=90 4086=20 4087=00 "
// A square wave of 8 samples at the start of the memory.
#define N163_SQUARE "F800=80 4800=FF 4800=FF "
#define N163(address, value) "F800=" address " 4800=" value " "
#define VRC7(address, value) "9010=" address " 9030=" value " "
#define VRC7_SINE VRC7("00", "21") VRC7("01", "21") VRC7("02", "3F") VRC7("05", "F0") VRC7("07", "0A")
#define VRC7_A3 VRC7("10", "22") VRC7("20", "19")

// ---- Listeners ----

static void assert_patch(const ct_soundtrack *soundtrack, ct_cell cell, const char *bytes, size_t size) {
    assert_true(ct_patch_is(soundtrack, cell.patch, (const uint8_t *)bytes, size));
}

static void the_fds_wave_is_heard(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack = {0};
    const ct_song *song =
        record_log(&soundtrack, CT_FDS_BIT,
                   FDS_PULSE "4041=11 4080=BF 4083=80 | 4083=04 | 4083=84 4083=04 4089=02 | "
                             "4089=80 4089=00 | 4080=43 | 4083=44 | 4083=84 | 4080=80 4083=04 | "
                             "4023=00 4080=A0 |");
    assert_cell(song, 0, CT_FDS_WAVE, SILENCE);
    assert_cell(song, 1, CT_FDS_WAVE, (ct_cell){0x400, 32, .flags = CT_SOUNDS, .patch = 1});
    assert_patch(&soundtrack, expansion_cell(song, 1, CT_FDS_WAVE), (char[CT_FDS_SAMPLES]){0x3F},
                 CT_FDS_SAMPLES);
    assert_cell(song, 2, CT_FDS_WAVE, (ct_cell){0x400, 0xA0, .flags = RESTARTS, .patch = 1});
    assert_cell(song, 3, CT_FDS_WAVE, (ct_cell){0x400, 32, .flags = CT_SOUNDS | CT_FDS_NEW_WAVE, .patch = 1});
    assert_cell(song, 4, CT_FDS_WAVE, (ct_cell){0x400, 63, 0xC3, 0xE8, SHAPED | NEW_ENVELOPE, .patch = 1});
    assert_cell(song, 5, CT_FDS_WAVE, (ct_cell){0x400, 0, 0xC3, 0, SHAPED, .patch = 1});
    assert_cell(song, 6, CT_FDS_WAVE, (ct_cell){.unit = 0xC3, .flags = CT_SHAPED});
    assert_cell(song, 7, CT_FDS_WAVE, SILENCE);
    assert_cell(song, 8, CT_FDS_WAVE, SILENCE);
}

static void the_fds_modulator_is_heard(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack = {0};
    const ct_song *song =
        record_log(&soundtrack, CT_FDS_BIT,
                   "4080=A0 4083=04 4084=90 " FDS_TABLE(
                       "01") "4085=00 | "
                             "4084=80 4086=20 4087=00 | | 4084=90 | 4087=80 4087=00 | 4084=80 | "
                             "4087=80 4084=85 4085=7F | 4085=00 | 4084=03 |");
    assert_cell(song, 0, CT_FDS_MODULATOR, SILENCE); // the table is loaded ahead
    assert_cell(song, 1, CT_FDS_MODULATOR, (ct_cell){0x20, .flags = FRESH, .patch = 2});
    assert_patch(&soundtrack, expansion_cell(song, 1, CT_FDS_MODULATOR), TIMES32("\1"), CT_FDS_STEPS);
    assert_cell(song, 2, CT_FDS_MODULATOR, (ct_cell){0x20, .patch = 2});
    assert_cell(song, 3, CT_FDS_MODULATOR, (ct_cell){0x20, 16, .flags = CT_SOUNDS, .patch = 2});
    assert_cell(song, 4, CT_FDS_MODULATOR,
                (ct_cell){0x20, 16, .flags = CT_SOUNDS | CT_FDS_NEW_STEP, .patch = 2});
    assert_cell(song, 5, CT_FDS_MODULATOR, SILENCE);
    assert_cell(song, 6, CT_FDS_MODULATOR,
                (ct_cell){0, 5, .length = 0x7F, .flags = CT_SOUNDS | CT_FDS_NEW_COUNTER});
    assert_cell(song, 7, CT_FDS_MODULATOR, SILENCE);
    // An envelope leaves a driver no depth of 0 to stop the bend with, so the counter must be set by now.
    assert_cell(song, 8, CT_FDS_MODULATOR,
                (ct_cell){0, 5, 0x83, .flags = SHAPED | NEW_ENVELOPE | CT_FDS_NEW_COUNTER});
}

static void the_n163_is_heard(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack = {0};
    const ct_song *song = record_log(
        &soundtrack, CT_N163_BIT,
        "F800=80 4800=21 4800=43 4800=21 4800=43 F800=F0 4800=01 4800=00 4800=02 4800=00 4800=FF 4800=09 "
        "4800=01 4800=07 | " N163("7F", "10") "| " N163("76", "00") "| " N163("76", "04")
            N163("75", "02") "| " N163("71", "55") "| E000=40 |");
    assert_cell(song, 0, 1, SILENCE);
    assert_cell(song, 1, 0, SILENCE);
    assert_cell(song, 1, 1, (ct_cell){0x30201, 7, 2, .flags = CT_SOUNDS, .patch = 1});
    assert_patch(&soundtrack, expansion_cell(song, 1, 1), "\2\3\4\1", 4);
    assert_cell(song, 2, 1, (ct_cell){0x30201, 7, 2, .flags = CT_SOUNDS, .patch = 2});
    assert_cell(song, 3, 1, (ct_cell){0x30201, 7, 2, 2, RESTARTS, .patch = 2}); // the same samples elsewhere
    assert_cell(song, 4, 1, (ct_cell){0x30201, 7, 2, .flags = CT_SOUNDS | CT_N163_NEW_PHASE_LOW, .patch = 2});
    assert_cell(song, 5, 1, SILENCE);
}

static void the_vrc7_is_heard(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack = {0};
    const ct_song *song =
        record_log(&soundtrack, CT_VRC7_BIT,
                   VRC7("30", "4F") VRC7("20", "10") "| " VRC7("20", "00") VRC7("10", "22")
                       VRC7("20", "39") "| " VRC7("20", "09") "|41 " VRC7_SINE VRC7("30", "03")
                           VRC7("20", "19") VRC7("20", "29") "|81");
    assert_cell(song, 0, 0, SILENCE);
    assert_cell(song, 1, 0, (ct_cell){0x922, 0, 4 | CT_VRC7_KEY, .flags = RESTARTS});
    assert_cell(song, 41, 0, (ct_cell){0x922, 0, 4, .flags = CT_SOUNDS});
    assert_cell(song, 42, 0, SILENCE);
    assert_cell(song, 43, 0, (ct_cell){0x922, 12, CT_VRC7_SUSTAIN, .flags = RESTARTS, .patch = 1});
    assert_patch(&soundtrack, expansion_cell(song, 43, 0), "\x21\x21\x3F\0\0\xF0\0\x0A", CT_VRC7_PATCH_BYTES);
    assert_cell(song, 122, 0, (ct_cell){0x922, 12, CT_VRC7_SUSTAIN, .flags = CT_SOUNDS, .patch = 1});
    assert_cell(song, 123, 0, SILENCE);
}

static void a_logs_notes_are_found_in_any_block(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack = {0};
    const ct_song *song = record_log(&soundtrack, CT_VRC7_BIT,
                                     VRC7("30", "1F") VRC7("10", "59") VRC7("20", "19") "|8 " VRC7("10", "AD")
                                         VRC7("20", "1A") "|8");
    assert_string_equal(ct_note_name(expansion_cell(song, 0, 0).note).text, "C-4");
    assert_int_equal(expansion_cell(song, 0, 0).mark, CT_MARK_NOTE);
    assert_true(expansion_cell(song, 8, 0).mark < CT_MARK_DOUBTFUL);
    assert_int_equal(song->chips[1]->scale[48], 0x959);
}

// Gives the recorder one frame of a log, and returns its cells in `heard`.
static void record_frame(ct_recorder *recorder, char *writes, ct_cell *heard) {
    for (char *at = writes; strchr(at, '=');) {
        int address = (int)strtol(at, &at, 16);
        ct_recorder_write(recorder, address, strtol(at + 1, &at, 16));
    }
    ct_recorder_end_frame(recorder, heard);
}

static bool loses_sound(int bit, const char *log) {
    g_auto(ct_soundtrack) soundtrack = {0};
    g_auto(ct_recorder) recorder = {0};
    ct_recorder_init(&recorder, &soundtrack, record_log(&soundtrack, bit, "|"), 1);
    g_auto(GStrv) frames = g_strsplit(log, "|", -1);
    for (char **frame = frames; *frame; frame++)
        record_frame(&recorder, *frame, (ct_cell[CT_MAX_VOICES]){0});
    return recorder.loss.text;
}

static void what_cells_cannot_hold_is_reported(void **state) {
    (void)state;
    assert_true(loses_sound(CT_VRC7_BIT, VRC7("0F", "01") VRC7_A3));
    assert_false(loses_sound(CT_VRC7_BIT, VRC7("0F", "01") "|" VRC7("0F", "00") VRC7_A3));
    assert_true(loses_sound(CT_FDS_BIT, FDS_VIBRATO "| 4087=80 4088=01 4087=00"));
    assert_false(loses_sound(CT_FDS_BIT, "4087=80 4088=01 " FDS_VIBRATO "|" FDS_TABLE("01") "4087=00"));
}

// ---- Judging a driver ----

// Returns the first frame in which a driver's log does not sound like the source's, or -1. The source loops.
static int first_wrong_frame(int bit, const char *source, const char *driver) {
    g_auto(ct_soundtrack) soundtrack = {0};
    const ct_song *song = record_log(&soundtrack, bit, source);
    const ct_chip *chip = song->chips[1]->kind;
    g_auto(ct_joins) joins = {0};
    ct_joins_init(&joins, song);
    g_auto(ct_recorder) recorder = {0};
    ct_recorder_init(&recorder, &soundtrack, song, 1);
    g_auto(GStrv) frames = g_strsplit(driver, "|", -1);
    for (int elapsed = 0; frames[elapsed + 1]; elapsed++) {
        ct_cell heard[CT_MAX_VOICES];
        record_frame(&recorder, frames[elapsed], heard);
        ct_expected_frame expected = {&soundtrack, song, &joins,
                                      .frame = ct_timeline_frame_at(&song->timeline, elapsed)};
        int first = song->chips[1]->first_voice;
        for (int voice = 0; voice < chip->voice_count; voice++)
            if (!chip->listener->sounds_same(recorder.listeners[1], &expected, voice,
                                             ct_timeline_cell(&song->timeline, expected.frame, first),
                                             heard + first))
                return elapsed;
    }
    return -1;
}

#define N163_NOTE N163_SQUARE N163("7C", "F8") N163("7F", "0F")

static void a_driver_is_free_only_in_what_cannot_be_heard(void **state) {
    (void)state;
    static const struct {
        int chip, wrong_frame;
        const char *source, *driver;
    } cases[] = {
        {CT_FDS_BIT, -1, "| " FDS_PULSE FDS_NOTE "|",
         FDS_PULSE "|" FDS_NOTE "| 4080=80 | 4083=84"
                   " " FDS_NOTE "|"},
        {CT_FDS_BIT, 1, FDS_PULSE FDS_NOTE "| |", FDS_PULSE FDS_NOTE "|" FDS_PULSE "|"},
        {CT_FDS_BIT, -1, FDS_NOTE "| " FDS_PULSE "|", FDS_NOTE "|" FDS_PULSE "| 4089=80 4040=00 4089=00 |"},
        {CT_FDS_BIT, 1, FDS_VIBRATO "| |", FDS_VIBRATO "|" FDS_TABLE("00") "4087=00 |"},
        {CT_FDS_BIT, 1, FDS_VIBRATO "| 4085=00 |", FDS_VIBRATO "| |"},
        {CT_FDS_BIT, 1, FDS_VIBRATO "| |", FDS_VIBRATO "| 4085=00 |"},
        {CT_N163_BIT, 1, N163_NOTE "| " N163("7D", "00") "|", N163_NOTE "| |"},
        {CT_N163_BIT, -1, N163_NOTE "| |", N163("7D", "00") N163_NOTE "| |"},
        {CT_VRC7_BIT, 1, VRC7_A3 "| |", VRC7_A3 "|" VRC7("20", "09") VRC7_A3 "|"},
        {CT_VRC7_BIT, 1, VRC7_A3 "| " VRC7("20", "09") "|",
         VRC7_A3 "|" VRC7("10", "00") VRC7("20", "00") "|"},
        {CT_VRC7_BIT, 1, VRC7_A3 "| " VRC7("10", "00") VRC7("20", "00") "|",
         VRC7_A3 "|" VRC7("20", "09") "|"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        if (first_wrong_frame(cases[i].chip, cases[i].source, cases[i].driver) != cases[i].wrong_frame)
            fail_msg("case %zu is misjudged", i);
}

// ---- Synthesisers ----

static measured_sound measure(const ct_chip *chip, const char *log, int last_frames, int muted) {
    g_autoptr(GString) all = g_string_new("4089=80");
    for (int sample = 0; sample < CT_FDS_SAMPLES / 2; sample++)
        g_string_append_printf(all, " %X=3F", CT_FDS_WAVE_RAM + sample);
    g_string_append_printf(all, " 4089=00 %s", log);
    return measure_log(chip, chip == &ct_fds_chip ? all->str : log, last_frames, muted);
}

#define N163_A3 N163_SQUARE N163("78", "8D") N163("7A", "07") N163("7C", "F8")

// The FDS has a square wave. A frequency of 0 is not checked.
static void sounds_have_their_pitch_and_level(void **state) {
    (void)state;
    static const struct {
        const ct_chip *chip;
        const char *log;
        double hz, db;
    } sounds[] = {
        {&ct_fds_chip, "4080=BF 4083=01 |30", 109.2, 7.05},
        {&ct_fds_chip, "4080=90 4083=01 4089=02 |30", 109.2, -5},
        {&ct_fds_chip, "4080=A0 4083=0F |30", 1638.6, 4.6}, // the filter takes some
        {&ct_fds_chip, "4080=40 4083=01 |30", 109.2, 7.05},
        {&ct_fds_chip, "4080=A0 4083=01 4084=90 4085=20 |30", 163.9, 7.2},
        {&ct_fds_chip, "4080=A0 4083=01 4084=81 4085=01 |30", 112.7, 7.1}, // 1/16 is rounded to 2
        {&ct_fds_chip, "4080=A0 4083=02 4084=90 4085=20 " FDS_TABLE("04") "4087=01 |30", 218.5, 7.2},
        {&ct_n163_chip, N163_A3 N163("7F", "0F") "|30", 439.9, 15.56},
        {&ct_n163_chip, N163_A3 N163("7F", "05") "|30", 439.9, 6},
        {&ct_n163_chip, N163_A3 N163("7F", "1F") "|30", 0,
         11.7}, // half the power, and sampling smooths the turns
        {&ct_vrc7_chip, VRC7_SINE VRC7_A3 "|30", 440, 7.6},
        {&ct_vrc7_chip, VRC7_SINE VRC7("30", "04") VRC7("01", "22") VRC7_A3 "|30", 880, -4.4},
        {&ct_vrc7_chip, VRC7_SINE VRC7("03", "80") VRC7_A3 "|30", 440, -2.2}, // 3 dB an octave
        {&ct_vrc7_chip, VRC7_SINE VRC7("05", "FA") VRC7("07", "20") VRC7_A3 "|30", 440, 1.6},
        {&ct_vrc7_chip, VRC7_SINE VRC7("01", "A1") VRC7_A3 "|30", 440, 5.5}, // the tremolo's mean
    };
    for (size_t i = 0; i < G_N_ELEMENTS(sounds); i++) {
        measured_sound heard = measure(sounds[i].chip, sounds[i].log, 16, 0);
        expect_near(sounds[i].log, heard.db, sounds[i].db, 0.25);
        if (sounds[i].hz)
            expect_near(sounds[i].log, heard.hz, sounds[i].hz, 0.2);
        assert_true(measure(sounds[i].chip, sounds[i].log, 10, ~0).db < -70);
    }
}

static void sounds_end(void **state) {
    (void)state;
    assert_true(measure(&ct_fds_chip, "4080=A0 4080=01 4083=01 |12", 1, 0).db < -70);
    assert_true(measure(&ct_fds_chip, "4080=A0 4080=01 4083=41 |12", 1, 0).db > 0);
    assert_true(measure(&ct_fds_chip, "4080=A0 4083=01 |3 4089=80 |8", 1, 0).db < -70);
    assert_true(measure(&ct_n163_chip, N163_A3 N163("7F", "0F") "|3 E000=40 |8", 1, 0).db < -70);
}

// The listener counts on this when it calls a voice silent.
static void no_release_outlasts_its_tail(void **state) {
    (void)state;
    for (int patch = 1; patch <= CT_VRC7_BUILT_IN; patch++) {
        for (int sustain = 0; sustain <= CT_VRC7_SUSTAIN; sustain += CT_VRC7_SUSTAIN) {
            g_autofree char *held =
                g_strdup_printf(VRC7("30", "%X0") VRC7("10", "F0") VRC7("20", "14") "|6", patch);
            g_autofree char *released =
                g_strdup_printf("%s " VRC7("20", "%02X") "|%d", held, sustain | 4, sustain ? 81 : 41);
            assert_true(measure(&ct_vrc7_chip, held, 3, 0).db > -20);
            assert_true(measure(&ct_vrc7_chip, released, 1, 0).db < -55);
        }
    }
}

// ---- Scores ----

// The only file that a score here imports.
static const char OLD[] =
    "tune 1\nsong A\nrows | vrc7-1 | fds | fds-mod | n163-2\n| A-2 fine=3 | A-2 | 40 | A-2\n";

static ct_song *compile(ct_soundtrack *soundtrack, const char *definitions) {
    return compile_rows(soundtrack, definitions, OLD);
}

static void assert_sound(const ct_song *song, int frame, int voice, ct_cell wanted) {
    wanted.patch = expansion_cell(song, frame, voice).patch;
    assert_cell(song, frame, voice, wanted);
}

static void the_fds_implies_its_events(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack = {0};
    const ct_song *song =
        compile(&soundtrack, "wave two 0..63 63..0\nwave wobble 1*16 7*16\nenvelope flip 0 1\n"
                             "song A\nrows | fds | fds-mod\n"
                             "2 | A-3 wave=two index=flip shape=16 vol=16 | 20 vol=9 table=wobble\n"
                             "| A-2 index=0 shape=off fall=5 envrate=100 | A-1 tie\n"
                             "| A-3 tie master=1 | counter=-2 write=counter+halt\n| ---");
    assert_sound(song, 0, CT_FDS_WAVE, (ct_cell){1031, 8, .flags = CT_SOUNDS});
    assert_sound(song, 0, CT_FDS_MODULATOR, (ct_cell){20, 9, .flags = CT_SOUNDS | FRESH});
    assert_sound(song, 1, CT_FDS_WAVE, (ct_cell){1031, 8, .flags = CT_SOUNDS | CT_FDS_NEW_WAVE});
    assert_int_equal(
        *(const uint8_t *)g_bytes_get_data(soundtrack.patches->pdata[expansion_cell(song, 1, 0).patch], NULL),
        63);
    assert_sound(song, 2, CT_FDS_WAVE,
                 (ct_cell){516, 16, 0x85, 100, .flags = SHAPED | NEW_ENVELOPE | CT_FDS_NEW_WAVE});
    assert_sound(song, 2, CT_FDS_MODULATOR, (ct_cell){258, 9, .flags = CT_SOUNDS});
    assert_sound(song, 3, CT_FDS_WAVE, (ct_cell){1031, 0x40, 0x85, 100, .flags = SHAPED});
    assert_sound(song, 3, CT_FDS_MODULATOR,
                 (ct_cell){258, 9, 0, 126, .flags = CT_SOUNDS | CT_FDS_NEW_COUNTER | CT_FDS_NEW_STEP});
    assert_sound(song, 4, CT_FDS_MODULATOR, (ct_cell){.pitch = 258});
}

static void an_n163_note_is_in_tune_with_any_wave(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack = {0};
    const ct_song *song =
        compile(&soundtrack, "wave pair 0..11 11..0\nsong A\nrows | n163-1\n"
                             "| A-3\n| wave=pair\n| size=12 index=1 phase=3\n| voices=1 restart\n"
                             "effect B\nrows | n163-3\n| A-3 wave=saw");
    assert_sound(song, 0, 0, (ct_cell){23200, 15, 3, .flags = CT_SOUNDS});
    assert_sound(song, 1, 0, (ct_cell){17400, 15, 3, .flags = CT_SOUNDS});
    assert_sound(song, 2, 0, (ct_cell){8700, 15, 3, 3, .flags = CT_SOUNDS | CT_N163_NEW_PHASE});
    assert_patch(&soundtrack, expansion_cell(song, 2, 0), "\13\12\11\10\7\6\5\4\3\2\1\0", 12);
    assert_sound(song, 3, 0, (ct_cell){2900, 15, 1, .flags = CT_SOUNDS | CT_N163_NEW_PHASE});
    assert_int_equal(song->chips[1]->scale[expansion_cell(song, 0, 0).note], 23200);
}

static void a_vrc7_note_is_pressed_tied_and_released(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack = {0};
    const ct_song *song =
        compile(&soundtrack, "patch a fb=5 op1 tl=20 half=on\n  op2: mul=2 ksl=1 half=1 rr=9\n"
                             "patch b 01 21 10 00 F0 F0 0F 0F\nsong A\nrows | vrc7-1 | vrc7-2\n"
                             "| A-3 patch=flute shape=14 vol=13 | C-2 patch=a\n"
                             "| A-3 tie fine=290 | rest\n| rest | \n| 4640 patch=b fine=0\n| --- | ---");
    assert_cell(song, 0, 0, (ct_cell){0x922, 12, 4 | CT_VRC7_KEY, .flags = RESTARTS});
    assert_patch(&soundtrack, expansion_cell(song, 0, 1), "\x21\x22\x14\x5D\xF0\xF0\x07\x09",
                 CT_VRC7_PATCH_BYTES);
    assert_cell(song, 1, 0, (ct_cell){0xB22, 12, 4 | CT_VRC7_KEY, .flags = CT_SOUNDS});
    assert_cell(song, 2, 0, (ct_cell){0xB22, 12, 4, .flags = CT_SOUNDS});
    assert_sound(song, 3, 0, (ct_cell){0x922, 12, CT_VRC7_KEY, .flags = RESTARTS});
    assert_patch(&soundtrack, expansion_cell(song, 3, 1), "\x01\x21\x10\0\xF0\xF0\x0F\x0F",
                 CT_VRC7_PATCH_BYTES);
    assert_cell(song, 4, 0, SILENCE);
}

static void a_rest_rings_for_its_tail(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack = {0};
    const ct_song *song =
        compile(&soundtrack, "song A\nrows | vrc7-1 | vrc7-2\n| A-3 | A-3 sustain=on\n90 | rest | rest");
    assert_true(expansion_cell(song, 40, 0).flags && !expansion_cell(song, 41, 0).flags);
    assert_true(expansion_cell(song, 80, 1).flags && !expansion_cell(song, 81, 1).flags);
}

static void stretches_are_transposed(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack = {0};
    const ct_song *song = compile(&soundtrack, "pattern old \"old.tune\"\nsong A\ntranspose +12\nplay old");
    static const struct {
        const ct_chip *chip;
        int voice, pitch;
    } wanted[] = {{&ct_vrc7_chip, 0, 0x922},
                  {&ct_fds_chip, CT_FDS_WAVE, 1031},
                  {&ct_fds_chip, CT_FDS_MODULATOR, 40},
                  {&ct_n163_chip, 1, 15467}};
    for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++) {
        int voice = ct_song_find_chip(song, wanted[i].chip)->first_voice + wanted[i].voice;
        assert_in_range(ct_timeline_cell(&song->timeline, 0, voice)->pitch, wanted[i].pitch,
                        wanted[i].pitch + 3);
    }
}

static void mistakes_are_explained(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"wave w\nsong A\nrows | fds\n| C-3", "has no samples"},
        {"wave w 3 -1\nsong A\nrows | fds\n| C-3", "start at 0"},
        {"wave w 0..31\nsong A\nrows | fds\n| C-3 wave=w", "multiple of 64"},
        {"wave w 0..31\nsong A\nrows | n163-1\n| C-3 wave=w", "from 0 to 15"},
        {"wave w 1*260\nsong A\nrows | n163-1\n| C-3 wave=w", "size="},
        {"wave w 1*8\nsong A\nrows | n163-1\n| C-3 wave=w index=1", "index 1"},
        {"song A\nrows | n163-1\n| C-3 wave=sqare", "did you mean \"square\""},
        {"song A\nrows | n163-8\n| B-7", "cannot play so high"},
        {"song A\nrows | n163-3\n| C-3 voices=2", "voices=2"},
        {"song A\nrows | fds\n| C-3 write=table", "write="},
        {"song A\nrows | vrc7-1\n| B-7", "C-0 to F#7"},
        {"patch p op2 tl=3\nsong A\nrows | vrc7-1\n| C-3", "a field of op2"},
        {"patch p 01 02\nsong A\nrows | vrc7-1\n| C-3", "has 8 bytes"},
        {"patch p\npatch q fb=1\nsong A\nrows | vrc7-1 | vrc7-4\n| C-3 patch=p | C-3 patch=q",
         "room for one"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat("tune 1\n", cases[i][0], "\n", NULL);
        g_auto(ct_soundtrack) soundtrack = {0};
        ct_soundtrack_init(&soundtrack);
        g_autofree char *messages = try_import(&soundtrack, text, strlen(text), 0);
        assert_contains(messages, cases[i][1]);
    }
}

// ---- The studio's editor ----

// Returns the editor's lanes for an effect with one cell, or NULL if it cannot draw that.
static json_t *edited_lanes(const char *column, const char *cell) {
    g_auto(ct_soundtrack) soundtrack = {0};
    g_autofree char *text =
        g_strdup_printf("wave own 0..15 0*48\npatch own\neffect E\nrows | %s\n| %s", column, cell);
    const ct_song *effect = compile(&soundtrack, text);
    json_auto_t *described = ct_describe_editable(&soundtrack, effect);
    json_t *lanes = json_object_get(described, "steps");
    return json_is_array(lanes) ? json_incref(lanes) : NULL;
}

// The cell is spelled as the page does it.
static void assert_preset_opens_again(const ct_chip_editor *editor, const ct_editor_preset *preset) {
    const ct_editor_lane *lane = &editor->lanes[preset->lane];
    const ct_editor_ramp *ramp = preset->ramps;
    g_autofree char *cell = g_strdup_printf(
        "%d vol=%d %s=%s %s", ramp->pitches[0], ramp->volumes[0], lane->timbre_setting,
        editor->timbre(preset->lane, ramp->timbre).value, lane->each_step ? lane->each_step : "");
    json_auto_t *lanes = edited_lanes(lane->column, cell);
    int wanted[] = {ramp->volumes[0], ramp->pitches[0], ramp->timbre, 0};
    assert_non_null(lanes);
    for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++)
        assert_int_equal(json_integer_value(json_array_get(json_array_get(lanes, preset->lane), i)),
                         wanted[i]);
}

static void the_editor_opens_only_what_it_can_save(void **state) {
    (void)state;
    const ct_chip_editor *editors[] = {&ct_fds_editor, &ct_n163_editor, &ct_vrc7_editor};
    for (size_t i = 0; i < G_N_ELEMENTS(editors); i++)
        for (const ct_editor_preset *preset = editors[i]->presets; preset->name; preset++)
            assert_preset_opens_again(editors[i], preset);
    static const char *const beyond[][2] = {{"fds", "A-3 wave=own"},   {"fds", "A-3 master=1"},
                                            {"fds", "A-3 fall=3"},     {"n163-2", "A-3 wave=own"},
                                            {"n163-1", "A-3 phase=3"}, {"vrc7-1", "A-3 key=up"},
                                            {"vrc7-1", "A-3 vol=0"}};
    for (size_t i = 0; i < G_N_ELEMENTS(beyond); i++)
        assert_null(edited_lanes(beyond[i][0], beyond[i][1]));
    json_auto_t *with_own_patch = edited_lanes("vrc7-1", "A-3 patch=own");
    assert_non_null(with_own_patch);
}

// ---- Any writes ----

static int pick(GRand *random, int count) {
    return g_rand_int_range(random, 0, count);
}

// Values are often small or repeated, so that silences, edges and held notes all come up.
static void append_random_write(GString *log, GRand *random, int chip) {
    static const int masks[] = {0xFF, 0xFF, 0x7F, 0x0F, 0x83, 0x31, 0x80, 0};
    int value = (int)g_rand_int(random) & masks[pick(random, G_N_ELEMENTS(masks))];
    if (!pick(random, 100)) {
        g_string_append(log, " |50"); // long enough for a release to end
    } else if (chip == CT_VRC7_BIT) {
        g_string_append_printf(log, " 9010=%02X 9030=%02X", pick(random, 4) << 4 | pick(random, 3), value);
    } else if (chip == CT_N163_BIT) {
        int address = pick(random, 5) ? 0x68 + pick(random, 24) : pick(random, 256);
        g_string_append_printf(log, " F800=%02X 4800=%02X", address, value);
    } else if (pick(random, 10)) {
        g_string_append_printf(log, " %04X=%02X", CT_FDS_VOLUME + pick(random, 11), value);
    } else {
        g_string_append_printf(log, " 4089=80 4041=%02X 4089=00", value);
    }
}

static ct_song *record_random_loop(ct_soundtrack *soundtrack, guint32 seed) {
    static const int chips[] = {CT_FDS_BIT, CT_N163_BIT, CT_VRC7_BIT};
    ct_song *song =
        record_random_log(soundtrack, seed, chips[seed % G_N_ELEMENTS(chips)], append_random_write);
    song->timeline.loop_start = (int)(seed % 100);
    return song;
}

static void any_writes_go_through_a_score(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(90)) {
        g_auto(ct_soundtrack) soundtrack = {0};
        record_random_loop(&soundtrack, seed);
        assert_survives_as_score(&soundtrack);
    }
}

// Voices are retimed one by one. A score can only say what the chip can play.
static void retimed_voices_agree_on_what_they_share(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(30)) {
        g_auto(ct_soundtrack) soundtrack = {0};
        ct_retime(record_random_loop(&soundtrack, seed), seed % 2 ? 50 : 72);
        assert_survives_as_score(&soundtrack);
    }
}

// ---- Any rows ----

static void append_random_cell(GString *text, GRand *random, const char *const *words) {
    static const char *const sounds[] = {"",        "",    "",    "C-2",  "A-3",
                                         "E-3 tie", "700", "---", "rest", "restart"};
    g_string_append_printf(text, " | %s", sounds[pick(random, G_N_ELEMENTS(sounds))]);
    for (int count = pick(random, 3); count > 0; count--)
        g_string_append_printf(text, " %s", words[pick(random, (int)g_strv_length((char **)words))]);
}

// Patterns meet in every order, so the driver has to mend what one leaves for the next.
static char *random_rows(guint32 seed) {
    static const struct {
        const char *columns[2], *words[2][12];
    } chips[] = {
        {{"fds", "fds-mod"},
         {{"wave=saw", "wave=sine", "vol=0", "vol=20", "fall=9", "rise=3", "fall=off", "master=1",
           "envrate=0", "envrate=off"},
          {"table=steps", "table=off", "vol=0", "vol=9", "fall=9", "fall=off", "counter=0", "counter=5",
           "fine=-4095", "fine=0"}}},
        {{"n163-1", "n163-2"},
         {{"wave=saw", "wave=steps", "vol=0", "vol=9", "voices=3", "voices=off", "phase=2"},
          {"wave=square", "wave=sine", "phase=0/1"}}},
        {{"vrc7-1", "vrc7-2"},
         {{"patch=a", "patch=b", "patch=flute", "vol=0", "vol=9", "sustain=on", "key=up", "key=down"},
          {"patch=organ", "patch=bells", "slide=9", "key=sustain"}}},
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    size_t chip = seed % G_N_ELEMENTS(chips);
    GString *text = g_string_new("tune 1\nspeed 2\nwave steps 1*16 7*16\npatch a\npatch b fb=3 op2 rr=12\n");
    for (int pattern = 0; pattern < 3; pattern++) {
        g_string_append_printf(text, "pattern p%d\nrows | %s | %s\n", pattern, chips[chip].columns[0],
                               chips[chip].columns[1]);
        for (int row = 0; row < 6; row++) {
            append_random_cell(text, random, chips[chip].words[0]);
            append_random_cell(text, random, chips[chip].words[1]);
            g_string_append_c(text, '\n');
        }
    }
    g_string_append(text, "song A\n");
    if (pick(random, 2))
        g_string_append_printf(text, "layer 1 %s\n", chips[chip].columns[pick(random, 2)]);
    g_string_append(text, "top: play p0\nentry in: choose { 1: play p1  1: play p2 }\njump top\n");
    return g_string_free(text, false);
}

static void any_rows_are_played_by_the_driver(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(9)) {
        g_autofree char *text = random_rows(seed);
        g_auto(ct_soundtrack) soundtrack = {0};
        ct_build build;
        import_text(&soundtrack, text, CT_ENGINE_AUTO);
        assert_survives_as_score(&soundtrack);
        build_for(&build, &soundtrack, CT_BALANCED);
        ct_nes_target.clear(&build);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fds_wave_is_heard),
        cmocka_unit_test(the_fds_modulator_is_heard),
        cmocka_unit_test(the_n163_is_heard),
        cmocka_unit_test(the_vrc7_is_heard),
        cmocka_unit_test(a_logs_notes_are_found_in_any_block),
        cmocka_unit_test(what_cells_cannot_hold_is_reported),
        cmocka_unit_test(a_driver_is_free_only_in_what_cannot_be_heard),
        cmocka_unit_test(sounds_have_their_pitch_and_level),
        cmocka_unit_test(sounds_end),
        cmocka_unit_test(no_release_outlasts_its_tail),
        cmocka_unit_test(the_fds_implies_its_events),
        cmocka_unit_test(an_n163_note_is_in_tune_with_any_wave),
        cmocka_unit_test(a_vrc7_note_is_pressed_tied_and_released),
        cmocka_unit_test(a_rest_rings_for_its_tail),
        cmocka_unit_test(stretches_are_transposed),
        cmocka_unit_test(mistakes_are_explained),
        cmocka_unit_test(the_editor_opens_only_what_it_can_save),
        cmocka_unit_test(any_writes_go_through_a_score),
        cmocka_unit_test(retimed_voices_agree_on_what_they_share),
        cmocka_unit_test(any_rows_are_played_by_the_driver),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
