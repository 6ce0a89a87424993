// Reads a voice of a timeline as notes and cuts.
#pragma once

#include "formats/tune/write/library.h"
#include "song/soundtrack.h"

enum { TX_CUT = -1, TX_VOICES = 5 };

typedef struct tx_chip tx_chip;

typedef struct {
    int frame;
    int note;        // or any other number that the chip likes, or TX_CUT
    char sound[8];   // as a cell spells it
    bool is_pitched; // `note` is one of the scale, and a bend can stand for any arpeggio
    const tx_wish *wishes[TX_KINDS];
    ct_cell first; // that sounds, for its hardware's settings
    bool trills, retriggers, ties, restarts;
} tx_note;

typedef struct {
    const tx_chip *chip;
    const ct_song *song;
    int frames; // that rows must cover
    int speed;
    int own[2]; // the chip's
    GArray *notes[TX_VOICES];
    bool *edges; // a frame that starts a note whatever it holds, as the song can come to it from elsewhere
} tx_song;

typedef struct {
    const tx_song *of;
    int voice;
} tx_lane;

// One tick of a note's envelopes.
typedef struct {
    int values[TX_KINDS];
} tx_step;

static inline const ct_cell *tx_cell(tx_lane lane, int frame) {
    return ct_timeline_cell(&lane.of->song->timeline, frame, lane.voice);
}

static inline bool tx_is_idle(const ct_cell *cell) {
    return !(cell->flags & CT_SOUNDS) && !cell->unit;
}

GArray *tx_find_notes(tx_lane lane, tx_library *library);

// For a voice whose pitch is a period: these give a note its name, and a step its arpeggio and bend.
void tx_choose_pitched_note(tx_lane lane, tx_note *note, int first, int heard);
void tx_read_period(tx_lane lane, const tx_note *note, int period, tx_step *step);
