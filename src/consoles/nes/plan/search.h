// The NES's side of the search for the best build (build/search.h).
#pragma once

#include "build/search.h"
#include "consoles/nes/image.h"

// ---- search.c ----

// Its builds have a ct_nes_image for their program, which is linked and verified.
extern const ct_back_end ct_nes_back_end;

void ct_nes_build_clear(ct_build *build);

// ---- zero_page.c ----

// Sets the image's `zero_page_gains`, unless they are known or every variable fits the zero page. The image
// must be linked again afterwards.
bool ct_nes_measure_zero_page_gains(ct_nes_image *image, ct_diags *diags);

// ---- flatten.c ----

// What flattening aims for, in cycles; G_MAXINT for no aim.
typedef struct {
    int music; // for a tick of the music alone, on NTSC
    int whole; // for any frame of a driver with a mixer
    // If this is not 0, `whole` is raised where it would cost too much: until it leaves the music this many
    // cycles, and at 50 Hz until a few more bytes are enough to meet it.
    int least_music;
} ct_aims;

// How far a build is from its aims.
typedef struct {
    int excess;         // the cycles by which its peak is over
    GArray *slow_spans; // of ct_span: gets the ticks that are far over, unless it is NULL
} ct_shortfall;

// Leaves the image linked with the lowest peak that was met on the way to the aims, and the costs verified.
bool ct_nes_flatten(ct_build *build, ct_aims aims, ct_shortfall *shortfall, ct_diags *diags);
