// Writes a stretch of a song as a pattern's rows.
#pragma once

#include "export/tune/notes.h"
#include "model/nes_voices.h"

// Texts that are kept once, each under a name.
typedef struct {
    GHashTable *names;
    GString *definitions;
} tx_catalogue;

typedef struct {
    const ct_song *song;
    int frames; // that rows must cover
    int speed;
    ct_clock_rule clock_rule;
    bool has_clocks; // besides the rule's
    GArray *notes[CT_NES_TONES];
    bool *edges;
} tx_song;

// Counts the changes that a rule leaves to the rows, or returns -1 if it makes a clock too many.
int tx_count_clock_rows(const ct_song *song, ct_clock_rule rule);
// The longest row of which most notes last a whole number.
int tx_choose_speed(const tx_song *song);

// The rows name every setting that they need, so equal texts sound alike. The caller frees the text.
char *tx_write_rows(const tx_song *song, int from, int to, tx_catalogue *instruments);
