// What the drivers cost, and that they play as a plain model does whatever a game asks of them.
#include "atari_inputs.h"

#include "target/atari/verify.h"

#define SCORE "tune 1\nconsole a2600\nspeed 1\n"

static const ct_tia_program *program_of(const tia_build *b) {
    return b->build.program;
}

// No two steps are alike. Each effect has `steps` of them, and then `ending`.
static char *plain_effects(int effects, int steps, const char *ending) {
    GString *out = g_string_new(SCORE);
    for (int step = 0; step < effects * steps; step++) {
        if (step % steps == 0)
            g_string_append_printf(out, "effect E%d\nrows | ch0\n", step / steps);
        g_string_append_printf(out, "%s%d | %d tone=4 vol=%d\n%s", step % steps == 1 ? "top:\n" : "",
                               step * 37 % 40 + 1, step % 32, step / 32 + 1,
                               step % steps == steps - 1 ? ending : "");
    }
    return g_string_free(out, false);
}

static void assert_plain(const char *text, int data_bytes) {
    g_auto(tia_build) b = {0};
    must_tia_build(&b, text, &(ct_build_options){0});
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
    try_tia_build(&b, too_many, &(ct_build_options){0});
    assert_contains(b.messages, "the effects have 260 steps, 5 more than the 255");
}

static void a_shared_tail_is_stored_once(void **state) {
    (void)state;
#define TAIL "20 | 1..20\n"
    assert_plain(SCORE "effect A\nrows | ch0\n1 | 30\n" TAIL "effect B\nrows | ch1\n1 | 31\n" TAIL,
                 (22 + 1) * 3 + 2);
    assert_plain(SCORE "effect A\nrows | ch0\n" TAIL "effect B\nrows | ch1\n" TAIL, 20 * 3);
}

// The model: where each channel's effect and the song stand, in frames since they started.
typedef struct {
    const ct_song *track;
    int voice, elapsed, end;
} playing;

typedef struct {
    const tia_build *b;
    ct_tia_console console;
    playing effects[CT_TIA_CHANNELS], song;
    bool ranks, music_heard[CT_TIA_CHANNELS];
} game;

static const ct_cell *cell_of(const playing *p, int voice) {
    return ct_timeline_cell(&p->track->timeline,
                            ct_timeline_frame_at(&p->track->timeline, MAX(p->elapsed, 0)), voice);
}

// The frame after the voice's last sound, or never.
static playing begin(const ct_song *effect, int voice) {
    playing p = {effect, voice, -1, 0};
    for (int frame = 0; frame < ct_timeline_frames(&effect->timeline); frame++)
        if (ct_timeline_cell(&effect->timeline, frame, voice)->level)
            p.end = effect->timeline.loops && frame >= effect->timeline.loop_start ? G_MAXINT : frame + 1;
    p.track = p.end ? effect : NULL;
    return p;
}

static bool yields(const game *g, int channel, const ct_song *effect, bool if_idle) {
    const ct_song *own = g->effects[channel].track;
    return !own || (!if_idle && (!g->ranks || effect->priority >= own->priority));
}

static void model_fire(game *g, const ct_song *effect, int channel, bool if_idle) {
    int used = ct_voices_used(effect, CT_TIA_CHANNELS), first = used == 3 ? 0 : channel,
        last = used == 3 ? 1 : channel;
    if (!yields(g, first, effect, if_idle) || !yields(g, last, effect, if_idle))
        return;
    for (channel = first; channel <= last; channel++) {
        g->effects[channel] = begin(effect, used == 3 ? channel : used == 2);
        g->music_heard[channel] = false;
    }
}

static void update(game *g) {
    int cycles = ct_tia_run_frame(&g->console, 0);
    assert_in_range(cycles, 12, ct_worst_cycles(&g->b->build.costs));
    g->song.elapsed++;
    for (int channel = 0; channel < CT_TIA_CHANNELS; channel++) {
        playing *effect = &g->effects[channel];
        effect->track = ++effect->elapsed < effect->end ? effect->track : NULL;
        g->music_heard[channel] = g->song.track;
    }
}

static void act(game *g, GRand *dice) {
    const ct_soundtrack *soundtrack = &g->b->soundtrack;
    int kind = g_rand_int_range(dice, 0, 60), channel = g_rand_int_range(dice, 0, CT_TIA_CHANNELS);
    int effect = g_rand_int_range(dice, 0, (int)soundtrack->effects->len);
    int song = g_rand_int_range(dice, -1, (int)soundtrack->songs->len);
    if (kind < 4) {
        assert_true(ct_tia_fire_effect(&g->console, effect, channel) > 0);
        model_fire(g, soundtrack->effects->pdata[effect], channel, false);
    } else if (kind < 8) {
        assert_true(ct_tia_fire_if_idle(&g->console, effect) > 0);
        model_fire(g, soundtrack->effects->pdata[effect], !g->effects[1].track, true);
    } else if (kind < 10) {
        assert_true(ct_tia_fire_effect(&g->console, -1, channel) > 0);
        g->effects[channel].track = NULL;
        g->music_heard[channel] = false;
    } else if (kind == 10 && soundtrack->songs->len && channel) {
        assert_true(ct_tia_start_song(&g->console, song) > 0);
        g->song = (playing){song < 0 ? NULL : soundtrack->songs->pdata[song], .elapsed = -1};
        memset(g->music_heard, 0, sizeof g->music_heard);
    } else {
        for (int frames = kind == 11 && channel ? 300 : 1; frames; frames--)
            update(g);
    }
}

static void compare(const game *g, guint32 seed, int call) {
    for (int channel = 0; channel < CT_TIA_CHANNELS; channel++) {
        const playing *effect = &g->effects[channel];
        ct_cell have = ct_tia_machine_cell(&g->console.machine, channel);
        ct_cell want = effect->track             ? *cell_of(effect, effect->voice)
                       : g->music_heard[channel] ? *cell_of(&g->song, channel)
                                                 : (ct_cell){0};
        have.unit = have.unit == CT_TIA_FLAT && want.unit == CT_TIA_FLAT_TOO ? want.unit : have.unit;
        if (!ct_cells_sound_alike(&have, &want) ||
            ct_tia_has_effect(&g->console, channel) != (effect->track != NULL))
            fail_msg("seed %u, call %d, channel %d: model %d/%d/%d, driver %d/%d/%d", seed, call, channel,
                     want.unit, want.pitch, want.level, have.unit, have.pitch, have.level);
    }
}

static void random_calls_match_the_model(void **state) {
    (void)state;
    for (guint32 seed = first_seed(); seed < first_seed() + seed_count(24); seed++) {
        tia_shape shape = {
            seed % 3 ? 0 : 2, 1 + (int)(seed % 7), 3, 4, false, seed % 4 == 1 || seed % 4 == 2};
        g_autofree char *text = random_tia_score(seed, shape);
        g_auto(tia_build) b = {0};
        must_tia_build(&b, text, &(ct_build_options){.own = {{CT_TIA_IF_IDLE, "on"}}});
        game g = {&b, .ranks = shape.priorities};
        ct_tia_console_init(&g.console, program_of(&b), NULL);
        g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
        for (int call = 0; call < 1500; call++) {
            act(&g, dice);
            compare(&g, seed, call);
        }
        assert_in_range(UINT8_MAX - g.console.machine.cpu.lowest_s, 4, b.build.costs.stack_bytes);
    }
}

static void the_option_ranks_effects_by_their_order(void **state) {
    (void)state;
    g_auto(tia_build) b = {0};
    must_tia_build(&b, SCORE "effect A\nrows | ch0\n9 | 1\neffect B\nrows | ch0\n9 | 2\n",
                   &(ct_build_options){.own = {{CT_TIA_PRIORITIES, "on"}}});
    ct_tia_console console;
    ct_tia_console_init(&console, program_of(&b), NULL);
    for (int call = 0; call < 3; call++) {
        ct_tia_fire_effect(&console, call % 2, 0);
        assert_int_equal(ct_tia_machine_cell(&console.machine, 0).pitch, call ? 2 : 1);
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
    game g = {b, .song = {.track = song}, .music_heard = {true, true}};
    ct_tia_console_init(&g.console, program_of(b), NULL);
    ct_tia_seed(&g.console, (int)seed);
    ct_tia_start_song(&g.console, 0);
    for (int frame = 0; frame < (int)path->len; frame++) {
        int cycles = ct_tia_run_frame(&g.console, 0);
        if (cycles < 0 || cycles > ct_track_costs(&b->build.costs, 0)->peak_cycles)
            fail_msg("seed %u, frame %d: %d cycles, which is over the peak", seed, frame, cycles);
        g.song.elapsed = g_array_index(path, int, frame);
        compare(&g, seed, frame);
        if (frame == orders[0].frame || frame == orders[1].frame)
            ct_tia_set_intensity(&g.console, frame == orders[0].frame ? orders[0].intensity : 0);
        if (frame == orders[2].frame && has_entry)
            ct_tia_go_to(&g.console, 0);
    }
}

// A song of notes that are drawn from all the pitches and so many volumes.
static char *unrepeating_song(guint32 seed, int notes, int volumes) {
    g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
    GString *text = g_string_new(SCORE "song Long\nrows | ch0 | ch1\n");
    for (int note = 0; note < notes; note++)
        g_string_append_printf(text, "3 | %d vol=%d%s", g_rand_int_range(dice, 0, CT_TIA_PITCHES),
                               g_rand_int_range(dice, 1, volumes + 1), note < 9 ? " | 3\n" : "\n");
    return g_string_free(text, false);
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
    for (guint32 seed = first_seed(); seed < first_seed() + MAX(seed_count(11), 11); seed++) {
        g_autofree char *text = song_of_seed(seed);
        g_auto(tia_build) b = {0};
        try_tia_build(&b, text, &(ct_build_options){.goal = seed / 6 % 2 ? CT_FOR_SIZE : CT_BALANCED});
        const char *error = strstr(b.messages, "error: ");
        if (error)
            fail_msg("seed %u: %s", seed, error);
        follow_a_path(&b, seed);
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
    for (int notes = 2600; notes < 5000; notes += 2000) {
        g_autofree char *text = unrepeating_song(1, notes, 4);
        g_auto(tia_build) b = {0};
        try_tia_build(&b, text, &(ct_build_options){.output = CT_OUTPUT_ROM, CT_FOR_SIZE});
        if (!g_regex_match_simple("take (about )?\\d{4} bytes, \\d+ more than the 3\\d{3} that a 4 KB",
                                  b.messages, 0, 0))
            fail_msg("%d notes: %s", notes, b.messages);
        assert_int_equal(strstr(b.messages, "or build a folder") != NULL, notes < 4000);
    }
}

static void a_wrong_byte_is_an_internal_error(void **state) {
    (void)state;
    g_auto(tia_build) b = {0};
    must_tia_build(&b, SCORE "song A\nrows | ch0\n3 | 1..3\n", &(ct_build_options){0});
    ct_timeline_cell(&ct_soundtrack_song(&b.soundtrack, 0)->timeline, 2, 0)->pitch++;
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    assert_false(ct_tia_verify(program_of(&b), &b.soundtrack, &b.build.costs, &(int){0}, &diags));
    g_autofree char *messages = messages_of(&diags);
    assert_contains(messages, "internal error: song \"A\", line 6 (tick 2): channel 0 has tone 4, pitch 3");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(plain_effects_keep_their_limits),
                                       cmocka_unit_test(a_shared_tail_is_stored_once),
                                       cmocka_unit_test(random_calls_match_the_model),
                                       cmocka_unit_test(the_option_ranks_effects_by_their_order),
                                       cmocka_unit_test(random_songs_are_verified),
                                       cmocka_unit_test(a_soundtrack_that_outgrows_the_rom_says_by_how_much),
                                       cmocka_unit_test(a_wrong_byte_is_an_internal_error)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
