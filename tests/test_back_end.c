// The planner of banks and the search, with a toy back end whose sizes and cycles are plain arithmetic.
#include "support.h"

#include "build/banks.h"
#include "build/search.h"

enum { PLAYER_BYTES = 100, BANK_BYTES = 1000, ROW_FRAMES = 12 };

// Each frame of the toy's data takes one byte.
static bool pack_toy(void *banks, const ct_span *spans, int count, int *bytes) {
    g_ptr_array_add(banks, g_array_append_vals(ct_spans_new(), spans, count));
    *bytes = PLAYER_BYTES;
    for (int part = 0; part < count; part++)
        *bytes += spans[part].to - spans[part].from;
    return *bytes <= BANK_BYTES;
}

// Its first voice plays a note on each row.
static void add_song(ct_soundtrack *soundtrack, int frames, int loop_start) {
    ct_song *song = ct_soundtrack_add(soundtrack, soundtrack->songs, "song", "", ct_nes_target.chips[0]);
    for (int frame = 0; frame < frames; frame++) {
        ct_cell cells[CT_MAX_VOICES] = {{.pitch = 100,
                                         .level = 15,
                                         .flags = CT_SOUNDS,
                                         .mark = frame % ROW_FRAMES ? CT_MARK_NONE : CT_MARK_NOTE}};
        ct_timeline_append(&song->timeline, cells, (ct_position){0});
    }
    song->timeline.loops = true;
    song->timeline.loop_start = loop_start;
}

static ct_bank_planner toy_planner(const ct_soundtrack *soundtrack, GPtrArray *banks, bool cuts_evenly) {
    return (ct_bank_planner){soundtrack,       banks,
                             BANK_BYTES,       .max_banks = 100,
                             .max_parts = 100, .pack = pack_toy,
                             .context = banks, .cuts_evenly = cuts_evenly};
}

static bool fill(ct_bank_planner planner) {
    g_autoptr(GArray) spans = ct_list_spans(planner.soundtrack);
    return ct_fill_banks(&planner, spans);
}

static GPtrArray *new_banks(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
}

static void assert_covers_songs(const ct_soundtrack *soundtrack, const GPtrArray *banks) {
    int track = 0, frame = 0;
    for (guint bank = 0; bank < banks->len; bank++) {
        const GArray *parts = banks->pdata[bank];
        int bytes = PLAYER_BYTES;
        for (int number = 0; number < (int)parts->len; number++) {
            ct_span part = ct_span_at(parts, number);
            const ct_timeline *timeline = &ct_soundtrack_song(soundtrack, track)->timeline;
            assert_int_equal(part.track, track);
            assert_int_equal(part.from, frame);
            assert_true(part.whole || timeline->loop_start <= part.from || timeline->loop_start >= part.to);
            assert_true(part.whole || ct_timeline_frames(timeline) > BANK_BYTES / 2);
            bytes += part.to - part.from;
            frame = part.to % ct_timeline_frames(timeline);
            track += frame ? 0 : 1;
        }
        assert_in_range(bytes, PLAYER_BYTES + 1, BANK_BYTES);
    }
    assert_int_equal(track, soundtrack->songs->len);
}

static void banks_hold_every_frame_once_and_a_cut_loop_starts_a_part(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(40)) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_auto(ct_soundtrack) soundtrack;
        ct_soundtrack_init(&soundtrack);
        for (int songs = g_rand_int_range(random, 1, 6); songs > 0; songs--) {
            int frames = g_rand_int_range(random, 1, 3 * BANK_BYTES);
            add_song(&soundtrack, frames, g_rand_int_range(random, 0, frames));
        }
        g_autoptr(GPtrArray) banks = new_banks();
        ct_bank_planner planner = toy_planner(&soundtrack, banks, seed % 2);
        planner.cuts_quietly = seed / 2 % 2;
        assert_true(fill(planner));
        assert_covers_songs(&soundtrack, banks);
    }
}

static void a_song_is_cut_before_the_nearest_note_that_follows_a_lull(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack;
    ct_soundtrack_init(&soundtrack);
    add_song(&soundtrack, 2 * (50 * ROW_FRAMES + 5), 0);
    for (int evenly = 0; evenly <= 1; evenly++) {
        g_autoptr(GPtrArray) plain = new_banks(), quiet = new_banks();
        ct_bank_planner planner = toy_planner(&soundtrack, quiet, evenly);
        planner.cuts_quietly = true;
        assert_true(fill(planner) && fill(toy_planner(&soundtrack, plain, evenly)));
        int wanted = ct_span_at(plain->pdata[0], 0).to;
        assert_int_not_equal(wanted % ROW_FRAMES, 0);
        assert_int_equal(ct_span_at(quiet->pdata[0], 0).to,
                         (wanted + ROW_FRAMES / 2) / ROW_FRAMES * ROW_FRAMES);
    }
}

static void too_many_banks_or_parts_are_refused(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack;
    ct_soundtrack_init(&soundtrack);
    add_song(&soundtrack, 5 * BANK_BYTES, 0);
    for (int evenly = 0; evenly <= 1; evenly++) {
        g_autoptr(GPtrArray) banks = new_banks();
        ct_bank_planner planner = toy_planner(&soundtrack, banks, evenly);
        planner.max_banks = planner.max_parts = 4;
        assert_false(fill(planner));
    }
}

// Each goal's driver has a size and a lowest peak, and pays a byte for each cycle that it is pressed below
// LOOSE_PEAK. Nothing fits without banks.
enum { LOOSE_PEAK = 1000 };
static const struct {
    int bytes, lowest_peak;
} TOY_DRIVERS[] = {[CT_FOR_SIZE] = {500, 800}, [CT_FOR_SPEED] = {900, 437}};

static bool build_toy(ct_build *build, const ct_request *request) {
    if (!request->options.bank_bytes)
        return ct_error(request->diags, "too large; leave some out");
    int peak = CLAMP(request->aim_cycles, TOY_DRIVERS[request->options.goal].lowest_peak, LOOSE_PEAK);
    *build = ct_build_of((void *)TOY_DRIVERS);
    build->costs.driver_bytes = TOY_DRIVERS[request->options.goal].bytes;
    build->costs.data_bytes = LOOSE_PEAK - peak;
    g_array_append_vals(build->costs.tracks, &(ct_song_costs){.bound_cycles = peak}, 1);
    return true;
}

static void clear_toy(ct_build *build) {
    build->program = NULL;
    ct_build_clear(build);
}

// Returns the messages, and sets the bytes of a build that succeeds.
static char *search_toy(const char *max_cycles, int bank_bytes, int *bytes) {
    static const ct_goal drivers[] = {CT_FOR_SIZE, CT_FOR_SPEED};
    static const ct_back_end toy = {build_toy, clear_toy, .usual_bank_bytes = 8192,
                                    drivers,   2,         .descends = true};
    g_auto(ct_soundtrack) soundtrack;
    ct_soundtrack_init(&soundtrack);
    g_auto(ct_diags) diags;
    ct_diags_init(&diags);
    ct_build_options options = {CT_OUTPUT_FOLDER, .bank_bytes = bank_bytes,
                                .own = {{"max-cycles", max_cycles}}};
    ct_build build;
    bool found = ct_search(&build, (ct_request){&toy, &soundtrack, options, .diags = &diags});
    *bytes = found ? ct_rom_bytes(&build) : 0;
    clear_toy(&build);
    return messages_of(&diags);
}

static void a_limit_gets_the_smallest_driver_that_meets_it(void **state) {
    (void)state;
    int bytes = 0;
    g_free(search_toy("900", 8192, &bytes));
    assert_int_equal(bytes, 500 + 100);
    g_free(search_toy("700", 8192, &bytes));
    assert_int_equal(bytes, 900 + 300);
}

static void a_refusal_names_what_would_work(void **state) {
    (void)state;
    int bytes = 0;
    g_autofree char *too_slow = search_toy("100", 8192, &bytes), *too_large = search_toy("900", 0, &bytes);
    assert_contains(too_slow, "the least that one takes is 437");
    assert_contains(too_large, "too large; use --bank-size 8K, or leave some out");
}

static void the_least_that_is_named_can_be_had(void **state) {
    (void)state;
    int bytes = 0;
    g_autofree char *at_least = search_toy("437", 8192, &bytes);
    assert_string_equal(at_least, "");
    assert_int_equal(bytes, 900 + LOOSE_PEAK - 437);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(banks_hold_every_frame_once_and_a_cut_loop_starts_a_part),
        cmocka_unit_test(a_song_is_cut_before_the_nearest_note_that_follows_a_lull),
        cmocka_unit_test(too_many_banks_or_parts_are_refused),
        cmocka_unit_test(a_limit_gets_the_smallest_driver_that_meets_it),
        cmocka_unit_test(a_refusal_names_what_would_work),
        cmocka_unit_test(the_least_that_is_named_can_be_had),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
