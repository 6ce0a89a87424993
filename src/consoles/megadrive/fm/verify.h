// Runs the built driver's FM songs and effects, and compares what the chips get with the timelines.
#pragma once

#include "consoles/megadrive/run/verify.h"

// ---- model.c ----

// Who has each FM channel as effects come and go, by the rules of docs/megadrive/driver.md. The model reads
// the effects' timelines, and knows nothing of their bytes. Channels are numbered as their lanes are.
typedef struct {
    const ct_song *effect; // NULL if the channel has none, or its effect has been stopped
    int number, lane;      // the second is the one that the part was written for
    int elapsed, frames;
    int priority;
    bool is_lent; // by the music
} md_fm_slot;

typedef struct {
    const md_fm *fm;
    const int *order;
    md_fm_slot slots[MD_FM_LANES];
} md_fm_model;

// What a channel plays in a frame.
typedef struct {
    const ct_cell *cells; // the effect's whole frame; NULL in the silent frame before the music comes back
    int voice;            // among those
    bool is_lent;
} md_fm_owner;

// `has_dac` is false while a stream plays.
void md_fm_model_play_effect(md_fm_model *model, int track, int priority, bool has_dac);
// `track` may be MD_EVERY_EFFECT.
void md_fm_model_stop_effect(md_fm_model *model, int track);
void md_fm_model_play_frame(md_fm_model *model, md_fm_owner owners[MD_FM_LANES]);

// ---- verify.c ----

// Fills in the costs of the FM songs, and raises those of the effects and every track's bound. It comes after
// the streams and the other effects have been verified.
bool md_verify_fm(const md_image *image, ct_costs *costs, ct_diags *diags);

// ---- mix_check.c ----

// Plays a game in each region. No update may take more cycles than `costs` has; its stack is raised.
bool md_check_fm_mix(const md_image *image, ct_costs *costs, guint32 seed, ct_diags *diags);
