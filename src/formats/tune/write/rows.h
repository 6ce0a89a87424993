// Writes a stretch of a song as a pattern's rows.
#pragma once

#include "formats/tune/write/notes.h"

enum { TX_HEAD = -1, TX_UNKNOWN = -1, TX_TOLD = 4 };

// Texts that are kept once, each under a name.
typedef struct {
    GHashTable *names;
    GString *definitions;
} tx_catalogue;

// The longest row of which most notes last a whole number.
int tx_choose_speed(const tx_song *song);

// The rows name every setting that they need, so equal texts sound alike. The caller frees the text.
char *tx_write_rows(const tx_song *song, int from, int to, tx_catalogue *instruments);
