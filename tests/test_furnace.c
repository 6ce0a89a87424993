// Furnace's text export, and the timing that is worked out from its rows.
#include "support.h"

#include "formats/furnace/listing.h"

static const char HEAD[] =
    "# Song Information\n\n- name: Game\n- author: Us\n\n# Sound Chips\n\n- NES (Ricoh 2A03)\n"
    "  - id: 08\n  - volume: 1\n- Konami VRC6\n  - id: 1B\n\n# Song Comments\n\n"
    "# Subsongs\n## 7: Not one\n\n# Instruments\n\n# Subsongs\n\n";

static void read_listing(ct_furnace_listing *listing, const char *subsongs) {
    g_autofree char *text = g_strconcat(HEAD, subsongs, NULL);
    assert_true(ct_furnace_read_listing(listing, (ct_reader){(const uint8_t *)text, .size = strlen(text)}));
}

// `wanted` has "order.row@tick" for each row that is played, and then the ticks in all and the loop's step.
static void expect_walk(const char *subsong, const char *wanted) {
    g_autofree char *text = g_strconcat("## 0: One\n- tick rate: 50\n", subsong, NULL);
    g_auto(ct_furnace_listing) listing = {0};
    read_listing(&listing, text);
    ct_furnace_pass pass = ct_furnace_walk(&g_array_index(listing.subsongs, ct_furnace_subsong, 0));
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < pass.steps->len; i++) {
        ct_furnace_step step = g_array_index(pass.steps, ct_furnace_step, i);
        g_string_append_printf(found, "%d.%d@%.0f ", step.order, step.row, 50 * step.seconds);
    }
    g_string_append_printf(found, "%.0f %d", 50 * pass.seconds, pass.loop_step);
    g_array_unref(pass.steps);
    assert_string_equal(found->str, wanted);
}

static void it_has_the_chips_and_subsongs_but_not_the_comments(G_GNUC_UNUSED void **state) {
    g_auto(ct_furnace_listing) listing = {0};
    read_listing(&listing,
                 "## 0: \r\n- pattern length: 2\r\n----- ORDER 00\r\n00 |OFF .. .. ....|C#4 00 .. ....\r\n"
                 "## 1: Böss: 2\r\n");
    assert_string_equal(listing.title, "Game");
    assert_int_equal(listing.chips->len, 2);
    assert_int_equal(g_array_index(listing.chips, ct_furnace_chip, 1).id, 0x1B);
    assert_int_equal(listing.subsongs->len, 2);
    assert_string_equal(g_array_index(listing.subsongs, ct_furnace_subsong, 1).name, "Böss: 2");
    assert_false(listing.has_notes[0]);
    assert_true(listing.has_notes[1]);
}

static void rows_follow_speeds_and_jumps(G_GNUC_UNUSED void **state) {
    expect_walk("- speeds: 4 3\n- pattern length: 3\n----- ORDER 00\n", "0.0@0 0.1@4 0.2@7 11 0");
    expect_walk("- speeds: 2\n- time base: 1\n- virtual tempo: 2/3\n- pattern length: 2\n----- ORDER 00\n",
                "0.0@0 0.1@6 12 0");
    expect_walk("- speeds: 6\n- pattern length: 4\n----- ORDER 00\n01 |... .. .. 0F02|... .. .. .... 0D02\n"
                "----- ORDER 01\n03 |... .. .. 0B01\n",
                "0.0@0 0.1@6 1.2@8 1.3@10 1.0@12 1.1@14 16 2");
    expect_walk("- speeds: 6\n- pattern length: 4\n----- ORDER 00\n01 |... .. .. C064\n02 |... .. .. FF..\n",
                "0.0@0 0.1@6 0.2@9 12 -1");
}

static void any_rows_are_walked_once_and_in_time(G_GNUC_UNUSED void **state) {
    static const int effects[] = {0x09, 0x0B, 0x0D, 0x0F, 0xC0, 0xC3, 0xF0, 0xFD, 0xFE};
    FOR_EACH_SEED (seed, 200) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        int orders = g_rand_int_range(random, 1, 6), rows = g_rand_int_range(random, 1, 9);
        g_autoptr(GString) text = g_string_new(NULL);
        g_string_printf(text, "## 0: \n- speeds: 3 0\n- pattern length: %d\n", rows);
        for (int row = 0; row < orders * rows; row++) {
            if (row % rows == 0)
                g_string_append(text, "----- ORDER 00\n");
            int effect = effects[g_rand_int_range(random, 0, G_N_ELEMENTS(effects))];
            g_string_append_printf(text, "%02X |... .. .. %02X%02X\n", row % rows, effect,
                                   g_rand_int_range(random, 0, 12));
        }
        g_auto(ct_furnace_listing) listing = {0};
        read_listing(&listing, text->str);
        ct_furnace_pass pass = ct_furnace_walk(&g_array_index(listing.subsongs, ct_furnace_subsong, 0));
        g_autoptr(GArray) steps = pass.steps;
        assert_in_range(steps->len, 1, orders * rows);
        assert_in_range(pass.loop_step, 0, steps->len - 1);
        for (guint i = 0; i < steps->len; i++) {
            const ct_furnace_step *step = &g_array_index(steps, ct_furnace_step, i);
            assert_true(step->order < orders && step->row < rows);
            assert_true(step->seconds < (i + 1 < steps->len ? step[1].seconds : pass.seconds));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_has_the_chips_and_subsongs_but_not_the_comments),
                                       cmocka_unit_test(rows_follow_speeds_and_jumps),
                                       cmocka_unit_test(any_rows_are_walked_once_and_in_time)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
