// The driver's calls, made as a game would make them.
#include "support.h"

#include "emulate/apu_listener.h"
#include "target/nes/image.h"

typedef struct {
    ct_soundtrack soundtrack;
    ct_build build;
    ct_nes_machine machine;
    ct_apu_listener apu;
    ct_cell heard[CT_NES_VOICES];
} console;

static void on_sound(void *context, int address, uint8_t value) {
    ct_apu_listener_write(&((console *)context)->apu, address, value);
}

// Returns the routine's cycles.
static int call(console *c, const char *routine, int a) {
    const ct_linked *linked = &ct_nes_image_volume(c->build.program, 0)->linked;
    int cycles = ct_nes_machine_call(&c->machine, ct_linked_symbol(linked, routine), a);
    assert_true(cycles > 0);
    return cycles;
}

static void power_on(console *c, const char *text, ct_goal goal, uint8_t ram) {
    import_text(&c->soundtrack, text, CT_ENGINE_FAMITRACKER);
    build_for(&c->build, &c->soundtrack, goal);
    ct_nes_machine_init(&c->machine, &((ct_nes_image *)c->build.program)->program, 0);
    memset(c->machine.ram, ram, sizeof c->machine.ram);
    c->machine.on_sound = on_sound;
    c->machine.context = c;
    ct_apu_listener_init(&c->apu);
    call(c, "ct_init", 0);
}

static void power_off(console *c) {
    ct_nes_target.clear(&c->build);
    ct_soundtrack_clear(&c->soundtrack);
}

static int update(console *c) {
    int cycles = call(c, "ct_update", 0);
    ct_apu_listener_end_frame(&c->apu, c->heard);
    return cycles;
}

static void expect_silence(console *c, int frames) {
    while (frames--) {
        update(c);
        for (int voice = 0; voice < CT_NES_TONES; voice++)
            assert_false(c->heard[voice].flags & CT_SOUNDS);
    }
}

static void expect_song(console *c, int song, int from, int to) {
    const ct_timeline *timeline = &ct_soundtrack_song(&c->soundtrack, song)->timeline;
    for (int elapsed = from; elapsed < to; elapsed++) {
        update(c);
        for (int voice = 0; voice < CT_NES_TONES; voice++) {
            const ct_cell *wanted =
                ct_timeline_cell(timeline, ct_timeline_frame_at(timeline, elapsed), voice);
            if (wanted->level != c->heard[voice].level || wanted->pitch != c->heard[voice].pitch)
                fail_msg("frame %d, %s: level $%02X and pitch $%03X, not $%02X and $%03X", elapsed,
                         ct_nes_voice_name(voice), c->heard[voice].level, c->heard[voice].pitch,
                         wanted->level, wanted->pitch);
        }
    }
}

static char *three_songs(void) {
    g_autofree char *first =
        module_text("", 6, CT_PULSE1, "C-3 00 9 V02 047 | | E-3 00 . A02 | | --- | G-2 00 . H23");
    GString *text = g_string_new(first);
    append_track(text, 5, CT_TRIANGLE, "A-2 00 . 484 | | | ---");
    append_track(text, 4, CT_NOISE, "| 5-# 00 | | 9-# 00 4");
    return g_string_free(text, false);
}

static void any_ram_and_any_last_song_start_clean(void **state) {
    (void)state;
    g_autofree char *text = three_songs();
    for (ct_goal goal = CT_BALANCED; goal <= CT_FOR_SPEED; goal++) {
        console c;
        power_on(&c, text, goal, goal == CT_FOR_SIZE ? 0x00 : 0xFF);
        expect_silence(&c, 3);
        for (int turn = 0; turn < 60; turn++) {
            int song = turn * turn / 3 % 3;
            call(&c, "ct_play", song);
            expect_song(&c, song, 0, turn);
        }
        power_off(&c);
    }
}

static void pause_holds_and_resume_goes_on_in_mid_note(void **state) {
    (void)state;
    g_autofree char *text = three_songs();
    console c;
    power_on(&c, text, CT_BALANCED, 0xFF);
    for (int song = 0; song < 3; song++) {
        call(&c, "ct_play", song);
        for (int frame = 0; frame < 28; frame += 2) {
            call(&c, "ct_pause", 0);
            expect_silence(&c, 2);
            call(&c, "ct_resume", 0);
            expect_song(&c, song, frame, frame + 2);
        }
    }
    power_off(&c);
}

static void stop_is_final_and_a_wrong_number_is_ignored(void **state) {
    (void)state;
    g_autofree char *text = three_songs();
    console c;
    power_on(&c, text, CT_BALANCED, 0xFF);
    call(&c, "ct_play", 0);
    expect_song(&c, 0, 0, 5);
    call(&c, "ct_play", 3);
    expect_song(&c, 0, 5, 10);
    call(&c, "ct_stop", 0);
    call(&c, "ct_pause", 0);
    call(&c, "ct_resume", 0);
    expect_silence(&c, 5);
    power_off(&c);
}

typedef struct {
    console *console;
    int steps_left;
} interruption;

static void interrupt_with_update(void *context, uint16_t address) {
    (void)address;
    interruption *nmi = context;
    if (--nmi->steps_left)
        return;
    ct_cpu6502 *cpu = &nmi->console->machine.cpu, saved = *cpu;
    call(nmi->console, "ct_update", 0);
    *cpu = saved;
}

// Returns false if the routine was over before that many instructions.
static bool call_interrupted(console *c, const char *routine, int a, int steps) {
    interruption nmi = {c, steps};
    c->machine.cpu.watcher = (ct_watcher){interrupt_with_update, &nmi};
    call(c, routine, a);
    c->machine.cpu.watcher = (ct_watcher){0};
    return nmi.steps_left <= 0;
}

static int driver_state(const console *c) {
    return c->machine.ram[ct_linked_symbol(&ct_nes_image_volume(c->build.program, 0)->linked, "ct_state")];
}

// The interrupting update is the one that ends the song, which no call may bring back to life.
static void an_nmi_may_update_inside_any_call(void **state) {
    (void)state;
    static const char *const routines[] = {"ct_pause", "ct_resume", "ct_stop", "ct_play"};
    g_autofree char *ending = module_text("", 2, CT_PULSE1, "C-3 00 | ... .. . C00");
    g_autoptr(GString) text = g_string_new(ending);
    append_track(text, 40, CT_PULSE2, "G-2 00 7");
    console c;
    power_on(&c, text->str, CT_BALANCED, 0xFF);
    int frames = 0;
    for (call(&c, "ct_play", 0); driver_state(&c); frames++)
        update(&c);
    for (size_t i = 0; i < G_N_ELEMENTS(routines); i++) {
        bool interrupted = true;
        for (int steps = 1; interrupted; steps++) {
            call(&c, "ct_play", 0);
            expect_song(&c, 0, 0, frames - 1);
            interrupted = call_interrupted(&c, routines[i], 1, steps);
            call(&c, "ct_resume", 0);
            if (g_str_equal(routines[i], "ct_play")) {
                expect_song(&c, 1, 1, 4);
            } else {
                expect_silence(&c, 1);
                assert_int_equal(driver_state(&c), 0);
            }
        }
    }
    power_off(&c);
}

// docs/nes-driver.md publishes these. A branch across a page may add a cycle.
static void idle_frames_take_the_published_cycles(void **state) {
    (void)state;
    g_autofree char *text = module_text("", 9, CT_PULSE1, "C-3 00 . 484 | ---");
    console c;
    power_on(&c, text, CT_FOR_SPEED, 0);
    assert_int_equal(update(&c), 17);
    call(&c, "ct_play", 0);
    expect_song(&c, 0, 0, 14);
    assert_in_range(update(&c), 20 + 24, 20 + 24 + 1);
    power_off(&c);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_ram_and_any_last_song_start_clean),
        cmocka_unit_test(pause_holds_and_resume_goes_on_in_mid_note),
        cmocka_unit_test(stop_is_final_and_a_wrong_number_is_ignored),
        cmocka_unit_test(an_nmi_may_update_inside_any_call),
        cmocka_unit_test(idle_frames_take_the_published_cycles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
