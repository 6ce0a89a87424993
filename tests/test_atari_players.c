// Songs that would overflow one player's tables get several players, and are never larger than they are
// apart.
#include "atari_inputs.h"

enum { MOST_SONGS = 5, SIX_LINES = 456 };
enum { ROW_FRAMES = 3, BAR_ROWS = 8, BARS = 12, PHRASE_BARS = 8, PHRASES = 8, PASSES = 3 };

// Its stream nearly fills the two pages in which calls nest, and it needs them to.
static char *nested_song(guint32 seed, bool has_entry) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GString *text = g_string_new(NULL);
    g_string_printf(text, TIA_SCORE "song S%u\n%stop:\nrows | ch0 | ch1\n", seed,
                    has_entry ? "entry e:\n" : "");
    int pitches[BARS][BAR_ROWS], bars[PHRASE_BARS];
    for (int row = 0; row < BARS * BAR_ROWS; row++)
        pitches[row / BAR_ROWS][row % BAR_ROWS] = g_rand_int_range(random, 0, 8 * 12);
    for (int phrase = 0; phrase < PHRASES; phrase++) {
        for (int bar = 0; bar < PHRASE_BARS; bar++)
            bars[bar] = g_rand_int_range(random, 0, BARS);
        for (int row = 0; row < PASSES * PHRASE_BARS * BAR_ROWS; row++) {
            int both = pitches[bars[row / BAR_ROWS % PHRASE_BARS]][row % BAR_ROWS];
            g_string_append_printf(text, "%d | %d vol=%u | %d\n", ROW_FRAMES, both % 8, 1 + seed % 15,
                                   both / 8);
        }
    }
    return g_string_free(g_string_append(text, "jump top\n"), false);
}

// Each song comes from a score of its own, so that they have little in common.
static char *unlike_song(guint32 seed, bool may_branch) {
    switch (seed % 4) {
    case 0: return random_tia_score(seed, (tia_shape){1, 0, 2 + (int)(seed % 3) * 5, 12, may_branch, false});
    case 1: return unrepeating_song(seed, 150 + (int)(seed % 3) * 200, 2);
    default: return nested_song(seed, may_branch && seed % 2);
    }
}

// Returns the bytes of driver and data.
static int build_texts(tia_build *b, char *const *songs, int count, const char *effects, ct_goal goal) {
    *b = (tia_build){0};
    ct_soundtrack_init(&b->soundtrack);
    for (int i = 0; i < count; i++)
        import_more(&b->soundtrack, songs[i], (ct_import_options){0});
    if (effects)
        import_more(&b->soundtrack, effects, (ct_import_options){0});
    ct_build_options options = {.goal = goal};
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    if (!ct_a2600_target.fit(&b->soundtrack, &options, &diags) ||
        !ct_a2600_target.build(&b->build, &b->soundtrack, &options, &diags))
        fail_msg("%s", messages_of(&diags));
    return ct_tia_program_bytes(program_of(b));
}

// The usual seeds reach these features of a driver with several players.
static void together_is_never_larger_than_apart(void **state) {
    (void)state;
    static const char *const features[] = {"FLOW", "EFFECTS", "LONG_STEPS", "FAR_STARTS", "SHARED_3"};
    unsigned seen = 0;
    FOR_EACH_SEED (seed, MAX(seed_count(5), 5)) {
        int count = 2 + (int)(seed % 3), apart = 0;
        ct_goal goal = seed % 4 == 3 ? (ct_goal)(1 + seed / 4 % 2) : CT_BALANCED;
        g_autofree char *steps = plain_effects(2, seed % 4 == 1 ? 2 : 9, "");
        g_autofree char *effects =
            seed % 4 == 1 || seed % 4 == 2 ? g_strconcat(TIA_SCORE, steps, NULL) : NULL;
        g_auto(GStrv) songs = g_new0(char *, MOST_SONGS + 1);
        for (int i = 0; i < count; i++) {
            songs[i] = unlike_song(seed * MOST_SONGS + i, seed % 2 == 0);
            g_auto(tia_build) alone = {0};
            apart += build_texts(&alone, &songs[i], 1, effects, goal);
        }
        g_auto(tia_build) b = {0};
        int together = build_texts(&b, songs, count, effects, goal);
        if (together > apart)
            fail_msg("seed %u: %d bytes together, and %d apart", seed, together, apart);
        assert_cycle_counts(program_of(&b));
        if (effects && !b.build.costs.branches)
            assert_in_range(ct_worst_cycles(&b.build.costs), 1, SIX_LINES);
        const ct_tia_listing *listing = &program_of(&b)->listing;
        for (size_t i = 0; i < G_N_ELEMENTS(features); i++)
            seen |= (ct_tia_has(listing, "PLAYERS") && ct_tia_has(listing, features[i])) << i;
    }
    for (size_t i = 0; !first_seed() && i < G_N_ELEMENTS(features); i++)
        if (!(seen >> i & 1))
            fail_msg("no build with several players has %s", features[i]);
}

static void an_entry_leads_to_another_players_song(void **state) {
    (void)state;
    g_auto(GStrv) songs = g_new0(char *, 3);
    songs[0] = nested_song(1, true);
    songs[1] = nested_song(2, true);
    g_auto(tia_build) b = {0};
    build_texts(&b, songs, 2, NULL, CT_BALANCED);
    assert_true(ct_tia_has(&program_of(&b)->listing, "PLAYERS"));
    ct_tia_console console = ct_tia_new_console(program_of(&b));
    ct_machine_call(&console.base, CT_CALL_PLAY, 0, 0);
    for (int pass = 0; pass < 3; pass++) {
        const ct_timeline *timeline = &ct_soundtrack_song(&b.soundtrack, pass % 2)->timeline;
        for (int frame = 0; frame < PASSES * PHRASES * PHRASE_BARS * BAR_ROWS * ROW_FRAMES; frame++) {
            assert_in_range(ct_tia_update(&console).cycles, 1, ct_worst_cycles(&b.build.costs));
            for (int channel = 0; channel < CT_TIA_CHANNELS; channel++)
                assert_true(ct_tia_sounds_same(ct_tia_channel_cell(console.registers, channel),
                                               *ct_timeline_cell(timeline, frame, channel)));
            ct_machine_call(&console.base, CT_CALL_GO_TO, !(pass % 2), 0);
        }
    }
}

// ct_frame no longer tells which player plays. The one with the pointer and the one that nests share their
// RAM.
static void many_envelopes_cost_one_byte_of_ram(void **state) {
    (void)state;
    g_auto(GStrv) songs = g_new0(char *, 3);
    songs[0] = nested_song(1, false);
    songs[1] = random_tia_score(3, (tia_shape){1, 0, 24, 40, false, false});
    g_auto(tia_build) b = {0};
    build_texts(&b, songs, 2, NULL, CT_BALANCED);
    assert_true(ct_tia_has(&program_of(&b)->listing, "PLAYER_BYTE"));
    assert_int_equal(b.build.costs.ram_bytes, 14 + 1);
    assert_cycle_counts(program_of(&b));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(together_is_never_larger_than_apart),
                                       cmocka_unit_test(an_entry_leads_to_another_players_song),
                                       cmocka_unit_test(many_envelopes_cost_one_byte_of_ram)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
