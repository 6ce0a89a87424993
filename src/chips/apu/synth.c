// The 2A03's sound. Each channel has a timer that steps its waveform. The frame counter clocks the envelopes
// and the linear counter four times a frame, and the sweeps and the length counters twice. The output stays
// the same in between, so time jumps from one timer's expiry to the next. A voice that cannot be heard keeps
// its phase, which the chip does not do, but that makes no audible difference.
#include "chips/apu/synth.h"

enum { TRIANGLE_STEPS = 32, LOUDEST = 15, DPCM_LEVELS = 128 };

int ct_apu_quarter_frame_cycles(ct_region region) {
    return region == CT_PAL ? 8313 : 7457;
}

// The Famicom's output stage is a first-order high-pass filter at 37 Hz.
ct_sampler ct_apu_sampler(void) {
    return (ct_sampler){CT_APU_CYCLES_A_SAMPLE, 2 * 3.14159F * 37 * CT_APU_CYCLES_A_SAMPLE / 1789773,
                        .stride = 1};
}

float ct_apu_mix_pulses(int sum) {
    return 95.88F * (float)sum / (float)(8128 + 100 * sum);
}

// The chip has two outputs, which are not linear: one for the pulses, and one for the other channels.
static float mix(int pulses, int triangle, int noise, int dpcm) {
    float others = (float)triangle / 8227 + (float)noise / 12241 + (float)dpcm / 22638;
    return ct_apu_mix_pulses(pulses) + 159.79F * others / (1 + 100 * others);
}

static int triangle_level(const ct_apu_tone *triangle) {
    return triangle->phase < 16 ? 15 - triangle->phase : triangle->phase - 16;
}

static void init(ct_synth *synth) {
    ct_apu_synth *apu = (ct_apu_synth *)synth;
    apu->dpcm.bits = -1;
    apu->noise_bits = 1;
    apu->frame_timer = ct_apu_quarter_frame_cycles(synth->region);
    apu->sampler = ct_apu_sampler();
    // The filter has already settled on the level at which the triangle rests.
    apu->sampler.offset = mix(0, triangle_level(&apu->tones[CT_TRIANGLE]), 0, 0);
}

static bool sweep_mutes(const ct_apu_tone *pulse, int voice) {
    return ct_apu_sweep_mutes(pulse->period, pulse->registers[CT_APU_SWEEP], voice);
}

static void clock_sweep(ct_apu_tone *pulse, int voice) {
    int sweep = pulse->registers[CT_APU_SWEEP];
    if (!pulse->sweep_timer && sweep & CT_APU_SWEEP_ON && sweep & CT_APU_SWEEP_SHIFT &&
        !sweep_mutes(pulse, voice))
        pulse->period = ct_apu_swept_period(pulse->period, sweep, voice);
    if (!pulse->sweep_timer || pulse->sweep_reloads)
        pulse->sweep_timer = (sweep & CT_APU_SWEEP_DIVIDER) >> 4;
    else
        pulse->sweep_timer--;
    pulse->sweep_reloads = false;
}

void ct_apu_clock_envelope(ct_apu_tone *tone) {
    if (!tone->envelope_restarts && tone->envelope_timer > 0) {
        tone->envelope_timer--;
        return;
    }
    bool starts =
        tone->envelope_restarts || (!tone->envelope && tone->registers[CT_APU_CONTROL] & CT_APU_HALT);
    tone->envelope = starts ? LOUDEST : MAX(tone->envelope - 1, 0);
    tone->envelope_timer = tone->registers[CT_APU_CONTROL] & 15;
    tone->envelope_restarts = false;
}

static void clock_units(ct_apu_synth *apu, bool half_frame) {
    int linear = apu->tones[CT_TRIANGLE].registers[CT_APU_CONTROL];
    apu->linear_counter = apu->linear_reloads ? linear & 0x7F : MAX(apu->linear_counter - 1, 0);
    apu->linear_reloads &= linear >= CT_APU_TRIANGLE_HALT;
    for (int voice = 0; voice < CT_APU_TONES; voice++) {
        ct_apu_tone *tone = &apu->tones[voice];
        ct_apu_clock_envelope(tone);
        if (half_frame && tone->length &&
            !(tone->registers[CT_APU_CONTROL] & (voice == CT_TRIANGLE ? CT_APU_TRIANGLE_HALT : CT_APU_HALT)))
            tone->length--;
        if (half_frame && voice <= CT_PULSE2)
            clock_sweep(tone, voice);
    }
}

// The counter has four steps, or five of which the fourth does nothing. The second and the last are half
// frames.
static void step_frame_counter(ct_apu_synth *apu) {
    int last = apu->five_steps ? 4 : 3, step = apu->frame_step;
    if (step < 3 || step == last)
        clock_units(apu, step == 1 || step == last);
    apu->frame_step = step == last ? 0 : step + 1;
    apu->frame_timer = ct_apu_quarter_frame_cycles(apu->base.region);
}

static void start_sample(ct_apu_dpcm *dpcm) {
    dpcm->address = 0xC000 + dpcm->registers[2] * 64;
    dpcm->bytes_left = dpcm->registers[3] * 16 + 1;
}

void ct_apu_write_tone(ct_apu_tone *tone, int offset, uint8_t value, bool is_enabled) {
    tone->registers[offset] = value;
    tone->sweep_reloads |= offset == CT_APU_SWEEP;
    if (offset == CT_APU_LOW)
        tone->period = (tone->period & 0x700) | value;
    if (offset != CT_APU_HIGH)
        return;
    tone->period = (tone->period & 0xFF) | (value & 7) << 8;
    tone->length = is_enabled ? ct_apu_length(value >> 3) : 0;
    tone->envelope_restarts = true;
}

static void write_tone(ct_apu_synth *apu, int voice, int offset, uint8_t value) {
    ct_apu_write_tone(&apu->tones[voice], offset, value, apu->enabled >> voice & 1);
    apu->linear_reloads |= voice == CT_TRIANGLE && offset == CT_APU_HIGH;
    if (voice <= CT_PULSE2 && offset == CT_APU_HIGH)
        apu->tones[voice].phase = 0;
}

static void write_enables(ct_apu_synth *apu, uint8_t value) {
    apu->enabled = value;
    for (int voice = 0; voice < CT_APU_TONES; voice++)
        if (!(value >> voice & 1))
            apu->tones[voice].length = 0;
    if (!(value >> CT_DPCM & 1))
        apu->dpcm.bytes_left = 0;
    else if (!apu->dpcm.bytes_left)
        start_sample(&apu->dpcm);
}

static void write_register(ct_synth *synth, int address, uint8_t value) {
    ct_apu_synth *apu = (ct_apu_synth *)synth;
    int at = address - CT_APU_BASE, voice = at / 4;
    if (voice < CT_APU_TONES)
        write_tone(apu, voice, at % 4, value);
    else if (voice == CT_DPCM)
        apu->dpcm.registers[at % 4] = value;
    if (at == CT_APU_DPCM_LOAD && !ct_synth_mutes(synth, CT_DPCM))
        apu->dpcm.level = value % DPCM_LEVELS;
    if (at == CT_APU_STATUS)
        write_enables(apu, value);
    if (at == CT_APU_FRAME_CONTROL) {
        apu->five_steps = value & CT_APU_FIVE_STEPS;
        apu->frame_step = 0;
        apu->frame_timer = ct_apu_quarter_frame_cycles(apu->base.region);
        if (apu->five_steps)
            clock_units(apu, true);
    }
}

// Addresses past the end of memory wrap round to $8000.
static void fetch_byte(ct_apu_synth *apu) {
    ct_apu_dpcm *dpcm = &apu->dpcm;
    dpcm->bits = apu->base.memory.read(apu->base.memory.context, dpcm->address++ | 0x8000);
    if (--dpcm->bytes_left == 0 && dpcm->registers[0] & CT_DPCM_LOOPS)
        start_sample(dpcm);
}

// Each bit of a sample moves the level up or down by 2, unless it would leave its range.
static void step_dpcm(ct_apu_synth *apu) {
    ct_apu_dpcm *dpcm = &apu->dpcm;
    if (dpcm->bits >= 0) {
        int level = dpcm->level + (dpcm->bits & 1 ? 2 : -2);
        if (level >= 0 && level < DPCM_LEVELS)
            dpcm->level = level;
        dpcm->bits >>= 1;
    }
    if (--dpcm->bits_left <= 0) {
        dpcm->bits_left = 8;
        dpcm->bits = -1;
        if (dpcm->bytes_left)
            fetch_byte(apu);
    }
    dpcm->timer = ct_apu_dpcm_period(apu->base.region, dpcm->registers[0]);
}

static void step_tone(ct_apu_synth *apu, int voice) {
    ct_apu_tone *tone = &apu->tones[voice];
    if (voice == CT_NOISE) {
        int tap = tone->registers[CT_APU_LOW] & CT_APU_NOISE_MODE ? 6 : 1;
        int feedback = (apu->noise_bits ^ apu->noise_bits >> tap) & 1;
        apu->noise_bits = apu->noise_bits >> 1 | feedback << 14;
        tone->timer = ct_apu_noise_period(apu->base.region, tone->registers[CT_APU_LOW]);
    } else if (voice == CT_TRIANGLE) {
        tone->phase = (tone->phase + 1) % TRIANGLE_STEPS;
        tone->timer = tone->period + 1;
    } else {
        ct_apu_step_pulse(tone);
    }
}

// 0 if the voice is silent, or for the triangle, halted.
static int tone_volume(const ct_apu_synth *apu, int voice) {
    const ct_apu_tone *tone = &apu->tones[voice];
    if (!tone->length || ct_synth_mutes(&apu->base, voice) ||
        (voice <= CT_PULSE2 && sweep_mutes(tone, voice)))
        return 0;
    return voice == CT_TRIANGLE ? apu->linear_counter : ct_apu_tone_volume(tone);
}

static float output(const ct_apu_synth *apu, const int volumes[CT_APU_TONES]) {
    const ct_apu_tone *tones = apu->tones;
    int pulses = 0;
    for (int voice = CT_PULSE1; voice <= CT_PULSE2; voice++)
        pulses += volumes[voice] * ct_apu_pulse_output(&tones[voice]);
    return mix(pulses, triangle_level(&tones[CT_TRIANGLE]), apu->noise_bits & 1 ? 0 : volumes[CT_NOISE],
               apu->dpcm.level);
}

// Volumes stay the same for all of `cycles`.
static void run_waveforms(ct_apu_synth *apu, int cycles, size_t *made) {
    int volumes[CT_APU_TONES];
    for (int voice = 0; voice < CT_APU_TONES; voice++)
        volumes[voice] = tone_volume(apu, voice);
    while (cycles > 0) {
        int span = MIN(cycles, apu->dpcm.timer);
        for (int voice = 0; voice < CT_APU_TONES; voice++)
            if (volumes[voice])
                span = MIN(span, apu->tones[voice].timer);
        ct_sampler_hold(&apu->sampler, output(apu, volumes), span, (float *)apu->base.samples->data, made);
        for (int voice = 0; voice < CT_APU_TONES; voice++)
            if (volumes[voice] && (apu->tones[voice].timer -= span) == 0)
                step_tone(apu, voice);
        if ((apu->dpcm.timer -= span) == 0)
            step_dpcm(apu);
        cycles -= span;
    }
}

static void run(ct_synth *synth, int cycles) {
    ct_apu_synth *apu = (ct_apu_synth *)synth;
    if (ct_synth_mutes(synth, CT_DPCM))
        apu->dpcm.bytes_left = 0;
    size_t made = apu->base.samples->len;
    g_array_set_size(apu->base.samples, made + ct_sampler_due(&apu->sampler, cycles));
    while (cycles > 0) {
        int span = MIN(cycles, apu->frame_timer);
        run_waveforms(apu, span, &made);
        if ((apu->frame_timer -= span) == 0)
            step_frame_counter(apu);
        cycles -= span;
    }
}

const ct_synth_kind ct_apu_synthesiser = {
    sizeof(ct_apu_synth), CT_APU_CYCLES_A_SAMPLE, .level = 1, init, write_register, run};
