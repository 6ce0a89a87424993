// An update may interrupt a call at any instruction. What follows must then be just what follows when the
// update comes before the call, or when it comes after: no note and no frame of a fade is lost.
#include "megadrive_game.h"

enum { FRAMES_AFTER = 5, MOST_TRIALS = 60, CHORD = 0, SIREN = 1, ENTRY = 0, PRIORITY = 10 };
// The Z80 takes a new volume or song up at the next turn of its main loop, so the very sample depends on the
// cycle at which it is held. A frame that was lost would differ in hundreds.
enum { SAMPLES_OF_SLACK = 24 };

static const char SCORE[] =
    "pattern a \"a.wav\" time=0-0.16\npattern b \"a.wav\" time=0.2-0.36\n"
    "song Choice\ntop:\nchoose {\n1: play a\n1: play b\n}\nentry again:\nintensity {\n0: play a\n1: play "
    "b\n}\njump top\n"
    "song Jingle \"a.wav\"\n"
    "effect Chord\nspeed 1\nrows | tone0 | tone1 | noise\n1 | C-3 slide=1 | E-3 slide=1 | high\n30 |\n"
    "effect Siren\nspeed 1\nrows | tone0 | tone1\ntop:\n1 | D-5 | C-4\n1 | F-5 | E-4\n1 | A-5 | G-4\njump "
    "top\n";

typedef struct {
    const char *name;
    uint32_t argument;
    bool ends_song;
} call;

// All that a game could hear or find out.
typedef struct {
    GByteArray *psg, *dac;
    uint8_t ram[CT_MD_RAM_BYTES];
    int ram_bytes;
} outcome;

typedef struct {
    md_console console, saved;
    outcome *now; // or NULL
} rig;

static void outcome_clear(outcome *o) {
    g_byte_array_unref(o->psg);
    g_byte_array_unref(o->dac);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(outcome, outcome_clear)

static void hear_dac(void *context, int64_t time, uint8_t value) {
    (void)time;
    if (((rig *)context)->now)
        g_byte_array_append(((rig *)context)->now->dac, &value, 1);
}

static void hear_psg(void *context, int64_t time, uint8_t value) {
    (void)time;
    if (((rig *)context)->now)
        g_byte_array_append(((rig *)context)->now->psg, &value, 1);
}

static void run(rig *r, int frames) {
    for (int frame = 0; frame < frames; frame++) {
        md_call(&r->console, "ct_update", 0, 0);
        md_next_frame(&r->console);
    }
}

// Saves a console on which everything moves in every frame: an effect, a fade, a rev and an envelope. The
// jingle is in its last segment, where ct_is_playing looks at the Z80.
static void start_busy(rig *r, const game *g, ct_region region, int song) {
    md_console *console = &r->console;
    r->now = NULL;
    md_console_start(console, g->image,
                     (ct_md_setup){.region = region, MD_ROM_WAIT_CLOCKS, hear_dac, hear_psg, r});
    md_call(console, "ct_asm_seed", 1, 0);
    md_call(console, "ct_asm_play", song, 0);
    md_call(console, "ct_asm_fade_out", 60, 0);
    md_call(console, "ct_asm_rev_down", 200, 0);
    md_call(console, "ct_asm_set_volume_envelope", md_symbol_value(g->image, "ct_tremolo"), 0);
    md_call(console, "ct_asm_play_effect", SIREN, PRIORITY);
    run(r, 13);
    r->saved = *console;
}

enum { BEFORE = -1, AFTER = G_MAXINT };

// The update comes after so many of the call's instructions. Returns whether the call had that many.
static bool try_call(rig *r, call c, int steps, outcome *o) {
    md_console *console = &r->console;
    *console = r->saved;
    *o = (outcome){.psg = g_byte_array_new(), .dac = g_byte_array_new()};
    r->now = o;
    bool unlocks = g_str_equal(c.name, "ct_unlock"), interrupted = false;
    if (steps == BEFORE)
        md_call(console, "ct_update", 0, 0);
    if (unlocks)
        md_call(console, "ct_lock", 0, 0);
    if (steps == BEFORE)
        md_call(console, c.name, c.argument, PRIORITY);
    else
        interrupted = md_call_interrupted(console, c.name, c.argument, PRIORITY, steps);
    if (g_str_equal(c.name, "ct_lock"))
        md_call(console, "ct_unlock", 0, 0);
    md_next_frame(console);
    // The Z80 drops a song at the end of one of its rounds, so the last few samples depend on the very cycle.
    if (c.ends_song)
        g_byte_array_set_size(o->dac, 0);
    run(r, FRAMES_AFTER);
    assert_null(console->machine.fault);
    assert_int_equal(console->machine.reads_in_blank, 0);
    o->ram_bytes = (int)md_symbol_value(console->image, "RAM_BYTES");
    memcpy(o->ram, console->machine.ram + md_symbol_value(console->image, "ct_ram") - CT_MD_RAM,
           o->ram_bytes);
    r->now = NULL;
    return interrupted;
}

static bool are_alike(const outcome *a, const outcome *b) {
    int different = 0;
    for (guint i = 0; i < MIN(a->dac->len, b->dac->len); i++)
        different += a->dac->data[i] != b->dac->data[i];
    return a->psg->len == b->psg->len && !memcmp(a->psg->data, b->psg->data, a->psg->len) &&
           !memcmp(a->ram, b->ram, a->ram_bytes) &&
           abs((int)a->dac->len - (int)b->dac->len) <= SAMPLES_OF_SLACK &&
           different <= SAMPLES_OF_SLACK * (FRAMES_AFTER + 1);
}

// Only ct_play is long enough to be sampled, and that is mostly one loop.
static void interrupt_everywhere(rig *r, call c) {
    g_auto(outcome) before;
    g_auto(outcome) after;
    try_call(r, c, BEFORE, &before);
    try_call(r, c, AFTER, &after);
    bool interrupted = true;
    for (int steps = 0; interrupted; steps += steps < MOST_TRIALS ? 1 : 7) {
        g_auto(outcome) own;
        interrupted = try_call(r, c, steps, &own);
        assert_true(interrupted || steps > 2);
        if (!are_alike(&own, &before) && !are_alike(&own, &after))
            fail_msg("%s on %s, interrupted after %d instructions", c.name,
                     ct_region_name(r->console.machine.setup.region), steps);
    }
}

static void an_update_within_a_call_counts_as_before_it_or_after_it(void **state) {
    (void)state;
    write_music("a.wav", 0.6, 22050, 1);
    g_auto(game) g;
    build_game(&g, SCORE, CT_OUTPUT_FOLDER, "");
    uint32_t vibrato = md_symbol_value(g.image, "ct_vibrato");
    const call calls[] = {{"ct_asm_play", 0, true},
                          {"ct_restart", 0, true},
                          {"ct_stop", 0, true},
                          {"ct_pause", 0, false},
                          {"ct_resume", 0, false},
                          {"ct_is_playing", 0, false},
                          {"ct_asm_set_volume", 2, false},
                          {"ct_asm_set_speed", 200, false},
                          {"ct_asm_fade_out", 9, false},
                          {"ct_asm_fade_in", 9, false},
                          {"ct_asm_rev_down", 9, false},
                          {"ct_asm_rev_up", 9, false},
                          {"ct_asm_set_volume_envelope", 0, false},
                          {"ct_asm_set_speed_envelope", vibrato, false},
                          {"ct_asm_set_intensity", 1, false},
                          {"ct_asm_seed", 77, false},
                          {"ct_asm_go_to", ENTRY, false},
                          {"ct_asm_play_effect", CHORD, false},
                          {"ct_asm_stop_effect", SIREN, false},
                          {"ct_lock", 0, false},
                          {"ct_unlock", 0, false}};
    g_autofree rig *r = g_new(rig, 1);
    for (int trial = 0; trial < 4; trial++) {
        start_busy(r, &g, trial % 2 ? CT_PAL : CT_NTSC, trial / 2);
        for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
            interrupt_everywhere(r, calls[i]);
        md_console_clear(&r->console);
    }
    assert_in_range(r->console.machine.stack_bytes, 1, g.build.costs.stack_bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_update_within_a_call_counts_as_before_it_or_after_it)};
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
