// A take is one playing of a track for a recording or a log: how long it lasts, and what a game would do
// meanwhile.
#pragma once

#include "build/machine.h"

enum { CT_MAX_TAKE_HOURS = 12 };

typedef struct {
    double seconds;
    int intensity;
    char *entry; // to go to instead, or NULL
} ct_timed_order;

typedef struct {
    int loops;           // passes through the loop at full volume
    double fade_seconds; // after those
    double seconds;      // of a song that loops or branches; 0 for `loops` times its loop or its sections
    int seed;
    GArray *orders; // of ct_timed_order, by their times; may be NULL
    ct_progress progress;
} ct_take_options;

typedef struct {
    ct_steering steering;
    double full_frames; // at full volume
    bool fades;         // if not, the track has ended by then
} ct_take;

void ct_take_init(ct_take *take, const ct_song *song, const ct_take_options *options, double frame_seconds);
void ct_take_clear(ct_take *take);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_take, ct_take_clear)

// Returns false if the orders name an entry that no song has, and warns if they can do nothing.
bool ct_take_check(const ct_take_options *options, const ct_soundtrack *soundtrack, ct_diags *diags);

// A machine that plays its track as a game that follows the steering would.
typedef struct {
    ct_machine *machine;
    const ct_steering *steering;
    int orders_given;
} ct_performance;

// Starts the track for which the machine has just been reset, and connects the sink.
ct_performance ct_performance_start(ct_machine *machine, const ct_steering *steering, ct_write_sink sink);
// Gives the driver the orders that are due by that frame of the take.
void ct_performance_steer(ct_performance *performance, double frame);
// Steers and plays one frame, and returns the time of its end.
int64_t ct_performance_run_frame(ct_performance *performance);
