// The shared verifier and renderer on a made-up console with two chips, whose clocks differ. Its machine has
// no processor: it writes each frame's levels straight from the timeline.
#include "support.h"

#include "build/renderer.h"
#include "build/verify.h"
#include "build/wav.h"

enum { FRAMES = 5, FRAME_CYCLES = 60, SLOW_DIVIDER = 3, UPDATE_CYCLES = 7 };

// ---- The chips. Each has one register, its level; its samples are that level times 1, 2, 1, 2 and so on.
// ----

typedef struct {
    ct_synth base;
    int level, cycles;
} toy_synth;

static void write_synth(ct_synth *synth, int address, uint8_t value) {
    (void)address;
    ((toy_synth *)synth)->level = value;
}

static void run_synth(ct_synth *synth, int cycles) {
    toy_synth *toy = (toy_synth *)synth;
    for (; cycles > 0; cycles--, toy->cycles++) {
        float sample = (float)(toy->level * (1 + toy->cycles % 2));
        g_array_append_val(synth->samples, sample);
    }
}

static void write_listener(void *level, int address, uint8_t value) {
    (void)address;
    *(uint8_t *)level = value;
}

static void end_frame(void *level, ct_cell *heard) {
    *heard = (ct_cell){.level = *(uint8_t *)level};
}

static const ct_listener_kind LISTENER = {1, .write = write_listener, .end_frame = end_frame};
static const ct_synth_kind LOUD = {sizeof(toy_synth), 1, .level = 1, .write = write_synth, .run = run_synth};
static const ct_synth_kind QUIET = {sizeof(toy_synth), 1, .level = 0.25F, .write = write_synth,
                                    .run = run_synth};
static const ct_chip_voice VOICES[] = {{.name = "fast"}, {.name = "slow"}};
static const ct_chip FAST = {.voices = &VOICES[0], 1, 1, .listener = &LISTENER, .synth = &LOUD};
static const ct_chip SLOW = {.voices = &VOICES[1], 1, 1, .listener = &LISTENER, .synth = &QUIET};

// ---- The console. Its program is the frame in which it plays a wrong level on the second chip, or -1. ----

static ct_clock clock_of(const ct_soundtrack *soundtrack) {
    return (ct_clock){FRAME_CYCLES * soundtrack->rate_hz, FRAME_CYCLES};
}

static ct_call_result call(ct_machine *machine, ct_routine routine, int first, int second) {
    (void)first, (void)second;
    if (routine != CT_CALL_UPDATE)
        return (ct_call_result){0};
    const ct_song *song = ct_soundtrack_song(machine->soundtrack, 0);
    int frame = ct_timeline_frame_at(&song->timeline, (int)machine->updates);
    for (int voice = 0; voice < song->timeline.voices; voice++) {
        bool is_wrong = voice == 1 && frame == *(const int *)machine->program;
        int level = is_wrong ? 99 : ct_timeline_cell(&song->timeline, frame, voice)->level;
        ct_machine_write(machine, (ct_chip_write){song->voices[voice].chip, .value = level});
    }
    return (ct_call_result){.cycles = UPDATE_CYCLES + frame};
}

static const ct_machine_kind MACHINE = {sizeof(ct_machine), clock_of, call, .dividers = {SLOW_DIVIDER, 1}};
static const ct_target TARGET = {.chips = {&SLOW, &FAST}, .stereo = true, .machine = &MACHINE};

static void compose(ct_soundtrack *soundtrack) {
    ct_soundtrack_init(soundtrack);
    ct_soundtrack_adopt(soundtrack, CT_NTSC, 60, (ct_credits){0});
    ct_song *song = ct_soundtrack_add(soundtrack, soundtrack->songs, "Duet", "duet", &FAST);
    song->rate_hz = 60;
    ct_song_add_chip(song, &SLOW);
    for (int frame = 0; frame < FRAMES; frame++)
        ct_timeline_append(&song->timeline, (ct_cell[]){{.level = 1 + frame}, {.level = 40}},
                           (ct_position){0});
    song->timeline.loops = true;
}

static void every_chip_is_verified(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack;
    compose(&soundtrack);
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    g_autoptr(GArray) tracks = g_array_new(false, true, sizeof(ct_song_costs));
    ct_costs costs = {.tracks = tracks};
    int wrong_frame = -1;
    g_autoptr(ct_machine) machine = ct_machine_new(&MACHINE, &wrong_frame, &soundtrack);
    assert_true(ct_verify_tracks(&(ct_verifier){machine, .diags = &diags}, 0, 1, &costs));
    assert_int_equal(ct_track_costs(&costs, 0)->peak_cycles, UPDATE_CYCLES + FRAMES - 1);
    assert_int_equal(ct_track_costs(&costs, 0)->mean_cycles, UPDATE_CYCLES + FRAMES / 2);
    wrong_frame = 3;
    assert_false(ct_verify_tracks(&(ct_verifier){machine, .diags = &diags}, 0, 1, &costs));
    g_autofree char *messages = messages_of(&diags);
    assert_contains(messages, "(tick 3): internal error: slow should have level $28");
}

static void collect(void *all, const float *samples, int count) {
    g_array_append_vals(all, samples, 2 * count);
}

static void a_slower_chip_is_held_and_mixed_at_its_level(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack;
    compose(&soundtrack);
    g_autoptr(GArray) samples = g_array_new(false, false, sizeof(float));
    ct_render_track(&TARGET, &(ct_build){.program = &(int){-1}}, &soundtrack, 0, &(ct_steering){0}, FRAMES,
                    (ct_audio_sink){collect, samples});
    assert_float_equal(ct_sample_rate_hz(&TARGET, &soundtrack), 60 * FRAME_CYCLES, 0);
    assert_int_equal(samples->len, 2 * FRAMES * FRAME_CYCLES);
    for (int at = 0; at < (int)samples->len; at++) {
        int cycle = at / 2, slow_samples = (cycle + 1) / SLOW_DIVIDER;
        int fast = (1 + cycle / FRAME_CYCLES) * (1 + cycle % 2), slow = 10 * (2 - slow_samples % 2);
        assert_int_equal((int)g_array_index(samples, float, at), fast + (slow_samples ? slow : 0));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_chip_is_verified),
                                       cmocka_unit_test(a_slower_chip_is_held_and_mixed_at_its_level)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
