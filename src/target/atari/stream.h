// Lays the runs and their phrases out in pages, and gives the calls their codes.
#pragma once

#include "target/atari/codes.h"

enum { CT_TIA_CODES = 256, CT_TIA_PAGE_CODES = 255, CT_TIA_MAX_PAGES = 16 };

typedef enum { CT_TIA_STREAM_FITS, CT_TIA_TOO_MANY_CODES, CT_TIA_TOO_MANY_PAGES } ct_tia_stream_fit;

// `codes` has the phrases after the runs, nested `depth` deep. The listing has the bytes even if they do not
// fit. More than two pages are read through a pointer if `may_point`, and else by a tree of branches, which
// takes more ROM and no RAM.
ct_tia_stream_fit ct_tia_list_stream(ct_tia_listing *listing, const ct_tia_runs *runs,
                                     const ct_tia_codes *codes, int depth, bool may_point);
