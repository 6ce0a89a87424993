// From a request's files to a soundtrack and its console.
#include "cli/input.h"
#include "cli/request.h"
#include "formats/tracks.h"

#include "base/diag.h"
#include "chips/sn76489/psg.h"

static char *suggest_option(const char *name) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)CLI_SETTING_NAMES);
    for (const ct_target *const *target = CT_TARGETS; *target; target++)
        for (const ct_option *option = (*target)->options; option && option->name; option++)
            g_strv_builder_add(builder, option->name);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    g_autofree char *hint = ct_suggest(name, (const char *const *)names,
                                       "a project takes those that shape the driver and its data, such as "
                                       "optimize or region, and the others go on the command line");
    return g_strdup_printf("there is no option \"%s\"; %s", name, hint);
}

static void tell_importers(cli_command *command) {
    command->import.with_keys = command->settings->build.compat & CT_LIKE_FAMITONE2;
    if (!command->import.region_is_own)
        command->import.region = command->settings->build.region;
}

static bool take_project_option(void *context, const char *name, const char *value, char **problem) {
    cli_command *command = context;
    int setting = ct_find_word(name, CLI_SETTING_NAMES);
    *problem = setting >= 0         ? cli_set(command->settings, setting, value)
               : cli_find_own(name) ? cli_set_own(command->settings, cli_find_own(name), value)
                                    : suggest_option(name);
    tell_importers(command);
    return setting >= 0 || cli_find_own(name);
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
    cli_check_input_regions(command);
    return ct_take_check(&r->take, soundtrack, &command->diags);
}

static const char *first_project(const cli_command *command) {
    for (guint i = 0; i < command->loaded->len; i++)
        if (ct_import_is_named(command->loaded->pdata[i], ".tune"))
            return command->loaded->pdata[i];
    return command->loaded->pdata[0];
}

// `typed` has the settings before any project has added to them.
static bool suit_target(cli_command *command, cli_request *r, cli_settings typed, char **misuse) {
    g_autofree char *own_problem = cli_suit_settings(&typed, r->target),
                    *problem = cli_suit_settings(&r->settings, r->target);
    if (problem && !own_problem) {
        ct_diags_set_file(&command->diags, first_project(command));
        return ct_error(&command->diags, "option %s", problem);
    }
    if (problem)
        *misuse = g_strconcat("--", own_problem, NULL);
    else if (r->settings.build.output == CT_OUTPUT_LOG && !r->target->log)
        *misuse = g_strdup_printf("there is no VGM for %s; make a .wav", r->target->console);
    return !*misuse;
}

// A sound test names its console by its ending, but a folder's code may be built into a game for either.
static bool knows_console(cli_command *command, const cli_request *r, const ct_soundtrack *soundtrack) {
    if (r->target || soundtrack->console || r->settings.build.output != CT_OUTPUT_FOLDER ||
        ct_usual_target(soundtrack) != &ct_gg_target)
        return true;
    int track = 0;
    while (ct_psg_first_stereo_frame(&ct_soundtrack_track(soundtrack, track)->timeline) < 0)
        track++;
    const ct_song *song = ct_soundtrack_track(soundtrack, track);
    ct_diags_set_file(&command->diags, song->file);
    return ct_error(
        &command->diags,
        "%s \"%s\" is in stereo, and the Game Gear's code for that would hang a Master System; give "
        "--target gg to keep it or --target sms for mono, or name the console in the project",
        ct_song_kind(song), song->name);
}

bool cli_prepare(cli_command *command, cli_request *r, ct_soundtrack *soundtrack, char **misuse) {
    cli_settings typed = r->settings;
    if (!import_all(command, r, soundtrack) || !knows_console(command, r, soundtrack))
        return false;
    r->target = r->target ? r->target : ct_usual_target(soundtrack);
    soundtrack->console = r->target->name;
    if (typed.given[CLI_REGION] && r->settings.build.output == CT_OUTPUT_SCORE &&
        r->target != &ct_md_target && typed.build.region != soundtrack->region) {
        ct_diags_set_file(&command->diags, r->output);
        ct_warn(&command->diags, "option",
                "a score keeps its songs' own region; give --region when you build from it");
    }
    return ct_target_plays(r->target, soundtrack, &command->diags) && suit_target(command, r, typed, misuse);
}

const char *cli_build_name(const cli_command *command, const char *output) {
    return command->loaded->len > 1 && output ? output : command->loaded->pdata[0];
}
