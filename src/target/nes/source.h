// Writes an image as one ca65 source: the symbols that cut the driver to fit, the driver, and the data.
#pragma once

#include "target/nes/image.h"

// `segments`, or any name in it, may be NULL for the usual ones. `bank` is -1 for a segment outside banks.
char *ct_nes_segment(const char *const *segments, ct_segment_kind kind, int bank);
GString *ct_nes_source(const ct_nes_image *image, const char *const *segments);
