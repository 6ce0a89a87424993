// What a command that compiles has been asked for.
#pragma once

#include "build/take.h"
#include "cli/cli.h"
#include "cli/settings.h"

enum { CLI_MAX_SECONDS = CT_MAX_TAKE_HOURS * 3600 };

typedef struct {
    const ct_target *target; // NULL while only the inputs can tell
    char *output, *depfile;
    char **effect_files; // may be NULL
    bool zipped, is_page;
    cli_settings settings;
    ct_take_options take;
} cli_request;

// How one such command differs from the others.
typedef struct {
    const char *usage, *summary;
    const GOptionEntry *entries; // its own; may be NULL
    bool has_output, needs_no_input;
} cli_manual;

// request.c. Prints the problem if it fails. Clear the request either way.
bool cli_read_request(cli_command *command, char **arguments, cli_manual manual, cli_request *r);
void cli_request_clear(cli_request *r);

// ending.c and script.c. These print the problem too. `name` may be NULL.
bool cli_name_target(const cli_command *command, const char *name, cli_request *r);
bool cli_choose_output(const cli_command *command, cli_request *r);
bool cli_read_script(const cli_command *command, const char *script, GArray *orders);

// prepare.c. Imports the inputs and settles the target. If an option is to blame for a failure, it sets
// `*misuse` for the caller to free.
bool cli_prepare(cli_command *command, cli_request *r, ct_soundtrack *soundtrack, char **misuse);
// The file that messages about the whole build name. `output` may be NULL.
const char *cli_build_name(const cli_command *command, const char *output);
