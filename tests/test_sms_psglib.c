// PSGlib's calls do what PSGlib's own do. The game here never calls ct_init, and its RAM starts clear, as
// devkitSMS leaves it.
#include "psg_inputs.h"
#include "random_psg.h"

enum { CHANNEL2 = 1, CHANNEL3 = 2, CHANNEL0 = 4, CHANNEL1 = 8 };

// The files of cases/psglib/, of which the first is a song:
//   duo      periods 254 and 201 on tones 0 and 1, for 240 frames
//   beep     period 64 on tone 2 for 4 frames, and then 56 of silence
//   hiss     noise that follows tone 2 at period 53, for 8 frames, and one of silence
//   engine   period 100 for 8 frames; then the loop mark, and 300 for 16
static const char *const CASES[] = {"psglib/duo.psg", "psglib/beep.psg", "psglib/hiss.psg",
                                    "psglib/engine.psg"};

static const struct {
    const char *name;
    bool is_effect;
    const char *bytes;
} FILES[] = {
    // Period 400 on tone 0 for 3 frames.
    {"bump.psg", true, "80 59 90 3A 00"},
    // Period 500 on tone 2, which the noise follows, for 3 frames.
    {"buzz.psg", true, "C4 5F D0 E3 F0 3A 00"},
    // Four frames that silence the noise.
    {"null.psg", true, "FF 3B 00"},
    // Period 100 for 3 frames, and then a loop of 8 that is silent.
    {"jingle.psg", false, "84 46 90 3A 9F 01 3F 00"},
    // Period 100 for 2 frames; then a loop of 2 more that keep the period, 3 of 200 and 4 of 300. So its
    // second
    // pass differs from its first.
    {"carry.psg", false, "84 46 90 39 01 39 88 4C 3A 8C 52 3B 00"},
    // Periods 100 and 200 for 2 and 3 frames, three times over. Only the last time is the loop.
    {"early.psg", false, "90 84 46 39 88 4C 3A 84 46 39 88 4C 3A 01 84 46 39 88 4C 3A 00"},
    // Noise that follows tone 2 at period 40, and starts anew every 4 frames.
    {"drums.psg", false, "C8 42 E7 F0 3B 00"},
};

// The same from VGMs: a song of 3 frames and then 5 of silence, which has no loop; and an effect whose
// periods 100 and 300 have 2 frames each, with the loop point between them.
static const char *const VGM_SONG = "84 06 90 +2205 9F +3675 !66";
static const char *const VGM_EFFECT = "C4 06 D0 +1470 loop CC 12 +1470 !66";

typedef struct {
    ct_soundtrack soundtrack;
    ct_build build;
    ct_sms_console console;
} game;

static void power_on(game *g) {
    ct_sms_console_init(&g->console, g->build.program, CT_NTSC);
    memset(g->console.machine.ram, 0, sizeof g->console.machine.ram);
}

static void add_file(game *g, const char *name, const GByteArray *bytes, bool is_effect) {
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    g_autoptr(GBytes) content = g_bytes_new(bytes->data, bytes->len);
    assert_true(
        ct_import(&g->soundtrack, name, content, &(ct_import_options){.as_effects = is_effect}, &diags));
}

static void open_game(game *g, ct_build_options options) {
    ct_soundtrack_init(&g->soundtrack);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *messages =
            import_case(&g->soundtrack, CASES[i], (ct_import_options){.as_effects = i > 0});
        assert_string_equal(messages, "");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(FILES); i++) {
        g_autoptr(GByteArray) bytes = add_bytes(g_byte_array_new(), FILES[i].bytes);
        add_file(g, FILES[i].name, bytes, FILES[i].is_effect);
    }
    g_autoptr(GByteArray) song = psg_vgm(VGM_SONG), effect = psg_vgm(VGM_EFFECT);
    add_file(g, "rest.vgm", song, false);
    add_file(g, "motor.vgm", effect, true);
    options.output = CT_OUTPUT_FOLDER;
    options.dialect = CT_SDAS;
    options.compat = CT_LIKE_PSGLIB;
    build_on(&ct_sms_target, &g->build, &g->soundtrack, options);
}

static int call(game *g, const char *routine) {
    int result = call_sms(&g->console, routine, 0, 0);
    assert_in_range(g->console.machine.stack_bytes, 0, g->build.costs.stack_bytes);
    return result;
}

// `byte` is the argument on the stack, or -1.
static void start(game *g, const char *routine, const char *track, int byte) {
    g_autofree char *symbol = g_strdup_printf("_%s_psg", track);
    ct_z80_arguments arguments = {.hl = ct_sms_routine(g->console.image, symbol), .stacked = byte + 1};
    assert_true(
        ct_sms_machine_call(&g->console.machine, ct_sms_routine(g->console.image, routine), arguments) > 0);
    assert_in_range(g->console.machine.stack_bytes, 0, g->build.costs.stack_bytes);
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

// The song must have this many frames left.
static void expect_the_end(game *g, int frames) {
    play_frames(g, frames);
    assert_int_equal(call(g, "PSGGetStatus"), 1);
    play_frames(g, 1);
    assert_int_equal(call(g, "PSGGetStatus"), 0);
    expect_silence_now(g);
}

static void a_song_ends_where_its_file_does(game *g) {
    static const struct {
        const char *song;
        int first_lap, other_laps;
    } songs[] = {{"duo", 240, 240}, {"jingle", 11, 8}, {"carry", 11, 9}, {"early", 15, 5}, {"rest", 8, 8}};
    for (size_t i = 0; i < G_N_ELEMENTS(songs); i++) {
        start(g, "PSGPlayNoRepeat", songs[i].song, -1);
        expect_the_end(g, songs[i].first_lap);
        start(g, "PSGPlayLoops", songs[i].song, 3);
        expect_the_end(g, songs[i].first_lap + 3 * songs[i].other_laps);
        start(g, "PSGPlay", songs[i].song, -1);
        play_frames(g, songs[i].first_lap + 2);
        call(g, "PSGCancelLoop");
        expect_the_end(g, songs[i].other_laps - 2);
    }
}

static void a_song_repeats_its_silence(game *g) {
    start(g, "PSGPlay", "jingle", -1);
    expect(g, CT_TONE0, 100, 3);
    expect(g, CT_TONE0, 0, 50);
    assert_int_equal(call(g, "PSGGetStatus"), 1);
    start(g, "PSGPlay", "rest", -1);
    for (int pass = 0; pass < 3; pass++) {
        expect(g, CT_TONE0, 100, 3);
        expect(g, CT_TONE0, 0, 5);
    }
}

static void a_vgm_effect_loops_from_its_loop_point(game *g) {
    start(g, "PSGSFXPlayLoop", "motor", CHANNEL2);
    expect(g, CT_TONE2, 100, 2);
    expect(g, CT_TONE2, 300, 9);
}

static void play_effect_frames(game *g, int frames) {
    for (int frame = 0; frame < frames; frame++)
        call(g, "PSGSFXFrame");
}

// As in a game's pause, which has a sound of its own.
static void silenced_music_stays_so_beside_the_effects_frames(game *g) {
    start(g, "PSGPlay", "duo", -1);
    play_frames(g, 3);
    call(g, "PSGSilenceChannels");
    call(g, "PSGSFXStop");
    play_effect_frames(g, 20);
    expect_silence_now(g);
    start(g, "PSGSFXPlay", "beep", CHANNEL2);
    play_effect_frames(g, 1);
    assert_int_equal(now(g, CT_TONE2).pitch, 64);
    assert_int_equal(now(g, CT_TONE0).level, 0);
    play_effect_frames(g, 70);
    expect_silence_now(g);
    call(g, "PSGRestoreVolumes");
    assert_int_equal(now(g, CT_TONE0).pitch, 254);
    play_effect_frames(g, 2);
    expect(g, CT_TONE0, 254, 3);
}

static void the_music_changes_without_waiting_for_a_frame(game *g) {
    start(g, "PSGPlay", "duo", -1);
    start(g, "PSGSFXPlay", "bump", CHANNEL0);
    expect(g, CT_TONE0, 400, 1);
    call(g, "PSGSFXStop");
    assert_int_equal(now(g, CT_TONE0).pitch, 254);
    call_sms(&g->console, "PSGSetMusicVolumeChannelsAttenuation_f", 0, 0x9753);
    assert_int_equal(now(g, CT_TONE0).level, CT_PSG_LOUDEST - 3);
    assert_int_equal(now(g, CT_TONE1).level, CT_PSG_LOUDEST - 2 - 5);
    call(g, "PSGStop");
    expect_silence_now(g);
    call(g, "PSGResume");
    assert_int_equal(now(g, CT_TONE1).pitch, 201);
    start(g, "PSGPlay", "drums", -1);
    play_frames(g, 1);
    assert_int_equal(now(g, CT_PSG_NOISE).level, CT_PSG_LOUDEST - 9);
}

static void noise_that_would_follow_an_effect_is_silent_from_its_next_note(game *g) {
    for (int mask = CHANNEL2; mask <= (CHANNEL2 | CHANNEL0); mask += CHANNEL0) {
        start(g, "PSGPlay", "drums", -1);
        expect(g, CT_PSG_NOISE, 40, 2);
        start(g, "PSGSFXPlay", "engine", mask);
        expect(g, CT_PSG_NOISE, 100, 2);
        expect(g, CT_PSG_NOISE, 0, 22);
        expect(g, CT_PSG_NOISE, 40, 6);
    }
}

static void a_silent_effect_takes_only_its_mask(game *g) {
    start(g, "PSGPlay", "drums", -1);
    start(g, "PSGSFXPlay", "null", CHANNEL1);
    expect(g, CT_PSG_NOISE, 40, 4);
    assert_int_equal(call(g, "PSGSFXGetStatus"), 1);
    play_frames(g, 1);
    assert_int_equal(call(g, "PSGSFXGetStatus"), 0);
}

static void a_stopped_song_resumes_where_it_was(game *g) {
    start(g, "PSGPlayLoops", "carry", 0);
    expect(g, CT_TONE0, 100, 3);
    call(g, "PSGStop");
    assert_int_equal(call(g, "PSGGetStatus"), 0);
    expect(g, CT_TONE0, 0, 20);
    call(g, "PSGResume");
    expect(g, CT_TONE0, 100, 1);
    expect(g, CT_TONE0, 200, 3);
    expect_the_end(g, 4);
}

static void attenuation_holds_for_the_next_song_and_stops_at_silence(game *g) {
    call_sms(&g->console, "PSGSetMusicVolumeChannelsAttenuation_f", 0, 0x00E4);
    call_sms(&g->console, "PSGSetSFXVolumeAttenuation", 14, 0);
    start(g, "PSGPlay", "duo", -1);
    start(g, "PSGSFXPlay", "engine", CHANNEL2);
    play_frames(g, 12);
    assert_int_equal(now(g, CT_TONE0).level, CT_PSG_LOUDEST - 4);
    assert_int_equal(now(g, CT_TONE1).level, 0);
    assert_int_equal(now(g, CT_TONE2).level, 0);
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
                                            other_effects_play_beside_a_loop,
                                            a_song_ends_where_its_file_does,
                                            a_song_repeats_its_silence,
                                            a_vgm_effect_loops_from_its_loop_point,
                                            silenced_music_stays_so_beside_the_effects_frames,
                                            the_music_changes_without_waiting_for_a_frame,
                                            noise_that_would_follow_an_effect_is_silent_from_its_next_note,
                                            a_silent_effect_takes_only_its_mask,
                                            a_stopped_song_resumes_where_it_was,
                                            attenuation_holds_for_the_next_song_and_stops_at_silence};
    game g;
    open_game(&g, options);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        print_message("%d ", (int)i);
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

static void the_cases_hold_for_the_smallest_data(void **state) {
    (void)state;
    play_cases((ct_build_options){.goal = CT_FOR_SIZE});
}

// The 8 frames of a pass are 6.67 at 50 Hz.
static void a_song_that_is_refitted_still_plays_once(void **state) {
    (void)state;
    game g;
    ct_soundtrack_init(&g.soundtrack);
    g_autoptr(GByteArray) song = psg_vgm("loop 84 06 90 +2205 9F +3675 !66");
    add_file(&g, "short.vgm", song, false);
    build_on(&ct_sms_target, &g.build, &g.soundtrack,
             (ct_build_options){.output = CT_OUTPUT_FOLDER,
                                .dialect = CT_SDAS,
                                .compat = CT_LIKE_PSGLIB,
                                .region_choice = CT_REGION_GIVEN,
                                .region = CT_PAL});
    power_on(&g);
    start(&g, "PSGPlayNoRepeat", "short", -1);
    for (int frame = 0; frame < 8; frame++) {
        call(&g, "PSGFrame");
        assert_int_equal(call(&g, "PSGGetStatus"), frame < 7);
    }
    ct_sms_target.clear(&g.build);
    ct_soundtrack_clear(&g.soundtrack);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_cases_hold_in_a_small_build),
                                       cmocka_unit_test(the_cases_hold_with_the_quick_mixer),
                                       cmocka_unit_test(the_cases_hold_for_both_regions),
                                       cmocka_unit_test(the_cases_hold_in_banks),
                                       cmocka_unit_test(the_cases_hold_for_the_smallest_data),
                                       cmocka_unit_test(a_song_that_is_refitted_still_plays_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
