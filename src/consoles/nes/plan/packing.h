// Packs a bank's notes into a program, chooses the player for it, and tells what the two need.
#pragma once

#include "consoles/nes/lower/bank.h"

typedef struct ct_nes_image ct_nes_image;

extern const ct_format ct_nes_format;

// A list of up to this many bytes is read by a one-byte index. A longer one is wide, and needs a pointer.
enum { CT_NES_MAX_NARROW_BYTES = 253 };

// How much of their code the voices of an unrolled player share, from the most to none.
typedef enum { CT_SHARE_ALL, CT_SHARE_WHAT_IS_RARE, CT_SHARE_STARTS, CT_SHARE_NOTHING } ct_sharing;

// Returns false if the player and its data need more than `max_bytes`, or more codes than there are.
bool ct_nes_bank_pack(ct_nes_bank *bank, const ct_nes_image *image, int max_bytes);
// After packing, for a limit of cycles: lets ties take all the space left, and overrules the goal's sharing.
void ct_nes_bank_suit_limit(ct_nes_bank *bank, ct_sharing sharing);
// An upper bound on what the bank assembles to.
int ct_nes_bank_bytes(const ct_nes_bank *bank);

// Where a stream starts, in bytes from the first.
int ct_nes_bank_stream_offset(const ct_nes_bank *bank, int part, int lane);
// Where a lane's entries of the call stack start. For the lane after the last, that is the stack's size.
int ct_nes_bank_stack_start(const ct_nes_bank *bank, int lane);

// The bytes from one entry of the stack to the next. With many lanes, the gaps between their variables are
// long enough to hold it, if it is spaced as they are.
static inline int ct_nes_stack_stride(const ct_nes_expansion *expansion) {
    return expansion->count ? 4 : 1;
}

static inline int ct_nes_bank_stack_frames(const ct_nes_bank *bank) {
    return ct_nes_bank_stack_start(bank, bank->input.lanes);
}

static inline bool ct_nes_bank_has_wide_pool(const ct_nes_bank *bank, ct_aspect aspect) {
    return bank->program.notes.pools[aspect].bytes > CT_NES_MAX_NARROW_BYTES;
}

static inline bool ct_nes_bank_has_wide_records(const ct_nes_bank *bank) {
    return bank->record_bytes > UINT8_MAX;
}
