// Turns a volume's score into a program, and tells what that needs.
#pragma once

#include "consoles/nes/lower/bank.h"

extern const ct_format ct_nes_format;

// Lists of up to this many bytes are read by a one-byte index.
enum { CT_NES_MAX_NARROW_BYTES = 253 };

typedef struct {
    ct_goal goal;
    int room; // for the player's code and data
    bool in_bank;
    bool defers;   // see ct_nes_image
    bool is_tight; // it may not fit with the code that is only there for speed
    bool is_slow;  // it is hard to flatten, so it may fill only half a bank before that, and all afterwards
    int mixer_ram; // 0 if there is no mixer
    int zero_page_bytes;
    ct_progress progress;
} ct_nes_bank_setting;

// How much of their code the voices of an unrolled player share, from the most to none.
typedef enum { CT_SHARE_ALL, CT_SHARE_WHAT_IS_RARE, CT_SHARE_STARTS, CT_SHARE_NOTHING } ct_sharing;

// Returns false if the driver and data need more than the room, or more codes than there are.
bool ct_nes_bank_pack(ct_nes_bank *volume, const ct_nes_bank_setting *setting);
// After packing, for a limit of cycles: lets ties take all the room, and overrules the goal's sharing.
void ct_nes_bank_suit_limit(ct_nes_bank *volume, ct_sharing sharing);
// No less than what the volume assembles to.
int ct_nes_bank_bytes(const ct_nes_bank *volume);

// `cycles` has each song's measured costs (verify.h). Returns true if the volume has changed.
bool ct_nes_bank_flatten_peaks(ct_nes_bank *volume, int *const *cycles, int budget, bool may_add_data);

// Where a stream starts, in bytes from the first.
int ct_nes_bank_stream_offset(const ct_nes_bank *volume, int part, int lane);
// How many entries of the call stack the lane needs.
int ct_nes_bank_lane_depth(const ct_nes_bank *volume, int lane);
// And all the lanes together.
int ct_nes_bank_stack_frames(const ct_nes_bank *volume);

static inline bool ct_nes_bank_has_wide_pool(const ct_nes_bank *volume, ct_aspect aspect) {
    return volume->program.notes.pools[aspect].bytes > CT_NES_MAX_NARROW_BYTES;
}

static inline bool ct_nes_bank_has_wide_records(const ct_nes_bank *volume) {
    return volume->record_bytes > UINT8_MAX;
}
