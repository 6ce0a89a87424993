// Recordings: sound files, and .dpcm. They can be larger than memory should hold, so they are
// read from `file`, and `in` need only be their start.
#pragma once

#include "base/bytes.h"
#include "formats/import.h"

// By the name's ending.
bool ct_is_named_as_recording(const char *file);
// By the content.
bool ct_is_recording(const char *file);

bool ct_import_recording(ct_soundtrack *soundtrack, const char *file, ct_reader in,
                         const ct_import_options *options, ct_diags *diags);
