// The player of drivers/sms/lanes.s, which takes the packer's notes, envelopes and phrases.
#pragma once

#include "target/sms/lower.h"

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
void ct_sms_write_notes_constants(const ct_sms_volume *volume, GString *out);
void ct_sms_write_notes_data(const ct_sms_volume *volume, GString *out, bool in_bank);
