// Runs the assembled driver, compares what it plays with the timelines, and counts its cycles.
#pragma once

#include "build/verify.h"
#include "consoles/nes/run/console.h"

// ---- verify.c ----

// A song that ends is run this much longer, to see that it stays silent.
enum { CT_NES_FRAMES_AFTER = 2 };

// How many entries a track has in `cycles` below: one for each slot of a ct_checked_frame.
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

// Resets the verifier's console, and has the host start the track.
bool ct_nes_verify_power_on(ct_verifier *v, bool is_movable);

// ---- bound.c ----

// Completes verified costs: what starting takes, and a peak that holds for any effects started at any
// moment, with any volume and mutes, in any region.
bool ct_nes_bound_costs(const ct_nes_image *image, ct_costs *costs, ct_diags *diags);

// ---- game_model.c ----

// The mix check. It also plays each track alone at 50 Hz, if the driver has every region. No update may pass
// the peak in `costs`. Only raises the stack's cost.
bool ct_nes_verify_in_game(const ct_nes_image *image, ct_costs *costs, ct_diags *diags);

// Plays each song for longer, and shows `watcher` every instruction. `*machine` is set before it sees any.
// Returns the frames that were played, or -1 after an error.
int ct_nes_watch_game(const ct_nes_image *image, ct_watcher watcher, ct_nes_machine **machine,
                      ct_diags *diags);
