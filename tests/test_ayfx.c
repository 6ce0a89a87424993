// ayfxedit's effects and banks, their conversion, and .tfx in and out.
#include "psg_inputs.h"

#include "base/bytes.h"
#include "formats/format.h"

static char *import_words(ct_soundtrack *soundtrack, const char *name, const char *words) {
    g_autoptr(GByteArray) file = add_bytes(g_byte_array_new(), words);
    return import_file(soundtrack, name, file, (ct_import_options){0});
}

static void expect_effect(const char *name, const char *words, const char *tone, const char *noise,
                          const char *warning) {
    g_auto(ct_soundtrack) soundtrack;
    g_autofree char *messages = import_words(&soundtrack, name, words);
    assert_contains(messages, warning);
    assert_int_equal(!*messages, !*warning);
    assert_int_equal(soundtrack.effects->len, 1);
    expect_voice(&soundtrack, 0, CT_TONE0, tone);
    expect_voice(&soundtrack, 0, CT_PSG_NOISE, noise);
}

static void the_converter_keeps_pitch_and_level(void **state) {
    (void)state;
    expect_effect("x.afx", "AF F4 01 8E 8D 8C 8B 8A 89 88 87 86 85 84 80 D0 20",
                  "15:505 14:505 14:505 13:505 12:505 11:505 9:505 7:505 6:505 4:505 3:505 1:505",
                  ". . . . . . . . . . . .", "");
    expect_effect("x.AFX", "5F 00 5F 04 5F 10 90 5F 10 90 5F 1F D0 20", ". . . . . . .",
                  "15:1/7 15:4/7 15:16/7 . 15:0/4 . 15:0/5", "");
    expect_effect("x.afx", "6F 03 00 08 8F D0 20", ". 12:1", "12:8/7 .", "");
    expect_effect("x [loop].afx", "AF 64 00 80 D0 20", "| 15:101 .", "| . .", "");
    expect_effect("x.afx", "D0 20", "", "", "");
    expect_effect("like gzip.afx", "1F 8B D0 20", ". 9:1", "15:1/7 .", "");
}

static void what_cannot_be_heard_to_differ_has_no_warning(void **state) {
    (void)state;
    expect_effect("x.afx", "AF 64 00 83 82 81 D0 20", "15:101 1:101 1:101", ". . .", "");
    expect_effect("x.afx", "AF FA 03 D0 20", "15:1022", ".", "");
    expect_effect("x.afx", "9F 9F 9B 90 9F D0 20", "15:1 15:1 12:1 . 15:1", ". . . . .", "");
    expect_effect("x.afx", "AF 64 00 9F 9F 92 D0 20", "15:101", ".", "");
}

static void the_converter_says_what_it_changes(void **state) {
    (void)state;
    expect_effect("x.afx", "80 6F 64 00 08 D0 20", ". 11:101", ". 13:8/7",
                  "first in frame 1: the tone and the noise are added");
    expect_effect("x.afx", "AF F5 03 AF 40 06 D0 20", "15:1022 .", ". 15:101/3",
                  "frame 1: a tone below the SN76489's 109 Hz keeps its pitch");
    expect_effect("x.afx", "AF 13 04 D0 20", "15:1022", ".", "up to half a semitone sharp");
    expect_effect("x.afx", "AF FF 0F D0 20", ".", "15:255/3", "periodic noise");
    expect_effect("x.afx", "6F A0 0F 10 D0 20", "11:1009", "13:0/4", "is moved up by octaves");
    expect_effect("x.afx", "A1 64 00 82 D0 20", ". 1:101", ". .", "a volume below 4");
    expect_effect("x.afx", "A4 64 00 83 83 83 83 83 83 83 83 83 83 83 83 83 D0 20",
                  "1:101 1:101 1:101 1:101 1:101 1:101 1:101 1:101 1:101 1:101 1:101 1:101 1:101 1:101",
                  ". . . . . . . . . . . . . .", "frame 13: a volume below 4");
    expect_effect("x.afx", "D0 20 01", "", "", "the effect ends at byte 2");
}

static GByteArray *random_effect(GByteArray *file, GRand *random) {
    for (int frames = g_rand_int_range(random, 0, 30); frames--;) {
        int flags = g_rand_int_range(random, 0, 256);
        ct_put_number(file, flags, 1);
        ct_put_number(file, g_rand_int_range(random, 0, 2 << g_rand_int_range(random, 0, 12)),
                      flags & 0x20 ? 2 : 0);
        ct_put_number(file, g_rand_int_range(random, 0, 32), flags & 0x40 ? 1 : 0);
    }
    return add_bytes(file, "D0 20");
}

// Every other effect is named, as "e0", "e2" and so on.
static GByteArray *random_bank(guint32 seed, int count) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GByteArray) effects = g_byte_array_new();
    GByteArray *bank = g_byte_array_new();
    ct_put_number(bank, count, 1);
    for (int number = 0; number < count; number++) {
        g_autofree char *name = g_strdup_printf("e%d", number);
        ct_put_number(bank, 2 * (count - number) - 1 + effects->len, 2);
        g_byte_array_append(random_effect(effects, random), (const uint8_t *)name,
                            number % 2 ? 0 : strlen(name) + 1);
    }
    return g_byte_array_append(bank, effects->data, effects->len);
}

static void assert_same_frames(const ct_song *a, const ct_song *b) {
    assert_int_equal(a->timeline.cells->len, b->timeline.cells->len);
    for (guint i = 0; i < a->timeline.cells->len; i++)
        assert_true(ct_cells_sound_alike(&g_array_index(a->timeline.cells, ct_cell, i),
                                         &g_array_index(b->timeline.cells, ct_cell, i)));
}

static void a_bank_holds_its_effects_whatever_its_count_byte_can_say(void **state) {
    (void)state;
    static const int COUNTS[] = {1, 3, 256, 262};
    for (guint32 i = 0; i < G_N_ELEMENTS(COUNTS); i++) {
        g_autoptr(GByteArray) bank = random_bank(i, COUNTS[i]);
        g_autoptr(GRand) random = g_rand_new_with_seed(i);
        g_auto(ct_soundtrack) all, last;
        g_autofree char *messages = import_file(&all, "a/bank.afb", bank, (ct_import_options){0});
        g_auto(GStrv) lines = g_strsplit(messages, "\n", -1);
        assert_in_range(g_strv_length(lines), 0, 7);
        assert_int_equal(all.effects->len, COUNTS[i]);
        for (int number = 0; number < COUNTS[i]; number++) {
            g_autoptr(GByteArray) file = random_effect(g_byte_array_new(), random);
            g_autofree char *name =
                number % 2 ? g_strdup_printf("bank %d", number + 1) : g_strdup_printf("e%d", number);
            g_auto(ct_soundtrack) alone;
            g_free(import_file(&alone, "x.afx", file, (ct_import_options){0}));
            assert_string_equal(ct_soundtrack_track(&all, number)->name, name);
            assert_same_frames(ct_soundtrack_track(&all, number), ct_soundtrack_track(&alone, 0));
        }
        g_free(import_file(&last, "bank.afb", bank, (ct_import_options){.track = COUNTS[i]}));
        assert_same_frames(ct_soundtrack_track(&all, COUNTS[i] - 1), ct_soundtrack_track(&last, 0));
        assert_survives_as_score(&all);
    }
}

static void a_broken_file_gets_its_offset_and_cause(void **state) {
    (void)state;
    static const char *const CASES[][3] = {
        {"x.afx", "8F AF 64", "cut short at byte 1"},
        {"x.afx", "8F 4F 41 8F D0 20", "byte 2: the noise period is $41"},
        {"x.afb", "02 03 00", "within its table of 2 effects"},
        {"x.afb", "02 03 00 40 00 D0 20", "byte 3: effect 2 would start at byte 68, past the end"},
        {"x.afb", "01 00 00 D0 20", "within the table"},
        {"x.tfx", "80 80", "cut short at byte 2"},
        {"x.tfx", "80 A0 05 01 DF E8", "byte 1: this record's period"},
        {"x.tfx", "D0 20", "byte 0: this record's noise byte"}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_auto(ct_soundtrack) soundtrack;
        g_autofree char *messages = import_words(&soundtrack, CASES[i][0], CASES[i][1]);
        assert_contains(messages, CASES[i][2]);
    }
}

// Returns the messages.
static char *write_tfx(const ct_soundtrack *soundtrack, GByteArray **file) {
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    GBytes *bytes = ct_format_by_suffix("x.tfx")->write(soundtrack, "x.tfx", &diags);
    *file = bytes ? g_bytes_unref_to_array(bytes) : g_byte_array_new();
    return messages_of(&diags);
}

static void a_tfx_has_a_record_for_each_frame(void **state) {
    (void)state;
    static const char RECORDS[] = "A2 8E 0F 43 E5 9F 54 E2 DF E8";
    expect_effect("x.tfx", RECORDS, "13:254 12:254 . .", ". 12:0/5 . 11:0/2", "");
    g_auto(ct_soundtrack) soundtrack;
    g_autoptr(GByteArray) wanted = add_bytes(g_byte_array_new(), RECORDS), file = NULL;
    g_free(import_words(&soundtrack, "x.tfx", RECORDS));
    g_autofree char *messages = write_tfx(&soundtrack, &file);
    assert_string_equal(messages, "");
    assert_int_equal(file->len, wanted->len);
    assert_memory_equal(file->data, wanted->data, wanted->len);
}

static void what_a_tfx_cannot_hold_is_named(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"rows | tone0 | tone1\n| C-3\n| | C-4", "line 6: a .tfx has one tone"},
        {"rows | tone0 | noise\n| C-3 | low vol=3", "one volume"},
        {"rows | tone0 | noise\n| C-3 | 5", "the nearest fixed rate"},
        {"rows | noise\n| 5", "only while the effect is on that channel"},
        {"rows | noise\n| low\n| restart", "cannot restart"},
        {"rows | tone0\n| C-3 stereo=left", "no stereo"},
        {"a: rows | tone0\n| C-3\njump a", "cannot loop"},
        {"end\neffect f\nend", "error: a .tfx holds one effect, and there are 2"}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_auto(ct_soundtrack) soundtrack;
        g_autoptr(GByteArray) file = NULL;
        g_autofree char *text = g_strconcat("tune 1\nconsole gg\neffect e\n", CASES[i][0], NULL);
        import_text(&soundtrack, text, CT_ENGINE_AUTO);
        g_autofree char *messages = write_tfx(&soundtrack, &file);
        assert_contains(messages, CASES[i][1]);
    }
}

static GByteArray *random_tfx(guint32 seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GByteArray *file = g_byte_array_new();
    for (int frames = g_rand_int_range(random, 0, 300); frames--;) {
        int flags = g_rand_int_range(random, 0, 256);
        ct_put_number(file, flags, 1);
        ct_put_number(file, 0x80 | (g_rand_int(random) & 0x3F0F), flags & 0x20 ? 2 : 0);
        ct_put_number(file, 0xE0 | (g_rand_int(random) & 7), flags & 0x40 ? 1 : 0);
    }
    return add_bytes(file, "DF E8");
}

static void any_tfx_reads_back_the_same(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(50)) {
        g_auto(ct_soundtrack) first, second;
        g_autoptr(GByteArray) file = random_tfx(seed), again = NULL;
        g_free(import_file(&first, "x.tfx", file, (ct_import_options){0}));
        g_free(write_tfx(&first, &again));
        g_free(import_file(&second, "x.tfx", again, (ct_import_options){0}));
        assert_same_frames(ct_soundtrack_track(&first, 0), ct_soundtrack_track(&second, 0));
    }
}

static void a_damaged_effect_is_refused_or_read(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(300)) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GByteArray) file = seed % 3 == 0   ? random_effect(g_byte_array_new(), random)
                                     : seed % 3 == 1 ? random_bank(seed, 4)
                                                     : random_tfx(seed);
        g_autoptr(GByteArray) broken = damaged(file->data, file->len, seed);
        survive_as((const char *[]){"x.afx", "x.afb", "x.tfx"}[seed % 3], broken);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_converter_keeps_pitch_and_level),
        cmocka_unit_test(what_cannot_be_heard_to_differ_has_no_warning),
        cmocka_unit_test(the_converter_says_what_it_changes),
        cmocka_unit_test(a_bank_holds_its_effects_whatever_its_count_byte_can_say),
        cmocka_unit_test(a_broken_file_gets_its_offset_and_cause),
        cmocka_unit_test(a_tfx_has_a_record_for_each_frame),
        cmocka_unit_test(what_a_tfx_cannot_hold_is_named),
        cmocka_unit_test(any_tfx_reads_back_the_same),
        cmocka_unit_test(a_damaged_effect_is_refused_or_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
