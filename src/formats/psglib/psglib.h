// Imports a .psg, the format of PSGlib. It has no signature and no rate.
#pragma once

#include "base/bytes.h"
#include "formats/import.h"

bool ct_import_psglib(ct_soundtrack *soundtrack, const char *file, ct_reader in,
                      const ct_import_options *options, ct_diags *diags);
