// The Master System's effects, played on the PSG by the 68000.
#pragma once

#include "target/megadrive/image.h"

enum { MD_USUAL_PRIORITY = 10, MD_SLOT_BYTES = 8 };

bool md_fit_effects(ct_soundtrack *soundtrack, ct_diags *diags);
void md_write_effects(GByteArray *out, const ct_soundtrack *soundtrack);
int md_effect_priority(const ct_song *effect);
// Plays each on the built driver, and appends its costs. Raises every track's bound by what three can add.
bool md_verify_effects(const md_image *image, ct_costs *costs, ct_diags *diags);
