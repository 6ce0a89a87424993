// Gives writes to an expansion chip's listener or synthesiser. A log is words such as 9000=7F, and a | after
// each frame; |30 ends that many.
#pragma once

#include "support.h"

#include "chips/apu/expansion.h"

// Initialises the soundtrack, with one song that has the chips of these bits and loops as a whole. Returns
// that.
ct_song *record_log(ct_soundtrack *soundtrack, int chips, const char *log);

// The cell of a voice of the song's first expansion chip.
ct_cell expansion_cell(const ct_song *song, int frame, int voice);
void assert_cell(const ct_song *song, int frame, int voice, ct_cell wanted);

// The sound of a log's last frames, with the channels of `muted` left out.
typedef struct {
    double db; // its power beside that of a 2A03's square wave at full volume
    double hz; // how often it rises through 0
} measured_sound;

measured_sound measure_log(const ct_chip *chip, const char *log, int last_frames, int muted);
