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
    const ct_s5b_registers *registers = &l->registers;
    for (int channel = 0; channel < CT_S5B_CHANNELS; channel++)
        heard[channel] = ct_s5b_channel(registers, channel);
    ct_cell whole = {ct_s5b_envelope_period(registers), ct_s5b_noise_period(registers),
                     ct_s5b_shape(registers), .flags = l->restarts ? CT_RESTART : 0};
    heard[CT_S5B_SHARED] = ct_s5b_shared_cell(heard, whole);
    l->shape_before = l->shape;
    if (l->restarts)
        l->shape = whole.unit;
    l->restarts = false;
}

// The driver may restart the envelope unasked to give it its shape, or as it sets the chip up.
static bool sounds_same(const void *state, const ct_expected_frame *expected, int voice,
                        const ct_cell *wanted, const ct_cell *heard) {
    const listener *l = state;
    ct_cell cell = heard[voice];
    if (voice == CT_S5B_SHARED && !(wanted[voice].flags & CT_RESTART) &&
        (l->shape != l->shape_before || expected->is_first)) {
        cell.flags &= ~CT_RESTART;
        cell = ct_s5b_shared_cell(heard, cell);
    }
    return ct_cells_sound_alike(&cell, &wanted[voice]);
}

const ct_listener_kind ct_s5b_listening = {.bytes = sizeof(listener),
                                           .write = write_register,
                                           .end_frame = end_frame,
                                           .sounds_same = sounds_same,
                                           .has_port = has_port};
