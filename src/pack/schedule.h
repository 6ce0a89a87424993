// Flattens peaks. They come when many lanes start a note and walk their phrases at once, and the compiler
// knows every frame in advance, so it has the driver do those walks in earlier, quiet frames.
#pragma once

#include "pack/pack.h"

typedef struct {
    const ct_program *program;
    const ct_format *format;
    const ct_part *part;
    int first_stream, lanes;
    int budget;     // cycles
    int read_ahead; // cycles that the driver takes for each event, on top of the walk
} ct_schedule_options;

// `measured` has the cost of each frame of the part, and then of the one that follows the loop's
// jump. Returns a stream of events, each the number of a lane that reads ahead at the end of that frame.
// `moved` is raised by the number of walks that it moves.
ct_stream ct_schedule(const ct_schedule_options *options, const int *measured, int *moved);
