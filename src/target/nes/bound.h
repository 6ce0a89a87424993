// The costs that playing each track by itself does not show.
#pragma once

#include "target/nes/image.h"

// Completes verified costs: what starting takes, and a peak that holds for any effects started at any
// moment, with any volume and mutes, in any region.
bool ct_nes_bound_costs(const ct_nes_image *image, ct_costs *costs, ct_diags *diags);
