// The table of formats, the choice of one for a file, and the clips that a soundtrack holds.
#include "support.h"

#include "chips/dac/dac.h"
#include "formats/format.h"

static void each_suffix_names_one_format(G_GNUC_UNUSED void **state) {
    for (const ct_file_format *const *format = CT_FORMATS; *format; format++) {
        assert_non_null((*format)->read);
        assert_non_null((*format)->suffixes[0]);
        for (const char *const *suffix = (*format)->suffixes; *suffix; suffix++) {
            g_autofree char *upper = g_ascii_strup(*suffix, -1);
            assert_ptr_equal(ct_format_by_suffix(upper), *format);
        }
    }
}

// Each content is damaged, so the error tells which reader has got it.
static void a_signature_outranks_a_suffix(G_GNUC_UNUSED void **state) {
    static const char *const cases[][3] = {
        {"x.psg", "Vgm ", "within its header"},
        {"x.wav", "FamiTracker Module", "the module is cut short"},
        {"x.tune", "\x1F\x8B", "cannot unzip"},
        {"x.wav", "\x1F\x8B", "cannot unzip"},
        {"x.psg", "\x1F\x8B", "before its end mark"},
        {"x.tfx", "\xFF\xFE", "before an effect's end mark"},
        {"x.tune", "\xFF\xFE", "UTF-16"},
        {"x.ftm", "{", "not whole JSON"},
        {"x.vgm", "hello", "a recording, a VGM, an NSF, a .psg, an .afx, an .afb or a .tfx;"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(ct_soundtrack) soundtrack = {0};
        g_auto(ct_diags) diags = {0};
        ct_soundtrack_init(&soundtrack);
        ct_diags_init(&diags);
        g_autoptr(GBytes) content = g_bytes_new_static(cases[i][1], strlen(cases[i][1]));
        assert_false(ct_import(&soundtrack, cases[i][0], content, &(ct_import_options){0}, &diags));
        g_autofree char *messages = messages_of(&diags);
        assert_contains(messages, cases[i][2]);
    }
}

static void a_moved_track_keeps_its_clips(G_GNUC_UNUSED void **state) {
    g_auto(ct_soundtrack) from = {0}, to = {0};
    ct_soundtrack_init(&from);
    ct_soundtrack_init(&to);
    ct_clip clip = {g_intern_string("a.wav"), .to_seconds = 1, .frames = 8000, .rate_hz = 8000}, other = clip;
    other.from_seconds = 0.5;
    assert_int_equal(ct_soundtrack_add_clip(&to, &other), 0);
    assert_int_equal(ct_soundtrack_add_clip(&to, &other), 0);
    ct_song *song = ct_soundtrack_add(&from, from.songs, "a", clip.path, &ct_dac_chip);
    song->rate_hz = 60;
    ct_lay_out_recording(&from, song, &clip);
    ct_soundtrack_move(&to, to.songs, &from, 0);
    assert_int_equal(to.clips->len, 2);
    assert_ptr_equal(ct_clip_at(&to, song, 0), to.clips->pdata[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_suffix_names_one_format),
                                       cmocka_unit_test(a_signature_outranks_a_suffix),
                                       cmocka_unit_test(a_moved_track_keeps_its_clips)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
