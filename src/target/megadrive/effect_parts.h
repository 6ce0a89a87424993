// An effect is played as parts, each on a tone channel of its own. When channels are short, the first parts
// get them.
#pragma once

#include "model/psg_voices.h"
#include "model/soundtrack.h"

typedef struct {
    int count;                // at least 1; the first part also has the noise, and may have no tone
    int voices[CT_PSG_TONES]; // the loudest first
    // The noise follows the third part, which falls on tone 2 when no other effect plays.
    bool third_clocks_noise;
} md_effect_parts;

md_effect_parts md_split_effect(const ct_song *effect);
bool md_has_following_noise(const ct_song *effect);
