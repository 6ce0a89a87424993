// Time jumps from one timer's expiry to the next. A voice that cannot be heard keeps its phase, which the
// chip does not do, but nothing can tell.
#include "chips/apu/synth.h"

#include "chips/apu/apu.h"

enum { TRIANGLE_HALT = 0x80 };

// A Dendy has the NTSC chip's count.
static const int QUARTER_FRAME_CYCLES[2] = {7457, 8313};

// The Famicom's output stage, a first-order high-pass at 37 Hz, as a share of one sample.
static const float HIGH_PASS = 2 * 3.14159F * 37 * CT_APU_CYCLES_A_SAMPLE / 1789773;

static float mix(int pulses, int triangle, int noise, int dpcm) {
    float others = (float)triangle / 8227 + (float)noise / 12241 + (float)dpcm / 22638;
    return 95.88F * (float)pulses / (float)(8128 + 100 * pulses) + 159.79F * others / (1 + 100 * others);
}

static int triangle_level(const ct_apu_tone *triangle) {
    return triangle->phase < 16 ? 15 - triangle->phase : triangle->phase - 16;
}

void ct_apu_synth_init(ct_apu_synth *apu, ct_region region, uint8_t (*read)(void *, uint16_t),
                       void *context) {
    *apu = (ct_apu_synth){.region = region,
                          .dpcm.bits = -1,
                          .noise_bits = 1,
                          .frame_timer = QUARTER_FRAME_CYCLES[region == CT_PAL],
                          .read = read,
                          .context = context,
                          .sampler = {CT_APU_CYCLES_A_SAMPLE, HIGH_PASS, .stride = 1},
                          .samples = g_array_new(false, false, sizeof(float))};
    apu->sampler.offset = mix(0, triangle_level(&apu->tones[CT_TRIANGLE]), 0, 0);
}

void ct_apu_synth_clear(ct_apu_synth *apu) {
    g_clear_pointer(&apu->samples, g_array_unref);
}

static bool sweep_mutes(const ct_apu_tone *pulse, int voice) {
    return ct_apu_sweep_mutes(pulse->period, pulse->registers[1], voice);
}

static void clock_sweep(ct_apu_tone *pulse, int voice) {
    int sweep = pulse->registers[1];
    if (!pulse->sweep_timer && sweep & 0x80 && sweep & 7 && !sweep_mutes(pulse, voice))
        pulse->period = ct_apu_swept_period(pulse->period, sweep, voice);
    pulse->sweep_timer =
        !pulse->sweep_timer || pulse->sweep_reloads ? sweep >> 4 & 7 : pulse->sweep_timer - 1;
    pulse->sweep_reloads = false;
}

static void clock_envelope(ct_apu_tone *tone) {
    if (!tone->envelope_restarts && tone->envelope_timer-- > 0)
        return;
    bool starts = tone->envelope_restarts || (!tone->envelope && tone->registers[0] & CT_APU_HALT);
    tone->envelope = starts ? 15 : MAX(tone->envelope - 1, 0);
    tone->envelope_timer = tone->registers[0] & 15;
    tone->envelope_restarts = false;
}

static void clock_units(ct_apu_synth *apu, bool half_frame) {
    int linear = apu->tones[CT_TRIANGLE].registers[0];
    apu->linear_counter = apu->linear_reloads ? linear & 0x7F : MAX(apu->linear_counter - 1, 0);
    apu->linear_reloads &= linear >= TRIANGLE_HALT;
    for (int voice = 0; voice < CT_APU_TONES; voice++) {
        ct_apu_tone *tone = &apu->tones[voice];
        clock_envelope(tone);
        if (half_frame && tone->length &&
            !(tone->registers[0] & (voice == CT_TRIANGLE ? TRIANGLE_HALT : CT_APU_HALT)))
            tone->length--;
        if (half_frame && voice <= CT_PULSE2)
            clock_sweep(tone, voice);
    }
}

// Of five steps, the fourth does nothing.
static void step_frame_counter(ct_apu_synth *apu) {
    int last = apu->five_steps ? 4 : 3, step = apu->frame_step;
    if (step < 3 || step == last)
        clock_units(apu, step == 1 || step == last);
    apu->frame_step = step == last ? 0 : step + 1;
    apu->frame_timer = QUARTER_FRAME_CYCLES[apu->region == CT_PAL];
}

static void start_sample(ct_apu_dpcm *dpcm) {
    dpcm->address = 0xC000 + dpcm->registers[2] * 64;
    dpcm->bytes_left = dpcm->registers[3] * 16 + 1;
}

static void write_tone(ct_apu_synth *apu, int voice, int offset, uint8_t value) {
    ct_apu_tone *tone = &apu->tones[voice];
    tone->registers[offset] = value;
    tone->sweep_reloads |= offset == 1;
    if (offset == 2)
        tone->period = (tone->period & 0x700) | value;
    if (offset != 3)
        return;
    tone->period = (tone->period & 0xFF) | (value & 7) << 8;
    tone->length = apu->enabled >> voice & 1 ? ct_apu_length(value >> 3) : 0;
    tone->envelope_restarts = true;
    apu->linear_reloads |= voice == CT_TRIANGLE;
    if (voice <= CT_PULSE2)
        tone->phase = 0;
}

static void write_enables(ct_apu_synth *apu, uint8_t value) {
    apu->enabled = value;
    for (int voice = 0; voice < CT_APU_TONES; voice++)
        apu->tones[voice].length *= value >> voice & 1;
    if (!(value & 0x10))
        apu->dpcm.bytes_left = 0;
    else if (!apu->dpcm.bytes_left)
        start_sample(&apu->dpcm);
}

void ct_apu_synth_write(ct_apu_synth *apu, int address, uint8_t value) {
    int voice = (address - 0x4000) / 4;
    if (voice < CT_APU_TONES)
        write_tone(apu, voice, address % 4, value);
    else if (voice == CT_DPCM)
        apu->dpcm.registers[address % 4] = value;
    if (address == 0x4011)
        apu->dpcm.level = value & 0x7F;
    if (address == 0x4015)
        write_enables(apu, value);
    if (address == 0x4017) {
        apu->five_steps = value & 0x80;
        apu->frame_step = 0;
        apu->frame_timer = QUARTER_FRAME_CYCLES[apu->region == CT_PAL];
        if (apu->five_steps)
            clock_units(apu, true);
    }
}

static void step_dpcm(ct_apu_synth *apu) {
    ct_apu_dpcm *dpcm = &apu->dpcm;
    if (dpcm->bits >= 0) {
        int level = dpcm->level + (dpcm->bits & 1 ? 2 : -2);
        dpcm->level = level >= 0 && level < 128 ? level : dpcm->level;
        dpcm->bits >>= 1;
    }
    if (--dpcm->bits_left <= 0) {
        dpcm->bits_left = 8;
        dpcm->bits = dpcm->bytes_left ? apu->read(apu->context, dpcm->address++ | 0x8000) : -1;
        if (dpcm->bytes_left && --dpcm->bytes_left == 0 && dpcm->registers[0] & 0x40)
            start_sample(dpcm);
    }
    dpcm->timer = ct_apu_dpcm_period(apu->region, dpcm->registers[0]);
}

static void step_tone(ct_apu_synth *apu, int voice) {
    ct_apu_tone *tone = &apu->tones[voice];
    if (voice == CT_NOISE) {
        int feedback = (apu->noise_bits ^ apu->noise_bits >> (tone->registers[2] & 0x80 ? 6 : 1)) & 1;
        apu->noise_bits = apu->noise_bits >> 1 | feedback << 14;
        tone->timer = ct_apu_noise_period(apu->region, tone->registers[2]);
    } else {
        tone->phase = (tone->phase + 1) % (voice == CT_TRIANGLE ? 32 : 8);
        tone->timer = (tone->period + 1) * (voice == CT_TRIANGLE ? 1 : 2);
    }
}

// 0 if the voice is silent, or for the triangle, halted.
static int tone_volume(const ct_apu_synth *apu, int voice) {
    const ct_apu_tone *tone = &apu->tones[voice];
    if (!tone->length || (voice <= CT_PULSE2 && sweep_mutes(tone, voice)))
        return 0;
    if (voice == CT_TRIANGLE)
        return apu->linear_counter;
    return tone->registers[0] & CT_APU_CONSTANT_VOLUME ? tone->registers[0] & 15 : tone->envelope;
}

static float output(const ct_apu_synth *apu, const int volumes[CT_APU_TONES]) {
    static const uint8_t duty_waves[] = {0x02, 0x06, 0x1E, 0xF9};
    int pulses = 0;
    for (int voice = CT_PULSE1; voice <= CT_PULSE2; voice++)
        pulses +=
            volumes[voice] * (duty_waves[apu->tones[voice].registers[0] >> 6] >> apu->tones[voice].phase & 1);
    return mix(pulses, triangle_level(&apu->tones[CT_TRIANGLE]), apu->noise_bits & 1 ? 0 : volumes[CT_NOISE],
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
            span = volumes[voice] ? MIN(span, apu->tones[voice].timer) : span;
        ct_sampler_hold(&apu->sampler, output(apu, volumes), span, (float *)apu->samples->data, made);
        for (int voice = 0; voice < CT_APU_TONES; voice++)
            if (volumes[voice] && (apu->tones[voice].timer -= span) == 0)
                step_tone(apu, voice);
        if ((apu->dpcm.timer -= span) == 0)
            step_dpcm(apu);
        cycles -= span;
    }
}

void ct_apu_synth_run(ct_apu_synth *apu, int cycles) {
    size_t made = apu->samples->len;
    g_array_set_size(apu->samples, made + ct_sampler_due(&apu->sampler, cycles));
    while (cycles > 0) {
        int span = MIN(cycles, apu->frame_timer);
        run_waveforms(apu, span, &made);
        if ((apu->frame_timer -= span) == 0)
            step_frame_counter(apu);
        cycles -= span;
    }
}
