// VGMs for the SN76489, and PSGlib's files.
#include "psg_inputs.h"

#include "base/bytes.h"
#include "chips/sn76489/listener.h"

#include <math.h>

enum { FRAMES = 60 };

static char *import_vgm(ct_soundtrack *soundtrack, const char *words) {
    g_autoptr(GByteArray) vgm = psg_vgm(words);
    return import_file(soundtrack, "x.vgm", vgm, (ct_import_options){0});
}

static void expect_frames(const char *words, int voice, const char *wanted) {
    g_auto(ct_soundtrack) soundtrack;
    g_autofree char *messages = import_vgm(&soundtrack, words);
    assert_string_equal(messages, "");
    expect_voice(&soundtrack, 0, voice, wanted);
}

static void writes_become_frames(void **state) {
    (void)state;
    expect_frames("8E 0F 92 !62 03 !62 81 !62 9F +7350 !66", CT_TONE0, "13:254 12:254 12:241");
    expect_frames("A5 B0 +10 B1 +358 B2 +1102 !66", CT_TONE1, "14:5 13:5");
    expect_frames("E4 F0 !62 !62 E4 !62 E5 !62 C8 E7 !62 C9 !62 !66", CT_PSG_NOISE,
                  "15:0/4! 15:0/4 15:0/4! 15:0/5 15:8/7 15:9/7");
    expect_frames("90 !62 !4F !E1 !62 !66", CT_PSG_STEREO, ". 30:0");
    expect_frames("28=67108864 90 !4F !E1 !62 !66", CT_PSG_STEREO, ".");
    expect_frames("28=16777216 90 !62 !66", CT_TONE0, "15:1023");
    expect_frames("18=1470 91 !62 !62 !00 !00", CT_TONE0, "14:0 14:0");
    expect_frames("91 !62", CT_TONE0, "14:0");
}

static void a_burst_of_writes_stays_in_a_frame_of_its_own(void **state) {
    (void)state;
    // The two halves of a period lie either side of the middle of a frame.
    expect_frames("80 08 90 +1100 8F +5 04 +1100 !66", CT_TONE0, "15:128 15:79 15:79");
    // The bursts waver about the middle.
    expect_frames("+360 90 +745 91 +725 92 +745 93 +725 94 +1110 !66", CT_TONE0,
                  "15:0 15:0 14:0 13:0 12:0 11:0");
}

static void what_cannot_be_heard_has_no_warning(void **state) {
    (void)state;
    expect_frames("81 +200 82 +100 83 +435 90 !62 !66", CT_TONE0, ". 15:3");
    expect_frames("90 !62 91 +300 92 +435 !66", CT_TONE0, "15:0 13:0");
    expect_frames("80 10 90 !62 81 +300 82 +435 !66", CT_TONE0, "15:256 15:258");
    expect_frames("90 !62 9F +147 90 +588 !66", CT_TONE0, "15:0 15:0");
    expect_frames("90 91 92 93 94 95 96 97 +1 98 +734 !66", CT_TONE0, "7:0");
}

static void stereo_that_pans_no_sound_is_none(void **state) {
    (void)state;
    static const char *const CASES[][2] = {{"!4F !FF 90 !62 !66", "15:0"},
                                           {"!4F !00 !62 !4F !FF 90 !62 !66", ". 15:0"},
                                           {"!4F !1F 90 !62 !66", "15:0"},
                                           {"90 !62 !4F !EE !62 !4F !FF !62 !66", "15:0 . 15:0"}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_auto(ct_soundtrack) soundtrack;
        g_autofree char *messages = import_vgm(&soundtrack, CASES[i][0]);
        assert_string_equal(messages, "");
        assert_false(ct_psg_has_stereo(&soundtrack));
        expect_voice(&soundtrack, 0, CT_TONE0, CASES[i][1]);
    }
}

// On TI's chip it has 15 steps, and on Sega's 16.
static void periodic_noise_keeps_its_pitch(void **state) {
    (void)state;
    expect_frames("28=983043 C0 0A E3 F0 !62 !66", CT_PSG_NOISE, "15:150/3!");
    expect_frames("28=983043 E0 F0 !62 E2 !62 E6 !62 !66", CT_PSG_NOISE, "15:15/3! 15:60/3 15:0/6");
}

static void a_loop_starts_where_what_carries_over_has_settled(void **state) {
    (void)state;
    expect_frames("81 90 !62 loop 82 !62 83 !62 !66", CT_TONE0, "15:1 | 15:2 15:3");
    expect_frames("81 90 loop !62 82 !62 91 !62 90 !66", CT_TONE0, "15:1 | 15:2 14:2 15:2");
    expect_frames("90 !62 9F loop !62 !66", CT_TONE0, "15:0");
}

static void the_rate_decides_the_region(void **state) {
    (void)state;
    static const struct {
        const char *words;
        int rate_hz, clock_hz;
    } CASES[] = {
        {"90 !62 91 !62 92 !62 !66", 60, 0},           {"90 !63 91 !63 92 !63 !66", 50, 3579545},
        {"24=60 0C=3546895 90 !63 91 !63 !66", 50, 0}, {"24=50 90 +4410 91 +4410 !66", 50, 3579545},
        {"0C=3546893 90 +4410 91 +4410 !66", 50, 0},   {"0C=4000000 90 !62 91 !62 !66", 60, 4000000}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_auto(ct_soundtrack) soundtrack;
        g_free(import_vgm(&soundtrack, CASES[i].words));
        const ct_song *song = ct_soundtrack_song(&soundtrack, 0);
        assert_int_equal(song->rate_hz, CASES[i].rate_hz);
        assert_int_equal(ct_region_rate_hz(song->region), CASES[i].rate_hz);
        assert_int_equal(ct_psg_of(song)->clock_hz, CASES[i].clock_hz);
    }
}

static void what_would_be_lost_is_named(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"90 !51 !20 !10 !62 !66", "error: the file also plays the YM2413 (FM), whose sound would be lost"},
        {"90 !30 !90 !A0 !08 !0F !62 !66", "a second SN76489 and the AY-3-8910"},
        {"0C=0 !51 !20 !10 !62 !66", "neither the NES's 2A03, Sega's SN76489 nor the YM2612"},
        {"+44100 B0 +5 B1 +5 B2 +5 B3 +5 B4 +5 B5 +5 B6 +5 B7 !62 !66",
         "0:01.00, tone 1, and wherever else: the volume is written many times"},
        {"90 +200 9F +535 !66", "tone 0, and wherever else: a sound starts and is over within one frame"},
        {"A0 08 B0 !62 A0 0A +300 A0 0C +435 !66", "0:00.01, tone 1, and wherever else: a sound starts"},
        {"28=983043 D0 E3 F0 !62 !66", "periodic noise plays at another pitch"},
        {"18=44100 90 !62 !00 !00", "cut short at byte 67: its commands stop after 0.02 of 1.00 seconds"},
        {"90 !62 !50", "cut short at byte 67"},
        {"90 !62 !25 !66", "byte 67: $25 is no VGM command"},
        {"0C=9 90 !62 !66", "byte 12: the chip's clock is 9 Hz"}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_auto(ct_soundtrack) soundtrack;
        g_autofree char *messages = import_vgm(&soundtrack, CASES[i][0]);
        assert_contains(messages, CASES[i][1]);
    }
}

static char *retune(ct_song *song, ct_region region) {
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    ct_psg_retune(song, region, &diags);
    return messages_of(&diags);
}

static void another_clock_is_retuned(void **state) {
    (void)state;
    g_auto(ct_soundtrack) slow, fast;
    g_free(import_vgm(&slow, "0C=3000000 84 06 90 !62 8C 35 !62 88 3E !62 81 00 !62 !66"));
    g_autofree char *messages = retune(ct_soundtrack_song(&slow, 0), CT_NTSC);
    expect_voice(&slow, 0, CT_TONE0, "15:119 15:1023 15:597 15:1");
    assert_contains(messages, "0:00.03, tone 0, and wherever else: this console's clock cannot play so low");
    // At 4 MHz, 15 steps of period 160 are 52.08 Hz; 16 steps of 134 on the console are 52.17.
    g_free(import_vgm(&fast, "0C=4000000 28=983043 C0 0A E3 F0 !62 !66"));
    g_free(retune(ct_soundtrack_song(&fast, 0), CT_NTSC));
    expect_voice(&fast, 0, CT_PSG_NOISE, "15:134/3!");
}

static void a_fixed_rate_is_retuned_by_tone_2_while_that_is_silent(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack;
    g_free(import_vgm(&soundtrack, "0C=4000000 E2 F0 !62 FF !62 D0 F0 !62 !66"));
    g_autofree char *messages = retune(ct_soundtrack_song(&soundtrack, 0), CT_NTSC);
    expect_voice(&soundtrack, 0, CT_PSG_NOISE, "15:57/3! . 15:0/2");
    assert_contains(messages, "0:00.03, noise, and wherever else: periodic noise at a fixed rate");
}

static void the_lowest_note_goes_to_the_other_region_without_a_warning(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack;
    g_free(import_vgm(&soundtrack, "0C=3546893 8F 3F 90 !63 !66"));
    g_autofree char *messages = retune(ct_soundtrack_song(&soundtrack, 0), CT_NTSC);
    expect_voice(&soundtrack, 0, CT_TONE0, "15:1023");
    assert_string_equal(messages, "");
}

typedef struct {
    GByteArray *frames[FRAMES];
    int loop; // FRAMES for none
    GString *vgm;
} random_log;

static void make_log(random_log *log, guint32 seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    log->loop = seed % 4 ? g_rand_int_range(random, 0, FRAMES) : FRAMES;
    log->vgm = g_string_new("24=60");
    for (int frame = 0; frame < FRAMES; frame++) {
        GByteArray *writes = log->frames[frame] = g_byte_array_new();
        g_string_append(log->vgm, frame == log->loop ? " loop" : "");
        while (g_rand_int_range(random, 0, 2 + (int)seed % 5)) {
            int value = g_rand_int_range(random, 0x40, 0x100), kind = g_rand_int_range(random, 0, 7);
            value = kind == 0 ? 0xE0 | (value & 7) : kind == 1 ? value | 0x9F : value;
            ct_put_number(writes, value, 1);
            g_string_append_printf(log->vgm, " %02X", value);
        }
        g_string_append(log->vgm, " !62");
    }
    g_string_append(log->vgm, " !66");
}

static void clear_log(random_log *log) {
    for (int frame = 0; frame < FRAMES; frame++)
        g_byte_array_unref(log->frames[frame]);
    g_string_free(log->vgm, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(random_log, clear_log)

// Replays the longest run of bytes that is already in the file.
static GByteArray *as_psglib(const random_log *log) {
    g_autoptr(GByteArray) plain = g_byte_array_new();
    for (int frame = 0; frame < FRAMES; frame++) {
        add_bytes(plain, frame == log->loop ? "01" : "");
        add_bytes(g_byte_array_append(plain, log->frames[frame]->data, log->frames[frame]->len), "38");
    }
    GByteArray *file = g_byte_array_new();
    g_autofree bool *is_plain = g_new0(bool, plain->len);
    for (guint at = 0, best = 0, from = 0; at < plain->len; at += best < 4 ? 1 : best) {
        best = 0;
        for (guint start = 0, run = 0; start < file->len; start++) {
            for (run = 0; run < 51 && start + run < file->len && at + run < plain->len &&
                          is_plain[start + run] && file->data[start + run] == plain->data[at + run];)
                run++;
            from = run > best ? start : from;
            best = MAX(best, run);
        }
        is_plain[file->len] = best < 4;
        ct_put_number(file, best < 4 ? plain->data[at] : (best + 4) | from << 8, best < 4 ? 1 : 3);
    }
    return add_bytes(file, "00");
}

static void assert_plays(const random_log *log, const ct_song *song) {
    ct_psg_listener chip;
    ct_cell cells[CT_PSG_VOICES], before = {0};
    ct_psg_listener_init(&chip);
    for (int elapsed = 0, frame = 0; elapsed < 8 * FRAMES && frame < FRAMES; elapsed++) {
        for (guint i = 0; i < log->frames[frame]->len; i++)
            ct_psg_listener_write(&chip, log->frames[frame]->data[i]);
        ct_psg_listener_end_frame(&chip, cells);
        ct_psg_settle_restart(&cells[CT_PSG_NOISE], &before);
        before = cells[CT_PSG_NOISE];
        for (int voice = 0; voice < CT_PSG_VOICES; voice++)
            if (!ct_cells_sound_alike(
                    &cells[voice],
                    ct_timeline_cell(&song->timeline, ct_timeline_frame_at(&song->timeline, elapsed), voice)))
                fail_msg("frame %d: %s differs", elapsed, ct_psg_voice_name(voice));
        frame = frame + 1 < FRAMES ? frame + 1 : log->loop;
    }
}

static void any_log_plays_exactly_through_many_loops_and_makes_a_score(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(100)) {
        g_auto(random_log) log;
        g_auto(ct_soundtrack) vgm, psglib;
        make_log(&log, seed);
        g_autoptr(GByteArray) file = as_psglib(&log);
        g_free(import_vgm(&vgm, log.vgm->str));
        g_free(import_file(&psglib, "X.PSG", file, (ct_import_options){.as_effects = log.loop == FRAMES}));
        assert_plays(&log, ct_soundtrack_track(&vgm, 0));
        assert_plays(&log, ct_soundtrack_track(&psglib, 0));
        assert_survives_as_score(&vgm);
    }
}

static void retuning_keeps_every_pitch(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(30)) {
        g_auto(random_log) log;
        g_auto(ct_soundtrack) old, new;
        make_log(&log, seed);
        g_string_prepend(log.vgm, "0C=4000000 ");
        g_free(import_vgm(&old, log.vgm->str));
        g_free(import_vgm(&new, log.vgm->str));
        g_free(retune(ct_soundtrack_song(&new, 0), CT_PAL));
        assert_well_formed(ct_soundtrack_song(&new, 0));
        const GArray *before = ct_soundtrack_song(&old, 0)->timeline.cells,
                     *after = ct_soundtrack_song(&new, 0)->timeline.cells;
        for (guint i = 0; i < before->len; i++) {
            ct_cell was = g_array_index(before, ct_cell, i);
            bool was_fixed = was.unit != g_array_index(after, ct_cell, i).unit;
            int period = was_fixed ? CT_PSG_HIGH_RATE_PERIOD << was.unit : was.pitch;
            double wanted = period * (period > 1 ? 3546893 / 4e6 : 1);
            assert_true(fabs(g_array_index(after, ct_cell, i).pitch - wanted) <= MAX(0.5, 0.003 * wanted));
        }
    }
}

static void a_psglib_file_has_the_given_rate_and_clear_errors(void **state) {
    (void)state;
    static const char *const CASES[][2] = {{"90 38", "cut short at byte 2"},
                                           {"90 38 08 40 00 00", "byte 2: a replay reaches past the end"},
                                           {"90 38 08 00 00 00", "byte 2: $08 is no command here"},
                                           {"90 05 00", "byte 1: $05 is no command here"},
                                           {"50 53 47 1A 00", "a log of the AY chip"}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_auto(ct_soundtrack) soundtrack;
        g_autoptr(GByteArray) file = add_bytes(g_byte_array_new(), CASES[i][0]);
        g_autofree char *messages = import_file(&soundtrack, "x.psg", file, (ct_import_options){0});
        assert_contains(messages, CASES[i][1]);
    }
    g_auto(ct_soundtrack) soundtrack;
    g_autoptr(GByteArray) file = add_bytes(g_byte_array_new(), "85 41 90 39 91 38 08 00 00 00");
    g_free(import_file(&soundtrack, "x.psg", file, (ct_import_options){.region = CT_PAL}));
    assert_int_equal(soundtrack.rate_hz, 50);
    expect_voice(&soundtrack, 0, CT_TONE0, "| 15:21 15:21 14:21 15:21 15:21");
}

static void a_damaged_log_is_refused_or_read(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(150)) {
        g_auto(random_log) log;
        make_log(&log, seed);
        g_autoptr(GByteArray) file = seed % 2 ? psg_vgm(log.vgm->str) : as_psglib(&log);
        g_autoptr(GByteArray) broken = damaged(file->data, file->len, seed);
        survive_as(seed % 2 ? "x.vgm" : "x.psg", broken);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writes_become_frames),
        cmocka_unit_test(a_loop_starts_where_what_carries_over_has_settled),
        cmocka_unit_test(a_burst_of_writes_stays_in_a_frame_of_its_own),
        cmocka_unit_test(what_cannot_be_heard_has_no_warning),
        cmocka_unit_test(stereo_that_pans_no_sound_is_none),
        cmocka_unit_test(periodic_noise_keeps_its_pitch),
        cmocka_unit_test(a_fixed_rate_is_retuned_by_tone_2_while_that_is_silent),
        cmocka_unit_test(the_lowest_note_goes_to_the_other_region_without_a_warning),
        cmocka_unit_test(the_rate_decides_the_region),
        cmocka_unit_test(what_would_be_lost_is_named),
        cmocka_unit_test(another_clock_is_retuned),
        cmocka_unit_test(any_log_plays_exactly_through_many_loops_and_makes_a_score),
        cmocka_unit_test(retuning_keeps_every_pitch),
        cmocka_unit_test(a_psglib_file_has_the_given_rate_and_clear_errors),
        cmocka_unit_test(a_damaged_log_is_refused_or_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
