// The most that a frame can take besides the music's ticks, whatever calls a game makes.
#pragma once

#include "target/nes/image.h"

typedef struct {
    int voices[CT_NES_TONES]; // to play any effect's tick on the voice, or to give it back to the music
    int parked[CT_NES_TONES]; // to serve it when it needs nothing, as the mixer does now and then
    int around;               // those, the lanes of events, and the longest way through the rest of the mixer
    int around_two_ticks;     // the same in a frame that has two, which are each counted as a whole call
} ct_mixer_bound;

// The image must have a mixer.
bool ct_nes_bound_mixer(const ct_nes_image *image, ct_mixer_bound *bound, ct_diags *diags);
