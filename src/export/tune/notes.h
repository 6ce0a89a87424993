// Reads a tone voice of a timeline as notes and cuts.
#pragma once

#include "export/tune/library.h"
#include "model/soundtrack.h"

enum { TX_CUT = -1 };

typedef struct {
    int frame;
    int note; // or the noise's pitch, or TX_CUT
    const tx_wish *wishes[TX_KINDS];
    ct_cell first; // that sounds, for its hardware's settings
    bool trills, ties, restarts;
} tx_note;

// A frame of `edges` starts a note whatever it holds, as the song can come to it from elsewhere.
GArray *tx_find_notes(const ct_song *song, int voice, const bool *edges, int frames, tx_library *library);

// Appends what an instrument needs to play the note on the NES, as " key=value" words.
void tx_describe_instrument(GString *out, const tx_note *note, int voice);
