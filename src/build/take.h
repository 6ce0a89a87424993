// How much of a track a recording or a log has, and what a game would do meanwhile.
#pragma once

#include "build/target.h"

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
