// The effects' share of the driver: its features and its tables.
#pragma once

#include "target/atari/listing.h"
#include "target/atari/steps.h"

#define CT_TIA_IF_IDLE "if-idle"
#define CT_TIA_PRIORITIES "priorities"

typedef struct {
    uint8_t number;                  // that the game passes in Y
    uint8_t firsts[CT_TIA_CHANNELS]; // steps; the second is 0 unless it takes both channels
    uint8_t priority;
} ct_tia_effect;

// Fills in one of `effects` for each of the soundtrack's.
bool ct_tia_list_effects(ct_tia_listing *listing, ct_tia_effect *effects, const ct_soundtrack *soundtrack,
                         const ct_build_options *options, ct_diags *diags);
