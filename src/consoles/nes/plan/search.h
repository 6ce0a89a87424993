// The search for the best build of a soundtrack.
#pragma once

#include "consoles/nes/image.h"

// ---- search.c ----

// Sets the build's program to a linked and verified image, and its costs. Clear both even if this fails.
bool ct_nes_search(ct_build *build, const ct_soundtrack *soundtrack, int reserve,
                   const ct_build_options *options, ct_diags *diags);
// After an error for lack of room, adds the options to it that would help. Returns false.
bool ct_nes_name_ways_out(const ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags);
void ct_nes_build_clear(ct_build *build);

// ---- zero_page.c ----

// Sets the image's gains, unless they are known or its budget has room for everything. The image must be
// linked again afterwards.
bool ct_nes_measure_zero_page_gains(ct_nes_image *image, ct_diags *diags);

// ---- flatten.c ----

// In cycles; G_MAXINT for no aim.
typedef struct {
    int music; // for a tick of the music alone, on NTSC
    int whole; // for any frame of a driver with a mixer
    // If not 0, the whole aim gives way. It leaves the music at least this, and at 50 Hz it is no lower than
    // what a few more bytes can buy.
    int least_music;
} ct_aims;

// How far a build is from its aims.
typedef struct {
    int excess;         // the cycles by which its peak is over
    GArray *slow_spans; // of ct_span: the ticks that are far over. It is emptied first, and may be NULL
} ct_shortfall;

// Leaves the image linked with the lowest peak that was met on the way to the aims, and `costs` as verified.
bool ct_nes_flatten(ct_nes_image *image, ct_costs *costs, ct_aims aims, ct_shortfall *shortfall,
                    ct_diags *diags);
