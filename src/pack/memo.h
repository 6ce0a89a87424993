// Keeps what the packer has made. A search makes many builds that start from the same packing and differ only
// in how they are flattened, and packing is the slowest step of each.
#pragma once

#include "pack/pack.h"

// Any thread may use one.
typedef struct ct_pack_memo ct_pack_memo;

ct_pack_memo *ct_pack_memo_new(void);
void ct_pack_memo_free(ct_pack_memo *memo);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ct_pack_memo, ct_pack_memo_free)

// Does what ct_pack does, by copying if the memo has had the same input and options. `memo` may be NULL.
bool ct_pack_once(ct_pack_memo *memo, ct_program *program, const ct_pack_input *input,
                  const ct_pack_options *options);
