// Writes effects as records, for the player in drivers/nes/records.s.
#pragma once

#include "target/nes/volume.h"

// Labels each part's list ct_records_N, and returns the bytes of them all.
int ct_nes_write_records(GString *out, const ct_volume *volume);

bool ct_nes_records_can_play(const ct_volume *volume);
