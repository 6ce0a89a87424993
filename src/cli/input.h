// What the commands that read inputs check of them.
#pragma once

#include "cli/cli.h"

// Once all is imported: warns if --input-region names a file that has not been read.
void cli_check_input_regions(cli_command *command);
