// Writes a build's files.
#pragma once

#include "cli/request.h"

// outputs.c. If any file is refused, none is written.
bool cli_write_outputs(cli_command *command, const cli_request *r, const ct_soundtrack *soundtrack,
                       const ct_build *build);

// depfile.c. Both lists end with NULL. Returns NULL on failure.
GBytes *cli_make_rule(char *const *outputs, char *const *inputs, ct_diags *diags);
// The ct_objection to replacing anything but such a rule.
const char *cli_protect_depfile(GBytes *old, const void *unused);
