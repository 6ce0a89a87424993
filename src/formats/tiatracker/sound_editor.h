// A project of atari-sound-editor: effects that have a tone, a pitch and a volume for each frame.
#pragma once

#include "formats/import.h"

#include <jansson.h>

bool ct_import_sound_editor(ct_soundtrack *soundtrack, const char *file, const json_t *root,
                            const ct_import_options *options, ct_diags *diags);
