// What `cartune build` has been asked for.
#pragma once

#include "cli/cli.h"
#include "export/wav.h"

typedef struct {
    const ct_target *target;
    char *output, *depfile;
    char **effect_files; // may be NULL
    char **all_files;    // the songs' and then the effects'
    char **segments;     // as given
    ct_build_options build;
    ct_wav_options wav;
} cli_request;

// Prints the problem if it fails. Clear the request either way.
bool cli_read_request(cli_command *command, char **arguments, cli_request *r);
void cli_request_clear(cli_request *r);
