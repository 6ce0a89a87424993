// The Mega Drive's VGMs in and out, and its FM songs as scores.
#include "fm_logs.h"

#include "formats/vgm/writer.h"
#include "song/editor.h"

#define NOTE "52 A4 22 52 A0 84 52 28 F0 "
#define BANK "67 66 00 0C 00 00 00 80 C0 FF C0 80 40 00 40 70 90 60 A0 "
#define STREAM BANK "90 00 02 00 2A 91 00 00 01 00 92 00 40 1F 00 00 52 2B 80 "

static char *import_script(ct_soundtrack *soundtrack, const char *script) {
    g_autoptr(GByteArray) vgm = add_to_vgm(new_fm_vgm(), script);
    ct_soundtrack_init(soundtrack);
    return try_import(soundtrack, vgm->data, vgm->len, CT_ENGINE_AUTO);
}

static void import_cleanly(ct_soundtrack *soundtrack, const char *script) {
    g_autofree char *messages = import_script(soundtrack, script);
    assert_string_equal(messages, "");
}

static const ct_cell *cell_at(const ct_soundtrack *soundtrack, int frame, int voice) {
    return ct_timeline_cell(&ct_soundtrack_track(soundtrack, 0)->timeline, frame, voice);
}

static void a_note_is_a_patch_a_level_and_a_pitch(void **state) {
    (void)state;
    g_auto(ct_soundtrack) s;
    import_cleanly(&s, "52 8C 0F 52 80 0F 52 84 0F 52 88 05 52 4C 10 " NOTE
                       "+735 52 4C 18 +735 52 28 00 +735 +735 +44100 +44100 +44100 +44100 50 90 +735 66");
    const ct_cell *first = cell_at(&s, 0, CT_FM1);
    assert_true(ct_cells_sound_alike(
        first, &(ct_cell){0x2284, 0x6F, 15, 15, CT_SOUNDS | CT_RESTART, .patch = first->patch}));
    assert_int_equal(cell_at(&s, 1, CT_FM1)->patch, first->patch);
    assert_int_equal(cell_at(&s, 1, CT_FM1)->level, 0x67);
    assert_int_equal(cell_at(&s, 2, CT_FM1)->flags, CT_SOUNDS);
    assert_int_equal(cell_at(&s, 3, CT_FM1)->flags, CT_SHAPED);
    assert_int_equal(cell_at(&s, 244, CT_FM1)->flags, 0);
    assert_int_equal(cell_at(&s, 244, CT_YM_VOICES + CT_TONE0)->level, 15);
}

static void the_notes_choose_the_rate(void **state) {
    (void)state;
    g_auto(ct_soundtrack) pal, neither;
    import_cleanly(&pal, NOTE "+882 52 28 00 +882 " NOTE "+882 66");
    import_cleanly(&neither, NOTE "+980 52 28 00 +980 " NOTE "+980 66");
    assert_int_equal(pal.rate_hz, 50);
    assert_int_equal(neither.rate_hz, 60);
}

static void csm_is_refused_with_its_time(void **state) {
    (void)state;
    g_auto(ct_soundtrack) s;
    g_autofree char *messages = import_script(&s, NOTE "+44100 52 27 81 +735 66");
    assert_contains(messages, "0:01.00: FM 3 is in CSM mode");
}

#define HIT "E0 00 00 00 00 85 85 85 85 85 85 85 85 "

static void runs_of_writes_become_one_drum(void **state) {
    (void)state;
    g_auto(ct_soundtrack) s;
    // The second hit's timing wavers, as a game's does.
    import_cleanly(&s, BANK "52 2B 80 " HIT "+1430 E0 00 00 00 00 85 87 83 85 85 85 85 85 +1430 66");
    assert_int_equal(s.samples->len, 1);
    assert_int_equal(g_bytes_get_size(s.samples->pdata[0]), 8);
    assert_true(ct_cells_sound_alike(cell_at(&s, 0, CT_YM_DAC), cell_at(&s, 2, CT_YM_DAC)));
    assert_int_equal(ct_ym_drum_of(&s, cell_at(&s, 2, CT_YM_DAC)).rate_hz, 8820);
}

static void a_trackers_uneven_timing_is_kept(void **state) {
    (void)state;
    g_auto(ct_soundtrack) s;
    import_cleanly(&s, BANK "52 2B 80 E0 00 00 00 00 8F 8F 82 82 +1436 E0 00 00 00 00 8F 8F 82 82 +1436 66");
    assert_int_equal(s.samples->len, 1);
    const uint8_t *bytes = g_bytes_get_data(s.samples->pdata[0], NULL);
    int rate_hz = ct_ym_drum_of(&s, cell_at(&s, 2, CT_YM_DAC)).rate_hz;
    assert_int_equal(bytes[28 * rate_hz / 44100], 0xC0);
}

static void a_drum_that_is_cut_shares_the_whole_one(void **state) {
    (void)state;
    g_auto(ct_soundtrack) s;
    import_cleanly(&s, STREAM "92 00 2C 01 00 00 95 00 00 00 00 +735 94 00 +735 95 00 00 00 00 +2940 66");
    assert_int_equal(s.samples->len, 1);
    assert_int_equal(cell_at(&s, 1, CT_YM_DAC)->flags, CT_SOUNDS | CT_STOP);
}

static void a_sample_and_its_loop_are_one_drum_also_when_exported(void **state) {
    (void)state;
    g_auto(ct_soundtrack) s, again;
    import_cleanly(
        &s,
        STREAM "93 00 00 00 00 00 01 04 00 00 00 +22 93 00 04 00 00 00 81 08 00 00 00 +1448 94 00 +735 66");
    assert_int_equal(g_bytes_get_size(s.samples->pdata[0]), 12);
    assert_int_equal(ct_ym_drum_of(&s, cell_at(&s, 0, CT_YM_DAC)).loop_bytes, 8);
    ct_vgm_log *log = ct_vgm_log_new((ct_memory){0});
    ct_vgm_log_add_chip(log, &ct_ym2612_chip, ct_psg_clock_hz(CT_NTSC));
    ct_vgm_log_write(log, (ct_chip_write){&ct_ym2612_chip, 0, CT_YM_DAC_SWITCH_REGISTER, CT_YM_DAC_ON});
    for (int frame = 0; frame < 3; frame++) {
        ct_vgm_log_drums(log, &s, ct_soundtrack_song(&s, 0), frame);
        ct_vgm_log_end_frame(log);
    }
    g_autoptr(GBytes) vgm = ct_vgm_log_finish(log, "", &s, 3, 0);
    ct_soundtrack_init(&again);
    import_bytes(&again, g_bytes_get_data(vgm, NULL), g_bytes_get_size(vgm), (ct_import_options){0});
    assert_same_sound(&s, &again);
    assert_true(g_bytes_equal(s.samples->pdata[0], again.samples->pdata[0]));
}

static void any_log_survives_as_a_score(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(40)) {
        g_autoptr(GByteArray) vgm = random_fm_vgm(seed, 300);
        g_auto(ct_soundtrack) s;
        ct_soundtrack_init(&s);
        import_bytes(&s, vgm->data, vgm->len, (ct_import_options){0});
        assert_survives_as_score(&s);
    }
}

static void a_cut_silences_and_a_rest_releases(void **state) {
    (void)state;
    g_auto(ct_soundtrack) s;
    import_text(&s,
                "tune 1\nconsole md\npatch slow op4 rr=3\nsong A\nspeed 1\nrows | fm2 | tone0\n"
                "1 lfo=3 | A-3 patch=slow vol=100 | A-3\n9 | rest\n3 | ---\n",
                CT_ENGINE_AUTO);
    const ct_song *song = ct_soundtrack_song(&s, 0);
    assert_float_equal(ct_ym2612_chip.hz(song, CT_FM2, cell_at(&s, 0, CT_FM2)), 440, 0.3);
    assert_int_equal(cell_at(&s, 0, CT_YM_LFO)->level, 0x0A);
    assert_int_equal(cell_at(&s, 0, CT_YM_VOICES + CT_TONE0)->pitch, 254);
    assert_int_equal(cell_at(&s, 9, CT_FM2)->level, 100);
    assert_int_equal(cell_at(&s, 9, CT_FM2)->unit, 0);
    assert_int_equal(cell_at(&s, 10, CT_FM2)->flags, CT_SOUNDS);
    assert_int_equal(cell_at(&s, 10, CT_FM2)->level, 0);
    assert_int_equal(cell_at(&s, 11, CT_FM2)->flags, 0);
}

static void the_built_in_sine_is_the_plain_patch(void **state) {
    (void)state;
    g_auto(ct_soundtrack) s;
    import_text(&s,
                "tune 1\nconsole md\npatch plain\nsong A\nrows | fm1 | fm2 | fm3\n| C-3 | C-3 patch=plain | "
                "C-3 patch=bell\n",
                CT_ENGINE_AUTO);
    assert_int_equal(cell_at(&s, 0, CT_FM1)->patch, cell_at(&s, 0, CT_FM2)->patch);
    assert_int_equal(ct_ym_editor.patch_timbre(s.patches->pdata[cell_at(&s, 0, CT_FM3)->patch]), 1);
}

static void a_flow_with_layers_survives_as_a_score(void **state) {
    (void)state;
    g_auto(ct_soundtrack) s;
    import_text(
        &s,
        "tune 1\nconsole md\npatch slow op4 rr=2\nsample hit 80FF00\npattern a\nrows | fm1 | fm3 | dac\n"
        "| C-3 patch=slow | C-3 op2=G-3 | hit\npattern b\nrows | fm1 | fm6\n| rest | E-3\n"
        "song A\nlayer 1 fm3\ntop: play a\nchoose { 1: play b 1: }\njump top\n",
        CT_ENGINE_AUTO);
    assert_non_null(ct_soundtrack_song(&s, 0)->flow);
    assert_survives_as_score(&s);
}

// One patch in both formats: operator 3, which comes second, has multiple 5, detune -1 and level 20.
static GBytes *load_patch(void *context, const char *path, char **problem) {
    (void)context, (void)problem;
    static const uint8_t TFI[42] = {4, 5, [12] = 5, 2, 20},
                         DMP[51] = {11, 2, 1, 0, 5, 4, 0, [18] = 5, 20, [26] = 2};
    return g_str_has_suffix(path, ".tfi") ? g_bytes_new(TFI, sizeof TFI) : g_bytes_new(DMP, sizeof DMP);
}

static void patches_come_from_files(void **state) {
    (void)state;
    static const char SCORE[] = "tune 1\nconsole md\npatch a \"a.tfi\"\npatch b \"b.dmp\"\nsong A\nrows | "
                                "fm1 | fm2\n| C-3 patch=a | C-3 patch=b\n";
    g_auto(ct_soundtrack) s;
    ct_soundtrack_init(&s);
    import_bytes(&s, SCORE, strlen(SCORE), (ct_import_options){.host.load = load_patch});
    ct_ym_patch patch = ct_ym_patch_of(&s, cell_at(&s, 0, CT_FM1));
    assert_int_equal(cell_at(&s, 0, CT_FM1)->patch, cell_at(&s, 0, CT_FM2)->patch);
    assert_int_equal(patch.algorithm, 5 << 3 | 4);
    assert_memory_equal(patch.operators[2], "\x55\x14", 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_note_is_a_patch_a_level_and_a_pitch),
        cmocka_unit_test(the_notes_choose_the_rate),
        cmocka_unit_test(csm_is_refused_with_its_time),
        cmocka_unit_test(runs_of_writes_become_one_drum),
        cmocka_unit_test(a_trackers_uneven_timing_is_kept),
        cmocka_unit_test(a_drum_that_is_cut_shares_the_whole_one),
        cmocka_unit_test(a_sample_and_its_loop_are_one_drum_also_when_exported),
        cmocka_unit_test(any_log_survives_as_a_score),
        cmocka_unit_test(a_cut_silences_and_a_rest_releases),
        cmocka_unit_test(the_built_in_sine_is_the_plain_patch),
        cmocka_unit_test(a_flow_with_layers_survives_as_a_score),
        cmocka_unit_test(patches_come_from_files)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
