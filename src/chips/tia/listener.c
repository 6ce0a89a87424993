// Reduces writes to the TIA to cells. The chip has no timers or triggers, so a channel's cell is simply its
// three registers.
#include "chips/listener.h"

#include "chips/tia/tia.h"

static void write_register(void *registers, int address, uint8_t value) {
    ((uint8_t *)registers)[address] = value;
}

static void end_frame(void *registers, ct_cell *heard) {
    for (int channel = 0; channel < CT_TIA_CHANNELS; channel++)
        heard[channel] = ct_tia_channel_cell(registers, channel);
}

static bool sounds_same(const void *registers, const ct_expected_frame *expected, int voice,
                        const ct_cell *wanted, const ct_cell *heard) {
    (void)registers, (void)expected;
    return ct_tia_sounds_same(wanted[voice], heard[voice]);
}

const ct_listener_kind ct_tia_listening = {CT_TIA_REGISTERS, .write = write_register, .end_frame = end_frame,
                                           .sounds_same = sounds_same};
