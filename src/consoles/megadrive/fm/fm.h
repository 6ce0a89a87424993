// The FM side of a Mega Drive soundtrack: its songs for the YM2612, and the FM parts of its effects.
#pragma once

#include "build/target.h"
#include "consoles/megadrive/fm/tokens.h"

// One channel of an effect.
typedef struct {
    int lane;      // that it was written for
    bool is_fixed; // it can play on no other, as it needs FM 3's mode or the DAC
} md_fm_part;

typedef struct {
    md_score score;
    md_packed packed;
    // Of a song: the lanes that effects take, from the one that it would miss least. Never the DAC's.
    int order[MD_FM_LANES - 1];
    // Of an effect: those that are fixed, and then the others from the loudest down.
    md_fm_part parts[MD_FM_LANES];
    int part_count;
} md_fm_track;

typedef struct {
    md_patches patches;
    GArray *drums;        // of md_drum
    md_fm_track **tracks; // by the soundtrack's number; NULL for one that has nothing on FM
    int track_count;
    // What the driver is cut to fit.
    int lanes;       // a bit for each that a song uses
    int most_writes; // that the FM lanes make in a tick
    bool has_effects, has_flow;
} md_fm;

// The order of lanes before any FM song has played.
extern const int MD_USUAL_ORDER[MD_FM_LANES - 1];

// The most that one tick puts in the driver's buffer, or anything that the mixer does to a channel.
static inline int md_fm_tick_bytes(const md_fm *fm) {
    enum { MIXER_WRITES = 48 };
    return 2 * (fm->most_writes + MIXER_WRITES);
}

// ---- tracks.c ----

// Brings a song or an effect with the YM2612 to a rate that the driver plays.
void md_fit_fm_track(ct_song *track, const ct_soundtrack *soundtrack, const ct_build_options *options,
                     ct_diags *diags);
// Packs every track. Returns NULL if none has anything on FM, unless the player is needed all the same.
md_fm *md_fm_new(const ct_soundtrack *soundtrack, ct_goal goal, bool is_needed);
void md_fm_free(md_fm *fm);

// ---- data.c ----

// These append to the driver's data, and return the offset of the track's header. A song with a flow also
// appends its entries to `entries`.
uint32_t md_write_fm_song(GByteArray *out, const md_fm *fm, int song, GByteArray *entries);
uint32_t md_write_fm_effect(GByteArray *out, const md_fm_track *effect);
