// What the Master System and the Mega Drive share in live play: their drivers keep effects for the SN76489 in
// three slots, one for each tone, and the noise is shared among the slots.
#pragma once

#include "build/machine.h"
#include "chips/sn76489/psg.h"

// Compares the driver's slots before and after an effect was started.
ct_claim ct_live_psg_claim(const ct_song *effect, const uint8_t *before, const uint8_t *after,
                           size_t slot_bytes);

// What the driver has in a slot: its effect or CT_NO_EFFECT, and what the next record asks for.
typedef struct {
    int effect, priority;
    bool has_tone, has_noise, has_clock;
} ct_live_psg_slot;

void ct_live_psg_owners(const ct_live_psg_slot slots[CT_PSG_TONES], int *owners);
