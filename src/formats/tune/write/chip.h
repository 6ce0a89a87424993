// All that the score's writer needs to know of a sound chip. Each has a file that fills in a tx_chip, and is
// listed in score.c. A function may be NULL unless it says otherwise.
#pragma once

#include "formats/tune/write/rows.h"

struct tx_chip {
    const ct_chip *chip;
    int voices;                    // that have a column
    const char *titles[TX_VOICES]; // each after a space

    // The first `note_voices` are read as notes with envelopes, for which all of these are needed.
    int note_voices;
    int top_period;
    const char *instrument_names[TX_VOICES];
    int (*scale_volume)(int value, int volume);
    // Whether the note whose first sound is at `first`, or -1 if that is yet to come, can take in `frame`.
    bool (*goes_on)(tx_lane lane, int first, int frame);
    // Sets `note`, `sound` and the flags, of a note that sounds from `first` and is silent from `heard` on.
    void (*choose_note)(tx_lane lane, tx_note *note, int first, int heard);
    // Gives a cell's value for each of the note's envelopes, which are 0 until then.
    void (*read_cell)(tx_lane lane, const tx_note *note, const ct_cell *cell, tx_step *step);
    // Appends what an instrument needs besides the shape, as " key=value" words.
    void (*describe_instrument)(GString *out, const tx_note *note, int voice);
    int mode_voices;  // a bit for each whose waves are called modes, not duties
    int fixed_voices; // likewise, for each that has no volume

    // Appends the line that names the console.
    void (*write_console)(GString *out, const ct_soundtrack *soundtrack);
    // Fills in `own`, before any other function sees the song.
    void (*prepare)(tx_song *song);
    // Gives a song with a region, and perhaps a clock, the scale that a score has unless it says otherwise.
    void (*tune)(ct_song *song);
    // Appends statements for the song's top, each after "\n  ".
    void (*write_timing)(GString *out, const tx_song *song);
    // Appends " word"s to a voice's cell, after its note, or to the row's head for TX_HEAD. It is asked in
    // each frame, and a frame with any text is a row. `told` is TX_UNKNOWN at the start of each pattern.
    void (*write_cell)(GString *cell, const tx_song *song, int voice, int frame, int told[TX_TOLD]);

    // Takes out of a cell what cannot be heard, before two are compared. Returns a sample that it starts.
    GBytes *(*strip)(const ct_soundtrack *soundtrack, const ct_song *song, int frame, int voice,
                     ct_cell *cell);
};
