// What an image's driver must be able to do, and the variables that it needs for that, with their places.
#pragma once

#include "consoles/nes/plan/packing.h"

// ---- needs.c ----

// What the players of some banks need. As they share their variables, each field has the most of any.
typedef struct {
    uint64_t lanes; // a bit for each
    int stack_frames, actions;
    bool reads_ahead, samples, clocks, sample_loops, deltas;
    bool joins; // some part is followed by another, in a flow or in a song that is longer than a bank
    bool wide_pools[CT_ASPECTS], wide_light_ticks;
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
    int sample_lane;     // the first after those of the voices; the mixer has the clocks next
    bool has_expansion_effects;
    uint64_t effect_lanes; // a bit for each that some effect uses
    uint64_t mixer_lanes;  // a bit for each, from the first up to the last that an effect can have
} ct_nes_needs;

// Sets the image's needs, and lists and places its variables. Call it again after a bank has changed.
void ct_nes_plan_memory(ct_nes_image *image);

static inline bool ct_has_lane(uint64_t lanes, int lane) {
    return lanes >> lane & 1;
}

// -1 if there are none.
static inline int ct_last_lane(uint64_t lanes) {
    return lanes ? 63 - __builtin_clzll(lanes) : -1;
}

// ---- variables.c ----

// A variable's byte for one lane is this far from its byte for the next, as the chip's registers are.
enum { CT_NES_LANE_BYTES = 4 };

typedef enum {
    CT_PLAIN_VARIABLE,
    CT_POINTER_VARIABLE,   // is read through ct_page if it is not in the zero page
    CT_ZERO_PAGE_VARIABLE, // cannot be anywhere else
    CT_RAM_VARIABLE        // is never in the zero page
} ct_variable_kind;

typedef struct {
    const char *name, *meaning; // a name that starts with "effects::" is in the scope of the effects' player
    uint64_t lanes;             // a bit for each that has the variable; 1 for a variable of the whole driver
    int bytes;                  // for each of those
    ct_variable_kind kind;
    bool in_zero_page;
    int offset; // in its segment
} ct_variable;

typedef struct {
    GArray *variables; // of ct_variable
    int zero_page_bytes, ram_bytes;
} ct_memory_plan;

// Places the plan's variables. `gains` has, by name, the cycles that each would save in the zero page, as a
// pointer to a double; it may be NULL. Adds ct_page if a pointer is left outside.
void ct_place_variables(ct_memory_plan *plan, GHashTable *gains, int zero_page_budget);

// Returns NULL if the driver has no such variable.
const ct_variable *ct_find_variable(const ct_memory_plan *plan, const char *name);

// Reserves the two segments, and names the variables outside any scope. With `of_effects`, it only names
// those of the effects' player, for use inside its scope.
void ct_write_variables(GString *out, const ct_memory_plan *plan, bool of_effects);
