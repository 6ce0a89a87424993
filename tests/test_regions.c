// Tempo and pitch on other consoles and at other rates.
#include "console.h"

#include <math.h>

static const double A_440_HZ = 440, TEMPO_TOLERANCE = 0.005;

typedef struct {
    const char *header;
    ct_region_choice choice;
    ct_region console;
    double ticks_a_second; // in the tracker
} region_case;

static const double NTSC_HZ = 60.0988, PAL_HZ = 50.007;

// The song is one note and a rest, which take 14 ticks.
static void check_case(region_case k) {
    enum { FRAMES = 6000, TICKS = 14 };
    g_autofree char *plain = module_text(k.header, TICKS / 2, CT_PULSE1, "A-3 00 | ---");
    g_autoptr(GString) song = g_string_new(plain);
    g_autofree char *tempo = g_strdup_printf(" %d \"", (int)lround(k.ticks_a_second) * 5 / 2);
    g_string_replace(song, " 150 \"", tempo, 1);
    g_auto(cartridge) game;
    console c;
    cartridge_build(
        &game, song->str, NULL,
        (ct_build_options){.output = CT_OUTPUT_FOLDER, .region_choice = k.choice, .region = k.console});
    power_on(&c, &game, k.console, 0xFF);
    call(&c, "ct_play", 0);
    int notes = 0, last_start = 0;
    for (int frame = 0, sounded = true; frame < FRAMES; frame++) {
        update(&c);
        const ct_cell *cell = &c.heard[CT_PULSE1];
        if (cell->level)
            assert_true(fabs(cell->pitch + 1 - ct_apu_clock_hz(k.console) / 16.0 / A_440_HZ) < 0.8);
        notes += cell->level && !sounded;
        last_start = cell->level && !sounded ? frame : last_start;
        sounded = cell->level;
    }
    double ticks_a_second = notes * TICKS / (last_start / (k.console == CT_NTSC ? NTSC_HZ : PAL_HZ));
    if (fabs(ticks_a_second / k.ticks_a_second - 1) > TEMPO_TOLERANCE)
        fail_msg("%.2f ticks a second on %s, not %.2f", ticks_a_second, ct_region_name(k.console),
                 k.ticks_a_second);
}

static void tempo_and_pitch_hold_in_every_region(void **state) {
    (void)state;
    for (ct_region region = 0; region < CT_REGIONS; region++) {
        for (ct_region_choice choice = CT_REGION_GIVEN; choice <= CT_REGION_AT_RUN_TIME; choice++) {
            check_case((region_case){"", choice, region, NTSC_HZ});
            check_case((region_case){"MACHINE 1", choice, region, PAL_HZ});
            check_case((region_case){"FRAMERATE 94", choice, region, 94});
            check_case((region_case){"FRAMERATE 32", choice, region, 32});
        }
    }
}

// An effect that loops, of a note and a rest that take `ticks` each.
static void check_effect_tempo(int ticks, ct_region region) {
    enum { FRAMES = 3000 };
    g_autofree char *plain = module_text("", ticks, CT_PULSE1, "A-3 00 | ---");
    g_autoptr(GString) effect = g_string_new(plain);
    g_string_replace(effect, "\"test\"", "\"[loop]\"", 1);
    g_auto(cartridge) game;
    console c;
    cartridge_build(&game, NULL, effect->str,
                    (ct_build_options){.output = CT_OUTPUT_FOLDER, .region_choice = CT_REGION_AT_RUN_TIME});
    power_on(&c, &game, region, 0xFF);
    call_x(&c, "ct_play_effect", 0, 0);
    int notes = 0;
    for (int frame = 0, sounded = false; frame < FRAMES; frame++) {
        update(&c);
        notes += c.heard[CT_PULSE1].level && !sounded;
        sounded = c.heard[CT_PULSE1].level;
    }
    double wanted = FRAMES * (region == CT_NTSC ? 1 : NTSC_HZ / PAL_HZ) / (2 * ticks);
    if (fabs(notes - wanted) > 1 + 0.02 * wanted)
        fail_msg("notes of %d ticks on %s: %d, not %.0f", ticks, ct_region_name(region), notes, wanted);
}

static void a_looping_effect_keeps_its_tempo_in_every_region(void **state) {
    (void)state;
    static const int lengths[] = {2, 3, 4, 7, 25};
    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++)
        for (ct_region region = 0; region < CT_REGIONS; region++)
            check_effect_tempo(lengths[i], region);
}

static char *refit(const char *header, int speed, const char *cells, ct_build_options options) {
    g_autofree char *song = module_text(header, speed, CT_PULSE1, cells);
    g_auto(cartridge) game;
    cartridge_load(&game, song, NULL);
    return try_build(&game.build, &game.soundtrack, &options);
}

static void what_a_refit_changes_is_reported(void **state) {
    (void)state;
    ct_build_options pal = {.output = CT_OUTPUT_ROM, .region_choice = CT_REGION_GIVEN, .region = CT_PAL};
    ct_build_options ntsc = {.output = CT_OUTPUT_ROM, .region_choice = CT_REGION_GIVEN, .region = CT_NTSC};
    g_autofree char *exact =
        refit("FRAMERATE 90", 6, "C-3 00", (ct_build_options){.output = CT_OUTPUT_MUSIC_FILE});
    g_autofree char *rate = refit("FRAMERATE 90", 6, "C-3 00 | D-3", ntsc);
    g_autofree char *crowded =
        refit("", 1, "C-3 00 | D-3 | E-3 | F-3 | G-3 | A-3 | B-3 | C-4 | D-4 | E-4 | F-4 | G-4", pal);
    g_autofree char *low = refit("MACHINE 1", 6, "C-3 00 | G#0", ntsc);
    assert_string_equal(exact, "");
    assert_contains(rate, "warning: the module ticks at 90 Hz and is refitted to 60");
    assert_contains(crowded, "pulse 1: at 50 Hz there is no tick for a note here (2 in all)");
    assert_contains(low, "row 01, pulse 1: this and any other note that is too low for NTSC");
}

static void random_modules_build_for_every_region(void **state) {
    (void)state;
    static const char *const headers[] = {"", "MACHINE 1\n", "FRAMERATE 41\n", "FRAMERATE 240\n"};
    FOR_EACH_SEED (seed, seed_count(16)) {
        g_autofree char *song = random_module(seed, (random_shape){seed % 2, 1, 2, (int)seed % 3, 200});
        g_autofree char *text = g_strconcat(headers[seed % 4], song, NULL);
        ct_region region = seed / 4 % (CT_REGIONS + 1);
        ct_region_choice choice = region < CT_REGIONS ? CT_REGION_GIVEN : CT_REGION_AT_RUN_TIME;
        g_auto(cartridge) game;
        print_message("seed %u\n", seed);
        cartridge_build(&game, seed % 6 ? text : NULL, seed % 3 ? NULL : text,
                        (ct_build_options){
                            .output = CT_OUTPUT_ROM, .region_choice = choice, .region = region % CT_REGIONS});
        assert_int_equal(game.soundtrack.rate_hz, region % CT_REGIONS ? 50 : 60);
    }
}

static void random_scores_build_at_another_rate(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(20)) {
        g_autofree char *plain = random_score(seed);
        g_autoptr(GString) text = g_string_new(plain);
        g_string_replace(text, "tune 1", seed % 2 ? "tune 1\nrate 400" : "tune 1", 1);
        g_auto(cartridge) game;
        print_message("seed %u\n", seed);
        cartridge_build(&game, text->str, NULL,
                        (ct_build_options){.region_choice = CT_REGION_GIVEN, .region = CT_PAL});
        assert_int_equal(game.soundtrack.rate_hz, 50);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tempo_and_pitch_hold_in_every_region),
        cmocka_unit_test(a_looping_effect_keeps_its_tempo_in_every_region),
        cmocka_unit_test(what_a_refit_changes_is_reported),
        cmocka_unit_test(random_modules_build_for_every_region),
        cmocka_unit_test(random_scores_build_at_another_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
