// Chooses the one region and rate that a build is for.
#pragma once

#include "build/target.h"

// Sets the soundtrack's region and rate, and leaves it to the console to refit the tracks that differ. With
// `--region all` they are NTSC's. Returns false if the tracks disagree and the options do not decide.
bool ct_choose_timing(ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags);
