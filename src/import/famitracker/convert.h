// Plays a module's tracks into a soundtrack.
#pragma once

#include "import/famitracker/module.h"
#include "import/import.h"

bool ft_convert(ct_soundtrack *soundtrack, const ft_module *module, const char *file,
                const ct_import_options *options, ct_diags *diags);
