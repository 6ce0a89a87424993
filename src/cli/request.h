// What `cartune build` has been asked for.
#pragma once

#include "cli/cli.h"
#include "cli/settings.h"
#include "export/take.h"

typedef struct {
    const ct_target *target; // NULL while only the inputs can tell
    char *output, *depfile;
    char **effect_files; // may be NULL
    bool zipped;
    cli_settings settings;
    ct_take_options take;
} cli_request;

// Prints the problem if it fails. Clear the request either way.
bool cli_read_request(cli_command *command, char **arguments, cli_request *r);
// Passes on the settings that decide how an input is read.
void cli_tell_importers(cli_command *command);
// Settles the target once the inputs are read. Returns the exit status that a problem calls for, or CLI_DONE.
int cli_choose_target(cli_command *command, cli_request *r, const ct_soundtrack *soundtrack);
void cli_request_clear(cli_request *r);
