// Assembles and verifies an image, flattens the peaks that verification has measured, and does so again.
#pragma once

#include "target/nes/image.h"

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
