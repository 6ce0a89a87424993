// Predicts the cycles of each frame of a program, so that changes can be weighed without assembling them.
//
// A *walk* is what a lane's stream has the driver do between two notes: return from a call, enter others and
// read tokens. Its cycles are estimated from the format's figures. A frame's *base* is what was measured in
// it, less the estimates of its walks. Its *load* is that base plus whichever walks a change would put there.
// So errors in the estimates only matter for the walks that move.
#pragma once

#include "pack/pack.h"

typedef struct {
    int note;           // the one that it leads to, counted through the stream
    int frame;          // of that note; the part's length for the walk that closes the loop
    int since;          // frames since the note before; 0 for the first
    int cycles;         // of what can be done ahead of the note
    int call_cycles;    // the share of those that would go if its calls were inlined
    int entered, ended; // the items of the first call that it enters and of the one that it ends, or -1
} ct_walk;

// When a lane does the work of its stream.
typedef struct {
    int delay;  // it walks so many frames after the last note; 0 for when the next is due
    bool leads; // it does everything a frame earlier
} ct_timing;

static inline ct_timing ct_lane_timing(const ct_program *program, int lane) {
    return (ct_timing){program->delays[lane], program->leads[lane]};
}

typedef struct {
    int cycles;
    int call_cycles;  // the share that inlining calls can remove
    int spare_cycles; // the share that inlining and tying can remove between them
} ct_load;

typedef struct {
    ct_program *program;
    const ct_pack_input *input;
    const ct_format *format;
    int budget;
    GPtrArray *walks; // by stream: a GArray of ct_walk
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

// The frame that a walk falls in, or -1 if it is done when the part is started.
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

// ---- delays.c ----

// Chooses each lane's timing. Returns true if the program's delays or leads have changed.
bool ct_choose_delays(const ct_loads *loads);
