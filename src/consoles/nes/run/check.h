// Runs one track on the assembled driver, a frame at a time, and compares what it plays with the timeline.
#pragma once

#include "build/target.h"
#include "chips/apu/listener.h"
#include "consoles/nes/run/crossings.h"

// A copy can be put back into the run that it came from.
typedef struct {
    ct_nes_machine machine;
    ct_apu_listener apu;
    bool enabled_irq;
} ct_run_state;

typedef struct {
    int frame;
    int slot;     // of `cycles`
    bool repeats; // a loop has jumped back
    bool over;    // the song has already fallen silent
    bool counts;  // towards the mean
} ct_expected_frame;

typedef struct ct_run {
    const ct_soundtrack *soundtrack;
    int track;
    const ct_song *song;
    ct_joins joins;
    ct_run_state now;
    ct_crossings crossings;
    ct_song_costs costs;
    int *cycles; // by slot, or NULL
    int64_t total_cycles, counted_frames;
    ct_diags *diags;
    ct_region region;
    // If given, ct_run_frame leaves each frame to this.
    bool (*play_frame)(struct ct_run *run, ct_expected_frame expected);
    void *context;
} ct_run;

// Leaves the track started. The run must have its soundtrack, track, cycles and diags.
bool ct_run_start(ct_run *run, const ct_nes_program *program, bool movable);
// Calls a routine other than the update, and returns its cycles, or -1 after an error.
int ct_run_call(ct_run *run, int address, int a, int x);

bool ct_run_frame(ct_run *run, ct_expected_frame expected);

// verify.c. Plays the started track through its loop twice, or down every way of its flow.
bool ct_run_track(ct_run *run);
// verify_flow.c. Takes every way from every section to the next.
bool ct_run_flow(ct_run *run);
