// Finds out which variables gain the most from the zero page.
#pragma once

#include "target/nes/image.h"

// Sets the image's gains, unless they are known or its budget has room for everything. The image must be
// linked again afterwards.
bool ct_nes_measure_zero_page_gains(ct_nes_image *image, ct_diags *diags);
