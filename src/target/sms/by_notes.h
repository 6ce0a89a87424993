// The player of drivers/sms/lanes.s, which takes the packer's notes, envelopes and phrases.
#pragma once

#include "target/sms/music.h"

// What a lane's code must be able to do.
typedef struct {
    bool used, ends, rests, relevels, intervals;
    bool levels, pitches; // has envelopes that need a countdown
    bool keeps_level;     // has notes that do not restart it
    int shortest;         // of its durations
    int wait;             // its first countdown
} ct_sms_lane;

typedef struct {
    ct_score score;
    GPtrArray *owned; // the score's parts and steps
    GByteArray *stereos, *cues;
    ct_pack_options options;
    ct_program program;
    ct_sms_lane lanes[CT_SMS_LANES];
} ct_sms_notes;

void ct_sms_write_notes_constants(const ct_sms_volume *volume, GString *out);
void ct_sms_write_notes_data(const ct_sms_volume *volume, GString *out, bool in_bank);
