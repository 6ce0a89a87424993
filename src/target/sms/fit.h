#pragma once

#include "target/target.h"

bool ct_sms_fit(ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags);
bool ct_gg_fit(ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags);

// Brings one track for the SN76489 to a region's clock and rate, and trims it if it is an effect. Without
// `stereo` it is put in the middle.
void ct_psg_fit_track(ct_song *song, ct_region region, bool stereo, ct_diags *diags);
