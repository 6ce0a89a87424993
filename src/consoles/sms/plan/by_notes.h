// The player of notes, drivers/sms/lanes.s. Like the NES's, it has a stream for each lane, of the packer's
// notes, envelopes and phrases.
#pragma once

#include "consoles/sms/music.h"

// ---- lower.c ----

typedef struct {
    ct_pack_input input;
    GPtrArray *owned;           // its parts, steps and ties
    GByteArray *stereos, *cues; // the values that those lanes' events number
} ct_sms_lowered;

void ct_sms_lower(ct_sms_lowered *lowered, const ct_sms_bank *bank);
void ct_sms_lowered_clear(ct_sms_lowered *lowered);

// ---- scale.c ----

// Replaces the input's scale, and moves its steps' notes, which must be writable, to the new one.
void ct_sms_use_played_periods(ct_pack_input *input);

// ---- envelopes.c ----

GByteArray *ct_sms_encode_pool(const ct_pool *pool, ct_aspect aspect, const ct_format *format);

// ---- by_notes.c ----

// What a lane's code must be able to do.
typedef struct {
    bool used, ends, rests, relevels, intervals;
    bool levels, pitches; // has envelopes that need a countdown
    bool level_loops;
    bool keeps_level; // has notes that do not restart it
    int shortest;     // of its durations
} ct_sms_lane;

typedef struct {
    ct_sms_lowered lowered;
    ct_pack_options options;
    ct_program program;
    ct_sms_lane lanes[CT_SMS_LANES];
} ct_sms_notes;

// notes_source.c
void ct_sms_write_notes_constants(const ct_sms_bank *bank, GString *out);
void ct_sms_write_notes_data(const ct_sms_bank *bank, GString *out, bool in_bank);
