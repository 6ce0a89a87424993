#include "cli/cli.h"
#include "export/report.h"
#include "export/wav.h"

enum { MAX_LOOPS = 1000, MAX_FADE_SECONDS = 600, ANY_REGION = 2 };

typedef struct {
    const ct_target *target;
    char *output, *depfile;
    char **segments; // as given
    int region;
    ct_build_options build;
    ct_wav_options wav;
} request;

static bool choose_output(const cli_command *command, request *r) {
    if (!r->output)
        return cli_misuse(command, "no output is named; add -o song%s", r->target->music_suffix);
    const char *suffixes[] = {[CT_OUTPUT_MUSIC_FILE] = r->target->music_suffix,
                              [CT_OUTPUT_ROM] = r->target->rom_suffix,
                              [CT_OUTPUT_AUDIO] = ".wav",
                              [CT_OUTPUT_FOLDER] = "/"};
    g_autofree char *lower = g_ascii_strdown(r->output, -1);
    for (size_t kind = 0; kind < G_N_ELEMENTS(suffixes); kind++) {
        r->build.output = kind;
        if (g_str_has_suffix(lower, suffixes[kind]))
            return true;
    }
    return cli_misuse(command,
                      "the output's ending says what to make, and \"%s\" has none of %s, %s and %s, nor a / "
                      "for a game's folder",
                      r->output, suffixes[0], suffixes[1], suffixes[2]);
}

static bool is_identifier(const char *name) {
    return g_regex_match_simple("\\A[A-Za-z_][A-Za-z0-9_]*\\z", name, G_REGEX_RAW, 0);
}

static bool choose_segments(const cli_command *command, request *r) {
    static const char *const kinds[] = {"code", "data", "zeropage", "ram", "samples", NULL};
    if (r->segments && r->build.output != CT_OUTPUT_FOLDER)
        return cli_misuse(command, "--segment is for a game's folder; end the output with /");
    for (char **given = r->segments; given && *given; given++) {
        const char *equals = strchr(*given, '=');
        if (!equals || !is_identifier(equals + 1))
            return cli_misuse(command,
                              "--segment takes KIND=NAME, with letters, digits and _ in the name, not \"%s\"",
                              *given);
        g_autofree char *word = g_strndup(*given, equals - *given);
        int kind = cli_choose(command, "--segment's kind", word, kinds, 0);
        if (kind < 0)
            return false;
        r->build.segments[kind] = equals + 1;
    }
    return true;
}

static bool parse_request(cli_command *command, char **arguments, request *r) {
    g_autofree char *goal = NULL, *target = NULL, *region = NULL;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &r->output,
         "An .nsf, a sound-test .nes, a .wav, or a folder/ for a game", "OUTPUT"},
        {"segment", 0, 0, G_OPTION_ARG_STRING_ARRAY, &r->segments,
         "For a folder: name the segment for code, data, zeropage, ram or samples", "KIND=NAME"},
        {"depfile", 0, 0, G_OPTION_ARG_FILENAME, &r->depfile, "Write a rule for make that lists the inputs",
         "FILE"},
        {"optimize", 0, 0, G_OPTION_ARG_STRING, &goal, "What to save first (default: balanced)",
         "size|balanced|speed"},
        {"target", 0, 0, G_OPTION_ARG_STRING, &target, "The console", "nes"},
        {"region", 0, 0, G_OPTION_ARG_STRING, &region, "Insist that the inputs are for this region",
         "ntsc|pal"},
        {"loops", 0, 0, G_OPTION_ARG_INT, &r->wav.loops, "For a .wav: passes through the loop (default: 2)",
         "N"},
        {"fade", 0, 0, G_OPTION_ARG_DOUBLE, &r->wav.fade_seconds,
         "For a .wav: the fade after those (default: 5)", "SECONDS"},
        G_OPTION_ENTRY_NULL};
    if (!cli_parse(
            command, arguments, "INPUT... -o OUTPUT",
            "Compiles FamiTracker modules and text exports, verifies the result and reports its costs.",
            entries))
        return false;
    if (r->wav.loops < 1 || r->wav.loops > MAX_LOOPS)
        return cli_misuse(command, "--loops takes 1 to %d", MAX_LOOPS);
    if (!(r->wav.fade_seconds >= 0 && r->wav.fade_seconds <= MAX_FADE_SECONDS))
        return cli_misuse(command, "--fade takes 0 to %d seconds", MAX_FADE_SECONDS);
    int chosen_goal = cli_choose(command, "--optimize", goal,
                                 (const char *[]){"balanced", "size", "speed", NULL}, CT_BALANCED);
    r->build.goal = MAX(chosen_goal, 0);
    r->region = cli_choose(command, "--region", region, (const char *[]){"ntsc", "pal", NULL}, ANY_REGION);
    return chosen_goal >= 0 && r->region >= 0 &&
           cli_choose(command, "--target", target, (const char *[]){r->target->name, NULL}, 0) >= 0 &&
           choose_output(command, r) && choose_segments(command, r);
}

static bool import_all(cli_command *command, const request *r, ct_soundtrack *soundtrack) {
    for (char **input = command->inputs; *input; input++)
        if (!cli_import(command, soundtrack, *input))
            return false;
    if (r->region != ANY_REGION && r->region != (int)soundtrack->region)
        return ct_error(&command->diags,
                        "the module is for %s, not %s; change its machine in the tracker, or drop --region",
                        ct_region_name(soundtrack->region), ct_region_name(r->region));
    return true;
}

static bool write_result(cli_outputs *outputs, const request *r, const ct_soundtrack *soundtrack,
                         const ct_build *build) {
    if (build->folder)
        return cli_outputs_write_folder(outputs, r->output, build->folder);
    if (build->file)
        return cli_outputs_write(outputs, r->output, build->file);
    int descriptor = cli_outputs_open(outputs, r->output);
    return descriptor >= 0 && ct_write_wav(descriptor, r->target, build, soundtrack, &r->wav, outputs->diags);
}

// A folder's files keep their dates when they have not changed, so the rule is for the depfile itself.
static bool write_depfile(cli_outputs *outputs, const request *r, char *const *inputs) {
    char *targets[] = {r->depfile, r->build.output == CT_OUTPUT_FOLDER ? NULL : r->output, NULL};
    g_autoptr(GBytes) rule = cli_make_rule(targets, inputs, outputs->diags);
    return rule && cli_outputs_write(outputs, r->depfile, rule);
}

// Warnings are shown before the old output is replaced, since they may be fatal.
static bool write_output(cli_command *command, const request *r, const ct_soundtrack *soundtrack,
                         const ct_build *build) {
    g_auto(cli_outputs) outputs = {.diags = &command->diags};
    ct_diags_set_file(&command->diags, r->output);
    return cli_flush_messages(command) && write_result(&outputs, r, soundtrack, build) &&
           (!r->depfile || write_depfile(&outputs, r, command->inputs)) && cli_outputs_commit(&outputs);
}

static int run(cli_command *command, const request *r) {
    g_auto(ct_soundtrack) soundtrack = {0};
    ct_soundtrack_init(&soundtrack);
    if (!import_all(command, r, &soundtrack)) {
        cli_flush_messages(command);
        return CLI_FAILED;
    }
    ct_build build;
    ct_diags_set_file(&command->diags, command->inputs[1] ? r->output : command->inputs[0]);
    bool done = r->target->build(&build, &soundtrack, &r->build, &command->diags) &&
                write_output(command, r, &soundtrack, &build);
    int status = CLI_FAILED;
    if (cli_flush_messages(command) && done)
        status = cli_print_result(
            (command->json ? ct_costs_as_json : ct_costs_as_text)(r->target, &soundtrack, &build.costs));
    r->target->clear(&build);
    return status;
}

int cli_build(cli_command *command, char **arguments) {
    ct_progress progress = command->import.progress;
    request r = {.target = &ct_nes_target, .build.progress = progress, .wav = {2, 5, progress}};
    int status = parse_request(command, arguments, &r) ? run(command, &r) : CLI_MISUSED;
    g_free(r.output);
    g_free(r.depfile);
    g_strfreev(r.segments);
    return status;
}
