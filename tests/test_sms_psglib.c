// PSGlib's calls do what PSGlib's own do. The game here never calls ct_init, and its RAM starts clear, as
// devkitSMS leaves it.
#include "psg_inputs.h"
#include "random_psg.h"

enum { CHANNEL2 = 1, CHANNEL3 = 2, CHANNEL0 = 4, CHANNEL1 = 8 };

#define EIGHT_WAITS "3F 3F 3F 3F 3F 3F 3F 3F "

static const struct {
    const char *name, *bytes;
} FILES[] = {
    // Periods 254 and 201 on tones 0 and 1, for 240 frames.
    {"duo.psg", "8E 4F 90 A9 4C B2 " EIGHT_WAITS EIGHT_WAITS EIGHT_WAITS "3F 3F 3F 3F 3F 3F 00"},
    // Period 64 on tone 2 for 4 frames, and then 56 of silence.
    {"beep.psg", "C0 44 D0 3B DF 3F 3F 3F 3F 3F 3F 3F 00"},
    // Noise that follows tone 2 at period 53, for 8 frames, and one of silence.
    {"hiss.psg", "C5 43 E7 F0 3F FF 38 00"},
    // Period 100 for 8 frames; then the loop mark, and 300 for 16.
    {"engine.psg", "C4 46 D0 3F 01 CC 52 D4 3F 3F 00"},
    // Period 400 on tone 0 for 3 frames.
    {"bump.psg", "80 59 90 3A 00"},
    // Period 500 on tone 2, which the noise follows, for 3 frames.
    {"buzz.psg", "C4 5F D0 E3 F0 3A 00"},
};

typedef struct {
    ct_soundtrack soundtrack;
    ct_build build;
    ct_sms_console console;
} game;

static void power_on(game *g) {
    ct_sms_console_init(&g->console, g->build.program, CT_NTSC);
    memset(g->console.machine.ram, 0, sizeof g->console.machine.ram);
}

static void open_game(game *g, ct_build_options options) {
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    ct_soundtrack_init(&g->soundtrack);
    for (size_t i = 0; i < G_N_ELEMENTS(FILES); i++) {
        g_autoptr(GByteArray) bytes = add_bytes(g_byte_array_new(), FILES[i].bytes);
        g_autoptr(GBytes) content = g_bytes_new(bytes->data, bytes->len);
        assert_true(ct_import(&g->soundtrack, FILES[i].name, content,
                              &(ct_import_options){.as_effects = i > 0}, &diags));
    }
    options.output = CT_OUTPUT_FOLDER;
    options.dialect = CT_SDAS;
    options.compat = CT_LIKE_PSGLIB;
    build_on(&ct_sms_target, &g->build, &g->soundtrack, options);
}

static int call(game *g, const char *routine) {
    return call_sms(&g->console, routine, 0, 0);
}

// `byte` is the argument on the stack, or -1.
static void start(game *g, const char *routine, const char *track, int byte) {
    g_autofree char *symbol = g_strdup_printf("_%s_psg", track);
    ct_z80_arguments arguments = {.hl = ct_sms_routine(g->console.image, symbol), .stacked = byte + 1};
    assert_true(
        ct_sms_machine_call(&g->console.machine, ct_sms_routine(g->console.image, routine), arguments) > 0);
}

static ct_cell now(game *g, int channel) {
    ct_cell cells[CT_PSG_VOICES];
    ct_psg_listener chip = g->console.machine.chip;
    ct_psg_listener_end_frame(&chip, cells);
    return cells[channel];
}

static void play_frames(game *g, int frames) {
    for (int frame = 0; frame < frames; frame++) {
        call(g, "PSGFrame");
        call(g, "PSGSFXFrame");
    }
}

// For each of so many frames the channel must have this period, or be silent for 0.
static void expect(game *g, int channel, int period, int frames) {
    for (int frame = 0; frame < frames; frame++) {
        play_frames(g, 1);
        assert_int_equal(now(g, channel).pitch, period);
        assert_int_equal(now(g, channel).level > 0, period > 0);
    }
}

static void expect_silence_now(game *g) {
    for (int channel = 0; channel < CT_PSG_CHANNELS; channel++)
        assert_int_equal(now(g, channel).level, 0);
}

static void nothing_plays_before_the_first_call(game *g) {
    assert_int_equal(call(g, "PSGGetStatus"), 0);
    assert_int_equal(call(g, "PSGSFXGetStatus"), 0);
    play_frames(g, 300);
    expect_silence_now(g);
    start(g, "PSGSFXPlay", "beep", CHANNEL2);
    assert_int_equal(call(g, "PSGGetStatus"), 0);
    expect(g, CT_TONE2, 64, 4);
    expect(g, CT_TONE0, 0, 1);
    expect_silence_now(g);
}

static void an_effect_plays_on_its_own_channel(game *g) {
    start(g, "PSGPlay", "duo", -1);
    play_frames(g, 5);
    start(g, "PSGSFXPlay", "beep", CHANNEL2);
    expect(g, CT_TONE2, 64, 2);
    expect(g, CT_TONE1, 201, 1);
    expect(g, CT_TONE0, 254, 1);
    start(g, "PSGSFXPlay", "bump", CHANNEL0);
    expect(g, CT_TONE0, 400, 3);
    assert_int_equal(now(g, CT_TONE2).level, 0);
    play_frames(g, 1);
    expect(g, CT_TONE0, 254, 3);
    start(g, "PSGSFXPlay", "hiss", CHANNEL2 | CHANNEL3);
    expect(g, CT_PSG_NOISE, 53, 8);
    expect(g, CT_PSG_NOISE, 0, 3);
    start(g, "PSGSFXPlay", "buzz", CHANNEL2 | CHANNEL3);
    expect(g, CT_PSG_NOISE, 500, 3);
    assert_int_equal(now(g, CT_TONE2).pitch, 500);
}

static void the_mask_keeps_the_music_off_to_the_effects_end(game *g) {
    start(g, "PSGPlay", "duo", -1);
    start(g, "PSGSFXPlay", "beep", CHANNEL1 | CHANNEL2);
    expect(g, CT_TONE1, 0, 60);
    assert_int_equal(call(g, "PSGSFXGetStatus"), 1);
    play_frames(g, 1);
    assert_int_equal(call(g, "PSGSFXGetStatus"), 0);
    expect(g, CT_TONE1, 201, 3);
}

static void a_loop_keeps_its_silence(game *g) {
    start(g, "PSGSFXPlayLoop", "beep", CHANNEL2);
    for (int pass = 0; pass < 3; pass++) {
        expect(g, CT_TONE2, 64, 4);
        expect(g, CT_TONE2, 0, 56);
    }
}

static void a_loop_starts_at_its_mark_and_can_be_cancelled(game *g) {
    start(g, "PSGPlay", "duo", -1);
    start(g, "PSGSFXPlayLoop", "engine", CHANNEL2);
    expect(g, CT_TONE2, 100, 8);
    expect(g, CT_TONE2, 300, 16 * 2 + 5);
    call(g, "PSGSFXCancelLoop");
    expect(g, CT_TONE2, 300, 11);
    expect(g, CT_TONE2, 0, 30);
    assert_int_equal(call(g, "PSGSFXGetStatus"), 0);
}

static void stopping_both_silences_at_once(game *g) {
    static const char *const stops[] = {"PSGSFXStop", "PSGStop"};
    for (int first = 0; first < 2; first++) {
        start(g, "PSGPlay", "duo", -1);
        start(g, "PSGSFXPlay", "engine", CHANNEL2);
        expect(g, CT_TONE2, 100, 3);
        call(g, stops[first]);
        assert_true(now(g, first ? CT_TONE2 : CT_TONE0).level > 0);
        call(g, stops[!first]);
        expect_silence_now(g);
    }
}

static void a_held_note_follows_the_attenuation_and_a_pause(game *g) {
    start(g, "PSGPlay", "duo", -1);
    start(g, "PSGSFXPlayLoop", "engine", CHANNEL2);
    play_frames(g, 12);
    call_sms(&g->console, "PSGSetSFXVolumeAttenuation", 3, 0);
    play_frames(g, 1);
    assert_int_equal(now(g, CT_TONE2).level, CT_PSG_LOUDEST - 4 - 3);
    call(g, "PSGSilenceChannels");
    expect_silence_now(g);
    call(g, "PSGRestoreVolumes");
    expect(g, CT_TONE2, 300, 1);
    assert_int_equal(now(g, CT_TONE0).pitch, 254);
}

// A game may hold its music by leaving out PSGFrame.
static void an_effect_goes_on_without_the_musics_frames(game *g) {
    start(g, "PSGPlayNoRepeat", "duo", -1);
    play_frames(g, 239);
    start(g, "PSGSFXPlay", "engine", CHANNEL2);
    for (int frame = 0; frame < 24; frame++) {
        call(g, "PSGSFXFrame");
        assert_int_equal(now(g, CT_TONE2).pitch, frame < 8 ? 100 : 300);
    }
    expect(g, CT_TONE0, 254, 1);
    expect(g, CT_TONE0, 0, 1);
}

static void other_effects_play_beside_a_loop(game *g) {
    start(g, "PSGSFXPlayLoop", "engine", CHANNEL2);
    play_frames(g, 10);
    int channel = call_sms(&g->console, "ct_play_effect", 0, 10);
    assert_in_range(channel, CT_TONE0, CT_TONE1);
    expect(g, channel, 64, 4);
    expect(g, channel, 0, 70);
    expect(g, CT_TONE2, 300, 40);
}

static void play_cases(ct_build_options options) {
    static void (*const cases[])(game *) = {nothing_plays_before_the_first_call,
                                            an_effect_plays_on_its_own_channel,
                                            the_mask_keeps_the_music_off_to_the_effects_end,
                                            a_loop_keeps_its_silence,
                                            a_loop_starts_at_its_mark_and_can_be_cancelled,
                                            stopping_both_silences_at_once,
                                            a_held_note_follows_the_attenuation_and_a_pause,
                                            an_effect_goes_on_without_the_musics_frames,
                                            other_effects_play_beside_a_loop};
    game g;
    open_game(&g, options);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        print_message("%zu ", i);
        power_on(&g);
        cases[i](&g);
    }
    ct_sms_target.clear(&g.build);
    ct_soundtrack_clear(&g.soundtrack);
}

static void the_cases_hold_in_a_small_build(void **state) {
    (void)state;
    play_cases((ct_build_options){0});
}

// Muting rules out the mixer's small form.
static void the_cases_hold_with_the_quick_mixer(void **state) {
    (void)state;
    play_cases((ct_build_options){.extras = CT_WITH_MUTE | CT_WITH_VOLUME});
}

static void the_cases_hold_for_both_regions(void **state) {
    (void)state;
    play_cases((ct_build_options){.region_choice = CT_REGION_AT_RUN_TIME});
}

static void the_cases_hold_in_banks(void **state) {
    (void)state;
    play_cases((ct_build_options){.bank_bytes = CT_MAX_BANK_BYTES});
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_cases_hold_in_a_small_build),
                                       cmocka_unit_test(the_cases_hold_with_the_quick_mixer),
                                       cmocka_unit_test(the_cases_hold_for_both_regions),
                                       cmocka_unit_test(the_cases_hold_in_banks)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
