// The Master System's effects, played on the PSG by the 68000. An effect is played as *parts*, each on a tone
// channel of its own. When channels are short, the first parts get them.
#pragma once

#include "chips/sn76489/effects.h"
#include "consoles/megadrive/image.h"
#include "consoles/sega/live_psg.h"

enum { MD_USUAL_PRIORITY = 10, MD_SLOT_BYTES = 8 };

static inline int md_effect_priority(const ct_song *effect) {
    return effect->priority >= 0 ? effect->priority : MD_USUAL_PRIORITY;
}

// ---- records.c ----

typedef struct {
    int count;                // at least 1; the first part also has the noise, and may have no tone
    int voices[CT_PSG_TONES]; // the loudest first
    // The noise follows the third part, which falls on tone 2 when no other effect plays.
    bool third_clocks_noise;
} md_effect_parts;

md_effect_parts md_split_effect(const ct_song *effect);
bool md_has_following_noise(const ct_song *effect);

// Appends the effects' tables and records. They must have been fitted.
void md_write_effects(GByteArray *out, const md_image *image);

// Fills in what the record at `code` asks for.
void md_read_effect_record(const uint8_t *code, ct_live_psg_slot *slot);
