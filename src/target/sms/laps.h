// PSGlib's calls play a song for a number of laps. A lap ends where the song's file ends, closing silence
// included, and that is often not where the timeline ends: a loop is stored from where it starts to repeat
// exactly, and a song that ends is stored up to its last sound.
#pragma once

#include "model/soundtrack.h"

// Gives a song that ends its closing silence back. Afterwards `full_frames` is where any song's first lap
// ends, and `loop_mark` where the others begin in its file. Call it before a change of rate, and again after
// it.
void ct_sms_fit_laps(ct_song *song);

// Of each lap but the first.
static inline int ct_sms_lap_frames(const ct_song *song) {
    return song->full_frames - song->loop_mark;
}

// The first end of a lap that comes after so many ticks.
int ct_sms_next_lap_end(const ct_song *song, int tick);

// How often the timeline jumps back to its loop before the first lap ends.
int ct_sms_early_passes(const ct_song *song);
