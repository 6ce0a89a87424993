// Imports a .tune, which is also called a score. docs/tune.md specifies the format.
//
// The text is parsed into a tune_score (parsed.h), and each song in it is then played into a timeline
// (player.h). Both halves know a sound chip only by the rules that its own folder gives (chip_reader.h).
#pragma once

#include "base/bytes.h"
#include "formats/import.h"

bool ct_is_tune(const char *file, ct_reader in);
bool ct_import_tune(ct_soundtrack *soundtrack, const char *file, ct_reader in,
                    const ct_import_options *options, ct_diags *diags);
