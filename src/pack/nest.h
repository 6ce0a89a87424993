// Replaces repeats by phrases, for a player that has a few bytes of stack and reads ahead: a call or a return
// is only put where there is time for it. Every symbol is taken to cost one byte.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    int depth;        // of calls within calls
    int phrase_bytes; // what a phrase costs besides its symbols
    int longest, most;
    bool favours_short; // the gain for each symbol counts too, which leaves depth for the long phrases
} ct_nest_rules;

// A symbol below 0 calls sequence ~symbol. `sequences` has a GArray of int for each text, and gains one for
// each phrase. `room` has, text by text, how many calls and returns may come before each symbol and after the
// last. Those limits are kept nearly, not strictly.
void ct_nest(GPtrArray *sequences, const int *room, ct_nest_rules rules);
