// The trackers' rules, a line each. The expected values follow from the formulas in docs/nes/composing.md.
#include "support.h"

enum { FT = CT_ENGINE_FAMITRACKER, DN = CT_ENGINE_DN };

typedef enum { VOLUMES, LEVELS, PITCHES, UNITS, FLAGS } shown;

typedef struct {
    const char *name;
    int engine, voice, speed;
    shown field;
    const char *header, *cells, *expected; // a value for each of the first frames, in hexadecimal
} rule;

#define VOLUME_SEQUENCE(points_and_items) "MACRO 0 0 " points_and_items "\nINST2A03 0 0 -1 -1 -1 -1 \"\"\n"
#define ARPEGGIO(points_and_items) "MACRO 1 0 " points_and_items "\nINST2A03 0 -1 0 -1 -1 -1 \"\"\n"
#define SAMPLE "DPCMDEF 0 2 \"\"\nDPCM : 55 55\nKEYDPCM 0 3 0 0 12 0 0 -1\n"

static const rule RULES[] = {
    {"A-2 is 220 Hz", FT, CT_PULSE1, 1, PITCHES, "", "A-2 00 | A-3 00", "1FB FD"},
    {"PAL has its own periods", FT, CT_PULSE1, 1, PITCHES, "MACHINE 1", "A-2 00", "1D7"},
    {"tuning moves the scale", DN, CT_PULSE1, 1, PITCHES, "TUNING 12 0", "A-2 00", "FD"},
    {"the column scales the sequence", FT, CT_PULSE1, 4, VOLUMES, VOLUME_SEQUENCE("-1 -1 0 : 15 8 1 0"),
     "C-3 00 8", "8 4 1 0"},
    {"a sequence holds until released", FT, CT_PULSE1, 3, VOLUMES, VOLUME_SEQUENCE("-1 1 0 : 9 8 3 0"),
     "C-3 00 | ===", "9 8 8 8 3 0"},
    {"a sequence loops until released", FT, CT_PULSE1, 3, VOLUMES, VOLUME_SEQUENCE("0 1 0 : 9 8 3 0"),
     "C-3 00 | ===", "9 8 9 8 3 0"},
    {"0.4.6 drops a loop after the release", FT, CT_PULSE1, 1, VOLUMES, VOLUME_SEQUENCE("1 0 0 : 9 2 3"),
     "C-3 00 | === | | | |", "9 9 2 3 3 3"},
    {"Dn keeps it", DN, CT_PULSE1, 1, VOLUMES, VOLUME_SEQUENCE("1 0 0 : 9 2 3"), "C-3 00 | === | | | |",
     "9 9 2 3 2 3"},
    {"a fixed arpeggio returns to the note", FT, CT_PULSE1, 3, PITCHES, ARPEGGIO("-1 -1 1 : 45"), "A-2 00",
     "FD 1FB 1FB"},
    {"a relative arpeggio adds up", FT, CT_PULSE1, 2, PITCHES, ARPEGGIO("0 -1 2 : 12"), "A-2 00", "FD 7E"},
    {"a scheme adds x", DN, CT_PULSE1, 2, PITCHES, ARPEGGIO("0 -1 3 : 0 64"), "A-2 00 . 0C0", "1FB FD"},
    {"0x0 has two notes", FT, CT_PULSE1, 4, PITCHES, "", "A-2 00 . 0C0", "1FB FD 1FB FD"},
    {"1xx starts at once", FT, CT_PULSE1, 3, PITCHES, "", "A-2 00 . 102", "1F9 1F7 1F5"},
    {"3xx stops on the note", FT, CT_PULSE1, 2, PITCHES, "", "A-2 00 | A-3 00 . 3C0", "1FB 1FB 13B FD"},
    {"Qxy moves 2x + 1 a frame", FT, CT_PULSE1, 3, PITCHES, "", "A-2 00 . Q71", "1EC 1DF 1DF"},
    {"linear pitch counts 32nds", DN, CT_PULSE1, 2, PITCHES, "LINEARPITCH 1", "A-2 00 . 1C0", "167 FD"},
    {"vibrato bends both ways", FT, CT_PULSE1, 8, PITCHES, "", "A-2 00 . 484",
     "1F8 1F7 1F8 1FB 1FE 1FF 1FE 1FB"},
    {"old vibrato bends upwards", FT, CT_PULSE1, 4, PITCHES, "VIBRATO 0", "A-2 00 . 484", "1FA 1F8 1F7 1F7"},
    {"Pxx detunes", FT, CT_TRIANGLE, 1, PITCHES, "", "A-2 00 . P83", "1F8"},
    {"Kxx divides the period", DN, CT_PULSE1, 1, PITCHES, "", "A-2 00 . K03", "A9"},
    {"Dn wraps a period below 0", DN, CT_PULSE1, 1, PITCHES, "", "B-7 00 . PFF K02", "7FF"},
    {"Txy transposes later", DN, CT_PULSE1, 3, PITCHES, "", "A-2 00 . T2C", "1FB 1FB FD"},
    {"an echo repeats a note", DN, CT_PULSE1, 1, PITCHES, "", "A-2 00 | A-3 00 | ^-1", "1FB FD 1FB"},
    {"Axy counts eighths", FT, CT_PULSE1, 4, VOLUMES, "", "C-3 00 8 A04", "7 7 6 6"},
    {"Nxy stops at its target", DN, CT_PULSE1, 3, VOLUMES, "", "C-3 00 8 N86", "7 6 6"},
    {"Mxy lasts until the next note", DN, CT_PULSE1, 2, VOLUMES, "", "C-3 00 8 M13 | C-3 00", "8 3 8 8"},
    {"tremolo only lowers", FT, CT_PULSE1, 4, VOLUMES, "", "C-3 00 F 786", "E C B B"},
    {"Exx is volume in 0.4.6", FT, CT_PULSE1, 1, LEVELS, "", "C-3 00 . E05", "35"},
    {"Exx is the length counter in Dn", DN, CT_PULSE1, 1, LEVELS, "", "C-3 00 . E05", "1F"},
    {"S8x is the linear counter in Dn", DN, CT_TRIANGLE, 4, LEVELS, "", "C-3 00 . S88", "8 8 0 0"},
    {"Gxx delays and Sxx cuts", FT, CT_PULSE1, 5, VOLUMES, "", "C-3 00 . G01 S02", "0 F F 0 0"},
    {"Cxx silences its row in 0.4.6", FT, CT_PULSE1, 2, VOLUMES, "", "C-3 00 | ... .. . C00", "F F 0"},
    {"Dn plays it out", DN, CT_PULSE1, 2, VOLUMES, "", "C-3 00 | ... .. . C00", "F F F F 0"},
    {"Fxx below the split is speed", FT, CT_PULSE1, 6, VOLUMES, "", "C-3 00 1 F02 | ... .. 2", "1 1 2 2"},
    {"and above it tempo", FT, CT_PULSE1, 1, VOLUMES, "", "C-3 00 1 F32 | ... .. 2", "1 1 1 2"},
    {"a groove swings", DN, CT_PULSE1, 6, VOLUMES, "GROOVE 1 2 : 2 1", "C-3 00 1 O01 | ... .. 2 | ... .. 3",
     "1 1 2 3 3"},
    {"a sweep lasts until a note", FT, CT_PULSE1, 1, UNITS, "", "C-3 00 . H23 | | C-3 00", "AB AB 0"},
    {"the noise counts down", FT, CT_NOISE, 1, PITCHES, "", "F-# 00 | 1-# 00 . V01", "0 8E"},
    {"Wxx sets a sample's rate", FT, CT_DPCM, 1, UNITS, SAMPLE, "C-3 00 | C-3 00 . W03", "C 3"},
    {"a cut loads 0 and a release does not", FT, CT_DPCM, 1, FLAGS, SAMPLE, "C-3 00 | === | C-3 00 | ---",
     "4 10 4 30"},
    {"Xxx retriggers", DN, CT_DPCM, 5, FLAGS, SAMPLE, "C-3 00 . X02", "4 0 4 0 4"},
};

static void check_rule(void **state) {
    const rule *r = *state;
    g_autofree char *text = module_text(r->header, r->speed, r->voice, r->cells);
    g_auto(ct_soundtrack) soundtrack = {0};
    import_text(&soundtrack, text, r->engine);
    const ct_timeline *timeline = &ct_soundtrack_song(&soundtrack, 0)->timeline;
    g_autoptr(GString) got = g_string_new(NULL);
    g_auto(GStrv) expected = g_strsplit(r->expected, " ", -1);
    for (int frame = 0; expected[frame]; frame++) {
        const ct_cell *cell = ct_timeline_cell(timeline, ct_timeline_frame_at(timeline, frame), r->voice);
        int fields[] = {cell->level & 15, cell->level, cell->pitch, cell->unit, cell->flags};
        g_string_append_printf(got, frame ? " %X" : "%X", fields[r->field]);
    }
    assert_string_equal(got->str, r->expected);
}

int main(void) {
    struct CMUnitTest tests[G_N_ELEMENTS(RULES)];
    for (size_t i = 0; i < G_N_ELEMENTS(RULES); i++)
        tests[i] = (struct CMUnitTest){
            .name = RULES[i].name, .test_func = check_rule, .initial_state = (void *)&RULES[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
