// The state of the 2A03's synthesiser, and the parts of it that the expansion chips share.
#pragma once

#include "chips/apu/apu.h"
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

// ---- For any chip that sounds through the console ----

enum { CT_APU_CYCLES_A_SAMPLE = 8 };

// A sampler with that rate, and the console's filter.
ct_sampler ct_apu_sampler(void);
// The output for the sum of two pulses' volumes. Other chips' levels are measured against one at 15.
float ct_apu_mix_pulses(int sum);

// ---- For a chip with the same pulses ----

int ct_apu_quarter_frame_cycles(ct_region region);
// Takes a write to one of a tone's four registers. The caller resets a pulse's phase.
void ct_apu_write_tone(ct_apu_tone *tone, int offset, uint8_t value, bool is_enabled);
void ct_apu_clock_envelope(ct_apu_tone *tone);

// The constant volume, or else the envelope's.
static inline int ct_apu_tone_volume(const ct_apu_tone *tone) {
    int control = tone->registers[CT_APU_CONTROL];
    return control & CT_APU_CONSTANT_VOLUME ? control & 15 : tone->envelope;
}

// Moves on to the next of the wave's eight steps, as the timer expires.
static inline void ct_apu_step_pulse(ct_apu_tone *pulse) {
    pulse->phase = (pulse->phase + 1) % 8;
    pulse->timer = 2 * (pulse->period + 1);
}

// 1 while the wave is high, and else 0.
static inline int ct_apu_pulse_output(const ct_apu_tone *pulse) {
    static const uint8_t duty_waves[] = {0x02, 0x06, 0x1E, 0xF9};
    return duty_waves[pulse->registers[CT_APU_CONTROL] >> 6] >> pulse->phase & 1;
}
