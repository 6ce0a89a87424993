// Takes a request from its files to a soundtrack and its console. A project may set options as it is
// imported, and the inputs may be what names the console, so the settings are checked against the console
// only at the end.
#include "cli/request.h"

static char *suggest_option(const char *name) {
    g_auto(GStrv) names = g_strdupv((char **)CLI_SETTING_NAMES);
    for (const ct_target *const *target = CT_TARGETS; *target; target++)
        for (const ct_option *option = (*target)->options; option && option->name; option++)
            ct_strv_append(&names, option->name);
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
    const ct_option *own = NULL;
    for (const ct_target *const *target = CT_TARGETS; *target && !own; target++)
        own = ct_target_option(*target, name);
    if (setting >= 0)
        *problem = cli_set(command->settings, setting, value);
    else
        *problem = own ? cli_set_own(command->settings, own, value) : suggest_option(name);
    tell_importers(command);
    return setting >= 0 || own;
}

static void check_settings_of_recordings(const ct_soundtrack *soundtrack, ct_diags *diags) {
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++) {
        const ct_song *song = ct_soundtrack_track(soundtrack, track);
        if (!(song->bits || song->attenuation) || ct_first_chip(song)->plays_clips)
            continue;
        ct_diags_set_file(diags, song->file);
        ct_warn(diags, "option", "%s \"%s\" is no recording, so its %s= does nothing; take that out",
                ct_song_kind(song), song->name, song->bits ? "bits" : "attenuation");
    }
}

// --track chooses among the songs, or among the effects if there are only those.
static bool import_all(cli_command *command, cli_request *r, ct_soundtrack *soundtrack) {
    command->settings = &r->settings;
    command->import.host = cli_host(command);
    command->import.host.set_option = take_project_option;
    tell_importers(command);
    for (char **input = command->inputs; *input; input++)
        if (!cli_import(command, soundtrack, *input))
            return false;

    command->import.as_effects = true;
    if (*command->inputs)
        command->import.track = 0;
    for (char **input = r->effect_files; input && *input; input++)
        if (!cli_import(command, soundtrack, *input))
            return false;
    cli_check_input_regions(command);
    check_settings_of_recordings(soundtrack, &command->diags);
    return ct_take_check(&r->take, soundtrack, &command->diags);
}

bool cli_is_source(const char *path) {
    const ct_file_format *format = ct_format_by_suffix(path);
    return format && format->is_source;
}

static const char *first_project(const cli_command *command) {
    for (guint i = 0; i < command->loaded->len; i++)
        if (cli_is_source(command->loaded->pdata[i]))
            return command->loaded->pdata[i];
    return command->loaded->pdata[0];
}

// A setting that the console lacks is a misuse if it was typed, and else an error in the project. `typed` has
// the settings before any project has added to them.
static bool suit_target(cli_command *command, cli_request *r, cli_settings typed, char **misuse) {
    g_autofree char *own_problem = cli_suit_settings(&typed, r->target),
                    *problem = cli_suit_settings(&r->settings, r->target);
    if (problem && !own_problem) {
        ct_diags_set_file(&command->diags, first_project(command));
        return ct_error(&command->diags, "option %s", problem);
    }
    if (problem)
        *misuse = g_strconcat("--", own_problem, NULL);
    else if (r->settings.build.output == CT_OUTPUT_LOG && !r->target->vgm_system)
        *misuse = g_strdup_printf("there is no VGM for %s; make a .wav", r->target->console);
    return !*misuse;
}

// Two consoles may share a chip and differ in stereo. A sound test names its console by its ending, but a
// folder's code could be built into a game for either, so there a track's stereo is not enough to choose.
static bool knows_console(cli_command *command, const cli_request *r, const ct_soundtrack *soundtrack) {
    if (r->target || soundtrack->console || r->settings.build.output != CT_OUTPUT_FOLDER)
        return true;
    const ct_target *stereo = ct_usual_target(soundtrack), *const *mono = CT_TARGETS;
    while (*mono && ((*mono)->stereo || !ct_target_has_chip(*mono, stereo->chips[0])))
        mono++;
    for (int track = 0; stereo->stereo && *mono && track < ct_soundtrack_tracks(soundtrack); track++) {
        ct_song *song = ct_soundtrack_track(soundtrack, track);
        g_autoptr(GPtrArray) alone = g_ptr_array_new(), none = g_ptr_array_new();
        g_ptr_array_add(alone, song);
        if (ct_usual_target(&(ct_soundtrack){.songs = alone, .effects = none}) != stereo)
            continue;
        ct_diags_set_file(&command->diags, song->file);
        return ct_error(&command->diags,
                        "%s \"%s\" is in stereo, and %s's code for that would hang a %s; give "
                        "--target %s to keep it or --target %s for mono, or name the console in the project",
                        ct_song_kind(song), song->name, stereo->console, (*mono)->console + strlen("the "),
                        stereo->name, (*mono)->name);
    }
    return true;
}

bool cli_prepare(cli_command *command, cli_request *r, ct_soundtrack *soundtrack, char **misuse) {
    cli_settings typed = r->settings;
    if (!import_all(command, r, soundtrack) || !knows_console(command, r, soundtrack))
        return false;
    if (!r->target)
        r->target = ct_usual_target(soundtrack);
    soundtrack->console = r->target->name;
    // A console that plays clips writes its scores itself, for the region that is given.
    if (typed.given[CLI_REGION] && r->settings.build.output == CT_OUTPUT_SCORE &&
        !r->target->chips[0]->plays_clips && typed.build.region != soundtrack->region) {
        ct_diags_set_file(&command->diags, r->output);
        ct_warn(&command->diags, "option",
                "a score keeps its songs' own region; give --region when you build from it");
    }
    return ct_target_plays(r->target, soundtrack, &command->diags) && suit_target(command, r, typed, misuse);
}

const char *cli_build_name(const cli_command *command, const char *output) {
    return command->loaded->len > 1 && output ? output : command->loaded->pdata[0];
}
