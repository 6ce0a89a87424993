// The routines that a game calls, as each of its files has them.
#pragma once

#include "target/nes/image.h"

// For the end of the ca65 source.
void ct_nes_export_calls(GString *out, const ct_nes_image *image);

typedef enum { CT_FOR_ASSEMBLY, CT_FOR_C, CT_FOR_README } ct_listing;

// Declarations, or the rows of a table.
char *ct_nes_list_calls(const ct_nes_image *image, ct_listing listing);
