// Turns a recording of several passes through a song into a timeline that loops.
#pragma once

#include "model/timeline.h"

enum { CT_LOOP_PASSES = 3 };

// The first place where a closed loop departs from the recording.
typedef struct {
    bool exact;
    int frame; // within the first pass
    int voice; // -1 if the passes differ in length
} ct_loop_fit;

// `pass_starts` holds the frame at which each recorded pass begins, and then the recording's length.
ct_loop_fit ct_close_loop(ct_timeline *timeline, const int pass_starts[CT_LOOP_PASSES + 1]);

// The shortest period with which the recording's last `frames` repeat, or 0 if they do not hold it twice.
int ct_find_period(const ct_timeline *timeline, int frames);

// For a recording whose last two periods agree: loops it from as early as is exact.
void ct_loop_recording(ct_timeline *timeline, int period);
