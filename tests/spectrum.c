#include "spectrum.h"

#include "support.h"

#include <math.h>

enum { RATE_HZ = 44100, LOWEST_BAND_HZ = 150 };

double rms(const float *samples, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += samples[i] * samples[i];
    return sqrt(sum / count);
}

// By Goertzel's recurrence, at every frequency that the window can tell apart.
spectrum analyse(const float *samples) {
    static double windowed[SPECTRUM_WINDOW];
    for (int i = 0; i < SPECTRUM_WINDOW; i++)
        windowed[i] = samples[i] * (1 - cos(2 * G_PI * i / SPECTRUM_WINDOW));
    spectrum result = {0};
    double strongest = 0, total = 0, bin_hz = (double)RATE_HZ / SPECTRUM_WINDOW;
    for (int bin = (int)ceil(LOWEST_BAND_HZ / bin_hz); bin * bin_hz < LOWEST_BAND_HZ << SPECTRUM_BANDS;
         bin++) {
        double turn = 2 * cos(2 * G_PI * bin / SPECTRUM_WINDOW), last = 0, before = 0;
        for (int i = 0; i < SPECTRUM_WINDOW; i++) {
            double next = windowed[i] + turn * last - before;
            before = last;
            last = next;
        }
        double power = last * last + before * before - turn * last * before;
        result.bands[(int)log2(bin * bin_hz / LOWEST_BAND_HZ)] += power;
        total += power;
        if (power > strongest) {
            strongest = power;
            result.strongest_hz = bin * bin_hz;
        }
    }
    for (int band = 0; band < SPECTRUM_BANDS; band++)
        result.bands[band] /= total;
    return result;
}

void expect_near(const char *what, double ours, double theirs, double tolerance) {
    if (!(fabs(ours - theirs) <= tolerance))
        fail_msg("%s: %.4f, and not %.4f", what, ours, theirs);
}
