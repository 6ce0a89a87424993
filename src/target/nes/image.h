// A soundtrack's volumes and samples, placed in the console's address space.
#pragma once

#include "emulate/nes_machine.h"
#include "target/nes/samples.h"
#include "target/nes/volume.h"
#include "target/target.h"

enum { CT_NES_VECTORS = 0xFFFA };

// The driver's variables come first in these. A sound test keeps its own above them.
enum { CT_NES_DRIVER_ZERO_PAGE = 0x00, CT_NES_DRIVER_RAM = 0x0300 };

typedef struct {
    const ct_soundtrack *soundtrack;
    ct_lowered_song *songs;
    GPtrArray *volumes;
    ct_sample_layout samples;
    bool banked;
    int room;    // for each volume
    int reserve; // whole pages that a flat image leaves free at $8000, for a sound test or a game

    // Set by linking.
    ct_nes_program program;
    int origin;         // a flat image's first address in use; `program.rom` starts at $8000 all the same
    int sample_address; // in a flat image
    ct_linked fixed_bank;
} ct_nes_image;

// plan.c. Only an image without a reserve may be bank-switched.
bool ct_nes_image_plan(ct_nes_image *image, const ct_soundtrack *soundtrack, int reserve,
                       const ct_build_options *options, ct_diags *diags);
void ct_nes_image_clear(ct_nes_image *image);

// link.c. Call it again after a volume has changed.
bool ct_nes_image_link(ct_nes_image *image, ct_diags *diags);
void ct_nes_image_count_bytes(const ct_nes_image *image, ct_costs *costs);

static inline ct_volume *ct_nes_image_volume(const ct_nes_image *image, int number) {
    return g_ptr_array_index(image->volumes, number);
}
