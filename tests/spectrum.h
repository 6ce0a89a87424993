// Measures sound at 44100 Hz, for comparing our synthesisers with another's.
#pragma once

enum { SPECTRUM_WINDOW = 8192, SPECTRUM_BANDS = 6 };

typedef struct {
    double strongest_hz, bands[SPECTRUM_BANDS]; // each octave's share of the power, from 150 Hz up
} spectrum;

double rms(const float *samples, int count);
// Of the first SPECTRUM_WINDOW samples.
spectrum analyse(const float *samples);
void expect_near(const char *what, double ours, double theirs, double tolerance);
