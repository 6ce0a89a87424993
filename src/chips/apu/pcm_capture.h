// Raw PCM, which a log plays by writing the DPCM's output level thousands of times a second, made into DPCM
// samples.
#pragma once

#include "formats/import.h"

// A run of writes with no pause in it, or one sample's length of such a run.
typedef struct {
    GArray *changes; // of the level; NULL while there is no run
    double start_seconds, last_seconds;
    int first_frame, last_frame;
} ct_pcm_hit;

typedef struct {
    ct_song *song;
    ct_pcm_hit hit;
    GPtrArray *waves;    // the changes of each different hit
    double wave_seconds; // of all of them
    // For the frame that is being recorded, whose cell does not exist yet.
    ct_cell start;  // that of a hit which starts in it, if any
    bool has_frame; // a finished hit covers it, so its loads are to be dropped
} ct_pcm_capture;

// The song must have its region and rate.
void ct_pcm_init(ct_pcm_capture *pcm, ct_song *song);
void ct_pcm_clear(ct_pcm_capture *pcm);

// Takes any write of the output level, at its time in the log.
void ct_pcm_write(ct_pcm_capture *pcm, double seconds, int level);
// Ends the hit, as another sound is about to start.
void ct_pcm_break(ct_pcm_capture *pcm);
// Takes the DPCM's cell of the frame that is about to be appended, and may replace its load.
void ct_pcm_end_frame(ct_pcm_capture *pcm, ct_cell *event);
// Encodes the waves, and gives their cells the samples. Returns false after an error.
bool ct_pcm_finish(ct_pcm_capture *pcm, ct_soundtrack *soundtrack, ct_diags *diags);
