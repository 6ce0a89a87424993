// Bounds the cycles of a frame in a driver with a mixer. A tick's *load* is what the music costs in it; the
// mixer's worst case comes on top.
#pragma once

#include "consoles/nes/image.h"
#include "consoles/nes/plan/rooms.h"

// ---- mixer_bound.c ----

typedef struct {
    int voices[CT_APU_TONES]; // to play any effect's tick on the voice, or to give it back to the music
    int parked[CT_APU_TONES]; // to serve it when it needs nothing, as the mixer does now and then
    int around;               // those, the lanes of events, and the longest way through the rest of the mixer
    int around_two_ticks;     // the same in a frame that has two, which are each counted as a whole call
} ct_mixer_bound;

// The image must have a mixer.
bool ct_nes_bound_mixer(const ct_nes_image *image, ct_mixer_bound *bound, ct_diags *diags);

// ---- tick_loads.c ----

// The most that a frame of a song can take beyond what was measured, because of what has been played before.
int ct_nes_history_cycles(const ct_song *song);

// A tick at a volume that is not full, in the region where it is slowest.
typedef struct {
    int cycles; // less the writes below
    // The cycles for scaling and writing each voice, which is not done while the mixer serves that voice.
    int writes[CT_APU_TONES];
} ct_tick_load;

typedef struct {
    const ct_nes_image *image;
    ct_mixer_bound mixer;
    GPtrArray *songs; // an array of ct_tick_load for each, with the slots of ct_nes_verify
} ct_tick_loads;

bool ct_nes_measure_loads(ct_tick_loads *loads, const ct_nes_image *image, ct_diags *diags);
void ct_tick_loads_clear(ct_tick_loads *loads);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_tick_loads, ct_tick_loads_clear)

// The bound for a frame that plays the tick in this slot.
int ct_nes_frame_cycles(const ct_tick_loads *loads, int song, int slot);
// The bound for a frame that plays two ticks.
ct_pair_cost ct_nes_pair_cost(const ct_tick_loads *loads);
// The most for any frame of a song, with the rooms that its banks have now.
int ct_nes_slowest_frame(const ct_tick_loads *loads, int song);
