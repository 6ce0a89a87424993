// A bank is one player, cut to fit, with the data that it plays (build/banks.h). The songs have just one,
// which is always mapped, unless they are too large for that. The effects have their own, in which each voice
// of each effect is a part.
#pragma once

#include "build/banks.h"
#include "consoles/nes/expansion/expansion.h"
#include "consoles/nes/lower/lower.h"
#include "pack/pack.h"

// ---- bank.c ----

// A song or an effect, with what the driver must do in each of its frames.
typedef struct {
    const ct_song *song;
    ct_joins joins;
    const ct_nes_expansion *expansion;
    // By voice: the 2A03's, and then one for each expansion lane, whose steps belong to that lane. The DPCM's
    // are made for each bank, which numbers its own events.
    ct_step *steps[CT_APU_VOICES + CT_NES_MAX_EXPANSION_LANES];
    bool has_cues, has_speeds; // the driver is to be told of them
    int most_clocks;           // in any of the frame counter's steps
} ct_lowered_song;

// The frames for which an effect has one of those voices, as ct_nes_effect_voice_frames tells them.
int ct_nes_effect_frames(const ct_lowered_song *tracks, int track, int voice);

// Whether no other part follows the span, unless the song loops to an earlier one.
static inline bool ct_span_is_last(const ct_song *song, ct_span span) {
    return !song->flow && span.to == ct_streamed_frames(song);
}

// The ticks that an effect skips at 50 Hz.
typedef struct {
    int ticks;      // in all. A short loop is written out several times, as one pass has too few to skip from
    int loop_start; // -1 if the effect ends
    int pass_ticks; // of one pass through the loop, or 0
    bool *skipped;  // by tick
} ct_skips;

typedef struct {
    // What it has to play.
    const ct_nes_expansion *expansion;
    int tones;     // the lanes of the voices with envelopes: the 2A03's four, and then the expansion chips'
    GArray *spans; // of ct_span, one for each part
    GArray *dpcm_events; // of ct_cell: the distinct ones, sorted as bank.c says
    // The distinct events of the lane of cues. Each has a cue and a new speed (speeds.h), of which one may be
    // 0.
    GByteArray *cues, *speeds;
    bool uses_speeds;
    bool of_effects, has_flow, has_joins, has_all_regions;
    bool uses_dpcm, loops_samples, uses_clocks;
    int actions;                 // 0 if there are none, or 1 + the highest kind
    uint64_t sounds_at_volume_0; // a bit for each lane that does, as one can whose hardware envelope is on
    ct_pack_input input;
    ct_part *parts;   // the input's
    GPtrArray *owned; // what ct_nes_bank_allocate has returned

    // The player and the data that packing.c has chosen.
    bool unrolled;       // each voice has its own code for its countdowns and its level
    bool may_own_starts; // there is space for the next field's code
    int own_starts;      // a bit for each voice that has its own code to start a note
    int own_pitches;     // a bit for each that has its own to step its pitch envelope
    bool quick;          // the player has a table in place of shifts
    int code_bound;      // on its bytes, whatever its voices share
    ct_format format;
    ct_pack_options options;
    ct_program program;
    int record_bytes;       // if not 0, the effects are played from records, and not from `program`
    bool records_jump;      // some list of records has a jump
    ct_skips *skips;        // by track; only the effects have them
    GPtrArray *light_ticks; // see light_ticks.h: a GArray of ticks for each part; or NULL
} ct_nes_bank;

ct_nes_bank *ct_nes_bank_new(const ct_lowered_song *songs, const ct_span *spans, int count);
void ct_nes_bank_free(void *bank);
// Returns zeros that are freed with the bank.
void *ct_nes_bank_allocate(const ct_nes_bank *bank, size_t bytes);

// For a lane of a tone voice. The driver plays the 2A03's from the noise down, and the first lane is the one
// that ends a part.
static inline int ct_nes_voice_of_lane(int lane) {
    return lane < CT_APU_TONES ? CT_NOISE - lane : CT_APU_VOICES + lane - CT_APU_TONES;
}

// NULL unless the lane is an expansion voice's.
static inline const ct_nes_group *ct_nes_bank_group(const ct_nes_bank *bank, int lane) {
    return lane >= CT_APU_TONES && lane < bank->tones ? bank->expansion->lanes[lane - CT_APU_TONES].group
                                                      : NULL;
}

// A bit for each lane that may share its code with this one.
static inline uint64_t ct_nes_bank_code_bits(const ct_nes_bank *bank, int lane) {
    const ct_nes_group *group = ct_nes_bank_group(bank, lane);
    return group ? (((uint64_t)1 << group->count) - 1) << (CT_APU_TONES + group->first)
                 : (1 << CT_APU_TONES) - 1;
}

// The lanes of the tone voices and the DPCM. Those of the frame counter and the cues follow them.
static inline int ct_nes_bank_channel_lanes(const ct_nes_bank *bank) {
    return bank->uses_dpcm ? bank->tones + 1 : bank->tones;
}

// The number that the driver knows a lane by. Its variables are CT_NES_LANE_BYTES times that far in.
int ct_nes_bank_driver_lane(const ct_nes_bank *bank, int lane);
// The lane of a voice that the bank uses.
int ct_nes_bank_lane_of_voice(const ct_nes_bank *bank, int voice);
// The number of one of the bank's DPCM events.
int ct_nes_bank_event_number(const ct_nes_bank *bank, const ct_cell *event);
// The DPCM events that have any of `flags`.
int ct_nes_bank_count_events(const ct_nes_bank *bank, int flags);

// ---- clocks.c ----

// Lowers the frame counter's voice, once the tone voices have been. Returns the rule that it has chosen.
ct_clock_rule ct_nes_lower_clocks(ct_lowered_song *tracks, int count);

// ---- skips.c ----

// Skips nothing unless the bank is for every region.
void ct_nes_choose_skips(ct_nes_bank *effects, int tracks);

// The frame of the effect's timeline that a tick plays.
static inline int ct_skips_frame(const ct_skips *skips, int tick) {
    if (skips->loop_start < 0 || tick < skips->loop_start)
        return tick;
    return skips->loop_start + (tick - skips->loop_start) % skips->pass_ticks;
}

// ---- samples.c ----

// The chip needs each DPCM sample to start on a multiple of 64 bytes.

enum { CT_DPCM_BASE = 0xC000, CT_DPCM_ALIGN = 64 };

typedef struct {
    GByteArray *bytes;
    int *offsets; // by sample number
} ct_sample_layout;

// With `bank_bytes`, no sample crosses from one bank into the next; 0 is for one flat block.
void ct_lay_out_samples(ct_sample_layout *layout, const GPtrArray *samples, int bank_bytes);
void ct_sample_layout_clear(ct_sample_layout *layout);

// Appends zeros, if there are fewer than `size` bytes.
void ct_pad_bytes(GByteArray *bytes, size_t size);

static inline int ct_nes_round_up(int value, int unit) {
    return (value + unit - 1) / unit * unit;
}
