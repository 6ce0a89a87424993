// Time jumps from one timer's expiry to the next. A silent channel keeps its phase, which the chip does not
// do, but nothing can tell.
#include "chips/sn76489/synth.h"

#include <math.h>

// Sega's noise register has 16 bits with taps at 0 and 3; TI's own chips have 15, with taps at 0 and 1.
enum { NOISE_START = 0x8000, NOISE_TAP = 3 };

// Consoles differ, so this is only low enough to take away the steady level: 20 Hz.
static const float HIGH_PASS = 2 * 3.14159F * 20 * CT_PSG_CYCLES_A_SAMPLE / 3579545;

void ct_psg_synth_init(ct_psg_synth *psg, bool stereo) {
    ct_sampler sampler = {CT_PSG_CYCLES_A_SAMPLE, HIGH_PASS, .stride = 1 + stereo};
    *psg = (ct_psg_synth){.noise_bits = NOISE_START,
                          .sides = 1 + stereo,
                          .samplers = {sampler, sampler},
                          .samples = g_array_new(false, false, sizeof(float))};
    ct_psg_listener_init(&psg->chip);
}

void ct_psg_synth_clear(ct_psg_synth *psg) {
    g_clear_pointer(&psg->samples, g_array_unref);
}

void ct_psg_synth_write(ct_psg_synth *psg, uint8_t value) {
    ct_psg_listener_write(&psg->chip, value);
    if (psg->chip.latched == CT_PSG_NOISE_REGISTER)
        psg->noise_bits = NOISE_START;
}

void ct_psg_synth_write_stereo(ct_psg_synth *psg, uint8_t value) {
    psg->chip.stereo = psg->sides > 1 ? value : 0xFF;
}

static int period_of(const ct_psg_synth *psg, size_t channel) {
    int value = psg->chip.registers[2 * channel], rate = value & CT_PSG_RATE;
    if (channel != CT_PSG_NOISE)
        return value;
    return MAX(rate == CT_PSG_FOLLOWS ? psg->chip.registers[CT_TONE2 << 1] : CT_PSG_HIGH_RATE_PERIOD << rate,
               1);
}

static void turn(ct_psg_synth *psg, int channel) {
    psg->high[channel] = !psg->high[channel];
    psg->timers[channel] = period_of(psg, channel) * CT_PSG_CYCLES_A_SAMPLE;
    if (channel != CT_PSG_NOISE || !psg->high[channel])
        return;
    bool white = psg->chip.registers[CT_PSG_NOISE_REGISTER] & CT_PSG_WHITE;
    int fed = (psg->noise_bits ^ (white ? psg->noise_bits >> NOISE_TAP : 0)) & 1;
    psg->noise_bits = psg->noise_bits >> 1 | fed * NOISE_START;
}

// `sent` has a bit for each channel that this side hears.
static float output(const ct_psg_synth *psg, const float *levels, int sent) {
    float sum = 0;
    for (int channel = 0; channel < CT_PSG_CHANNELS; channel++)
        if (sent >> channel & 1 && (channel == CT_PSG_NOISE ? psg->noise_bits & 1 : psg->high[channel]))
            sum += levels[channel];
    return sum;
}

void ct_psg_synth_run(ct_psg_synth *psg, int cycles) {
    float levels[CT_PSG_CHANNELS];
    bool runs[CT_PSG_CHANNELS];
    for (int channel = 0; channel < CT_PSG_CHANNELS; channel++) {
        int attenuation = psg->chip.registers[2 * channel + 1];
        // On Sega's chips a tone of period 0 or 1 is a steady level, which games use for samples.
        bool steady = channel != CT_PSG_NOISE && period_of(psg, channel) <= 1;
        levels[channel] =
            attenuation == CT_PSG_SILENT ? 0 : CT_PSG_FULL_LEVEL * powf(10, -0.1F * (float)attenuation);
        runs[channel] = attenuation != CT_PSG_SILENT && !steady;
        psg->high[channel] |= steady;
    }
    size_t made[2] = {psg->samples->len, psg->samples->len + 1};
    g_array_set_size(psg->samples, psg->samples->len + psg->sides * ct_sampler_due(psg->samplers, cycles));
    while (cycles > 0) {
        int span = cycles;
        for (int channel = 0; channel < CT_PSG_CHANNELS; channel++)
            span = runs[channel] ? MIN(span, psg->timers[channel]) : span;
        for (int side = 0; side < psg->sides; side++)
            ct_sampler_hold(&psg->samplers[side],
                            output(psg, levels, side ? psg->chip.stereo : psg->chip.stereo >> 4), span,
                            (float *)psg->samples->data, &made[side]);
        for (int channel = 0; channel < CT_PSG_CHANNELS; channel++)
            if (runs[channel] && (psg->timers[channel] -= span) == 0)
                turn(psg, channel);
        cycles -= span;
    }
}
