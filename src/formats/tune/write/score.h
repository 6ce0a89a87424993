// Writes a soundtrack as a .tune score.
#pragma once

#include "base/diag.h"
#include "song/soundtrack.h"

// ---- score.c ----

// Gives an error unless the tracks are all for one chip that has rows. The others need that.
bool ct_can_write_tune(const ct_soundtrack *soundtrack, ct_diags *diags);
GBytes *ct_write_tune(const ct_soundtrack *soundtrack);

// compare.c. Warns of the first place in each track where the score, compiled again, does not sound the same.
void ct_compare_with_score(const ct_soundtrack *soundtrack, const ct_soundtrack *compiled, ct_diags *diags);

// ---- text.c ----

// Appends `before`, and then the text in quotes.
void ct_tune_quote(GString *out, const char *before, const char *text);
// A line for each that is not empty.
void ct_tune_write_credits(GString *out, const ct_soundtrack *soundtrack);
