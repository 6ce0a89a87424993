// What other drivers do to the 2A03 within a note, and what the hardware times, played on the built driver.
#include "console.h"
#include "nes_logs.h"

#include "chips/apu/synth.h"
#include "formats/tune/write/writer.h"

// The driver on a console whose chip is the synthesiser, which shares no code with the compiler's listener.
typedef struct {
    console console;
    ct_apu_synth chip;
    int frame_cycles;
    int writes[CT_APU_REGISTERS]; // since the power came on
} bench;

static void on_sound(void *context, int address, uint8_t value) {
    bench *b = context;
    b->writes[address - CT_APU_BASE]++;
    ct_apu_chip.synth->write(&b->chip.base, address, value);
}

static void start_bench(bench *b, const cartridge *game, ct_region region) {
    *b = (bench){.frame_cycles = (int)(ct_apu_video_frame_us(region) / 1e6 * ct_apu_clock_hz(region))};
    power_on(&b->console, game, region, 0xA5);
    b->chip.base = (ct_synth){region,
                              {ct_nes_machine_read, &b->console.machine},
                              .sides = 1,
                              .samples = g_array_new(false, false, sizeof(float))};
    ct_apu_chip.synth->init(&b->chip.base);
    b->console.machine.on_sound = on_sound;
    b->console.machine.context = b;
    call(&b->console, "ct_init", (int)region);
}

static void clear_bench(bench *b) {
    g_array_unref(b->chip.base.samples);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(bench, clear_bench)

static void run_frames(bench *b, int frames) {
    while (frames--) {
        call(&b->console, "ct_update", 0);
        ct_apu_chip.synth->run(&b->chip.base, b->frame_cycles);
        g_array_set_size(b->chip.base.samples, 0);
    }
}

static void add_case(cartridge *game, const char *name, ct_import_options options) {
    g_autofree char *messages = import_case(&game->soundtrack, name, options);
    assert_string_equal(messages, "");
}

static void build_cleanly(cartridge *game, ct_build_options options) {
    g_autofree char *messages = try_build(&game->build, &game->soundtrack, &options);
    assert_string_equal(messages, "");
}

static void build_case(cartridge *game, const char *name, ct_build_options options) {
    cartridge_load(game, NULL, NULL);
    add_case(game, name, (ct_import_options){0});
    assert_survives_as_score(&game->soundtrack);
    build_cleanly(game, options);
}

static void build_script(cartridge *game, const char *script) {
    *game = (cartridge){0};
    g_autofree char *messages = import_vgm_script(&game->soundtrack, script);
    assert_string_equal(messages, "");
    assert_survives_as_score(&game->soundtrack);
    build_cleanly(game, (ct_build_options){0});
}

// ---- Vibrato ----

// The case's period is $0FE and $102 in turn, for four frames each.
static void expect_smooth_vibrato(const cartridge *game, ct_region region, int song) {
    g_auto(bench) b;
    start_bench(&b, game, region);
    call(&b.console, "ct_play", song);
    run_frames(&b, 2);
    int restarts = b.writes[3], crossings = 0;
    for (int frame = 0, last = b.chip.tones[CT_PULSE1].period; frame < 240; frame++) {
        run_frames(&b, 1);
        int period = b.chip.tones[CT_PULSE1].period;
        assert_in_range(period, 0xFB, 0x102);
        crossings += period >> 8 != last >> 8;
        last = period;
    }
    assert_int_equal(b.writes[3], restarts);
    assert_true(crossings >= 59);
}

static void a_smooth_vibrato_has_no_clicks(void **state) {
    (void)state;
    static const ct_build_options OPTIONS[] = {{.goal = CT_BALANCED},
                                               {.goal = CT_FOR_SIZE},
                                               {.goal = CT_FOR_SPEED},
                                               {.extras = CT_WITH_VOLUME},
                                               {.output = CT_OUTPUT_FOLDER, .bank_bytes = CT_MIN_BANK_BYTES}};
    for (size_t i = 0; i < G_N_ELEMENTS(OPTIONS); i++) {
        g_auto(cartridge) game;
        build_case(&game, "nes/smooth-vibrato.nsf", OPTIONS[i]);
        expect_smooth_vibrato(&game, CT_NTSC, 0);
    }
    g_auto(cartridge) game;
    build_case(&game, "nes/smooth-vibrato.nsf", (ct_build_options){.region_choice = CT_REGION_AT_RUN_TIME});
    expect_smooth_vibrato(&game, CT_DENDY, 0);
}

static void a_trackers_vibrato_keeps_its_clicks_beside_a_smooth_one(void **state) {
    (void)state;
    g_autofree char *module = module_text("", 250, CT_PULSE1, "A-3 00 F 488");
    g_auto(cartridge) game;
    cartridge_load(&game, module, module);
    add_case(&game, "nes/smooth-vibrato.nsf", (ct_import_options){0});
    build_cleanly(&game, (ct_build_options){0});
    expect_smooth_vibrato(&game, CT_NTSC, 1);
    g_auto(bench) b;
    start_bench(&b, &game, CT_NTSC);
    call(&b.console, "ct_play", 0);
    run_frames(&b, 80);
    assert_true(b.writes[3] >= 20);
    assert_int_equal(b.writes[0x17], 1);
}

// ---- Sweeps ----

static void a_sweep_starts_and_is_retuned_within_a_note(void **state) {
    (void)state;
    g_auto(cartridge) game;
    build_case(&game, "nes/sweep-in-a-note.vgm", (ct_build_options){0});
    g_auto(bench) b;
    start_bench(&b, &game, CT_NTSC);
    call(&b.console, "ct_play", 0);
    run_frames(&b, 10);
    int restarts = b.writes[3], sweeps = b.writes[1];
    for (int frame = 10; frame < 50; frame++) {
        run_frames(&b, 1);
        assert_int_equal(b.chip.tones[CT_PULSE1].registers[1], 0xC6);
        assert_int_equal(b.chip.tones[CT_PULSE1].registers[2], 0xE0 - (frame - 10));
    }
    assert_int_equal(b.writes[1], sweeps + 1);
    run_frames(&b, 10);
    assert_int_equal(b.chip.tones[CT_PULSE1].period, 0x80);
    assert_int_equal(b.writes[3], restarts);
}

static void a_note_goes_on_where_a_sweep_has_left_it(void **state) {
    (void)state;
    g_auto(cartridge) game;
    build_script(&game, "00=BF 01=85 02=C0 03=00 +7350 01=08 +3675 00=B0 +3675 00=B8 +3675 02=10 +3675 66");
    g_auto(bench) b;
    start_bench(&b, &game, CT_NTSC);
    call(&b.console, "ct_play", 0);
    run_frames(&b, 11);
    int left = b.chip.tones[CT_PULSE1].period, restarts = b.writes[3];
    assert_in_range(left, 0x140, 0x180); // 20 steps of 1/32 from $C0
    run_frames(&b, 14);
    assert_int_equal(b.chip.tones[CT_PULSE1].registers[0], 0xB8);
    assert_int_equal(b.chip.tones[CT_PULSE1].period, left);
    run_frames(&b, 1);
    assert_int_equal(b.chip.tones[CT_PULSE1].period, 0x110);
    assert_int_equal(b.writes[3], restarts);
}

static void the_same_low_byte_is_written_again(void **state) {
    (void)state;
    g_auto(cartridge) game;
    build_script(&game, "00=BF 01=85 02=40 03=00 +3675 02=40 +3675 02=40 +3675 66");
    g_auto(bench) b;
    start_bench(&b, &game, CT_NTSC);
    call(&b.console, "ct_play", 0);
    run_frames(&b, 14);
    assert_int_equal(b.writes[2], 3);
}

static void the_hardware_takes_the_noise_over_without_a_restart(void **state) {
    (void)state;
    g_autoptr(GByteArray) vgm = random_nes_vgm(111, 100);
    g_auto(cartridge) game;
    cartridge_load(&game, NULL, NULL);
    import_bytes(&game.soundtrack, vgm->data, vgm->len, (ct_import_options){0});
    build_for(&game.build, &game.soundtrack, CT_BALANCED);
}

// ---- Samples ----

static void a_sample_changes_its_rate_while_it_plays(void **state) {
    (void)state;
    for (int as_effect = 0; as_effect <= 1; as_effect++) {
        g_auto(cartridge) game;
        cartridge_load(&game, NULL, NULL);
        add_case(&game, "nes/sample-rate-change.vgm", (ct_import_options){.as_effects = as_effect});
        assert_survives_as_score(&game.soundtrack);
        build_cleanly(&game, (ct_build_options){0});
        g_auto(bench) b;
        start_bench(&b, &game, CT_NTSC);
        call(&b.console, as_effect ? "ct_play_effect" : "ct_play", 0);
        run_frames(&b, 6);
        assert_int_equal(b.chip.dpcm.registers[0], 0x08);
        run_frames(&b, 1);
        assert_int_equal(b.chip.dpcm.registers[0], 0x0F);
        // Six frames at 190 cycles a bit and one at 54 have taken 186 of its 1025 bytes.
        assert_in_range(b.chip.dpcm.bytes_left, 836, 842);
        run_frames(&b, 12);
        assert_in_range(b.chip.dpcm.bytes_left, 1, 20);
    }
}

#define TWO_SAMPLES "67 66 C2 04 00 00 00 00 C0 11 11 67 66 C2 04 00 00 00 40 C0 22 22 "

static void a_sample_goes_on_to_the_loop_that_the_registers_name(void **state) {
    (void)state;
    g_auto(cartridge) game;
    build_script(&game, TWO_SAMPLES "10=4F 12=00 13=0D 15=1F 12=01 13=04 +7350 66");
    g_auto(bench) b;
    start_bench(&b, &game, CT_NTSC);
    call(&b.console, "ct_play", 0);
    for (int frame = 0; frame < 10; frame++) {
        run_frames(&b, 1);
        // 209 bytes last for three frames.
        assert_int_equal(b.chip.dpcm.registers[3], frame < 3 ? 0x0D : 0x04);
        assert_true(b.chip.dpcm.bytes_left > 0);
    }
}

static void a_sample_that_is_never_heard_is_left_out(void **state) {
    (void)state;
    g_auto(cartridge) game, reset;
    build_case(&game, "nes/reset-then-sample.vgm", (ct_build_options){0});
    assert_int_equal(game.build.costs.sample_bytes, 257);
    build_script(&reset, "15=1F 00=BF 02=FD 03=00 +7350 66");
    assert_int_equal(reset.build.costs.sample_bytes, 0);
    // One that has been given a rate is the composer's own.
    g_auto(cartridge) meant;
    build_script(&meant, "10=0F 15=1F 00=BF 02=FD 03=00 +7350 66");
    assert_int_equal(meant.build.costs.sample_bytes, 1);
}

static void a_second_chips_samples_stay_its_own(void **state) {
    (void)state;
    g_auto(cartridge) game;
    cartridge_load(&game, NULL, NULL);
    add_case(&game, "nes/two-chips.vgm", (ct_import_options){.drop_expansion = "all"});
    assert_int_equal(game.soundtrack.samples->len, 1);
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(game.soundtrack.samples->pdata[0], &size);
    assert_int_equal(size, 65);
    for (size_t i = 0; i < size; i++)
        assert_int_equal(bytes[i], 0x0F);
}

// ---- What the hardware times ----

static bool is_sounding(const ct_apu_synth *chip, int voice) {
    const ct_apu_tone *tone = &chip->tones[voice];
    if (voice == CT_TRIANGLE)
        return tone->length && chip->linear_counter;
    return tone->length &&
           (tone->registers[0] & CT_APU_CONSTANT_VOLUME ? tone->registers[0] & 15 : tone->envelope);
}

static int note_milliseconds(const cartridge *game, ct_region region, int song, int voice) {
    enum { SLICES = 8 };
    g_auto(bench) b;
    start_bench(&b, game, region);
    call(&b.console, "ct_play", song);
    int slices = 0;
    for (int frame = 0; frame < 60; frame++) {
        call(&b.console, "ct_update", 0);
        for (int slice = 0; slice < SLICES; slice++) {
            ct_apu_chip.synth->run(&b.chip.base, b.frame_cycles / SLICES);
            slices += is_sounding(&b.chip, voice);
        }
    }
    return slices * ct_apu_video_frame_us(region) / SLICES / 1000;
}

static void notes_that_the_hardware_times_last_as_long_in_every_region(void **state) {
    (void)state;
    for (ct_region region = 0; region < CT_REGIONS; region++) {
        g_auto(cartridge) game;
        build_case(&game, "nes/hardware-lengths.tune",
                   (ct_build_options){.region_choice = CT_REGION_GIVEN, .region = region});
        assert_in_range(note_milliseconds(&game, region, 0, CT_PULSE1), 485, 515);
        // On PAL, the nearest decays take 0.600 and 0.675 seconds.
        assert_in_range(note_milliseconds(&game, region, 1, CT_PULSE1), 595, 635);
        assert_in_range(note_milliseconds(&game, region, 2, CT_TRIANGLE), 240, 260);
    }
}

// On a Dendy the counter has NTSC's speed, unless the driver clocks it once a frame.
static void a_sweep_keeps_its_slope_in_every_region(void **state) {
    (void)state;
    static const char *const SCORES[] = {
        "tune 1\nsong A\nrows | pulse1\n90t | A-3 sweep=down:5:4\n",
        "tune 1\nsong A\ncounter steps=5 clock=never\nrows | pulse1\n90t clocks=1 | A-3 sweep=down:5:4\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(SCORES); i++) {
        for (ct_region region = 0; region < CT_REGIONS; region++) {
            g_auto(cartridge) game;
            cartridge_build(&game, SCORES[i], NULL,
                            (ct_build_options){.region_choice = CT_REGION_GIVEN, .region = region});
            g_auto(bench) b;
            start_bench(&b, &game, region);
            call(&b.console, "ct_play", 0);
            run_frames(&b, ct_region_rate_hz(region));
            // 20 steps of about 1/16 from a period of 253; 17 would reach 695.
            assert_in_range(b.chip.tones[CT_PULSE1].period * 1789773LL / ct_apu_clock_hz(region), 770, 890);
        }
    }
}

#define FIVE_STEP_SONG "tune 1\nsong Slow\ncounter steps=5 clock=notes\nrows | pulse1\n90t "

static void each_track_keeps_its_frame_counter(void **state) {
    (void)state;
    g_auto(cartridge) game;
    cartridge_load(&game, FIVE_STEP_SONG "clocks=1 | A-4 decay=9\n", NULL);
    add_case(&game, "nes/hardware-lengths.tune", (ct_import_options){0});
    add_case(&game, "nes/sweep-effect.tune", (ct_import_options){.as_effects = true});
    build_cleanly(&game, (ct_build_options){.output = CT_OUTPUT_FOLDER});
    g_auto(bench) b;
    start_bench(&b, &game, CT_NTSC);
    static const struct {
        const char *routine;
        int track;
        bool five_steps;
    } CALLS[] = {{"ct_play", 0, true}, {"ct_play_effect", 0, true}, {"ct_play", 1, false},
                 {"ct_play", 0, true}, {"ct_stop", 0, true},        {"ct_play_effect", 0, false}};
    for (size_t i = 0; i < G_N_ELEMENTS(CALLS); i++) {
        call_x(&b.console, CALLS[i].routine, CALLS[i].track, 0);
        run_frames(&b, 3);
        assert_int_equal(b.chip.five_steps, CALLS[i].five_steps);
    }
}

static void two_modes_that_are_heard_at_once_get_a_warning(void **state) {
    (void)state;
    g_auto(cartridge) game;
    cartridge_load(&game, FIVE_STEP_SONG "| A-4 decay=9\n", NULL);
    add_case(&game, "nes/sweep-effect.tune", (ct_import_options){.as_effects = true});
    g_autofree char *messages = try_build(&game.build, &game.soundtrack, &(ct_build_options){0});
    assert_contains(messages,
                    "warning: effect \"Laser\", line 5: over song \"Slow\", its hardware envelopes");
}

// ---- Rates ----

static void a_dendys_own_rate_is_read_back_from_an_nsf(void **state) {
    (void)state;
    g_auto(cartridge) game, again;
    build_case(&game, "nes/dendy-60hz.vgm", (ct_build_options){.output = CT_OUTPUT_MUSIC_FILE});
    size_t size = 0;
    const uint8_t *nsf = g_bytes_get_data(game.build.file, &size);
    assert_non_null(g_strrstr_len((const char *)nsf + size - 18, 4, "RATE"));
    cartridge_load(&again, NULL, NULL);
    import_bytes(&again.soundtrack, nsf, size, (ct_import_options){0});
    assert_int_equal(again.soundtrack.region, CT_DENDY);
    assert_int_equal(again.soundtrack.rate_hz, 60);
    assert_int_equal(ct_timeline_loop_frames(&ct_soundtrack_song(&again.soundtrack, 0)->timeline), 120);
}

static double pass_seconds(const ct_soundtrack *soundtrack) {
    int frames = ct_timeline_loop_frames(&ct_soundtrack_song(soundtrack, 0)->timeline);
    return frames * ct_nes_target.frame_seconds(soundtrack);
}

// The case's 256 ticks last 8.40 seconds.
static void a_rate_that_is_no_whole_number_is_kept(void **state) {
    (void)state;
    g_auto(cartridge) nsf, again, scored, rom;
    build_case(&nsf, "nes/rate-30.49hz.nsf", (ct_build_options){.output = CT_OUTPUT_MUSIC_FILE});
    assert_int_equal(lround(100 * pass_seconds(&nsf.soundtrack)), 840);
    cartridge_load(&again, NULL, NULL);
    import_bytes(&again.soundtrack, g_bytes_get_data(nsf.build.file, NULL), g_bytes_get_size(nsf.build.file),
                 (ct_import_options){0});
    assert_int_equal(ct_apu_frame_us(&again.soundtrack), 32800);
    g_autoptr(GBytes) score = ct_write_tune(&nsf.soundtrack);
    cartridge_load(&scored, NULL, NULL);
    import_bytes(&scored.soundtrack, g_bytes_get_data(score, NULL), g_bytes_get_size(score),
                 (ct_import_options){0});
    assert_int_equal(ct_apu_frame_us(&scored.soundtrack), 32800);
    cartridge_load(&rom, NULL, NULL);
    add_case(&rom, "nes/rate-30.49hz.nsf", (ct_import_options){0});
    build_with(&rom.build, &rom.soundtrack, &(ct_build_options){.output = CT_OUTPUT_FOLDER});
    assert_in_range(lround(100 * pass_seconds(&rom.soundtrack)), 838, 842);
}

static void a_log_with_another_clock_is_retuned(void **state) {
    (void)state;
    g_autoptr(GByteArray) vgm =
        add_to_vgm(new_nes_vgm(), "00=BF 01=08 02=FF 03=01 0C=3F 0E=04 0F=00 +7350 66");
    set_vgm_field(vgm, 0x84, 2 * 1789773);
    g_auto(cartridge) game;
    cartridge_load(&game, NULL, NULL);
    import_bytes(&game.soundtrack, vgm->data, vgm->len, (ct_import_options){0});
    const ct_timeline *timeline = &ct_soundtrack_song(&game.soundtrack, 0)->timeline;
    assert_int_equal(ct_timeline_cell(timeline, 0, CT_PULSE1)->pitch, 0xFF);
    assert_int_equal(ct_timeline_cell(timeline, 0, CT_NOISE)->pitch, 3);
}

static void a_long_wait_before_the_jump_has_a_low_peak(void **state) {
    (void)state;
    g_auto(cartridge) game;
    build_case(&game, "nes/long-gap.txt", (ct_build_options){.output = CT_OUTPUT_MUSIC_FILE});
    assert_in_range(ct_worst_cycles(&game.build.costs), 1, 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_smooth_vibrato_has_no_clicks),
        cmocka_unit_test(a_trackers_vibrato_keeps_its_clicks_beside_a_smooth_one),
        cmocka_unit_test(a_sweep_starts_and_is_retuned_within_a_note),
        cmocka_unit_test(a_note_goes_on_where_a_sweep_has_left_it),
        cmocka_unit_test(the_same_low_byte_is_written_again),
        cmocka_unit_test(the_hardware_takes_the_noise_over_without_a_restart),
        cmocka_unit_test(a_sample_changes_its_rate_while_it_plays),
        cmocka_unit_test(a_sample_goes_on_to_the_loop_that_the_registers_name),
        cmocka_unit_test(a_sample_that_is_never_heard_is_left_out),
        cmocka_unit_test(a_second_chips_samples_stay_its_own),
        cmocka_unit_test(notes_that_the_hardware_times_last_as_long_in_every_region),
        cmocka_unit_test(a_sweep_keeps_its_slope_in_every_region),
        cmocka_unit_test(each_track_keeps_its_frame_counter),
        cmocka_unit_test(two_modes_that_are_heard_at_once_get_a_warning),
        cmocka_unit_test(a_dendys_own_rate_is_read_back_from_an_nsf),
        cmocka_unit_test(a_rate_that_is_no_whole_number_is_kept),
        cmocka_unit_test(a_log_with_another_clock_is_retuned),
        cmocka_unit_test(a_long_wait_before_the_jump_has_a_low_peak),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
