// The Atari's effects. They are not packed as notes: each is a list of *steps*, a sound that is held for some
// frames, and all share one table. An effect's whole state is then the number of its step and a count of
// frames.
#pragma once

#include "consoles/atari/pack/runs.h"
#include "consoles/atari/program.h"

// ---- steps.c ----

enum { CT_TIA_MAX_STEPS = 255, CT_TIA_LONGEST_STEP = 256, CT_TIA_LAST_STEP = -1 };

typedef struct {
    ct_tia_sound sound;
    int frames;
    int next;   // a step, or CT_TIA_LAST_STEP
    bool opens; // an effect starts here, and no step may lead here
} ct_tia_step;

typedef struct {
    GArray *steps;                                   // of ct_tia_step, from step 0, which is silence
    int firsts[CT_TIA_MAX_NUMBERS][CT_TIA_CHANNELS]; // as in ct_tia_effect
    int first_jump, last_jump; // the steps that neither end nor go on with the next; 0 if there is none
    bool has_long_steps;       // or else each lasts a frame, and the driver keeps no count
    bool has_idle_step;        // step 1 is silence that jumps to itself, which spares the driver a test
    bool jumps_inline;         // a jump's target is kept in a spare step after it, not in a table
} ct_tia_steps;

// Fills in a table with long steps, and one with a step for each frame; both must start as zeros. If the
// effects have too many frames for the second, its `steps` stay NULL. Free the `steps` of both whether or not
// this succeeds.
bool ct_tia_pack_steps(ct_tia_steps *long_steps, ct_tia_steps *frame_steps, const ct_soundtrack *soundtrack,
                       const ct_build_options *options, ct_diags *diags);

static inline ct_tia_step *ct_tia_step_at(const GArray *steps, int number) {
    return &g_array_index(steps, ct_tia_step, number);
}

// ---- effects.c ----

// The options' names.
#define CT_TIA_IF_IDLE "if-idle"
#define CT_TIA_PRIORITIES "priorities"

// Returns the *layouts*, the ways to store the effects, or NULL after an error. Each is a ct_tia_program that
// has only the effects and their listing. Without effects there is one, which is empty.
GArray *ct_tia_lay_out_effects(const ct_soundtrack *soundtrack, const ct_build_options *options,
                               ct_diags *diags);
