// Sampled effects, which the Z80 mixes over the song.
#include "megadrive_game.h"

#include "consoles/megadrive/run/verify.h"

static const char SCORE[] = "pattern a \"a.wav\"\npattern boom \"boom.wav\"\npattern hum \"hum.wav\"\n"
                            "song Loop\ntop:\nplay a\njump top\nsong Other \"boom.wav\"\n"
                            "effect Boom\nplay boom\neffect Hum\ntop:\nplay hum\njump top\n"
                            "effect Beep\nrows | tone0\n9 | C-4\n";
enum { BOOM, HUM, BEEP };

static const char *const MIXERS[] = {"rate=17756", "rate=13317", "rate=13317 bits=3", "bits=2"};

static void random_calls_match_the_models(void **state) {
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(MIXERS); i++) {
        g_auto(game) g;
        build_game(&g, SCORE, CT_OUTPUT_ROM, MIXERS[i]);
        assert_int_equal(g.image->mixer.effect_voices, i % 2 + 1);
        FOR_EACH_SEED (seed, seed_count(1)) {
            g_auto(ct_diags) diags = {0};
            ct_diags_init(&diags);
            bool is_right = md_check_mix(g.image, &g.build.costs, MD_MIX_SEED + 1 + seed, &diags);
            g_autofree char *messages = messages_of(&diags);
            if (!is_right)
                fail_msg("%s: %s", MIXERS[i], messages);
        }
    }
}

typedef struct {
    md_console console;
    md_sampled_model model;
    GByteArray *levels; // of the song's one pass
    int volume;
    int64_t song_samples, mixed, saturated, last_time, longest_gap;
} session;

static void hear(void *context, int64_t time, uint8_t value) {
    session *s = context;
    int levels[MD_MOST_EFFECT_VOICES] = {0};
    if (!s->model.console)
        return;
    md_model_next_levels(&s->model, time, levels);
    if (s->console.machine.song_rests)
        return;
    int song = md_attenuate(s->console.image, s->levels->data[s->song_samples++ % s->levels->len], s->volume);
    assert_int_equal(value, md_mix(song, levels));
    s->mixed += levels[0] != 0;
    s->saturated += value != song + levels[0] + levels[1];
    s->longest_gap = s->song_samples > 1 ? MAX(s->longest_gap, time - s->last_time) : 0;
    s->last_time = time;
}

// As the sound test does it, with DMA throughout each blank.
static void run(session *s, int frames) {
    ct_md_machine *machine = &s->console.machine;
    int frame_clocks = ct_md_frame_clocks(machine->setup.region);
    for (int frame = 0; frame < frames; frame++) {
        ct_md_wait_until(machine, (ct_md_now(machine) / frame_clocks + 1) * frame_clocks + CT_MD_LINE_CLOCKS);
        md_call(&s->console, "ct_begin_dma", 0, 0);
        md_next_frame(&s->console);
        md_call(&s->console, "ct_end_dma", 0, 0);
        md_call(&s->console, "ct_update", 0, 0);
        md_model_count_frame(&s->model);
    }
    if (s->model.problem)
        fail_msg("%s on %s", s->model.problem, ct_region_name(machine->setup.region));
}

static void start(session *s, const game *g, ct_region region, int volume) {
    *s = (session){.levels = levels_of(g, 0), .volume = volume};
    md_console_start(
        &s->console, g->image,
        (ct_md_setup){.region = region, MD_ROM_WAIT_CLOCKS, hear, .context = s, .hears_rests = true});
    md_sampled_model_init(&s->model, &s->console);
    md_call(&s->console, "ct_asm_set_volume", volume, 0);
    md_call(&s->console, "ct_asm_play", 0, 0);
    run(s, 4);
}

static void session_clear(session *s) {
    assert_null(s->console.machine.fault);
    assert_int_equal(s->console.machine.reads_in_blank, 0);
    md_console_clear(&s->console);
    g_byte_array_unref(s->levels);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(session, session_clear)

static void fire(session *s, int effect, int priority) {
    md_call(&s->console, "ct_asm_play_effect", effect, priority);
    md_model_play_sample(&s->model, effect, priority);
}

// All the voices play all the time, and one of them starts again every eighth frame; with two on PAL, where
// the Z80 has least time, every sixteenth.
static void every_voice_keeps_up_under_full_dma(void **state) {
    (void)state;
    for (int voices = 1; voices <= MD_MOST_EFFECT_VOICES; voices++) {
        g_auto(game) g;
        build_game(&g, SCORE, CT_OUTPUT_ROM, MIXERS[voices - 1]);
        for (int turn = 0; turn < 2; turn++) {
            ct_region region = turn ? CT_PAL : CT_NTSC;
            g_auto(session) s;
            start(&s, &g, region, turn);
            if (voices > 1)
                fire(&s, HUM, 0);
            for (int shot = 0; shot < 12; shot++) {
                run(&s, region == CT_PAL && voices > 1 ? 16 : 8);
                fire(&s, BOOM, 200);
            }
            int64_t period = (int64_t)(2 + voices) * CT_MD_DAC_CLOCKS;
            assert_in_range(s.longest_gap, period, 2 * period);
            assert_in_range(s.model.longest_wait, 1, 2 * ct_md_frame_clocks(region));
            assert_true(s.mixed > s.song_samples * 3 / 4 && s.saturated > 100);
        }
    }
}

static void the_weakest_effect_gives_way(void **state) {
    (void)state;
    g_auto(game) g;
    build_game(&g, SCORE, CT_OUTPUT_ROM, "");
    g_auto(session) s;
    start(&s, &g, CT_NTSC, 0);
    const md_sampled_voice *voices = s.model.voices;
    const md_sampled_effect *hum = md_sampled_effect_at(g.image, HUM),
                            *boom = md_sampled_effect_at(g.image, BOOM);
    fire(&s, HUM, 20);
    run(&s, 3);
    fire(&s, HUM, 5);
    run(&s, 3);
    fire(&s, BOOM, 27); // both are stronger, at 26 and 8
    run(&s, 3);
    assert_true(voices[0].effect == hum && voices[1].effect == hum);
    fire(&s, BOOM, 29);
    run(&s, 3);
    assert_true(voices[0].effect == boom && voices[1].effect == hum);
    md_call(&s.console, "ct_asm_stop_effect", HUM, 0);
    md_model_stop_sample(&s.model, HUM);
    run(&s, 3);
    assert_true(voices[0].effect == boom && !voices[1].effect);
}

// Holding the bus for many frames empties the rings.
static void a_loop_comes_back_after_a_long_dma(void **state) {
    (void)state;
    g_auto(game) g;
    build_game(&g, SCORE, CT_OUTPUT_ROM, MIXERS[0]);
    g_auto(session) s;
    start(&s, &g, CT_NTSC, 0);
    fire(&s, HUM, 0);
    run(&s, 4);
    md_call(&s.console, "ct_begin_dma", 0, 0);
    for (int frame = 0; frame < 9; frame++)
        md_next_frame(&s.console);
    assert_false(s.model.voices[0].is_on);
    md_call(&s.console, "ct_end_dma", 0, 0);
    s.model.problem = s.model.overload = NULL;
    run(&s, 4);
    int64_t mixed = s.mixed;
    run(&s, 1);
    assert_true(s.mixed > mixed + 200);
}

static int set_up(void **state) {
    int status = enter_scratch_folder(state);
    write_music("a.wav", 0.5, 22050, 1);
    write_music("boom.wav", 0.3, 22050, 2);
    write_music("hum.wav", 0.2, 22050, 3);
    return status;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_calls_match_the_models),
        cmocka_unit_test(every_voice_keeps_up_under_full_dma),
        cmocka_unit_test(the_weakest_effect_gives_way),
        cmocka_unit_test(a_loop_comes_back_after_a_long_dma),
    };
    return cmocka_run_group_tests(tests, set_up, leave_scratch_folder);
}
