// The sound of Sega's SN76489, from timed port writes.
#pragma once

#include "chips/sampler.h"
#include "chips/sn76489/listener.h"

// The chip itself steps once in this many cycles of its clock.
enum { CT_PSG_CYCLES_A_SAMPLE = 16 };

// A channel at its loudest goes from 0 to this, so that all four cannot clip.
static const float CT_PSG_FULL_LEVEL = 0.2F;

typedef struct {
    ct_psg_listener chip;
    int timers[CT_PSG_CHANNELS]; // cycles until each wave turns
    bool high[CT_PSG_CHANNELS];  // for the noise, the wave that clocks it
    int noise_bits;

    int sides; // 1, or 2 for stereo
    ct_sampler samplers[2];
    GArray *samples; // of float, the sides in turn; the caller takes them and empties the array
} ct_psg_synth;

// Without `stereo`, every channel is heard whatever port 6 says.
void ct_psg_synth_init(ct_psg_synth *psg, bool stereo);
void ct_psg_synth_clear(ct_psg_synth *psg);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_psg_synth, ct_psg_synth_clear)
void ct_psg_synth_write(ct_psg_synth *psg, uint8_t value);
void ct_psg_synth_write_stereo(ct_psg_synth *psg, uint8_t value);
// The samples come at the clock's rate over CT_PSG_CYCLES_A_SAMPLE.
void ct_psg_synth_run(ct_psg_synth *psg, int cycles);
