// Random soundtracks for the SN76489, made as timelines, and their builds.
#pragma once

#include "support.h"

#include "consoles/sms/run/console.h"

typedef struct {
    int songs, effects;
    int frames; // of a song, at most
    bool stereo, flows;
} psg_shape;

// Initialises the soundtrack.
void random_psg(ct_soundtrack *soundtrack, guint32 seed, psg_shape shape);

// Fits and builds, and fails the test on an error.
void build_on(const ct_target *target, ct_build *build, ct_soundtrack *soundtrack, ct_build_options options);

// Gives a console on which ct_init has run.
void start_sms(ct_sms_console *console, const ct_build *build, ct_region region);
// Fails the test on a fault, or if there is no such routine. Returns A.
int call_sms(ct_sms_console *console, const char *routine, int first, int second);
// Returns the T-states.
int hear_sms(ct_sms_console *console, ct_cell cells[CT_PSG_VOICES]);
