// The NES driver's budget for the zero page.
#include "console.h"

enum { FRAMES = 600, UNTOUCHED = 0xA5 };

static void build_game(cartridge *game, int budget) {
    g_autofree char *song = random_module(3, (random_shape){false, 1, 3, 1, 200});
    g_autofree char *effect = module_text("", 2, CT_PULSE2, "C-5 00 | E-5 00");
    cartridge_build(game, song, effect,
                    (ct_build_options){.output = CT_OUTPUT_FOLDER,
                                       .goal = CT_FOR_SIZE, // whose data is the same with any budget
                                       .extras = CT_WITH_VOLUME,
                                       .region_choice = CT_REGION_AT_RUN_TIME,
                                       .zero_page_bytes = budget});
}

// Plays a game, which must leave the zero page from `budget` up alone. Returns the updates' cycles.
static int play_within(const cartridge *game, int budget) {
    console c;
    int cycles = 0;
    power_on(&c, game, CT_PAL, UNTOUCHED);
    call(&c, "ct_play", 0);
    call_x(&c, "ct_fade", 4, 20);
    for (int frame = 0; frame < FRAMES; frame++) {
        if (frame % 16 == 0)
            call_x(&c, "ct_play_effect", 0, 0);
        cycles += update(&c);
    }
    for (int address = budget; address < CT_WHOLE_ZERO_PAGE; address++)
        assert_int_equal(c.machine.ram[address], UNTOUCHED);
    return cycles;
}

static void each_budget_is_kept_and_a_larger_one_is_quicker(void **state) {
    (void)state;
    static const int budgets[] = {CT_LEAST_ZERO_PAGE, 21, 41, CT_USUAL_ZERO_PAGE, CT_WHOLE_ZERO_PAGE};
    int last_cycles = G_MAXINT;
    for (size_t i = 0; i < G_N_ELEMENTS(budgets); i++) {
        g_auto(cartridge) game;
        build_game(&game, budgets[i]);
        assert_in_range(game.build.costs.zero_page_bytes, 1, budgets[i]);
        int cycles = play_within(&game, game.build.costs.zero_page_bytes);
        assert_in_range(cycles, 1, last_cycles - 1);
        last_cycles = cycles;
    }
}

static void the_default_is_64_bytes(void **state) {
    (void)state;
    g_auto(cartridge) game;
    build_game(&game, 0);
    assert_in_range(game.build.costs.zero_page_bytes, 60, 64);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_budget_is_kept_and_a_larger_one_is_quicker),
                                       cmocka_unit_test(the_default_is_64_bytes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
