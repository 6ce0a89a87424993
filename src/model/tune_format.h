// What the writers of scores share: the one of rows, and the Mega Drive's of clips.
#pragma once

#include "model/soundtrack.h"

// Appends `before`, and then the text in quotes.
void ct_tune_quote(GString *out, const char *before, const char *text);
// A line for each that is not empty.
void ct_tune_write_credits(GString *out, const ct_soundtrack *soundtrack);
