// Writes a soundtrack as a .tune score.
#pragma once

#include "model/diag.h"
#include "model/soundtrack.h"

// Gives an error unless the tracks are all for one chip that has rows. The others need that.
bool ct_can_write_tune(const ct_soundtrack *soundtrack, ct_diags *diags);
GBytes *ct_write_tune(const ct_soundtrack *soundtrack);

// compare.c. Warns of the first place in each track where the score, compiled again, does not sound the same.
void ct_compare_with_score(const ct_soundtrack *soundtrack, const ct_soundtrack *compiled, ct_diags *diags);
