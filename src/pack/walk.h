// A walk is what a lane's stream has the driver do between two notes. This follows a packed stream as the
// driver does, and estimates each walk's cycles.
#pragma once

#include "pack/pack.h"

typedef struct {
    int note;           // the one that it leads to, counted through the stream
    int frame;          // of that note; the part's length for the walk that closes the loop
    int since;          // frames since the note before; 0 for the first
    int cycles;         // of what can be done ahead of the note
    int call_cycles;    // the share of those that would go if the note were spelt out
    int entered, ended; // the items of the first call that it enters and of the one that it ends, or -1
} ct_walk;

// Returns an array of ct_walk.
GArray *ct_list_walks(const ct_program *program, const ct_format *format, const ct_part *part, int stream);
