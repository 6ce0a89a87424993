// --drop-expansion: which chips are left out of what is imported.
#pragma once

#include "formats/import.h"

// An import's `drop_expansion` is a list of chips' keys with commas between them. These two words may stand
// among the keys: the first for every chip that can be dropped, and the second for any that cartune lacks.
#define CT_DROP_ALL "all"
#define CT_DROP_UNKNOWN "unknown"

// Checks a list as it was typed, and returns it as an interned string. Returns NULL if a word is wrong, and
// sets `*problem`, for the caller to free.
const char *ct_read_dropped_chips(const char *typed, char **problem);

// Whether the options leave the chip out. NULL stands for a chip that cartune does not have.
bool ct_import_drops(const ct_import_options *options, const ct_chip *chip);
// Warns that the chips, as a sentence names them, are left out of the file.
void ct_warn_of_dropping(ct_diags *diags, const char *names);

// Takes those chips out of the list's tracks, from `first` on, that are dropped or never sound.
void ct_drop_chips(GPtrArray *tracks, guint first, const ct_import_options *options, ct_diags *diags);
