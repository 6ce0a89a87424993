// The sound of a DAC with one register, of 8 bits without a sign. It holds each value until the next. It has
// no clock of its own, so each cycle that it is given makes a sample.
#include "chips/synth.h"

enum { MIDDLE = 128 };

typedef struct {
    ct_synth base;
    float level;
} dac;

static void write_register(ct_synth *synth, int address, uint8_t value) {
    (void)address;
    ((dac *)synth)->level = (float)(value - MIDDLE) / MIDDLE;
}

static void run(ct_synth *synth, int cycles) {
    float level = ct_synth_mutes(synth, 0) ? 0 : ((dac *)synth)->level;
    for (int cycle = 0; cycle < cycles; cycle++)
        g_array_append_val(synth->samples, level);
}

const ct_synth_kind ct_dac_synthesiser = {sizeof(dac), .cycles_a_sample = 1, .level = CT_LIVE_STREAM_LEVEL,
                                          .write = write_register, .run = run};
