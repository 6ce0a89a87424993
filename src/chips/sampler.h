// Turns a chip's level, which changes in steps, into samples. Each is the mean of a few cycles; at about 220
// kHz that leaves little to alias when the caller resamples. A first-order high-pass stands for the output
// stage.
#pragma once

#include <stddef.h>

typedef struct {
    int cycles_a_sample;
    float high_pass; // as a share of one sample
    int stride;      // from one sample to the next, where channels are interleaved
    float sum;       // of the sample being made
    int summed_cycles;
    float offset; // what the high-pass takes away
} ct_sampler;

// The samples that so many more cycles will complete.
static inline int ct_sampler_due(const ct_sampler *sampler, int cycles) {
    return (sampler->summed_cycles + cycles) / sampler->cycles_a_sample;
}

// Puts them in `out` from `*at` on, and moves that past them.
static inline void ct_sampler_hold(ct_sampler *sampler, float level, int cycles, float *out, size_t *at) {
    while (sampler->summed_cycles + cycles >= sampler->cycles_a_sample) {
        int taken = sampler->cycles_a_sample - sampler->summed_cycles;
        out[*at] = (sampler->sum + level * (float)taken) / (float)sampler->cycles_a_sample - sampler->offset;
        sampler->offset += out[*at] * sampler->high_pass;
        *at += sampler->stride;
        sampler->sum = 0;
        sampler->summed_cycles = 0;
        cycles -= taken;
    }
    sampler->sum += level * (float)cycles;
    sampler->summed_cycles += cycles;
}
