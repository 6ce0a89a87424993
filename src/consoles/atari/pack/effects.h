// The effects' share of the driver: its features and its tables.
#pragma once

#include "consoles/atari/pack/steps.h"
#include "consoles/atari/plan/listing.h"

#define CT_TIA_IF_IDLE "if-idle"
#define CT_TIA_PRIORITIES "priorities"

typedef struct {
    uint8_t number;                  // that the game passes in Y
    uint8_t firsts[CT_TIA_CHANNELS]; // steps; the second is 0 unless it takes both channels
    uint8_t priority;
} ct_tia_effect;

enum { CT_TIA_MAX_NUMBERS = 256, CT_TIA_SLOW_STATES = 4 };

typedef struct {
    ct_tia_effect of[CT_TIA_MAX_NUMBERS]; // one for each of the soundtrack's
    // A value of ct_step for each way through the driver when a step is over, or 0 if no effect takes that
    // way. No other value takes longer on the same way.
    uint8_t slow_states[CT_TIA_SLOW_STATES];
} ct_tia_effects;

// One way to store the effects.
typedef struct {
    ct_tia_listing listing;
    ct_tia_effects effects;
} ct_tia_effect_layout;

// Returns an array of ct_tia_effect_layout, or NULL after an error. Without effects it has one, which is
// empty.
GArray *ct_tia_lay_out_effects(const ct_soundtrack *soundtrack, const ct_build_options *options,
                               ct_diags *diags);
