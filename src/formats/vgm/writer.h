// Makes a VGM of a driver's writes to its chips, frame by frame.
#pragma once

#include "song/soundtrack.h"

typedef struct ct_vgm_log ct_vgm_log;

// Returns false, after an error, if a VGM cannot hold one of the song's chips.
bool ct_vgm_can_log(const ct_song *song, ct_diags *diags);

// Samples are copied from `memory` as they are played.
ct_vgm_log *ct_vgm_log_new(ct_memory memory);
// The chip must be one that a VGM can hold. Writes to chips that have not been added are left out.
void ct_vgm_log_add_chip(ct_vgm_log *log, const ct_chip *chip, int clock_hz);
// For a ct_write_sink. A VGM has no time within a frame.
void ct_vgm_log_write(void *log, ct_chip_write write);
// Logs what the YM2612's DAC does in a frame of the song, if it has one. Its samples are the song's own.
void ct_vgm_log_drums(ct_vgm_log *log, const ct_soundtrack *soundtrack, const ct_song *song, int frame);
void ct_vgm_log_end_frame(ct_vgm_log *log);

// Frees the log, and returns the file. That has at least `frames`, and its last `loop_frames` repeat. It has
// as many more of the logged frames as differ from those one loop earlier.
GBytes *ct_vgm_log_finish(ct_vgm_log *log, const char *system, const ct_soundtrack *soundtrack, int frames,
                          int loop_frames);
