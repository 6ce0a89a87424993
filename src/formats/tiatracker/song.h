// A TIATracker song, as its .ttt file has it.
#pragma once

#include "chips/tia/tia.h"
#include "formats/import.h"

#include <jansson.h>

enum { TT_INSTRUMENTS = 7, TT_DRUMS = 15, TT_MAX_ENVELOPE = 99, TT_LOWEST_OFFSET = -8, TT_NO_JUMP = -1 };
enum { TT_PAIRED_TONES = CT_TIA_TONES }; // a waveform that is the square up to note 31, and the lead above

// An instrument's pitches are added to its note; a drum's stand alone.
typedef struct {
    int frames;
    int tones[TT_MAX_ENVELOPE], pitches[TT_MAX_ENVELOPE], volumes[TT_MAX_ENVELOPE];
    int sustain, release; // an instrument's first frames of each
    bool overlay;         // a drum lets the next row's note start as it ends
} tt_envelope;

typedef enum { TT_HOLD, TT_NOTE, TT_PAUSE, TT_DRUM, TT_SLIDE } tt_row_kind;

typedef struct {
    tt_row_kind kind;
    int number, value;
} tt_row;

typedef struct {
    int first_row, rows;
    int speeds[2]; // the frames of its first row, and of its second
} tt_pattern;

typedef struct {
    int pattern, jump;
} tt_entry;

typedef struct {
    const char *title, *author; // last as long as the JSON
    ct_region region;
    tt_envelope instruments[TT_INSTRUMENTS], drums[TT_DRUMS];
    GArray *rows, *patterns, *sequences[CT_TIA_CHANNELS];
    int starts[CT_TIA_CHANNELS];
} tt_song;

// Clear the song whether or not this succeeds.
bool tt_read(tt_song *song, const json_t *root, ct_diags *diags);
void tt_song_clear(tt_song *song);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(tt_song, tt_song_clear)

// Adds it to the soundtrack, as TIATracker's own 6502 player plays it.
bool tt_play(ct_soundtrack *soundtrack, const tt_song *song, const char *file,
             const ct_import_options *options, ct_diags *diags);
