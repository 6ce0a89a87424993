// Builds the effect that is being edited, on another thread, and plays it on a console of its own.
#pragma once

#include "studio/player.h"

typedef struct ct_audition ct_audition;

// `on_tried` gets the errors of each score that is built, or "". The score can import nothing from outside
// `folder`.
ct_audition *ct_audition_new(const ct_compiler *compiler, const char *folder,
                             void (*on_tried)(void *context, const char *problem), void *context);
// It is freed once any work has ended, and calls nothing more.
void ct_audition_close(ct_audition *audition);

// Plays the score's first effect. Of those that come while one is being built, only the last counts. NULL
// ends the sound.
void ct_audition_try(ct_audition *audition, const char *score);
void ct_audition_mix(ct_audition *audition, float *out, int count);
