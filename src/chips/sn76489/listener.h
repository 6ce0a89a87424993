// Reduces the bytes that are written to an SN76489 to a timeline's cells.
#pragma once

#include "chips/sn76489/psg.h"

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
