// The routines that a game calls.
#pragma once

#include "target/folder.h"
#include "target/sms/image.h"

const ct_call *ct_sms_calls(void);
int ct_sms_call_features(const ct_sms_image *image);

// With over 256 effects, a number takes 16 bits.
static inline bool ct_sms_has_wide_effects(const ct_sms_image *image) {
    return image->soundtrack->effects->len > 256;
}

// The names that PSGlib's calls know the tracks by, or none without those calls. Free them with g_strfreev.
char **ct_sms_psglib_assets(const ct_sms_image *image);
