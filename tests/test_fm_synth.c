// Our YM2612 against libgme's Nuked OPN2, given the same writes: pitch, envelope and spectrum on each side.
#include "fm_logs.h"
#include "spectrum.h"

#include "chips/synth.h"

#include <gme/gme.h>
#include <math.h>
#include <soxr.h>

enum { RATE_HZ = 44100, HELD = 17640, SAMPLES = 26460, STEP = 2205, SKIPPED = 4410 };

// Every sound is FM 3 with the patch of `write_all`, and then these registers and values, in hexadecimal.
typedef struct {
    const char *name, *changes;
} sound;

// The first is the reference for the others' levels.
static const sound SOUNDS[] = {
    {"algorithm 0", "B2 00"},
    {"algorithm 1", "B2 01"},
    {"algorithm 2", "B2 02"},
    {"algorithm 3", "B2 03"},
    {"algorithm 4", "B2 04"},
    {"algorithm 5", "B2 05"},
    {"algorithm 6", "B2 06"},
    {"algorithm 7", "B2 07"},
    {"feedback", "B2 2F 42 04 4E 7F"},
    {"detune", "B2 07 32 33 42 10 3E 73 4E 10"},
    {"slow attack", "5E 09"},
    {"key scaling", "5E DF 6E 06 7E 04"},
    {"tremolo", "22 08 B6 F0 6E 88"},
    {"vibrato", "22 08 B6 C7"},
    {"tremolo without the LFO", "B6 F0 6E 88"},
    {"SSG-EG that repeats", "9E 08 6E 0B 8E F6"},
    {"SSG-EG that alternates", "9E 0E 6E 0B 8E F6"},
    {"SSG-EG that holds", "9E 0B 6E 0C 8E F6"},
    {"special mode", "B2 07 27 40 AD 1A A9 90 AE 2B AA 10 AC 23 A8 80 42 08 4E 18"},
    {"left side", "B6 80"},
};

typedef struct {
    float ours[2][SAMPLES], theirs[2][SAMPLES];
} recording;

// Gives both chips the writes.
static void write_all(const char *words, ct_synth *ym, GByteArray *vgm) {
    for (char *at = (char *)words; *at;) {
        int address = (int)strtol(at, &at, 16), value = (int)strtol(at, &at, 16);
        ct_ym_synthesiser.write(ym, address, value);
        add_fm_write(vgm, address, value);
    }
}

static void pass_time(int samples, ct_synth *ym, GByteArray *vgm) {
    g_autofree char *word = g_strdup_printf("+%d", samples);
    add_to_vgm(vgm, word);
    ct_ym_synthesiser.run(ym, (int)((int64_t)samples * ct_psg_clock_hz(CT_NTSC) / RATE_HZ));
}

static recording *record(const sound *s) {
    recording *r = g_new0(recording, 1);
    g_autoptr(GArray) samples = CT_ARRAY_OF(float);
    g_autofree ct_synth *ym = ct_synth_new(&ct_ym_synthesiser, (ct_synth){.sides = 2, .samples = samples});
    g_autoptr(GByteArray) vgm = new_fm_vgm();
    write_all(
        "32 02 3A 03 36 04 3E 01 42 26 4A 22 46 24 4E 06 52 1F 5A 1F 56 1F 5E 1F 62 04 6A 05 66 03 6E 08 "
        "7E 05 82 24 8A 34 86 24 8E 25 B6 C0 A6 24 A2 3B",
        ym, vgm);
    write_all(s->changes, ym, vgm);
    pass_time(STEP, ym, vgm);
    write_all("28 F2", ym, vgm);
    pass_time(HELD - STEP, ym, vgm);
    write_all("28 02", ym, vgm);
    pass_time(SAMPLES, ym, vgm);
    add_to_vgm(vgm, "66");
    soxr_io_spec_t layout = soxr_io_spec(SOXR_FLOAT32_I, SOXR_FLOAT32_S);
    float *sides[] = {r->ours[0], r->ours[1]};
    assert_null(soxr_oneshot((double)ct_psg_clock_hz(CT_NTSC) / ct_ym_synthesiser.cycles_a_sample, RATE_HZ, 2,
                             samples->data, samples->len / 2, NULL, sides, SAMPLES, NULL, &layout, NULL,
                             NULL));
    g_autofree short *both = g_new(short, (size_t)2 * SAMPLES);
    Music_Emu *player = NULL;
    assert_null(gme_open_data(vgm->data, vgm->len, &player, RATE_HZ));
    gme_ignore_silence(player, true);
    assert_null(gme_start_track(player, 0));
    assert_null(gme_play(player, 2 * SAMPLES, both));
    for (int i = 0; i < 2 * SAMPLES; i++)
        r->theirs[i % 2][i / 2] = (float)both[i] / 32768;
    gme_delete(player);
    return r;
}

// Without any steady offset.
static double level(const float *samples) {
    double sum = 0;
    for (int i = 0; i < STEP; i++)
        sum += samples[i];
    return sqrt(fmax(pow(rms(samples, STEP), 2) - pow(sum / STEP, 2), 0));
}

static void compare(void **state) {
    static double our_reference, their_reference;
    g_autofree recording *r = record(*state);
    if (*state == SOUNDS) {
        our_reference = level(r->ours[0] + SKIPPED);
        their_reference = level(r->theirs[0] + SKIPPED);
    }
    for (int side = 0; side < 2; side++) {
        for (int at = STEP; at < SAMPLES; at += STEP) {
            double wanted = level(r->theirs[side] + at) / their_reference;
            expect_near("level", level(r->ours[side] + at) / our_reference, wanted, 0.03 + 0.07 * wanted);
        }
        if (rms(r->ours[side], SAMPLES) == 0)
            continue;
        spectrum ours = analyse(r->ours[side] + SKIPPED), theirs = analyse(r->theirs[side] + SKIPPED);
        expect_near("pitch", ours.strongest_hz, theirs.strongest_hz, 6);
        for (int band = 0; band < SPECTRUM_BANDS; band++)
            expect_near("an octave's share", ours.bands[band], theirs.bands[band], 0.03);
    }
}

int main(void) {
    struct CMUnitTest tests[G_N_ELEMENTS(SOUNDS)];
    for (size_t i = 0; i < G_N_ELEMENTS(SOUNDS); i++)
        tests[i] = (struct CMUnitTest){SOUNDS[i].name, compare, .initial_state = (void *)&SOUNDS[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
