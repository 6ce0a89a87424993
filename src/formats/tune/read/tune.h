// Imports a .tune: a project, a score or both.
#pragma once

#include "base/bytes.h"
#include "formats/import.h"

bool ct_is_tune(const char *file, ct_reader in);
bool ct_import_tune(ct_soundtrack *soundtrack, const char *file, ct_reader in,
                    const ct_import_options *options, ct_diags *diags);
