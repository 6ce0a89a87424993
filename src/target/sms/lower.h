// Turns a volume's frames into the packer's score.
#pragma once

#include "target/sms/music.h"

typedef struct {
    ct_score score;
    GPtrArray *owned;           // its parts, steps and ties
    GByteArray *stereos, *cues; // the values that those lanes' events number
} ct_sms_lowered;

void ct_sms_lower(ct_sms_lowered *lowered, const ct_sms_volume *volume);
void ct_sms_lowered_clear(ct_sms_lowered *lowered);
