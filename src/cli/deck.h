// The keys and the one-line display of `cartune play`.
#pragma once

#include "studio/player.h"

extern const char CLI_DECK_KEYS[];

typedef struct {
    ct_player player;
    int effect;  // the one that Enter fires
    int escaped; // bytes of an arrow key that have come so far
    char *note;  // what last happened; may be NULL
} cli_deck;

// Returns false for the key that quits.
bool cli_deck_press(cli_deck *deck, char key);
// Takes the text over.
void cli_deck_note(cli_deck *deck, char *text);
// The caller frees it.
char *cli_deck_line(const cli_deck *deck);
