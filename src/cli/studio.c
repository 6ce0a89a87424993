// `cartune studio`: serves the studio until Ctrl-C.
#include "base/system.h"
#include "cli/session.h"
#include "studio/server.h"

#include <stdio.h>

// Only a missing file stops the studio from starting. Any other mistake is shown on the page, where the next
// save may mend it.
static bool all_exist(cli_command *command, char **paths) {
    for (; paths && *paths; paths++) {
        ct_diags_set_file(&command->diags, *paths);
        if (!g_file_test(*paths, G_FILE_TEST_EXISTS))
            ct_error(&command->diags, "there is no such file; check the name");
    }
    return cli_flush_messages(command);
}

int cli_studio(cli_command *command, char **arguments) {
    int port = 0;
    gboolean no_browser = false;
    const GOptionEntry entries[] = {
        {"port", 0, 0, G_OPTION_ARG_INT, &port, "Listen on this port (default: any that is free)", "N"},
        {"no-browser", 0, 0, G_OPTION_ARG_NONE, &no_browser, "Only print the address", NULL},
        G_OPTION_ENTRY_NULL};
    cli_manual manual = {
        "[INPUT...]",
        "Plays the inputs in a browser, on the console's own driver, and builds them again at each "
        "save.\nWithout any, it opens the examples.",
        entries, .needs_no_input = true};
    g_auto(cli_session) session;
    if (!cli_session_init(&session, command, arguments, manual))
        return CLI_MISUSED;
    if (port < 0 || port > UINT16_MAX) {
        cli_misuse(command, "--port takes 1 to %d", UINT16_MAX);
        return CLI_MISUSED;
    }
    if (!all_exist(command, session.inputs.songs) || !all_exist(command, session.inputs.effects))
        return CLI_FAILED;
    g_autoptr(GError) error = NULL;
    g_autoptr(ct_server) server = ct_server_start(&session.compiler, &session.inputs, port, &error);
    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_ADDRESS_IN_USE))
        ct_error(&command->diags,
                 "port %d is in use, perhaps by another studio; choose another with --port, or leave that "
                 "out to take any that is free",
                 port);
    else if (!server)
        ct_error(&command->diags, "cannot start the studio: %s", error->message);
    if (!cli_flush_messages(command) || !server)
        return CLI_FAILED;
    g_autofree char *address = g_strdup_printf("http://127.0.0.1:%d/", server->port);
    char *greeting = g_strdup_printf("The studio is at %s and runs until Ctrl-C.\n", address);
    if (cli_print_result(greeting) != CLI_DONE)
        return CLI_FAILED;
    if (!no_browser && !ct_open_in_browser(address, &error))
        (void)fprintf(stderr, "cartune: no browser could be started (%s); open the address yourself\n",
                      error->message);
    ct_run_until_signal(session.loop);
    return CLI_DONE;
}
