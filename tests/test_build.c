// Whole builds. A build that succeeds has been verified, so the first test shows that verification can fail.
#include "support.h"

#include "consoles/nes/image.h"
#include "consoles/nes/run/verify.h"

static void import_random(ct_soundtrack *soundtrack, guint32 seed, random_shape shape) {
    g_autofree char *text = random_module(seed, shape);
    import_text(soundtrack, text, shape.dn ? CT_ENGINE_DN : CT_ENGINE_FAMITRACKER);
}

static void expect_mismatch(const ct_build *build, const ct_soundtrack *soundtrack, int voice, ct_cell wrong,
                            const char *wanted) {
    ct_cell *cell = ct_timeline_cell(&ct_soundtrack_song(soundtrack, 0)->timeline, 4, voice), right = *cell;
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    ct_costs costs = build->costs;
    int cycles[16];
    *cell = wrong;
    assert_false(ct_nes_verify(&((ct_nes_image *)build->program)->program, soundtrack, &costs,
                               (int *[]){cycles}, &diags));
    *cell = right;
    g_autofree char *messages = messages_of(&diags);
    assert_contains(messages, wanted);
}

static void verification_hears_any_difference(void **state) {
    (void)state;
    g_autofree char *text = module_text("", 4, CT_PULSE1, "A-2 00 | ... .. . =00");
    g_auto(ct_soundtrack) soundtrack = {0};
    import_text(&soundtrack, text, CT_ENGINE_DN);
    ct_build build;
    build_for(&build, &soundtrack, CT_BALANCED);
    ct_cell right = *ct_timeline_cell(&ct_soundtrack_song(&soundtrack, 0)->timeline, 4, CT_PULSE1);
    ct_cell wrongs[] = {right, right, right};
    wrongs[0].pitch++;
    wrongs[1].level--;
    wrongs[2].flags &= ~CT_RESTART;
    for (size_t i = 0; i < G_N_ELEMENTS(wrongs); i++)
        expect_mismatch(&build, &soundtrack, CT_PULSE1, wrongs[i],
                        "frame 00, row 01 (tick 4): internal error: pulse 1");
    expect_mismatch(&build, &soundtrack, CT_DPCM, (ct_cell){.level = 9, .flags = CT_LOAD},
                    "internal error: DPCM");
    ct_nes_target.clear(&build);
}

static void random_modules_build_exactly(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(90)) {
        g_auto(ct_soundtrack) soundtrack = {0};
        import_random(
            &soundtrack, seed,
            (random_shape){seed % 2, 1 + (seed % 7 == 0), 1 + (int)seed % 5, (int)seed / 2 % 3, 300});
        ct_build build;
        print_message("seed %u\n", seed);
        build_with(
            &build, &soundtrack,
            &(ct_build_options){.goal = seed / 6 % 3, .zero_page_bytes = seed % 5 ? 0 : 8 + (int)seed % 50});
        assert_in_range(build.costs.ram_bytes + build.costs.stack_bytes, 64, 128);
        assert_in_range(ct_track_costs(&build.costs, 0)->start_cycles, 1, 3000);
        ct_nes_target.clear(&build);
    }
}

static void songs_share_their_data(void **state) {
    (void)state;
    g_autofree char *text = random_module(3, (random_shape){false, 1, 6, 2, 300});
    g_auto(ct_soundtrack) soundtrack = {0};
    ct_build one, two;
    import_text(&soundtrack, text, CT_ENGINE_AUTO);
    build_for(&one, &soundtrack, CT_FOR_SIZE);
    ct_costs alone = one.costs;
    ct_nes_target.clear(&one);
    g_free(try_import(&soundtrack, text, strlen(text), CT_ENGINE_AUTO));
    build_for(&two, &soundtrack, CT_FOR_SIZE);
    assert_int_equal(two.costs.tracks->len, 2);
    assert_int_equal(two.costs.sample_bytes, alone.sample_bytes);
    assert_in_range(two.costs.data_bytes, alone.data_bytes, alone.data_bytes + alone.data_bytes / 10);
    ct_nes_target.clear(&two);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(verification_hears_any_difference),
        cmocka_unit_test(random_modules_build_exactly),
        cmocka_unit_test(songs_share_their_data),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
