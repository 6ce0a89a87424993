// Imports an NSF or NSFe, by running it.
#pragma once

#include "base/bytes.h"
#include "formats/import.h"

bool ct_is_nsf(ct_reader in);
bool ct_import_nsf(ct_soundtrack *soundtrack, const char *file, ct_reader in,
                   const ct_import_options *options, ct_diags *diags);
