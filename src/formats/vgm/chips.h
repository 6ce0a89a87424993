// What the VGM importer finds out about a file, and the recorder for each chip.
#pragma once

#include "formats/import.h"
#include "formats/vgm/file.h"

// A driver's writes for one frame lie within CT_VGM_BURST_SAMPLES, which is 4000 cycles of the NES.
enum { CT_VGM_BURST_SAMPLES = 100, CT_VGM_CLOCK_BITS = 0x3FFFFFFF, CT_VGM_DPCM_LOAD = 0x11 };

// Clocks as near as this are one.
static const double CT_VGM_CLOCK_TOLERANCE = 0.003;

// The register of a write to the 2A03, or -1. Higher ones are the FDS's or a second chip's.
static inline int ct_vgm_nes_register(const ct_vgm_command *command) {
    return command->code == CT_VGM_NES_WRITE && command->operands.bytes[0] < 0x20 ? command->operands.bytes[0]
                                                                                  : -1;
}

static inline double ct_vgm_nes_clock_hz(const ct_vgm *vgm) {
    return ct_vgm_field(vgm, CT_VGM_NES_CLOCK_AT) & CT_VGM_CLOCK_BITS;
}

// The song has its region and rate.
bool ct_vgm_record_nes(ct_vgm *vgm, ct_soundtrack *soundtrack, ct_song *song, bool loops, ct_diags *diags);

// The file's clock, as a chip with Sega's dividers would need it.
double ct_vgm_psg_clock_hz(const ct_vgm *vgm);
// `loop_samples` is 0 for a song that ends.
void ct_vgm_record_psg(ct_vgm *vgm, ct_song *song, int64_t loop_samples, ct_diags *diags);
