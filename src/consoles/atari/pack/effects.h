// The Atari's effects. They are not packed as notes: each is a list of *steps*, a sound that is held for some
// frames, and all share one table. An effect's whole state is then the number of its step and a count of
// frames.
#pragma once

#include "consoles/atari/pack/runs.h"

// ---- steps.c ----

enum { CT_TIA_MAX_STEPS = 255, CT_TIA_LONGEST_STEP = 256, CT_TIA_LAST_STEP = -1 };

typedef struct {
    ct_tia_sound sound;
    int frames;
    int next;   // a step, or CT_TIA_LAST_STEP
    bool opens; // an effect starts here, and no step may lead here
} ct_tia_step;

typedef struct {
    GArray *steps;  // of ct_tia_step, from step 0, which is silence
    GArray *firsts; // of int: two for each effect, of which the second is 0 unless it takes both channels
    int first_jump, last_jump; // the steps that neither end nor go on with the next; 0 if there is none
    bool has_long_steps;       // or else each lasts a frame, and the driver keeps no count
    bool has_idle_step;        // step 1 is silence that jumps to itself, which spares the driver a test
    bool jumps_inline;         // a jump's target is kept in a spare step after it, not in a table
} ct_tia_steps;

// Fills in a table with long steps, and one with a step for each frame. If the effects have too many frames
// for that one, its `steps` stay NULL. Clear both whether or not this succeeds.
bool ct_tia_pack_steps(ct_tia_steps *long_steps, ct_tia_steps *frame_steps, const ct_soundtrack *soundtrack,
                       ct_goal goal, ct_diags *diags);
void ct_tia_steps_clear(ct_tia_steps *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_tia_steps, ct_tia_steps_clear)

static inline ct_tia_step *ct_tia_step_at(const GArray *steps, int number) {
    return &g_array_index(steps, ct_tia_step, number);
}

// ---- effects.c ----

// The options' names.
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
