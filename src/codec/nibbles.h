// The search for plain DPCM, which can go a sample at a time and so has only 16 deltas to try.
#pragma once

#include "codec/deltas.h"

// Whether the book is one that ct_codebook_of_nibbles could have made.
bool ct_is_plain_dpcm(const ct_codebook *book);
void ct_search_nibbles(const ct_codebook *book, ct_passage passage, bool has_avx2);
