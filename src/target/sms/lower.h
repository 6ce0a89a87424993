// Turns frames of a timeline into the packer's steps.
#pragma once

#include "target/sms/music.h"

// The caller frees these. The events' values are added to `values` as they are met.
ct_step *ct_sms_lower_channel(const ct_sms_music *music, ct_sms_span span, int voice);
ct_step *ct_sms_lower_stereo(const ct_sms_music *music, ct_sms_span span, GByteArray *values);
ct_step *ct_sms_lower_cues(const ct_sms_music *music, ct_sms_span span, GByteArray *values);
