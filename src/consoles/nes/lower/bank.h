// A bank is one player, cut to fit, with the data that it plays (build/banks.h). The songs have just one,
// which is always mapped, unless they are too large for that. The effects have their own, in which each voice
// of each effect is a part.
#pragma once

#include "build/banks.h"
#include "consoles/nes/lower/lower.h"
#include "pack/pack.h"

// ---- bank.c ----

// A song or an effect, with what the driver must do in each of its frames.
typedef struct {
    const ct_song *song;
    ct_joins joins;
    ct_step *steps[CT_APU_VOICES]; // the DPCM's are made for each bank, which numbers its own events
} ct_lowered_song;

// Whether no other part follows the span, unless the song loops to an earlier one.
static inline bool ct_span_is_last(const ct_song *song, ct_span span) {
    return !song->flow && span.to == ct_streamed_frames(song);
}

typedef struct {
    // What it has to play.
    GArray *spans;       // of ct_span, one for each part
    GArray *dpcm_events; // of ct_cell: the distinct ones, sorted as bank.c says
    GByteArray *cues;    // the distinct values, in the order of their events
    bool of_effects, has_flow, has_joins, has_all_regions;
    bool uses_dpcm, uses_clocks;
    int actions;             // 0 if there are none, or 1 + the highest kind
    bool sounds_at_volume_0; // as a voice can whose hardware envelope or counter is on
    ct_pack_input input;
    ct_part *parts;   // the input's
    GPtrArray *owned; // the memory of the parts and of their steps

    // The player and the data that packing.c has chosen.
    bool unrolled;       // each voice has its own code for its countdowns and its level
    bool may_own_starts; // there is space for the next field's code
    int own_starts;      // a bit for each voice that has its own code to start a note
    int own_pitches;     // a bit for each that has its own to step its pitch envelope
    bool quick;          // the player has a table in place of shifts
    int code_bound;      // on its bytes, whatever its voices share
    ct_pack_options options;
    ct_program program;
    int record_bytes;  // if not 0, the effects are played from records, and not from `program`
    bool records_jump; // some list of records has a jump
    GPtrArray *rooms;  // see rooms.h: a GArray of ticks for each part; or NULL
} ct_nes_bank;

ct_nes_bank *ct_nes_bank_new(const ct_lowered_song *songs, const ct_span *spans, int count, bool with_cues);
void ct_nes_bank_free(void *bank);

// The driver plays the voices from the noise down, and the first lane is the one that ends a part.
static inline int ct_nes_voice_of_lane(int lane) {
    return CT_NOISE - lane;
}

// The lanes of the tone voices and the DPCM. Those of the frame counter and the cues follow them.
static inline int ct_nes_bank_channel_lanes(const ct_nes_bank *bank) {
    return bank->uses_dpcm ? CT_APU_CHANNELS : CT_APU_TONES;
}

// The number that the driver knows a lane by. Its variables are CT_NES_LANE_BYTES times that far in.
int ct_nes_bank_driver_lane(const ct_nes_bank *bank, int lane);
// The lane of a voice that the bank uses.
int ct_nes_bank_lane_of_voice(const ct_nes_bank *bank, int voice);
bool ct_nes_bank_loops_samples(const ct_nes_bank *bank);
// The DPCM events that have any of `flags`.
int ct_nes_bank_count_events(const ct_nes_bank *bank, int flags);

// ---- clocks.c ----

// Lowers the frame counter's voice, once the tone voices have been. Returns the rule that it has chosen.
ct_clock_rule ct_nes_lower_clocks(ct_lowered_song *tracks, int count);
