// .ci/check_atari.py compares every tone with MAME's.
#include "atari_inputs.h"

#include "chips/tia/synth.h"

#include <math.h>

enum { STEP_SAMPLES = CT_TIA_STEP_CYCLES / CT_TIA_CYCLES_A_SAMPLE };

static void power_on(ct_tia_synth *tia) {
    tia->base = (ct_synth){.sides = 1, .samples = g_array_new(false, false, sizeof(float))};
    ct_tia_chip.synth->init(&tia->base);
}

static void clear(ct_tia_synth *tia) {
    g_array_unref(tia->base.samples);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_tia_synth, clear)

static void set(ct_tia_synth *tia, int channel, int tone, int pitch, int volume) {
    ct_tia_chip.synth->write(&tia->base, CT_TIA_AUDC + channel, tone);
    ct_tia_chip.synth->write(&tia->base, CT_TIA_AUDF + channel, pitch);
    ct_tia_chip.synth->write(&tia->base, CT_TIA_AUDV + channel, volume);
}

// The filter's drift is far smaller than any edge.
static float edge_at(const ct_tia_synth *tia, int sample) {
    float change =
        g_array_index(tia->base.samples, float, sample) - g_array_index(tia->base.samples, float, sample - 1);
    return fabsf(change) > 0.02F ? change : 0;
}

static bool repeats_after(const ct_tia_synth *tia, int samples) {
    for (int sample = 1 + samples; sample < (int)tia->base.samples->len; sample++)
        if (fabsf(edge_at(tia, sample) - edge_at(tia, sample - samples)) > 0.02F)
            return false;
    return true;
}

static void every_tone_has_its_pattern_and_pitch(void **state) {
    (void)state;
    static const int lengths[] = {0, 15, 465, 465, 2, 2, 31, 31, 511, 31, 31, 0, 6, 6, 93, 93};
    static const int highs[] = {1, 8, 248, 248, 1, 1, 13, 15, 256, 16, 18, 1, 3, 3, 44, 46};
    for (int tone = 0; tone < CT_TIA_TONES; tone++) {
        g_auto(ct_tia_synth) tia = {0};
        power_on(&tia);
        int pitch = tone % 3, period = 1, high = 0;
        set(&tia, tone % 2, 0xF0 | tone, 0xE0 | pitch, 0xFF);
        ct_tia_chip.synth->run(&tia.base, 3 * CT_TIA_LONGEST_PATTERN * (pitch + 1) * CT_TIA_STEP_CYCLES);
        while (!repeats_after(&tia, period))
            period++;
        assert_int_equal(period, MAX(lengths[tone] * (pitch + 1) * STEP_SAMPLES, 1));
        for (int step = 0; step < ct_tia_pattern_steps(tone); step++)
            high += tia.patterns[tone][step];
        if (high != highs[tone])
            fail_msg("tone %d is high for %d steps", tone, high);
    }
}

static float level_of(int first, int second) {
    g_auto(ct_tia_synth) tia = {0};
    power_on(&tia);
    set(&tia, 0, CT_TIA_FLAT, 0, first);
    set(&tia, 1, CT_TIA_FLAT_TOO, 0, second);
    ct_tia_chip.synth->run(&tia.base, CT_TIA_CYCLES_A_SAMPLE);
    return g_array_index(tia.base.samples, float, 0);
}

static void the_channels_share_an_output_that_compresses(void **state) {
    (void)state;
    assert_float_equal(level_of(15, 15) / level_of(15, 0), 1.5, 0.001);
    assert_float_equal(level_of(7, 8), level_of(0, 15), 0.0001);
    assert_true(level_of(15, 15) < 1);
}

static void a_divider_past_its_new_pitch_runs_on(void **state) {
    (void)state;
    g_auto(ct_tia_synth) tia = {0};
    power_on(&tia);
    set(&tia, 0, CT_TIA_SQUARE, 20, 15);
    ct_tia_chip.synth->run(&tia.base, 10 * CT_TIA_STEP_CYCLES);
    set(&tia, 0, CT_TIA_SQUARE, 3, 15);
    ct_tia_chip.synth->run(&tia.base, 40 * CT_TIA_STEP_CYCLES);
    int sample = 1;
    while (!edge_at(&tia, sample))
        sample++;
    assert_int_equal(sample / STEP_SAMPLES, CT_TIA_PITCHES + 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_tone_has_its_pattern_and_pitch),
                                       cmocka_unit_test(the_channels_share_an_output_that_compresses),
                                       cmocka_unit_test(a_divider_past_its_new_pitch_runs_on)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
