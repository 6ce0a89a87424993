// Passes that differ in their timing alone are stored once, and any other difference is kept.
#include "support.h"

#include "song/near_loop.h"

static void expect_one_pass(const char *name, int frames, const char *warning) {
    g_auto(ct_soundtrack) folded = {0};
    g_auto(ct_soundtrack) played = {0};
    ct_soundtrack_init(&folded);
    ct_soundtrack_init(&played);
    g_autofree char *messages = import_case(&folded, name, (ct_import_options){0});
    g_autofree char *none = import_case(&played, name, (ct_import_options){.wanted_seconds = 60});
    assert_string_equal(none, "");
    if (warning)
        assert_contains(messages, warning);
    else
        assert_string_equal(messages, "");
    const ct_timeline *pass = &ct_soundtrack_song(&folded, 0)->timeline,
                      *whole = &ct_soundtrack_song(&played, 0)->timeline;
    assert_int_equal(ct_timeline_frames(pass), frames);
    assert_int_equal(ct_timeline_loop_frames(pass), frames);
    int first_difference = 0;
    while (first_difference < 3600 &&
           ct_cells_sound_alike(ct_timeline_cell(pass, first_difference % frames, CT_PULSE1),
                                ct_timeline_cell(whole, first_difference, CT_PULSE1)))
        first_difference++;
    assert_in_range(first_difference, frames + 1, 2 * frames);
    ct_build build;
    build_for(&build, &folded, 0);
    assert_in_range(build.costs.data_bytes, 1, 280);
    ct_nes_target.clear(&build);
}

static void an_nsf_with_an_uneven_tempo_has_one_pass(void **state) {
    (void)state;
    expect_one_pass("nes/tempo-repeats-late.nsf", 412, NULL);
    expect_one_pass("nes/tempo-never-repeats.nsf", 414, "never repeats exactly");
}

typedef enum {
    NONE,
    PITCH,
    SOFTER,
    LATE,
    GRACE_NOTE,
    EXTRA_HIT,
    VIBRATO,
    DRIFTING_VOICE,
    VARIATIONS
} variation;

enum { ROWS = 64, FRAMES = 12000, ODD_ROW = 20 };

// Pulse 1 has a note on each row, and pulse 2 on every eighth. The variation is in every other pass.
static void record(ct_timeline *timeline, guint32 seed, variation kind, double row_frames) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    int pitches[ROWS];
    for (int row = 0; row < ROWS; row++)
        pitches[row] = 100 << g_rand_int_range(random, 0, 2) << row % 2 * 2;
    for (int frame = 0, age = 0; frame < FRAMES; frame++) {
        int row = (int)(frame / row_frames);
        age = frame && row == (int)((frame - 1) / row_frames) ? age + 1 : 0;
        ct_cell cells[CT_APU_VOICES] = {{pitches[row % ROWS], 15 - age, .flags = CT_SOUNDS}};
        int bass_row = (int)(frame / (row_frames + (kind == DRIFTING_VOICE ? 0.7 / ROWS : 0)));
        if (bass_row % 8 == 0)
            cells[1] = (ct_cell){500, 8, .flags = CT_SOUNDS};
        switch (row % (2 * ROWS) == ROWS + ODD_ROW ? kind : NONE) {
        case PITCH: cells[0].pitch += 6; break;
        case SOFTER: cells[0].level--; break;
        case LATE: cells[0] = age < 3 ? (ct_cell){0} : cells[0]; break;
        case GRACE_NOTE: cells[0].pitch = age ? cells[0].pitch : 77; break;
        case EXTRA_HIT: cells[1] = age ? cells[1] : cells[0]; break;
        case VIBRATO: cells[0].pitch += age % 2; break;
        default: break;
        }
        ct_timeline_append(timeline, cells, (ct_position){0});
    }
}

static void a_variation_is_never_folded_away(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(12)) {
        double row_frames = 6.01 + fmod(seed * 0.618, 3);
        for (variation kind = NONE; kind < VARIATIONS; kind++) {
            g_autoptr(ct_song) song = ct_song_new(&ct_apu_chip);
            record(&song->timeline, seed, kind, row_frames);
            ct_pass pass = ct_find_near_loop(song, 0);
            int passes = kind == NONE ? 1 : kind == DRIFTING_VOICE ? 0 : 2;
            if (fabs(pass.frames - passes * ROWS * row_frames) > 1)
                fail_msg("seed %u, variation %d: a pass of %d frames", seed, kind, pass.frames);
            if (kind == PITCH)
                assert_true(fabs(remainder(ct_guess_loop(song).frames, ROWS * row_frames)) < 2);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_nsf_with_an_uneven_tempo_has_one_pass),
        cmocka_unit_test(a_variation_is_never_folded_away),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
