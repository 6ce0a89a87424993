// Our SN76489 against libgme's, given the same writes: pitch, level and spectrum on each side.
#include "psg_inputs.h"
#include "spectrum.h"

#include "chips/synth.h"

#include <gme/gme.h>
#include <soxr.h>

enum { RATE_HZ = 44100, SAMPLES = 22050, SKIPPED = 8192 };

typedef struct {
    const char *name, *writes;
    int stereo;
    bool is_tone;
} sound;

// The first is the reference for the others' levels.
static const sound SOUNDS[] = {
    {"tone", "8E 0F 90", 0xFF, true},
    {"quiet and high", "AF 04 B6", 0xFF, true},
    {"chord", "8E 0F 90 AA 0A B3 C0 30 D5", 0xFF, true},
    {"steady level", "81 00 90", 0xFF, false},
    {"stereo", "8E 0F 90 AA 0A B3", 0x12, true},
    {"high noise", "E4 F0", 0xFF, false},
    {"low noise", "E6 F2", 0xFF, false},
    {"noise on tone 2", "C8 00 E7 F0", 0xFF, false},
    {"periodic noise", "E0 F0", 0xFF, true},
    {"periodic noise on tone 2", "C4 01 E3 F0", 0xFF, true},
};

typedef struct {
    float ours[2][SAMPLES], theirs[2][SAMPLES];
} recording;

static void record_ours(recording *r, const sound *s) {
    g_autoptr(GByteArray) writes = add_bytes(g_byte_array_new(), s->writes);
    const ct_synth_kind *kind = ct_psg_chip.synth;
    g_autoptr(GArray) samples = g_array_new(false, false, sizeof(float));
    g_autofree ct_synth *psg = ct_synth_new(kind, (ct_synth){.sides = 2, .samples = samples});
    kind->write(psg, CT_PSG_STEREO_PORT, s->stereo);
    for (guint i = 0; i < writes->len; i++)
        kind->write(psg, CT_PSG_DATA_PORT, writes->data[i]);
    for (int cycles = 0; cycles < ct_psg_clock_hz(CT_NTSC) / 2; cycles += 1001)
        kind->run(psg, 1001);
    soxr_io_spec_t layout = soxr_io_spec(SOXR_FLOAT32_I, SOXR_FLOAT32_S);
    float *sides[] = {r->ours[0], r->ours[1]};
    assert_null(soxr_oneshot((double)ct_psg_clock_hz(CT_NTSC) / kind->cycles_a_sample, RATE_HZ, 2,
                             samples->data, samples->len / 2, NULL, sides, SAMPLES, NULL, &layout, NULL,
                             NULL));
}

static void record_theirs(recording *r, const sound *s) {
    g_autofree char *words = g_strdup_printf("28=1048585 !4F !%02X %s +44100 !66", s->stereo, s->writes);
    g_autoptr(GByteArray) vgm = psg_vgm(words);
    g_autofree short *both = g_new(short, (size_t)2 * SAMPLES);
    Music_Emu *player = NULL;
    assert_null(gme_open_data(vgm->data, vgm->len, &player, RATE_HZ));
    gme_ignore_silence(player, true);
    gme_set_equalizer(player, &(gme_equalizer_t){.treble = 0, .bass = 20});
    assert_null(gme_start_track(player, 0));
    assert_null(gme_play(player, 2 * SAMPLES, both));
    for (int i = 0; i < 2 * SAMPLES; i++)
        r->theirs[i % 2][i / 2] = (float)both[i] / 32768;
    gme_delete(player);
}

static recording *record(const sound *s) {
    recording *r = g_new0(recording, 1);
    record_ours(r, s);
    record_theirs(r, s);
    return r;
}

static double level(const float *samples, const float *reference) {
    return rms(samples + SKIPPED, SPECTRUM_WINDOW) / rms(reference + SKIPPED, SPECTRUM_WINDOW);
}

static void compare(void **state) {
    const sound *s = *state;
    g_autofree recording *reference = record(SOUNDS), *r = record(s);
    for (int side = 0; side < 2; side++) {
        double wanted = level(r->theirs[side], reference->theirs[side]);
        // libgme's volume falls a little more than 2 dB a step.
        expect_near("level", level(r->ours[side], reference->ours[side]), wanted, 0.005 + 0.07 * wanted);
        if (wanted < 0.005)
            continue;
        spectrum ours = analyse(r->ours[side] + SKIPPED), theirs = analyse(r->theirs[side] + SKIPPED);
        if (s->is_tone)
            expect_near("pitch", ours.strongest_hz, theirs.strongest_hz, 6);
        for (int band = 0; band < SPECTRUM_BANDS; band++)
            expect_near("an octave's share", ours.bands[band], theirs.bands[band], 0.02);
    }
}

int main(void) {
    struct CMUnitTest tests[G_N_ELEMENTS(SOUNDS)];
    for (size_t i = 0; i < G_N_ELEMENTS(SOUNDS); i++)
        tests[i] = (struct CMUnitTest){SOUNDS[i].name, compare, .initial_state = (void *)&SOUNDS[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
