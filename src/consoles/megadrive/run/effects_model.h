// What the PSG must sound like as effects come and go, by the rules of docs/megadrive-driver.md. The model
// reads the effects' timelines, and knows nothing of their records.
#pragma once

#include "chips/sn76489/listener.h"

enum { MD_EVERY_EFFECT = -1, MD_NO_VOICE = -1 };

// One tone of an effect, on its channel. The effect's first part also has its noise.
typedef struct {
    const ct_song *effect; // NULL if the channel has none
    int number, voice;
    bool has_noise;
    bool follows_own_tone2; // its noise, while the effect's third tone sounds
    int elapsed, frames;
    int priority;
} md_effect_part;

typedef struct {
    const ct_soundtrack *soundtrack;
    int order[CT_PSG_TONES]; // in which free channels are taken
    md_effect_part channels[CT_PSG_TONES];
    int tone2_period, noise_unit; // as they were last written
} md_effects_model;

void md_effects_model_init(md_effects_model *model, const ct_soundtrack *soundtrack);
void md_model_play_effect(md_effects_model *model, int number, int priority);
void md_model_stop_effect(md_effects_model *model, int number);
// Moves the model on by an update, and gives the cells that the chip must then have.
void md_model_play_frame(md_effects_model *model, ct_cell cells[CT_PSG_VOICES]);
