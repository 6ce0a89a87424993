// What effects alone and music alone cost, and that they play right. test_atari_mix.c has the two together.
#include "atari_inputs.h"

#include "consoles/atari/atari.h"

static void try_effects(tia_build *b, const char *effects) {
    g_autofree char *text = g_strconcat(TIA_SCORE, effects, NULL);
    try_tia_build(b, text, &(ct_build_options){0});
}

static void assert_plain(const char *effects, int data_bytes) {
    g_auto(tia_build) b = {0};
    try_effects(&b, effects);
    assert_null(strstr(b.messages, "error: "));
    assert_int_equal(b.build.costs.ram_bytes, 4);
    assert_in_range(b.build.costs.driver_bytes, 43, 52);
    assert_in_range(ct_worst_cycles(&b.build.costs), 140, 156);
    assert_in_range(b.build.costs.data_bytes, 3, data_bytes);
}

static void plain_effects_keep_their_limits(void **state) {
    (void)state;
    g_autofree char *full = plain_effects(51, 5, ""), *loops = plain_effects(4, 6, "jump top\n");
    g_autofree char *too_many = plain_effects(4, 65, "");
    assert_plain(full, 255 * 3);
    assert_plain(loops, (24 + 4 + 2) * 3 + 1);
    g_auto(tia_build) b = {0};
    try_effects(&b, too_many);
    assert_contains(b.messages, "the effects have 260 steps, 5 more than the 255");
}

static void a_shared_tail_is_stored_once(void **state) {
    (void)state;
#define TAIL "60 | 1..20\n"
    assert_plain("effect A\nrows | ch0\n1 | 30\n" TAIL "effect B\nrows | ch1\n1 | 31\n" TAIL,
                 (22 + 1) * 3 + 2);
    assert_plain("effect A\nrows | ch0\n" TAIL "effect B\nrows | ch1\n" TAIL, 20 * 3);
}

static void effects_that_change_in_every_frame_need_no_countdown(void **state) {
    (void)state;
    g_auto(tia_build) b = {0};
    try_effects(&b, "effect A\nrows | ch0\n20 | 1..20\n");
    assert_int_equal(b.build.costs.ram_bytes, 2);
    assert_in_range(b.build.costs.data_bytes, 40, 21 * 2 + 1);
    assert_in_range(ct_worst_cycles(&b.build.costs), 100, 120);
}

static void the_option_ranks_effects_by_their_order(void **state) {
    (void)state;
    g_auto(tia_build) b = {0};
    must_tia_build(&b, TIA_SCORE "effect A\nrows | ch0\n9 | 1\neffect B\nrows | ch0\n9 | 2\n",
                   &(ct_build_options){.own = {{CT_TIA_PRIORITIES, "on"}}});
    ct_tia_console console = ct_tia_new_console(program_of(&b));
    for (int call = 0; call < 3; call++) {
        ct_tia_fire_effect(&console, call % 2, 0);
        assert_int_equal(ct_tia_channel_cell(console.registers, 0).pitch, call ? 2 : 1);
    }
}

// The build has verified every join; this follows whole paths, as the seed and the game lead.
static void follow_a_path(const tia_build *b, guint32 seed) {
    const ct_song *song = ct_soundtrack_song(&b->soundtrack, 0);
    bool has_entry = song->flow && song->flow->entries->len;
    ct_order orders[] = {
        {20, 3, NULL}, {90, 0, NULL}, {150, 0, has_entry ? ct_flow_entry_at(song->flow, 0)->name : NULL}};
    g_autoptr(GArray) path =
        ct_song_path(song, &(ct_steering){(int)seed, orders, G_N_ELEMENTS(orders)}, 2000);
    ct_tia_console console = ct_tia_new_console(program_of(b));
    ct_machine_call(&console.base, CT_CALL_SEED, (int)seed, 0);
    ct_machine_call(&console.base, CT_CALL_PLAY, 0, 0);
    for (int frame = 0; frame < (int)path->len; frame++) {
        int cycles = ct_tia_update(&console).cycles;
        if (cycles < 0 || cycles > ct_track_costs(&b->build.costs, 0)->peak_cycles)
            fail_msg("seed %u, frame %d: %d cycles, which is over the peak", seed, frame, cycles);
        for (int channel = 0; channel < CT_TIA_CHANNELS; channel++) {
            const ct_cell *want = ct_timeline_cell(&song->timeline, g_array_index(path, int, frame), channel);
            if (!ct_tia_sounds_same(*want, ct_tia_channel_cell(console.registers, channel)))
                fail_msg("seed %u, frame %d: channel %d differs", seed, frame, channel);
        }
        if (frame == orders[0].frame || frame == orders[1].frame)
            ct_machine_call(&console.base, CT_CALL_SET_INTENSITY,
                            frame == orders[0].frame ? orders[0].intensity : 0, 0);
        if (frame == orders[2].frame && has_entry)
            ct_machine_call(&console.base, CT_CALL_GO_TO, 0, 0);
    }
}

static char *song_of_seed(guint32 seed) {
    static const tia_shape shapes[] = {{1, 0, 1, 12, false, false},
                                       {4, 0, 3, 6, true, false},
                                       {2, 1, 2, 16, false, false},
                                       {3, 0, 24, 12, false, false},
                                       {3, 1, 4, 3, true, false}};
    guint32 kind = seed % (G_N_ELEMENTS(shapes) + 1);
    return kind < G_N_ELEMENTS(shapes) ? random_tia_score(seed, shapes[kind])
                                       : unrepeating_song(seed, 400, 15);
}

// The usual seeds reach every feature of the driver between them.
static void random_songs_are_verified(void **state) {
    (void)state;
    static const char *const features[] = {"CALLS",    "NESTED_CALLS", "PAGES",  "MANY_PAGES", "FAR_STARTS",
                                           "WIDE",     "BENDS",        "FLIPS",  "TONE_KEY",   "HOLDS",
                                           "RELEASES", "INSTANTS",     "CHANCE", "INTENSITY"};
    g_autoptr(GString) missing = g_string_new(NULL);
    unsigned seen = 0;
    FOR_EACH_SEED (seed, MAX(seed_count(11), 11)) {
        g_autofree char *text = song_of_seed(seed);
        g_auto(tia_build) b = {0};
        try_tia_build(&b, text, &(ct_build_options){.goal = seed / 6 % 2 ? CT_FOR_SIZE : CT_BALANCED});
        const char *error = strstr(b.messages, "error: ");
        if (error)
            fail_msg("seed %u: %s", seed, error);
        follow_a_path(&b, seed);
        assert_cycle_counts(program_of(&b));
        assert_in_range(b.build.costs.ram_bytes, 8, 14 + 4 * (b.build.costs.mixes + b.build.costs.branches));
        for (size_t i = 0; i < G_N_ELEMENTS(features); i++)
            seen |= ct_tia_has(&program_of(&b)->listing, features[i]) << i;
    }
    for (size_t i = 0; !first_seed() && i < G_N_ELEMENTS(features); i++)
        if (!(seen >> i & 1))
            g_string_append_printf(missing, " %s", features[i]);
    assert_string_equal(missing->str, "");
}

static void a_soundtrack_that_outgrows_the_rom_says_by_how_much(void **state) {
    (void)state;
    g_autofree char *text = unrepeating_song(1, 4600, 4);
    g_auto(tia_build) b = {0};
    try_tia_build(&b, text, &(ct_build_options){.output = CT_OUTPUT_ROM, CT_FOR_SIZE});
    if (!g_regex_match_simple("take (about )?\\d{4} bytes, \\d+ more than the 4088 that a 4 KB bank has; "
                              "shorten the song$",
                              b.messages, G_REGEX_MULTILINE, 0))
        fail_msg("%s", b.messages);
}

static void a_wrong_byte_is_an_internal_error(void **state) {
    (void)state;
    g_auto(tia_build) b = {0};
    must_tia_build(&b, TIA_SCORE "song A\nrows | ch0\n3 | 1..3\n", &(ct_build_options){0});
    ct_timeline_cell(&ct_soundtrack_song(&b.soundtrack, 0)->timeline, 2, 0)->pitch++;
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    assert_false(ct_tia_verify(program_of(&b), &b.soundtrack, &b.build.costs, &(int){0}, &diags));
    g_autofree char *messages = messages_of(&diags);
    assert_contains(
        messages, "song \"A\", line 6 (tick 2): internal error: channel 0 should have level $0F, pitch $004");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(plain_effects_keep_their_limits),
                                       cmocka_unit_test(a_shared_tail_is_stored_once),
                                       cmocka_unit_test(effects_that_change_in_every_frame_need_no_countdown),
                                       cmocka_unit_test(the_option_ranks_effects_by_their_order),
                                       cmocka_unit_test(random_songs_are_verified),
                                       cmocka_unit_test(a_soundtrack_that_outgrows_the_rom_says_by_how_much),
                                       cmocka_unit_test(a_wrong_byte_is_an_internal_error)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
