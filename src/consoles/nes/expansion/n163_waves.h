// Finds places for the N163's waves in its memory. The driver loads a wave when a voice needs it and it is
// not there, so all that matters is that waves which can sound together do not overwrite each other.
#pragma once

#include "chips/n163/n163.h"

typedef struct {
    int patch;
    int start, bytes; // in the memory, which has two samples to a byte
} ct_n163_place;

typedef struct {
    GArray *places;   // of ct_n163_place; a wave may have several
    GPtrArray *used;  // by track: for each frame and voice, a uint16_t index of its place
    int shared_bytes; // from the start of the memory; the rest is kept for effects
    bool is_resident; // no place overwrites another
} ct_n163_waves;

// `room` is in bytes. Clear the waves whether or not this succeeds.
bool ct_n163_place_waves(ct_n163_waves *waves, const ct_soundtrack *soundtrack, int room, ct_diags *diags);
void ct_n163_waves_clear(ct_n163_waves *waves);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_n163_waves, ct_n163_waves_clear)

// One of a wave's bytes, as the memory has it.
uint8_t ct_n163_wave_byte(const ct_soundtrack *soundtrack, int patch, int index);

// When a song's waves are loaded ahead of the voices that need them.
typedef struct {
    GArray *at_start; // of int: the rows that ct_play loads
    int *by_frame;    // 1 + the row to load, or 0
} ct_n163_preloads;

// `rows` has, for each frame and voice, the row of the driver's tables that sounds, or -1. `places` is by
// row. The caller frees both fields.
ct_n163_preloads ct_n163_plan_preloads(const ct_timeline *timeline, const int *rows,
                                       const ct_n163_place *places, int shared_bytes);

static inline bool ct_n163_overlap(ct_n163_place a, ct_n163_place b) {
    return MAX(a.start, b.start) < MIN(a.start + a.bytes, b.start + b.bytes);
}
