// Refuses what the output cannot hold, and brings the tracks to one region. For ct_target.
#pragma once

#include "target/target.h"

bool md_fit(ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags);
