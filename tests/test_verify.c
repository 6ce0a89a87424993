// Every build is verified by running its driver. These show that this can fail on Sega's consoles: each
// spoils one byte of a build, and expects an internal error. The NES and the Atari have theirs in
// test_build.c and test_atari_driver.c, and each mix check has its own test.
#include "megadrive_game.h"
#include "psg_inputs.h"
#include "random_psg.h"

#include "consoles/megadrive/run/verify.h"
#include "consoles/sms/run/timing.h"

#define BEEP "effect Beep\nspeed 1\nrows | tone0\n4 | 700\n4 | 500\n"

enum { Z80_RET = 0xC9, Z80_HALT = 0x76 };

static void expect_sms_error(ct_build *build, const char *label, int offset, uint8_t wrong,
                             const char *wanted) {
    const ct_sms_image *image = build->program;
    uint8_t *at = (uint8_t *)image->cartridge.rom + ct_sms_routine(image, label) + offset, right = *at;
    g_auto(ct_sms_timing) timing;
    ct_sms_timing_init(&timing, image->soundtrack);
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    assert_true(ct_sms_verify(image, &build->costs, &timing, &(bool){false}, &diags));
    *at = wrong;
    assert_false(ct_sms_verify(image, &build->costs, &timing, &(bool){false}, &diags));
    *at = right;
    g_autofree char *messages = messages_of(&diags);
    assert_contains(messages, "internal error: ");
    assert_contains(messages, wanted);
}

static void a_spoilt_master_system_build_fails(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack;
    g_free(import_score(
        &soundtrack, "tune 1\nconsole sms\nspeed 1\nsong Tune\nrows | tone0\n9 | 300\n9 | 400\n" BEEP, NULL));
    for (ct_goal goal = 0; goal <= CT_FOR_SPEED; goal++) {
        ct_build build;
        build_on(&ct_sms_target, &build, &soundtrack,
                 (ct_build_options){.output = CT_OUTPUT_FOLDER, .goal = goal, .dialect = CT_SDAS});
        expect_sms_error(&build, "ct_play", 0, Z80_RET, "tone 0 should have level $0F, pitch $12C");
        expect_sms_error(&build, "ct_update", 0, Z80_HALT, "the driver does not return");
        expect_sms_error(&build, "ct_records", 2, 0x55, "effect \"Beep\"");
        ct_sms_target.clear(&build);
    }
}

// Flips the low bit of a byte of the ROM, and verifies the songs or the effects.
static void expect_md_error(game *g, size_t place, bool in_effects, const char *wanted) {
    uint8_t *rom = (uint8_t *)g_bytes_get_data(g->image->rom, NULL);
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    rom[place] ^= 1;
    assert_false(in_effects ? md_verify_effects(g->image, &g->build.costs, &diags)
                            : md_verify_songs(g->image, &g->build.costs, &(md_hearing){0}, &diags));
    rom[place] ^= 1;
    g_autofree char *messages = messages_of(&diags);
    assert_contains(messages, wanted);
}

// Where the data has the byte with the low four bits of a period.
static size_t find_period(const game *g, int period) {
    const uint8_t *rom = g_bytes_get_data(g->image->rom, NULL);
    size_t at = g->image->data.from;
    while (rom[at] % 16 != period % 16 || rom[at + 1] % 64 != period / 16)
        assert_true(++at < g->image->data.to);
    return at;
}

static void a_spoilt_mega_drive_build_fails(void **state) {
    (void)state;
    write_music("a.wav", 0.3, 22050, 1);
    g_auto(game) g;
    build_game(&g, "pattern a \"a.wav\"\nsong Jingle\nplay a\n" BEEP, CT_OUTPUT_FOLDER, "rate=13317");
    expect_md_error(&g, g.image->stream_bytes.from + 500, false, "another sample than the encoder meant");
    expect_md_error(&g, find_period(&g, 500), true, "(tick 4): internal error: tone 2 should have");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_spoilt_master_system_build_fails),
                                       cmocka_unit_test(a_spoilt_mega_drive_build_fails)};
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
