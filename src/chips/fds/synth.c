// The FDS's sound, worked out once for each sample. The modulator walks through its table, which moves a
// counter; that counter, times the depth, bends the wave's pitch. The output passes a low-pass filter.
// The arithmetic is as the NESdev wiki's "FDS audio" gives it.
#include "chips/apu/synth.h"
#include "chips/fds/fds.h"

// A phase counts samples, or halves of the table's steps, in units of 1 << FRACTION_BITS.
enum { FRACTION_BITS = 16, PHASE_MASK = (1 << CT_FDS_PHASE_BITS) - 1 };
enum { FILTER_HZ = 2000, CYCLES_AN_ENVELOPE_TICK = 8 };
// The height of the loudest wave, in those of the 2A03's loudest pulse.
static const float FULL_HEIGHT = 2.4F;

typedef struct {
    int gain;
    int cycles; // since its last step
} envelope;

typedef struct {
    ct_synth base;
    ct_fds_registers registers;
    envelope envelopes[CT_FDS_VOICES];
    int phases[CT_FDS_VOICES];
    uint8_t table[CT_FDS_STEPS];
    int counter;   // from -64 to 63
    int wave_gain; // the envelope's, as it was when the wave last began
    int output;    // a sample times that
    float filtered, filter_share;
    int spare_cycles; // towards the next sample
    ct_sampler sampler;
} fds_synth;

static void init(ct_synth *synth) {
    fds_synth *fds = (fds_synth *)synth;
    ct_fds_registers_init(&fds->registers);
    fds->sampler = ct_apu_sampler();
    fds->filter_share =
        (float)(1 - exp(-2 * G_PI * FILTER_HZ * CT_APU_CYCLES_A_SAMPLE / ct_apu_clock_hz(synth->region)));
}

static int wrap(int value, int lowest, int range) {
    return ((value - lowest) & (range - 1)) + lowest;
}

static void write_gain(envelope *e, uint8_t value) {
    e->cycles = 0;
    if (value & CT_FDS_DIRECT)
        e->gain = value & CT_FDS_GAIN;
}

// A step goes where the modulator stands, which then moves on to the next.
static void write_step(fds_synth *fds, uint8_t value) {
    int *phase = &fds->phases[CT_FDS_MODULATOR];
    fds->table[*phase >> (FRACTION_BITS + 1)] = value & CT_FDS_TOP_STEP;
    *phase = (*phase + (2 << FRACTION_BITS)) & PHASE_MASK;
}

static void write_register(ct_synth *synth, int address, uint8_t value) {
    fds_synth *fds = (fds_synth *)synth;
    if (!ct_fds_store(&fds->registers, address, value))
        return;
    if (address == CT_FDS_VOLUME)
        write_gain(&fds->envelopes[CT_FDS_WAVE], value);
    else if (address == CT_FDS_DEPTH)
        write_gain(&fds->envelopes[CT_FDS_MODULATOR], value);
    else if (address == CT_FDS_COUNTER)
        fds->counter = wrap(value, -64, 128);
    else if (address == CT_FDS_TABLE)
        write_step(fds, value);
    else if (address == CT_FDS_PITCH_HIGH && value & CT_FDS_HALT)
        fds->phases[CT_FDS_WAVE] = 0;
    else if (address == CT_FDS_SPEED_HIGH && value & CT_FDS_HALT)
        fds->phases[CT_FDS_MODULATOR] &= ~((1 << FRACTION_BITS) - 1);
}

static void run_envelope(envelope *e, int control, int rate) {
    if (control & CT_FDS_DIRECT)
        return;
    e->cycles += CT_APU_CYCLES_A_SAMPLE;
    if (e->cycles < CYCLES_AN_ENVELOPE_TICK * ((control & CT_FDS_ENVELOPE_SPEED) + 1) * rate)
        return;
    e->cycles = 0;
    if (control & CT_FDS_RISES && e->gain < CT_FDS_FULL_GAIN)
        e->gain++;
    else if (!(control & CT_FDS_RISES) && e->gain > 0)
        e->gain--;
}

// Even at its top speed, the modulator makes at most one move in a sample.
static void run_modulator(fds_synth *fds, int speed) {
    enum { RESET = 4 };
    static const int MOVES[CT_FDS_TOP_STEP + 1] = {0, 1, 2, 4, 0, -4, -2, -1};
    int *phase = &fds->phases[CT_FDS_MODULATOR], before = *phase >> FRACTION_BITS;
    *phase = (*phase + speed * CT_APU_CYCLES_A_SAMPLE) & PHASE_MASK;
    if (*phase >> FRACTION_BITS == before)
        return;
    int step = fds->table[before / 2];
    fds->counter = step == RESET ? 0 : wrap(fds->counter + MOVES[step], -64, 128);
}

// The bend is in 64ths of the pitch. The chip rounds it oddly, and wraps it into a range that is not centred.
static int bent_pitch(int pitch, int counter, int depth) {
    int product = counter * depth, bend = product >> 4;
    if (product & 15 && !(bend & 128))
        bend += counter < 0 ? -1 : 2;
    return pitch + ((pitch * wrap(bend, -64, 256) + 32) >> 6);
}

// A new gain waits for the wave's first sample, unless it is 0.
static void run_wave(fds_synth *fds, int pitch, bool is_held) {
    int depth = ct_synth_mutes(&fds->base, CT_FDS_MODULATOR) ? 0 : fds->envelopes[CT_FDS_MODULATOR].gain;
    int *phase = &fds->phases[CT_FDS_WAVE], gain = MIN(fds->envelopes[CT_FDS_WAVE].gain, CT_FDS_FULL_GAIN);
    int next = *phase + CT_APU_CYCLES_A_SAMPLE * bent_pitch(pitch, fds->counter, depth);
    if (!gain || !(*phase >> FRACTION_BITS) || next > PHASE_MASK)
        fds->wave_gain = gain;
    *phase = next & PHASE_MASK;
    if (!is_held)
        fds->output = fds->registers.bytes[*phase >> FRACTION_BITS] * fds->wave_gain;
}

static void run(ct_synth *synth, int cycles) {
    fds_synth *fds = (fds_synth *)synth;
    const ct_fds_registers *registers = &fds->registers;
    int count = (fds->spare_cycles + cycles) / CT_APU_CYCLES_A_SAMPLE;
    fds->spare_cycles = (fds->spare_cycles + cycles) % CT_APU_CYCLES_A_SAMPLE;
    int pitch = ct_fds_running_pitch(registers, CT_FDS_WAVE),
        speed = ct_fds_running_pitch(registers, CT_FDS_MODULATOR);
    int rate = ct_fds_running_rate(registers), master = ct_fds_register(registers, CT_FDS_MASTER);
    // The master volume gives 2/2, 2/3, 2/4 or 2/5 of the full height.
    float scale = FULL_HEIGHT * ct_apu_mix_pulses(15) * 2 /
                  (float)((2 + (master & 3)) * CT_FDS_TOP_SAMPLE * CT_FDS_FULL_GAIN);
    if (ct_synth_mutes(synth, CT_FDS_WAVE))
        scale = 0;
    size_t made = synth->samples->len;
    g_array_set_size(synth->samples, made + count);
    for (int sample = 0; sample < count; sample++) {
        for (int voice = 0; rate && voice < CT_FDS_VOICES; voice++)
            run_envelope(&fds->envelopes[voice], ct_fds_register(registers, ct_fds_gain_address(voice)),
                         rate);
        run_modulator(fds, speed);
        run_wave(fds, pitch, master & CT_FDS_WRITES_WAVE);
        // The small offset keeps a silent filter away from denormal numbers, which are slow.
        fds->filtered += (scale * (float)fds->output + 1e-12F - fds->filtered) * fds->filter_share;
        ct_sampler_hold(&fds->sampler, fds->filtered, CT_APU_CYCLES_A_SAMPLE, (float *)synth->samples->data,
                        &made);
    }
}

const ct_synth_kind ct_fds_synthesiser = {
    sizeof(fds_synth), CT_APU_CYCLES_A_SAMPLE, .level = 1, init, write_register, run};
