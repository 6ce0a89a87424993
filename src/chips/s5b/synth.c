// The Sunsoft 5B's sound. Five counters step the three tones, the noise and the envelope. A channel gives its
// level while all that its mixer lets through is high. The output stays the same in between, so time jumps to
// the next step of a counter that can be heard.
#include "chips/apu/synth.h"

#include "chips/s5b/s5b.h"

enum { NOISE = CT_S5B_CHANNELS, ENVELOPE, COUNTERS };
enum { LEVELS = CT_S5B_RAMP_STEPS }; // the envelope goes through all; a volume is an odd one

// Levels are 1.5 dB apart. Beside a full pulse of the 2A03, volume 12 is about halfway between NSFPlay's
// 2.5 dB less and Mednafen's equal level.
static const double STEP_DB = 1.5, REFERENCE_LEVEL = 2 * 12 + 1, REFERENCE_DB = -1.3;

typedef struct {
    ct_synth base;
    ct_s5b_registers registers;
    int elapsed[COUNTERS]; // CPU cycles since each one's last step
    int high_tones;        // a bit for each channel
    int noise_bits;
    int envelope_step; // through two ramps
    float heights[LEVELS];
    ct_sampler sampler;
} s5b;

// What the registers say, which holds for one run.
typedef struct {
    int levels[CT_S5B_CHANNELS]; // as cells have them
    int step_cycles[COUNTERS];
    bool is_heard[COUNTERS];
    int shape;
} settings;

static void init(ct_synth *synth) {
    s5b *chip = (s5b *)synth;
    chip->noise_bits = 1;
    // The two lowest levels are silent.
    for (int level = 2; level < LEVELS; level++)
        chip->heights[level] =
            ct_apu_mix_pulses(15) * (float)pow(10, (REFERENCE_DB + STEP_DB * (level - REFERENCE_LEVEL)) / 20);
    chip->sampler = ct_apu_sampler();
}

static void write_register(ct_synth *synth, int address, uint8_t value) {
    s5b *chip = (s5b *)synth;
    if (ct_s5b_write(&chip->registers, address, value))
        chip->envelope_step = chip->elapsed[ENVELOPE] = 0;
}

// A period of 0 acts as 1.
static settings read_settings(const s5b *chip) {
    const ct_s5b_registers *registers = &chip->registers;
    settings s = {.shape = ct_s5b_shape(registers)};
    for (int channel = 0; channel < CT_S5B_CHANNELS; channel++) {
        int level = ct_synth_mutes(&chip->base, channel) ? 0 : ct_s5b_channel(registers, channel).level;
        s.levels[channel] = level;
        s.step_cycles[channel] = CT_S5B_CYCLES_A_STEP * MAX(ct_s5b_period(registers, channel), 1);
        s.is_heard[channel] = level && !(level & CT_S5B_NO_TONE);
        s.is_heard[NOISE] |= (level & CT_S5B_NOISE) != 0;
        s.is_heard[ENVELOPE] |= (level & CT_S5B_ENVELOPE) != 0;
    }
    s.step_cycles[NOISE] = 2 * CT_S5B_CYCLES_A_STEP * MAX(ct_s5b_noise_period(registers), 1);
    s.step_cycles[ENVELOPE] = CT_S5B_CYCLES_A_STEP * MAX(ct_s5b_envelope_period(registers), 1);
    return s;
}

// A shape that holds stays at the start of its second ramp, which goes the other way unless it alternates.
static int envelope_level(int shape, int step) {
    bool is_turned = step >= LEVELS && !(shape & CT_S5B_ALTERNATES) != !(shape & CT_S5B_HOLDS);
    bool rises = (shape & CT_S5B_RISES) != 0;
    return rises != is_turned ? step % LEVELS : LEVELS - 1 - step % LEVELS;
}

static float output(const s5b *chip, const settings *s) {
    float sum = 0;
    for (int channel = 0; channel < CT_S5B_CHANNELS; channel++) {
        int level = s->levels[channel];
        bool is_high = (level & CT_S5B_NO_TONE || chip->high_tones >> channel & 1) &&
                       (!(level & CT_S5B_NOISE) || chip->noise_bits & 1);
        if (is_high && level & CT_S5B_ENVELOPE)
            sum += chip->heights[envelope_level(s->shape, chip->envelope_step)];
        else if (is_high)
            sum += chip->heights[2 * (level & CT_S5B_VOLUME) + 1];
    }
    return sum;
}

// Only a counter that is not heard takes several steps at once. The noise then makes do with one.
static void step_counter(s5b *chip, int counter, int steps, int shape) {
    if (counter == NOISE)
        chip->noise_bits = chip->noise_bits >> 1 | ((chip->noise_bits ^ chip->noise_bits >> 3) & 1) << 16;
    else if (counter == ENVELOPE && shape & CT_S5B_HOLDS)
        chip->envelope_step = MIN(chip->envelope_step + steps, LEVELS);
    else if (counter == ENVELOPE)
        chip->envelope_step = (chip->envelope_step + steps) % (2 * LEVELS);
    else
        chip->high_tones ^= steps % 2 << counter;
}

static void run(ct_synth *synth, int cycles) {
    s5b *chip = (s5b *)synth;
    settings s = read_settings(chip);
    // A counter that is already past its new period steps at once.
    for (int counter = 0; counter < COUNTERS; counter++)
        chip->elapsed[counter] = MIN(chip->elapsed[counter], s.step_cycles[counter] - 1);
    size_t made = synth->samples->len;
    g_array_set_size(synth->samples, made + ct_sampler_due(&chip->sampler, cycles));
    while (cycles > 0) {
        int span = cycles;
        for (int counter = 0; counter < COUNTERS; counter++)
            if (s.is_heard[counter])
                span = MIN(span, s.step_cycles[counter] - chip->elapsed[counter]);
        ct_sampler_hold(&chip->sampler, output(chip, &s), span, (float *)synth->samples->data, &made);
        for (int counter = 0; counter < COUNTERS; counter++) {
            chip->elapsed[counter] += span;
            if (chip->elapsed[counter] >= s.step_cycles[counter]) {
                step_counter(chip, counter, chip->elapsed[counter] / s.step_cycles[counter], s.shape);
                chip->elapsed[counter] %= s.step_cycles[counter];
            }
        }
        cycles -= span;
    }
}

const ct_synth_kind ct_s5b_synthesiser = {sizeof(s5b), CT_APU_CYCLES_A_SAMPLE, .level = 1,
                                          init,        write_register,         run};
