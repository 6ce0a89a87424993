// The songs' flows, as drivers/nes/flow.s reads them.
#pragma once

#include "target/flow_walk.h"
#include "target/nes/image.h"

// No less than the code and the tables take.
int ct_nes_flow_room(const ct_soundtrack *soundtrack);
bool ct_nes_flow_fits(const ct_soundtrack *soundtrack, int parts, ct_diags *diags);

void ct_nes_write_flow(GString *out, const ct_nes_image *image);

// The driver counts a part's ticks down in two bytes, each to 0, so the high one is rounded up.
static inline int ct_nes_countdown(int ticks) {
    return ((ticks + UINT8_MAX) & 0xFF00) | (ticks & 0xFF);
}

// The number, counted through all the volumes, of the part that starts at this frame.
int ct_nes_find_part(const ct_nes_image *image, int track, int frame);
