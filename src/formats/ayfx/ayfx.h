// Imports what ayfxedit saves, and SFXplay's .tfx. None has a signature, and all are effects.
#pragma once

#include "base/bytes.h"
#include "formats/import.h"

bool ct_import_afx(ct_soundtrack *soundtrack, const char *file, ct_reader in,
                   const ct_import_options *options, ct_diags *diags);
bool ct_import_afb(ct_soundtrack *soundtrack, const char *file, ct_reader in,
                   const ct_import_options *options, ct_diags *diags);
bool ct_import_tfx(ct_soundtrack *soundtrack, const char *file, ct_reader in,
                   const ct_import_options *options, ct_diags *diags);
