// The state of the 2A03's synthesiser.
#pragma once

#include "chips/synth.h"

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
    ct_synth base;
    ct_apu_tone tones[4];
    ct_apu_dpcm dpcm;
    int enabled; // $4015
    int linear_counter;
    bool linear_reloads;
    int noise_bits;
    bool five_steps;
    int frame_step, frame_timer;
    ct_sampler sampler;
} ct_apu_synth;
