// The files that a linked image becomes.
#pragma once

#include "consoles/nes/image.h"

// ---- nsf.c ----

GBytes *ct_nes_make_nsf(const ct_nes_image *image);

// ---- rom.c ----

// The bytes that a flat image must leave free for the sound test.
int ct_nes_rom_reserve(const ct_soundtrack *soundtrack);
// Returns NULL after an error.
GBytes *ct_nes_make_rom(const ct_nes_image *image, ct_diags *diags);

// ---- folder.c ----

bool ct_nes_make_folder(ct_build *build, ct_diags *diags);

// ---- dialect.c ----

// The most characters that the dialect allows in a name.
int ct_nes_dialect_longest_name(ct_dialect dialect);

// The file that holds a segment with one of the usual names, or NULL for variables.
char *ct_nes_dialect_file(const char *segment);

// Adds a file to the folder for the driver, and one for each bank and for the samples.
bool ct_nes_translate(GArray *files, const char *source, ct_dialect dialect, ct_diags *diags);
