// The effects as one table of steps, each a sound that is held for some frames.
#pragma once

#include "consoles/atari/pack/lane.h"

#include "base/diag.h"
#include "pack/pack.h"

enum { CT_TIA_MAX_STEPS = 255, CT_TIA_LONGEST_STEP = 256, CT_TIA_LAST_STEP = -1 };

typedef struct {
    ct_tia_sound sound;
    int frames;
    int next;   // a step, or CT_TIA_LAST_STEP
    bool opens; // an effect starts here, so nothing else leads here
} ct_tia_step;

typedef struct {
    GArray *steps;  // of ct_tia_step, from step 0, which is silence
    GArray *firsts; // of int: two for each effect, of which the second is 0 unless it takes both channels
    int first_jump, last_jump; // the steps that neither end nor go on with the next; 0 if there is none
    bool has_long_steps;       // or else each lasts a frame, and the driver keeps no count
    bool has_idle_step;        // step 1 is silence that jumps to itself, which spares the driver a test
    bool jumps_inline;         // a jump's target has the step after it to itself, and not a table
    int bytes;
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
