// An update may interrupt a call at any instruction. The game must then go on as if the update had come just
// before the call, or just after it: no note is lost, and nothing is a frame late.
#include "random_game.h"

enum { CALLS = 40, FRAMES_AFTER = 10 };

typedef struct {
    const char *routine;
    int a, x;
} game_call;

// The frame of the call, and those after it.
typedef struct {
    ct_cell heard[1 + FRAMES_AFTER][CT_APU_VOICES + CT_NES_MAX_EXPANSION_LANES];
} outcome;

static int roll(GRand *random, int count) {
    return g_rand_int_range(random, 0, count);
}

static game_call choose_call(GRand *random, const console *c) {
    static const char *const routines[] = {
        "ct_play_effect", "ct_play_effect", "ct_play_effect", "ct_stop_effect",   "ct_play",
        "ct_stop",        "ct_pause",       "ct_resume",      "ct_resume",        "ct_play",
        "ct_fade",        "ct_fade",        "ct_mute",        "ct_mute_expansion"};
    for (;;) {
        const char *routine = routines[roll(random, G_N_ELEMENTS(routines))];
        int choices = g_str_equal(routine, "ct_play") ? RANDOM_SONGS
                      : strstr(routine, "effect")     ? RANDOM_EFFECTS
                                                      : 16;
        if (ct_nes_image_symbol(c->image, routine))
            return (game_call){routine, roll(random, choices), roll(random, 3)};
    }
}

// The expansion lanes follow the 2A03's voices. What their channels share is heard through those.
static void listen_on(console *c, outcome *result) {
    *result = (outcome){0};
    ct_apu_listener_end_frame(&c->apu, c->heard);
    ct_nes_listeners_end_frame(&c->chips);
    for (int frame = 0; frame <= FRAMES_AFTER; frame++) {
        if (frame)
            update(c);
        memcpy(result->heard[frame], c->heard, sizeof c->heard);
        for (int lane = 0; lane < c->image->expansion.count; lane++)
            if (!c->image->expansion.lanes[lane].group->kind->is_shared)
                result->heard[frame][CT_APU_VOICES + lane] = ct_nes_heard_cell(&c->chips, lane);
    }
}

static bool sound_alike(const ct_cell *a, const ct_cell *b, int voice) {
    if (voice == CT_DPCM)
        return (a->flags & CT_RESTART) == (b->flags & CT_RESTART);
    return a->level == b->level && (!a->level || a->pitch == b->pitch);
}

// In the call's own frame, only the notes that the call does not change are certain.
static bool goes_like(const outcome *got, const outcome *wanted, const outcome *other) {
    for (int frame = 0; frame <= FRAMES_AFTER; frame++) {
        for (int voice = 0; voice < (int)G_N_ELEMENTS(got->heard[0]); voice++) {
            if (voice >= CT_APU_CHANNELS && voice < CT_APU_VOICES)
                continue;
            const ct_cell *cell = &wanted->heard[frame][voice];
            bool is_certain = frame || (cell->flags && sound_alike(cell, &other->heard[0][voice], voice));
            if (is_certain && !sound_alike(&got->heard[frame][voice], cell, voice))
                return false;
        }
    }
    return true;
}

// These are documented to leave Y alone, and ct_mute X too.
static void assert_keeps_registers(const console *c, game_call k, int y) {
    static const char *const keep_y[] = {"ct_stop", "ct_pause", "ct_fade", "ct_mute", NULL};
    if (g_strv_contains(keep_y, k.routine))
        assert_int_equal(c->machine.cpu.y, y);
    if (g_str_equal(k.routine, "ct_mute"))
        assert_int_equal(c->machine.cpu.x, k.x);
}

// Leaves the console as it was.
static void interrupt_everywhere(console *c, game_call k) {
    const console start = *c;
    outcome before, after, got;
    call(c, "ct_play", UINT8_MAX); // is ignored, and so shows the Y that any call from this state is given
    int y = c->machine.cpu.y;
    *c = start;
    call(c, "ct_update", 0);
    call_x(c, k.routine, k.a, k.x);
    listen_on(c, &before);
    *c = start;
    call_x(c, k.routine, k.a, k.x);
    call(c, "ct_update", 0);
    listen_on(c, &after);
    *c = start;
    for (int steps = 1; call_interrupted(c, k.routine, k.a, k.x, steps); steps++) {
        assert_keeps_registers(c, k, y);
        listen_on(c, &got);
        if (!goes_like(&got, &before, &after) && !goes_like(&got, &after, &before))
            fail_msg("%s(%d, %d) goes wrong if an update comes after %d instructions", k.routine, k.a, k.x,
                     steps);
        *c = start;
    }
    *c = start;
}

// Returns the region.
static ct_region check_seed(guint32 seed, void (*build)(cartridge *game, guint32 seed), int calls) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_auto(cartridge) game;
    console c;
    print_message("seed %u\n", seed);
    build(&game, seed);
    ct_region region = count_regions(&game) > 1 ? CT_PAL : CT_NTSC;
    power_on(&c, &game, region, 0xFF);
    call(&c, "ct_play", 0);
    for (int count = 0; count < calls; count++) {
        for (int frames = roll(random, 2) * roll(random, 12); frames > 0; frames--)
            update(&c);
        game_call k = choose_call(random, &c);
        interrupt_everywhere(&c, k);
        call_x(&c, k.routine, k.a, k.x);
    }
    return region;
}

static void an_update_inside_a_call_loses_no_note_and_no_time(void **state) {
    (void)state;
    int at_50_hz = 0;
    FOR_EACH_SEED (seed, seed_count(12))
        at_50_hz += check_seed(seed, build_random_game, CALLS) == CT_PAL;
    assert_true(at_50_hz > 0);
}

static void nor_does_it_upset_an_expansion_chips_latch(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(CT_EXPANSION_CHIPS))
        check_seed(seed, build_random_chip_game, CALLS / 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_update_inside_a_call_loses_no_note_and_no_time),
                                       cmocka_unit_test(nor_does_it_upset_an_expansion_chips_latch)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
