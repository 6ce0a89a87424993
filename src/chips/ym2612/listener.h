// Follows the YM2612's registers, and works out which of its channels can be heard.
#pragma once

#include "chips/ym2612/ym2612.h"

typedef struct {
    ct_ym_patch patch; // with the level in it
    int pitch;
    uint8_t sides;          // as a cell's unit has them
    uint8_t keys, restarts; // the second are those that have come on since they were last cleared
} ct_ym_channel;

// After a reset they are all zeros.
typedef struct {
    ct_ym_channel channels[CT_YM_FM_CHANNELS];
    int operator_pitches[CT_YM_OPERATORS - 1];
    uint8_t latches[2]; // for the high byte of a channel's pitch, and of an operator's
    uint8_t lfo, mode;
    uint8_t dac; // in two's complement
    bool dac_is_on;
    bool is_in_csm; // timer A is keying FM 3
} ct_ym_registers;

void ct_ym_write(ct_ym_registers *chip, int address, uint8_t value);

// How far each operator of a channel may still be from silence. It starts as all zeros.
typedef struct {
    int32_t left[CT_YM_OPERATORS];
} ct_ym_tails;

// Lets a frame pass, and returns a bit for each operator that is not silent in it. `keys` are those that are
// on at any time in the frame, and `held` those that are on at its end.
int ct_ym_fade(ct_ym_tails *tails, const ct_ym_patch *patch, int keys, int held, int rate_hz);

// The flag for a channel's cell, given those operators: CT_SOUNDS, CT_SHAPED or 0.
static inline int ct_ym_state(const ct_ym_patch *patch, int keys, int live) {
    if (keys || live & ct_ym_carriers(patch))
        return CT_SOUNDS;
    return live ? CT_SHAPED : 0;
}

// The state of ct_ym_listening. It hears the DAC's switch and sides, but not its samples.
typedef struct {
    ct_ym_registers chip;
    int rate_hz;
    ct_ym_tails tails[CT_YM_FM_CHANNELS];
    // Of the frame that has just ended.
    ct_cell cells[CT_YM_FM_CHANNELS];
    ct_ym_patch patches[CT_YM_FM_CHANNELS];
    uint8_t live[CT_YM_FM_CHANNELS];
} ct_ym_listener;
