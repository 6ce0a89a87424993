// From a request's files to a soundtrack and its console.
#include "cli/request.h"

#include "model/suggest.h"

static char *suggest_option(const char *name) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)CLI_SETTING_NAMES);
    for (const ct_target *const *target = CT_TARGETS; *target; target++)
        for (const ct_option *option = (*target)->options; option && option->name; option++)
            g_strv_builder_add(builder, option->name);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    g_autofree char *hint = ct_suggest(name, (const char *const *)names, "");
    return g_strdup_printf("there is no option \"%s\"; %s", name, hint);
}

static void tell_importers(cli_command *command) {
    command->import.with_keys = command->settings->build.compat & CT_LIKE_FAMITONE2;
    command->import.region = command->settings->build.region;
}

static void take_project_option(void *context, const char *name, const char *value, char **problem) {
    cli_command *command = context;
    int setting = ct_find_word(name, CLI_SETTING_NAMES);
    *problem = setting >= 0         ? cli_set(command->settings, setting, value)
               : cli_find_own(name) ? cli_set_own(command->settings, cli_find_own(name), value)
                                    : suggest_option(name);
    tell_importers(command);
}

// --track chooses among the songs, or among the effects if there are only those.
static bool import_all(cli_command *command, cli_request *r, ct_soundtrack *soundtrack) {
    command->settings = &r->settings;
    command->import.host = (ct_project_host){cli_load, take_project_option, command};
    tell_importers(command);
    for (char **input = command->inputs; *input; input++)
        if (!cli_import(command, soundtrack, *input))
            return false;

    command->import.as_effects = true;
    command->import.track = *command->inputs ? 0 : command->import.track;
    for (char **input = r->effect_files; input && *input; input++)
        if (!cli_import(command, soundtrack, *input))
            return false;
    return ct_take_check(&r->take, soundtrack, &command->diags);
}

bool cli_prepare(cli_command *command, cli_request *r, ct_soundtrack *soundtrack, char **misuse) {
    if (!import_all(command, r, soundtrack))
        return false;
    if (!r->target && soundtrack->console)
        cli_name_target(command, soundtrack->console, r);
    r->target = r->target ? r->target : ct_usual_target(soundtrack);
    if (!ct_target_plays(r->target, soundtrack, &command->diags))
        return false;
    g_autofree char *problem = cli_suit_settings(&r->settings, r->target);
    if (problem)
        *misuse = g_strconcat("--", problem, NULL);
    else if (r->settings.build.output == CT_OUTPUT_LOG && !r->target->log)
        *misuse = g_strdup_printf("there is no VGM for %s; make a .wav", r->target->console);
    return !*misuse;
}

const char *cli_build_name(const cli_command *command, const char *output) {
    return command->loaded->len > 1 && output ? output : command->loaded->pdata[0];
}
