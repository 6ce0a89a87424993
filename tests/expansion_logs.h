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

// Appends a write to one of the chip's registers, or a few.
typedef void (*random_writer)(GString *log, GRand *random, int chip);
// Records a few hundred frames of such writes.
ct_song *record_random_log(ct_soundtrack *soundtrack, guint32 seed, int chip, random_writer append);

// Initialises the soundtrack from a score's definitions, checks that it survives being written again, and
// returns its first track. `old` is the text of any file that it imports.
ct_song *compile_rows(ct_soundtrack *soundtrack, const char *definitions, const char *old);
