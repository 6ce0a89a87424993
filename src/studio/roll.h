// A track's voices as the page draws them.
#pragma once

#include "song/soundtrack.h"

#include <jansson.h>

// For each channel, a flat list with three numbers a note: its frame, its length, and its semitone from C-0,
// in which A-3 is 440 Hz; or -1 if it has no pitch.
json_t *ct_roll_as_json(const ct_song *song, int channels);
void ct_append_three(json_t *list, int a, int b, int c);
