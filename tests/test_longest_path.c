// The bound on a routine's cycles.
#include "support.h"

#include "cpu/longest_path.h"

enum { ORIGIN = 0x8000 };

static uint8_t read_code(void *context, uint16_t address) {
    return ((const uint8_t *)context)[address - ORIGIN];
}

#define LONGEST(known, count, ...)                                                                           \
    ct_longest_path((ct_bus){read_code, NULL, (uint8_t[]){__VA_ARGS__}}, ORIGIN, known, count)

enum {
    NOP = 0xEA,
    RTS = 0x60,
    BNE = 0xD0,
    JSR = 0x20,
    JMP = 0x4C,
    LDX = 0xA2,
    LDA_ABS_X = 0xBD,
    JMP_IND = 0x6C
};

static void the_longer_way_counts(void **state) {
    (void)state;
    assert_int_equal(LONGEST(NULL, 0, LDA_ABS_X, 0, 0, RTS), 5 + 6);
    assert_int_equal(LONGEST(NULL, 0, BNE, 0, RTS), 4 + 6);
    assert_int_equal(LONGEST(NULL, 0, BNE, 2, NOP, NOP, RTS), 2 + 4 + 6);
    assert_int_equal(LONGEST(NULL, 0, JSR, 6, 0x80, JMP, 6, 0x80, NOP, RTS), 6 + 8 + 3 + 8);
}

static void a_known_routine_is_not_followed(void **state) {
    (void)state;
    const ct_known_cost known[] = {{0x9000, 100}, {0x9100, 200}, {0x800B, 0}};
    assert_int_equal(LONGEST(known, 3, LDX, 8, JSR, 0, 0x91, LDX, 4, JSR, 0, 0x90, NOP),
                     8 + 200 + 8 + 100 + 2);
}

static void a_loop_or_an_unknown_jump_has_no_bound(void **state) {
    (void)state;
    assert_int_equal(LONGEST(NULL, 0, NOP, BNE, 0xFD, RTS), -1);
    assert_int_equal(LONGEST(NULL, 0, JSR, 0, 0x80, RTS), -1);
    assert_int_equal(LONGEST(NULL, 0, JMP_IND, 0, 0, RTS), -1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_longer_way_counts),
        cmocka_unit_test(a_known_routine_is_not_followed),
        cmocka_unit_test(a_loop_or_an_unknown_jump_has_no_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
