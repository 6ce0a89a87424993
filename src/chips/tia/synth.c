// Each tone is a pattern of bits, made once from the chip's shift registers. A channel whose tone changes
// keeps its place in the pattern, where the chip keeps its registers; that only moves the new waveform's
// phase.
#include "chips/tia/synth.h"

// The 5-bit register takes 31 steps, and two of its states, 13 and 18 steps apart, make the slow clock.
enum { POLY4 = 15, POLY5 = 31, SHORT_HALF = 13 };

// The console's coupling capacitor, taken as a first-order high-pass at 10 Hz, as a share of one sample.
static const float HIGH_PASS = 2 * 3.14159F * 10 * CT_TIA_CYCLES_A_SAMPLE / 1193182;

// The sequence of a shift register of `length` bits that feeds back its last bit and bit `tap`.
static void shift(bool *bits, int length, int tap) {
    for (int step = 0; step < (1 << length) - 1; step++)
        bits[step] = step < length || bits[step - length] != bits[step - tap];
}

// A tone's low two bits choose what clocks the waveform, and its high two the waveform. From 8 to 11 the
// waveform is the 5-bit register itself, or both registers joined as nine bits.
static void make_pattern(bool *pattern, int tone, const bool *poly4, const bool *poly5) {
    int steps = ct_tia_pattern_steps(tone);
    if (tone == CT_TIA_NOISE) {
        shift(pattern, 9, 5);
        return;
    }
    for (int step = 0, clocks = 0; step < steps; step++) {
        int slow = step % POLY5;
        clocks += tone % 4 < 2 || (tone % 4 == 2 ? slow == 0 || slow == SHORT_HALF : poly5[slow]);
        bool waves[] = {poly4[clocks % POLY4], clocks % 2, tone % 2 ? poly5[slow] : clocks % 2 == 0,
                        clocks % 6 >= 3};
        pattern[step] = steps == 1 || waves[tone / 4];
    }
}

void ct_tia_synth_init(ct_tia_synth *tia) {
    bool poly4[POLY4], poly5[POLY5];
    shift(poly4, 4, 3);
    shift(poly5, 5, 3);
    *tia = (ct_tia_synth){.samples = g_array_new(false, false, sizeof(float))};
    for (int tone = 0; tone < CT_TIA_TONES; tone++)
        make_pattern(tia->patterns[tone], tone, poly4, poly5);
}

void ct_tia_synth_clear(ct_tia_synth *tia) {
    g_clear_pointer(&tia->samples, g_array_unref);
}

void ct_tia_synth_write(ct_tia_synth *tia, int address, uint8_t value) {
    for (int number = 0; number < CT_TIA_CHANNELS; number++) {
        ct_tia_channel *channel = &tia->channels[number];
        if (address == CT_TIA_AUDC + number)
            channel->tone = value % CT_TIA_TONES;
        if (address == CT_TIA_AUDF + number)
            channel->pitch = value % CT_TIA_PITCHES;
        if (address == CT_TIA_AUDV + number)
            channel->volume = value & CT_TIA_LOUDEST;
        channel->phase %= ct_tia_pattern_steps(channel->tone);
    }
}

// The divider only looks for its exact count, so one that has passed a new pitch runs on to 31.
static void step_channel(ct_tia_channel *channel) {
    bool expires = channel->divider == channel->pitch;
    channel->divider = expires ? 0 : (channel->divider + 1) % CT_TIA_PITCHES;
    channel->phase = (channel->phase + expires) % ct_tia_pattern_steps(channel->tone);
}

// Both channels pull on one output, so each is quieter while the other is high.
static float output(const ct_tia_synth *tia) {
    int sum = 0;
    for (const ct_tia_channel *channel = tia->channels; channel < tia->channels + CT_TIA_CHANNELS; channel++)
        sum += tia->patterns[channel->tone][channel->phase] * channel->volume;
    return 1.5F * (float)sum / (float)(2 * CT_TIA_LOUDEST + sum);
}

void ct_tia_synth_run(ct_tia_synth *tia, int cycles) {
    long sample = tia->cycles / CT_TIA_CYCLES_A_SAMPLE;
    for (tia->cycles += cycles; sample < tia->cycles / CT_TIA_CYCLES_A_SAMPLE; sample++) {
        for (int number = 0; sample % 2 == 0 && number < CT_TIA_CHANNELS; number++)
            step_channel(&tia->channels[number]);
        float level = output(tia) - tia->offset;
        tia->offset += level * HIGH_PASS;
        g_array_append_val(tia->samples, level);
    }
}
