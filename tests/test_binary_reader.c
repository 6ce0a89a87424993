// One small song, written as each generation of the tracker saved it, must sound like its text.
#include "support.h"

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

// Each letter of `layout` takes an argument: b a byte, i an i32, and z a number of zeros.
static void put(GByteArray *out, const char *layout, ...) {
    va_list args;
    va_start(args, layout);
    for (; *layout; layout++) {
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

static GByteArray *write_module(const generation *g) {
    const struct {
        const char *name;
        int version;
        void (*put)(GByteArray *, const generation *);
    } blocks[] = {{"PARAMS", g->params, put_params},
                  {"HEADER", g->header, put_header},
                  {"INSTRUMENTS", g->instruments, put_instruments},
                  {"SEQUENCES", g->sequences, put_sequences},
                  {"FRAMES", g->frames, put_frames},
                  {"PATTERNS", g->patterns, put_patterns}};
    GByteArray *out =
        g_byte_array_append(g_byte_array_new(), (const uint8_t *)g->signature, strlen(g->signature));
    put(out, "i", g->file);
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++) {
        g_autoptr(GByteArray) content = g_byte_array_new();
        blocks[i].put(content, g);
        g_byte_array_append(out, (const uint8_t *)blocks[i].name, strlen(blocks[i].name));
        put(out, "zii", 16 - (int)strlen(blocks[i].name), blocks[i].version, content->len);
        g_byte_array_append(out, content->data, content->len);
    }
    return g_byte_array_append(out, (const uint8_t *)"END", 3);
}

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
        g_autoptr(GByteArray) bytes = write_module(&GENERATIONS[seed % G_N_ELEMENTS(GENERATIONS)]);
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
        cmocka_unit_test(every_cut_is_refused),
        cmocka_unit_test(an_unknown_version_is_refused),
        cmocka_unit_test(damage_is_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
