// Lends the studio a compiler: the command line's own importing, with the options that were typed, as
// callbacks that any thread may call.
#include "cli/session.h"

#include "build/log.h"

// One import's own copies of the command and its request, since a project adds to the settings, and several
// threads may import at once.
typedef struct {
    cli_command command;
    cli_request request;
} job;

static job start_job(const cli_session *session, ct_import_order order, GPtrArray *loaded) {
    job j = {{session->command->name, .inputs = order.inputs->songs, order.gate, loaded},
             .request.take = session->request.take};
    if (!order.inputs->folder) {
        j.command.import = session->command->import;
        j.request = session->request;
    }
    j.command.import.progress = j.request.settings.build.progress = j.request.take.progress =
        (ct_progress){0};
    j.command.import.hook = order.hook;
    j.request.settings.build.output = order.output;
    j.request.effect_files = order.inputs->effects;
    return j;
}

static bool import(job *j, ct_soundtrack *soundtrack, ct_diags *diags) {
    g_autofree char *misuse = NULL;
    j->command.diags = *diags;
    bool done = cli_prepare(&j->command, &j->request, soundtrack, &misuse);
    *diags = j->command.diags;
    ct_diags_set_file(diags, done ? cli_build_name(&j->command, NULL) : NULL);
    return misuse ? ct_error(diags, "%s", misuse) : done;
}

static bool prepare(void *session, ct_import_order order, ct_source *source, ct_diags *diags) {
    g_autoptr(GPtrArray) loaded = g_ptr_array_new_with_free_func(g_free);
    job j = start_job(session, order, loaded);
    bool done = import(&j, &source->soundtrack, diags);
    source->target = j.request.target;
    source->options = j.request.settings.build;
    return done;
}

// Imports one input, or one track of it, with the options that importing the whole project has settled. That
// has given the messages already, so these are dropped.
static bool import_alone(const job *whole, char *input, int track, ct_soundtrack *soundtrack) {
    job j = *whole;
    j.command.inputs = (char *[]){input, NULL};
    j.command.import.as_effects = false;
    j.command.import.track = track;
    j.request.effect_files = NULL;
    g_auto(ct_diags) ignored = {0};
    ct_diags_init(&ignored);
    return import(&j, soundtrack, &ignored);
}

// A VGM has one song and its own file's credits, so the input that gives the song is imported again alone.
static bool import_song(job *j, int number, ct_soundtrack *soundtrack, ct_diags *diags) {
    int given_track = j->command.import.track;
    g_autoptr(ct_source) whole = ct_source_new();
    if (!import(j, &whole->soundtrack, diags))
        return false;
    for (char **input = j->command.inputs; *input; input++) {
        g_autoptr(ct_source) part = ct_source_new();
        if (!import_alone(j, *input, given_track, &part->soundtrack))
            break;
        if (number >= (int)part->soundtrack.songs->len) {
            number -= (int)part->soundtrack.songs->len;
            continue;
        }
        // A score counts its songs before its effects, wherever they stand in it.
        const ct_song *song = ct_soundtrack_song(&part->soundtrack, number);
        bool is_score = !g_str_equal(song->file, *input) || cli_is_source(*input);
        int track = is_score ? number + 1 : song->track;
        if (import_alone(j, *input, given_track ? given_track : track, soundtrack))
            return true;
        break;
    }
    return ct_error(diags, "the project has changed on the disk; try again once it has built");
}

static bool passes_werror(const cli_command *command, ct_diags *diags) {
    for (guint i = 0; command->warnings_fail && i < diags->list->len; i++) {
        const ct_diag *diag = diags->list->pdata[i];
        if (diag->warning && !g_hash_table_contains(command->silenced, diag->warning))
            return ct_error(diags, "%s [-Werror]", diag->text);
    }
    return true;
}

static GBytes *make_log(void *session, ct_import_order order, int song, ct_diags *diags) {
    g_autoptr(GPtrArray) loaded = g_ptr_array_new_with_free_func(g_free);
    job j = start_job(session, order, loaded);
    g_autoptr(ct_source) source = ct_source_new();
    const cli_request *r = &j.request;
    if (!import_song(&j, song, &source->soundtrack, diags) ||
        !r->target->fit(&source->soundtrack, &r->settings.build, diags))
        return NULL;
    ct_build build;
    bool is_built = r->target->build(&build, &source->soundtrack, &r->settings.build, diags) &&
                    (order.inputs->folder || passes_werror(((cli_session *)session)->command, diags));
    GBytes *log =
        is_built ? ct_make_log(r->target, &build, &source->soundtrack, &r->take, false, diags) : NULL;
    r->target->clear(&build);
    return log;
}

// Returns how many arguments one of the command's own options takes up here, or 0.
static int own_option_length(const GOptionEntry *entries, const char *argument) {
    for (; g_str_has_prefix(argument, "--") && entries->long_name; entries++) {
        size_t length = strlen(entries->long_name);
        if (strncmp(argument + 2, entries->long_name, length) == 0 && strchr("=", argument[2 + length]))
            return entries->arg == G_OPTION_ARG_NONE || argument[2 + length] == '=' ? 1 : 2;
    }
    return 0;
}

// The command's arguments without its name and its own options.
static char **arguments_for_build(char **arguments, const GOptionEntry *entries) {
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    bool takes_options = true;
    for (int to_skip = 1; *arguments; arguments++) {
        takes_options &= !g_str_equal(*arguments, "--");
        if (!to_skip && takes_options)
            to_skip = own_option_length(entries, *arguments);
        if (to_skip)
            to_skip--;
        else
            g_strv_builder_add(kept, *arguments);
    }
    return g_strv_builder_end(kept);
}

bool cli_session_init(cli_session *session, cli_command *command, char **arguments, cli_manual manual) {
    g_autofree char *program = g_find_program_in_path(command->program);
    *session =
        (cli_session){command, .loop = g_main_loop_new(NULL, false),
                      .compiler = {prepare, make_log, session, ct_kept_imports_new(), command->silenced,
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
    ct_kept_imports_free(session->compiler.kept);
    g_strfreev(session->compiler.arguments);
    g_main_loop_unref(session->loop);
}
