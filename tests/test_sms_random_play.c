// Random calls on random soundtracks, against the plain model that every build is checked with; and that this
// check finds a broken mixer.
#include "psg_inputs.h"
#include "random_psg.h"

#include "consoles/sms/image.h"

enum { FRAMES = 1500, SONGS = 2, EFFECTS = 7 };

// Returns the messages.
static char *check_mix(ct_build *build, guint32 seed, int random_frames) {
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    ct_sms_check_mix(build->program, &build->costs, seed, random_frames, &diags);
    return messages_of(&diags);
}

// Leaves effects with noise or a tone in each frame, but never both, which the mixer has other code for.
static void separate_noise(const ct_soundtrack *soundtrack) {
    for (guint number = 0; number < soundtrack->effects->len; number++) {
        const ct_timeline *timeline = &((const ct_song *)soundtrack->effects->pdata[number])->timeline;
        for (int frame = 0; frame < ct_timeline_frames(timeline); frame++)
            for (int voice = 0; voice < CT_PSG_CHANNELS; voice++)
                if ((voice == CT_PSG_NOISE) == (number % 2 == 0))
                    *ct_timeline_cell(timeline, frame, voice) = (ct_cell){0};
    }
}

static void play_match(guint32 seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_auto(ct_soundtrack) soundtrack;
    bool stereo = seed % 5 == 0;
    random_psg(
        &soundtrack, seed,
        (psg_shape){seed % 6 == 1 ? 0 : SONGS, seed % 6 == 2 ? 0 : EFFECTS, 400, stereo, seed % 7 == 3});
    if (g_rand_int_range(random, 0, 3) == 0)
        separate_noise(&soundtrack);
    const ct_target *target = stereo ? &ct_gg_target : &ct_sms_target;
    ct_build_options options = {.output = CT_OUTPUT_FOLDER, .dialect = CT_SDAS};
    options.goal = g_rand_int_range(random, 0, 3);
    options.extras = g_rand_int_range(random, 0, 8);
    options.region_choice = !stereo && g_rand_boolean(random) ? CT_REGION_AT_RUN_TIME : CT_REGION_OF_INPUTS;
    options.bank_bytes = g_rand_int_range(random, 0, 4) ? 0 : CT_MIN_BANK_BYTES;
    options.compat = g_rand_int_range(random, 0, 3) ? 0 : CT_LIKE_PSGLIB;
    ct_build build;
    build_on(target, &build, &soundtrack, options);
    int stack_bytes = build.costs.stack_bytes;
    g_autofree char *messages = check_mix(&build, seed + 2, FRAMES);
    assert_string_equal(messages, "");
    assert_int_equal(build.costs.stack_bytes, stack_bytes);
    target->clear(&build);
}

static void any_calls_sound_as_the_model_says(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(30)) {
        print_message("%u ", seed);
        play_match(seed);
    }
}

typedef struct {
    const char *routine;
    uint8_t from[2], to[2]; // the first such bytes in it, and what they become
    const char *complaint;
} fault;

// None of these shows while a track plays alone in its own region.
static const fault FAULTS[] = {
    {"ct_mix_rest", {0xF6, 0x01}, {0xE6, 0x00}, "on NTSC: "},           // a fade never moves
    {"ct_mix_tone_1", {0x37, 0x98}, {0x37, 0x37}, "noise should have"}, // the weaker effect gets the noise
    {"ct_mix_tone_2", {0xCB, 0x2F}, {0xCB, 0x27}, "on PAL: tone "},     // retuning goes wrong
    {"ct_mix", {0xD6, 68}, {0xD6, 90}, "ticks of the song"},            // 50 Hz is too slow
};

static void the_check_finds_a_broken_mixer(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack;
    g_free(import_score(&soundtrack,
                        "tune 1\nconsole sms\nspeed 1\n"
                        "song Tune\ntop:\nrows | tone0 | tone2\n9 | 300 | 500\n9 | 400 | 600\njump top\n"
                        "effect Beep\nrows | tone0\n20 | 700\n"
                        "effect Hiss\nrows | noise\n40 | high\n"
                        "effect Rumble\nrows | noise\n40 | low vol=9\n",
                        NULL));
    ct_build build;
    build_on(&ct_sms_target, &build, &soundtrack,
             (ct_build_options){.output = CT_OUTPUT_FOLDER,
                                .extras = CT_WITH_VOLUME,
                                .region_choice = CT_REGION_AT_RUN_TIME,
                                .dialect = CT_SDAS});
    const ct_sms_image *image = build.program;
    for (const fault *f = FAULTS; f < FAULTS + G_N_ELEMENTS(FAULTS); f++) {
        uint8_t *at = (uint8_t *)image->cartridge.rom + ct_sms_routine(image, f->routine);
        for (; memcmp(at, f->from, sizeof f->from) != 0; at++)
            assert_true(at < image->cartridge.rom + ct_sms_routine(image, "ct_mix_noise"));
        memcpy(at, f->to, sizeof f->to);
        g_autofree char *messages = check_mix(&build, CT_SMS_MIX_SEED, CT_SMS_MIX_FRAMES);
        assert_contains(messages, f->complaint);
        memcpy(at, f->from, sizeof f->from);
    }
    for (int track = 0; track < ct_soundtrack_tracks(&soundtrack); track++)
        ct_track_costs(&build.costs, track)->bound_cycles = 1000;
    g_autofree char *messages = check_mix(&build, CT_SMS_MIX_SEED, CT_SMS_MIX_FRAMES);
    assert_contains(messages, "more cycles than the peak that is reported");
    ct_sms_target.clear(&build);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_calls_sound_as_the_model_says),
                                       cmocka_unit_test(the_check_finds_a_broken_mixer)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
