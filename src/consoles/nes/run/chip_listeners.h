// Listens to a driver's expansion chips while a game makes calls, and says whether a voice sounds like a
// cell. That is a looser rule than a chip's own, which is for a track that plays alone: it leaves out
// restarts and other events, and allows for the music's volume and for a console of another region.
#pragma once

#include "consoles/nes/expansion/expansion.h"

enum { CT_NES_LISTENER_BYTES = 512 };

// It is plain bytes, so it is saved by copying.
typedef struct {
    const ct_nes_expansion *expansion;
    struct {
        _Alignas(max_align_t) uint8_t state[CT_NES_LISTENER_BYTES];
        ct_cell heard[CT_NES_MAX_KIND_VOICES]; // in the last frame
    } chips[CT_EXPANSION_CHIPS];
} ct_nes_listeners;

void ct_nes_listeners_init(ct_nes_listeners *listeners, const ct_nes_expansion *expansion);
// Ignores a write to any other chip.
void ct_nes_listeners_write(ct_nes_listeners *listeners, int address, uint8_t value);
void ct_nes_listeners_end_frame(ct_nes_listeners *listeners);

// What an expansion lane's voice has in the last frame, and in a frame of a track, which may be NULL.
ct_cell ct_nes_heard_cell(const ct_nes_listeners *listeners, int lane);
ct_cell ct_nes_lane_cell(const ct_nes_expansion *expansion, int lane, const ct_song *track, int frame);

typedef struct {
    ct_cell cell;
    int volume; // from 1 to 15
    ct_region region;
    bool has_own_patch; // nobody else has what the chip's channels share
} ct_nes_wanted_sound;

bool ct_nes_lane_sounds_like(const ct_nes_listeners *listeners, int lane, ct_nes_wanted_sound wanted);
