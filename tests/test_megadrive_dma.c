// A Z80 that reads the 68000's bus as a DMA starts can corrupt memory. These are the ways to prevent that.
#include "megadrive_game.h"

#include <math.h>

enum { Z80 = 0xA00000, BUS_REQUEST = 0xA11100, LINE = CT_MD_LINE_CLOCKS, CYCLE = CT_MD_68000_CLOCKS };
enum { SAMPLE_CLOCKS = 2 * CT_MD_DAC_CLOCKS, NORMAL_SPEED = 256 };

static game loop;

typedef struct {
    md_console console;
    GByteArray *levels; // of the song's one pass
    int64_t samples, last_time, longest_gap;
} session;

static void hear(void *context, int64_t time, uint8_t value) {
    session *s = context;
    assert_int_equal(value, s->levels->data[s->samples++ % s->levels->len]);
    s->longest_gap = s->samples > 1 ? MAX(s->longest_gap, time - s->last_time) : 0;
    s->last_time = time;
}

static void call(session *s, const char *name) {
    md_call(&s->console, name, 0, 0);
}

static void wait_clocks(session *s, int64_t clocks) {
    ct_md_wait_until(&s->console.machine, ct_md_now(&s->console.machine) + clocks);
}

static void wait_for_blank(session *s) {
    int frame = ct_md_frame_clocks(s->console.machine.setup.region);
    wait_clocks(s, frame - ct_md_now(&s->console.machine) % frame);
}

static int64_t reads_so_far(session *s) {
    wait_clocks(s, 0);
    return s->console.machine.window_reads;
}

static void start(session *s, ct_region region, int speed) {
    *s = (session){.levels = levels_of(&loop, 0)};
    md_console_start(&s->console, loop.image,
                     (ct_md_setup){.region = region, MD_ROM_WAIT_CLOCKS, hear, .context = s});
    md_call(&s->console, "ct_asm_set_speed", speed, 0);
    call(s, "ct_asm_play");
    for (int frame = 0; frame < 4; frame++) {
        call(s, "ct_update");
        md_next_frame(&s->console);
    }
}

static void session_clear(session *s) {
    assert_null(s->console.machine.fault);
    md_console_clear(&s->console);
    g_byte_array_unref(s->levels);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(session, session_clear)

static void write_bus(session *s, uint32_t address, int bytes, uint32_t value) {
    s->console.machine.cpu.write(&s->console.machine.cpu, address, bytes, value);
}

static void halt_z80(session *s, int64_t clocks) {
    write_bus(s, BUS_REQUEST, 2, 0x100);
    wait_clocks(s, clocks);
    write_bus(s, BUS_REQUEST, 2, 0);
}

// As SGDK's Z80_setBusProtection does it.
static void set_flag(session *s, bool is_protected) {
    write_bus(s, BUS_REQUEST, 2, 0x100);
    write_bus(s, Z80 + md_symbol_value(loop.image, "z_bus_flag"), 1, is_protected);
    halt_z80(s, 100LL * CYCLE);
}

// Some of the DMAs outlast the ring, and some have a handler's own inside them.
static void the_z80_reads_nothing_between_the_calls(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, MAX(seed_count(6), 3)) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_auto(session) s;
        start(&s, seed % 2 ? CT_PAL : CT_NTSC, (int[]){NORMAL_SPEED, 77, 285}[seed % 3]);
        int waits = 0;
        for (int turn = 0; turn < 300; turn++) {
            wait_clocks(&s, g_rand_int_range(random, 0, 150 * LINE));
            int cycles = md_call(&s.console, "ct_begin_dma", 0, 0);
            waits += cycles > 300;
            assert_in_range(cycles, 1, seed % 3 == 1 ? 38000 : 11500); // 40 samples, with a low ring
            int64_t reads = reads_so_far(&s);
            if (turn % 3 == 0) {
                call(&s, "ct_begin_dma");
                call(&s, "ct_end_dma");
            }
            call(&s, "ct_update");
            wait_clocks(&s, g_rand_int_range(random, 0, (turn % 20 ? 30 : 900) * LINE));
            assert_int_equal(reads_so_far(&s), reads);
            call(&s, "ct_end_dma");
        }
        assert_in_range(waits, 30, 270);
        assert_true(s.samples > s.levels->len);
    }
}

// Returns the mean time between samples, under a DMA of so many clocks from the start of each blank.
static double period_under_dma(ct_region region, int clocks) {
    g_auto(session) s;
    start(&s, region, NORMAL_SPEED);
    int64_t first_time = s.last_time, first_sample = s.samples;
    for (int frame = 0; frame < 120; frame++) {
        wait_for_blank(&s);
        wait_clocks(&s, 100LL * CYCLE);
        if (clocks) {
            assert_in_range(md_call(&s.console, "ct_begin_dma", 0, 0), 1, 250);
            wait_clocks(&s, clocks + (frame == 100 ? 60 * LINE : 0));
            call(&s, "ct_end_dma");
        }
        call(&s, "ct_update");
    }
    assert_in_range(s.longest_gap, 1, 2 * SAMPLE_CLOCKS);
    return (double)(s.last_time - first_time) / (double)(s.samples - first_sample);
}

// The two holds would slow the song by 0.1% if they were not won back.
static void a_blank_full_of_dma_and_more_costs_no_time(void **state) {
    (void)state;
    for (int turn = 0; turn < 4; turn++) {
        ct_region region = turn % 2 ? CT_PAL : CT_NTSC;
        int clocks = turn < 2 ? CYCLE : ct_md_blank_clocks(region) + 15 * LINE;
        assert_true(fabs(period_under_dma(region, clocks) / period_under_dma(region, 0) - 1) < 0.00015);
    }
}

static void a_handlers_calls_leave_the_main_programs_hold_alone(void **state) {
    (void)state;
    g_auto(session) s;
    start(&s, CT_NTSC, NORMAL_SPEED);
    for (int turn = 0; turn < 200; turn++) {
        wait_clocks(&s, 101LL * LINE);
        md_call(&s.console, "ct_asm_set_speed", NORMAL_SPEED - turn % 2, 0);
        write_bus(&s, BUS_REQUEST, 2, 0x100);
        int64_t halted_at = s.console.machine.z80_time, samples = s.samples;
        call(&s, "ct_begin_dma");
        call(&s, "ct_end_dma");
        call(&s, "ct_update");
        wait_clocks(&s, 2LL * SAMPLE_CLOCKS);
        assert_true(s.console.machine.z80_held && s.samples == samples && s.last_time <= halted_at);
        write_bus(&s, BUS_REQUEST, 2, 0);
    }
    assert_true(s.samples > 3 * (int64_t)s.levels->len);
}

static void an_end_without_a_beginning_does_no_harm(void **state) {
    (void)state;
    g_auto(session) s;
    start(&s, CT_NTSC, NORMAL_SPEED);
    call(&s, "ct_end_dma");
    call(&s, "ct_begin_dma");
    call(&s, "ct_end_dma");
    int64_t reads = reads_so_far(&s);
    md_next_frame(&s.console);
    assert_true(reads_so_far(&s) > reads);
}

static void sgdks_flag_stops_the_reads_within_a_granule(void **state) {
    (void)state;
    g_auto(session) s;
    start(&s, CT_NTSC, NORMAL_SPEED);
    for (int turn = 0; turn < 300; turn++) {
        wait_clocks(&s, 170LL * LINE + 37LL * turn);
        int64_t reads = reads_so_far(&s);
        set_flag(&s, true);
        wait_clocks(&s, 26LL * SAMPLE_CLOCKS);
        assert_in_range(reads_so_far(&s) - reads, 0, md_granule_bytes(loop.image->mixer));
        reads = reads_so_far(&s);
        wait_clocks(&s, 20LL * LINE);
        assert_int_equal(reads_so_far(&s), reads);
        set_flag(&s, false);
        call(&s, "ct_update");
    }
    assert_true(s.samples > 3 * (int64_t)s.levels->len);
}

// SYS_doVBlankProcess halts the Z80 for its queue and for each pad, and DMA_doDma does at any time. Every
// sample is still played, and the song waits for no longer than the Z80 is halted.
static void the_song_plays_through_a_stock_sgdks_halts(void **state) {
    (void)state;
    enum { PAD_CLOCKS = 400 * CYCLE, FLAG_CLOCKS = 100 * CYCLE };
    FOR_EACH_SEED (seed, MAX(seed_count(6), 3)) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        ct_region region = seed % 2 ? CT_PAL : CT_NTSC;
        int most_clocks = (int[]){CYCLE, 6 * LINE, ct_md_blank_clocks(region)}[seed % 3];
        g_auto(session) s;
        start(&s, region, NORMAL_SPEED);
        s.console.machine.has_idle_blanks = true;
        int64_t first_time = s.last_time, first_sample = s.samples, halted = 0;
        for (int frame = 0; frame < 200; frame++) {
            int queue = g_rand_int_range(random, 0, most_clocks);
            int image = frame % 7 ? 0 : g_rand_int_range(random, 0, most_clocks);
            wait_for_blank(&s);
            wait_clocks(&s, 300LL * CYCLE);
            set_flag(&s, true);
            halt_z80(&s, queue);
            set_flag(&s, false);
            call(&s, "ct_update");
            for (int pad = 0; pad < 2; pad++) {
                wait_clocks(&s, SAMPLE_CLOCKS);
                halt_z80(&s, PAD_CLOCKS);
            }
            wait_clocks(&s, g_rand_int_range(random, SAMPLE_CLOCKS, 100 * LINE));
            halt_z80(&s, image);
            halted += queue + image + 2 * (PAD_CLOCKS + FLAG_CLOCKS);
        }
        wait_for_blank(&s);
        double playing = (double)(s.last_time - first_time - halted);
        assert_true(fabs(playing / (double)(s.samples - first_sample) / SAMPLE_CLOCKS - 1) < 0.001);
        assert_in_range(s.longest_gap, 1, MAX(most_clocks, PAD_CLOCKS) + 3 * SAMPLE_CLOCKS);
    }
}

static int set_up(void **state) {
    int status = enter_scratch_folder(state);
    write_music("a.wav", 0.3, 22050, 1);
    build_game(&loop, "pattern a \"a.wav\"\nsong Loop\ntop:\nplay a\njump top\n", CT_OUTPUT_ROM, "");
    return status;
}

static int tear_down(void **state) {
    game_clear(&loop);
    return leave_scratch_folder(state);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_z80_reads_nothing_between_the_calls),
        cmocka_unit_test(a_blank_full_of_dma_and_more_costs_no_time),
        cmocka_unit_test(a_handlers_calls_leave_the_main_programs_hold_alone),
        cmocka_unit_test(an_end_without_a_beginning_does_no_harm),
        cmocka_unit_test(sgdks_flag_stops_the_reads_within_a_granule),
        cmocka_unit_test(the_song_plays_through_a_stock_sgdks_halts),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
