// What a timeline's cells mean for a recording. There is one voice. A clip lasts about as many frames as it
// plays for; the first has CT_RESTART, and as its pitch the number of the soundtrack's sample that holds a
// ct_clip. The sound itself stays in its file until a target asks for it.
#pragma once

#include "base/diag.h"
#include "song/chip.h"
#include "song/soundtrack.h"

extern const ct_chip ct_dac_chip;
extern const struct tn_chip tn_dac_chip;

// For a .dpcm, which does not say.
enum { CT_USUAL_DPCM_RATE_HZ = 20500 };
enum { CT_ALL_CHANNELS = -1 };

// It has no padding, so that two can be compared as bytes.
typedef struct ct_clip {
    // Passes the file's frames from `from` up to `to` on, mixed down. NULL for a .dpcm, which takes
    // a table to read.
    bool (*read)(const struct ct_clip *clip, int64_t from, int64_t to, ct_audio_sink sink, ct_diags *diags);
    double from_seconds, to_seconds; // the second is INFINITY for the file's end
    int64_t frames;                  // of the whole file; for a .dpcm, twice its bytes
    int64_t loop_from, loop_to;      // the file's loop, if the song follows it; else both are 0
    int rate_hz;
    float peak;   // of the whole file
    int channel;  // that is heard, or CT_ALL_CHANNELS
    int can_seek; // else the file is read from its start
    char path[];
} ct_clip;

static inline size_t ct_clip_bytes(const ct_clip *clip) {
    return sizeof *clip + strlen(clip->path) + 1;
}

// NULL unless a clip starts in this frame.
const ct_clip *ct_clip_at(const ct_soundtrack *soundtrack, const ct_song *song, int frame);
// How many it takes in a timeline.
int ct_clip_frames(const ct_clip *clip, int file_rate_hz, int rate_hz);
void ct_append_clip(ct_timeline *timeline, int sample, int frames, ct_position position);

// Fills an empty timeline with a whole file: once through, or as its intro and its loop.
void ct_lay_out_recording(ct_soundtrack *soundtrack, ct_song *song, const ct_clip *whole);
// The one clip that a song is made of, without its loop. NULL if there are more. The caller frees it.
ct_clip *ct_whole_clip(const ct_soundtrack *soundtrack, const ct_song *song);
// Like `read`, but the frames past the loop's end are those of its further passes.
bool ct_read_looped(const ct_clip *clip, int64_t from, int64_t to, ct_audio_sink sink, ct_diags *diags);
