// Soundtracks beyond one bank. Verification plays them through the bank switches.
#include "console.h"
#include "consoles/nes/lower/bank.h"

static const ct_output_kind OUTPUTS[] = {CT_OUTPUT_MUSIC_FILE, CT_OUTPUT_ROM, CT_OUTPUT_FOLDER};

static void build_random(cartridge *game, guint32 seed, random_shape shape, ct_build_options options) {
    g_autofree char *text = random_module(seed, shape);
    cartridge_build(game, text, NULL, options);
}

static void many_samples_are_banked(void **state) {
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(OUTPUTS); i++) {
        g_auto(cartridge) game;
        int bank_bytes = OUTPUTS[i] == CT_OUTPUT_FOLDER ? 8192 : 0;
        build_random(&game, 1, (random_shape){false, 1, 9, 12, 4000},
                     (ct_build_options){.output = OUTPUTS[i], .bank_bytes = bank_bytes});
        assert_in_range(game.build.costs.sample_banks, 4, 16);
    }
}

static void a_long_song_is_chained_across_banks(void **state) {
    (void)state;
    g_auto(cartridge) game;
    build_random(&game, 2, (random_shape){false, 1, 130, 2, 300}, (ct_build_options){0});
    assert_true(game.build.costs.song_banks > 1);
}

static void a_sound_test_picks_a_mapper_when_it_must(void **state) {
    (void)state;
    for (int songs = 1; songs <= 12; songs += 11) {
        g_auto(cartridge) game;
        build_random(&game, 4, (random_shape){false, songs, 10, 0, 0},
                     (ct_build_options){.output = CT_OUTPUT_ROM});
        const uint8_t *header = g_bytes_get_data(game.build.file, NULL);
        assert_int_equal(header[6] >> 4 | (header[7] & 0xF0), songs > 1 ? 69 : 0);
        assert_int_equal(g_bytes_get_size(game.build.file), 16 + header[4] * 0x4000 + header[5] * 0x2000);
    }
}

static void every_bank_keeps_its_size(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(6)) {
        g_auto(cartridge) game;
        int bank_bytes = CT_MIN_BANK_BYTES + (int)seed * 397 % 3000;
        print_message("seed %u\n", seed);
        build_random(&game, seed, (random_shape){false, 1 + (int)seed % 3, 12, 3, 4000},
                     (ct_build_options){.output = CT_OUTPUT_FOLDER, seed % 3, .bank_bytes = bank_bytes});
        const ct_nes_image *image = game.build.program;
        for (int bank = 0; bank < game.build.costs.song_banks; bank++)
            assert_in_range(ct_nes_image_segment_bytes(image, CT_BANK_SEGMENT, bank), 1, bank_bytes);
        for (int bank = 0; bank < game.build.costs.sample_banks; bank++)
            assert_in_range(ct_nes_image_segment_bytes(image, CT_SAMPLE_SEGMENT, bank), 1, bank_bytes);
        assert_true(game.build.costs.song_banks + game.build.costs.sample_banks > 2);
    }
}

typedef struct {
    ct_bus inner;
    const console *console;
    int last_bytes_read;
} fence;

// Fails on a read beyond the mapped bank's own bytes.
static uint8_t read_within(void *context, uint16_t address) {
    fence *f = context;
    const ct_nes_image *image = f->console->image;
    int bank = f->console->machine.banks[0] * CT_NES_BANK_BYTES / image->layout.unit;
    if (address >= CT_NES_ROM_BASE) {
        int end = CT_NES_ROM_BASE + ct_nes_image_segment_bytes(image, CT_BANK_SEGMENT, bank);
        assert_in_range(address, CT_NES_ROM_BASE, end - 1);
        f->last_bytes_read += address == end - 1;
    }
    return f->inner.read(f->inner.context, address);
}

static void write_through(void *context, uint16_t address, uint8_t value) {
    const fence *f = context;
    f->inner.write(f->inner.context, address, value);
}

// A bank ends with a stream, and that with a call, a loop or an end. The game has its own bank there between
// updates.
static void a_banks_last_bytes_are_played_and_nothing_after_them(void **state) {
    (void)state;
    int last_bytes_read = 0, chained = 0;
    FOR_EACH_SEED (seed, MAX(seed_count(4), 4)) {
        g_auto(cartridge) game;
        console c;
        build_random(
            &game, seed, (random_shape){false, 1, 14, 0, 0},
            (ct_build_options){.output = CT_OUTPUT_FOLDER, seed % 3, .bank_bytes = CT_MIN_BANK_BYTES});
        chained += game.build.costs.song_banks > 1;
        power_on(&c, &game, CT_NTSC, 0xFF);
        fence f = {c.machine.cpu.bus, &c, 0};
        c.machine.cpu.bus = (ct_bus){read_within, write_through, &f};
        call(&c, "ct_play", 0);
        expect_silence(&c, 1);
        for (int frame = 0;
             frame < 2 * ct_timeline_frames(&ct_soundtrack_song(&game.soundtrack, 0)->timeline); frame++) {
            c.machine.banks[0] = c.machine.banks[1] = UINT8_MAX;
            update(&c);
            assert_heard(&c, CT_NOISE, cell_of(&c, 0, frame, CT_NOISE));
        }
        last_bytes_read += f.last_bytes_read;
    }
    assert_true(last_bytes_read > 0);
    assert_true(chained >= 4);
}

static char *refusal(random_shape shape, bool as_effects, int bank_bytes) {
    g_autofree char *text = random_module(4, shape), *song = module_text("", 6, CT_PULSE1, "C-3 00");
    g_auto(cartridge) game;
    cartridge_load(&game, as_effects ? song : text, as_effects ? text : NULL);
    return try_build(&game.build, &game.soundtrack,
                     &(ct_build_options){.output = CT_OUTPUT_FOLDER, .bank_bytes = bank_bytes});
}

static void what_does_not_fit_is_an_error_with_its_size(void **state) {
    (void)state;
    g_autofree char *songs = refusal((random_shape){false, 12, 10, 0, 0}, false, 0);
    g_autofree char *samples = refusal((random_shape){false, 1, 9, 12, 4000}, false, 0);
    g_autofree char *effects = refusal((random_shape){false, 3, 10, 0, 0}, true, 8192);
    assert_contains(songs, "more than 32 KB has room for, and the largest is \"random\" with ");
    assert_contains(samples, "more than the chip can reach at once, and the largest has ");
    assert_contains(effects, "more than the fixed bank has room for, and the largest is \"random\"");
}

static void a_song_that_barely_fits_gives_up_the_quickest_code(void **state) {
    (void)state;
    g_autofree char *text = random_module(1, (random_shape){false, 1, 10, 0, 0});
    g_auto(cartridge) game;
    g_auto(ct_diags) diags;
    ct_diags_init(&diags);
    cartridge_build(&game, text, NULL, (ct_build_options){.output = CT_OUTPUT_FOLDER});
    const ct_nes_image *roomy = game.build.program;
    const ct_nes_bank *volume = ct_nes_image_bank(roomy, 0);
    assert_true(volume->may_own_starts);
    int too_many_pages = (0x8000 - ct_nes_image_overhead(roomy) - ct_nes_bank_bytes(volume)) / 256 + 2;
    ct_nes_image tight;
    assert_true(ct_nes_image_plan(&tight, &game.soundtrack, too_many_pages * 256, NULL, NULL, &roomy->options,
                                  &diags));
    assert_false(ct_nes_image_bank(&tight, 0)->may_own_starts);
    assert_true(ct_nes_image_link(&tight, &diags));
    ct_nes_image_clear(&tight);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_samples_are_banked),
        cmocka_unit_test(a_long_song_is_chained_across_banks),

        cmocka_unit_test(a_sound_test_picks_a_mapper_when_it_must),
        cmocka_unit_test(every_bank_keeps_its_size),
        cmocka_unit_test(a_banks_last_bytes_are_played_and_nothing_after_them),
        cmocka_unit_test(a_song_that_barely_fits_gives_up_the_quickest_code),
        cmocka_unit_test(what_does_not_fit_is_an_error_with_its_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
