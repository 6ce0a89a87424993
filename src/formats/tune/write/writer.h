// Writes a soundtrack as a .tune that compiles back to the same sound.
#pragma once

#include "song/soundtrack.h"

// Gives an error unless one console has rows for all the tracks' chips, which ct_write_tune needs.
bool ct_can_write_tune(const ct_soundtrack *soundtrack, ct_diags *diags);
GBytes *ct_write_tune(const ct_soundtrack *soundtrack);
// Warns of the first place in each track where the score, compiled again, does not sound the same.
void ct_compare_with_score(const ct_soundtrack *soundtrack, const ct_soundtrack *compiled, ct_diags *diags);

// For a console that writes a score of clips: the first appends `before` and then the text in quotes, and the
// second a line for each credit that is not empty.
void ct_tune_quote(GString *out, const char *before, const char *text);
void ct_tune_write_credits(GString *out, const ct_soundtrack *soundtrack);
