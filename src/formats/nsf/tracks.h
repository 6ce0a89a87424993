// Reads an NSF's tracks on every core, with the result and the messages of reading one after the other.
#pragma once

#include "formats/format.h"

// Adds the track, counted from 0, to the input's soundtrack. Returns false after an error.
typedef bool ct_nsf_track_reader(const ct_input *input, int track, const void *context);

// Reads those of the `count` tracks that are wanted. Of the work that earlier tracks have done, a reader may
// heed only whether its `endless_cycles` are more than `hurry_cycles`.
bool ct_nsf_read_tracks(const ct_input *input, int count, ct_nsf_track_reader *read, const void *context,
                        int64_t hurry_cycles);
