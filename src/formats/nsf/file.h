// What an NSF's header and an NSFe's chunks say.
#pragma once

#include "base/bytes.h"
#include "chips/apu/expansion.h"

enum { CT_NSF_TRACKS = 256, CT_NSF_SLOTS = 8 };
// The bits of an NSF2's `features`.
enum { CT_NSF_TAKES_IRQS = 0x10, CT_NSF_INIT_RUNS_ON = 0x20, CT_NSF_HAS_NO_PLAY = 0x40 };

typedef struct {
    ct_reader program; // borrowed from the file
    int load, init, play;
    bool banked;
    uint8_t banks[CT_NSF_SLOTS];
    bool has_own_fm_patches; // in place of those that are built into the VRC7
    int region_bits, chips, features, tracks;
    ct_region region; // the one that the file prefers, or else that its bits give
    int frame_us[CT_REGIONS];
    char *credits[4]; // the title, the author, the copyright and who made the file
    char *titles[CT_NSF_TRACKS];
    int milliseconds[CT_NSF_TRACKS]; // 0 or less if not given
    bool is_effect[CT_NSF_TRACKS], fades[CT_NSF_TRACKS];
} ct_nsf;

bool ct_nsf_read(ct_nsf *nsf, ct_reader in, ct_diags *diags);
void ct_nsf_clear(ct_nsf *nsf);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_nsf, ct_nsf_clear)
