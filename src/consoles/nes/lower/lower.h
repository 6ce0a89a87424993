// Decides what the driver must write, in each frame and for the chip as a whole, for a song to sound as its
// timeline says.
#pragma once

#include "chips/apu/apu.h"
#include "pack/input.h"
#include "song/path.h"

// ---- lower.c ----

// The kinds of a step's actions: writing the period's high register, which restarts the voice, and writing
// the sweep register. An action has its kind above the byte to write.
enum { CT_NES_RESTART_ACTION, CT_NES_SWEEP_ACTION };

static inline int ct_nes_action_kind(int action) {
    return action >> 8;
}

// A timbre is the high nibble of a voice's first register. These two leave the volume to the driver.
enum { CT_NES_PLAIN_TIMBRE = 0x3, CT_NES_TRIANGLE_TIMBRE = 0x8, CT_NES_SWEEP_OFF = 0x08 };

static inline int ct_nes_default_timbre(int voice) {
    return voice == CT_TRIANGLE ? CT_NES_TRIANGLE_TIMBRE : CT_NES_PLAIN_TIMBRE;
}

// Returns a step for each frame of the timeline, for the caller to free.
ct_step *ct_nes_lower_tone(const ct_timeline *timeline, const ct_joins *joins, int voice);

// Gives each silent step a timbre that is silent at volume 0: one that has `loud_bits` as `rest_timbre` has
// them.
void ct_nes_fill_silent_timbres(ct_step *steps, int frames, int rest_timbre, int loud_bits);

// ---- modes.c ----

// The ways in which tracks use the chip as a whole. Each is true if any track does so.
typedef struct {
    bool four_step, five_step; // the frame counter's mode, in a track whose notes the hardware times
    bool smooth, clicks;       // how a pulse's period crosses a multiple of 256
} ct_nes_modes;

ct_nes_modes ct_nes_find_modes(const ct_soundtrack *soundtrack);

static inline bool ct_nes_modes_differ(ct_nes_modes modes) {
    return (modes.four_step && modes.five_step) || (modes.smooth && modes.clicks);
}

// An upper bound, in bytes, on the code and the tables that the modes add to the driver.
int ct_nes_modes_bound(const ct_soundtrack *soundtrack);
// The tables of drivers/nes/modes.s.
void ct_nes_write_modes(GString *out, const ct_soundtrack *soundtrack);
// Warns of each effect that a song would force into the other mode of the frame counter.
void ct_nes_warn_of_shared_counter(const ct_soundtrack *soundtrack, ct_diags *diags);
