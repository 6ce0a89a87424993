// The VRC7's sound. In each voice a modulator, which may feed back on itself, bends the phase of a carrier.
// Levels are attenuations in steps of 0.375 dB, which add up. The envelopes move at the chip's mean rates,
// without its uneven patterns of steps. The rules are those of the NESdev wiki's "VRC7 audio".
#include "chips/apu/synth.h"
#include "chips/vrc7/vrc7.h"

enum { MODULATOR, CARRIER, OPERATORS };
// A wave has so many places. A phase has 32 bits, of which the top ones are the place.
enum { PLACE_BITS = 10, PLACES = 1 << PLACE_BITS };
// An envelope is silent from the first attenuation on, and none goes past the second.
enum { SILENT = 124, FAINTEST = 127, FRACTION_BITS = 16 };
// The tremolo goes through its 4.9 dB and back at 3.7 Hz, and the vibrato through its 8 steps at 6.1 Hz.
enum { TREMOLO_DEPTH = 13, TREMOLO_SAMPLES = 13440, VIBRATO_SHIFT = 10, VIBRATO_STEPS = 8 };
// The height of one voice's loudest sine, in those of the 2A03's loudest pulse. This is Mednafen's;
// NSFPlay's is 3.6 dB more.
static const float FULL_HEIGHT = 3.4F;

// The chip's own patches, as Nuke.YKT read them from its die.
const uint8_t CT_VRC7_PATCHES[CT_VRC7_BUILT_IN][CT_VRC7_PATCH_BYTES] = {
    {0x03, 0x21, 0x05, 0x06, 0xE8, 0x81, 0x42, 0x27}, {0x13, 0x41, 0x14, 0x0D, 0xD8, 0xF6, 0x23, 0x12},
    {0x11, 0x11, 0x08, 0x08, 0xFA, 0xB2, 0x20, 0x12}, {0x31, 0x61, 0x0C, 0x07, 0xA8, 0x64, 0x61, 0x27},
    {0x32, 0x21, 0x1E, 0x06, 0xE1, 0x76, 0x01, 0x28}, {0x02, 0x01, 0x06, 0x00, 0xA3, 0xE2, 0xF4, 0xF4},
    {0x21, 0x61, 0x1D, 0x07, 0x82, 0x81, 0x11, 0x07}, {0x23, 0x21, 0x22, 0x17, 0xA2, 0x72, 0x01, 0x17},
    {0x35, 0x11, 0x25, 0x00, 0x40, 0x73, 0x72, 0x01}, {0xB5, 0x01, 0x0F, 0x0F, 0xA8, 0xA5, 0x51, 0x02},
    {0x17, 0xC1, 0x24, 0x07, 0xF8, 0xF8, 0x22, 0x12}, {0x71, 0x23, 0x11, 0x06, 0x65, 0x74, 0x18, 0x16},
    {0x01, 0x02, 0xD3, 0x05, 0xC9, 0x95, 0x03, 0x02}, {0x61, 0x63, 0x0C, 0x00, 0x94, 0xC0, 0x33, 0xF6},
    {0x21, 0x72, 0x0D, 0x00, 0xC1, 0xD5, 0x56, 0x06}};

// A key first damps what is left of the last note.
typedef enum { RELEASE, DAMP, ATTACK, DECAY, SUSTAIN, STAGES } stage;

typedef struct {
    // What the registers say.
    uint32_t phase_steps[VIBRATO_STEPS];
    int speeds[STAGES]; // of the envelope, in each sample
    int sustain_level, attenuation;
    bool has_tremolo, is_rectified;

    uint32_t phase;
    stage stage;
    int envelope;    // with FRACTION_BITS
    int attack_part; // how far the attack has come towards its next step
} fm_operator;

typedef struct {
    fm_operator operators[OPERATORS];
    float feedback;   // in places, for the sum of the next two
    float outputs[2]; // the modulator's last
} fm_voice;

typedef struct {
    ct_synth base;
    ct_vrc7_registers registers;
    bool has_changed; // since the voices were set up from the registers
    fm_voice voices[CT_VRC7_VOICES];
    float sine[PLACES], gains[FAINTEST + 1];
    uint32_t samples;   // since power-on
    double cycles_left; // of the present sample
    float output;
    ct_sampler sampler;
} vrc7_synth;

static void init(ct_synth *synth) {
    vrc7_synth *vrc7 = (vrc7_synth *)synth;
    vrc7->sampler = ct_apu_sampler();
    for (int place = 0; place < PLACES; place++)
        vrc7->sine[place] = (float)sin(2 * G_PI * (place + 0.5) / PLACES);
    for (int attenuation = 0; attenuation < FAINTEST; attenuation++)
        vrc7->gains[attenuation] = exp2f((float)attenuation / -16);
    for (int voice = 0; voice < CT_VRC7_VOICES; voice++)
        for (int number = 0; number < OPERATORS; number++)
            vrc7->voices[voice].operators[number].envelope = FAINTEST << FRACTION_BITS;
}

static void write_port(ct_synth *synth, int port, uint8_t value) {
    vrc7_synth *vrc7 = (vrc7_synth *)synth;
    int pressed = ct_vrc7_store(&vrc7->registers, port, value);
    for (int number = 0; pressed >= 0 && number < OPERATORS; number++)
        vrc7->voices[pressed].operators[number].stage = DAMP;
    vrc7->has_changed |= port == CT_VRC7_DATA;
}

// ---- From registers to operators ----

enum { FASTEST = 2 << FRACTION_BITS };

// Four steps of `raise` are one of the rate, which doubles the speed.
static int envelope_speed(int rate, int raise) {
    int fine = MIN(4 * rate + raise, 63);
    return rate ? MIN((4 + fine % 4) << (fine / 4), FASTEST) : 0;
}

// A patch may attenuate higher notes by 1.5, 3 or 6 dB an octave, from about 50 Hz up.
static int key_scaled_attenuation(int pitch, int scaling) {
    int top_bits = (pitch & CT_VRC7_MAX_NUMBER) >> 5, block = pitch >> CT_VRC7_NUMBER_BITS;
    if (!scaling || !top_bits)
        return 0;
    int at_3_db = (int)ceil(8 * log2(top_bits)) + 8 * (block - 4);
    return MAX(2 * at_3_db, 0) >> (3 - scaling);
}

// The vibrato moves the pitch by up to its own top three bits, in halves of a number.
static void set_phase_steps(fm_operator *op, int pitch, int control) {
    static const uint8_t HALF_MULTIPLES[16] = {1, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 20, 24, 24, 30, 30};
    static const int SWINGS[VIBRATO_STEPS] = {0, 1, 2, 1, 0, -1, -2, -1};
    int number = pitch & CT_VRC7_MAX_NUMBER, depth = control & CT_VRC7_VIBRATO ? number >> 6 : 0;
    for (int step = 0; step < VIBRATO_STEPS; step++) {
        uint32_t quarters = (2 * number + depth * SWINGS[step] / 2) * HALF_MULTIPLES[control & 15];
        op->phase_steps[step] = quarters << (pitch >> CT_VRC7_NUMBER_BITS) >> 2 << (32 - CT_VRC7_PHASE_BITS);
    }
}

// A modulator's envelope stands still while the key is up.
static void set_envelope(fm_operator *op, int number, const uint8_t *patch, int high) {
    enum { DAMP_RATE = 12 };
    int control = patch[number], release = patch[6 + number] & 15;
    int raise = (high & 15) >> (control & CT_VRC7_SCALES_RATES ? 0 : 2);
    op->speeds[DAMP] = envelope_speed(DAMP_RATE, raise);
    op->speeds[ATTACK] = envelope_speed(patch[4 + number] >> 4, raise);
    op->speeds[DECAY] = envelope_speed(patch[4 + number] & 15, raise);
    op->speeds[SUSTAIN] = control & CT_VRC7_HOLDS ? 0 : envelope_speed(release, raise);
    op->speeds[RELEASE] =
        number == CARRIER ? envelope_speed(ct_vrc7_release_rate(high & CT_VRC7_SUSTAIN, patch), raise) : 0;
    op->sustain_level = (patch[6 + number] >> 4) * 8 << FRACTION_BITS;
    if (!(high & CT_VRC7_KEY))
        op->stage = RELEASE;
}

static void set_up_voice(vrc7_synth *vrc7, int voice) {
    const uint8_t *registers = vrc7->registers.bytes;
    int mix = registers[CT_VRC7_MIX + voice], pitch = ct_vrc7_pitch(&vrc7->registers, voice);
    const uint8_t *patch = mix >> 4 ? CT_VRC7_PATCHES[(mix >> 4) - 1] : registers;
    for (int number = 0; number < OPERATORS; number++) {
        fm_operator *op = &vrc7->voices[voice].operators[number];
        set_phase_steps(op, pitch, patch[number]);
        set_envelope(op, number, patch, registers[CT_VRC7_HIGH + voice]);
        op->attenuation = number == CARRIER ? 8 * (mix & 15) : 2 * (patch[2] & 63);
        op->attenuation += key_scaled_attenuation(pitch, patch[2 + number] >> 6);
        op->has_tremolo = patch[number] & CT_VRC7_TREMOLO;
        op->is_rectified = patch[3] >> (3 + number) & 1;
    }
    // At its most, the feedback moves the phase by two waves either way.
    vrc7->voices[voice].feedback = patch[3] & 7 ? (float)(PLACES >> (7 - (patch[3] & 7))) : 0;
}

// ---- Running ----

static bool is_silent(const fm_operator *op) {
    return op->envelope >= SILENT << FRACTION_BITS;
}

// The attack takes away a 16th of the attenuation, four times as often as a decay would add a step.
static void run_attack(fm_operator *op) {
    if (op->speeds[ATTACK] == FASTEST)
        op->envelope = 0;
    int level = op->envelope >> FRACTION_BITS;
    for (op->attack_part += 4 * op->speeds[ATTACK]; op->attack_part >> FRACTION_BITS;
         op->attack_part -= 1 << FRACTION_BITS)
        level -= level / 16 + 1;
    op->envelope = MAX(level, 0) << FRACTION_BITS;
    if (!op->envelope)
        op->stage = DECAY;
}

// Both phases start afresh when the carrier has been damped.
static void run_envelope(fm_voice *voice, int number) {
    fm_operator *op = &voice->operators[number];
    if (op->stage == DAMP && is_silent(op)) {
        op->stage = ATTACK;
        if (number == CARRIER)
            op->phase = voice->operators[MODULATOR].phase = 0;
    }
    if (op->stage == DECAY && op->envelope >= op->sustain_level)
        op->stage = SUSTAIN;
    if (op->stage == ATTACK)
        run_attack(op);
    else
        op->envelope = MIN(op->envelope + op->speeds[op->stage], FAINTEST << FRACTION_BITS);
}

// Returns from -1 to 1. `bend` is in places.
static float run_operator(const vrc7_synth *vrc7, fm_operator *op, float bend, int tremolo) {
    op->phase += op->phase_steps[(vrc7->samples >> VIBRATO_SHIFT) % VIBRATO_STEPS];
    uint32_t place = ((op->phase >> (32 - PLACE_BITS)) + (uint32_t)(int)bend) % PLACES;
    if (is_silent(op) || (op->is_rectified && place >= PLACES / 2))
        return 0;
    int attenuation = (op->envelope >> FRACTION_BITS) + op->attenuation + (op->has_tremolo ? tremolo : 0);
    return vrc7->sine[place] * vrc7->gains[MIN(attenuation, FAINTEST)];
}

// A modulator at full level moves the carrier's phase by four waves either way.
static float run_voice(const vrc7_synth *vrc7, fm_voice *voice, int tremolo) {
    fm_operator *carrier = &voice->operators[CARRIER];
    if (carrier->stage == RELEASE && is_silent(carrier))
        return 0;
    run_envelope(voice, MODULATOR);
    run_envelope(voice, CARRIER);
    float fed_back = (voice->outputs[0] + voice->outputs[1]) * voice->feedback;
    voice->outputs[1] = voice->outputs[0];
    voice->outputs[0] = run_operator(vrc7, &voice->operators[MODULATOR], fed_back, tremolo);
    return run_operator(vrc7, carrier, voice->outputs[0] * 4 * PLACES, tremolo);
}

static float make_sample(vrc7_synth *vrc7) {
    for (int voice = 0; vrc7->has_changed && voice < CT_VRC7_VOICES; voice++)
        set_up_voice(vrc7, voice);
    vrc7->has_changed = false;
    vrc7->samples++;
    int from_middle = ABS((int)(vrc7->samples % TREMOLO_SAMPLES) - TREMOLO_SAMPLES / 2);
    int tremolo = MIN((TREMOLO_SAMPLES / 2 - from_middle) >> 9, TREMOLO_DEPTH);
    float sum = 0;
    for (int voice = 0; voice < CT_VRC7_VOICES; voice++) {
        float output = run_voice(vrc7, &vrc7->voices[voice], tremolo);
        if (!ct_synth_mutes(&vrc7->base, voice))
            sum += output;
    }
    return sum;
}

static void run(ct_synth *synth, int cycles) {
    vrc7_synth *vrc7 = (vrc7_synth *)synth;
    double sample_cycles = ct_apu_clock_hz(synth->region) / CT_VRC7_SAMPLE_HZ;
    float scale = FULL_HEIGHT * ct_apu_mix_pulses(15) / 2;
    size_t made = synth->samples->len;
    g_array_set_size(synth->samples, made + ct_sampler_due(&vrc7->sampler, cycles));
    while (cycles > 0) {
        if (vrc7->cycles_left < 1) {
            vrc7->output = scale * make_sample(vrc7);
            vrc7->cycles_left += sample_cycles;
        }
        int span = MIN(cycles, (int)vrc7->cycles_left);
        ct_sampler_hold(&vrc7->sampler, vrc7->output, span, (float *)synth->samples->data, &made);
        vrc7->cycles_left -= span;
        cycles -= span;
    }
}

const ct_synth_kind ct_vrc7_synthesiser = {
    sizeof(vrc7_synth), CT_APU_CYCLES_A_SAMPLE, .level = 1, init, write_port, run, .headroom_db = 6};
