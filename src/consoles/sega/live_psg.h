// What the Master System and the Mega Drive share in live play: the SN76489, and its three slots for effects.
#pragma once

#include "build/live_console.h"
#include "chips/sn76489/synth.h"

// Does nothing while the console is unheard.
void ct_live_run_psg(const ct_console *console, ct_psg_synth *psg, int cycles);
// Compares the driver's slots before and after an effect was started.
ct_claim ct_live_psg_claim(const ct_song *effect, const uint8_t *before, const uint8_t *after,
                           size_t slot_bytes);

// What the driver has in a slot: its effect or CT_NO_EFFECT, and what the next record asks for.
typedef struct {
    int effect, priority;
    bool has_tone, has_noise, has_clock;
} ct_live_psg_slot;

void ct_live_psg_owners(const ct_live_psg_slot slots[CT_PSG_TONES], int owners[CT_LIVE_CHANNELS]);
