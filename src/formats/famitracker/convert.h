// Plays a module's tracks into a soundtrack.
#pragma once

#include "formats/famitracker/module.h"
#include "formats/import.h"

bool ft_convert(ct_soundtrack *soundtrack, const ft_module *module, const char *file,
                const ct_import_options *options, ct_diags *diags);
