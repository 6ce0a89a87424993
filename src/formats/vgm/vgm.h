// Imports a VGM, or a gzipped one, that was logged from the 2A03 or the SN76489.
#pragma once

#include "base/bytes.h"
#include "formats/import.h"

bool ct_is_vgm(ct_reader in);
bool ct_import_vgm(ct_soundtrack *soundtrack, const char *file, ct_reader in,
                   const ct_import_options *options, ct_diags *diags);
