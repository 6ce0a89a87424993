// An update may come between any two instructions of a call. The sound must then be just as if it had come
// before the call, or after it.
#include "random_psg.h"

enum { SONGS = 2, EFFECTS = 3, HEARD_FRAMES = 16, FRAMES_BETWEEN = 3 };

typedef struct {
    const char *routine;
    int first, second;
    const char
        *track; // for one of PSGlib's: the symbol that goes in HL, with `second` on the stack unless it is 0
} call;

// Those that a build lacks are passed over.
static const call CALLS[] = {{"ct_play_effect", 0, 9, NULL},
                             {"ct_play_effect", 1, 2, NULL},
                             {"ct_fade", 3, 1, NULL},
                             {"ct_play_effect", 2, 2, NULL},
                             {"ct_stop_effect", 1, 0, NULL},
                             {"ct_set_tempo", 120, 0, NULL},
                             {"ct_pause", 0, 0, NULL},
                             {"ct_set_volume", 14, 0, NULL},
                             {"ct_resume", 0, 0, NULL},
                             {"ct_mute", 5, 0, NULL},
                             {"ct_set_effect_volume", 9, 0, NULL},
                             {"ct_play", 1, 0, NULL},
                             {"ct_stop_effects", 0, 0, NULL},
                             {"ct_set_volume", 15, 0, NULL},
                             {"ct_mute", 0, 0, NULL},
                             {"PSGSFXPlayLoop", 0, 3, "ct_effects"},
                             {"PSGPlayLoops", 0, 2, "ct_song_entry_0"},
                             {"PSGSFXPlay", 0, 1, "ct_effects"},
                             {"PSGSetSFXVolumeAttenuation", 2, 0, NULL},
                             {"PSGSFXStop", 0, 0, NULL},
                             {"PSGRestoreVolumes", 0, 0, NULL},
                             {"ct_set_tempo", 40, 0, NULL},
                             {"ct_stop", 0, 0, NULL},
                             {"ct_play", 0, 0, NULL}};

static void make_call(ct_sms_console *console, const call *c) {
    if (!c->track) {
        call_sms(console, c->routine, c->first, c->second);
        return;
    }
    ct_z80_arguments arguments = {.hl = ct_sms_routine(console->image, c->track), .stacked = c->second + 1};
    assert_true(
        ct_sms_machine_call(&console->machine, ct_sms_routine(console->image, c->routine), arguments) > 0);
}

// Returns what the chip plays now, if `from_now`, and in the frames that follow.
static char *listen(ct_sms_console console, bool from_now) {
    GString *heard = g_string_new(NULL);
    console.machine.on_step = NULL;
    for (int frame = 0; frame < HEARD_FRAMES; frame++) {
        ct_cell cells[CT_PSG_VOICES];
        if (frame)
            hear_sms(&console, cells);
        else
            ct_psg_listener_end_frame(&console.machine.chip, cells);
        for (int voice = 0; (frame || from_now) && voice < CT_PSG_CHANNELS; voice++)
            g_string_append_printf(heard, "%d %d %d,", cells[voice].level, cells[voice].pitch,
                                   cells[voice].unit);
    }
    return g_string_free(heard, false);
}

typedef struct {
    ct_sms_console *console;
    int steps; // until the interrupt
} interrupter;

static void interrupt(void *context) {
    interrupter *i = context;
    if (!--i->steps)
        assert_true(ct_sms_update(i->console) > 0);
}

// Without a mixer there is no lock, and a song that is being silenced may be so in part for that one frame.
static void interrupt_everywhere(const ct_sms_console *before, const call *c) {
    ct_sms_console first = *before, second = *before;
    bool from_now = before->image->has_mixer;
    ct_sms_update(&first);
    make_call(&first, c);
    make_call(&second, c);
    ct_sms_update(&second);
    g_autofree char *early = listen(first, from_now), *late = listen(second, from_now);
    for (int step = 1;; step++) {
        ct_sms_console console = *before;
        interrupter i = {&console, step};
        console.machine.on_step = interrupt;
        console.machine.context = &i;
        make_call(&console, c);
        if (i.steps > 0)
            return;
        g_autofree char *heard = listen(console, from_now);
        if (!g_str_equal(heard, early) && !g_str_equal(heard, late))
            fail_msg("on %s, an update after %d instructions of %s changes the sound",
                     ct_region_name(before->machine.region), step, c->routine);
    }
}

static void interrupt_every_call(const ct_build *build, ct_region region) {
    ct_sms_console console;
    start_sms(&console, build, region);
    call_sms(&console, "ct_play", 0, 0);
    for (const call *c = CALLS; c < CALLS + G_N_ELEMENTS(CALLS); c++) {
        if (!ct_sms_routine(console.image, c->routine) ||
            (c->track && !ct_sms_routine(console.image, c->track)))
            continue;
        for (int frame = 0; frame < FRAMES_BETWEEN; frame++)
            ct_sms_update(&console);
        interrupt_everywhere(&console, c);
        make_call(&console, c);
    }
}

static void interrupt_build(guint32 seed, int effects, ct_build_options options, ct_region data) {
    g_auto(ct_soundtrack) soundtrack;
    random_psg(&soundtrack, seed, (psg_shape){SONGS, effects, 200, false, false});
    for (int track = 0; track < ct_soundtrack_tracks(&soundtrack); track++) {
        ct_soundtrack_track(&soundtrack, track)->region = soundtrack.region = data;
        ct_soundtrack_track(&soundtrack, track)->rate_hz = soundtrack.rate_hz = ct_region_rate_hz(data);
    }
    options.output = CT_OUTPUT_FOLDER;
    options.dialect = CT_SDAS;
    ct_build build;
    build_on(&ct_sms_target, &build, &soundtrack, options);
    interrupt_every_call(&build, data);
    if (options.region_choice == CT_REGION_AT_RUN_TIME)
        interrupt_every_call(&build, data == CT_NTSC ? CT_PAL : CT_NTSC);
    ct_sms_target.clear(&build);
}

static void an_update_may_interrupt_any_call(void **state) {
    (void)state;
    const int extras = CT_WITH_VOLUME | CT_WITH_MUTE;
    const ct_build_options all_regions = {.extras = extras, .region_choice = CT_REGION_AT_RUN_TIME};
    FOR_EACH_SEED (seed, seed_count(3)) {
        for (ct_goal goal = CT_FOR_SIZE; goal <= CT_FOR_SPEED; goal++) {
            ct_build_options options = all_regions;
            options.goal = goal;
            interrupt_build(seed, EFFECTS, options, seed % 3 == 1 ? CT_PAL : CT_NTSC);
            interrupt_build(seed, 0, options, CT_NTSC);
            interrupt_build(seed, 0, (ct_build_options){.goal = goal}, CT_NTSC);
            interrupt_build(seed, EFFECTS, (ct_build_options){.goal = goal, .extras = seed % 2 ? extras : 0},
                            CT_NTSC);
            interrupt_build(seed, EFFECTS, (ct_build_options){.goal = goal, .compat = CT_LIKE_PSGLIB},
                            CT_NTSC);
        }
    }
}

static void an_update_may_interrupt_any_call_at_any_tempo(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(1)) {
        ct_build_options options = {.goal = seed % 2 ? CT_FOR_SIZE : CT_FOR_SPEED, .extras = CT_WITH_TEMPO};
        interrupt_build(seed, 0, options, CT_NTSC);
        options.region_choice = CT_REGION_AT_RUN_TIME;
        interrupt_build(seed, EFFECTS, options, CT_NTSC);
        options.compat = CT_LIKE_PSGLIB;
        interrupt_build(seed, EFFECTS, options, CT_PAL);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_update_may_interrupt_any_call),
                                       cmocka_unit_test(an_update_may_interrupt_any_call_at_any_tempo)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
