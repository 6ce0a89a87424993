// The algorithms of song/ and pack/ on a song at the model's limits: 32 voices on two chips, 18-bit pitches,
// 7-bit levels and a patch in each cell.
#include "support.h"

#include "pack/peaks.h"
#include "song/hints.h"
#include "song/near_loop.h"
#include "song/retime.h"

enum { CHIP_VOICES = CT_MAX_VOICES / 2, LAST = CT_MAX_VOICES - 1, TOP_PITCH = (1 << 18) - 1, ROWS = 64 };
enum { ROW_FRAMES = 8, PASS_FRAMES = ROWS * ROW_FRAMES };

static ct_chip_voice voices[CHIP_VOICES];
static const ct_hint_rules HINTS = {.min_period = 1, .max_period = TOP_PITCH, .trilling_voice = -1};
static const ct_chip CHIP = {
    .voices = voices, .voice_count = CHIP_VOICES, .channel_count = CHIP_VOICES, .hints = &HINTS};

static ct_song *new_song(void) {
    for (int voice = 0; voice < CHIP_VOICES; voice++)
        voices[voice] = (ct_chip_voice){"wide", .level_bits = 7};
    ct_song *song = ct_song_new(&CHIP);
    ct_song_chip *second = ct_song_add_chip(song, &CHIP);
    for (int note = 0; note < CT_SCALE_NOTES; note++) {
        second->wave_clocks[note] = song->chips[0]->wave_clocks[note] = (float)(250000 * exp2(-note / 12.0));
        second->scale[note] = (int32_t)lroundf(second->wave_clocks[note]);
    }
    song->rate_hz = 60;
    return song;
}

static int note_of(int row) {
    return row % ROWS * (row % ROWS) % 7 + row % 2 * 12;
}

// The last voice has a note on each row, whose level falls through several multiples of 16.
static ct_song *record(int frames, double row_frames) {
    ct_song *song = new_song();
    for (int frame = 0, age = 0; frame < frames; frame++) {
        int row = (int)(frame / row_frames);
        age = frame && row == (int)((frame - 1) / row_frames) ? age + 1 : 0;
        ct_cell cells[CT_MAX_VOICES] = {{0}};
        cells[LAST] =
            (ct_cell){song->chips[1]->scale[note_of(row)], 120 - 7 * age, .flags = CT_SOUNDS, .patch = 300};
        ct_timeline_append(&song->timeline, cells, (ct_position){0});
    }
    return song;
}

static ct_cell *last_voice(const ct_song *song, int frame) {
    return ct_timeline_cell(&song->timeline, frame, LAST);
}

static void a_period_counts_the_patch_and_the_highest_bits(void **state) {
    (void)state;
    const ct_cell changes[] = {{0}, {.pitch = 1 << 17}, {.level = 1 << 6}, {.patch = 1 << 8}};
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        g_autoptr(ct_song) song = record(4 * PASS_FRAMES, ROW_FRAMES);
        for (int frame = 100; frame < 4 * PASS_FRAMES; frame += 2 * PASS_FRAMES) {
            last_voice(song, frame)->pitch ^= changes[i].pitch;
            last_voice(song, frame)->level ^= changes[i].level;
            last_voice(song, frame)->patch ^= changes[i].patch;
        }
        assert_int_equal(ct_find_period(&song->timeline, 4 * PASS_FRAMES), i ? 2 * PASS_FRAMES : PASS_FRAMES);
    }
}

static void a_near_loop_forgives_timing_but_not_a_patch(void **state) {
    (void)state;
    const double row_frames = 7.31;
    g_autoptr(ct_song) song = record(6000, row_frames);
    assert_true(fabs(ct_find_near_loop(song, 0).frames - ROWS * row_frames) < 1);
    for (int frame = 0; frame < 6000; frame++)
        if ((int)(frame / row_frames) % (2 * ROWS) == ROWS + 20)
            last_voice(song, frame)->patch++;
    assert_true(fabs(ct_find_near_loop(song, 0).frames - 2 * ROWS * row_frames) < 1);
}

static void hints_find_the_notes_of_a_second_chip(void **state) {
    (void)state;
    g_autoptr(ct_song) song = record(PASS_FRAMES, ROW_FRAMES);
    last_voice(song, 3)->patch++;
    ct_guess_hints(song);
    assert_int_equal(last_voice(song, 3)->mark, CT_MARK_CHANGE);
    for (int frame = ROW_FRAMES; frame < PASS_FRAMES; frame++) {
        assert_int_equal(last_voice(song, frame)->mark, frame % ROW_FRAMES ? CT_MARK_NONE : CT_MARK_NOTE);
        assert_int_equal(last_voice(song, frame)->note, note_of(frame / ROW_FRAMES));
    }
}

static void retiming_holds_a_whole_cell(void **state) {
    (void)state;
    g_autoptr(ct_song) song = record(PASS_FRAMES, ROW_FRAMES);
    song->timeline.loops = true;
    assert_int_equal(ct_retime(song, 120).notes, 0);
    g_autoptr(ct_song) original = record(PASS_FRAMES, ROW_FRAMES);
    assert_int_equal(ct_timeline_frames(&song->timeline), 2 * PASS_FRAMES);
    for (int frame = 0; frame < 2 * PASS_FRAMES; frame++)
        assert_true(ct_cells_sound_alike(last_voice(song, frame), last_voice(original, frame / 2)));
}

// Every lane starts its notes in the same frames, so all must move for those to come within the budget.
static void the_packer_spreads_the_walks_of_every_lane(void **state) {
    (void)state;
    enum { FRAMES = 8 * ROW_FRAMES, WALK_CYCLES = 100 };
    static const ct_format format = {12, 28, .loop_bytes = 32, .class_cycles[CT_NEAR_CALL] = 1,
                                     .walk_cycles = WALK_CYCLES};
    ct_step steps[FRAMES];
    int cycles[FRAMES + 1] = {0};
    for (int frame = 0; frame < FRAMES; frame++) {
        bool starts = frame % ROW_FRAMES == 0;
        steps[frame] = (ct_step){frame / ROW_FRAMES, 15, .mark = starts ? CT_MARK_NOTE : CT_MARK_NONE};
        cycles[frame] = starts ? CT_MAX_VOICES * WALK_CYCLES : 0;
    }
    ct_part part = {.frames = FRAMES, .loop_start = -1};
    ct_pack_input input = {CT_MAX_VOICES, CT_MAX_VOICES, .parts = &part, .part_count = 1};
    for (int lane = 0; lane < CT_MAX_VOICES; lane++) {
        part.steps[lane] = steps;
        input.kinds[lane] = CT_UNPITCHED;
    }
    ct_pack_options options = {&format, .max_bytes = 4096};
    ct_program program;
    assert_true(ct_pack(&program, &input, &options));
    int lanes_at[CT_MAX_DELAY + 1] = {0}, share = CT_MAX_VOICES / (CT_MAX_DELAY + 1);
    assert_true(ct_retime_lanes(&program, &input, &options, (const int *[]){cycles}, share * WALK_CYCLES));
    for (int lane = 0; lane < CT_MAX_VOICES; lane++)
        lanes_at[program.delays[lane]]++;
    for (int delay = 0; delay <= CT_MAX_DELAY; delay++)
        assert_in_range(lanes_at[delay], 1, share + 1);
    ct_program_clear(&program);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_period_counts_the_patch_and_the_highest_bits),
        cmocka_unit_test(a_near_loop_forgives_timing_but_not_a_patch),
        cmocka_unit_test(hints_find_the_notes_of_a_second_chip),
        cmocka_unit_test(retiming_holds_a_whole_cell),
        cmocka_unit_test(the_packer_spreads_the_walks_of_every_lane),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
