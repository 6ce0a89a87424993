// The 68000's player of effects must do just what the Master System's does.
#include "megadrive_game.h"

#include "target/sms/console.h"

enum { EFFECTS = 7, FRAMES = 1500 };

static const char SCORE[] = "song Music \"a.wav\"\n"
                            "effect Beep\nspeed 1\nrows | tone0\n9 | C-4 slide=2\n3 | ---\n9 | E-4 vol=9\n"
                            "effect Chord\nspeed 1\nrows | tone0 | tone1 | tone2 | noise\n6 | C-3 | E-3 | "
                            "G-3 | low\n9 | --- | | | high\n"
                            "effect Hiss\nspeed 1\nrows | noise\n20 | medium vol=12\n4 | restart\n"
                            "effect Sweep\nspeed 1\nrows | noise\n8 | 10\n8 | 30\n8 | 300\n"
                            "effect Both\nspeed 1\nrows | tone0 | noise\n14 | A-4 | 50\n"
                            "effect Siren\nspeed 1\nrows | tone1\n2 | C-5\ntop:\n3 | D-5\n3 | F-5\njump top\n"
                            "effect Nothing\nrows | tone0\n1 | ---\n";

static void hear(void *chip, int64_t time, uint8_t value) {
    (void)time;
    ct_psg_listener_write(chip, value);
}

static void make_random_call(GRand *dice, md_console *ours, ct_sms_console *theirs) {
    int effect = g_rand_int_range(dice, 0, EFFECTS + 1),
        priority = (int[]){0, 10, 12, 20, 250, 255}[g_rand_int_range(dice, 0, 6)];
    int roll = g_rand_int_range(dice, 0, 20);
    if (roll < 5) {
        md_call(ours, "ct_asm_play_effect", effect, priority);
        ct_sms_call(theirs, "ct_play_effect", effect, priority);
    } else if (roll == 5) {
        md_call(ours, "ct_asm_stop_effect", effect < EFFECTS ? (uint32_t)effect : UINT32_MAX, 0);
        ct_sms_call(theirs, "ct_stop_effect", effect < EFFECTS ? effect : UINT8_MAX, 0);
    }
}

static void play_both(const game *g, const ct_build *sms, guint32 seed) {
    g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
    ct_psg_listener chip;
    ct_psg_listener_init(&chip);
    g_auto(md_console) ours;
    md_console_start(&ours, g->image, (ct_md_setup){.write_psg = hear, &chip});
    ct_sms_console theirs;
    ct_sms_console_init(&theirs, sms->program, CT_NTSC);
    ct_sms_call(&theirs, "ct_init", 0, 0);
    for (int frame = 0; frame < FRAMES; frame++) {
        make_random_call(dice, &ours, &theirs);
        assert_in_range(md_call(&ours, "ct_update", 0, 0), 1,
                        ct_track_costs(&g->build.costs, 1)->bound_cycles);
        ct_sms_update(&theirs);
        ct_cell heard[CT_PSG_VOICES], wanted[CT_PSG_VOICES];
        ct_psg_listener_end_frame(&chip, heard);
        ct_psg_listener_end_frame(&theirs.machine.chip, wanted);
        for (int voice = 0; voice < CT_PSG_CHANNELS; voice++)
            if (!ct_cells_sound_alike(&heard[voice], &wanted[voice]))
                fail_msg("seed %u, frame %d, %s differs", seed, frame, ct_psg_voice_name(voice));
    }
    assert_null(ours.machine.fault);
}

static void random_calls_sound_as_on_the_master_system(void **state) {
    (void)state;
    write_music("a.wav", 0.1, 22050, 1);
    g_auto(game) g;
    build_game(&g, SCORE, CT_OUTPUT_FOLDER, "");
    g_autofree char *text = g_strconcat("tune 1\nconsole sms\n", strchr(SCORE, '\n') + 1, NULL);
    g_auto(ct_soundtrack) soundtrack = {0};
    import_text(&soundtrack, text, CT_ENGINE_AUTO);
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    ct_build sms = {0};
    ct_build_options options = {.output = CT_OUTPUT_FOLDER, .dialect = CT_SDAS};
    assert_true(ct_sms_target.fit(&soundtrack, &options, &diags) &&
                ct_sms_target.build(&sms, &soundtrack, &options, &diags));
    for (guint32 seed = first_seed(); seed < first_seed() + seed_count(6); seed++)
        play_both(&g, &sms, seed);
    ct_sms_target.clear(&sms);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_calls_sound_as_on_the_master_system)};
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
