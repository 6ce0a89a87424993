// Makes a VGM of the commands that a target logs for each frame.
#pragma once

#include "song/soundtrack.h"

typedef struct {
    const char *system; // for the tags
    struct {
        int at, value;
    } fields[2]; // of the header: the chip's clock, and another if `at` is not 0
    // Appends the commands of one more frame.
    void (*play_frame)(void *context, GByteArray *commands);
    void *context;
} ct_vgm_source;

// The last `loop_frames` of the `frames` repeat.
GBytes *ct_write_vgm(const ct_vgm_source *source, const ct_soundtrack *soundtrack, int frames,
                     int loop_frames);
