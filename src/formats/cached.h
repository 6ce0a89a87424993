// Imports a file of a slow format through the cache.
#pragma once

#include "formats/format.h"

// The same as the format's `read`.
bool ct_read_through_cache(const ct_file_format *format, const ct_input *input);

// Every option that bears on what a reader makes. The caller frees it.
char *ct_import_options_as_text(const ct_import_options *options);
// Moves the tracks that were read into a soundtrack of their own. Returns false if there is no room.
bool ct_move_tracks(ct_soundtrack *to, ct_soundtrack *from, ct_diags *diags);
