// The synthesiser's half of the Chip interface: register writes in, samples out.
//
// A synthesiser knows nothing of time but what it is told. Its caller (build/renderer.c) runs it up to the
// moment of each write, and then makes the write.
#pragma once

#include "song/soundtrack.h"

// When a stream of samples is mixed with other chips, its full scale is at this level, to leave them room.
#define CT_LIVE_STREAM_LEVEL 0.7F

// Every synthesiser's state starts with this.
typedef struct {
    ct_region region;
    ct_memory memory; // the console's, for a chip that fetches its own samples
    int sides;        // 1, or 2 for stereo
    int muted;        // a bit for each channel to leave out
    GArray *samples;  // of float, from -1 to 1, with the sides interleaved; it belongs to the caller
} ct_synth;

typedef struct ct_synth_kind {
    size_t bytes;        // of its state
    int cycles_a_sample; // of the chip's clock
    bool has_stereo;     // if not, `sides` is always 1
    float level;         // what its samples are multiplied by when they are mixed with another chip's
    // Sets up the state after power-on, from all zeros. May be NULL.
    void (*init)(ct_synth *synth);
    void (*write)(ct_synth *synth, int address, uint8_t value);
    // Lets the cycles pass, and appends a sample each time that `cycles_a_sample` of them are complete.
    void (*run)(ct_synth *synth, int cycles);
    // For a chip so loud that the mix could clip: by how much all of a build that has it is turned down.
    float headroom_db;
} ct_synth_kind;

// Returns a synthesiser that has just been powered on, for the caller to g_free.
static inline ct_synth *ct_synth_new(const ct_synth_kind *kind, ct_synth setup) {
    ct_synth *synth = g_malloc0(kind->bytes);
    *synth = setup;
    if (kind->init)
        kind->init(synth);
    return synth;
}

static inline bool ct_synth_mutes(const ct_synth *synth, int channel) {
    return synth->muted >> channel & 1;
}

// A helper for chips whose output changes in steps. Each sample is the mean of the output over a few cycles.
// At about 220 kHz, that leaves little to alias when the samples are resampled. A first-order high-pass
// filter stands for the console's output stage.
typedef struct {
    int cycles_a_sample;
    float high_pass; // the share of each sample that is added to `offset`
    int stride;      // from one sample to the next, where the sides are interleaved
    float sum;       // of the output, over the cycles that the next sample has so far
    int summed_cycles;
    float offset; // what the filter takes away
} ct_sampler;

// The number of samples that so many more cycles will complete.
static inline int ct_sampler_due(const ct_sampler *sampler, int cycles) {
    return (sampler->summed_cycles + cycles) / sampler->cycles_a_sample;
}

// Holds the output at `level` for the cycles. Puts the samples that this completes in `out`, from `*at` on,
// and moves `*at` past them.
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
