// The text export, as people save it and as it goes wrong.
#include "support.h"

static const random_shape SMALL = {.tracks = 2, .orders = 2, .samples = 2, .sample_bytes = 40};

static void expect_like_clean(const char *from, const char *to, const char *prefix, bool lower_case) {
    g_autofree char *clean = random_module(1, SMALL);
    g_autoptr(GString) changed = g_string_new(clean);
    g_string_replace(changed, from, to, 0);
    g_string_prepend(lower_case ? g_string_ascii_down(changed) : changed, prefix);
    g_auto(ct_soundtrack) a = {0}, b = {0};
    import_text(&a, clean, CT_ENGINE_AUTO);
    import_text(&b, changed->str, CT_ENGINE_AUTO);
    assert_same_sound(&a, &b);
}

static void saved_forms_give_the_same_sound(void **state) {
    (void)state;
    expect_like_clean("\n", "\r\n", "\xEF\xBB\xBF", false);
    expect_like_clean("\n", "\r", "", false);
    expect_like_clean("\n", " \t\n\n  ", "\n# a note\n", false);
    expect_like_clean(" ", "\t", "", true);
}

static void titles_stay_text(void **state) {
    (void)state;
    g_autofree char *text =
        module_text("TITLE \"Caf\xC3\xA9 \"\"No. 5\"\"\"\nAUTHOR \"a\033[2J\xFF\"", 6, 0, "C-3 00");
    g_auto(ct_soundtrack) soundtrack = {0};
    import_text(&soundtrack, text, CT_ENGINE_AUTO);
    assert_string_equal(soundtrack.title, "Caf\xC3\xA9 \"No. 5\"");
    assert_string_equal(soundtrack.author, "a [2J\xEF\xBF\xBD");
}

static void expect_message(const char *header, const char *cells, const char *wanted) {
    g_autofree char *text = module_text(header, 6, CT_PULSE1, cells);
    g_auto(ct_soundtrack) soundtrack = {0};
    ct_soundtrack_init(&soundtrack);
    g_autofree char *messages = try_import(&soundtrack, text, strlen(text), CT_ENGINE_AUTO);
    assert_contains(messages, wanted);
}

static void mistakes_are_named(void **state) {
    (void)state;
    expect_message("", "H-3", "line 7: expected a note such as C#4, found \"H-3\"");
    expect_message("", "C-3 40", "expected an instrument (0 to 3F), found \"40\"");
    expect_message("", "C-3 00 . U12", "expected an effect");
    expect_message("TEMPO 3", "C-3", "line 2: \"TEMPO\" is not a command");
    expect_message("MACHINE", "C-3", "expected a machine (0 to 1), found the end of the line");
    expect_message("MACHINE 0 0", "C-3", "more on the line than MACHINE takes");
    expect_message("ROW 00", "C-3", "ROW comes before any TRACK");
    expect_message("DPCMDEF 0 3 \"\"\nDPCM : 00", "C-3", "has 1 of its 3 bytes");
    expect_message("FRAMERATE 5", "C-3", "the engine rate is 5 Hz");
    expect_message("# FamiTracker text export 0.4.2", "C-3", "the text is cut short");
}

static void the_header_picks_the_rules(void **state) {
    (void)state;
    g_autofree char *text =
        module_text("# Dn-FamiTracker text export 0.5.0.1\n# End of export", 6, 0, "C-3 00");
    g_auto(ct_soundtrack) soundtrack = {0};
    import_text(&soundtrack, text, CT_ENGINE_AUTO);
    assert_string_equal(ct_soundtrack_song(&soundtrack, 0)->engine, "Dn-FamiTracker");
}

// try_import checks that there is an error message exactly when reading fails.
static void damage_is_read_or_refused(void **state) {
    (void)state;
    int refused = 0;
    FOR_EACH_SEED (seed, seed_count(300)) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autofree char *text = random_module(seed, SMALL);
        int size = (int)strlen(text);
        for (guint32 hits = 1 + seed % 3; hits; hits--)
            text[g_rand_int_range(random, 0, size)] = "0179AF-. :\n\"\xFF"[g_rand_int_range(random, 0, 14)];
        g_auto(ct_soundtrack) soundtrack = {0};
        ct_soundtrack_init(&soundtrack);
        g_autofree char *messages =
            try_import(&soundtrack, text, size, seed % 2 ? CT_ENGINE_DN : CT_ENGINE_AUTO);
        refused += strstr(messages, "error: ") != NULL;
    }
    assert_in_range(refused, seed_count(300) / 2, seed_count(300) - 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(saved_forms_give_the_same_sound),
        cmocka_unit_test(titles_stay_text),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(the_header_picks_the_rules),
        cmocka_unit_test(damage_is_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
