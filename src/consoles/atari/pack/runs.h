// The first step of packing for the Atari: the timelines as *lanes*, each one channel, and the songs as
// *runs*, the stretches of a lane that are played from start to end.
//
// The two channels keep their own places in a song. So a bass that repeats every bar under a long melody
// stores one bar, and each lane gets its own intro and loop. In a song that branches, a run is a section.
// One of a song's lanes carries its cues.
#pragma once

#include "consoles/atari/plan/listing.h"

// A frame's tone, pitch and volume in one number, which is 0 for silence.
typedef uint16_t ct_tia_sound;

static inline ct_tia_sound ct_tia_sound_of(int tone, int pitch, int volume) {
    return (tone * CT_TIA_PITCHES + pitch) * (CT_TIA_LOUDEST + 1) + volume;
}

static inline int ct_tia_volume(ct_tia_sound sound) {
    return sound % (CT_TIA_LOUDEST + 1);
}

static inline int ct_tia_pitch(ct_tia_sound sound) {
    return sound / (CT_TIA_LOUDEST + 1) % CT_TIA_PITCHES;
}

static inline int ct_tia_tone(ct_tia_sound sound) {
    return sound / (CT_TIA_LOUDEST + 1) / CT_TIA_PITCHES;
}

// One channel of a timeline, with the shortest and earliest loop that it has by itself.
typedef struct {
    const ct_timeline *timeline;
    int channel;
    int start;          // of its loop, or of the silence in which it ends
    int period;         // 0 if it ends
    const GArray *cues; // the song's, if this is the lane that carries them; else NULL
} ct_tia_lane;

ct_tia_lane ct_tia_lane_of(const ct_timeline *timeline, int channel, const GArray *cues);

// These follow the timeline's loop.
const ct_cell *ct_tia_lane_cell(const ct_tia_lane *lane, int elapsed);
ct_tia_sound ct_tia_lane_sound(const ct_tia_lane *lane, int elapsed);
int ct_tia_lane_cue(const ct_tia_lane *lane, int elapsed);

// What follows a run, if not another: the channel's end, or a decision.
enum { CT_TIA_STOP = -1, CT_TIA_JOIN = -2 };

typedef struct {
    ct_tia_lane lane;
    int from, to; // frames, which may go on into a repeat of the timeline's loop
    int next;     // a run, CT_TIA_STOP or CT_TIA_JOIN
} ct_tia_run;

// Where a song or a section starts.
typedef struct {
    int runs[CT_TIA_CHANNELS];
    const ct_song *song; // NULL for the opening that stops, and for the empty one with which flows start
} ct_tia_opening;

typedef struct {
    GArray *runs;
    GArray *openings; // by the song's number, or with flows by node; opening 0 stops
    GArray *entries;  // of int: the node of each entry, through all the songs
    bool branches;    // some song has a flow
    bool uses_all_tones;
    bool has_cues;          // they are asked for
    ct_tia_listing listing; // the share of the flows and the extras
} ct_tia_runs;

// `extras` has CT_WITH_ bits. Clear the runs whether or not this succeeds.
bool ct_tia_runs_init(ct_tia_runs *runs, const ct_soundtrack *soundtrack, int extras, ct_diags *diags);
void ct_tia_runs_clear(ct_tia_runs *runs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_tia_runs, ct_tia_runs_clear)

static inline ct_tia_run *ct_tia_run_at(const ct_tia_runs *runs, int number) {
    return &g_array_index(runs->runs, ct_tia_run, number);
}
