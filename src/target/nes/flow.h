// The songs' flows, as drivers/nes/flow.s reads them.
#pragma once

#include "target/nes/image.h"

enum { CT_HAS_FLOW = 1, CT_HAS_CHANCE = 2, CT_HAS_INTENSITY = 4, CT_HAS_ENTRIES = 8 };

// The CT_HAS_ bits that any song needs.
int ct_nes_flow_features(const ct_soundtrack *soundtrack);
// The highest intensity that makes a difference.
int ct_nes_flow_top_intensity(const ct_soundtrack *soundtrack);
// No less than the code and the tables take.
int ct_nes_flow_room(const ct_soundtrack *soundtrack);
bool ct_nes_flow_fits(const ct_soundtrack *soundtrack, int parts, ct_diags *diags);

void ct_nes_write_flow(GString *out, const ct_nes_image *image);

// The number, counted through all the volumes, of the part that starts at this frame.
int ct_nes_find_part(const ct_nes_image *image, int track, int frame);
