// The MMC5's sound: two of the 2A03's pulses, whose envelopes and length counters are clocked four times a
// frame, and the PCM's level.
#include "chips/apu/synth.h"

#include "chips/mmc5/mmc5.h"

// The PCM is linear. This is one step of it as NSFPlay has it, which is about one of the DPCM's.
static const float PCM_STEP = 1.0F / 256;

typedef struct {
    ct_synth base;
    ct_apu_tone pulses[CT_MMC5_PULSES];
    int enabled; // CT_MMC5_STATUS
    ct_mmc5_pcm pcm;
    int unit_timer; // CPU cycles to the next clock of the envelopes and the counters
    ct_sampler sampler;
} mmc5;

static void init(ct_synth *synth) {
    mmc5 *chip = (mmc5 *)synth;
    chip->unit_timer = ct_apu_quarter_frame_cycles(CT_NTSC);
    chip->sampler = ct_apu_sampler();
}

static void write_register(ct_synth *synth, int address, uint8_t value) {
    mmc5 *chip = (mmc5 *)synth;
    int voice = (address - CT_MMC5_BASE) / 4;
    if (voice < CT_MMC5_PULSES) {
        ct_apu_write_tone(&chip->pulses[voice], address % 4, value, chip->enabled >> voice & 1);
        if (address % 4 == CT_APU_HIGH)
            chip->pulses[voice].phase = 0;
    } else if (address == CT_MMC5_STATUS) {
        chip->enabled = value;
        for (voice = 0; voice < CT_MMC5_PULSES; voice++)
            if (!(value >> voice & 1))
                chip->pulses[voice].length = 0;
    } else if (address != CT_MMC5_PCM_LEVEL || !ct_synth_mutes(synth, CT_MMC5_PCM)) {
        ct_mmc5_write_pcm(&chip->pcm, address, value);
    }
}

// The chip counts CPU cycles for this, and as many on any console.
static void clock_units(mmc5 *chip) {
    for (ct_apu_tone *pulse = chip->pulses; pulse < chip->pulses + CT_MMC5_PULSES; pulse++) {
        ct_apu_clock_envelope(pulse);
        if (pulse->length && !(pulse->registers[CT_APU_CONTROL] & CT_APU_HALT))
            pulse->length--;
    }
    chip->unit_timer = ct_apu_quarter_frame_cycles(CT_NTSC);
}

// Volumes stay the same for all of `cycles`. The output is upside down beside the 2A03's.
static void run_pulses(mmc5 *chip, int cycles, size_t *made) {
    ct_apu_tone *pulses = chip->pulses;
    int volumes[CT_MMC5_PULSES] = {0};
    for (int voice = 0; voice < CT_MMC5_PULSES; voice++)
        if (pulses[voice].length && !ct_synth_mutes(&chip->base, voice))
            volumes[voice] = ct_apu_tone_volume(&pulses[voice]);
    while (cycles > 0) {
        int span = cycles, sum = 0;
        for (int voice = 0; voice < CT_MMC5_PULSES; voice++) {
            sum += volumes[voice] * ct_apu_pulse_output(&pulses[voice]);
            if (volumes[voice])
                span = MIN(span, pulses[voice].timer);
        }
        float level = ct_apu_mix_pulses(sum) + PCM_STEP * (float)chip->pcm.level;
        ct_sampler_hold(&chip->sampler, -level, span, (float *)chip->base.samples->data, made);
        for (int voice = 0; voice < CT_MMC5_PULSES; voice++)
            if (volumes[voice] && (pulses[voice].timer -= span) == 0)
                ct_apu_step_pulse(&pulses[voice]);
        cycles -= span;
    }
}

static void run(ct_synth *synth, int cycles) {
    mmc5 *chip = (mmc5 *)synth;
    size_t made = synth->samples->len;
    g_array_set_size(synth->samples, made + ct_sampler_due(&chip->sampler, cycles));
    while (cycles > 0) {
        int span = MIN(cycles, chip->unit_timer);
        run_pulses(chip, span, &made);
        if ((chip->unit_timer -= span) == 0)
            clock_units(chip);
        cycles -= span;
    }
}

const ct_synth_kind ct_mmc5_synthesiser = {sizeof(mmc5), CT_APU_CYCLES_A_SAMPLE, .level = 1,
                                           init,         write_register,         run};
