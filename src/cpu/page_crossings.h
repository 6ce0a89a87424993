// On the 6502, a branch or an indexed read takes longer if it crosses into another page. Where that happens
// depends on where a game's linker puts the driver. This counts, for one call, the extra cycles at each of
// the 256 offsets by which it could be moved, so that the worst placement is known without running them all.
//
// One access is slower at a run of consecutive offsets. So only the two ends of each run are noted, and a
// running sum gives the totals.
#pragma once

#include <glib.h>
#include <stdint.h>

enum { CT_PAGE_OFFSETS = 256 };

typedef struct {
    int16_t changes[CT_PAGE_OFFSETS]; // the extra cycles at each offset, less those at the offset before
} ct_page_crossings;

// Notes an access that takes `cycles` more if a page starts above `low` and at or below `high`.
static inline void ct_page_crossings_add(ct_page_crossings *crossings, int low, int high, int cycles) {
    int first = -high & (CT_PAGE_OFFSETS - 1), end = first + MIN(high - low, CT_PAGE_OFFSETS);
    crossings->changes[first] = (int16_t)(crossings->changes[first] + cycles);
    if (end >= CT_PAGE_OFFSETS) {
        crossings->changes[0] = (int16_t)(crossings->changes[0] + cycles);
        end -= CT_PAGE_OFFSETS;
    }
    crossings->changes[end] = (int16_t)(crossings->changes[end] - cycles);
}

// The extra cycles at the worst offset.
static inline int ct_page_crossings_worst(const ct_page_crossings *crossings) {
    int most = 0, extra = 0;
    for (int offset = 0; offset < CT_PAGE_OFFSETS; offset++) {
        extra += crossings->changes[offset];
        most = MAX(most, extra);
    }
    return most;
}
