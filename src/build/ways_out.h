// Finds the options with which a soundtrack that has been refused does fit, by building it with them.
#pragma once

#include "build/target.h"

typedef struct {
    // Builds with other options, and throws the result away.
    bool (*builds)(const void *context, const ct_build_options *options, ct_diags *diags);
    const void *context;
    int usual_bank_bytes; // the size to name, if it works, where none is given
} ct_trial;

// The last error reads "cause; what to change in the music". Puts the options that work before its advice.
// Returns false.
bool ct_name_ways_out(ct_diags *diags, const ct_build_options *given, ct_trial trial);
