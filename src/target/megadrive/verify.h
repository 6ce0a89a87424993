// Plays every song on the built driver, along every way through its flow and under full DMA, and compares
// each sample with the encoder's.
#pragma once

#include "target/megadrive/console.h"

typedef struct {
    ct_fidelity fidelity;
    int64_t samples;    // that the fidelity is of
    double seconds;     // that they took
    double longest_gap; // in samples
} md_hearing;

// Appends each song's costs, and raises the stack's.
bool md_verify_songs(const md_image *image, ct_costs *costs, md_hearing *hearing, ct_diags *diags);
