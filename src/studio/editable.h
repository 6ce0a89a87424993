// An effect as the page's editor holds it. web/types.js gives the shape.
#pragma once

#include "song/soundtrack.h"

#include <jansson.h>

// Takes an effect that has not been fitted to a console, so that saving it converts nothing.
//
//   steps        for each channel, a flat list with three numbers a frame: its volume, the chip's pitch and
//   its
//                timbre; or null, if the effect does more than the editor can say
//   restarts     for each channel, the frames in which its waveform starts afresh
//   loop_start   the frame that follows the last, or null
//   timing       the region, rate, clock and frame counter's mode that it is written for
//   name, own_priority  the second is -1 unless a project gives one
//   fingerprint  a checksum of all those
json_t *ct_editable_as_json(const ct_song *effect);
