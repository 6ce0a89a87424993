// What the consoles' mix checks share. Such a check plays a game that makes calls at random, such as effects
// and fades over the music. It makes each call both on the built driver and on a plain model of the driver's
// rules, and compares the two in every frame. The calls and the model are each console's own.
#pragma once

#include "build/machine.h"

typedef struct {
    GRand *random;
    int peak_cycles; // that an update may take
    int stack_bytes; // the most that a call has taken
    char *problem;   // the first thing that was wrong, after which the game should stop; or NULL
} ct_mix_check;

// The check holds the updates to the peak in `costs`, unless that is NULL.
ct_mix_check ct_mix_check_new(guint32 seed, const ct_costs *costs);
// Frees the check. If there was a problem, reports it and returns false. `where` is such as "in a game on
// PAL".
bool ct_mix_check_finish(ct_mix_check *check, ct_diags *diags, const char *where, ...) G_GNUC_PRINTF(3, 4);

// Returns a random number from 0 up to `count`.
static inline int ct_roll(const ct_mix_check *check, int count) {
    return g_rand_int_range(check->random, 0, count);
}

static inline bool ct_one_in(const ct_mix_check *check, int odds) {
    return ct_roll(check, odds) == 0;
}

// Does nothing if there is a problem already.
void ct_mix_check_fail(ct_mix_check *check, const char *format, ...) G_GNUC_PRINTF(2, 3);
// These take what a call has come to. The first returns its value.
int ct_mix_check_call(ct_mix_check *check, ct_call_result result);
void ct_mix_check_update(ct_mix_check *check, ct_call_result result);

// A model of the call ct_fade: the volume moves towards its goal by one step every so many frames.
typedef struct {
    int volume, goal;
    int step_frames, wait;
} ct_fade_model;

// With no frames for a step, the volume is set at once.
void ct_fade_model_start(ct_fade_model *fade, int goal, int step_frames);
void ct_fade_model_update(ct_fade_model *fade);
