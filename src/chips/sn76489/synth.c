// The sound of Sega's SN76489. Each channel has a timer, and its square wave flips when that runs out; the
// noise's wave clocks a shift register. The output stays the same in between, so time jumps from one flip to
// the next. A silent channel keeps its phase, which the chip does not do, but that cannot be heard.
#include "chips/synth.h"

#include "chips/sn76489/listener.h"

#include <math.h>

// The chip itself steps once in this many cycles of its clock.
enum { CYCLES_A_SAMPLE = 16 };

// Sega's noise register has 16 bits with taps at 0 and 3; TI's own chips have 15, with taps at 0 and 1.
enum { NOISE_START = 0x8000, NOISE_TAP = 3 };

// A channel at its loudest goes from 0 to this, so that all four together cannot clip.
static const float FULL_LEVEL = 0.2F;

// Consoles differ, so this is only low enough to take away the steady level: 20 Hz.
static const float HIGH_PASS = 2 * 3.14159F * 20 * CYCLES_A_SAMPLE / 3579545;

typedef struct {
    ct_synth base;
    ct_psg_listener chip;        // keeps the registers
    int timers[CT_PSG_CHANNELS]; // cycles until each wave flips
    bool high[CT_PSG_CHANNELS];  // for the noise, the wave that clocks it
    int noise_bits;
    ct_sampler samplers[2]; // for the left and the right
} psg_synth;

static void init(ct_synth *synth) {
    psg_synth *psg = (psg_synth *)synth;
    psg->noise_bits = NOISE_START;
    psg->samplers[0] = psg->samplers[1] = (ct_sampler){CYCLES_A_SAMPLE, HIGH_PASS, .stride = synth->sides};
    ct_psg_listener_init(&psg->chip);
}

// In mono, every channel is heard whatever the stereo port says.
static void write_port(ct_synth *synth, int port, uint8_t value) {
    psg_synth *psg = (psg_synth *)synth;
    if (port == CT_PSG_STEREO_PORT) {
        psg->chip.stereo = synth->sides > 1 ? value : 0xFF;
        return;
    }
    ct_psg_listener_write(&psg->chip, value);
    if (psg->chip.latched == CT_PSG_NOISE_REGISTER)
        psg->noise_bits = NOISE_START;
}

static int period_of(const psg_synth *psg, size_t channel) {
    int value = psg->chip.registers[2 * channel], rate = value & CT_PSG_RATE;
    if (channel != CT_PSG_NOISE)
        return value;
    if (rate == CT_PSG_FOLLOWS)
        return MAX(psg->chip.registers[CT_PSG_TONE2_REGISTER], 1);
    return CT_PSG_HIGH_RATE_PERIOD << rate;
}

static void flip(psg_synth *psg, int channel) {
    psg->high[channel] = !psg->high[channel];
    psg->timers[channel] = period_of(psg, channel) * CYCLES_A_SAMPLE;
    if (channel != CT_PSG_NOISE || !psg->high[channel])
        return;
    bool white = psg->chip.registers[CT_PSG_NOISE_REGISTER] & CT_PSG_WHITE;
    int feedback = (psg->noise_bits ^ (white ? psg->noise_bits >> NOISE_TAP : 0)) & 1;
    psg->noise_bits = psg->noise_bits >> 1 | (feedback ? NOISE_START : 0);
}

// The stereo port has the left side's channels in its high four bits.
static float output(const psg_synth *psg, const float *levels, int side) {
    int sent = side ? psg->chip.stereo : psg->chip.stereo >> CT_PSG_CHANNELS;
    float sum = 0;
    for (int channel = 0; channel < CT_PSG_CHANNELS; channel++) {
        bool is_high = channel == CT_PSG_NOISE ? psg->noise_bits & 1 : psg->high[channel];
        if (sent >> channel & 1 && is_high)
            sum += levels[channel];
    }
    return sum;
}

static void run(ct_synth *synth, int cycles) {
    psg_synth *psg = (psg_synth *)synth;
    float levels[CT_PSG_CHANNELS];
    bool runs[CT_PSG_CHANNELS];
    for (int channel = 0; channel < CT_PSG_CHANNELS; channel++) {
        int attenuation = psg->chip.registers[2 * channel + 1]; // in steps of 2 dB
        bool sounds = attenuation != CT_PSG_SILENT && !ct_synth_mutes(synth, channel);
        // On Sega's chips a tone of period 0 or 1 is a steady level, which games use for samples.
        bool steady = channel != CT_PSG_NOISE && period_of(psg, channel) <= 1;
        levels[channel] = sounds ? FULL_LEVEL * powf(10, -0.1F * (float)attenuation) : 0;
        runs[channel] = sounds && !steady;
        psg->high[channel] |= steady;
    }
    GArray *samples = synth->samples;
    size_t made[2] = {samples->len, samples->len + 1};
    g_array_set_size(samples, samples->len + synth->sides * ct_sampler_due(psg->samplers, cycles));
    while (cycles > 0) {
        int span = cycles;
        for (int channel = 0; channel < CT_PSG_CHANNELS; channel++)
            if (runs[channel])
                span = MIN(span, psg->timers[channel]);
        for (int side = 0; side < synth->sides; side++)
            ct_sampler_hold(&psg->samplers[side], output(psg, levels, side), span, (float *)samples->data,
                            &made[side]);
        for (int channel = 0; channel < CT_PSG_CHANNELS; channel++)
            if (runs[channel] && (psg->timers[channel] -= span) == 0)
                flip(psg, channel);
        cycles -= span;
    }
}

const ct_synth_kind ct_psg_synthesiser = {
    sizeof(psg_synth), CYCLES_A_SAMPLE, .has_stereo = true, .level = 1, init, write_port, run};
