// Where the effects go.
#pragma once

#include "target/sms/image.h"

// Gives a bank as many of the last effects as it holds. ct_sms_image_new does so where they are sure to need
// it. Call this before the songs are packed.
void ct_sms_bank_effects(ct_sms_image *image);
