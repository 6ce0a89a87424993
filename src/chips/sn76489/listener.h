// Reduces the bytes that are written to an SN76489 to a timeline's cells.
#pragma once

#include "chips/sn76489/psg.h"

// No write gives the noise's register this value, so the first one after it counts as a change.
enum { CT_PSG_UNKNOWN_NOISE = CT_PSG_WHITE << 1 };

typedef struct {
    int registers[CT_PSG_REGISTERS];
    int latched;
    bool noise_written; // in this frame
    uint8_t stereo;     // port 6
} ct_psg_listener;

// Starts silent.
void ct_psg_listener_init(ct_psg_listener *chip);
// Returns whether that changed the latched register.
bool ct_psg_listener_write(ct_psg_listener *chip, uint8_t value);
// An audible noise has CT_RESTART if its register has been written since the last frame.
void ct_psg_listener_end_frame(ct_psg_listener *chip, ct_cell cells[CT_PSG_VOICES]);

// Compares one channel of two frames, with the sides that it is heard on. Periods 0 and 1 are the same to the
// chip. `may_restart` allows a restart of the noise that is not wanted.
bool ct_psg_sounds_same(const ct_cell *wanted, const ct_cell *heard, int channel, bool may_restart);

// For the models of drivers: the unit that has the noise's colour, and the fixed rate that is nearest to the
// period that it follows. The fixed rates are those of periods 16, 32 and 64.
static inline int ct_psg_nearest_fixed_noise(const ct_cell *noise) {
    enum { MEDIUM_FROM = 23, LOW_FROM = 46 };
    int colour = noise->unit & CT_PSG_WHITE;
    if (noise->pitch < MEDIUM_FROM)
        return colour;
    return colour | (noise->pitch < LOW_FROM ? 1 : 2);
}
