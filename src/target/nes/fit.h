// Prepares imported songs and effects for the console that they are built for.
#pragma once

#include "target/target.h"

bool ct_nes_fit(ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags);

// The period that sounds nearest to `period` on a clock `ratio` times as fast. It may not fit the chip.
int ct_nes_nearest_period(int period, double ratio);
