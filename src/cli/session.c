#include "cli/session.h"

#include <glib-unix.h>
#include <signal.h>

// Works on copies, since a project adds to the settings and threads may be at it together.
static bool prepare(void *context, const ct_inputs *inputs, ct_gate gate, ct_source *source,
                    ct_diags *diags) {
    const cli_session *session = context;
    g_autoptr(GPtrArray) loaded = g_ptr_array_new_with_free_func(g_free);
    cli_command command = {session->command->name, .inputs = inputs->songs, gate, loaded, .diags = *diags};
    cli_request r = {.settings.build.output = CT_OUTPUT_AUDIO};
    if (!inputs->folder) {
        command.import = session->command->import;
        r = session->request;
    }
    command.import.progress = r.settings.build.progress = (ct_progress){0};
    r.effect_files = inputs->effects;
    g_autofree char *misuse = NULL;
    bool done = cli_prepare(&command, &r, &source->soundtrack, &misuse) &&
                r.target->fit(&source->soundtrack, &r.settings.build, &command.diags);
    *diags = command.diags;
    ct_diags_set_file(diags, done ? cli_build_name(&command, NULL) : NULL);
    source->target = r.target;
    source->options = r.settings.build;
    return misuse ? ct_error(diags, "%s", misuse) : done;
}

// Returns how many arguments one of the command's own options takes up here, or 0.
static int own_option_length(const GOptionEntry *entries, const char *argument) {
    for (; g_str_has_prefix(argument, "--") && entries->long_name; entries++) {
        size_t length = strlen(entries->long_name);
        if (strncmp(argument + 2, entries->long_name, length) == 0 && strchr("=", argument[2 + length]))
            return 1 + (entries->arg != G_OPTION_ARG_NONE && !argument[2 + length]);
    }
    return 0;
}

static char **arguments_for_build(char **arguments, const GOptionEntry *entries) {
    char **kept = g_new0(char *, 1);
    bool has_options = true;
    for (int skip = 1; *arguments; arguments++, skip -= skip > 0) {
        has_options &= !g_str_equal(*arguments, "--");
        if (!skip && !(has_options && (skip = own_option_length(entries, *arguments))))
            ct_strv_append(&kept, *arguments);
    }
    return kept;
}

bool cli_session_init(cli_session *session, cli_command *command, char **arguments, cli_manual manual) {
    g_autofree char *program = g_find_program_in_path(command->program);
    *session = (cli_session){command, .loop = g_main_loop_new(NULL, false),
                             .compiler = {prepare, session, command->silenced,
                                          g_intern_string(program ? program : command->program),
                                          arguments_for_build(arguments, manual.entries)}};
    if (!cli_read_request(command, arguments, manual, &session->request))
        return false;
    session->inputs = ct_inputs_copy(&(ct_inputs){command->inputs, session->request.effect_files, NULL});
    return true;
}

void cli_session_clear(cli_session *session) {
    cli_request_clear(&session->request);
    ct_inputs_clear(&session->inputs);
    g_strfreev(session->compiler.arguments);
    g_main_loop_unref(session->loop);
}

static gboolean quit(void *loop) {
    g_main_loop_quit(loop);
    return G_SOURCE_CONTINUE;
}

void cli_session_run(cli_session *session) {
    guint watches[] = {g_unix_signal_add(SIGINT, quit, session->loop),
                       g_unix_signal_add(SIGTERM, quit, session->loop),
                       g_unix_signal_add(SIGHUP, quit, session->loop)};
    g_main_loop_run(session->loop);
    for (size_t i = 0; i < G_N_ELEMENTS(watches); i++)
        g_source_remove(watches[i]);
}
