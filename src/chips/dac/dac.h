// What a timeline's cells mean for a recording. There is one voice. A clip takes as many frames of the
// timeline as it lasts, to the nearest. The first has CT_RESTART, and as its pitch the number of one of the
// soundtrack's clips.
#pragma once

#include "song/soundtrack.h"

extern const ct_chip ct_dac_chip;
extern const struct tune_chip_reader ct_dac_score_reader;

// The rate of a .dpcm, which has no header to give one.
enum { CT_USUAL_DPCM_RATE_HZ = 20500 };

// NULL unless a clip starts in this frame.
const ct_clip *ct_clip_at(const ct_soundtrack *soundtrack, const ct_song *song, int frame);
// How many frames the clip takes in a timeline of `rate_hz`.
int ct_clip_frames(const ct_clip *clip, int file_rate_hz, int rate_hz);
void ct_append_clip(ct_timeline *timeline, int number, int frames, ct_position position);

// Fills an empty timeline with a whole file: once through, or as its intro and its loop.
void ct_lay_out_recording(ct_soundtrack *soundtrack, ct_song *song, const ct_clip *whole);
// The one clip that a song is made of, without its loop. NULL if there are more. The caller frees it.
ct_clip *ct_whole_clip(const ct_soundtrack *soundtrack, const ct_song *song);
