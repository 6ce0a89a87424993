// A build's only track as a VGM.
#pragma once

#include "build/take.h"

// Returns NULL on failure. A song that branches is logged for as long as the options say, without a loop.
GBytes *ct_make_log(const ct_target *target, const ct_build *build, const ct_soundtrack *soundtrack,
                    const ct_take_options *options, bool zipped, ct_diags *diags);
