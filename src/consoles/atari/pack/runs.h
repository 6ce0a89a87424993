// The songs as runs: the stretches of one channel that are played from start to end.
#pragma once

#include "consoles/atari/pack/lane.h"
#include "consoles/atari/plan/listing.h"

// What follows a run, if not another: the channel's end, or a decision.
enum { CT_TIA_STOP = -1, CT_TIA_JOIN = -2 };

typedef struct {
    ct_tia_lane lane;
    int from, to;
    int next;
} ct_tia_run;

// Where a song or a section starts.
typedef struct {
    int runs[CT_TIA_CHANNELS];
    int song; // its number; -1 for the opening that stops, and for the empty one with which flows start
} ct_tia_opening;

typedef struct {
    GArray *runs;
    GArray *openings; // by the song's number, or with flows by node; opening 0 stops
    GArray *entries;  // of int: the node of each entry, through all the songs
    bool branches;
    bool uses_all_tones;
    ct_tia_listing listing; // the flows' share
} ct_tia_runs;

// Clear them whether or not this succeeds.
bool ct_tia_runs_init(ct_tia_runs *runs, const ct_soundtrack *soundtrack, ct_diags *diags);
void ct_tia_runs_clear(ct_tia_runs *runs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_tia_runs, ct_tia_runs_clear)

static inline ct_tia_run *ct_tia_run_at(const ct_tia_runs *runs, int number) {
    return &g_array_index(runs->runs, ct_tia_run, number);
}
