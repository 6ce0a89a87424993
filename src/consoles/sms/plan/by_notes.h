// The player of notes, drivers/sms/lanes.s. Like the NES's, it has a stream for each lane, of the packer's
// notes, envelopes and phrases.
#pragma once

#include "consoles/sms/music.h"

// What a lane's code must be able to do.
typedef struct {
    bool used, ends, rests, relevels, intervals;
    bool levels, pitches; // has envelopes that need a countdown
    bool level_loops;
    bool keeps_level; // has notes that do not restart it
    int shortest;     // of its durations
} ct_sms_lane;

typedef struct {
    ct_pack_input input;
    GPtrArray *owned;           // its parts, steps and ties
    GByteArray *stereos, *cues; // the values that those lanes' events number
    ct_pack_options options;
    ct_program program;
    ct_sms_lane lanes[CT_SMS_LANES];
} ct_sms_notes;

// lower/lower.c. Fills in the first four fields.
void ct_sms_lower(ct_sms_notes *notes, const ct_sms_bank *bank);

// emit/notes_source.c
void ct_sms_write_notes_constants(const ct_sms_bank *bank, GString *out);
void ct_sms_write_notes_data(const ct_sms_bank *bank, GString *out, bool in_bank);
