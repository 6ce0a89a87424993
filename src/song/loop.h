// Turns a recording of several passes through a song into a timeline that loops. A tracker tells where each
// pass starts; for a log, the period has to be found first.
#pragma once

#include "song/soundtrack.h"

enum { CT_LOOP_PASSES = 3 };

typedef struct {
    int start, frames;
} ct_pass;

// The first place where a closed loop departs from the recording.
typedef struct {
    int frame; // within the first pass
    int voice; // -1 if the passes differ in length
} ct_loop_fit;

// `pass_starts` holds the frame at which each recorded pass begins, and then the recording's length. Returns
// false, and changes nothing, if no two passes in a row agree.
bool ct_close_loop(ct_song *song, const int pass_starts[CT_LOOP_PASSES + 1]);
// Loops the first pass of a recording for which that has failed, and returns where the loop differs from it.
ct_loop_fit ct_repeat_first_pass(ct_timeline *timeline, const int pass_starts[CT_LOOP_PASSES + 1]);

// The shortest period with which the recording's last `frames` repeat, or 0 if they do not hold it twice.
int ct_find_period(const ct_timeline *timeline, int frames);

// For a recording whose last two periods agree: the frame from which it repeats exactly.
int ct_earliest_loop_start(const ct_timeline *timeline, int period);
// Loops such a recording from there, or from a little later if that cuts fewer notes.
void ct_loop_recording(ct_timeline *timeline, int period);

// Lengthens a song to `frames` without changing its sound: by more of its loop, or by silence after its end.
void ct_song_extend(ct_song *song, int frames);
// Drops the frames and the cues from there on.
void ct_song_truncate(ct_song *song, int frames);
