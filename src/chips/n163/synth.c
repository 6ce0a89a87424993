// The N163's sound. It has one output, which each voice holds in turn for 15 cycles, so more voices make each
// one quieter, and eight make a whine at 15 kHz. A voice's phase is kept in the memory, as on the chip.
#include "chips/apu/synth.h"
#include "chips/n163/n163.h"

// The height of a lone voice's loudest wave, in those of the 2A03's loudest pulse. Boards differ by their
// mixing resistor, and this is NSFPlay's choice.
static const float FULL_HEIGHT = 6;

typedef struct {
    ct_synth base;
    ct_n163_memory memory;
    int voice;       // whose turn it is
    int turn_cycles; // that are left of it
    int output;
    ct_sampler sampler;
} n163_synth;

static void init(ct_synth *synth) {
    ((n163_synth *)synth)->sampler = ct_apu_sampler();
}

static void write_port(ct_synth *synth, int port, uint8_t value) {
    ct_n163_store(&((n163_synth *)synth)->memory, port, value);
}

// Moves the voice's phase on, and returns its output.
static int take_turn(ct_n163_memory *memory, int voice) {
    enum { MIDDLE_SAMPLE = 8 };
    uint8_t *own = &memory->ram[ct_n163_voice_address(voice)];
    int phase = own[CT_N163_PHASE_LOW] | own[CT_N163_PHASE_MIDDLE] << 8 | own[CT_N163_PHASE_HIGH] << 16;
    phase += ct_n163_pitch(own);
    if (phase >> CT_N163_FRACTION_BITS >= ct_n163_wave_samples(own))
        phase %= ct_n163_wave_samples(own) << CT_N163_FRACTION_BITS;
    own[CT_N163_PHASE_LOW] = phase & 0xFF;
    own[CT_N163_PHASE_MIDDLE] = phase >> 8 & 0xFF;
    own[CT_N163_PHASE_HIGH] = phase >> 16;
    int sample = ct_n163_sample(memory, own[CT_N163_WAVE_START] + own[CT_N163_PHASE_HIGH]);
    return (sample - MIDDLE_SAMPLE) * (own[CT_N163_VOLUME] & CT_N163_LOUDEST);
}

static void run(ct_synth *synth, int cycles) {
    n163_synth *n163 = (n163_synth *)synth;
    float scale = FULL_HEIGHT * ct_apu_mix_pulses(15) / (CT_N163_TOP_SAMPLE * CT_N163_LOUDEST);
    size_t made = synth->samples->len;
    g_array_set_size(synth->samples, made + ct_sampler_due(&n163->sampler, cycles));
    while (cycles > 0) {
        if (!n163->turn_cycles) {
            n163->voice = n163->voice + 1 < ct_n163_voice_count(&n163->memory) ? n163->voice + 1 : 0;
            n163->output = n163->memory.is_muted ? 0 : take_turn(&n163->memory, n163->voice);
            n163->turn_cycles = CT_N163_TURN_CYCLES;
        }
        int span = MIN(cycles, n163->turn_cycles);
        float level = ct_synth_mutes(synth, n163->voice) ? 0 : scale * (float)n163->output;
        ct_sampler_hold(&n163->sampler, level, span, (float *)synth->samples->data, &made);
        n163->turn_cycles -= span;
        cycles -= span;
    }
}

const ct_synth_kind ct_n163_synthesiser = {
    sizeof(n163_synth), CT_APU_CYCLES_A_SAMPLE, .level = 1, init, write_port, run, .headroom_db = 3};
