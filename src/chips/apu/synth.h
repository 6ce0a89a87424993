// The 2A03's sound, from timed register writes.
#pragma once

#include "chips/sampler.h"
#include "song/soundtrack.h"

enum { CT_APU_CYCLES_A_SAMPLE = 8 };

typedef struct {
    uint8_t registers[4];
    int period, timer, phase; // the timer counts CPU cycles to the next step
    int length;
    int envelope, envelope_timer;
    bool envelope_restarts;
    int sweep_timer;
    bool sweep_reloads;
} ct_apu_tone;

typedef struct {
    uint8_t registers[4];
    int timer, level;
    int address, bytes_left;
    int bits, bits_left; // `bits` is -1 while there is nothing to play
} ct_apu_dpcm;

typedef struct {
    ct_region region;
    ct_apu_tone tones[4];
    ct_apu_dpcm dpcm;
    int enabled; // $4015
    int linear_counter;
    bool linear_reloads;
    int noise_bits;
    bool five_steps;
    int frame_step, frame_timer;

    uint8_t (*read)(void *context, uint16_t address); // for samples
    void *context;
    ct_sampler sampler;
    GArray *samples; // of float; the caller takes them and empties the array
} ct_apu_synth;

void ct_apu_synth_init(ct_apu_synth *apu, ct_region region, uint8_t (*read)(void *, uint16_t), void *context);
void ct_apu_synth_clear(ct_apu_synth *apu);
void ct_apu_synth_write(ct_apu_synth *apu, int address, uint8_t value);
void ct_apu_synth_run(ct_apu_synth *apu, int cycles);
