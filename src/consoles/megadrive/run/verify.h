// Plays every song on the built driver, along every way through its flow and under full DMA, and compares
// each sample with the encoder's.
#pragma once

#include "consoles/megadrive/image.h"
#include "consoles/megadrive/run/console.h"

// ---- verify.c ----

typedef struct {
    ct_fidelity fidelity;
    int64_t samples;    // that the fidelity is of
    double seconds;     // that they took
    double longest_gap; // in samples
} md_hearing;

// Fills in each song's costs, and raises the stack's.
bool md_verify_songs(const md_image *image, ct_costs *costs, md_hearing *hearing, ct_diags *diags);
// Plays each effect alone, and fills in its costs. Raises every track's bound by what three effects can add.
bool md_verify_effects(const md_image *image, ct_costs *costs, ct_diags *diags);

// ---- mix_check.c ----

// Builds use this one, so that they are repeatable.
enum { MD_MIX_SEED = 1 };

// The seed picks the calls. No update may take more cycles than `costs` has; its stack is raised. Returns
// false after an internal error.
bool md_check_mix(const md_image *image, ct_costs *costs, guint32 seed, ct_diags *diags);
