// Every NES build with a mixer is played against a model. These show that this catches a broken driver.
#include "console.h"

#include "consoles/nes/run/verify.h"

enum { ROM_START = 0x8000, RTS = 0x60 };

static void build_game(cartridge *game) {
    g_autofree char *song = module_text("", 20, CT_PULSE1, "C-2 00 F V02 | | E-2 00 C");
    g_autofree char *effect = module_text("", 2, CT_PULSE1, "C-5 00 | E-5 00");
    cartridge_build(game, song, effect,
                    (ct_build_options){.output = CT_OUTPUT_FOLDER,
                                       .extras = CT_WITH_VOLUME,
                                       .region_choice = CT_REGION_AT_RUN_TIME});
}

static void expect_fault(const cartridge *game, const char *wanted) {
    ct_costs costs = game->build.costs;
    g_auto(ct_diags) diags;
    ct_diags_init(&diags);
    assert_false(ct_nes_verify_in_game(game->build.program, &costs, &diags));
    g_autofree char *messages = messages_of(&diags);
    assert_contains(messages, wanted);
}

static uint8_t *find_call(const cartridge *game, const char *routine) {
    const ct_nes_image *image = game->build.program;
    return &image->program.rom->data[ct_nes_image_symbol(image, routine) - ROM_START];
}

static uint8_t *find_bytes(const cartridge *game, const char *bytes) {
    const GByteArray *rom = ((const ct_nes_image *)game->build.program)->program.rom;
    size_t size = strlen(bytes), at = 0;
    while (memcmp(rom->data + at, bytes, size) != 0)
        assert_in_range(++at, 0, rom->len - size);
    return rom->data + at;
}

static void expect_fault_with(const cartridge *game, uint8_t *place, uint8_t value, const char *wanted) {
    uint8_t right = *place;
    *place = value;
    expect_fault(game, wanted);
    *place = right;
}

static void each_broken_part_of_the_mixer_is_heard(void **state) {
    (void)state;
    static const char on_ntsc[] = "in a game on NTSC: the driver misplays pulse 1";
    g_auto(cartridge) game;
    build_game(&game);
    expect_fault_with(&game, find_call(&game, "ct_play_effect"), RTS, on_ntsc);
    expect_fault_with(&game, find_call(&game, "ct_stop_effect"), RTS, on_ntsc);
    expect_fault_with(&game, find_call(&game, "ct_fade"), RTS, on_ntsc);
    // These are what PAL takes off a period, for each high byte from 1 up.
    expect_fault_with(&game, find_bytes(&game, "\x12\x25\x37\x49") + 2, 0x39,
                      "in a game on PAL: the driver misplays pulse 1");
}

static void a_peak_that_is_too_low_is_caught(void **state) {
    (void)state;
    g_auto(cartridge) game;
    build_game(&game);
    for (int track = 0; track < ct_soundtrack_tracks(&game.soundtrack); track++)
        ct_track_costs(&game.build.costs, track)->bound_cycles /= 4;
    expect_fault(&game, "an update takes more cycles than the peak");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_broken_part_of_the_mixer_is_heard),
                                       cmocka_unit_test(a_peak_that_is_too_low_is_caught)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
