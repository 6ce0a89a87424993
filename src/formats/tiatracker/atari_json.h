// The Atari's two formats, which are both JSON: TIATracker's songs and atari-sound-editor's effects.
#pragma once

#include "base/bytes.h"
#include "formats/import.h"

bool ct_is_atari_json(const char *file, ct_reader in);
bool ct_import_atari_json(ct_soundtrack *soundtrack, const char *file, ct_reader in,
                          const ct_import_options *options, ct_diags *diags);
