// Writes a volume as ca65 source: the symbols that cut the driver to fit, the driver, and the data.
#pragma once

#include "target/nes/samples.h"
#include "target/nes/volume.h"
#include "target/target.h"

// A bank-switched NSF sees a volume at $8000, one bank of samples at $E000 and a fixed bank at $F000.
enum { CT_NES_SAMPLE_WINDOW = 0xE000, CT_NES_FIXED_BANK = 0xF000 };

typedef struct {
    const GPtrArray *samples;
    const ct_sample_layout *layout;
    bool banked;
    bool linked;    // the source holds the samples, and the linker places them
    int address;    // of the layout's first byte, if neither
    int first_bank; // of the layout, if banked
} ct_sample_place;

// `segments`, or any name in it, may be NULL for the usual ones.
const char *ct_nes_segment(const char *const *segments, ct_segment_kind kind);
char *ct_nes_volume_source(const ct_volume *volume, const ct_sample_place *samples,
                           const char *const *segments);
