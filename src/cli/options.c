// Parses the arguments with GOption, and takes the options that every command has.
#include "cli/cli.h"

#include "formats/dropping.h"

#include <stdio.h>

static const char *const WARNINGS[] = {"clipping", "convert", "effect", "engine", "expansion", "join",
                                       "loop",     "mixdown", "option", "rate",   "region",    "row",
                                       "score",    "slots",   "step",   "tuning", "writes",    NULL};

bool cli_misuse(const cli_command *command, const char *format, ...) {
    va_list args;
    va_start(args, format);
    g_autofree char *problem = g_strdup_vprintf(format, args);
    va_end(args);
    (void)fprintf(stderr, "cartune: error: %s%s `cartune %s --help`\n", problem,
                  g_str_has_suffix(problem, "?") ? " See" : "; see", command->name);
    return false;
}

char *cli_find_choice(const char *option, const char *value, const char *const *choices, int *chosen) {
    *chosen = ct_find_word(value, choices);
    g_autofree char *hint = *chosen < 0 ? ct_suggest(value, choices, "") : NULL;
    return hint ? g_strdup_printf("%s cannot be \"%s\"; %s", option, value, hint) : NULL;
}

int cli_choose(const cli_command *command, const char *option, const char *value, const char *const *choices,
               int fallback) {
    int chosen = fallback;
    g_autofree char *problem = value ? cli_find_choice(option, value, choices, &chosen) : NULL;
    if (problem)
        cli_misuse(command, "%s", problem);
    return chosen;
}

// GOption has no form like -Wno-loop, so those are taken out first. It would also take the file after a bare
// --drop-expansion for that option's value.
static bool run_parser(cli_command *command, GOptionContext *context, char **arguments) {
    g_autoptr(GStrvBuilder) others = g_strv_builder_new();
    for (bool takes_options = true; *arguments; arguments++) {
        takes_options &= !g_str_equal(*arguments, "--");
        if (takes_options && g_str_equal(*arguments, "-Werror")) {
            command->warnings_fail = true;
        } else if (takes_options && g_str_has_prefix(*arguments, "-Wno-")) {
            int warning = cli_choose(command, "-Wno-NAME", *arguments + strlen("-Wno-"), WARNINGS, 0);
            if (warning < 0)
                return false;
            g_hash_table_add(command->silenced, (void *)WARNINGS[warning]);
        } else if (takes_options && g_str_equal(*arguments, "--drop-expansion")) {
            g_strv_builder_add(others, "--drop-expansion=" CT_DROP_ALL);
        } else {
            g_strv_builder_add(others, *arguments);
        }
    }
    g_auto(GStrv) rest = g_strv_builder_end(others);
    g_autoptr(GError) error = NULL;
    return g_option_context_parse_strv(context, &rest, &error) || cli_misuse(command, "%s", error->message);
}

// given = [file "="] region
static bool take_input_region(cli_command *command, const char *given) {
    ct_import_options *import = &command->import;
    const char *equals = strrchr(given, '=');
    int region = cli_choose(command, "--input-region", equals ? equals + 1 : given,
                            (const char *[]){"ntsc", "pal", NULL}, 0);
    if (region < 0)
        return false;
    if (!equals) {
        import->region = region;
        import->region_is_own = true;
        return true;
    }
    g_autofree char *file = g_strndup(given, equals - given);
    g_autofree char *formats = ct_list_region_formats(false);
    if (!ct_import_takes_region(file))
        return cli_misuse(command, "--input-region is for %s, and \"%s\" is neither", formats, file);
    if (!import->file_regions)
        import->file_regions = g_array_new(false, false, sizeof(ct_file_region));
    g_array_append_vals(import->file_regions, &(ct_file_region){g_intern_string(file), region}, 1);
    return true;
}

bool cli_parse(cli_command *command, char **arguments, const char *usage, const char *summary,
               const GOptionEntry *entries) {
    g_autofree char *engine = NULL, *suffixes = ct_list_region_formats(true),
                    *region_help = g_strdup_printf(
                        "What every %s, or one FILE, was made for (default: --region)", suffixes);
    g_auto(GStrv) regions = NULL;
    g_autofree char *dropped = NULL, *problem = NULL;
    int track = G_MININT; // until it is given
    const GOptionEntry common[] = {
        {"track", 0, 0, G_OPTION_ARG_INT, &track, "Take only this track of each input, counted from 1", "N"},
        {"engine", 0, 0, G_OPTION_ARG_STRING, &engine, "Play by this tracker's rules, whatever the file says",
         "famitracker|dn"},
        {"input-region", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &regions, region_help, "ntsc|pal|FILE=REGION"},
        {"drop-expansion", 0, 0, G_OPTION_ARG_STRING, &dropped,
         "Leave out these expansion chips, or without =LIST all of them", "LIST"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &command->json, "Print the report as JSON", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &command->inputs, NULL, NULL},
        G_OPTION_ENTRY_NULL};
    g_autofree char *program = g_strconcat("cartune ", command->name, NULL);
    g_autofree char *names = g_strjoinv(", ", (char **)WARNINGS);
    g_autofree char *footer =
        g_strdup_printf("-Werror makes warnings fatal, and -Wno-NAME silences one: %s.", names);
    g_autoptr(GOptionContext) context = g_option_context_new(usage);
    g_set_prgname(program);
    g_option_context_set_summary(context, summary);
    g_option_context_set_description(context, footer);
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_add_main_entries(context, common, NULL);
    if (!run_parser(command, context, arguments))
        return false;
    if (!command->inputs)
        command->inputs = g_new0(char *, 1);
    if (track < 1 && track != G_MININT)
        return cli_misuse(command, "--track counts from 1");
    for (char **given = regions; given && *given; given++)
        if (!take_input_region(command, *given))
            return false;
    int chosen = cli_choose(command, "--engine", engine, (const char *[]){"famitracker", "dn", NULL}, 0);
    command->import.engine = engine ? CT_ENGINE_FAMITRACKER + chosen : CT_ENGINE_AUTO;
    command->import.track = MAX(track, 0);
    command->import.drop_expansion = dropped ? ct_read_dropped_chips(dropped, &problem) : NULL;
    return chosen >= 0 && (!problem || cli_misuse(command, "in --drop-expansion, %s", problem));
}
