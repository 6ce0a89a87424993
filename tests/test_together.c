// Songs that are built together take no more ROM than they do apart. test_atari_players.c has the Atari's.
#include "megadrive_game.h"
#include "random_psg.h"

enum { MOST_SONGS = 4 };

static int rom_bytes(const ct_costs *costs) {
    return costs->driver_bytes + costs->data_bytes + costs->sample_bytes;
}

// Builds some of the soundtrack's songs, with its effects. The costs have no tracks.
static ct_costs build_songs(const ct_target *target, ct_soundtrack *soundtrack, int first, int count,
                            ct_goal goal) {
    ct_soundtrack some = *soundtrack;
    g_autoptr(GPtrArray) songs = some.songs = g_ptr_array_new();
    for (int song = first; song < first + count; song++)
        g_ptr_array_add(songs, ct_soundtrack_song(soundtrack, song));
    ct_build build;
    build_on(target, &build, &some,
             (ct_build_options){CT_OUTPUT_AUDIO, goal, .region_choice = CT_REGION_GIVEN});
    ct_costs costs = build.costs;
    target->clear(&build);
    costs.tracks = NULL;
    return costs;
}

static void assert_no_larger(const ct_target *target, ct_soundtrack *soundtrack, guint32 seed) {
    int songs = (int)soundtrack->songs->len, apart = 0;
    ct_goal goal = seed % 3;
    for (int song = 0; song < songs; song++) {
        ct_costs alone = build_songs(target, soundtrack, song, 1, goal);
        apart += rom_bytes(&alone);
    }
    ct_costs together = build_songs(target, soundtrack, 0, songs, goal);
    if (rom_bytes(&together) > apart)
        fail_msg("seed %u: %d bytes together, and %d apart", seed, rom_bytes(&together), apart);
}

static void on_the_nes(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(3)) {
        g_auto(ct_soundtrack) soundtrack;
        ct_soundtrack_init(&soundtrack);
        for (guint32 song = 0; song < 2 + seed % 2; song++) {
            g_autofree char *module =
                random_module(seed * MOST_SONGS + song, (random_shape){song % 2, 1, 1, 0, 0});
            import_more(&soundtrack, module, (ct_import_options){0});
        }
        assert_no_larger(&ct_nes_target, &soundtrack, seed);
    }
}

// Its envelopes fill most of a page of each pool, and its phrases repeat within phrases.
static char *song_with_long_envelopes(guint32 seed) {
    enum { ENVELOPE_TICKS = 200, BARS = 8, BAR_NOTES = 6, PHRASES = 6, PHRASE_BARS = 12, SECTIONS = 60 };
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GString *text = g_string_new("tune 1\nspeed 2\n");
    for (int aspect = 0; aspect < 2; aspect++) {
        g_string_append_printf(text, "\nenvelope e%d", aspect);
        for (int tick = 0; tick < ENVELOPE_TICKS; tick++)
            g_string_append_printf(text, " %d", 1 + tick % 2 * 7 + g_rand_int_range(random, 0, 7));
    }
    g_string_append_printf(text, "\npattern long\nrows | pulse1\n%d | C-5 shape=e0 bend=e1\n",
                           ENVELOPE_TICKS / 2);
    for (int bar = 0; bar < BARS; bar++) {
        g_string_append_printf(text, "pattern b%d\nrows | pulse1 | pulse2 | triangle\n", bar);
        for (int cell = 0; cell < 3 * BAR_NOTES; cell++)
            g_string_append_printf(text, "%s| %s %s%s", cell % 3 ? "" : "1 ",
                                   ct_note_name(g_rand_int_range(random, 48, 72)).text,
                                   cell ? "" : "shape=off bend=off", cell % 3 == 2 ? "\n" : " ");
    }
    int bars[PHRASES][PHRASE_BARS];
    for (int i = 0; i < PHRASES * PHRASE_BARS; i++)
        bars[i / PHRASE_BARS][i % PHRASE_BARS] = g_rand_int_range(random, 0, BARS);
    g_string_append(text, "song S\nplay long\n");
    for (int section = 0; section < SECTIONS; section++)
        for (int bar = 0, phrase = g_rand_int_range(random, 0, PHRASES); bar < PHRASE_BARS; bar++)
            g_string_append_printf(text, "play b%d\n", bars[phrase][bar]);
    return g_string_free(text, false);
}

// Together their pools need long pointers, whose RAM must not be taken from the stack of calls: that adds
// a seventh to the data. They still share the byte codes, which adds a hundredth.
static void wide_pools_leave_the_phrases_their_depth(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack;
    ct_soundtrack_init(&soundtrack);
    int apart = 0;
    for (int song = 0; song < 2; song++) {
        g_autofree char *text = song_with_long_envelopes(song);
        import_more(&soundtrack, text, (ct_import_options){0});
        apart += build_songs(&ct_nes_target, &soundtrack, song, 1, CT_FOR_SIZE).data_bytes;
    }
    assert_in_range(build_songs(&ct_nes_target, &soundtrack, 0, 2, CT_FOR_SIZE).data_bytes, 1,
                    apart + apart / 50);
}

static void on_the_master_system(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(3)) {
        g_auto(ct_soundtrack) soundtrack;
        random_psg(&soundtrack, seed,
                   (psg_shape){2 + (int)(seed % 2), seed % 4 == 1, 600, false, seed % 4 == 2});
        assert_no_larger(&ct_sms_target, &soundtrack, seed);
    }
}

// Each song has its own table and its own samples, so not even the data grows.
static void on_the_mega_drive(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(2)) {
        g_autoptr(GString) project = g_string_new(NULL);
        int apart = 0;
        for (guint32 song = 0; song < 2 + seed % 2; song++) {
            g_autofree char *name = g_strdup_printf("%u.wav", song);
            write_music(name, 0.05 + 0.03 * song, 22050, seed * MOST_SONGS + song);
            g_string_append_printf(project, "song S%u \"%s\"\n", song, name);
            g_auto(game) alone;
            build_game(&alone, name, CT_OUTPUT_AUDIO, "");
            apart += alone.build.costs.data_bytes + alone.build.costs.sample_bytes;
        }
        g_auto(game) together;
        build_game(&together, project->str, CT_OUTPUT_AUDIO, "");
        assert_in_range(together.build.costs.data_bytes + together.build.costs.sample_bytes, 1, apart);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(on_the_nes), cmocka_unit_test(wide_pools_leave_the_phrases_their_depth),
        cmocka_unit_test(on_the_master_system), cmocka_unit_test(on_the_mega_drive)};
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
