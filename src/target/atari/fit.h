// Brings the tracks to one region and frame rate, and gives the advice that the chip needs.
#pragma once

#include "target/target.h"

bool ct_tia_fit(ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags);
