// What a game's folder is made from.
#pragma once

#include "build/folder.h"
#include "consoles/sms/image.h"

// ---- calls.c ----

extern const ct_call CT_SMS_CALLS[];
// The bits of `needs` that the image meets.
int ct_sms_call_needs(const ct_sms_image *image);

// With over 256 effects, a number takes 16 bits.
static inline bool ct_sms_has_wide_effects(const ct_sms_image *image) {
    return image->soundtrack->effects->len > 256;
}

// The names that PSGlib's calls know the tracks by, or none without those calls. Free them with g_strfreev.
char **ct_sms_psglib_assets(const ct_sms_image *image);

// ---- dialect.c ----

ct_definer ct_sms_definer(GString *out, ct_dialect dialect);
// The file that holds an area.
char *ct_sms_dialect_file(const char *area);
// Adds a file to the folder for the driver, and one for each bank.
void ct_sms_translate(GArray *folder, const ct_sms_image *image);
