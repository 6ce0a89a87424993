// Reads the options of the commands that compile. GOption first collects them as words. They are then checked
// in order, since the output decides which of the others apply.
#include "cli/request.h"

enum {
    NOT_GIVEN = G_MININT,
    USUAL_LOOPS = 2,
    MAX_LOOPS = 1000,
    USUAL_FADE_SECONDS = 5,
    MAX_FADE_SECONDS = 600
};
enum { MAX_SECONDS = CT_MAX_TAKE_HOURS * 3600 };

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

static void clear_words(words *w) {
    for (int setting = 0; setting < CLI_SETTINGS; setting++)
        g_strfreev(w->settings[setting]);
    for (int i = 0; w->own[i].option; i++)
        g_free(w->own[i].value);
    g_free(w->target);
    g_free(w->script);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(words, clear_words)

// Of an option that is given twice, the last counts. cli_set keeps the first, so they go to it backwards.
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
    for (int i = 0; w->own[i].option; i++) {
        const char *value = w->own[i].on ? "on" : w->own[i].value;
        g_autofree char *problem = value ? cli_set_own(&r->settings, w->own[i].option, value) : NULL;
        if (problem)
            return cli_misuse(command, "--%s", problem);
    }
    return true;
}

static void clear_order(void *order) {
    g_free(((ct_timed_order *)order)->entry);
}

// The value of --intensity.
// script = order ("," order)*;  order = [seconds ":"] (level | entry)
static bool read_script(const cli_command *command, const char *script, GArray *orders) {
    g_array_set_clear_func(orders, clear_order);
    g_auto(GStrv) items = g_strsplit(script, ",", -1);
    double last = 0;
    for (char **item = items; *item; item++) {
        char *what = g_strstrip(*item), *colon = strchr(what, ':'), *end = colon;
        ct_timed_order order = {.seconds = colon ? g_ascii_strtod(what, &end) : 0};
        guint64 level = 0;
        if (colon)
            what = colon + 1;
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

// A word for each console: its name, or the suffix of its ROM.
static char **list_targets(bool as_roms) {
    char **list = NULL;
    for (const ct_target *const *target = CT_TARGETS; *target; target++)
        ct_strv_append(&list, as_roms ? (*target)->rom_suffix : (*target)->name);
    return list;
}

static bool interpret(const cli_command *command, const cli_manual *manual, const words *w, cli_request *r) {
    if (!*command->inputs && !r->effect_files && !manual->needs_no_input)
        return cli_misuse(command, "no input file is named");
    r->has_loops = r->take.loops != NOT_GIVEN;
    if (!r->has_loops)
        r->take.loops = USUAL_LOOPS;
    if (r->take.loops < 1 || r->take.loops > MAX_LOOPS)
        return cli_misuse(command, "--loops takes 1 to %d", MAX_LOOPS);
    if (!(r->take.fade_seconds >= 0 && r->take.fade_seconds <= MAX_FADE_SECONDS))
        return cli_misuse(command, "--fade takes 0 to %d seconds", MAX_FADE_SECONDS);
    if (!(r->take.seconds >= 0 && r->take.seconds <= MAX_SECONDS))
        return cli_misuse(command, "--length takes up to %d seconds", MAX_SECONDS);
    if (r->take.seed < 0 || r->take.seed >= CT_CHANCES)
        return cli_misuse(command, "--seed takes 0 to %d", CT_CHANCES - 1);
    g_auto(GStrv) names = list_targets(false);
    int target = cli_choose(command, "--target", w->target, (const char *const *)names, 0);
    r->target = w->target && target >= 0 ? CT_TARGETS[target] : NULL;
    if (target < 0 || (manual->has_output && !cli_choose_output(command, r)))
        return false;
    ct_output_kind output = r->settings.build.output;
    bool is_steered = w->script || r->take.seed || r->take.seconds || r->take.loops != USUAL_LOOPS ||
                      r->take.fade_seconds != USUAL_FADE_SECONDS;
    if (is_steered && output != CT_OUTPUT_AUDIO && output != CT_OUTPUT_LOG)
        return cli_misuse(command, "--loops, --fade, --length, --seed and --intensity are for a .wav or a "
                                   ".vgm; elsewhere the game steers the song");
    return choose_settings(command, w, r) && (!w->script || read_script(command, w->script, r->take.orders));
}

// Adds every console's own options, each name once.
static void add_own_options(GArray *entries, words *w) {
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    int count = 0;
    for (const ct_target *const *target = CT_TARGETS; *target; target++) {
        for (const ct_option *option = (*target)->options; option && option->name; option++) {
            if (!g_hash_table_add(names, (void *)option->name))
                continue;
            g_assert(count + 1 < CT_MAX_OWN_OPTIONS);
            GOptionEntry entry = {option->name,    0, 0, G_OPTION_ARG_NONE, &w->own[count].on, option->help,
                                  option->argument};
            if (option->argument) {
                entry.arg = G_OPTION_ARG_STRING;
                entry.arg_data = &w->own[count].value;
            }
            g_array_append_val(entries, entry);
            w->own[count++].option = option;
        }
    }
}

static void add_output_options(GArray *entries, words *w, cli_request *r) {
    g_auto(GStrv) suffixes = list_targets(true);
    g_autofree char *roms = g_strjoinv(", ", suffixes),
                    *help = g_strdup_printf("A folder/ for a game; a sound test (%s); or a .wav, .vgm, "
                                            ".tune, .nsf, .tfx or .dpcm; or an .html report with sound",
                                            roms);
    const GOptionEntry options[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &r->output, g_intern_string(help), "OUTPUT"},
        {"dialect", 0, 0, G_OPTION_ARG_STRING_ARRAY, &w->settings[CLI_DIALECT],
         "For a folder: the assembler, if not the console's usual one", "NAME"},
        {"compat", 0, 0, G_OPTION_ARG_STRING_ARRAY, &w->settings[CLI_COMPAT],
         "For a folder: add another driver's calls", "famitone2|famistudio|psglib|sfxplay|xgm2"},
        {"segment", 0, 0, G_OPTION_ARG_STRING_ARRAY, &w->settings[CLI_SEGMENT],
         "For a folder: name the segment for code, data, zeropage, ram, samples or banks", "KIND=NAME"},
        {"prefix", 0, 0, G_OPTION_ARG_STRING_ARRAY, &w->settings[CLI_PREFIX],
         "For a folder: start its names with this in place of ct, so that a game can have two", "NAME"},
        {"depfile", 0, 0, G_OPTION_ARG_FILENAME, &r->depfile, "Write a rule for make that lists the inputs",
         "FILE"},
        {"loops", 0, 0, G_OPTION_ARG_INT, &r->take.loops,
         "For a .wav: passes through the loop (default: 2; in a report, 1)", "N"},
        {"fade", 0, 0, G_OPTION_ARG_DOUBLE, &r->take.fade_seconds,
         "For a .wav: the fade after those (default: 5)", "SECONDS"},
        {"seed", 0, 0, G_OPTION_ARG_INT, &r->take.seed,
         "For a .wav or .vgm of a song that branches: its random choices", "N"},
        {"intensity", 0, 0, G_OPTION_ARG_STRING, &w->script, "Likewise: the levels and entries, by seconds",
         "0,10:2,30:boss"},
        {"length", 0, 0, G_OPTION_ARG_DOUBLE, &r->take.seconds, "Likewise: how long it plays", "SECONDS"}};
    g_array_append_vals(entries, options, G_N_ELEMENTS(options));
}

bool cli_read_request(cli_command *command, char **arguments, cli_manual manual, cli_request *r) {
    ct_progress progress = command->import.progress;
    GArray *orders = g_array_new(false, false, sizeof(ct_timed_order));
    *r = (cli_request){.settings.build = {CT_OUTPUT_AUDIO, .progress = progress},
                       .take = {NOT_GIVEN, USUAL_FADE_SECONDS, .orders = orders, .progress = progress}};
    g_auto(words) w = {0};
    g_auto(GStrv) names = list_targets(false);
    g_autofree char *targets = g_strjoinv("|", names);
    const GOptionEntry common[] = {
        {"sfx", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &r->effect_files,
         "Take this file's tracks as sound effects", "FILE"},
        {"with", 0, 0, G_OPTION_ARG_STRING_ARRAY, &w.settings[CLI_WITH], "Add these to the driver",
         "volume,mute,cues,tempo,pitch"},
        {"optimize", 0, 0, G_OPTION_ARG_STRING_ARRAY, &w.settings[CLI_OPTIMIZE],
         "What to save first (default: balanced)", "size|balanced|speed"},
        {"target", 0, 0, G_OPTION_ARG_STRING, &w.target,
         "The console (default: the output's, or the inputs')", targets},
        {"region", 0, 0, G_OPTION_ARG_STRING_ARRAY, &w.settings[CLI_REGION],
         "Build for this region (default: the inputs')", "ntsc|pal|dendy|pal60|all"},
        {"bank-size", 0, 0, G_OPTION_ARG_STRING_ARRAY, &w.settings[CLI_BANK_SIZE],
         "Split songs and samples into banks of this size", "BYTES"},
        {"zero-page", 0, 0, G_OPTION_ARG_STRING_ARRAY, &w.settings[CLI_ZERO_PAGE],
         "The most of it to use (default: 64; small with --compat)", "BYTES|small|fast"}};
    g_autoptr(GArray) entries = g_array_new(true, true, sizeof(GOptionEntry));
    for (const GOptionEntry *entry = manual.entries; entry && entry->long_name; entry++)
        g_array_append_vals(entries, entry, 1);
    if (manual.has_output)
        add_output_options(entries, &w, r);
    g_array_append_vals(entries, common, G_N_ELEMENTS(common));
    add_own_options(entries, &w);
    return cli_parse(command, arguments, manual.usage, manual.summary, (void *)entries->data) &&
           interpret(command, &manual, &w, r);
}

void cli_request_clear(cli_request *r) {
    g_free(r->output);
    g_free(r->depfile);
    g_strfreev(r->effect_files);
    g_array_unref(r->take.orders);
}
