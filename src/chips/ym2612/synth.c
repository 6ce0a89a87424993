// The sound of the YM2612, as its later form, the YM3438, has it: without the step in its output around zero.
// Levels are attenuations in steps of 0.094 dB, which add up. Envelopes move at the chip's mean rates,
// without its uneven patterns of steps. Time is counted in the Z80's cycles, as for the SN76489.
#include "chips/synth.h"

#include "chips/ym2612/listener.h"

#include <math.h>

// The chip makes a sample in every 67.2 cycles, and clocks its envelopes in every third sample.
enum { FIFTHS_A_SAMPLE = 336, CYCLES_A_SAMPLE = 16, SAMPLES_A_CLOCK = 3 };
// A wave has so many places, which are the top bits of a phase.
enum { PLACE_BITS = 10, PLACES = 1 << PLACE_BITS, PHASE_BITS = 20 };
// An operator is silent from INAUDIBLE on. An SSG envelope turns round at SSG_END.
enum { INAUDIBLE = 832, FAINTEST = 1023, SSG_END = 512, FRACTION_BITS = 14, INSTANT_RATE = 62 };
enum { SSG_HOLDS = 1, SSG_ALTERNATES = 2, SSG_INVERTS = 4 };
enum { FULL_OUTPUT = 8191, LFO_STEPS = 128 };

// The peak of a channel at its loudest, which is twice the height of the SN76489's loudest square wave.
static const float FULL_LEVEL = 0.39F;
static const float HIGH_PASS = 2 * 3.14159F * 5 * CYCLES_A_SAMPLE / 3579545;

typedef enum { RELEASE, ATTACK, DECAY, SUSTAIN, STAGES } stage;

typedef struct {
    // What the registers say.
    uint32_t phase_step;
    int rates[STAGES];
    int sustain_level, attenuation, ssg;

    uint32_t phase;
    stage stage;
    int envelope, fraction;
    bool is_flipped; // an SSG envelope has turned round an odd number of times
    int output;
} fm_operator;

typedef struct {
    fm_operator operators[CT_YM_OPERATORS];
    int older_output; // operator 1's, for its feedback
    int keys;
} fm_channel;

typedef struct {
    ct_synth base;
    ct_ym_registers chip;
    bool has_changed; // since the operators were set up from the registers
    fm_channel channels[CT_YM_FM_CHANNELS];
    int lfo_step, lfo_wait, clock_wait;
    int fifths_left; // of the present sample
    float outputs[2];
    ct_sampler samplers[2];
    float sine[PLACES], gains[INAUDIBLE];
} ym_synth;

static void init(ct_synth *synth) {
    ym_synth *ym = (ym_synth *)synth;
    for (int place = 0; place < PLACES; place++)
        ym->sine[place] = (float)(FULL_OUTPUT * sin((place + 0.5) * 2 * G_PI / PLACES));
    for (int attenuation = 0; attenuation < INAUDIBLE; attenuation++)
        ym->gains[attenuation] = exp2f((float)-attenuation / 64);
    for (int channel = 0; channel < CT_YM_FM_CHANNELS; channel++)
        for (int op = 0; op < CT_YM_OPERATORS; op++)
            ym->channels[channel].operators[op].envelope = FAINTEST;
    ym->samplers[0] = ym->samplers[1] = (ct_sampler){CYCLES_A_SAMPLE, HIGH_PASS, .stride = synth->sides};
}

// ---- From the registers ----

// The block, and which quarter of an octave the pitch is in.
static int key_code(int pitch) {
    int top = (pitch & CT_YM_MAX_FNUM) >> 7;
    return (pitch >> CT_YM_FNUM_BITS) * 4 + (top >= 7) + (top >= 8) + (top >= 9);
}

// In halves of the pitch's number. The vibrato's wave has 32 steps, of which the table has the first quarter.
static int vibrato(int fnum, int depth, int lfo_step) {
    static const uint8_t HEIGHTS[8][8] = {{0},
                                          {0, 0, 0, 0, 1, 1, 1, 1},
                                          {0, 0, 0, 1, 1, 1, 2, 2},
                                          {0, 0, 1, 1, 2, 2, 3, 3},
                                          {0, 0, 1, 2, 2, 2, 3, 4},
                                          {0, 0, 2, 3, 4, 4, 5, 6},
                                          {0, 0, 4, 6, 8, 8, 10, 12},
                                          {0, 0, 8, 12, 16, 16, 20, 24}};
    int step = lfo_step / 4, offset = (fnum >> 4) * HEIGHTS[depth][step & 8 ? 7 - step % 8 : step % 8] / 16;
    return step & 16 ? -offset : offset;
}

static uint32_t phase_step(int pitch, int vibrato_depth, int lfo_step, int multiple_byte) {
    // By the size of the detune and the key code, from Yamaha's manual.
    static const uint8_t DETUNES[4][32] = {
        {0},
        {0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 6, 6, 7, 8, 8, 8, 8},
        {1, 1, 1, 1, 2, 2, 2, 2,  2,  3,  3,  3,  4,  4,  4,  5,
         5, 6, 6, 7, 8, 8, 9, 10, 11, 12, 13, 14, 16, 16, 16, 16},
        {2, 2, 2, 2,  2,  3,  3,  3,  4,  4,  4,  5,  5,  6,  6,  7,
         8, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 20, 22, 22, 22, 22}};
    int fnum = pitch & CT_YM_MAX_FNUM, multiple = multiple_byte & 15;
    int halves = (2 * fnum + vibrato(fnum, vibrato_depth, lfo_step)) & 0xFFF;
    int detune = DETUNES[multiple_byte >> 4 & 3][key_code(pitch)];
    int step =
        ((halves << (pitch >> CT_YM_FNUM_BITS) >> 2) + (multiple_byte & 0x40 ? -detune : detune)) & 0x1FFFF;
    return multiple ? step * multiple : step / 2;
}

static void set_up_operator(ym_synth *ym, int number, int op) {
    static const int TREMOLO_SHIFTS[] = {7, 3, 1, 0};
    const ct_ym_channel *channel = &ym->chip.channels[number];
    const uint8_t *bytes = channel->patch.operators[op];
    fm_operator *o = &ym->channels[number].operators[op];
    bool has_own_pitch = number == CT_FM3 && ym->chip.mode && op < CT_YM_OPERATORS - 1;
    int pitch = has_own_pitch ? ym->chip.operator_pitches[op] : channel->pitch;
    o->phase_step =
        phase_step(pitch, channel->patch.depths & CT_YM_VIBRATO_DEPTH, ym->lfo_step, bytes[CT_YM_MULTIPLE]);
    const int rates[STAGES] = {2 * (bytes[CT_YM_RELEASE] & CT_YM_RELEASE_RATE) + 1, bytes[CT_YM_ATTACK] & 31,
                               bytes[CT_YM_DECAY] & 31, bytes[CT_YM_SUSTAIN]};
    int scaling = key_code(pitch) >> (3 - (bytes[CT_YM_ATTACK] >> 6));
    for (int i = 0; i < STAGES; i++)
        o->rates[i] = rates[i] ? MIN(2 * rates[i] + scaling, 63) : 0;
    int sustain = bytes[CT_YM_RELEASE] >> 4;
    o->sustain_level = 32 * (sustain == 15 ? 31 : sustain);
    o->attenuation = 8 * bytes[CT_YM_ATTENUATION];
    // The tremolo starts at its deepest, and so stays there while the LFO is off.
    int tremolo =
        2 * (ym->lfo_step < LFO_STEPS / 2 ? LFO_STEPS / 2 - 1 - ym->lfo_step : ym->lfo_step - LFO_STEPS / 2);
    if (bytes[CT_YM_DECAY] & CT_YM_TREMOLO_ON)
        o->attenuation += tremolo >> TREMOLO_SHIFTS[channel->patch.depths >> 4];
    o->ssg = bytes[CT_YM_SSG];
}

static void set_up(ym_synth *ym) {
    for (int channel = 0; ym->has_changed && channel < CT_YM_FM_CHANNELS; channel++)
        for (int op = 0; op < CT_YM_OPERATORS; op++)
            set_up_operator(ym, channel, op);
    ym->has_changed = false;
}

// ---- Envelopes ----

static bool is_inverted(const fm_operator *o) {
    return o->ssg && o->stage != RELEASE && o->is_flipped != ((o->ssg & SSG_INVERTS) != 0);
}

static int envelope_of(const fm_operator *o) {
    return is_inverted(o) ? (SSG_END - o->envelope) & FAINTEST : o->envelope;
}

static void start_attack(fm_operator *o) {
    o->stage = ATTACK;
    if (o->rates[ATTACK] >= INSTANT_RATE)
        o->envelope = 0;
}

static void set_keys(fm_channel *channel, int keys) {
    for (int op = 0; op < CT_YM_OPERATORS; op++) {
        fm_operator *o = &channel->operators[op];
        if ((keys & ~channel->keys) >> op & 1) {
            o->phase = 0;
            o->is_flipped = false;
            start_attack(o);
        } else if ((channel->keys & ~keys) >> op & 1) {
            o->envelope = envelope_of(o);
            o->stage = RELEASE;
        }
    }
    channel->keys = keys;
}

// For an SSG envelope that is at its end.
static void turn_round(fm_operator *o) {
    if (o->stage == RELEASE) {
        o->envelope = FAINTEST;
    } else if (o->ssg & SSG_HOLDS) {
        o->is_flipped = o->ssg & SSG_ALTERNATES;
        if (o->stage != ATTACK && !is_inverted(o))
            o->envelope = FAINTEST;
    } else {
        if (o->ssg & SSG_ALTERNATES)
            o->is_flipped = !o->is_flipped;
        else
            o->phase = 0;
        start_attack(o);
    }
}

// Every four rates double the speed, up to 8 steps a clock.
static void clock_envelope(fm_operator *o) {
    if (o->stage == ATTACK && !o->envelope)
        o->stage = DECAY;
    if (o->stage == DECAY && o->envelope >= o->sustain_level)
        o->stage = SUSTAIN;
    int rate = MIN(o->rates[o->stage], 60);
    o->fraction += rate ? (4 + rate % 4) << (rate / 4) : 0;
    int steps = o->fraction >> FRACTION_BITS;
    o->fraction &= (1 << FRACTION_BITS) - 1;
    if (o->stage == ATTACK)
        o->envelope -= ((o->envelope + 1) * steps + 15) / 16;
    else if (!o->ssg)
        o->envelope = MIN(o->envelope + steps, FAINTEST);
    else if (o->envelope < SSG_END)
        o->envelope += 4 * steps;
}

// ---- Samples ----

// `modulation` is in places.
static void run_operator(const ym_synth *ym, fm_operator *o, int modulation) {
    if (o->ssg && o->envelope >= SSG_END)
        turn_round(o);
    int attenuation = envelope_of(o) + o->attenuation;
    uint32_t place = ((o->phase >> (PHASE_BITS - PLACE_BITS)) + (uint32_t)modulation) % PLACES;
    o->output = attenuation < INAUDIBLE ? (int)(ym->sine[place] * ym->gains[attenuation]) : 0;
    o->phase += o->phase_step;
}

static int sum_outputs(const fm_operator *operators, int mask) {
    int sum = 0;
    for (int op = 0; op < CT_YM_OPERATORS; op++)
        sum += mask >> op & 1 ? operators[op].output : 0;
    return sum;
}

// The chip's pipeline has operator 1's output a sample late, and likewise operator 2's where it modulates.
static int run_channel(const ym_synth *ym, fm_channel *channel, const ct_ym_patch *patch) {
    // By algorithm: a bit for each operator that modulates operators 2, 3 and 4.
    static const uint8_t INPUTS[8][3] = {{1, 2, 4}, {0, 3, 4}, {0, 2, 5}, {1, 0, 6},
                                         {1, 0, 4}, {1, 1, 1}, {1, 0, 0}, {0}};
    const uint8_t *inputs = INPUTS[patch->algorithm & 7];
    fm_operator *o = channel->operators;
    int feedback = patch->algorithm >> 3, fed_back = o[0].output + channel->older_output;
    channel->older_output = o[0].output;
    run_operator(ym, &o[2], sum_outputs(o, inputs[1]) >> 1);
    run_operator(ym, &o[3], sum_outputs(o, inputs[2]) >> 1);
    run_operator(ym, &o[1], sum_outputs(o, inputs[0]) >> 1);
    int output = sum_outputs(o, ct_ym_carriers(patch));
    run_operator(ym, &o[0], feedback ? fed_back >> (10 - feedback) : 0);
    return CLAMP(output, -FULL_OUTPUT, FULL_OUTPUT);
}

static bool is_idle(const fm_channel *channel) {
    const fm_operator *o = channel->operators;
    return !channel->keys && (o[0].envelope & o[1].envelope & o[2].envelope & o[3].envelope) == FAINTEST;
}

static void run_lfo(ym_synth *ym) {
    static const int SAMPLES_A_STEP[] = {108, 77, 71, 67, 62, 44, 8, 5};
    int before = ym->lfo_step;
    if (!ym->chip.lfo) {
        ym->lfo_step = 0;
    } else if (++ym->lfo_wait >= SAMPLES_A_STEP[ym->chip.lfo & 7]) {
        ym->lfo_wait = 0;
        ym->lfo_step = (ym->lfo_step + 1) % LFO_STEPS;
    }
    ym->has_changed |= ym->lfo_step != before;
}

static void make_sample(ym_synth *ym) {
    run_lfo(ym);
    set_up(ym);
    ym->clock_wait = (ym->clock_wait + 1) % SAMPLES_A_CLOCK;
    int left = 0, right = 0;
    for (int number = 0; number < CT_YM_FM_CHANNELS; number++) {
        const ct_ym_channel *registers = &ym->chip.channels[number];
        fm_channel *channel = &ym->channels[number];
        int output = 0, voice = number;
        if (!is_idle(channel)) {
            for (int op = 0; !ym->clock_wait && op < CT_YM_OPERATORS; op++)
                clock_envelope(&channel->operators[op]);
            output = run_channel(ym, channel, &registers->patch);
        }
        if (number == CT_FM6 && ym->chip.dac_is_on) {
            output = 64 * ((ym->chip.dac ^ CT_YM_DAC_MIDDLE) - CT_YM_DAC_MIDDLE);
            voice = CT_YM_DAC;
        }
        if (ct_synth_mutes(&ym->base, voice))
            continue;
        left += registers->sides & CT_YM_NO_LEFT ? 0 : output;
        right += registers->sides & CT_YM_NO_RIGHT ? 0 : output;
    }
    ym->outputs[0] =
        (ym->base.sides > 1 ? (float)left : (float)(left + right) / 2) * FULL_LEVEL / FULL_OUTPUT;
    ym->outputs[1] = (float)right * FULL_LEVEL / FULL_OUTPUT;
}

static void write_register(ct_synth *synth, int address, uint8_t value) {
    ym_synth *ym = (ym_synth *)synth;
    ct_ym_write(&ym->chip, address, value);
    if (address == CT_YM_KEY_REGISTER) {
        set_up(ym);
        for (int channel = 0; channel < CT_YM_FM_CHANNELS; channel++)
            set_keys(&ym->channels[channel], ym->chip.channels[channel].keys);
    } else if (address != CT_YM_DAC_REGISTER) {
        ym->has_changed = true;
    }
}

static void run(ct_synth *synth, int cycles) {
    ym_synth *ym = (ym_synth *)synth;
    GArray *samples = synth->samples;
    size_t made[2] = {samples->len, samples->len + 1};
    g_array_set_size(samples, samples->len + synth->sides * ct_sampler_due(ym->samplers, cycles));
    while (cycles > 0) {
        if (ym->fifths_left <= 0) {
            make_sample(ym);
            ym->fifths_left += FIFTHS_A_SAMPLE;
        }
        int span = MIN(cycles, (ym->fifths_left + 4) / 5);
        for (int side = 0; side < MIN(synth->sides, 2); side++)
            ct_sampler_hold(&ym->samplers[side], ym->outputs[side], span, (float *)samples->data,
                            &made[side]);
        ym->fifths_left -= 5 * span;
        cycles -= span;
    }
}

const ct_synth_kind ct_ym_synthesiser = {sizeof(ym_synth), CYCLES_A_SAMPLE, .has_stereo = true,
                                         .level = 1,       .init = init,    .write = write_register,
                                         .run = run,       .headroom_db = 6};
