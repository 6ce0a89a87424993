// Assembles and verifies an image, flattens the peaks that verification has measured, and does so again.
#pragma once

#include "target/nes/image.h"

// Leaves the image linked with the lowest peak that was met on the way to `budget`, and `costs` as verified.
bool ct_nes_flatten(ct_nes_image *image, ct_costs *costs, int budget, ct_diags *diags);
// Of the songs alone, where they are linked now.
int ct_nes_music_peak(const ct_nes_image *image, const ct_costs *costs);
