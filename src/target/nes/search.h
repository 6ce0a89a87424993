// Makes the image that a goal or a limit of cycles asks for.
#pragma once

#include "target/nes/image.h"

// Sets the build's program to a linked and verified image, and its costs. Clear both even if this fails.
bool ct_nes_search(ct_build *build, const ct_soundtrack *soundtrack, int reserve,
                   const ct_build_options *options, ct_diags *diags);
// After an error for lack of room, adds the options to it that would help. Returns false.
bool ct_nes_name_ways_out(const ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags);
void ct_nes_build_clear(ct_build *build);
