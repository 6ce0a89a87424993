// The TIA's sound. Each tone is a pattern of bits, made once from the chip's shift registers, and a channel's
// divider steps through it. A channel whose tone changes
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

// A tone's low two bits choose which steps clock its waveform: all, the slow clock's, or the 5-bit
// register's.
static bool is_clocked(int tone, int step, const bool *poly5) {
    switch (tone % 4) {
    case 2: return step % POLY5 == 0 || step % POLY5 == SHORT_HALF;
    case 3: return poly5[step % POLY5];
    default: return true;
    }
}

// A tone's high two bits choose its waveform: the 4-bit register, a square wave, the 5-bit register itself or
// an inverted square wave, and a square wave three times as long. The noise has both registers joined as nine
// bits.
static void make_pattern(bool *pattern, int tone, const bool *poly4, const bool *poly5) {
    int steps = ct_tia_pattern_steps(tone);
    if (tone == CT_TIA_NOISE) {
        shift(pattern, 9, 5);
        return;
    }
    for (int step = 0, clocks = 0; step < steps; step++) {
        if (is_clocked(tone, step, poly5))
            clocks++;
        bool waves[] = {poly4[clocks % POLY4], clocks % 2, tone % 2 ? poly5[step % POLY5] : clocks % 2 == 0,
                        clocks % 6 >= 3};
        pattern[step] = steps == 1 || waves[tone / 4];
    }
}

static void init(ct_synth *synth) {
    ct_tia_synth *tia = (ct_tia_synth *)synth;
    bool poly4[POLY4], poly5[POLY5];
    shift(poly4, 4, 3);
    shift(poly5, 5, 3);
    for (int tone = 0; tone < CT_TIA_TONES; tone++)
        make_pattern(tia->patterns[tone], tone, poly4, poly5);
}

static void write_register(ct_synth *synth, int address, uint8_t value) {
    for (int number = 0; number < CT_TIA_CHANNELS; number++) {
        ct_tia_channel *channel = &((ct_tia_synth *)synth)->channels[number];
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
    if (expires)
        channel->phase = (channel->phase + 1) % ct_tia_pattern_steps(channel->tone);
}

// Both channels pull on one output, so each is quieter while the other is high.
static float output(const ct_tia_synth *tia) {
    int sum = 0;
    for (int number = 0; number < CT_TIA_CHANNELS; number++) {
        const ct_tia_channel *channel = &tia->channels[number];
        if (tia->patterns[channel->tone][channel->phase] && !ct_synth_mutes(&tia->base, number))
            sum += channel->volume;
    }
    return 1.5F * (float)sum / (float)(2 * CT_TIA_LOUDEST + sum);
}

static void run(ct_synth *synth, int cycles) {
    ct_tia_synth *tia = (ct_tia_synth *)synth;
    int64_t sample = tia->cycles / CT_TIA_CYCLES_A_SAMPLE;
    tia->cycles += cycles;
    for (; sample < tia->cycles / CT_TIA_CYCLES_A_SAMPLE; sample++) {
        for (int number = 0; sample % 2 == 0 && number < CT_TIA_CHANNELS; number++)
            step_channel(&tia->channels[number]);
        float level = output(tia) - tia->offset;
        tia->offset += level * HIGH_PASS;
        g_array_append_val(synth->samples, level);
    }
}

const ct_synth_kind ct_tia_synthesiser = {
    sizeof(ct_tia_synth), CT_TIA_CYCLES_A_SAMPLE, .level = 1, init, write_register, run};
