// Our WAV of a song against libgme's rendering of its NSF: pitch, level and spectrum.
#include "spectrum.h"
#include "support.h"

#include "build/wav.h"

#include <glib/gstdio.h>
#include <gme/gme.h>
#include <math.h>
#include <sndfile.h>
#include <unistd.h>

enum { SAMPLES = CT_WAV_RATE_HZ, SKIPPED = 4096, LEVEL_SAMPLES = 4410 };

typedef enum { TONE, HISS, BUZZ } character;

typedef struct {
    const char *name, *header, *cells;
    int voice;
    character character;
    double mixer_gain; // the chip's mixer over libgme's linear one, against a full pulse, by their formulas
} sound;

#define SAMPLE                                                                                               \
    "DPCMDEF 0 17 \"\"\nDPCM : FF FF FF FF 00 00 00 00 FF FF FF FF 00 00 00 00 AA\nKEYDPCM 0 3 0 0 15 1 0 "  \
    "-1"

// The first is the reference for the others' levels.
static const sound SOUNDS[] = {
    {"square", "", "A-3 00 F V02", CT_PULSE1, TONE, 1},
    {"thin pulse", "", "C-3 00 8 V00", CT_PULSE2, TONE, 1.08},
    {"PAL pulse", "MACHINE 1", "A-3 00 F V01", CT_PULSE1, TONE, 1},
    {"triangle", "", "A-4 00", CT_TRIANGLE, TONE, 1.46},
    {"noise", "", "8-# 00", CT_NOISE, HISS, 1.3},
    {"short noise", "", "B-# 00 . V01", CT_NOISE, BUZZ, 1.3},
    {"DPCM", SAMPLE, "C-3 00", CT_DPCM, TONE, 1.0},
    {"hardware envelope", "", "A-3 00 F EE3 V02", CT_PULSE1, TONE, 1},
    {"length counter", "", "A-3 00 F E06 V02", CT_PULSE1, TONE, 1},
    {"linear counter", "", "A-4 00 . SF0", CT_TRIANGLE, TONE, 1.46},
    {"sweep", "", "A-3 00 F I76 V02", CT_PULSE1, TONE, 1},
};

typedef struct {
    float ours[SAMPLES], theirs[SAMPLES];
} recording;

static void record_ours(float *samples, const ct_build *build, const ct_soundtrack *soundtrack) {
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    g_autofree char *path = NULL;
    int descriptor = g_file_open_tmp(NULL, &path, NULL);
    assert_true(
        ct_write_wav(descriptor, &ct_nes_target, build, soundtrack, &(ct_take_options){.loops = 1}, &diags));
    close(descriptor);
    SNDFILE *file = sf_open(path, SFM_READ, &(SF_INFO){0});
    assert_int_equal(sf_read_float(file, samples, SAMPLES), SAMPLES);
    sf_close(file);
    g_unlink(path);
}

static void record_theirs(float *samples, GBytes *nsf) {
    g_autofree short *stereo = g_new(short, (size_t)2 * SAMPLES);
    Music_Emu *player = NULL;
    assert_null(
        gme_open_data(g_bytes_get_data(nsf, NULL), (long)g_bytes_get_size(nsf), &player, CT_WAV_RATE_HZ));
    gme_ignore_silence(player, true);
    gme_set_equalizer(player, &(gme_equalizer_t){.treble = 0, .bass = 37});
    assert_null(gme_start_track(player, 0));
    assert_null(gme_play(player, 2 * SAMPLES, stereo));
    for (size_t i = 0; i < SAMPLES; i++)
        samples[i] = (float)stereo[2 * i] / 32768;
    gme_delete(player);
}

static recording *record(const sound *s) {
    g_autofree char *cells = g_strconcat(s->cells, "||||||", NULL),
                    *text = module_text(s->header, 30, s->voice, cells);
    g_auto(ct_soundtrack) soundtrack = {0};
    import_text(&soundtrack, text, CT_ENGINE_DN);
    ct_build build;
    build_for(&build, &soundtrack, CT_BALANCED);
    recording *r = g_new(recording, 1);
    record_ours(r->ours, &build, &soundtrack);
    record_theirs(r->theirs, build.file);
    ct_nes_target.clear(&build);
    return r;
}

static void compare(void **state) {
    const sound *s = *state;
    g_autofree recording *reference = record(&SOUNDS[0]), *r = record(s);
    double our_unit = rms(reference->ours + SKIPPED, SPECTRUM_WINDOW),
           their_unit = rms(reference->theirs + SKIPPED, SPECTRUM_WINDOW);
    for (int at = SKIPPED; at + LEVEL_SAMPLES <= SAMPLES; at += LEVEL_SAMPLES) {
        double theirs = rms(r->theirs + at, LEVEL_SAMPLES) / their_unit * s->mixer_gain;
        expect_near("level", rms(r->ours + at, LEVEL_SAMPLES) / our_unit, theirs, 0.05 + 0.12 * theirs);
    }
    spectrum ours = analyse(r->ours + SKIPPED), theirs = analyse(r->theirs + SKIPPED);
    if (s->character == TONE)
        expect_near("pitch", ours.strongest_hz, theirs.strongest_hz, 6);
    // The two start the noise's register differently. In the short mode they then play different loops of 93
    // steps, which have only their fundamental in common.
    if (s->character == BUZZ) {
        double fundamental_hz = ct_apu_clock_hz(CT_NTSC) / (64.0 * 93);
        expect_near("a harmonic", remainder(ours.strongest_hz, fundamental_hz),
                    remainder(theirs.strongest_hz, fundamental_hz), 6);
        return;
    }
    for (int band = 0; band < SPECTRUM_BANDS; band++)
        expect_near("an octave's share", ours.bands[band], theirs.bands[band],
                    s->character == TONE ? 0.02 : 0.06);
}

int main(void) {
    struct CMUnitTest tests[G_N_ELEMENTS(SOUNDS)];
    for (size_t i = 0; i < G_N_ELEMENTS(SOUNDS); i++)
        tests[i] = (struct CMUnitTest){
            .name = SOUNDS[i].name, .test_func = compare, .initial_state = (void *)&SOUNDS[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
