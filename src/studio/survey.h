// Plays every frame of each song once on the built driver, and notes what the charts and the player need.
#pragma once

#include "build/live.h"

enum { CT_PLAYER_RATE_HZ = 48000 };

typedef struct {
    int *cycles; // for each frame of the timeline, the most that it took; 0 if it was never reached

    // For a stream; otherwise NULL.
    GArray *bookmarks; // of ct_bookmark
    float *peaks;      // of each frame's sound
    GArray *original;  // of int16_t at the player's rate, along the timeline; NULL if it cannot be had
} ct_survey;

// Returns a ct_survey for each song.
GArray *ct_survey_songs(const ct_target *target, const ct_build *build, const ct_soundtrack *soundtrack);
