// The most that a frame can take at each tick of the music, in a driver with a mixer.
#pragma once

#include "target/nes/mixer_bound.h"
#include "target/nes/rooms.h"

// The most that a frame of a song can take beyond what was measured, because of what has been played before.
int ct_nes_history_cycles(const ct_song *song);

// A tick at a volume that is not full, in the region where it is slowest.
typedef struct {
    int cycles;               // less the writes below
    int writes[CT_NES_TONES]; // of scaling and writing each voice, which is not done while the mixer serves
                              // that
} ct_tick_load;

typedef struct {
    const ct_nes_image *image;
    ct_mixer_bound mixer;
    GPtrArray *songs; // an array of ct_tick_load for each, with the slots of ct_nes_verify
} ct_tick_loads;

bool ct_nes_measure_loads(ct_tick_loads *loads, const ct_nes_image *image, ct_diags *diags);
void ct_tick_loads_clear(ct_tick_loads *loads);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_tick_loads, ct_tick_loads_clear)

// For a frame that plays the tick in this slot.
int ct_nes_frame_cycles(const ct_tick_loads *loads, int song, int slot);
// For one that plays two ticks.
ct_pair_cost ct_nes_pair_cost(const ct_tick_loads *loads);
// The most for any frame of a song, with the rooms that its volumes have now.
int ct_nes_slowest_frame(const ct_tick_loads *loads, int song);
