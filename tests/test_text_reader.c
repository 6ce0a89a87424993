// The text export, as people save it and as it goes wrong.
#include "support.h"

#include "chips/apu/expansion.h"

static const random_shape SMALL = {.tracks = 2, .orders = 2, .samples = 2, .sample_bytes = 40};

static void expect_like_clean(int chips, const char *from, const char *to, const char *prefix,
                              bool lower_case) {
    g_autofree char *clean = random_chip_module(1, SMALL, chips);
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
    for (int chips = 0; chips <= CT_ALL_EXPANSIONS; chips += CT_ALL_EXPANSIONS) {
        expect_like_clean(chips, "\n", "\r\n", "\xEF\xBB\xBF", false);
        expect_like_clean(chips, "\n", "\r", "", false);
        expect_like_clean(chips, "\n", " \t\n\n  ", "\n# a note\n", false);
        expect_like_clean(chips, " ", "\t", "", true);
    }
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
    expect_message("FDSWAVE 0 : 1", "C-3", "line 2: no INSTFDS before this defines instrument 0");
    expect_message("INSTFDS 1 1 0 0 0\nFDSWAVE 1 : 1 2", "C-3", "a wave's sample (0 to 63), found the end");
    expect_message("INSTFDS 1 1 0 0 0\nFDSMOD 1 : 8", "C-3", "a modulation step (0 to 7), found \"8\"");
    expect_message("INSTFDS 1 1 4096 0 0", "C-3", "a modulation rate (0 to 4095)");
    expect_message("INSTN163 1 -1 -1 -1 -1 -1 244 0 1", "C-3", "a wave size (0 to 240)");
    expect_message("INSTN163 1 -1 -1 -1 -1 -1 4 0 1\nN163WAVE 1 64 :", "C-3", "a wave number (0 to 63)");
    expect_message("INSTN163 1 -1 -1 -1 -1 -1 4 0 1\nN163WAVE 1 0 : 1 2 3 4 5", "C-3", "more on the line");
    expect_message("INSTVRC7 1 16", "C-3", "a patch number (0 to 15)");
    expect_message("N163CHANNELS 9", "C-3", "a number of channels (1 to 8)");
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
        g_autofree char *text = random_chip_module(seed, SMALL, seed % 5 ? 0 : CT_ALL_EXPANSIONS);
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
