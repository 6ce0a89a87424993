// A small song for the 2A03, and one for all the expansion chips, must sound like their texts when written as
// each generation of the tracker saved them.
#include "support.h"

#include "chips/apu/expansion.h"

typedef struct {
    const char *signature;
    int file, params, header, instruments, sequences, frames, patterns; // versions
} generation;

static const generation GENERATIONS[] = {
    {"FamiTracker Module", 0x200, 1, 1, 1, 1, 1, 1},    {"FamiTracker Module", 0x201, 1, 1, 1, 1, 1, 1},
    {"FamiTracker Module", 0x210, 2, 2, 2, 2, 2, 2},    {"FamiTracker Module", 0x300, 2, 3, 2, 3, 3, 3},
    {"FamiTracker Module", 0x410, 3, 3, 2, 4, 3, 4},    {"FamiTracker Module", 0x420, 4, 3, 2, 5, 3, 4},
    {"FamiTracker Module", 0x440, 6, 3, 6, 6, 3, 5},    {"FamiTracker Module", 0x450, 8, 4, 7, 6, 3, 6},
    {"Dn-FamiTracker Module", 0x450, 6, 3, 6, 6, 3, 5},
};

enum { SPEED = 3, ROWS = 4 };

static const char HEADER[] = "MACRO 0 0 1 -1 0 : 15 9 9 4\nINST2A03 0 0 -1 -1 -1 -1 \"\"";
static const char CELLS[] = "A-2 00 8 | C-3 00 . 305 | ... .. . F02 | ---";

// Each letter of `layout` takes an argument: b a byte, i an i32, and z a number of zeros. Spaces are skipped.
static void put(GByteArray *out, const char *layout, ...) {
    va_list args;
    va_start(args, layout);
    for (; *layout; layout++) {
        if (*layout == ' ')
            continue;
        unsigned value = va_arg(args, int), count = *layout == 'z' ? value : *layout == 'i' ? 4 : 1;
        for (unsigned i = 0; i < count; i++)
            g_byte_array_append(out, &(uint8_t){*layout == 'z' ? 0 : value >> 8 * i}, 1);
    }
    va_end(args);
}

static void put_params(GByteArray *out, const generation *g) {
    put(out, g->params == 1 ? "i" : "b", g->params == 1 ? SPEED - (g->file == 0x200) : 0xFF);
    put(out, "iiz", CT_APU_CHANNELS, 0, g->params >= 7 ? 8 : 4);
    put(out, "zz", g->params >= 3 ? 4 : 0, g->params >= 4 && g->params <= 6 ? 8 : 0);
    if (g->params >= 6)
        put(out, "iz", 32, g->params == 8 ? 2 : 0);
}

static void put_header(GByteArray *out, const generation *g) {
    put(out, "zzzz", g->header >= 2, g->header >= 3, 2 * CT_APU_CHANNELS, g->header >= 4 ? 2 : 0);
}

static void put_instruments(GByteArray *out, const generation *g) {
    int key_bytes = g->instruments == 1   ? 2 * 72
                    : g->instruments < 6  ? 2 * 96
                    : g->instruments == 6 ? 3 * 96
                                          : 4;
    put(out, "iibibzzi", 1, 0, 1, 5, 1, 9, key_bytes, 0);
}

static void put_sequences(GByteArray *out, const generation *g) {
    put(out, "iiz", 1, 0, g->sequences >= 2 ? 4 : 0);
    if (g->sequences < 3) {
        put(out, "bbbbbbbbb", 4, 15, 0, 9, 1, 4, 0, 0, -2);
        return;
    }
    put(out, g->sequences == 4 ? "biii" : "bi", 4, 1, -1, 0);
    put(out, "bbbb", 15, 9, 9, 4);
    for (int count = g->sequences == 5 ? 128 * 5 : g->sequences == 6; count; count--)
        put(out, "ii", -1, 0);
}

static void put_frames(GByteArray *out, const generation *g) {
    if (g->frames == 1)
        put(out, "ii", 1, CT_APU_CHANNELS);
    else if (g->frames == 2)
        put(out, "iii", 1, SPEED, ROWS);
    else
        put(out, "iiii", 1, SPEED, 150, ROWS);
    put(out, "z", CT_APU_CHANNELS);
}

static void put_patterns(GByteArray *out, const generation *g) {
    int oldest = g->file == 0x200, no_volume = oldest ? 0 : 16;
    const int cells[ROWS][6] = {{10, 2, 0, 8 + oldest, 0, 0},
                                {1, 3, 0, no_volume, 6, 5 - (g->patterns < 3)},
                                {0, 0, 64, no_volume, 1, 2 - oldest},
                                {14, 0, 64, no_volume, 0, 0}};
    put(out, "iiii", g->patterns == 1 ? ROWS : 0, CT_PULSE1, 0, ROWS);
    for (int row = 0; row < ROWS; row++) {
        const int *cell = cells[row];
        put(out, oldest || g->patterns >= 6 ? "b" : "i", row);
        put(out, g->patterns >= 6 && !cell[4] ? "bbbbb" : "bbbbbb", cell[0], cell[1], cell[2], cell[3],
            cell[4], cell[5]);
        put(out, "z", g->patterns >= 6 ? 3 : 0);
    }
}

typedef struct {
    const char *name;
    int version;
    void (*put)(GByteArray *, const generation *);
} block;

static GByteArray *write_blocks(const generation *g, const block *blocks, size_t count) {
    GByteArray *out =
        g_byte_array_append(g_byte_array_new(), (const uint8_t *)g->signature, strlen(g->signature));
    put(out, "i", g->file);
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GByteArray) content = g_byte_array_new();
        blocks[i].put(content, g);
        g_byte_array_append(out, (const uint8_t *)blocks[i].name, strlen(blocks[i].name));
        put(out, "zii", 16 - (int)strlen(blocks[i].name), blocks[i].version, content->len);
        g_byte_array_append(out, content->data, content->len);
    }
    return g_byte_array_append(out, (const uint8_t *)"END", 3);
}

static GByteArray *write_module(const generation *g) {
    const block blocks[] = {{"PARAMS", g->params, put_params},
                            {"HEADER", g->header, put_header},
                            {"INSTRUMENTS", g->instruments, put_instruments},
                            {"SEQUENCES", g->sequences, put_sequences},
                            {"FRAMES", g->frames, put_frames},
                            {"PATTERNS", g->patterns, put_patterns}};
    return write_blocks(g, blocks, G_N_ELEMENTS(blocks));
}

// ---- The song for the expansion chips ----

static const generation CHIP_GENERATIONS[] = {{"FamiTracker Module", 0x420, 5, 3, 3, 4, 3, 3},
                                              {"FamiTracker Module", 0x420, 5, 3, 5, 5, 3, 4},
                                              {"FamiTracker Module", 0x440, 6, 3, 6, 6, 3, 5},
                                              {"FamiTracker Module", 0x450, 8, 4, 8, 6, 3, 6},
                                              {"Dn-FamiTracker Module", 0x450, 6, 3, 6, 6, 3, 5}};

enum { VRC6 = 5, N163 = 10, FDS, VRC7, S5B = 18, CHANNELS = 21 }; // columns

#define SIXTEEN(x) x x x x x x x x x x x x x x x x

static const char CHIP_HEADER[] =
    "EXPANSION 63\nN163CHANNELS 1\nVIBRATO 0\n"
    "MACROVRC6 0 0 1 -1 0 : 15 9 9 4\nMACRON163 0 0 1 -1 0 : 15 9 9 4\nMACROS5B 0 0 1 -1 0 : 15 9 9 4\n"
    "INSTVRC6 0 0 -1 -1 -1 -1\nINSTN163 1 0 -1 -1 -1 -1 4 8 1\nN163WAVE 1 0 : 1 2 3 15\n"
    "INSTFDS 2 1 300 20 1\nFDSWAVE 2 :" SIXTEEN(" 0 1 2 63") "\nFDSMOD 2 :" SIXTEEN(
        " 1 7") "\n"
                "FDSMACRO 2 0 -1 -1 0 : 30 10\nFDSMACRO 2 1 -1 -1 1 : 40\n"
                "INSTVRC7 3 0 01 02 03 04 05 06 07 08\nINSTS5B 4 0 -1 -1 -1 -1\n";

// Each of these channels has A-3 in its first row, and an effect in each of the rows.
static const struct {
    int channel;
    struct {
        const char *text; // "..." for another chip's effect, which does nothing
        int usual_number, beta_number, value;
        bool is_later;
    } effects[ROWS];
} CHIP_ROWS[] = {
    {VRC6, {{"V03", 18, 18, 3, false}}},
    {N163, {{"...", 15, 15, 4, false}, {"Z10", 36, 39, 0x10, true}}},
    {FDS,
     {{"P84", 13, 13, 0x84, false},
      {"H09", 26, 26, 9, false},
      {"...", 8, 8, 3, false},
      {"E05", 37, 40, 5, true}}},
    {VRC7, {{"108", 16, 16, 8, false}, {"H02", 40, 34, 2, true}, {"I55", 41, 35, 0x55, true}}},
    {S5B,
     {{"V06", 18, 18, 6, false},
      {"H0C", 30, 30, 12, false},
      {"J40", 32, 32, 0x40, false},
      {"W07", 39, 33, 7, true}}},
};

static bool has_effect(const generation *g, size_t instrument, int row) {
    return CHIP_ROWS[instrument].effects[row].text &&
           (g->file == 0x450 || !CHIP_ROWS[instrument].effects[row].is_later);
}

static char *chip_text(const generation *g) {
    GString *text = g_string_new(CHIP_HEADER);
    g_string_append_printf(text, "TRACK %d %d 150\nCOLUMNS :" SIXTEEN(" 1") " 1 1 1 1 1\n", ROWS, SPEED);
    g_string_append(text, "ORDER 0 :" SIXTEEN(" 0") " 0 0 0 0 0\nPATTERN 0");
    for (int row = 0; row < ROWS; row++) {
        g_string_append_printf(text, "\nROW %d", row);
        size_t i = 0;
        for (int channel = 0; channel < CHANNELS; channel++) {
            if (i == G_N_ELEMENTS(CHIP_ROWS) || CHIP_ROWS[i].channel != channel) {
                g_string_append(text, " : ... .. . ...");
                continue;
            }
            g_string_append_printf(text, row ? " : ... .. . " : " : A-3 %zu . ", i);
            g_string_append(text, has_effect(g, i, row) ? CHIP_ROWS[i].effects[row].text : "...");
            i++;
        }
    }
    return g_string_free(text, false);
}

static void put_chip_params(GByteArray *out, const generation *g) {
    put(out, "bizi", CT_ALL_EXPANSIONS, CHANNELS, g->params >= 7 ? 16 : 20, 1);
    if (g->params >= 6)
        put(out, "iz", 32, g->params == 8 ? 2 : 0);
}

static void put_chip_header(GByteArray *out, const generation *g) {
    put(out, "zz", 2 + 2 * CHANNELS, g->header >= 4 ? 2 : 0);
}

static void put_fds_instrument(GByteArray *out, const generation *g) {
    put(out, "ib", 2, 4);
    for (int i = 0; i < 16; i++)
        put(out, "bbbb", 0, 1, 2, 63);
    for (int i = 0; i < 16; i++)
        put(out, "bb", 1, 7);
    int divisor = g->instruments <= 3 ? 2 : 1;
    put(out, "iii biiibb", 300, 20, 1, 2, -1, -1, 0, 30 / divisor, 10 / divisor);
    put(out, "biiib biii i", 1, -1, -1, 1, g->patterns < 5 ? 16 : 40, 0, -1, -1, 0, 0);
}

static void put_chip_instruments(GByteArray *out, const generation *g) {
    put(out, "i ibibzi", 5, 0, 2, 5, 1, 9, 0);
    put(out, "ibibz iizi bbbb i", 1, 5, 5, 1, 9, 4, 8, g->instruments >= 8 ? 4 : 0, 1, 1, 2, 3, 15, 0);
    put_fds_instrument(out, g);
    put(out, "ibi ii i", 3, 3, 0, 0x04030201, 0x08070605, 0);
    put(out, "ibibzi", 4, 6, 5, 1, 9, 0);
}

static void put_whole_sequences(GByteArray *out, G_GNUC_UNUSED const generation *g) {
    put_sequences(out, &(generation){.sequences = 4});
}

static void put_chip_frames(GByteArray *out, G_GNUC_UNUSED const generation *g) {
    put(out, "iiiiz", 1, SPEED, 150, ROWS, CHANNELS);
}

// In version 3, the VRC7's 1xx and the FDS's Pxx went the other way.
static void put_chip_effect(GByteArray *out, const generation *g, size_t instrument, int row) {
    int number = g->patterns >= 6 ? CHIP_ROWS[instrument].effects[row].beta_number
                                  : CHIP_ROWS[instrument].effects[row].usual_number;
    int value = CHIP_ROWS[instrument].effects[row].value;
    if (!has_effect(g, instrument, row))
        put(out, "z", g->patterns >= 6 ? 1 : 2);
    else if (g->patterns == 3)
        put(out, "bb", number == 16 ? 17 : number, number == 13 ? 0x100 - value : value);
    else
        put(out, "bb", number, value);
    put(out, "z", g->patterns >= 6 ? 3 : 0);
}

static void put_chip_patterns(GByteArray *out, const generation *g) {
    for (size_t i = 0; i < G_N_ELEMENTS(CHIP_ROWS); i++) {
        int octave = CHIP_ROWS[i].channel == FDS && g->patterns < 5 ? 1 : 3;
        put(out, "iiii", 0, CHIP_ROWS[i].channel, 0, ROWS);
        for (int row = 0; row < ROWS; row++) {
            put(out, g->patterns >= 6 ? "b bbbb" : "i bbbb", row, row ? 0 : 10, octave, row ? 64 : (int)i,
                16);
            put_chip_effect(out, g, i, row);
        }
    }
}

static GByteArray *write_chip_module(const generation *g) {
    const block blocks[] = {{"PARAMS", g->params, put_chip_params},
                            {"HEADER", g->header, put_chip_header},
                            {"INSTRUMENTS", g->instruments, put_chip_instruments},
                            {"SEQUENCES_VRC6", g->sequences, put_sequences},
                            {"SEQUENCES_N163", 1, put_whole_sequences},
                            {"SEQUENCES_S5B", 1, put_whole_sequences},
                            {"FRAMES", g->frames, put_chip_frames},
                            {"PATTERNS", g->patterns, put_chip_patterns}};
    return write_blocks(g, blocks, G_N_ELEMENTS(blocks));
}

// ---- Tests ----

static char *messages_for(const GByteArray *bytes, size_t size) {
    g_auto(ct_soundtrack) soundtrack = {0};
    ct_soundtrack_init(&soundtrack);
    return try_import(&soundtrack, bytes->data, size, CT_ENGINE_AUTO);
}

static void every_generation_sounds_like_the_text(void **state) {
    (void)state;
    g_autofree char *text = module_text(HEADER, SPEED, CT_PULSE1, CELLS);
    for (const generation *g = GENERATIONS; g < GENERATIONS + G_N_ELEMENTS(GENERATIONS); g++) {
        g_auto(ct_soundtrack) expected = {0}, got = {0};
        import_text(&expected, text, g->file == 0x450 ? CT_ENGINE_DN : CT_ENGINE_FAMITRACKER);
        g_autoptr(GByteArray) bytes = write_module(g);
        ct_soundtrack_init(&got);
        g_autofree char *messages = try_import(&got, bytes->data, bytes->len, CT_ENGINE_AUTO);
        assert_string_equal(messages, "");
        assert_string_equal(ct_soundtrack_song(&got, 0)->engine, ct_soundtrack_song(&expected, 0)->engine);
        assert_same_sound(&expected, &got);
    }
}

static void every_generation_has_the_same_chips(void **state) {
    (void)state;
    for (const generation *g = CHIP_GENERATIONS; g < CHIP_GENERATIONS + G_N_ELEMENTS(CHIP_GENERATIONS); g++) {
        g_autofree char *text = chip_text(g);
        g_autoptr(GByteArray) bytes = write_chip_module(g);
        g_auto(ct_soundtrack) expected = {0}, got = {0};
        import_text(&expected, text, g->file == 0x450 ? CT_ENGINE_DN : CT_ENGINE_FAMITRACKER);
        ct_soundtrack_init(&got);
        import_bytes(&got, bytes->data, bytes->len, (ct_import_options){0});
        assert_int_equal(ct_soundtrack_expansions(&got), CT_ALL_EXPANSIONS & ~CT_MMC5_BIT);
        assert_same_sound(&expected, &got);
    }
}

static void a_damaged_instrument_is_named(void **state) {
    (void)state;
    // Each is a place in the INSTRUMENTS block's content, and the byte to put there.
    static const struct {
        int offset, value;
        const char *message;
    } faults[] = {{46, 241, "an N163 wave's size is 241, outside 0 to 240"},
                  {51, 1, "an N163 wave's position is 264"},
                  {54, 65, "the number of N163 waves is 65"},
                  {58, 16, "an N163 wave's sample is 16"},
                  {168, 16, "an FDS modulation rate is 4140"},
                  {171, 64, "an FDS modulation depth is 64"},
                  {230, 16, "a VRC7 patch's number is 16"}};
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_autoptr(GByteArray) bytes = write_chip_module(&CHIP_GENERATIONS[2]);
        guint name = 0;
        while (name + 16 < bytes->len && memcmp(bytes->data + name, "INSTRUMENTS", 12) != 0)
            name++;
        bytes->data[name + 24 + faults[i].offset] = faults[i].value;
        g_autofree char *messages = messages_for(bytes, bytes->len);
        assert_contains(messages, "error: the module is damaged: in its INSTRUMENTS block");
        assert_contains(messages, faults[i].message);
    }
}

static void every_cut_is_refused(void **state) {
    (void)state;
    g_autoptr(GByteArray) bytes = write_module(&GENERATIONS[6]);
    for (size_t size = strlen(GENERATIONS[6].signature); size < bytes->len; size++) {
        g_autofree char *messages = messages_for(bytes, size);
        assert_contains(messages, "error: the module is cut short");
    }
}

static void an_unknown_version_is_refused(void **state) {
    (void)state;
    generation future = GENERATIONS[6];
    future.file = 0x500;
    g_autoptr(GByteArray) bytes = write_module(&future);
    g_autofree char *messages = messages_for(bytes, bytes->len);
    assert_contains(messages, "module version 0x0500 is outside 0x0200 to 0x0450");
}

// try_import checks that there is an error message exactly when reading fails.
static void damage_is_read_or_refused(void **state) {
    (void)state;
    int refused = 0;
    FOR_EACH_SEED (seed, seed_count(1000)) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GByteArray) bytes =
            seed % 7 < 3 ? write_chip_module(&CHIP_GENERATIONS[seed % G_N_ELEMENTS(CHIP_GENERATIONS)])
                         : write_module(&GENERATIONS[seed % G_N_ELEMENTS(GENERATIONS)]);
        for (guint32 hits = 1 + seed % 4; hits; hits--) {
            int value = g_rand_int_range(random, 0, seed % 2 ? 256 : 8);
            bytes->data[g_rand_int_range(random, 0, (int)bytes->len)] = value;
        }
        g_autofree char *messages = messages_for(bytes, bytes->len);
        refused += strstr(messages, "error: ") != NULL;
    }
    assert_in_range(refused, seed_count(1000) / 4, seed_count(1000) - 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_generation_sounds_like_the_text),
        cmocka_unit_test(every_generation_has_the_same_chips),
        cmocka_unit_test(a_damaged_instrument_is_named),
        cmocka_unit_test(every_cut_is_refused),
        cmocka_unit_test(an_unknown_version_is_refused),
        cmocka_unit_test(damage_is_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
