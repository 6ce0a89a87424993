// Finds the build that suits the goal. Each player of music is packed, assembled, verified and has its peaks
// flattened, and the best is kept.
#pragma once

#include "target/sms/image.h"

// Sets the build's costs, and its program to a ct_sms_image. It must be cleared even after an error.
bool ct_sms_search(ct_build *build, const ct_soundtrack *soundtrack, const ct_build_options *options,
                   bool is_game_gear, ct_diags *diags);
