// Songs that branch, on the console.
#include "console.h"

#include <math.h>

// Each pattern lasts two frames, and the noise's pitch tells which it is.
static void start(cartridge *game, console *c, const char *songs, ct_build_options options) {
    g_autoptr(GString) text = g_string_new("tune 1\n");
    for (int number = 0; number < 8; number++)
        g_string_append_printf(text, "pattern p%d\nrows | noise | pulse1\n2t | %d | C-3\n", number, number);
    cartridge_build(game, g_string_append(text, songs)->str, NULL, options);
    power_on(c, game, CT_NTSC, 0xFF);
}

static void play(console *c, int song) {
    call(c, "ct_play", song);
    expect_silence(c, c->image->program.starts_late);
}

// Returns -1 for silence.
static int next_pattern(console *c) {
    update(c);
    int first = c->heard[CT_NOISE].level ? c->heard[CT_NOISE].pitch : -1;
    update(c);
    assert_int_equal(c->heard[CT_NOISE].pitch, MAX(first, 0));
    return first;
}

static void each_intensity_takes_its_branch_from_the_next_section(void **state) {
    (void)state;
    static const int CASES[][2] = {{0, 0}, {1, 1}, {3, 1}, {4, 2}, {14, 2}, {15, 3}, {200, 3}, {0, 0}};
    for (int bank_bytes = 0; bank_bytes <= 4096; bank_bytes += 4096) {
        g_auto(cartridge) game;
        console c;
        start(&game, &c,
              "song s\ntop: intensity { 0: play p0  1: play p1  4: play p2  15: play p3 }\njump top",
              (ct_build_options){.output = CT_OUTPUT_FOLDER, .bank_bytes = bank_bytes});
        play(&c, 0);
        for (size_t i = 0, playing = 0; i < G_N_ELEMENTS(CASES); playing = CASES[i++][1]) {
            update(&c);
            call(&c, "ct_set_intensity", CASES[i][0]);
            update(&c);
            assert_int_equal(c.heard[CT_NOISE].pitch, playing);
            assert_int_equal(next_pattern(&c), CASES[i][1]);
        }
    }
}

static void a_voice_joins_in_from_its_intensity(void **state) {
    (void)state;
    g_auto(cartridge) game;
    console c;
    start(&game, &c, "song s\nlayer 2 pulse1\ntop: play p5\njump top", (ct_build_options){0});
    play(&c, 0);
    for (int turn = 0; turn < 8; turn++) {
        call(&c, "ct_set_intensity", (turn + 1) % 4);
        assert_int_equal(next_pattern(&c), 5);
        assert_int_equal(c.heard[CT_PULSE1].level != 0, turn % 4 >= 2);
    }
}

static void the_weights_hold_over_10000_choices(void **state) {
    (void)state;
    enum { CHOICES = 10000, ALL = 200 };
    static const int WEIGHTS[] = {100, 50, 30, 15, 4, 1}, SEEDS[] = {0, 1, 2, 0x1234, 0xFFFF};
    g_auto(cartridge) game;
    console c;
    start(&game, &c,
          "song s\ntop: choose { 100: play p0  50: play p1  30: play p2  15: play p3  4: play p4  1: play p5 "
          "}\njump top",
          (ct_build_options){0});
    for (size_t i = 0; i < G_N_ELEMENTS(SEEDS); i++) {
        int counts[G_N_ELEMENTS(WEIGHTS)] = {0}, repeats = 0;
        call_x(&c, "ct_seed", SEEDS[i] & 0xFF, SEEDS[i] >> 8);
        play(&c, 0);
        for (int choice = 0, last = 1; choice < CHOICES; choice++) {
            int pattern = next_pattern(&c);
            counts[pattern]++;
            repeats += !pattern && !last;
            last = pattern;
        }
        for (size_t k = 0; k < G_N_ELEMENTS(WEIGHTS); k++) {
            double share = (double)WEIGHTS[k] / ALL;
            assert_true(fabs(counts[k] - CHOICES * share) < 4 * sqrt(CHOICES * share * (1 - share)));
        }
        assert_in_range(repeats, CHOICES / 4 - 250, CHOICES / 4 + 250); // a choice does not lean on the last
    }
}

static void a_choice_may_have_hundreds_of_paths(void **state) {
    (void)state;
    enum { PATHS = 200 };
    g_autoptr(GString) text = g_string_new("tune 1\nsong s\ntop: choose {\n");
    for (int path = 0; path < PATHS; path++)
        g_string_append_printf(text, "1: rows | pulse1\n1t | %d vol=%d\n", 100 + path, 1 + path % 15);
    g_auto(cartridge) game;
    cartridge_build(&game, g_string_append(text, "}\njump top")->str, NULL,
                    (ct_build_options){.goal = CT_FOR_SIZE});
    assert_int_equal(ct_soundtrack_song(&game.soundtrack, 0)->flow->nodes->len, 2 * PATHS - 1);
}

static void an_entry_is_taken_when_the_section_ends(void **state) {
    (void)state;
    enum { BOSS, CALM, OTHER_SONGS };
    g_auto(cartridge) game;
    console c;
    start(&game, &c,
          "song a\ntop: play p0 p1 p2\njump top\nentry boss: play p3\nend\nentry calm: play p4\njump top\n"
          "song b\nentry other: play p6 p7",
          (ct_build_options){.output = CT_OUTPUT_FOLDER});
    play(&c, 0);
    update(&c);
    call(&c, "ct_go_to", CALM);
    update(&c);
    assert_int_equal(c.heard[CT_NOISE].pitch, 0);
    call(&c, "ct_go_to", OTHER_SONGS);
    call(&c, "ct_go_to", 99);
    assert_int_equal(next_pattern(&c), 4);
    call(&c, "ct_go_to", BOSS);
    assert_int_equal(next_pattern(&c), 0);
    assert_int_equal(next_pattern(&c), 3);
    assert_int_equal(next_pattern(&c), -1);
    call(&c, "ct_go_to", BOSS);
    play(&c, 0);
    assert_int_equal(next_pattern(&c), 0);
    assert_int_equal(next_pattern(&c), 1);
}

static void a_song_that_never_branches_pays_nothing(void **state) {
    (void)state;
    g_auto(cartridge) flowing, written_out;
    console c;
    start(&written_out, &c, "song s\nplay p0\ntop: play p1 p2 p2 p1 p2 p2\njump top", (ct_build_options){0});
    start(&flowing, &c,
          "song s\nlayer 3 triangle\nplay p0\ntop: repeat 2 { play p1\nrepeat 2 { choose { 1: play p2  5: "
          "play p2 } } }\njump top",
          (ct_build_options){0});
    assert_true(g_bytes_equal(flowing.build.file, written_out.build.file));
    assert_int_equal(ct_nes_image_symbol(c.image, "ct_seed"), 0);
}

// Steers at random, and follows the same orders in the model.
static void steer(console *c, const cartridge *game, int song, GRand *random) {
    enum { FRAMES = 1500, ORDERS = 30 };
    const ct_song *model = ct_soundtrack_song(&game->soundtrack, song);
    const ct_nes_program *program = &c->image->program;
    ct_order orders[ORDERS] = {{0}};
    for (int i = 1; i < ORDERS; i++)
        orders[i] = (ct_order){i * FRAMES / ORDERS, g_rand_int_range(random, 0, 7),
                               g_rand_int_range(random, 0, 4) ? NULL
                               : i % 2                        ? "l0"
                                                              : "l1"};
    ct_steering steering = {g_rand_int_range(random, 0, CT_CHANCES), orders, ORDERS};
    g_autoptr(GArray) path = ct_song_path(model, &steering, FRAMES);
    if (program->seed)
        call_x(c, "ct_seed", steering.seed & 0xFF, steering.seed >> 8);
    for (int frame = 0; frame < (int)path->len; frame++) {
        const ct_order *order = frame % (FRAMES / ORDERS) ? NULL : &orders[frame / (FRAMES / ORDERS)];
        if (order && !order->entry && program->set_intensity)
            call(c, "ct_set_intensity", order->intensity);
        if (order && order->entry && ct_find_entry(model, order->entry) >= 0)
            call(c, "ct_go_to", ct_first_entry(&game->soundtrack, song) + ct_find_entry(model, order->entry));
        if (!frame)
            play(c, song);
        assert_in_range(update(c), 1, ct_track_costs(&game->build.costs, song)->bound_cycles);
        for (int voice = 0; voice < CT_APU_TONES; voice++) {
            const ct_cell *wanted =
                ct_timeline_cell(&model->timeline, g_array_index(path, int, frame), voice);
            if (voice != CT_TRIANGLE || !(wanted->flags & CT_SHAPED)) // its counter may have run out
                assert_heard(c, voice, wanted);
        }
    }
}

static void random_scores_keep_their_sound_and_their_peak_on_any_path(void **state) {
    (void)state;
    g_autofree char *effect = module_text("", 2, CT_NOISE, "5-# 00");
    FOR_EACH_SEED (seed, seed_count(36)) {
        g_autofree char *text = random_score(seed);
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_auto(cartridge) game;
        console c;
        print_message("seed %u\n", seed);
        cartridge_load(&game, text, seed % 5 ? NULL : effect);
        assert_survives_as_score(&game.soundtrack);
        build_with(&game.build, &game.soundtrack,
                   &(ct_build_options){.output = seed / 3 % 4,
                                       .goal = seed % 3,
                                       .bank_bytes = seed % 7 ? 0 : CT_MIN_BANK_BYTES,
                                       .extras = seed % 2 ? CT_WITH_CUES : 0,
                                       .zero_page_bytes = seed % 4 == 1 ? CT_LEAST_ZERO_PAGE : 0,
                                       .region_choice = seed % 11 < 2 ? 1 + seed % 11 : 0,
                                       .region = CT_PAL});
        power_on(&c, &game, CT_NTSC, 0xFF);
        for (int turn = 0; turn < 6; turn++)
            steer(&c, &game, turn % (int)game.soundtrack.songs->len, random);
    }
}

static void a_plain_song_beside_one_that_branches_plays_on(void **state) {
    (void)state;
    for (int bank_bytes = 0; bank_bytes <= 4096; bank_bytes += 4096) {
        g_auto(cartridge) game;
        console c;
        start(&game, &c, "song a\nentry e: play p0\nsong b\ntop: play p1 p2 p3\njump top",
              (ct_build_options){.bank_bytes = bank_bytes});
        play(&c, 1);
        expect_song(&c, 1, 0, 0x10100);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_intensity_takes_its_branch_from_the_next_section),
        cmocka_unit_test(a_voice_joins_in_from_its_intensity),
        cmocka_unit_test(the_weights_hold_over_10000_choices),
        cmocka_unit_test(a_choice_may_have_hundreds_of_paths),
        cmocka_unit_test(an_entry_is_taken_when_the_section_ends),
        cmocka_unit_test(a_song_that_never_branches_pays_nothing),
        cmocka_unit_test(a_plain_song_beside_one_that_branches_plays_on),
        cmocka_unit_test(random_scores_keep_their_sound_and_their_peak_on_any_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
