// Lays the runs and their phrases out in pages, and gives the calls their codes.
#pragma once

#include "consoles/atari/pack/codes.h"

enum { CT_TIA_CODES = 256, CT_TIA_PAGE_CODES = 255, CT_TIA_MAX_PAGES = 16 };

typedef enum { CT_TIA_STREAM_FITS, CT_TIA_TOO_MANY_CODES, CT_TIA_TOO_MANY_PAGES } ct_tia_stream_fit;

// Where in a stream each channel starts a song or a section. Place 0 stops it.
typedef struct {
    uint8_t pages[CT_TIA_CHANNELS], places[CT_TIA_CHANNELS];
} ct_tia_start;

typedef struct {
    ct_tia_listing listing;
    GArray *starts; // of ct_tia_start: one for each of the runs' openings
} ct_tia_stream;

// `codes` has the phrases after the runs, nested `depth` deep. The listing has the bytes even if they do not
// fit. More than two pages are read through a pointer if `may_point`, and else by a tree of branches, which
// takes more ROM and no RAM.
ct_tia_stream_fit ct_tia_stream_init(ct_tia_stream *stream, const ct_tia_runs *runs,
                                     const ct_tia_codes *codes, int depth, bool may_point);
void ct_tia_stream_clear(ct_tia_stream *stream);

// Lists the tables that ct_start reads.
void ct_tia_list_starts(ct_tia_listing *listing, const GArray *starts);
