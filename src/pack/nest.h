// Replaces repeats by phrases, for a driver that is too small for those of phrases.h. Here a phrase is stored
// apart and ends in a return, and a call is one symbol, so the driver needs no counter. Every symbol is taken
// to cost one byte. ABCDxABCDyABCD becomes 1x1y1, with ABCD as phrase 1, and phrases may call other phrases.
//
// Such a driver has a few bytes of stack, and does its calls and returns ahead, while a note lasts. So they
// are only put where the caller says that there is time for them.
#pragma once

#include "base/arrays.h"

typedef struct {
    int depth;          // of calls within calls
    int phrase_bytes;   // what a phrase costs besides its symbols
    int longest, most;  // symbols in a phrase, and phrases
    bool favours_short; // the gain for each symbol counts too, which leaves depth for the long phrases
} ct_nest_rules;

// A symbol below 0 calls sequence ~symbol. `sequences` has a GArray of int for each text, and gains one for
// each phrase. `room` has, text by text, how many calls and returns may come before each symbol and after the
// last. Those limits are kept nearly, not strictly.
void ct_nest(GPtrArray *sequences, const int *room, ct_nest_rules rules);
