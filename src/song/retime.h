// Fits a song to another number of frames a second, at the same tempo.
#pragma once

#include "song/soundtrack.h"

// The notes that found no frame.
typedef struct {
    int notes;
    int frame; // of the first, at the new rate
    int voice; // of the first
} ct_retime_loss;

ct_retime_loss ct_retime(ct_song *song, int rate_hz);

// The same, with a warning of any notes that are lost. `advice` ends it, and says how to keep them.
void ct_retime_or_warn(ct_song *song, int rate_hz, const char *advice, ct_diags *diags);
