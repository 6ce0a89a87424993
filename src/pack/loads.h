// What each frame of a program is expected to cost: what was measured, with the walks moved or changed.
#pragma once

#include "pack/walk.h"

// When a lane does the work of its stream.
typedef struct {
    int delay;
    bool leads;
} ct_timing;

static inline ct_timing ct_lane_timing(const ct_program *program, int lane) {
    return (ct_timing){program->delays[lane], program->leads[lane]};
}

typedef struct {
    int cycles;
    int call_cycles;  // the share that spelling out can remove
    int spare_cycles; // and ties too
} ct_load;

typedef struct {
    ct_program *program;
    const ct_pack_input *input;
    const ct_format *format;
    int budget;
    GPtrArray *walks; // by stream
    GPtrArray *bases; // by part: each frame's cycles without the walks
    ct_load *frames;  // of one part
} ct_loads;

void ct_loads_init(ct_loads *loads, ct_program *program, const ct_pack_input *input, const ct_format *format,
                   const int *const *measured, int budget);
void ct_loads_clear(ct_loads *loads);
// Call this when the program's phrases have changed.
void ct_loads_list_walks(ct_loads *loads);

// Fills `frames` for a part: with all that it does, or only with one lane's walks at some timing.
void ct_loads_of_part(const ct_loads *loads, int part);
void ct_loads_of_lane(const ct_loads *loads, int part, int lane, ct_timing timing);

// -1 for a walk that is done when the part is started.
int ct_walk_frame(const ct_walk *walk, ct_timing timing);
// The frame whose note must be tied to the one before for a walk to leave its frame, or 0 if none can be.
int ct_tie_frame(const ct_loads *loads, int stream, const ct_walk *walk, ct_timing timing);
// What tying a note that was read ahead would save in the frame where it starts.
int ct_start_saving(const ct_loads *loads, int stream, const ct_walk *walk, ct_timing timing);

// The part's frames, and the one after the loop's jump.
static inline int ct_loads_slots(const ct_loads *loads, int part) {
    return loads->input->parts[part].frames + 1;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_loads, ct_loads_clear)
