// The folder for a game: its names, and its costs wherever a linker puts it.
#include "support.h"

#include "build/folder.h"
#include "consoles/nes/emit/cc65.h"
#include "consoles/nes/run/verify.h"

// The bound adds up the worst places for the code, the data and the RAM, which need not occur together.
enum { MAX_SLACK_CYCLES = 50, PLACEMENTS = 12 };

static void constants_are_valid_and_distinct(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"Boss", "CT_SONG_BOSS"},
        {"boss!", "CT_SONG_BOSS_3"},
        {" Boss - 2 ", "CT_SONG_BOSS_2"},
        {"Café d'été", "CT_SONG_CAFE_DETE"},
        {"終", "CT_SONG_5"},
        {"5", "CT_SONG_5_2"},
        {"*/ #include \"x\"\n; .byte", "CT_SONG_INCLUDE_X_BYTE"},
        {"0123456789012345678901234567890123456789012345678901234567890123456789",
         "CT_SONG_012345678901234567890123456789012345678901234567"}};
    g_auto(ct_soundtrack) soundtrack = {0};
    ct_soundtrack_init(&soundtrack);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++)
        ct_soundtrack_add(&soundtrack, soundtrack.songs, CASES[i][0], "file", &ct_apu_chip);
    g_auto(GStrv) names = ct_track_constants(&soundtrack, CT_LONGEST_NAME);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++)
        assert_string_equal(names[i], CASES[i][1]);
}

// Links the source at a random place, checks its sound there, and returns the first song's costs.
static ct_song_costs costs_somewhere(GBytes *source, const ct_soundtrack *soundtrack, GRand *random) {
    g_auto(ct_diags) diags = {0};
    g_auto(ct_linked) linked = {0};
    ct_diags_init(&diags);
    g_autofree char *text =
        g_strdup_printf(".rodata\n.res %d\n%.*s", g_rand_int_range(random, 0, 256),
                        (int)g_bytes_get_size(source), (const char *)g_bytes_get_data(source, NULL));
    int gap = g_rand_int_range(random, 1, 257);
    ct_memory_map map = {CT_NES_ROM_BASE + gap, g_rand_int_range(random, 0, 128),
                         g_rand_int_range(random, 0x3D0, 0x400),
                         .samples = 0xC000 + 64 * g_rand_int_range(random, 0, 8)};
    if (!ct_cc65_link(&linked, text, map, &diags))
        fail_msg("%s", messages_of(&diags));
    g_autoptr(GByteArray) rom = g_byte_array_new_take(g_malloc0(gap), gap);
    g_byte_array_append(rom, g_bytes_get_data(linked.bytes, NULL), g_bytes_get_size(linked.bytes));
    ct_nes_program program = {rom,
                              {0, 1, 2, 3, 4, 5, 6, 7},
                              .init = ct_linked_symbol(&linked, "ct_play"),
                              .play = ct_linked_symbol(&linked, "ct_update")};
    g_autoptr(GArray) songs = g_array_new(false, false, sizeof(ct_song_costs));
    if (!ct_nes_verify(&program, soundtrack, &(ct_costs){.tracks = songs}, NULL, &diags))
        fail_msg("%s", messages_of(&diags));
    return g_array_index(songs, ct_song_costs, 0);
}

static void check_placements(guint32 seed) {
    g_autofree char *text = random_module(
        seed, (random_shape){.dn = seed % 2, .tracks = 2, .orders = 2, .samples = 2, .sample_bytes = 65});
    g_auto(ct_soundtrack) soundtrack = {0};
    import_text(&soundtrack, text, CT_ENGINE_AUTO);
    ct_build build;
    build_with(&build, &soundtrack, &(ct_build_options){.output = CT_OUTPUT_FOLDER, .goal = seed % 3});
    ct_song_costs bound = *ct_track_costs(&build.costs, 0);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    int highest = 0;
    for (int i = 0; i < PLACEMENTS; i++) {
        ct_song_costs got =
            costs_somewhere(g_array_index(build.folder, ct_file, 0).bytes, &soundtrack, random);
        assert_in_range(got.start_cycles, 1, bound.start_cycles);
        highest = MAX(highest, got.peak_cycles);
    }
    assert_in_range(highest, bound.peak_cycles - MAX_SLACK_CYCLES, bound.peak_cycles);
    ct_nes_target.clear(&build);
}

static void the_peak_holds_wherever_the_linker_puts_things(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(6))
        check_placements(seed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constants_are_valid_and_distinct),
        cmocka_unit_test(the_peak_holds_wherever_the_linker_puts_things),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
