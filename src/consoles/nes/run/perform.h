// Plays a track on the built driver, as a game that follows a steering would.
#pragma once

#include "consoles/nes/image.h"

typedef struct {
    ct_nes_machine machine; // the caller sets its tap on the sound registers before the first frame
    const ct_soundtrack *soundtrack;
    int track;
    const ct_steering *steering;
    int frame, orders_done;
} ct_performance;

void ct_performance_init(ct_performance *performance, const ct_build *build, int track,
                         const ct_steering *steering);
// The first frame also starts the track.
void ct_perform_frame(ct_performance *performance);
