// Each tracker's rules for the expansion chips, as the register writes that they lead to; and what an import
// makes of those chips.
#include "support.h"

#include "chips/s5b/s5b.h"
#include "formats/famitracker/player.h"

// Every module here has all six chips, with two channels on the N163. These are columns.
enum { VRC6 = 5, SAW = 7, MMC5, N163 = 10, FDS = 12, VRC7, S5B = 19, COLUMNS = 22 };
// Where the registers behind an address latch are counted from.
enum { N163_RAM = 0x100, VRC7_REG = 0x200, S5B_REG = 0x300 };
enum { OLD = 1, DN = 2, BOTH = OLD | DN };

#define SIXTEEN(x) x x x x x x x x x x x x x x x x

// Instrument 00 is the 2A03's. 01 to 05 are plain ones of the VRC6, N163, FDS, VRC7 and 5B. 06 is a second
// one of the N163's, and 07 has a custom patch.
static const char INSTRUMENTS[] =
    "EXPANSION 63\nN163CHANNELS 2\nINST2A03 0 -1 -1 -1 -1 -1\nINSTVRC6 1 -1 -1 -1 -1 -1\n"
    "INSTN163 2 -1 -1 -1 -1 -1 4 0 2\nN163WAVE 2 0 : 1 2 3 4\nN163WAVE 2 1 : 5 6 7 8\n"
    "INSTFDS 3 1 291 9 0\nFDSWAVE 3 :" SIXTEEN(" 7 0 63 0") "\nFDSMOD 3 :" SIXTEEN(
        " 1 7") "\n"
                "INSTVRC7 4 3 00 00 00 00 00 00 00 00\nINSTS5B 5 -1 -1 -1 -1 -1\n"
                "INSTN163 6 -1 -1 -1 -1 -1 4 0 2\nN163WAVE 6 0 : 9 9 0 0\nN163WAVE 6 1 : 10 10 0 0\n"
                "INSTVRC7 7 0 11 22 33 44 55 66 77 88\n";

// As module_text(), at a row a frame.
static char *chips_text(const char *header, int column, const char *cells) {
    GString *text = g_string_new(INSTRUMENTS);
    g_auto(GStrv) rows = g_strsplit(cells, "|", -1);
    g_string_append_printf(text, "%s\nTRACK %u 1 150 \"test\"\nCOLUMNS :", header, g_strv_length(rows));
    for (int i = 0; i < COLUMNS; i++)
        g_string_append(text, " 2");
    g_string_append(text, "\nORDER 00 :");
    for (int i = 0; i < COLUMNS; i++)
        g_string_append(text, " 00");
    g_string_append(text, "\nPATTERN 00");
    for (int row = 0; rows[row]; row++) {
        g_string_append_printf(text, "\nROW %02X", row);
        for (int i = 0; i < COLUMNS; i++)
            append_cell(text, i == column ? rows[row] : "");
    }
    return g_string_free(text, false);
}

// ---- Rules ----

typedef struct {
    int engines, column;
    const char *header, *cells;
    int watched;        // a register
    const char *writes; // to it: a word for each row, with commas between several, or "-" for none
} rule;

typedef struct {
    int watched, latch;
    bool steps;
    GString *writes;
} watcher;

static void watch(void *context, ct_chip_write write) {
    watcher *w = context;
    int address = write.address;
    if (address == CT_N163_ADDRESS || address == CT_VRC7_ADDRESS || address == CT_S5B_SELECT) {
        int base = address == CT_N163_ADDRESS ? N163_RAM : address == CT_VRC7_ADDRESS ? VRC7_REG : S5B_REG;
        w->latch = base + write.value % CT_N163_STEPS;
        w->steps = write.value & CT_N163_STEPS;
        return;
    }
    if (address == CT_N163_DATA || address == CT_VRC7_DATA || address == CT_S5B_DATA) {
        address = w->latch;
        w->latch += w->steps;
    }
    if (address == w->watched)
        g_string_append_printf(w->writes, "%s%02X", w->writes->len ? "," : "", write.value);
}

static char *play(const rule *r, bool dn) {
    g_autofree char *text = chips_text(r->header, r->column, r->cells);
    g_autoptr(ft_module) module = ft_module_new();
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    assert_true(ft_read_text(module, (ct_reader){.bytes = (uint8_t *)text, .size = strlen(text)}, &diags));
    g_autofree ft_player *player = g_new(ft_player, 1);
    g_autoptr(GString) writes = g_string_new(NULL);
    watcher w = {.watched = r->watched, .writes = writes};
    ft_player_init(player, module, module->tracks[0], dn);
    ft_player_add_chips(player, CT_ALL_EXPANSIONS, (ct_write_sink){watch, &w});
    GString *rows = g_string_new(NULL);
    for (int row = 0; row < module->tracks[0]->rows; row++) {
        g_string_truncate(writes, 0);
        ft_player_step(player);
        g_string_append_printf(rows, "%s%s", row ? " " : "", writes->len ? writes->str : "-");
    }
    return g_string_free(rows, false);
}

static void check(const rule *rules, size_t count) {
    int wrong = 0;
    for (const rule *r = rules; r < rules + count; r++) {
        for (int engine = OLD; engine <= DN; engine++) {
            g_autofree char *writes = r->engines & engine ? play(r, engine == DN) : NULL;
            if (writes && !g_str_equal(writes, r->writes)) {
                print_error("%s, \"%s\", $%X: wanted \"%s\", got \"%s\"\n", engine == DN ? "Dn" : "0.4.6",
                            r->cells, r->watched, r->writes, writes);
                wrong++;
            }
        }
    }
    assert_int_equal(wrong, 0);
}

static void the_vrc6(void **state) {
    (void)state;
    static const char steps_64[] = "MACROVRC6 0 0 -1 -1 1 : 63 41\nINSTVRC6 1 0 -1 -1 -1 -1";
    static const rule rules[] = {
        {BOTH, VRC6, "", "A-3 01 8 V03 | ... .. . V08", 0x9000, "38 88"},
        {BOTH, VRC6, "", "C-0 01", 0x9002, "8D"}, // 12 bits
        {BOTH, VRC6, "", "A-3 01 . 047 | | A-3 01", 0x9001, "FD C9 A9"},
        {OLD, VRC6, "", "A-3 01 | ... .. 0 | ---", 0x9002, "80 00 00"},
        {DN, VRC6, "", "A-3 01 | ... .. 0 | ---", 0x9002, "80 80 -"},
        {DN, VRC6, "", "A-3 01 | ... .. . =00", 0x9002, "80 00,80"},
        {OLD, VRC6, "", "A-3 01 . E05 | A-3 00 . V01", 0x9000, "0F 1F"},
        {OLD, VRC6, "", "A-3 00", 0x9000, "-"}, // another chip's instrument
        {DN, VRC6, "MACRO 4 0 -1 -1 0 : 0 1 2\nINST2A03 0 -1 -1 -1 -1 0", "A-3 00 | |", 0x9000, "1F 3F 7F"},
        {BOTH, SAW, "", "A-3 01", 0xB001, "22"},
        {BOTH, SAW, "", "A-3 01 | ... .. 4 V01", 0xB000, "1E 28"},
        {OLD, SAW, "", "A-3 01 1 V01 7FF", 0xB000, "02"},
        {DN, SAW, "", "A-3 01 1 V01 7FF", 0xB000, "22"},
        {DN, SAW, steps_64, "A-3 01 F V01 | ... .. 7", 0xB000, "3F 14"},
        {DN, SAW, "DETUNE 2 3 9 2", "A-3 01", 0xB001, "20"},
    };
    check(rules, G_N_ELEMENTS(rules));
}

static void the_mmc5(void **state) {
    (void)state;
    static const rule rules[] = {
        {BOTH, MMC5 + 1, "", "A-3 00 9 V02 | ---", 0x5004, "B9 30"},
        {BOTH, MMC5, "", "A-3 00 . H12 | C-4 00", 0x5002, "FD D5"}, // it has no sweep
        {OLD, MMC5, "", "A-3 00 | C-4 00 | C-3 00", 0x5003, "00 - 01"},
        {OLD, MMC5, "", "A-3 00 . E05 | ... .. . E09", 0x5000, "35 35"},
        {DN, MMC5, "", "A-3 00 . EE1 | ... .. . E03", 0x5000, "2F 0F"},
        {DN, MMC5, "", "A-3 00 . E03 | | A-3 00 | ... .. . =00", 0x5003, "18 - 18 18"},
    };
    check(rules, G_N_ELEMENTS(rules));
}

static void the_5b(void **state) {
    (void)state;
    static const char sequences[] = "MACROS5B 0 0 -1 -1 0 : 15 12 3\nMACROS5B 4 0 -1 -1 0 : 64 -125 96\n"
                                    "INSTS5B 5 0 -1 -1 -1 0";
    static const rule rules[] = {
        {BOTH, S5B, "", "A-3 05", S5B_REG, "FE"},
        {BOTH, S5B, sequences, "A-3 05 A | |", S5B_REG + 8, "0A 07 11"},
        {BOTH, S5B, sequences, "A-3 05 | | | ---", S5B_REG + 7, "3E 37 3E 3F"},
        {BOTH, S5B, sequences, "A-3 05 | ", S5B_REG + 6, "1F 1C"},
        {BOTH, S5B + 1, "", "A-3 05 . V03 W05 | ... .. . V00", S5B_REG + 7, "2D 3F"},
        {BOTH, S5B, sequences, "A-3 05 . V02 W05 | | A-3 05", S5B_REG + 6, "1A 1C 1A"},
        {BOTH, S5B, "", "... .. . I12 J34 | ... .. . J56", S5B_REG + 11, "34 56"},
        {BOTH, S5B, "", "... .. . I12 J34 | ... .. . J56", S5B_REG + 12, "12 12"},
        {BOTH, S5B, "", "... .. . H0A | A-3 05 | A-3 05 . V05 |", S5B_REG + 13, "0A - 0A -"},
        {BOTH, S5B, "", "A-3 05 . H88 | ... .. . HA8 | ... .. . H78", S5B_REG + 11, "FE 40 FC"},
        {BOTH, S5B, "", "A-3 05 . H88 001 | ---", S5B_REG + 12, "00 0D"}, // a cut leaves the lowest note
        {BOTH, S5B, "", "A-3 05 . M28 | |", S5B_REG + 8, "0F 0F 08"},     // Dn's effects, in any module
    };
    check(rules, G_N_ELEMENTS(rules));
}

static void the_fds(void **state) {
    (void)state;
    static const char volume[] = "FDSMACRO 3 0 -1 -1 0 : 32 20 10";
    static const char two[] = "FDSMACRO 3 0 -1 -1 0 : 32 20\nINSTFDS 8 1 0 0 0\nFDSMACRO 8 0 -1 -1 0 : 5";
    static const rule rules[] = {
        {BOTH, FDS, "", "A-3 03 | | A-3 03", 0x4040, "07 - -"},
        {BOTH, FDS, "", "A-3 03 . 102 | ... .. . Q01 | ... .. . P85", 0x4082, "04 05 0B"},
        {BOTH, FDS, "", "A-3 03 | ---", 0x4080, "9F 80"},
        {OLD, FDS, volume, "A-3 03 | ... .. 7 |", 0x4080, "A0 89 84"},
        {DN, FDS, volume, "A-3 03 | ... .. 7 |", 0x4080, "A0 8A 85"},
        {OLD, FDS, two, "A-3 03 | ... 08", 0x4080, "A0 94"},
        {DN, FDS, two, "A-3 03 | ... 08", 0x4080, "A0 85"},
        {DN, FDS, "", "A-3 00", 0x4080, "8F"},
        {BOTH, FDS, "", "A-3 03 . H05 | | A-3 03", 0x4084, "85 85 89"},
        {OLD, FDS, "", "A-3 03 . H45", 0x4084, "85"},
        {DN, FDS, "", "A-3 03 . H45", 0x4084, "89"},
        {BOTH, FDS, "", "A-3 03 | ... .. . J45 | ... .. . I07", 0x4086, "23 45 45"},
        {OLD, FDS, "INSTFDS 3 1 291 9 2", "A-3 03 | | | A-3 03", 0x4087, "80,80 80 01 80,80"},
        {DN, FDS, "", "A-3 03 | | A-3 && | ---", 0x4087, "80,80,01 01 80,01 -"},
        {DN, FDS, "", "A-3 03 . I12 | ... .. . H82 Z81 | ... .. . K02 | ... .. . I01", 0x4086, "56 AD AD 00"},
        {DN, FDS, "", "A-3 03 . E05 | ... .. . E45 | --- | A-3 03 . EE0", 0x4080, "9F,45 05 80 9F"},
        {DN, FDS, "", "A-3 03 . K02 | ... .. . =00", 0x4083, "02 80,02"},
    };
    check(rules, G_N_ELEMENTS(rules));
}

static void the_n163(void **state) {
    (void)state;
    static const char sequence[] = "MACRON163 4 0 -1 -1 0 : 1 0\nINSTN163 2 -1 -1 -1 -1 0 4 0 2\n"
                                   "N163WAVE 2 0 : 1 2 3 4\nN163WAVE 2 1 : 5 6 7 8";
    static const rule rules[] = {
        {BOTH, N163 + 1, "", "A-3 02 9 | ---", N163_RAM + 0x77, "19 10"},
        {BOTH, N163, "", "A-3 02", N163_RAM + 0x7C, "FC"},
        {BOTH, N163, "", "A-3 02 | ... .. . 101 | ... .. . 100 P81", N163_RAM + 0x78, "34 44 84"},
        {OLD, N163, "", "C-3 02", N163_RAM + 0x78, "F4"}, // rounded down
        {DN, N163, "", "C-3 02", N163_RAM + 0x78, "F8"},
        {OLD, N163, "", "A-3 02 . 4F1", N163_RAM + 0x78, "F4"},
        {DN, N163, "", "A-3 02 . 4F1", N163_RAM + 0x78, "74"},
        {DN, N163, "LINEARPITCH 1", "A-3 02 | ... .. . 120", N163_RAM + 0x7A, "1E 20"},
        {BOTH, N163, "", "A-3 02 | | ... .. . V07 | A-3 02", N163_RAM, "21 - 65 65"},
        {OLD, N163, "", "A-3 02 . V01 | A-3 06 | A-3 02 . V01 | A-3 02", N163_RAM, "65 99 65 65"},
        {DN, N163, "", "A-3 02 . V01 | A-3 06 | A-3 02 . V01 | A-3 02", N163_RAM, "65 99 65 21"},
        {OLD, N163, sequence, "A-3 02 | | | ... .. . V01", N163_RAM, "65 21 21 21"},
        {DN, N163, sequence, "A-3 02 | | | ... .. . V01", N163_RAM, "65 21 - 65"},
        {OLD, N163, "", "... 02 | A-3 06 . G05 |", N163_RAM, "- - -"},
        {DN, N163, "", "... 02 | A-3 06 . G05 |", N163_RAM, "21 - 99"},
        {DN, N163, "", "A-3 02 . Z08 | A-3 06 | ... .. . Z7F", N163_RAM + 0x7E, "10 10 00"},
        {DN, N163, "", "A-3 02 . Z08", N163_RAM + 8, "21"},
        {DN, N163, "", "... .. . =00 | A-3 02 |", N163_RAM + 0x7D, "- 00 -"},
    };
    check(rules, G_N_ELEMENTS(rules));
}

static void the_vrc7(void **state) {
    (void)state;
    static const rule rules[] = {
        {BOTH, VRC7, "", "A-3 04 | | === | ---", VRC7_REG + 0x20, "00,37 17 27 07"},
        {BOTH, VRC7, "", "A-3 04 C | --- .. 3", VRC7_REG + 0x30, "33 -"},
        {OLD, VRC7, "", "A-3 04 | --- | ===", VRC7_REG + 0x20, "00,37 07 27"},
        {DN, VRC7, "", "A-3 04 | --- | ===", VRC7_REG + 0x20, "00,37 07 07"},
        {BOTH, VRC7, "", "A-3 04 | === | ... .. . 012", VRC7_REG + 0x20, "00,37 27 17"},
        {BOTH, VRC7, "", "A-3 04 | C-4 04 . 304 | --- | C-4 04", VRC7_REG + 0x20, "00,37 18 08 00,38"},
        {BOTH, VRC7, "", "A-3 04 | C-4 04 . 304 |", VRC7_REG + 0x10, "22 92 93"},
        {BOTH, VRC7, "", "C-4 04 | ... .. . R23 | ... .. . 108", VRC7_REG + 0x10, "AC AA AC"},
        {OLD, VRC7, "", "A-3 04 . 4F3 P82", VRC7_REG + 0x10, "21"},
        {DN, VRC7, "", "A-3 04 . 4F3 P82", VRC7_REG + 0x10, "27"},
        {DN, VRC7, "LINEARPITCH 1", "B-3 04 | ... .. . 110 |", VRC7_REG + 0x10, "46 4F AC"},
        {BOTH, VRC7 + 5, "", "A-3 07 | | A-3 04 | ... 07", VRC7_REG + 1, "22 - - -"},
        {OLD, VRC7, "", "A-3 04 . V05", VRC7_REG + 0x30, "30"},
        {DN, VRC7, "", "A-3 04 . V05 | | A-3 04 | A-3 &&", VRC7_REG + 0x30, "50 50 30 00"},
        {DN, VRC7, "", "A-3 04 | C-3 &&", VRC7_REG + 0x20, "00,37 16"},
        {DN, VRC7, "", "A-3 07 . H01 I99 | ... .. . IAA | A-3 07", VRC7_REG + 1, "99 AA 22"},
    };
    check(rules, G_N_ELEMENTS(rules));
}

// ---- Imports ----

static const ct_song *import_cells(ct_soundtrack *soundtrack, int column, const char *cells,
                                   ct_import_options options) {
    g_autofree char *text = chips_text("", column, cells);
    ct_soundtrack_init(soundtrack);
    import_bytes(soundtrack, text, strlen(text), options);
    return ct_soundtrack_track(soundtrack, 0);
}

static void expect_messages(const char *header, int column, const char *cells, ct_engine engine,
                            const char *wanted) {
    g_autofree char *text = chips_text(header, column, cells);
    g_auto(ct_soundtrack) soundtrack;
    ct_soundtrack_init(&soundtrack);
    g_autofree char *messages = try_import(&soundtrack, text, strlen(text), engine);
    if (*wanted)
        assert_contains(messages, wanted);
    else
        assert_string_equal(messages, "");
}

static void a_song_has_the_chips_that_sound(void **state) {
    (void)state;
    static const struct {
        int column, chips;
        const char *cells, *dropped;
    } songs[] = {{CT_PULSE1, 0, "A-3 00", NULL},      {SAW, CT_VRC6_BIT, "A-3 01", NULL},
                 {SAW, 0, "A-3 01 0", NULL},          {SAW, 0, "A-3 01", "vrc6"},
                 {FDS, CT_FDS_BIT, "A-3 03", "vrc6"}, {S5B, CT_S5B_BIT, "A-3 05", NULL}};
    for (size_t i = 0; i < G_N_ELEMENTS(songs); i++) {
        g_auto(ct_soundtrack) soundtrack = {0};
        ct_import_options options = {.drop_expansion = songs[i].dropped};
        assert_int_equal(
            ct_song_expansions(import_cells(&soundtrack, songs[i].column, songs[i].cells, options)),
            songs[i].chips);
    }
    expect_messages("", CT_PULSE1, "A-3 00", CT_ENGINE_AUTO, "");
}

static void a_dropped_channel_still_steers_the_song(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack = {0};
    ct_import_options options = {.drop_expansion = "all"};
    const ct_song *song = import_cells(&soundtrack, VRC7, "A-3 04 . F05 | ... .. . C00 |", options);
    assert_false(song->timeline.loops);
    assert_int_equal(ct_timeline_frames(&song->timeline), 5 + 1);
}

static void a_note_is_on_its_chips_scale(void **state) {
    (void)state;
    static const struct {
        int column, note;
        const char *cells;
    } notes[] = {{VRC6, 45, "A-3 01 |"}, {MMC5, 45, "A-3 00 |"}, {N163, 45, "A-3 02 |"},
                 {FDS, 45, "A-3 03 |"},  {VRC7, 33, "A-3 04 |"}, {S5B, 45, "A-3 05 |"}};
    for (size_t i = 0; i < G_N_ELEMENTS(notes); i++) {
        g_auto(ct_soundtrack) soundtrack = {0};
        const ct_song *song =
            import_cells(&soundtrack, notes[i].column, notes[i].cells, (ct_import_options){0});
        const ct_cell *cell = ct_timeline_cell(&song->timeline, 0, CT_APU_VOICES);
        assert_int_equal(cell->mark, CT_MARK_NOTE);
        assert_int_equal(cell->note, notes[i].note);
        assert_int_equal(cell->pitch, song->chips[1]->scale[cell->note]);
        assert_int_equal(ct_timeline_cell(&song->timeline, 1, CT_APU_VOICES)->mark, CT_MARK_NONE);
    }
}

// The note of the last row is held into the second pass, but not into the first.
static void the_loop_waits_for_the_chip(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack = {0};
    const ct_song *song = import_cells(&soundtrack, VRC6, "| C-3 01 | | E-3 01", (ct_import_options){0});
    assert_true(song->timeline.loops);
    assert_int_equal(song->timeline.loop_start, 1);
}

static void an_effect_plays_once_and_falls_silent(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack = {0};
    const ct_song *effect =
        import_cells(&soundtrack, N163, "C-3 02 | E-3 02", (ct_import_options){.as_effects = true});
    assert_int_equal(ct_timeline_frames(&effect->timeline), 3);
    assert_int_equal(ct_timeline_cell(&effect->timeline, 1, CT_APU_VOICES)->flags, CT_SOUNDS);
    assert_int_equal(ct_timeline_cell(&effect->timeline, 2, CT_APU_VOICES)->flags, 0);
}

static void expansion_chips_make_a_module_ntsc(void **state) {
    (void)state;
    g_autofree char *text = chips_text("MACHINE 1", VRC6, "A-3 01");
    g_auto(ct_soundtrack) soundtrack = {0};
    import_text(&soundtrack, text, CT_ENGINE_AUTO);
    assert_int_equal(soundtrack.region, CT_NTSC);
}

static void messages_name_the_channel(void **state) {
    (void)state;
    expect_messages("", SAW, "| A-3 01 . L01", CT_ENGINE_FAMITRACKER,
                    "song \"test\", frame 00, row 01, VRC6 saw: FamiTracker 0.4.6's rules ignore Lxx");
    expect_messages("LINEARPITCH 0", VRC7, "A-3 04 . V01", CT_ENGINE_FAMITRACKER,
                    "VRC7 1: FamiTracker 0.4.6's");
    expect_messages("", VRC7, "A-3 04 . V01", CT_ENGINE_AUTO, "");
    expect_messages("", S5B, "A-3 05 . L01", CT_ENGINE_FAMITRACKER, "");
    expect_messages("USEEXTERNALOPLL 1", VRC7, "A-3 04", CT_ENGINE_AUTO, "made for an external OPLL");
    expect_messages("EXPANSION 1", VRC6, "A-3 01", CT_ENGINE_AUTO, "error: the module's 22 channels are not");
}

// The trackers export all eight of the N163's columns, however many channels play.
static void spare_n163_columns_are_skipped(void **state) {
    (void)state;
    g_autofree char *text = chips_text("N163CHANNELS 1", FDS, "A-3 03"),
                    *hidden = chips_text("N163CHANNELS 1", N163 + 1, "A-3 02");
    g_auto(ct_soundtrack) with_fds = {0}, silent = {0};
    import_text(&with_fds, text, CT_ENGINE_AUTO);
    import_text(&silent, hidden, CT_ENGINE_AUTO);
    assert_int_equal(ct_soundtrack_expansions(&with_fds), CT_FDS_BIT);
    assert_int_equal(ct_soundtrack_expansions(&silent), 0);
}

// Each chip's voices must agree on what they share, also where the loop has been pieced together.
static void assert_voices_agree(const ct_song *song) {
    g_autoptr(GArray) before = g_array_copy(song->timeline.cells);
    ct_settle_chips(song, &song->timeline);
    assert_memory_equal(before->data, song->timeline.cells->data, before->len * sizeof(ct_cell));
}

// A track of nine frames has so many notes that every chip sounds.
static void any_mix_of_chips_imports(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(16)) {
        random_shape shape = {.dn = seed % 2, .tracks = 1, .orders = 9};
        int chips = CT_ALL_EXPANSIONS - (int)(seed * 5 % CT_ALL_EXPANSIONS);
        g_autofree char *text = random_chip_module(seed, shape, chips);
        g_auto(ct_soundtrack) soundtrack = {0};
        import_text(&soundtrack, text, shape.dn ? CT_ENGINE_DN : CT_ENGINE_FAMITRACKER);
        assert_int_equal(ct_soundtrack_expansions(&soundtrack), chips);
        assert_voices_agree(ct_soundtrack_song(&soundtrack, 0));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_vrc6),
        cmocka_unit_test(the_mmc5),
        cmocka_unit_test(the_5b),
        cmocka_unit_test(the_fds),
        cmocka_unit_test(the_n163),
        cmocka_unit_test(the_vrc7),
        cmocka_unit_test(a_song_has_the_chips_that_sound),
        cmocka_unit_test(a_dropped_channel_still_steers_the_song),
        cmocka_unit_test(a_note_is_on_its_chips_scale),
        cmocka_unit_test(the_loop_waits_for_the_chip),
        cmocka_unit_test(an_effect_plays_once_and_falls_silent),
        cmocka_unit_test(expansion_chips_make_a_module_ntsc),
        cmocka_unit_test(messages_name_the_channel),
        cmocka_unit_test(spare_n163_columns_are_skipped),
        cmocka_unit_test(any_mix_of_chips_imports),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
