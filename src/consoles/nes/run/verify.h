// Runs the assembled driver, compares what it plays with the timelines, and counts its cycles.
#pragma once

#include "build/verify.h"
#include "consoles/nes/plan/light_ticks.h"
#include "consoles/nes/run/console.h"

// ---- verify.c ----

// A song that ends is run this much longer, to see that it stays silent.
enum { CT_NES_FRAMES_AFTER = 2 };

// How many entries a track has in `cycles` below: one for each slot of a ct_checked_frame.
static inline int ct_nes_count_slots(const ct_soundtrack *soundtrack, int track) {
    return ct_timeline_frames(&ct_soundtrack_track(soundtrack, track)->timeline) + 1;
}

// Fills in the tracks' costs and the stack's. `cycles`, if given, gets for each track the most that each
// frame of its timeline took; the frame after the loop's jump is listed after the last instead. Those are for
// the program where it lies now. Without `cycles`, a movable program's peaks and starts are the most that any
// placement gives.
bool ct_nes_verify(const ct_nes_program *program, const ct_soundtrack *soundtrack, ct_costs *costs,
                   int *const *cycles, ct_diags *diags);

// Resets the verifier's console, and has the host start the track.
bool ct_nes_verify_power_on(ct_verifier *v);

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

// Bounds the cycles of a frame in a driver with a mixer. A tick's *load* is what the music costs in it; the
// mixer's worst case comes on top.

// ---- mixer_bound.c ----

typedef struct {
    // To serve a voice when it needs nothing, as the mixer does now and then, less what `around` has for it.
    int parked[CT_APU_TONES];
    // To play any effect's tick on each lane, or give that back to the music; and the longest way through the
    // rest of the mixer.
    int around;
    int around_two_ticks; // the same in a frame that has two, which are each counted as a whole call
} ct_mixer_bound;

// The most that a group of expansion voices takes to load a wave or a patch for one of them; or 0.
int ct_nes_load_cycles(const ct_nes_image *image, int group);

// The image must have a mixer.
bool ct_nes_bound_mixer(const ct_nes_image *image, ct_mixer_bound *bound, ct_diags *diags);

// ---- tick_loads.c ----

// The most that a frame of a song can take beyond what was measured, because of what has been played before.
int ct_nes_history_cycles(const ct_nes_image *image, const ct_song *song);

// A tick at a volume that is not full, in the region where it is slowest.
typedef struct {
    int cycles; // less the writes below
    // The cycles for scaling and writing each voice, which is not done while the mixer serves that voice.
    int writes[CT_APU_TONES];
} ct_tick_load;

struct ct_tick_loads {
    const ct_nes_image *image;
    ct_mixer_bound mixer;
    int *history_cycles; // by song
    GPtrArray *songs;    // an array of ct_tick_load for each, with the slots of ct_nes_verify
};

bool ct_nes_measure_loads(ct_tick_loads *loads, const ct_nes_image *image, ct_diags *diags);
void ct_tick_loads_clear(ct_tick_loads *loads);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_tick_loads, ct_tick_loads_clear)

// The bound for a frame that plays the tick in this slot.
int ct_nes_frame_cycles(const ct_tick_loads *loads, int song, int slot);
// The bound for a frame that plays this tick of the part and the next.
int ct_nes_pair_cycles(const ct_tick_loads *loads, const ct_nes_bank *bank, int part, int tick);
// The most for any frame of a song, with the light ticks that its banks have now.
int ct_nes_slowest_frame(const ct_tick_loads *loads, int song);
// The same at double speed, where any ticks may share a frame. The code that counts them is left out.
int ct_nes_slowest_frame_at_any_tempo(const ct_tick_loads *loads, int song);
