#include "cli/request.h"

#include "model/suggest.h"

enum { MAX_LOOPS = 1000, MAX_FADE_SECONDS = 600, MAX_SECONDS = CT_MAX_TAKE_HOURS * 3600 };

// The options that are words, as given.
typedef struct {
    char **settings[CLI_SETTINGS];
    char *target, *script;
    struct {
        const ct_option *option;
        char *value;
        gboolean on;
    } own[CT_MAX_OWN_OPTIONS]; // up to one without an option
} words;

static bool name_target(const cli_command *command, const char *name, cli_request *r) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
    for (const ct_target *const *target = CT_TARGETS; *target; target++)
        g_ptr_array_add(names, (void *)(*target)->name);
    int chosen = cli_choose(command, "--target", name, (const char *const *)names->pdata, 0);
    r->target = name && chosen >= 0 ? CT_TARGETS[chosen] : NULL;
    return chosen >= 0;
}

// Those that belong to one console.
static bool choose_own_output(const cli_command *command, cli_request *r, const char *lower) {
    g_autoptr(GString) known = g_string_new(NULL);
    for (const ct_target *const *target = CT_TARGETS; *target; target++) {
        const char *suffixes[] = {
            [CT_OUTPUT_MUSIC_FILE] = (*target)->music_suffix, [CT_OUTPUT_ROM] = (*target)->rom_suffix};
        for (size_t kind = 0; kind < G_N_ELEMENTS(suffixes); kind++) {
            if (suffixes[kind])
                g_string_append_printf(known, "%s, ", suffixes[kind]);
            if (!suffixes[kind] || !g_str_has_suffix(lower, suffixes[kind]))
                continue;
            if (r->target && r->target != *target)
                return cli_misuse(command, "a %s is for %s, and --target names %s; make them agree",
                                  suffixes[kind], (*target)->console, r->target->console);
            r->settings.build.output = kind;
            r->target = *target;
            return true;
        }
    }
    return cli_misuse(command,
                      "the output's ending says what to make, and \"%s\" has none of %s.tfx, .wav, .vgm and "
                      ".tune, nor a / for a game's folder",
                      r->output, known->str);
}

static bool choose_output(const cli_command *command, cli_request *r) {
    static const char *const suffixes[] = {[CT_OUTPUT_AUDIO] = ".wav",
                                           [CT_OUTPUT_FOLDER] = "/",
                                           [CT_OUTPUT_LOG] = ".vgm",
                                           [CT_OUTPUT_SCORE] = ".tune",
                                           [CT_OUTPUT_TFX] = ".tfx"};
    if (!r->output)
        return cli_misuse(command, "no output is named; add -o song.wav");
    g_autofree char *lower = g_ascii_strdown(r->output, -1);
    r->settings.build.output_name = strrchr(r->output, '/') ? strrchr(r->output, '/') + 1 : r->output;
    r->zipped = g_str_has_suffix(lower, ".vgz");
    for (size_t kind = CT_OUTPUT_AUDIO; kind < G_N_ELEMENTS(suffixes); kind++) {
        r->settings.build.output = kind;
        if (g_str_has_suffix(lower, suffixes[kind]) || (r->zipped && kind == CT_OUTPUT_LOG))
            return true;
    }
    return choose_own_output(command, r, lower);
}

static bool choose_own_options(const cli_command *command, const words *w, cli_request *r) {
    for (int i = 0; w->own[i].option; i++) {
        const char *value = w->own[i].on ? "on" : w->own[i].value;
        g_autofree char *problem = value ? cli_set_own(&r->settings, w->own[i].option, value) : NULL;
        if (problem)
            return cli_misuse(command, "--%s", problem);
    }
    return true;
}

// Of an option that is given twice, the last counts.
static bool choose_settings(const cli_command *command, const words *w, cli_request *r) {
    for (cli_setting setting = 0; setting < CLI_SETTINGS; setting++) {
        for (int i = w->settings[setting] ? (int)g_strv_length(w->settings[setting]) : 0; i-- > 0;) {
            if ((int)setting >= CLI_FIRST_FOR_FOLDER && r->settings.build.output != CT_OUTPUT_FOLDER)
                return cli_misuse(command, "--%s is for a game's folder; end the output with /",
                                  CLI_SETTING_NAMES[setting]);
            g_autofree char *problem = cli_set(&r->settings, setting, w->settings[setting][i]);
            if (problem)
                return cli_misuse(command, "--%s", problem);
        }
    }
    return true;
}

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

void cli_tell_importers(cli_command *command) {
    command->import.with_keys = command->settings->build.compat & CT_LIKE_FAMITONE2;
    command->import.region = command->settings->build.region;
}

static void take_project_option(void *context, const char *name, const char *value, char **problem) {
    cli_command *command = context;
    int setting = ct_find_word(name, CLI_SETTING_NAMES);
    *problem = setting >= 0         ? cli_set(command->settings, setting, value)
               : cli_find_own(name) ? cli_set_own(command->settings, cli_find_own(name), value)
                                    : suggest_option(name);
    cli_tell_importers(command);
}

static void clear_order(void *order) {
    g_free(((ct_timed_order *)order)->entry);
}

// script = order ("," order)*;  order = [seconds ":"] (level | entry)
static bool read_script(const cli_command *command, const char *script, GArray *orders) {
    g_auto(GStrv) items = g_strsplit(script, ",", -1);
    double last = 0;
    for (char **item = items; *item; item++) {
        char *what = g_strstrip(*item), *colon = strchr(what, ':'), *end = colon;
        ct_timed_order order = {.seconds = colon ? g_ascii_strtod(what, &end) : 0};
        guint64 level = 0;
        what = colon ? colon + 1 : what;
        bool is_level = g_ascii_string_to_unsigned(what, 10, 0, CT_MAX_INTENSITY, &level, NULL);
        if (end != colon || !(order.seconds >= last && order.seconds <= MAX_SECONDS) ||
            (!is_level && (!*what || g_ascii_isdigit(*what))))
            return cli_misuse(command,
                              "--intensity takes levels from 0 to %d or entries, each after its second and "
                              "in order, as in 0,10:2,30.5:boss; \"%s\" is not one",
                              CT_MAX_INTENSITY, *item);
        order.intensity = (int)level;
        order.entry = is_level ? NULL : g_strdup(what);
        g_array_append_val(orders, order);
        last = order.seconds;
    }
    return true;
}

static bool can_steer(const cli_command *command, const words *w, const cli_request *r) {
    ct_output_kind output = r->settings.build.output;
    return output == CT_OUTPUT_AUDIO || output == CT_OUTPUT_LOG ||
           !(w->script || r->take.seed || r->take.seconds) ||
           cli_misuse(command, "--seed, --intensity and --length are for a .wav or a .vgm; elsewhere the "
                               "game steers the song");
}

static bool interpret(const cli_command *command, const words *w, cli_request *r) {
    if (!*command->inputs && !r->effect_files)
        return cli_misuse(command, "no input file is named");
    if (r->take.loops < 1 || r->take.loops > MAX_LOOPS)
        return cli_misuse(command, "--loops takes 1 to %d", MAX_LOOPS);
    if (!(r->take.fade_seconds >= 0 && r->take.fade_seconds <= MAX_FADE_SECONDS))
        return cli_misuse(command, "--fade takes 0 to %d seconds", MAX_FADE_SECONDS);
    if (!(r->take.seconds >= 0 && r->take.seconds <= MAX_SECONDS))
        return cli_misuse(command, "--length takes up to %d seconds", MAX_SECONDS);
    if (r->take.seed < 0 || r->take.seed >= CT_CHANCES)
        return cli_misuse(command, "--seed takes 0 to %d", CT_CHANCES - 1);
    return name_target(command, w->target, r) && choose_output(command, r) && can_steer(command, w, r) &&
           choose_settings(command, w, r) && choose_own_options(command, w, r) &&
           (!w->script || read_script(command, w->script, r->take.orders));
}

static bool is_listed(const words *w, const char *name) {
    for (int i = 0; w->own[i].option; i++)
        if (g_str_equal(w->own[i].option->name, name))
            return true;
    return false;
}

static void add_own_options(GArray *entries, words *w) {
    int count = 0;
    for (const ct_target *const *target = CT_TARGETS; *target; target++) {
        for (const ct_option *option = (*target)->options; option && option->name; option++) {
            if (is_listed(w, option->name))
                continue;
            g_assert(count + 1 < CT_MAX_OWN_OPTIONS);
            GOptionEntry entry = {option->name,    0, 0, G_OPTION_ARG_NONE, &w->own[count].on, option->help,
                                  option->argument};
            entry.arg = option->argument ? G_OPTION_ARG_STRING : G_OPTION_ARG_NONE;
            entry.arg_data = option->argument ? (void *)&w->own[count].value : entry.arg_data;
            g_array_append_val(entries, entry);
            w->own[count++].option = option;
        }
    }
}

static bool parse(cli_command *command, char **arguments, words *w, cli_request *r) {
    const GOptionEntry common[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &r->output,
         "A folder/ for a game; a sound test (.nes, .sms, .gg, .gen, .a26); or a .wav, .vgm, .tune, .nsf, "
         ".tfx or .dpcm",
         "OUTPUT"},
        {"sfx", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &r->effect_files,
         "Take this file's tracks as sound effects", "FILE"},
        {"with", 0, 0, G_OPTION_ARG_STRING_ARRAY, &w->settings[CLI_WITH], "Add these to the driver",
         "volume,mute,cues"},
        {"optimize", 0, 0, G_OPTION_ARG_STRING_ARRAY, &w->settings[CLI_OPTIMIZE],
         "What to save first (default: balanced)", "size|balanced|speed"},
        {"target", 0, 0, G_OPTION_ARG_STRING, &w->target,
         "The console (default: the output's, or the inputs')", "nes|sms|gg|md|a2600"},
        {"region", 0, 0, G_OPTION_ARG_STRING_ARRAY, &w->settings[CLI_REGION],
         "Build for this region (default: the inputs')", "ntsc|pal|dendy|pal60|all"},
        {"bank-size", 0, 0, G_OPTION_ARG_STRING_ARRAY, &w->settings[CLI_BANK_SIZE],
         "Split songs and samples into banks of this size", "BYTES"},
        {"zero-page", 0, 0, G_OPTION_ARG_STRING_ARRAY, &w->settings[CLI_ZERO_PAGE],
         "How much of it to use (default: fast; small with --compat)", "fast|small"},
        {"dialect", 0, 0, G_OPTION_ARG_STRING_ARRAY, &w->settings[CLI_DIALECT],
         "For a folder: the assembler, if not the console's usual one", "NAME"},
        {"compat", 0, 0, G_OPTION_ARG_STRING_ARRAY, &w->settings[CLI_COMPAT],
         "For a folder: add another driver's calls", "famitone2|psglib|sfxplay"},
        {"segment", 0, 0, G_OPTION_ARG_STRING_ARRAY, &w->settings[CLI_SEGMENT],
         "For a folder: name the segment for code, data, zeropage, ram, samples or banks", "KIND=NAME"},
        {"depfile", 0, 0, G_OPTION_ARG_FILENAME, &r->depfile, "Write a rule for make that lists the inputs",
         "FILE"},
        {"loops", 0, 0, G_OPTION_ARG_INT, &r->take.loops, "For a .wav: passes through the loop (default: 2)",
         "N"},
        {"fade", 0, 0, G_OPTION_ARG_DOUBLE, &r->take.fade_seconds,
         "For a .wav: the fade after those (default: 5)", "SECONDS"},
        {"seed", 0, 0, G_OPTION_ARG_INT, &r->take.seed,
         "For a .wav or .vgm of a song that branches: its random choices", "N"},
        {"intensity", 0, 0, G_OPTION_ARG_STRING, &w->script, "Likewise: the levels and entries, by seconds",
         "0,10:2,30:boss"},
        {"length", 0, 0, G_OPTION_ARG_DOUBLE, &r->take.seconds, "Likewise: how long it plays", "SECONDS"}};
    g_autoptr(GArray) entries = g_array_new(true, true, sizeof(GOptionEntry));
    g_array_append_vals(entries, common, G_N_ELEMENTS(common));
    add_own_options(entries, w);
    if (!cli_parse(command, arguments, "INPUT... -o OUTPUT",
                   "Compiles songs and effects for a console, verifies the result and reports its costs.",
                   (GOptionEntry *)(void *)entries->data))
        return false;
    return interpret(command, w, r);
}

bool cli_read_request(cli_command *command, char **arguments, cli_request *r) {
    ct_progress progress = command->import.progress;
    *r = (cli_request){

        .settings.build.progress = progress,
        .take = {2, 5, .orders = g_array_new(false, false, sizeof(ct_timed_order)), .progress = progress}};
    g_array_set_clear_func(r->take.orders, clear_order);
    command->settings = &r->settings;
    command->import.host.set_option = take_project_option;
    words w = {0};
    bool understood = parse(command, arguments, &w, r);
    for (int setting = 0; setting < CLI_SETTINGS; setting++)
        g_strfreev(w.settings[setting]);
    for (int i = 0; w.own[i].option; i++)
        g_free(w.own[i].value);
    g_free(w.target);
    g_free(w.script);
    return understood;
}

int cli_choose_target(cli_command *command, cli_request *r, const ct_soundtrack *soundtrack) {
    if (!r->target && soundtrack->console)
        name_target(command, soundtrack->console, r);
    r->target = r->target ? r->target : ct_usual_target(soundtrack);
    if (!ct_target_plays(r->target, soundtrack, &command->diags))
        return CLI_FAILED;
    g_autofree char *problem = cli_suit_settings(&r->settings, r->target);
    if (problem)
        cli_misuse(command, "--%s", problem);
    else if (r->settings.build.output == CT_OUTPUT_LOG && !r->target->log)
        cli_misuse(command, "there is no VGM for %s; make a .wav", r->target->console);
    else
        return CLI_DONE;
    return CLI_MISUSED;
}

void cli_request_clear(cli_request *r) {
    g_free(r->output);
    g_free(r->depfile);
    g_strfreev(r->effect_files);
    g_array_unref(r->take.orders);
}
