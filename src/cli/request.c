#include "cli/request.h"

enum { MAX_LOOPS = 1000, MAX_FADE_SECONDS = 600 };

// The options that are words, as given.
typedef struct {
    char *goal, *target, *region, *dialect, *compat, *bank_size, *zero_page;
    char **extras;
} words;

static bool choose_output(const cli_command *command, cli_request *r) {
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

static bool choose_segments(const cli_command *command, cli_request *r) {
    static const char *const kinds[] = {"code", "data", "zeropage", "ram", "samples", "banks", NULL};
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

static bool choose_toolchain(const cli_command *command, const words *w, cli_request *r) {
    static const char *const dialects[] = {"ca65", "asm6", "nesasm", "xa", "dasm", "sdas", NULL};
    if (r->build.output != CT_OUTPUT_FOLDER && (r->segments || w->dialect || w->compat))
        return cli_misuse(command, "%s is for a game's folder; end the output with /",
                          r->segments  ? "--segment"
                          : w->dialect ? "--dialect"
                                       : "--compat");
    int dialect = cli_choose(command, "--dialect", w->dialect, dialects, CT_CA65);
    if (dialect < 0 || cli_choose(command, "--compat", w->compat, (const char *[]){"famitone2", NULL}, 0) < 0)
        return false;
    if (r->segments && dialect != CT_CA65)
        return cli_misuse(
            command, "--segment is for ca65; with another assembler, include each file where it belongs");
    r->build.dialect = dialect;
    r->build.famitone2 = w->compat;
    return choose_segments(command, r);
}

static bool choose_extras(const cli_command *command, char **lists, cli_request *r) {
    for (; lists && *lists; lists++) {
        g_auto(GStrv) names = g_strsplit(*lists, ",", -1);
        for (char **name = names; *name; name++) {
            int bit = cli_choose(command, "--with", g_strstrip(*name),
                                 (const char *[]){"volume", "mute", "cues", NULL}, 0);
            if (bit < 0)
                return false;
            r->build.extras |= 1 << bit;
        }
    }
    return true;
}

static bool choose_bank_size(const cli_command *command, const char *size, cli_request *r) {
    char *unit = NULL;
    guint64 number = size ? g_ascii_strtoull(size + (*size == '$'), &unit, *size == '$' ? 16 : 0) : 0;
    bool in_kb = size && (g_ascii_strcasecmp(unit, "k") == 0 || g_ascii_strcasecmp(unit, "kb") == 0);
    guint64 bytes = MIN(number, G_MAXINT) * (in_kb ? 1024 : 1);
    if (size && ((*unit && !in_kb) || bytes < CT_MIN_BANK_BYTES || bytes > CT_MAX_BANK_BYTES))
        return cli_misuse(command, "--bank-size takes %d to %d bytes, such as 8192 or 16K, not \"%s\"",
                          CT_MIN_BANK_BYTES, CT_MAX_BANK_BYTES, size);
    r->build.bank_bytes = (int)bytes;
    return true;
}

static bool interpret(const cli_command *command, const words *w, cli_request *r) {
    if (!*r->all_files)
        return cli_misuse(command, "no input file is named");
    if (r->wav.loops < 1 || r->wav.loops > MAX_LOOPS)
        return cli_misuse(command, "--loops takes 1 to %d", MAX_LOOPS);
    if (!(r->wav.fade_seconds >= 0 && r->wav.fade_seconds <= MAX_FADE_SECONDS))
        return cli_misuse(command, "--fade takes 0 to %d seconds", MAX_FADE_SECONDS);
    int goal = cli_choose(command, "--optimize", w->goal, (const char *[]){"balanced", "size", "speed", NULL},
                          CT_BALANCED);
    int region = cli_choose(command, "--region", w->region,
                            (const char *[]){"ntsc", "pal", "dendy", "all", NULL}, CT_NTSC);
    int small = cli_choose(command, "--zero-page", w->zero_page, (const char *[]){"fast", "small", NULL},
                           w->compat != NULL);
    if (goal < 0 || region < 0 || small < 0)
        return false;
    r->build.small_zero_page = small;
    r->build.goal = goal;
    r->build.region = region % CT_REGIONS;
    r->build.region_choice = !w->region            ? CT_REGION_OF_INPUTS
                             : region < CT_REGIONS ? CT_REGION_GIVEN
                                                   : CT_REGION_AT_RUN_TIME;
    return cli_choose(command, "--target", w->target, (const char *[]){r->target->name, NULL}, 0) >= 0 &&
           choose_output(command, r) && choose_toolchain(command, w, r) &&
           choose_extras(command, w->extras, r) && choose_bank_size(command, w->bank_size, r);
}

static bool parse(cli_command *command, char **arguments, words *w, cli_request *r) {
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &r->output,
         "An .nsf, a sound-test .nes, a .wav, or a folder/ for a game", "OUTPUT"},
        {"sfx", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &r->effect_files,
         "Take this file's tracks as sound effects", "FILE"},
        {"with", 0, 0, G_OPTION_ARG_STRING_ARRAY, &w->extras, "Add these to the driver", "volume,mute,cues"},
        {"optimize", 0, 0, G_OPTION_ARG_STRING, &w->goal, "What to save first (default: balanced)",
         "size|balanced|speed"},
        {"target", 0, 0, G_OPTION_ARG_STRING, &w->target, "The console", "nes"},
        {"region", 0, 0, G_OPTION_ARG_STRING, &w->region, "Build for this region (default: the inputs')",
         "ntsc|pal|dendy|all"},
        {"bank-size", 0, 0, G_OPTION_ARG_STRING, &w->bank_size,
         "Split songs and samples into banks of this size", "BYTES"},
        {"zero-page", 0, 0, G_OPTION_ARG_STRING, &w->zero_page,
         "How much of it to use (default: fast; small with --compat)", "fast|small"},
        {"dialect", 0, 0, G_OPTION_ARG_STRING, &w->dialect,
         "For a folder: ca65 (default), asm6, nesasm, xa, dasm or sdas", "NAME"},
        {"compat", 0, 0, G_OPTION_ARG_STRING, &w->compat, "For a folder: add FamiTone2's and neslib's calls",
         "famitone2"},
        {"segment", 0, 0, G_OPTION_ARG_STRING_ARRAY, &r->segments,
         "For a folder: name the segment for code, data, zeropage, ram, samples or banks", "KIND=NAME"},
        {"depfile", 0, 0, G_OPTION_ARG_FILENAME, &r->depfile, "Write a rule for make that lists the inputs",
         "FILE"},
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
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    g_strv_builder_addv(files, (const char **)command->inputs);
    if (r->effect_files)
        g_strv_builder_addv(files, (const char **)r->effect_files);
    r->all_files = g_strv_builder_end(files);
    return interpret(command, w, r);
}

bool cli_read_request(cli_command *command, char **arguments, cli_request *r) {
    ct_progress progress = command->import.progress;
    *r = (cli_request){.target = &ct_nes_target, .build.progress = progress, .wav = {2, 5, progress}};
    words w = {0};
    bool understood = parse(command, arguments, &w, r);
    char *texts[] = {w.goal, w.target, w.region, w.dialect, w.compat, w.bank_size, w.zero_page};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_strfreev(w.extras);
    return understood;
}

void cli_request_clear(cli_request *r) {
    g_free(r->output);
    g_free(r->depfile);
    g_strfreev(r->effect_files);
    g_strfreev(r->all_files);
    g_strfreev(r->segments);
}
