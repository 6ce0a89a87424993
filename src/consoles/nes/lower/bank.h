// A volume is one player, cut to fit, with the data that it plays. The songs have one unless they are in
// banks; a song that is too large for one is then a chain of parts. The effects have their own, in which
// each voice of each effect is a part.
#pragma once

#include "consoles/nes/lower/lower.h"
#include "pack/pack.h"

// ---- bank.c ----

// The most that the driver counts of a part which another may follow.
enum { CT_NES_MAX_PART_TICKS = 0xFF00 };

typedef struct {
    const ct_song *song;
    ct_joins joins;
    ct_step *steps[CT_APU_VOICES]; // the DPCM's are made for each volume, which numbers its own events
} ct_lowered_song;

typedef struct {
    int track;
    int from, to; // frames
    int voice;    // for an effect
} ct_span;

// No other part follows it, unless the song loops to an earlier one.
static inline bool ct_span_is_last(const ct_song *song, ct_span span) {
    return !song->flow && span.to == ct_nes_streamed_frames(&song->timeline);
}

typedef struct {
    GArray *spans;       // of ct_span, one for each part
    GArray *dpcm_events; // of ct_cell: those that start a sample, then stop one, then change its rate, then
                         // only load
    GByteArray *cues;    // the values, in the order of their events
    bool of_effects, has_flow, has_joins, has_all_regions;
    bool uses_dpcm, uses_clocks;
    int actions;             // 0 if there are none, or 1 + the highest kind
    int record_bytes;        // if not 0, the effects are played from records, and not from `program`
    bool records_jump;       // some of those do
    bool unrolled;           // the driver has code of its own for each voice's countdowns and level
    bool may_own_starts;     // a small bank has no room for them
    int own_starts;          // a bit for each voice that also has its own code to start a note
    int own_pitches;         // and to step its pitch envelope
    bool quick;              // and it has a table in place of shifts
    bool sounds_at_volume_0; // as hardware envelopes and counters can
    ct_pack_input input;
    ct_part *parts;   // the score's
    GPtrArray *owned; // the score's parts and event steps
    ct_pack_options options;
    ct_program program;
    int code_room;    // no less than the player's code takes, whatever its voices share
    GPtrArray *rooms; // see rooms.h: a GArray of ticks for each part; or NULL
} ct_nes_bank;

ct_nes_bank *ct_nes_bank_new(const ct_lowered_song *songs, const ct_span *spans, int count, bool with_cues);
void ct_nes_bank_free(void *volume);

// The driver plays the voices from the noise down, and the first lane is the one that ends a part.
static inline int ct_nes_voice_of_lane(int lane) {
    return CT_NOISE - lane;
}

// The lane's X in the driver.
static inline int ct_nes_bank_lane_offset(const ct_nes_bank *volume, int lane) {
    if (lane < CT_APU_TONES)
        return 4 * ct_nes_voice_of_lane(lane);
    // The mixer has a lane for the samples whether or not an effect has any.
    return 4 * (lane + (volume->of_effects && !volume->uses_dpcm));
}

// The lane of a voice that the volume uses.
int ct_nes_bank_lane_of_voice(const ct_nes_bank *volume, int voice);
bool ct_nes_bank_loops_samples(const ct_nes_bank *volume);
// The DPCM events that have any of `flags`.
int ct_nes_bank_count_events(const ct_nes_bank *volume, int flags);

// ---- clocks.c ----

// Of tracks whose tone voices have been lowered: chooses the rule that leaves the lanes least to do, and
// gives each a step for every frame whose pitch is the clocks that remain.
ct_clock_rule ct_nes_lower_clocks(ct_lowered_song *tracks, int count);

// ---- cut_point.c ----

// The first frame of the later part: within `shift` of `wanted`, all of which must lie inside the song.
int ct_nes_quietest_cut(const ct_lowered_song *song, int wanted, int shift);
