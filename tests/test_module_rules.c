// Whose rules a module plays by, and cells that no tracker could have made.
#include "support.h"

static const char OLD[] = "FamiTracker 0.4.6", NEW[] = "Dn-FamiTracker";

static void a_text_export_is_told_by_what_it_uses(void **state) {
    (void)state;
    static const struct {
        const char *header;
        int voice;
        const char *cells, *engine;
    } modules[] = {{"", CT_PULSE1, "C-3 00 . E0F | ... .. . S80 | ... .. . X01", OLD},
                   {"MACRO 1 0 -1 -1 2 : 1", CT_TRIANGLE, "C-3 00 . S7F", OLD},
                   {"# 0CC-FamiTracker text export 0.3.14.5\n# End of export", CT_PULSE1, "C-3 00", NEW},
                   {"groove 0 2 : 6 5", CT_PULSE1, "C-3 00", NEW},
                   {"MACRO 1 0 -1 -1 3 : 1", CT_PULSE1, "C-3 00", NEW},
                   {"MACRO 2 0 -1 -1 1 : 1", CT_PULSE1, "C-3 00", NEW},
                   {"", CT_PULSE1, "C-3 00 . L01", NEW},
                   {"", CT_PULSE1, "C-3 00 . EE1", NEW},
                   {"", CT_TRIANGLE, "C-3 00 . S90", NEW},
                   {"", CT_PULSE1, "C-3 00 | D-3 &&", NEW},
                   {"", CT_PULSE1, "C-3 00 | ^-0", NEW}};
    for (size_t i = 0; i < G_N_ELEMENTS(modules); i++) {
        g_autofree char *text = module_text(modules[i].header, 6, modules[i].voice, modules[i].cells);
        g_auto(ct_soundtrack) soundtrack = {0};
        import_text(&soundtrack, text, CT_ENGINE_AUTO);
        assert_string_equal(ct_soundtrack_song(&soundtrack, 0)->engine, modules[i].engine);
    }
}

static void the_option_overrides_the_file(void **state) {
    (void)state;
    g_autofree char *text = module_text("", 6, CT_PULSE1, "| C-3 00 . L01");
    g_auto(ct_soundtrack) soundtrack;
    ct_soundtrack_init(&soundtrack);
    g_autofree char *messages = try_import(&soundtrack, text, strlen(text), CT_ENGINE_FAMITRACKER);
    assert_contains(messages, "frame 00, row 01, pulse 1: FamiTracker 0.4.6's rules ignore Lxx");
    assert_string_equal(ct_soundtrack_song(&soundtrack, 0)->engine, OLD);
}

// stray-note.ftm ends with the cell of row 04, and then its end mark. This puts others in their place.
static void expect_with_ending(const uint8_t cell[6], const char *block, const char *engine,
                               const char *warning) {
    g_autofree char *path = case_path("nes/stray-note.ftm"), *bytes = NULL;
    gsize size = 0;
    assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    g_autoptr(GByteArray) file = g_byte_array_append(g_byte_array_new(), (uint8_t *)bytes, size - 6 - 3);
    g_byte_array_append(file, cell, 6);
    if (block) {
        uint8_t empty[16 + 4 + 4 + 4] = {[16] = 1, [20] = 4};
        g_strlcpy((char *)empty, block, 16);
        g_byte_array_append(file, empty, sizeof empty);
    }
    g_byte_array_append(file, (const uint8_t *)"END", 3);
    g_auto(ct_soundtrack) soundtrack;
    ct_soundtrack_init(&soundtrack);
    g_autofree char *messages = try_import(&soundtrack, file->data, file->len, CT_ENGINE_AUTO);
    if (warning)
        assert_contains(messages, warning);
    else
        assert_string_equal(messages, "");
    assert_string_equal(ct_soundtrack_song(&soundtrack, 0)->engine, engine);
}

static void a_binary_module_is_told_by_what_it_uses(void **state) {
    (void)state;
    const uint8_t plain[6] = {1, 3, 0, 16};
    expect_with_ending(plain, NULL, OLD, NULL);
    expect_with_ending(plain, "COMMENTS", OLD, NULL);
    expect_with_ending(plain, "BOOKMARKS", NEW, NULL);
    expect_with_ending(plain, "GROOVES", NEW, NULL);
    expect_with_ending((uint8_t[6]){1, 3, 0, 16, 32, 1}, NULL, OLD, NULL); // for Sunsoft's chip
    expect_with_ending((uint8_t[6]){1, 3, 0, 16, 33, 1}, NULL, NEW, NULL); // Lxx
    expect_with_ending((uint8_t[6]){1, 3, 0, 16, 36, 1}, NULL, NEW, NULL); // for the N163
    expect_with_ending((uint8_t[6]){15, 0, 0, 16}, NULL, NEW, NULL);       // an echo
}

static void a_stray_field_gets_a_warning(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack;
    ct_soundtrack_init(&soundtrack);
    g_autofree char *messages = import_case(&soundtrack, "nes/stray-note.ftm", (ct_import_options){0});
    assert_contains(messages, "frame 00, row 04, pulse 1: the note is out of range");
    ct_build build;
    build_for(&build, &soundtrack, 0);
    ct_nes_target.clear(&build);
    expect_with_ending((uint8_t[6]){1, 200, 0, 16}, NULL, OLD, "row 04, pulse 1: the note");
    expect_with_ending((uint8_t[6]){15, 9, 0, 16}, NULL, OLD, "row 04, pulse 1: the note");
    expect_with_ending((uint8_t[6]){1, 3, 99, 16}, NULL, OLD, "row 04, pulse 1: the instrument");
    expect_with_ending((uint8_t[6]){1, 3, 0, 99}, NULL, OLD, "row 04, pulse 1: the volume");
    expect_with_ending((uint8_t[6]){1, 3, 0, 16, 99}, NULL, OLD, "row 04, pulse 1: the effect");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_text_export_is_told_by_what_it_uses),
        cmocka_unit_test(the_option_overrides_the_file),
        cmocka_unit_test(a_binary_module_is_told_by_what_it_uses),
        cmocka_unit_test(a_stray_field_gets_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
