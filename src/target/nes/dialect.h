// The driver for other assemblers: what ca65 makes of the one source, written as bytes whose addresses the
// game's assembler fills in.
#pragma once

#include "target/target.h"

// The most characters that the dialect allows in a name.
int ct_nes_dialect_longest_name(ct_dialect dialect);

// The file that holds a segment with one of the usual names, or NULL for variables.
char *ct_nes_dialect_file(const char *segment);

// Appends a ct_file for the driver, and one for each bank and for the samples.
bool ct_nes_translate(GArray *files, const char *source, ct_dialect dialect, ct_diags *diags);
