// Brings the tracks to one region and rate.
#pragma once

#include "build/target.h"
#include "chips/sn76489/psg.h"

// ---- fit.c ----

bool ct_sms_fit(ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags);
bool ct_gg_fit(ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags);

// ---- laps.c ----

// Gives a song that ends its closing silence back. Afterwards `full_frames` is where any song's first lap
// ends, and `loop_mark` where the others begin in its file. Call it before a change of rate, and again after
// it.
void ct_sms_fit_laps(ct_song *song);

// The length of each lap but the first.
static inline int ct_sms_lap_frames(const ct_song *song) {
    return ct_psg_settings_of(song)->full_frames - ct_psg_settings_of(song)->loop_mark;
}

// The first tick after `tick` at which a lap ends, counted from the song's start through its loops.
int ct_sms_next_lap_end(const ct_song *song, int tick);

// How often the timeline jumps back to its loop before the first lap ends.
int ct_sms_early_passes(const ct_song *song);
