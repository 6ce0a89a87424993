// Reduces writes to the Sunsoft 5B's registers to what can be heard in each frame (s5b.h).
#include "chips/listener.h"

#include "chips/s5b/s5b.h"

typedef struct {
    ct_s5b_registers registers;
    bool restarts;           // the envelope, in this frame
    int shape, shape_before; // as the last frame ended, and as it began; 0 until one has been written
} listener;

static bool has_port(int address) {
    return address == CT_S5B_SELECT || address == CT_S5B_DATA;
}

static void write_register(void *state, int address, uint8_t value) {
    listener *l = state;
    l->restarts |= ct_s5b_write(&l->registers, address, value);
}

static void end_frame(void *state, ct_cell *heard) {
    listener *l = state;
    int used = 0;
    for (int channel = 0; channel < CT_S5B_CHANNELS; channel++) {
        heard[channel] = ct_s5b_channel(&l->registers, channel);
        used |= heard[channel].level;
    }
    ct_cell shared = {0};
    if (used & CT_S5B_NOISE) {
        shared.flags |= CT_SOUNDS;
        shared.level = l->registers.values[CT_S5B_NOISE_PERIOD] & CT_S5B_MAX_NOISE_PERIOD;
    }
    if (used & CT_S5B_ENVELOPE)
        shared.flags |= CT_SHAPED;
    l->shape_before = l->shape;
    if (l->restarts) {
        shared.flags |= CT_RESTART;
        l->shape = ct_s5b_shape(&l->registers);
    }
    if (shared.flags & (CT_SHAPED | CT_RESTART)) {
        shared.pitch = ct_s5b_envelope_period(&l->registers);
        shared.unit = ct_s5b_shape(&l->registers);
    }
    heard[CT_S5B_SHARED] = shared;
    l->restarts = false;
}

// The driver may restart the envelope unasked to give it its shape, or while it is not wanted at all, as it
// sets the chip up.
static bool sounds_same(const void *state, const ct_expected_frame *expected, int voice,
                        const ct_cell *wanted, const ct_cell *heard) {
    const listener *l = state;
    ct_cell cell = heard[voice];
    if (voice == CT_S5B_SHARED && !(wanted[voice].flags & CT_RESTART)) {
        if (l->shape != l->shape_before || expected->is_first)
            cell.flags &= ~CT_RESTART;
        if (!(cell.flags & (CT_SHAPED | CT_RESTART)))
            cell.pitch = cell.unit = 0;
    }
    return ct_cells_sound_alike(&cell, &wanted[voice]);
}

const ct_listener_kind ct_s5b_listening = {.bytes = sizeof(listener),
                                           .write = write_register,
                                           .end_frame = end_frame,
                                           .sounds_same = sounds_same,
                                           .has_port = has_port};
