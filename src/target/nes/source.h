// Writes a volume as ca65 source: the symbols that cut the driver to fit, the driver, and the data.
#pragma once

#include "target/nes/samples.h"
#include "target/nes/volume.h"

// A bank-switched NSF sees a volume at $8000, one bank of samples at $E000 and a fixed bank at $F000.
enum { CT_NES_SAMPLE_WINDOW = 0xE000, CT_NES_FIXED_BANK = 0xF000 };

typedef struct {
    const GPtrArray *samples;
    const ct_sample_layout *layout;
    bool banked;
    int address;    // of the layout's first byte, if not banked
    int first_bank; // of the layout, if banked
} ct_sample_place;

char *ct_nes_volume_source(const ct_volume *volume, const ct_sample_place *samples);
