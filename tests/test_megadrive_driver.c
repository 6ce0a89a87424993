// The driver's calls, as a game would make them.
#include "megadrive_game.h"

#include "consoles/megadrive/run/verify.h"

#include <math.h>

enum { NORMAL = 256 };

typedef struct {
    int64_t time;
    uint8_t value;
} sample;

typedef struct {
    md_console console;
    GArray *heard; // of sample
    int peak_cycles;
} session;

static void hear(void *heard, int64_t time, uint8_t value) {
    g_array_append_vals(heard, &(sample){time, value}, 1);
}

static void start(session *s, const game *g, int song, ct_region region, int wait_clocks) {
    *s = (session){.heard = g_array_new(false, false, sizeof(sample))};
    md_console_start(&s->console, g->image,
                     (ct_md_setup){.region = region, wait_clocks, hear, .context = s->heard});
    md_call(&s->console, "ct_asm_play", song, 0);
}

static void session_clear(session *s) {
    assert_null(s->console.machine.fault);
    assert_int_equal(s->console.machine.reads_in_blank, 0);
    md_console_clear(&s->console);
    g_array_unref(s->heard);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(session, session_clear)

static void call(session *s, const char *name, uint32_t argument) {
    md_call(&s->console, name, argument, 0);
}

// Returns the samples of the last frame.
static int run(session *s, int frames) {
    guint before = 0;
    for (int frame = 0; frame < frames; frame++) {
        before = s->heard->len;
        int cycles = md_call(&s->console, "ct_update", 0, 0);
        s->peak_cycles = MAX(s->peak_cycles, cycles);
        md_next_frame(&s->console);
    }
    return (int)(s->heard->len - before);
}

static sample *heard_at(const session *s, guint number) {
    return &g_array_index(s->heard, sample, number);
}

// The song is the one that loops from its start.
static void assert_heard_whole(const session *s, const game *g, int song) {
    g_autoptr(GByteArray) levels = levels_of(g, song);
    assert_true(s->heard->len > 0);
    for (guint i = 0; i < s->heard->len; i++)
        assert_int_equal(heard_at(s, i)->value, levels->data[i % levels->len]);
}

static int loudness(const session *s, int samples) {
    int most = 0;
    for (guint i = s->heard->len - samples; i < s->heard->len; i++)
        most = MAX(most, abs(heard_at(s, i)->value - CT_SILENT_LEVEL));
    return most;
}

static const char LOOP[] = "pattern a \"a.wav\"\nsong Loop\ntop:\nplay a\njump top\n";

// The first song ends just short of a page, so that the second has short clips on both sides of its edge.
static void build_across_a_page(game *g) {
    g_autofree char *filler = g_malloc0(MD_PAGE_STRIDE - 6000);
    memset(filler, 0x88, MD_PAGE_STRIDE - 6001);
    assert_true(g_file_set_contents("filler.dpcm", filler, MD_PAGE_STRIDE - 6000, NULL));
    write_music("long.wav", 3.2, 26634, 2);
    build_game(g,
               "song Filler \"filler.dpcm\"\npattern a \"long.wav\" time=0-0.078\npattern b \"long.wav\" "
               "time=3.1-3.178\n"
               "pattern c \"long.wav\" time=0.2-0.7\npattern d \"long.wav\" time=0.6-3.1\n"
               "song Test\ntop:\nplay a b a c b b a c a d\njump top\n",
               CT_OUTPUT_ROM, "slots=4,7 rate=26634");
}

// A new volume is taken up once, in the blank that ends the frame; at a low speed, just after it. `volumes`
// has the one that was last heard, and those of the last two updates.
static void check_frame(const session *s, const GByteArray *levels, guint from, int volumes[3],
                        double longest_clocks) {
    for (guint i = from; i < s->heard->len; i++) {
        int level = levels->data[i % levels->len];
        for (int newer = 1; newer < 3; newer++)
            if (heard_at(s, i)->value != md_attenuate(s->console.image, level, volumes[0]))
                volumes[0] = volumes[1] = volumes[newer];
        assert_int_equal(heard_at(s, i)->value, md_attenuate(s->console.image, level, volumes[0]));
        assert_true(!i || (double)(heard_at(s, i)->time - heard_at(s, i - 1)->time) <= longest_clocks);
    }
}

static double period_clocks(int speed) {
    return CLAMP(2.0 * CT_MD_DAC_CLOCKS * NORMAL / speed, 120.5 * CT_MD_Z80_CLOCKS, 448 * CT_MD_Z80_CLOCKS);
}

static void play_at_random(const game *g, guint32 seed) {
    static const int speeds[][2] = {{60, 300}, {270, 400}, {1, 90}, {250, 262}};
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GByteArray) levels = levels_of(g, 1);
    g_auto(session) s;
    ct_region region = seed % 2 ? CT_PAL : CT_NTSC;
    start(&s, g, 1, region, (int[]){MD_ROM_WAIT_CLOCKS, 50, 0}[seed % 3]);
    const int *range = speeds[seed / 2 % G_N_ELEMENTS(speeds)];
    int volumes[3] = {0}, speed = NORMAL, earlier = NORMAL;
    for (int frame = 0; s.heard->len < 3 * levels->len / 2; frame++) {
        guint from = s.heard->len;
        int before = MIN(speed, earlier);
        earlier = speed;
        if (frame % 2)
            ct_md_wait_until(&s.console.machine, ct_md_now(&s.console.machine) +
                                                     g_rand_int_range(random, 0, 200 * CT_MD_LINE_CLOCKS));
        call(&s, "ct_asm_set_volume", volumes[2] = g_rand_int_range(random, 0, MD_MUTE + 1));
        call(&s, "ct_asm_set_speed", speed = g_rand_int_range(random, range[0], range[1]));
        call(&s, "ct_asm_set_intensity", frame % 3);
        assert_true(run(&s, 1) || frame < 3);
        check_frame(&s, levels, from, volumes, 2 * period_clocks(MIN(before, speed)));
        volumes[0] = volumes[1];
        volumes[1] = volumes[2];
    }
    assert_in_range(s.peak_cycles, 1, ct_track_costs(&g->build.costs, 1)->bound_cycles);
}

static void no_sample_is_lost_with_a_new_volume_and_speed_in_every_frame(void **state) {
    (void)state;
    g_auto(game) g;
    build_across_a_page(&g);
    assert_int_equal(g.build.costs.sample_banks, 2);
    FOR_EACH_SEED (seed, seed_count(8))
        play_at_random(&g, seed);
}

// Returns the mean time between samples, with no calls to disturb it.
static double steady_period(session *s, int *uneven) {
    run(s, 4);
    for (int frame = 0; frame < 4; frame++) // wins back the time of those updates
        md_next_frame(&s->console);
    guint from = s->heard->len;
    for (int frame = 0; frame < 30; frame++)
        md_next_frame(&s->console);
    guint count = (s->heard->len - from) / 8 * 8;
    double period = (double)(heard_at(s, from + count - 1)->time - heard_at(s, from - 1)->time) / count;
    *uneven = 0;
    for (guint i = from; i < from + count; i++)
        *uneven +=
            fabs((double)(heard_at(s, i)->time - heard_at(s, i - 1)->time) - period) > 24 * CT_MD_Z80_CLOCKS;
    return period;
}

static void every_speed_has_its_period(void **state) {
    (void)state;
    g_auto(game) g;
    build_game(&g, LOOP, CT_OUTPUT_ROM, "");
    for (int speed = 80, uneven = 0; speed <= 268; speed += speed < 240 ? 16 : 4) {
        g_auto(session) s;
        start(&s, &g, 0, CT_NTSC, speed % 8 ? 0 : MD_ROM_WAIT_CLOCKS);
        call(&s, "ct_asm_set_speed", speed);
        double tolerance = speed < 128 ? 0.0002 : 0.00005; // so few pairs leave little time for the fraction
        assert_true(fabs(steady_period(&s, &uneven) / period_clocks(speed) - 1) < tolerance);
        assert_in_range(uneven, 0, 6 * 30); // the interrupt, and the samples that put the time right
    }
}

static void a_pause_holds_the_place(void **state) {
    (void)state;
    g_auto(game) g;
    build_game(&g, LOOP, CT_OUTPUT_ROM, "rate=13317");
    g_auto(session) s;
    start(&s, &g, 0, CT_NTSC, MD_ROM_WAIT_CLOCKS);
    for (int frames = 3; frames < 20; frames++) {
        assert_true(run(&s, frames));
        call(&s, "ct_pause", 0);
        assert_false(run(&s, frames));
        assert_true(md_is_playing(&s.console));
        call(&s, "ct_resume", 0);
    }
    assert_heard_whole(&s, &g, 0);
}

static void a_song_can_be_stopped_or_restarted_at_any_moment(void **state) {
    (void)state;
    g_auto(game) g;
    build_game(
        &g, "song Other \"a.wav\"\npattern b \"a.wav\" time=0.3-0.38\nsong Short\ntop:\nplay b\njump top\n",
        CT_OUTPUT_ROM, "slots=6,7");
    g_auto(session) s;
    start(&s, &g, 1, CT_NTSC, MD_ROM_WAIT_CLOCKS);
    for (int turn = 0; turn < 60; turn++) {
        ct_md_wait_until(&s.console.machine, ct_md_now(&s.console.machine) + 14983LL * turn);
        call(&s, turn % 3 ? "ct_asm_play" : "ct_stop", 0);
        assert_int_equal(md_is_playing(&s.console), turn % 3 > 0);
        if (turn % 4 == 0)
            assert_int_equal(run(&s, 4) > 0, turn % 3 > 0);
        call(&s, "ct_asm_play", 1);
        call(&s, "ct_asm_play", 2);
        if (turn % 2)
            call(&s, "ct_restart", 0);
        ct_md_wait_until(&s.console.machine, ct_md_now(&s.console.machine) + 8LL * CT_MD_LINE_CLOCKS * 3);
        g_array_set_size(s.heard, 0);
        run(&s, 5 + turn % 7);
        assert_heard_whole(&s, &g, 1);
    }
}

static void fades_and_revs_end_in_a_pause_and_come_back(void **state) {
    (void)state;
    g_auto(game) g;
    build_game(&g, LOOP, CT_OUTPUT_ROM, "");
    g_auto(session) s;
    start(&s, &g, 0, CT_NTSC, MD_ROM_WAIT_CLOCKS);
    call(&s, "ct_asm_fade_out", 32);
    assert_in_range(loudness(&s, run(&s, 8)), 35, 65);
    assert_in_range(loudness(&s, run(&s, 16)), 1, 4);
    assert_false(run(&s, 10));
    call(&s, "ct_asm_fade_in", 32);
    assert_in_range(loudness(&s, run(&s, 8)), 1, 4);
    assert_in_range(loudness(&s, run(&s, 26)), 110, 127);
    call(&s, "ct_asm_rev_down", 40);
    assert_in_range(run(&s, 20), 280, 300);
    assert_false(run(&s, 22));
    call(&s, "ct_asm_rev_up", 40);
    assert_in_range(run(&s, 20), 280, 300);
    assert_in_range(run(&s, 22), 443, 446);
}

static void envelopes_loop_or_hold(void **state) {
    (void)state;
    g_auto(game) g;
    build_game(&g, LOOP, CT_OUTPUT_ROM, "");
    g_auto(session) s;
    start(&s, &g, 0, CT_NTSC, MD_ROM_WAIT_CLOCKS);
    run(&s, 3);
    memcpy(s.console.machine.ram + 0x200, (int8_t[]){-64, 0, INT8_MIN, 1, 4, INT8_MIN + 1}, 6);
    call(&s, "ct_asm_set_speed_envelope", CT_MD_RAM + 0x200);
    call(&s, "ct_asm_set_volume_envelope", CT_MD_RAM + 0x203);
    run(&s, 2);
    // A speed is taken up shortly before the blank, so most of each frame has the update before's.
    for (int pass = 0; pass < 4; pass++) {
        assert_in_range(run(&s, 1), 415, 427);
        assert_in_range(run(&s, 1), 350, 362);
    }
    assert_in_range(loudness(&s, 400), 27, 32);
    call(&s, "ct_asm_set_speed_envelope", 0);
    call(&s, "ct_asm_set_volume_envelope", 0);
    assert_in_range(run(&s, 3), 443, 446);
    assert_in_range(loudness(&s, 400), 110, 127);
}

// However long the game holds the Z80 or stays away, the song only waits.
static void locks_and_lapses_lose_no_sample(void **state) {
    (void)state;
    g_auto(game) g;
    build_game(&g, LOOP, CT_OUTPUT_ROM, "pal=on");
    g_auto(session) s;
    start(&s, &g, 0, CT_PAL, MD_ROM_WAIT_CLOCKS);
    ct_md_machine *machine = &s.console.machine;
    for (int frame = 0; frame < 200; frame++) {
        assert_true(frame > 25 || !machine->reads_in_blank);
        call(&s, "ct_lock", 0);
        machine->ym_register = 0x28;
        call(&s, "ct_update", 0);
        assert_true(machine->z80_held);
        ct_md_wait_until(machine, ct_md_now(machine) + (int64_t)frame * CT_MD_LINE_CLOCKS);
        call(&s, "ct_unlock", 0);
        run(&s, 1);
    }
    for (int frame = 0; frame < 150; frame++)
        md_next_frame(&s.console);
    assert_true(run(&s, 12));
    assert_heard_whole(&s, &g, 0);
    machine->reads_in_blank = 0;
}

static void the_reported_peak_holds_for_any_calls(void **state) {
    (void)state;
    static const char *const scores[] = {"song Jingle \"a.wav\"\n",
                                         "pattern a \"a.wav\" time=0-0.1\nsong S\nentry top:\nchoose {\n1: "
                                         "play a\n1: play a a\n}\njump top\n"};
    static const char *const steering[] = {"ct_asm_seed", "ct_asm_set_intensity", "ct_asm_go_to"};
    static const char *const ramps[] = {"ct_asm_fade_in", "ct_asm_fade_out", "ct_asm_rev_up",
                                        "ct_asm_rev_down"};
    FOR_EACH_SEED (seed, MAX(seed_count(4), 2)) {
        g_auto(game) g;
        build_game(&g, scores[seed % 2], CT_OUTPUT_ROM, seed % 4 < 2 ? "" : "slots=6,7");
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_auto(session) s;
        start(&s, &g, 0, seed % 3 ? CT_NTSC : CT_PAL, MD_ROM_WAIT_CLOCKS);
        call(&s, "ct_asm_set_volume_envelope", md_symbol_value(g.image, "ct_tremolo"));
        call(&s, "ct_asm_set_speed_envelope", md_symbol_value(g.image, "ct_vibrato"));
        for (int frame = 0; frame < 600; frame++) {
            if (frame % 23 == 0)
                call(&s, "ct_restart", 0);
            call(&s, steering[g_rand_int_range(random, 0, G_N_ELEMENTS(steering))], g_rand_boolean(random));
            for (int ramp = 0; ramp < 2; ramp++)
                call(&s, ramps[g_rand_int_range(random, 0, G_N_ELEMENTS(ramps))],
                     g_rand_int_range(random, 1, 30));
            run(&s, 1);
        }
        assert_in_range(s.peak_cycles, ct_worst_cycles(&g.build.costs) * 8 / 10,
                        ct_worst_cycles(&g.build.costs));
    }
}

static void a_wrong_byte_fails_the_verification(void **state) {
    (void)state;
    g_auto(game) g;
    build_game(&g, LOOP, CT_OUTPUT_ROM, "");
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    ((uint8_t *)g_bytes_get_data(g.image->rom, NULL))[g.image->stream_bytes.to - 1] ^= 1;
    assert_false(md_verify_songs(g.image, &g.build.costs, &(md_hearing){0}, &diags));
    g_autofree char *messages = messages_of(&diags);
    assert_contains(messages, "internal error: the driver plays another sample");
}

static int set_up(void **state) {
    int status = enter_scratch_folder(state);
    write_music("a.wav", 0.9, 22050, 1);
    return status;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_sample_is_lost_with_a_new_volume_and_speed_in_every_frame),
        cmocka_unit_test(every_speed_has_its_period),
        cmocka_unit_test(a_pause_holds_the_place),
        cmocka_unit_test(a_song_can_be_stopped_or_restarted_at_any_moment),
        cmocka_unit_test(fades_and_revs_end_in_a_pause_and_come_back),
        cmocka_unit_test(envelopes_loop_or_hold),
        cmocka_unit_test(locks_and_lapses_lose_no_sample),
        cmocka_unit_test(the_reported_peak_holds_for_any_calls),
        cmocka_unit_test(a_wrong_byte_fails_the_verification),
    };
    return cmocka_run_group_tests(tests, set_up, leave_scratch_folder);
}
