// Plays tracks on the built driver, compares what the chips are given with the timelines, and counts cycles.
//
// A track is played through its intro and twice through its loop, since the driver may come to the second
// pass in another state. A song that branches is taken down every way of its flow (flow_walk.c). In each
// frame the driver is updated, and the listener of each chip says whether it sounds as the timeline does.
//
// A simple console fills in only `machine` and `diags`. One that checks or measures more replaces a step by a
// function of its own, which usually calls the plain step.
#pragma once

#include "build/machine.h"
#include "chips/listener.h"

// One frame of a verification.
typedef struct {
    int frame; // of the timeline
    // For tables of costs: the frame again, except that a loop's first frame has a slot of its own, after the
    // timeline's last, for when the song has jumped back to it.
    int slot;
    bool counts;  // towards the mean
    bool repeats; // the loop has jumped back
    bool is_over; // the song has already fallen silent
} ct_checked_frame;

// What has been measured of a track so far.
typedef struct {
    ct_song_costs costs;
    int64_t total_cycles, counted_frames;
    int stack_bytes;
} ct_tally;

typedef struct {
    const ct_chip *chip;
    int first_voice;
    void *state;
} ct_listener;

// Functions that return a bool return false after an error.
typedef struct ct_verifier ct_verifier;

struct ct_verifier {
    // ---- Set by the console ----

    ct_machine *machine;
    ct_diags *diags;
    void *context;
    int frames_after;      // to go on for, after the end or the loop's second pass
    bool counts_loop_once; // in the mean, and not twice
    bool rounds_mean_down;
    bool tries_seed_zero; // in place of seed 1, for a driver that takes the same way with it, but more slowly
    // Each track gets a copy of the verifier and a machine of its own, on any core. So the functions below
    // may change only what is the track's in `context`.
    bool runs_in_parallel;
    size_t own_bytes; // of state that the console wants saved and restored along with the machine's

    bool (*check_track)(ct_verifier *v); // usually ct_verify_reset, CT_CALL_INIT and ct_verify_track
    bool (*start)(ct_verifier *v);       // usually ct_verify_start
    bool (*check_frame)(ct_verifier *v); // usually ct_verify_frame
    // May change a frame's wanted cells before they are compared, as when an effect is on other channels.
    void (*revise)(ct_verifier *v, ct_cell *wanted, const ct_cell *heard);

    // ---- Kept by the verifier ----

    int track;
    const ct_song *song;
    ct_joins joins;
    ct_checked_frame at;
    ct_call_result update; // the last one
    ct_tally tally;

    // One block, so that it is saved by copying: the console's `own_bytes`, and then the listeners.
    void *state;
    size_t state_bytes;
    ct_listener listeners[CT_MAX_CHIPS];
    int listener_count;
};

// Checks the tracks from `from` up to `to`. Puts their costs in `costs`, unless that is NULL, and raises its
// stack to theirs.
bool ct_verify_tracks(ct_verifier *v, int from, int to, ct_costs *costs);

// ---- The steps, from the largest down ----

// Resets the machine for the track, and gives each of the track's chips a new listener.
void ct_verify_reset(ct_verifier *v);
// Starts the track, and plays it through or walks its flow.
bool ct_verify_track(ct_verifier *v);
bool ct_verify_start(ct_verifier *v);
// Plays a track that has been started and does not branch.
bool ct_verify_play_through(ct_verifier *v);
// Sets `at`, and calls `check_frame`.
bool ct_verify_step(ct_verifier *v, ct_checked_frame at);
// The next two in turn.
bool ct_verify_frame(ct_verifier *v);
// Updates the driver, and adds the cycles to the tally.
bool ct_verify_update(ct_verifier *v);
// Ends the listeners' frame, and compares their cells with the timeline's.
bool ct_verify_sound(ct_verifier *v);
bool ct_verify_call(ct_verifier *v, ct_routine routine, int first, int second);

// These take the result of a call that the console has made itself. The second is for one that starts a
// track.
bool ct_verify_note(ct_verifier *v, ct_call_result result);
bool ct_verify_note_start(ct_verifier *v, ct_call_result result);

// Reports an internal error at the present frame.
bool ct_verify_fail(const ct_verifier *v, const char *problem);
// Says how a voice differs from what is wanted. The caller frees it.
char *ct_describe_difference(const ct_chip *chip, int voice, ct_cell wanted, ct_cell heard);
