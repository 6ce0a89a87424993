// A TIATracker song (.ttt), as its file has it. read.c fills it in, and play.c plays it.
#pragma once

#include "chips/tia/tia.h"
#include "formats/format.h"

enum { TT_INSTRUMENTS = 7, TT_DRUMS = 15, TT_MAX_ENVELOPE = 99, TT_LOWEST_OFFSET = -8, TT_NO_JUMP = -1 };
enum { TT_PAIRED_TONES = CT_TIA_TONES }; // a waveform that is the square up to note 31, and the lead above

// An instrument or a drum. An instrument has one tone, and its pitches are added to its note; a drum's are
// absolute.
typedef struct {
    int frames;
    int tones[TT_MAX_ENVELOPE], pitches[TT_MAX_ENVELOPE], volumes[TT_MAX_ENVELOPE];
    int sustain, release; // the frames at which those parts of an instrument start
    bool overlay;         // a drum lets the next row's note start as it ends
} tt_envelope;

typedef enum { TT_HOLD, TT_NOTE, TT_PAUSE, TT_DRUM, TT_SLIDE } tt_row_kind;

typedef struct {
    tt_row_kind kind;
    int number, value;
} tt_row;

typedef struct {
    int first_row, rows;
    int speeds[2]; // the frames that its rows last, in turn
} tt_pattern;

typedef struct {
    int pattern;
    int jump; // the entry that follows, or TT_NO_JUMP for the next
} tt_entry;

typedef struct {
    const char *title, *author; // last as long as the JSON
    ct_region region;
    tt_envelope instruments[TT_INSTRUMENTS], drums[TT_DRUMS];
    GArray *rows, *patterns, *sequences[CT_TIA_CHANNELS];
    int starts[CT_TIA_CHANNELS];
} tt_song;

// Adds it to the soundtrack, as TIATracker's own 6502 player plays it.
bool tt_play(const ct_input *input, const tt_song *song);
