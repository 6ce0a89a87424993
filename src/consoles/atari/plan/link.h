// Builds and verifies the smallest program that keeps within the goal's cycles.
#pragma once

#include "consoles/atari/program.h"

// The bytes of ROM that the program may take.
typedef struct {
    int usual;
    int most; // if nothing within the usual keeps to the goal's budget
} ct_tia_room;

// Clear the program whether or not this succeeds.
bool ct_tia_link(ct_tia_program *program, ct_costs *costs, const ct_soundtrack *soundtrack,
                 const ct_build_options *options, ct_tia_room room, ct_diags *diags);
