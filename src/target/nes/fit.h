// Prepares imported songs and effects for the console that they are built for.
#pragma once

#include "target/target.h"

bool ct_nes_fit(ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags);
