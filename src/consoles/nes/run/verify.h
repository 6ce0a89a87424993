// Runs the assembled driver, compares what it plays with the timelines, and counts its cycles.
#pragma once

#include "build/target.h"
#include "consoles/nes/image.h"
#include "consoles/nes/run/machine.h"

// ---- verify.c ----

// What a program's `init` takes in X.
static inline int ct_nes_init_x(int track, ct_region region) {
    return (int)region | (track > UINT8_MAX) << 7;
}

// How many entries a track has in `cycles` below.
static inline int ct_nes_count_slots(const ct_soundtrack *soundtrack, int track) {
    return ct_timeline_frames(&ct_soundtrack_track(soundtrack, track)->timeline) + 1;
}

// Fills in the tracks' costs and the stack's. `cycles`, if given, gets for each track the most that each
// frame of its timeline took; the frame after the loop's jump is listed after the last instead.
bool ct_nes_verify(const ct_nes_program *program, const ct_soundtrack *soundtrack, ct_costs *costs,
                   int *const *cycles, ct_diags *diags);

// The same for a program that a game will link: a peak and a start are the most that any placement gives.
bool ct_nes_verify_movable(const ct_nes_program *program, const ct_soundtrack *soundtrack, ct_costs *costs,
                           ct_diags *diags);

// Reports an internal error, and returns false.
bool ct_nes_report_fault(const ct_song *song, int frame, const char *what, ct_diags *diags);

// ---- bound.c ----

// Completes verified costs: what starting takes, and a peak that holds for any effects started at any
// moment, with any volume and mutes, in any region.
bool ct_nes_bound_costs(const ct_nes_image *image, ct_costs *costs, ct_diags *diags);

// ---- game_model.c ----

// Also plays each track alone at 50 Hz, if the driver has every region. No update may pass the peak in
// `costs`. Only raises the stack's cost.
bool ct_nes_verify_in_game(const ct_nes_image *image, ct_costs *costs, ct_diags *diags);

// Plays each song for longer, and shows `watcher` every instruction. `*machine` is set before it sees any.
// Returns the frames that were played, or -1 after an error.
int ct_nes_watch_game(const ct_nes_image *image, ct_watcher watcher, ct_nes_machine **machine,
                      ct_diags *diags);
