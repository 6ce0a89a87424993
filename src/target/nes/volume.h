// A volume is one driver, cut to fit, with the data that it plays. A soundtrack has one unless it is too
// large to be seen at once; a song that is too large by itself is then a chain of parts.
#pragma once

#include "pack/pack.h"
#include "target/nes/cc65.h"
#include "target/nes/lower.h"

enum { CT_NES_ENDS_SONG, CT_NES_ENDS_PART };

extern const ct_format ct_nes_format;

typedef struct {
    const ct_song *song;
    ct_step *steps[CT_NES_VOICES]; // the DPCM's are made for each volume, which numbers its own events
} ct_lowered_song;

typedef struct {
    int song;
    int from, to; // frames
} ct_span;

typedef struct {
    GArray *spans;       // of ct_span, one for each part
    GArray *dpcm_events; // of ct_cell: those that start a sample, then stop one, then only load
    bool uses_dpcm, uses_clocks;
    bool unrolled;           // the driver has code of its own for each voice
    bool sounds_at_volume_0; // as hardware envelopes and counters can
    ct_score score;
    GPtrArray *owned; // the score's parts and event steps
    ct_pack_options options;
    ct_program program;
    ct_linked linked;
} ct_volume;

ct_volume *ct_volume_new(const ct_lowered_song *songs, const ct_span *spans, int count);
void ct_volume_free(void *volume);

// Returns false if the driver and data need more than `room` bytes, or more codes than there are.
bool ct_volume_pack(ct_volume *volume, ct_goal goal, int room, ct_progress progress);
// No less than what the volume assembles to.
int ct_volume_bytes(const ct_volume *volume);

// `cycles` has each song's measured costs (verify.h). Returns true if the volume has changed.
bool ct_volume_flatten_peaks(ct_volume *volume, int *const *cycles, int budget);

// The driver plays the voices from the noise down, and the first lane is the one that ends a part.
static inline int ct_nes_voice_of_lane(int lane) {
    return CT_NOISE - lane;
}

// How many entries of the call stack the lane needs.
int ct_volume_lane_depth(const ct_volume *volume, int lane);
// The DPCM events that have any of `flags`.
int ct_volume_count_events(const ct_volume *volume, int flags);
