// Gives a game's folder names of its own, so that two folders link into one game.
#pragma once

#include "build/target.h"

enum { CT_LONGEST_PREFIX = 16 };

// Renames the symbols in the files of a finished folder. `prefix` is a lower-case identifier. Fails if a new
// name is too long for the dialect, or is one that the folder has already.
bool ct_prefix_folder(GArray *folder, const char *prefix, const ct_target *target,
                      const ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags);
