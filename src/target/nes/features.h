// Finds what a volume asks of the driver, so that the rest of it assembles away.
#pragma once

#include "target/nes/volume.h"

// Appends the CT_ symbols that drivers/nes/driver.s tests.
void ct_nes_define_features(GString *out, const ct_volume *volume, bool banked);
