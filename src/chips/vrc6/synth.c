// The VRC6's sound. Each voice has a timer that steps its wave, and the output is the sum of the three. It
// stays the same in between, so time jumps from one timer's expiry to the next.
#include "chips/apu/synth.h"

#include "chips/vrc6/vrc6.h"

typedef struct {
    int timer; // CPU cycles to the next step, less one
    int phase;
    uint8_t sum; // of the saw; it wraps
} wave;

typedef struct {
    ct_synth base;
    ct_vrc6_registers registers;
    wave waves[CT_VRC6_VOICES];
    ct_sampler sampler;
} vrc6;

static void init(ct_synth *synth) {
    ((vrc6 *)synth)->sampler = ct_apu_sampler();
}

static void write_register(ct_synth *synth, int address, uint8_t value) {
    vrc6 *chip = (vrc6 *)synth;
    int reset = ct_vrc6_write(&chip->registers, address, value);
    if (reset >= 0)
        chip->waves[reset] = (wave){.timer = chip->waves[reset].timer};
}

// The saw adds its rate in every second step.
static void step(wave *w, int voice, int control) {
    w->phase = (w->phase + 1) % (voice == CT_VRC6_SAW ? CT_VRC6_SAW_STEPS : CT_VRC6_PULSE_STEPS);
    if (w->phase == 0)
        w->sum = 0;
    else if (w->phase % 2 == 0)
        w->sum += control & CT_VRC6_SAW_RATE;
}

// A pulse is high for its last duty + 1 steps.
static int output(const wave *w, int voice, int control) {
    if (voice == CT_VRC6_SAW)
        return w->sum >> 3;
    int duty = control >> CT_VRC6_DUTY_SHIFT;
    return control & CT_VRC6_CONSTANT || w->phase + duty + 1 >= CT_VRC6_PULSE_STEPS ? control & CT_VRC6_VOLUME
                                                                                    : 0;
}

static void run(ct_synth *synth, int cycles) {
    vrc6 *chip = (vrc6 *)synth;
    const ct_vrc6_registers *registers = &chip->registers;
    // The output is linear and upside down, and a pulse at volume 15 is as loud as the 2A03's.
    float step_height = -ct_apu_mix_pulses(15) / 15;
    // A voice that cannot be heard keeps its phase. The chip does not do that, but it makes no audible
    // difference.
    int heard[CT_VRC6_VOICES], count = 0;
    for (int voice = 0; voice < CT_VRC6_VOICES; voice++)
        if (ct_vrc6_cell(registers, voice).flags && !ct_synth_mutes(synth, voice))
            heard[count++] = voice;
    int moving = registers->clock_control & CT_VRC6_HALTED ? 0 : count;
    size_t made = synth->samples->len;
    g_array_set_size(synth->samples, made + ct_sampler_due(&chip->sampler, cycles));
    while (cycles > 0) {
        int span = cycles, sum = 0;
        for (int i = 0; i < count; i++)
            sum += output(&chip->waves[heard[i]], heard[i], registers->voices[heard[i]][CT_VRC6_CONTROL]);
        for (int i = 0; i < moving; i++)
            span = MIN(span, chip->waves[heard[i]].timer + 1);
        ct_sampler_hold(&chip->sampler, step_height * (float)sum, span, (float *)synth->samples->data, &made);
        for (int i = 0; i < moving; i++) {
            wave *w = &chip->waves[heard[i]];
            w->timer -= span;
            if (w->timer < 0) {
                step(w, heard[i], registers->voices[heard[i]][CT_VRC6_CONTROL]);
                w->timer = ct_vrc6_period(registers, heard[i]);
            }
        }
        cycles -= span;
    }
}

const ct_synth_kind ct_vrc6_synthesiser = {sizeof(vrc6), CT_APU_CYCLES_A_SAMPLE, .level = 1,
                                           init,         write_register,         run};
