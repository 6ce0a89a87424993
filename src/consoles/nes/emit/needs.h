// What an image's driver must be able to do, and the variables that it needs for that.
#pragma once

#include "consoles/nes/image.h"

// The mixer's lanes after the tone voices.
enum { CT_NES_SAMPLE_LANE = CT_APU_TONES, CT_NES_CLOCK_LANE };

// What the players of some banks need. As they share their variables, each field has the most of any.
typedef struct {
    int lanes; // a bit for each
    int stack_frames, actions;
    bool reads_ahead, samples, clocks, sample_loops, deltas;
    bool wide_pools[CT_ASPECTS], wide_rooms;
} ct_player_needs;

typedef struct {
    ct_player_needs music, effects;
    bool mixes, all_regions;
    bool shapes; // some track restarts or sweeps a voice
    bool sweeps;
    ct_nes_modes modes;
    bool keeps_sweep;    // the chip's sweep registers are in variables, so that no step stops a running sweep
    bool routes_samples; // the DPCM can be withheld from the music
    bool serves_samples; // and the mixer runs a lane for it
    bool keeps_level;    // the music's volumes are in variables, as its envelopes may be out of reach
    bool meters;         // the effects' volumes are too, for the sound test
    int effect_lanes;    // a bit for each that some effect uses
    int mixer_lanes;     // a bit for each, from the first up to the last that an effect can have
} ct_nes_needs;

ct_nes_needs ct_nes_find_needs(const ct_nes_image *image);

// Lists and places the image's variables. Call it again after a bank has changed.
void ct_nes_plan_memory(ct_nes_image *image);

static inline bool ct_has_lane(int lanes, int lane) {
    return lanes >> lane & 1;
}
