// Effects over songs, with fades and in both regions: the driver against the plain models, and that the
// build's own check of that works.
#include "megadrive_game.h"

#include "chips/sn76489/listener.h"
#include "consoles/megadrive/effects/effects.h"
#include "consoles/megadrive/run/verify.h"

#define EFFECTS                                                                                              \
    "effect Beep\nspeed 1\nrows | tone0\n9 | C-4 slide=2\n3 | ---\n9 | E-4 vol=9\n"                          \
    "effect Chord\nspeed 1\nrows | tone0 | tone1 | tone2 | noise\n6 | C-3 | E-3 | G-3 | low\n9 | --- | | | " \
    "high\n"                                                                                                 \
    "effect Hiss\nspeed 1\nrows | noise\n20 | medium vol=12\n4 | restart\n"                                  \
    "effect Siren\nspeed 1\nrows | tone1\n2 | C-5\ntop:\n3 | D-5\n3 | F-5\njump top\n"                       \
    "effect Nothing\nrows | tone0\n1 | ---\n"
// Their noise follows tone 2.
#define CLOCKED_EFFECTS                                                                                      \
    "effect Sweep\nspeed 1\nrows | noise\n8 | 10\n8 | 30\n8 | 300\n"                                         \
    "effect Both\nspeed 1\nrows | tone0 | noise\n14 | A-4 | 50\n"                                            \
    "effect All\nspeed 1\nrows | tone0 | tone1 | tone2 | noise\n6 | C-3 | E-3 | G-3 | tone2\n4 | | | --- | " \
    "20\n"
#define LOOP "pattern a \"a.wav\"\nsong Loop\ntop:\nplay a\njump top\n"
#define OTHER_SONGS                                                                                          \
    "pattern b \"a.wav\" time=0-0.1\npattern c \"a.wav\" time=0.15-0.25\n"                                   \
    "song Choice\ntop:\nchoose {\n1: play b\n1: play c\n}\njump top\nsong Jingle\nplay b\n"

static char *check_mix(game *g, guint32 seed) {
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    bool fine = md_check_mix(g->image, &g->build.costs, seed, &diags);
    char *messages = messages_of(&diags);
    assert_int_equal(fine, !*messages);
    return messages;
}

static void random_calls_match_the_models(void **state) {
    (void)state;
    static const char *const games[][2] = {{LOOP EFFECTS, "rate=13317"},
                                           {LOOP OTHER_SONGS EFFECTS CLOCKED_EFFECTS, "pal=on slots=6,7"},
                                           {EFFECTS CLOCKED_EFFECTS, ""}};
    for (size_t i = 0; i < G_N_ELEMENTS(games); i++) {
        g_auto(game) g;
        build_game(&g, games[i][0], CT_OUTPUT_FOLDER, games[i][1]);
        int stack_bytes = g.build.costs.stack_bytes;
        FOR_EACH_SEED (seed, seed_count(9)) {
            g_autofree char *messages = check_mix(&g, MD_MIX_SEED + 1 + seed);
            if (*messages)
                fail_msg("game %zu, seed %u: %s", i, seed, messages);
        }
        assert_int_equal(g.build.costs.stack_bytes, stack_bytes);
    }
}

// Changes the first word from the label on that is `from`.
static void patch(const game *g, const char *label, uint16_t from, uint16_t to) {
    uint8_t *rom = (uint8_t *)g_bytes_get_data(g->image->rom, NULL),
            *at = rom + md_symbol_value(g->image, label);
    for (; (at[0] << 8 | at[1]) != from; at += 2)
        assert_true(at < rom + md_symbol_value(g->image, "ct_driver_end"));
    md_set_number(at, to, 2);
}

// Each fault leaves the song alone and the effects alone as they were, so only the mix can show it.
static void a_broken_mixer_fails_the_check(void **state) {
    (void)state;
    enum { NOP = 0x4E71 };
    static const struct {
        const char *label;
        uint16_t from, to;
        const char *problem;
    } faults[] = {
        {"play_record", 0x5200, 0x5400, "on NTSC: the PSG plays"},   // addq.b #2,d0: effects weaken too fast
        {"step_ramp", 0xD150, NOP, "on NTSC: the DAC gets another"}, // add.w d0,(a0): fades stand still
        {"set_region", 74, 39, "on PAL: the Z80 has read"}, // NTSC's share of a frame for PAL's blank
        {"release", 0x670A, 0x600A, "the PSG plays"}};      // bra.s: an interrupted update is lost
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_auto(game) g;
        build_game(&g, LOOP EFFECTS CLOCKED_EFFECTS, CT_OUTPUT_FOLDER, "rate=13317");
        patch(&g, faults[i].label, faults[i].from, faults[i].to);
        g_auto(ct_diags) diags = {0};
        ct_diags_init(&diags);
        g_array_set_size(g.build.costs.tracks, 0);
        assert_true(md_verify_songs(g.image, &g.build.costs, &(md_hearing){0}, &diags) &&
                    md_verify_effects(g.image, &g.build.costs, &diags));
        g_autofree char *messages = check_mix(&g, MD_MIX_SEED);
        assert_contains(messages, faults[i].problem);
        assert_contains(messages, "internal error: with effects over song \"Loop\"");
    }
}

static void hear(void *chip, int64_t time, uint8_t value) {
    (void)time;
    ct_psg_listener_write(chip, value);
}

// Two stronger effects have taken the other channels.
static void an_effect_that_gets_one_channel_keeps_its_loudest_tone_and_its_noise(void **state) {
    (void)state;
    g_auto(game) g;
    build_game(
        &g,
        "effect Hum\nspeed 1\nrows | tone0\n20 | C-3 vol=3\n"
        "effect Falling\nspeed 1\nrows | tone0 | tone1 | noise\n9 | C-4 vol=14 | E-4 vol=6 | low vol=9\n"
        "effect Rising\nspeed 1\nrows | tone0 | tone1 | noise\n9 | C-4 vol=6 | E-4 vol=14 | low vol=9\n",
        CT_OUTPUT_ROM, "");
    for (int effect = 1; effect <= 2; effect++) {
        ct_psg_listener chip;
        ct_psg_listener_init(&chip);
        g_auto(md_console) console;
        md_console_start(&console, g.image, (ct_md_setup){.write_psg = hear, &chip});
        md_call(&console, "ct_asm_play_effect", 0, 0);
        md_call(&console, "ct_asm_play_effect", 0, 0);
        md_call(&console, "ct_asm_play_effect", effect, 100);
        md_call(&console, "ct_update", 0, 0);
        ct_cell heard[CT_PSG_VOICES];
        ct_psg_listener_end_frame(&chip, heard);
        assert_int_equal(heard[CT_TONE2].level, 3);
        assert_int_equal(heard[CT_TONE1].level, 3);
        assert_int_equal(heard[CT_TONE0].level, 14);
        assert_int_equal(heard[CT_PSG_NOISE].level, 9);
    }
}

static int set_up(void **state) {
    int status = enter_scratch_folder(state);
    write_music("a.wav", 0.3, 22050, 1);
    return status;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_calls_match_the_models), cmocka_unit_test(a_broken_mixer_fails_the_check),
        cmocka_unit_test(an_effect_that_gets_one_channel_keeps_its_loudest_tone_and_its_noise)};
    return cmocka_run_group_tests(tests, set_up, leave_scratch_folder);
}
