// Plays a game's calls on the assembled driver and on the plain model, and compares them in every frame.
#pragma once

#include "consoles/sms/image.h"

typedef struct {
    guint32 seed;
    int random_frames; // of calls at random, in each region
} ct_sms_mix_trial;

// What every build gets.
static const ct_sms_mix_trial CT_SMS_USUAL_TRIAL = {1, 1200};

// Does nothing for a build without a mixer or effects. No update may pass the costs' peak, and their stack is
// raised to the most that a call takes.
bool ct_sms_check_mix(const ct_sms_image *image, ct_costs *costs, ct_sms_mix_trial trial, ct_diags *diags);
