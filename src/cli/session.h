// What `play` and `studio` share: they compile again and again, and run until they are stopped.
#pragma once

#include "base/temporary.h"
#include "cli/request.h"

typedef struct {
    cli_command *command;
    cli_request request;
    ct_compiler compiler;
    ct_inputs inputs;
    GMainLoop *loop;
} cli_session;

// Prints the problem if it fails. Clear the session either way.
bool cli_session_init(cli_session *session, cli_command *command, char **arguments, cli_manual manual);
void cli_session_clear(cli_session *session);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cli_session, cli_session_clear)
