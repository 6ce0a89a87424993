// Reduces writes to the VRC6's registers to what can be heard in each frame (vrc6.h).
#include "chips/listener.h"

#include "chips/vrc6/vrc6.h"

// The last three have a bit for each voice.
typedef struct {
    ct_vrc6_registers registers;
    int reset;                  // in this frame
    int sounding, was_sounding; // in the last frame that has ended, and in the one before that
} listener;

static bool has_port(int address) {
    int voice = (address - CT_VRC6_BASE) / CT_VRC6_STRIDE;
    return address == CT_VRC6_CLOCK_CONTROL || (address >= CT_VRC6_BASE && voice < CT_VRC6_VOICES &&
                                                address % CT_VRC6_STRIDE < CT_VRC6_REGISTERS);
}

static void write_register(void *state, int address, uint8_t value) {
    listener *l = state;
    int voice = ct_vrc6_write(&l->registers, address, value);
    if (voice >= 0)
        l->reset |= 1 << voice;
}

static void end_frame(void *state, ct_cell *heard) {
    listener *l = state;
    l->was_sounding = l->sounding;
    l->sounding = 0;
    for (int voice = 0; voice < CT_VRC6_VOICES; voice++) {
        heard[voice] = ct_vrc6_cell(&l->registers, voice);
        if (ct_vrc6_has_wave(&heard[voice]) && (l->reset & l->was_sounding) >> voice & 1)
            heard[voice].flags |= CT_RESTART;
        if (heard[voice].flags)
            l->sounding |= 1 << voice;
    }
    l->reset = 0;
}

// A loop or a flow may lead to a restart from a silence, after which nobody hears it.
static bool sounds_same(const void *state, const ct_expected_frame *expected, int voice,
                        const ct_cell *wanted, const ct_cell *heard) {
    (void)expected;
    const listener *l = state;
    ct_cell cell = wanted[voice];
    if (!(l->was_sounding >> voice & 1))
        cell.flags &= ~CT_RESTART;
    return ct_cells_sound_alike(&cell, &heard[voice]);
}

const ct_listener_kind ct_vrc6_listening = {.bytes = sizeof(listener),
                                            .write = write_register,
                                            .end_frame = end_frame,
                                            .sounds_same = sounds_same,
                                            .has_port = has_port};
