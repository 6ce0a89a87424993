// Effects over music: what they cost, that the reported peak holds, and that the build's own check of them
// works.
#include "atari_inputs.h"

#include "consoles/atari/atari.h"

enum { SIX_LINES = 456, MOST_RAM = 16 };

static const char SHORT_EFFECTS[] =
    "effect Zap\nspeed 1\nrows | ch0\n20 | 1..20\n"
    "effect Siren\nspeed 1\nrows | ch0\n1 | 3\ntop:\n2 | 5\n2 | 7\njump top\n";

// The caller frees it. Long effects have too many frames for a step each, and half of them loop.
static char *with_effects(const char *score, bool long_effects) {
    g_autofree char *ending = plain_effects(8, 8, ""), *looping = plain_effects(2, 5, "jump top\n");
    g_autoptr(GString) others = g_string_new(looping);
    g_string_replace(others, "effect E", "effect L", 0);
    return long_effects ? g_strconcat(score, ending, others->str, NULL)
                        : g_strconcat(score, SHORT_EFFECTS, NULL);
}

static char *check_mix(const tia_build *b, guint32 seed) {
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    bool fine = ct_tia_check_mix(program_of(b), &b->soundtrack, &b->build.costs, seed, &diags);
    char *messages = messages_of(&diags);
    assert_int_equal(fine, !*messages);
    return messages;
}

static void random_calls_match_the_model(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(24)) {
        tia_shape shape = {seed % 3 ? 2 : 0, 1 + (int)(seed % 7),           3, 4,
                           seed % 5 == 1,    seed % 4 == 1 || seed % 4 == 2};
        g_autofree char *text = random_tia_score(seed, shape);
        g_auto(tia_build) b = {0};
        must_tia_build(&b, text, &(ct_build_options){.own = {{CT_TIA_IF_IDLE, "on"}}});
        assert_cycle_counts(program_of(&b));
        g_autofree char *messages = check_mix(&b, CT_TIA_MIX_SEED + 1 + seed);
        if (*messages)
            fail_msg("seed %u: %s", seed, messages);
    }
}

static void assert_within_limits(const char *score, guint32 seed) {
    for (int long_effects = 0; long_effects <= 1; long_effects++) {
        g_autofree char *text = with_effects(score, long_effects);
        g_auto(tia_build) b = {0};
        must_tia_build(&b, text, &(ct_build_options){0});
        assert_cycle_counts(program_of(&b));
        // A wide pool cannot do without its pointer, nor long effects without their countdown.
        int most_ram = MOST_RAM + 2 * (long_effects && ct_tia_has(&program_of(&b)->listing, "WIDE"));
        if (ct_worst_cycles(&b.build.costs) > SIX_LINES || b.build.costs.ram_bytes > most_ram)
            fail_msg("seed %u, %s effects: %d cycles and %d bytes of RAM", seed,
                     long_effects ? "long" : "short", ct_worst_cycles(&b.build.costs),
                     b.build.costs.ram_bytes);
    }
}

static void songs_with_effects_keep_to_six_lines_and_16_bytes(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(6)) {
        g_autofree char *score =
            random_tia_score(seed, (tia_shape){1 + (int)(seed % 2), 0, 3, 24, false, false});
        assert_within_limits(score, seed);
    }
}

// As written, both channels' loops end with such a note, so the jumps would fall in the next notes' frame.
static void a_loop_does_not_end_with_a_note_of_one_frame(void **state) {
    (void)state;
    static const char *const endings[] = {"1 | 20 | 21\n", "2 | 20 | 21\n"};
    int peaks[G_N_ELEMENTS(endings)];
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_autofree char *song =
            g_strconcat(TIA_SCORE "song A\ntop:\nrows | ch0 | ch1\n5 | 1 | 2\n5 | 3 | 4\n", endings[i],
                        "jump top\n", NULL);
        g_autofree char *text = with_effects(song, false);
        g_auto(tia_build) b = {0};
        must_tia_build(&b, text, &(ct_build_options){0});
        peaks[i] = ct_worst_cycles(&b.build.costs);
    }
    assert_in_range(peaks[0], peaks[1] - 10, peaks[1] + 10);
}

// The notes fill from three pages to ten.
static void a_long_stream_is_read_without_the_pointer(void **state) {
    (void)state;
    for (int notes = 600; notes < 2500; notes += 600) {
        g_autofree char *score = unrepeating_song(1, notes, 2), *text = with_effects(score, true);
        g_auto(tia_build) b = {0};
        must_tia_build(&b, text, &(ct_build_options){0});
        assert_true(ct_tia_has(&program_of(&b)->listing, "MANY_PAGES"));
        assert_cycle_counts(program_of(&b));
        assert_in_range(b.build.costs.ram_bytes, 12, MOST_RAM);
        assert_in_range(ct_worst_cycles(&b.build.costs), 300, SIX_LINES);
    }
}

// The slowest update from this state, with each pair of the states that the effects go through.
static int slowest_update(const ct_tia_console *before, const GArray *states) {
    int most = 0;
    for (guint pair = 0; pair < states->len * states->len; pair++) {
        ct_tia_console console = *before;
        ct_tia_end_step(&console, 0, g_array_index(states, uint8_t, pair % states->len));
        ct_tia_end_step(&console, 1, g_array_index(states, uint8_t, pair / states->len));
        ct_call_result update = ct_tia_update(&console);
        most = MAX(most, ct_slowest_cycles(update));
    }
    return most;
}

// Each value that ct_step has while the effects play, 0 included.
static GArray *find_states(const tia_build *b) {
    bool seen[UINT8_MAX + 1] = {true};
    for (int effect = 0; effect < (int)b->soundtrack.effects->len; effect++) {
        ct_tia_console console = ct_tia_new_console(program_of(b));
        ct_tia_fire_effect(&console, effect, 0);
        for (int frame = 0; frame < 400; frame++) {
            seen[console.ram[program_of(b)->symbols[CT_TIA_STEP] - CT_TIA_RAM_BASE]] = true;
            ct_tia_update(&console);
        }
    }
    GArray *states = g_array_new(false, false, 1);
    for (int value = 0; value <= UINT8_MAX; value++)
        if (seen[value])
            g_array_append_vals(states, &(uint8_t){value}, 1);
    return states;
}

static const char SONG[] =
    TIA_SCORE "envelope fall 15 12 | 9 8\nenvelope drop 3 1 0\nsong A\ntop:\nrows | ch0 | ch1\n"
              "4 | 4 shape=fall bend=drop | 9 shape=fall\n3 | 7 | ---\n2 | 9 | 3\njump top\n";

static void the_reported_peak_is_that_of_the_slowest_calls(void **state) {
    (void)state;
    for (int long_effects = 0; long_effects <= 1; long_effects++) {
        g_autofree char *text = with_effects(SONG, long_effects);
        g_auto(tia_build) b = {0};
        must_tia_build(&b, text, &(ct_build_options){0});
        assert_int_equal(ct_tia_has(&program_of(&b)->listing, "LONG_STEPS"), long_effects);
        g_autoptr(GArray) states = find_states(&b);
        ct_tia_console console = ct_tia_new_console(program_of(&b));
        ct_machine_call(&console.base, CT_CALL_PLAY, 0, 0);
        int most = 0;
        for (int frame = 0; frame < 20; frame++) {
            int slowest = slowest_update(&console, states);
            most = MAX(most, slowest);
            ct_tia_update(&console);
        }
        assert_int_equal(most, ct_worst_cycles(&b.build.costs));
    }
}

// Finds the instruction `opcode ct_step,x` in the music's code, which comes before the effects' own.
static uint8_t *find_in_mixer(const tia_build *b, uint8_t opcode) {
    const ct_tia_program *program = program_of(b);
    uint8_t *rom = (uint8_t *)g_bytes_get_data(program->rom, NULL);
    uint8_t *at = rom + program->symbols[CT_TIA_UPDATE] - CT_TIA_ROM_BASE;
    while (at[0] != opcode || at[1] != program->symbols[CT_TIA_STEP])
        at += ct_cpu6502_describe(*at).bytes;
    assert_true(at < rom + program->symbols[CT_TIA_LOAD] - CT_TIA_ROM_BASE);
    return at;
}

// Each fault leaves the song alone and the effects alone as they were, so only the mix can show it.
static void a_broken_mixer_fails_the_check(void **state) {
    (void)state;
    enum { LDY_X = 0xB4, STY_X = 0x94, LDY_IMMEDIATE = 0xA0 };
    static const struct {
        uint8_t opcode, replacement[2];
        const char *problem;
    } faults[] = {{LDY_X, {LDY_IMMEDIATE, 0}, "channel"},                // the music never gives way
                  {STY_X, {LDY_IMMEDIATE, 0}, "ct_step does not tell"}}; // an effect never lets go
    g_autofree char *text = with_effects(SONG, false);
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_auto(tia_build) b = {0};
        must_tia_build(&b, text, &(ct_build_options){0});
        memcpy(find_in_mixer(&b, faults[i].opcode), faults[i].replacement, 2);
        g_auto(ct_diags) diags = {0};
        ct_diags_init(&diags);
        assert_true(ct_tia_verify(program_of(&b), &b.soundtrack, &b.build.costs, &(int){0}, &diags));
        g_autofree char *messages = check_mix(&b, CT_TIA_MIX_SEED);
        assert_contains(messages, "internal error: with effects over song \"A\"");
        assert_contains(messages, faults[i].problem);
    }
}

static void a_peak_that_is_too_low_fails_the_check(void **state) {
    (void)state;
    g_autofree char *text = with_effects(SONG, true);
    g_auto(tia_build) b = {0};
    must_tia_build(&b, text, &(ct_build_options){0});
    int alone = ct_track_costs(&b.build.costs, 0)->peak_cycles;
    for (int track = 0; track < (int)b.build.costs.tracks->len; track++)
        ct_track_costs(&b.build.costs, track)->bound_cycles = alone;
    g_autofree char *messages = check_mix(&b, CT_TIA_MIX_SEED);
    assert_contains(messages, "more cycles than the peak");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_calls_match_the_model),
                                       cmocka_unit_test(songs_with_effects_keep_to_six_lines_and_16_bytes),
                                       cmocka_unit_test(a_loop_does_not_end_with_a_note_of_one_frame),
                                       cmocka_unit_test(a_long_stream_is_read_without_the_pointer),
                                       cmocka_unit_test(the_reported_peak_is_that_of_the_slowest_calls),
                                       cmocka_unit_test(a_broken_mixer_fails_the_check),
                                       cmocka_unit_test(a_peak_that_is_too_low_fails_the_check)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
