// The sound-test cartridge: the driver from its first byte on, then the menu's tables, and the test itself in
// the last pages. Where that is over 4 KB, the driver has the first bank of an 8 KB (F8) cartridge to itself.
#include "build/folder.h"
#include "consoles/atari/atari.h"

enum { TEST_BYTES = 0x3A0 - 4, TEXT_GLYPHS = 6, GLYPH_ROWS = 7, MAX_GLYPHS = 36, MAX_TEXTS = 256 };
// PICTURE_LINES are those that sound_test.s counts itself, with its sync and blanking.
enum { PICTURE_LINES = 213, OVERSCAN_LINES = 40 };

typedef enum { SONGS, EFFECTS, LEVELS, ENTRIES, MENU_ROWS } menu_row;

static const char *const LABELS[] = {"SONG", "SFX", "LEVL", "GOTO"};
static const char *const ROW_NAMES[] = {"TEST_SONG_ROW", "TEST_EFFECT_ROW", "TEST_LEVEL_ROW",
                                        "TEST_ENTRY_ROW"};

// The labels of the rows and of the grid, a blank, and two bytes more for each row.
enum { MENU_BYTES = (MENU_ROWS + 3) * TEXT_GLYPHS + 2 * (MENU_ROWS + 1) };

// The menu's texts, and the glyphs that they use.
typedef struct {
    uint8_t glyphs[MAX_GLYPHS];
    int glyph_count;
    uint8_t columns[TEXT_GLYPHS][MAX_TEXTS]; // each a glyph's place in the font
    int count;
} texts;

int ct_tia_test_bytes(const ct_soundtrack *soundtrack) {
    return TEST_BYTES + MENU_BYTES + (int)soundtrack->effects->len + ct_count_entries(soundtrack) + 2;
}

// Returns a glyph's place in the font, which gains it if it is new. Once its page is full, any others are
// blank.
static int place_of(texts *t, uint8_t glyph) {
    if (!memchr(t->glyphs, glyph, t->glyph_count) && t->glyph_count < MAX_GLYPHS)
        t->glyphs[t->glyph_count++] = glyph;
    const uint8_t *known = memchr(t->glyphs, glyph, t->glyph_count),
                  *blank = memchr(t->glyphs, 0, t->glyph_count);
    return (int)((known ? known : blank) - t->glyphs) * GLYPH_ROWS;
}

static void add_text(texts *t, const char *text) {
    uint8_t glyphs[TEXT_GLYPHS];
    ct_font_spell(glyphs, TEXT_GLYPHS, text);
    for (int column = 0; column < TEXT_GLYPHS; column++)
        t->columns[column][t->count] = place_of(t, glyphs[column]);
    t->count++;
}

static void add_names(texts *t, const ct_soundtrack *soundtrack, menu_row row) {
    const GPtrArray *tracks = row == EFFECTS ? soundtrack->effects : soundtrack->songs;
    for (guint i = 0; row != LEVELS && i < tracks->len; i++) {
        const ct_song *song = tracks->pdata[i];
        if (row != ENTRIES)
            add_text(t, song->name);
        for (int entry = 0; row == ENTRIES && song->flow && entry < (int)song->flow->entries->len; entry++)
            add_text(t, ct_flow_entry_at(song->flow, entry)->name);
    }
}

// The names are left out if they do not fit.
static void list_menu(ct_tia_listing *menu, texts *t, const ct_tia_program *program,
                      const ct_soundtrack *soundtrack) {
    int counts[] = {(int)soundtrack->songs->len, (int)soundtrack->effects->len,
                    program->symbols[CT_TIA_INTENSITY] ? CT_MAX_INTENSITY : 0, ct_count_entries(soundtrack)};
    int names = counts[SONGS] + counts[EFFECTS] + counts[ENTRIES], rows = 0;
    bool has_names = names + MENU_ROWS + 3 <= MAX_TEXTS &&
                     (ct_tia_has(menu, "BANKS") ||
                      ct_tia_program_bytes(program) + ct_tia_test_bytes(soundtrack) + names * TEXT_GLYPHS <=
                          CT_TIA_CARTRIDGE_BYTES);
    uint8_t highest[MENU_ROWS + 1], first_names[MENU_ROWS + 1] = {0};
    for (menu_row row = 0; row < MENU_ROWS; row++) {
        if (!counts[row])
            continue;
        ct_tia_define(menu, ROW_NAMES[row], rows);
        highest[rows++] = counts[row];
        add_text(t, LABELS[row]);
    }
    highest[rows] = CT_TIA_PITCHES - 1;
    add_text(t, "AUDC");
    add_text(t, "AUDF");
    add_text(t, "");
    for (int row = 0, shown = 0; has_names && row < MENU_ROWS; row++) {
        if (!counts[row])
            continue;
        first_names[shown++] = row == LEVELS ? 0 : t->count - 1;
        add_names(t, soundtrack, row);
    }
    ct_tia_define(menu, "TEST_GRID", rows);
    ct_tia_table(menu, "test_highest", highest, 0, rows + 1);
    ct_tia_table(menu, "test_first_names", first_names, 0, rows);
    ct_tia_want(menu, "ENTRIES", counts[ENTRIES]);
}

static void list_numbers(ct_tia_listing *menu, const ct_tia_program *program,
                         const ct_soundtrack *soundtrack) {
    uint8_t effects[CT_TIA_MAX_NUMBERS + 1] = {0}, entries[CT_TIA_MAX_NUMBERS + 1] = {0};
    for (int number = 0; number < CT_TIA_MAX_NUMBERS; number++) {
        effects[number + 1] = program->effects[number].number;
        entries[number + 1] = program->entries[number];
    }
    ct_tia_table(menu, "test_effects", effects, 0, (int)soundtrack->effects->len + 1);
    ct_tia_table(menu, "test_entries", entries, 1, ct_count_entries(soundtrack) + 1);
}

// The kernel draws a glyph from its last byte to its first.
static void list_texts(ct_tia_listing *menu, ct_tia_listing *font, const texts *t) {
    uint8_t shapes[CT_FONT_GLYPHS][8], rows[MAX_GLYPHS * GLYPH_ROWS];
    ct_font_load(shapes);
    for (int i = 0; i < t->glyph_count * GLYPH_ROWS; i++)
        rows[i] = shapes[t->glyphs[i / GLYPH_ROWS]][GLYPH_ROWS - 1 - i % GLYPH_ROWS];
    ct_tia_table(font, "test_font", rows, 0, t->glyph_count * GLYPH_ROWS);
    for (int column = 0; column < TEXT_GLYPHS; column++) {
        g_autofree char *label = g_strdup_printf("test_text_%d", column);
        ct_tia_table(menu, label, t->columns[column], 0, t->count);
    }
}

// What the test's own bank knows of the driver.
static GString *name_symbols(const ct_tia_program *program) {
    GString *out = g_string_new(NULL);
    g_string_printf(out, "CT_AUDC = $%X\nCT_AUDF = $%X\nCT_AUDV = $%X\n", CT_TIA_AUDC, CT_TIA_AUDF,
                    CT_TIA_AUDV);
    for (int symbol = 0; symbol < CT_TIA_LOAD; symbol++)
        g_string_append_printf(out, "%s = $%X\n", CT_TIA_SYMBOL_NAMES[symbol], program->symbols[symbol]);
    return out;
}

// A console may start in either bank. The driver's vectors lead to $1FF9, and to read that is to change to
// the test's bank, which has the rest of the jump.
static GBytes *put_driver_before(GBytes *test_bank, const ct_tia_program *program) {
    static const uint8_t ending[] = {0xFF, 0x4C, 0xFF, 0xFF, 0xF9, 0x1F, 0xF9, 0x1F};
    uint8_t bank[CT_TIA_ROM_BYTES];
    memset(bank, UINT8_MAX, sizeof bank);
    memcpy(bank, g_bytes_get_data(program->rom, NULL), ct_tia_program_bytes(program));
    memcpy(bank + CT_TIA_FIRST_HOTSPOT, ending, sizeof ending);
    return g_byte_array_free_to_bytes(
        g_byte_array_prepend(g_bytes_unref_to_array(test_bank), bank, sizeof bank));
}

bool ct_tia_make_rom(ct_build *build, const ct_soundtrack *soundtrack, ct_diags *diags) {
    const ct_tia_program *program = build->program;
    g_auto(ct_tia_listing) menu = ct_tia_new_listing(), font = ct_tia_new_listing();
    g_string_append(menu.features, program->listing.features->str);
    bool has_banks =
        ct_tia_want(&menu, "BANKS",
                    ct_tia_program_bytes(program) + ct_tia_test_bytes(soundtrack) > CT_TIA_CARTRIDGE_BYTES);
    ct_tia_want(&menu, "PAL_COLOURS", soundtrack->region != CT_NTSC);
    int spare_lines = ct_tia_frame_lines(soundtrack->rate_hz) - PICTURE_LINES,
        above = (spare_lines - OVERSCAN_LINES) / 2;
    ct_tia_define(&menu, "TEST_LINES_ABOVE", above);
    ct_tia_define(&menu, "TEST_LINES_BELOW", spare_lines - above);
    texts t = {0};
    for (const char *digit = "0123456789 "; *digit; digit++)
        place_of(&t, *digit - ' ');
    list_menu(&menu, &t, program, soundtrack);
    list_numbers(&menu, program, soundtrack);
    list_texts(&menu, &font, &t);

    g_autoptr(GString) driver = has_banks ? name_symbols(program) : ct_tia_source(&program->listing, CT_DASM);
    g_autoptr(GString) source = g_string_new(NULL);
    g_string_append_printf(driver, "%s%s", menu.constants->str, menu.tables->str);
    ct_tia_cut_file(source, &menu, "sound_test.s");
    g_string_replace(source, "@DRIVER@", driver->str, 1);
    g_string_replace(source, "@FONT@", font.tables->str, 1);
    GBytes *rom = ct_tia_run_dasm(source->str, NULL, diags);
    if (!rom)
        return false;
    build->file = rom = has_banks ? put_driver_before(rom, program) : rom;
    if (g_bytes_get_size(rom) == (size_t)CT_TIA_ROM_BYTES * (has_banks ? 2 : 1) &&
        memcmp(g_bytes_get_data(rom, NULL), g_bytes_get_data(program->rom, NULL),
               ct_tia_program_bytes(program)) == 0)
        return true;
    return ct_error(diags, "internal error: the cartridge does not hold the driver that was verified; please "
                           "report this with the input");
}
