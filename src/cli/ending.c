// Tells what to make by the ending of the output's name. The endings come from the tables of consoles and of
// formats, and from the few outputs that any console's driver can be played into.
#include "cli/request.h"

typedef struct {
    const char *suffix;
    ct_output_kind kind;
    const ct_target *target;      // if only one console has it
    const ct_file_format *format; // if it is written from the timelines
    bool zipped, is_page;
} ending;

static void add(GArray *endings, ending added) {
    if (added.suffix)
        g_array_append_val(endings, added);
}

static void add_formats(GArray *endings, bool are_sources) {
    for (const ct_file_format *const *format = CT_FORMATS; *format; format++)
        if ((*format)->write && (*format)->is_source == are_sources)
            add(endings, (ending){(*format)->suffixes[0], are_sources ? CT_OUTPUT_SCORE : CT_OUTPUT_EXPORT,
                                  .format = *format});
}

// In the order in which a message lists them: from what a console plays to what people read.
static GArray *list_endings(void) {
    GArray *endings = g_array_new(false, false, sizeof(ending));
    for (const ct_target *const *target = CT_TARGETS; *target; target++) {
        add(endings, (ending){(*target)->music_suffix, CT_OUTPUT_MUSIC_FILE, .target = *target});
        add(endings, (ending){(*target)->rom_suffix, CT_OUTPUT_ROM, .target = *target});
    }
    add_formats(endings, false);
    add(endings, (ending){".wav", .kind = CT_OUTPUT_AUDIO});
    add(endings, (ending){".vgm", .kind = CT_OUTPUT_LOG});
    add(endings, (ending){".vgz", CT_OUTPUT_LOG, .zipped = true});
    add_formats(endings, true);
    add(endings, (ending){".html", CT_OUTPUT_AUDIO, .is_page = true});
    return endings;
}

bool cli_choose_output(const cli_command *command, cli_request *r) {
    if (!r->output)
        return cli_misuse(command, "no output is named; add -o song.wav");
    const char *name = r->output + strlen(r->output);
    while (name > r->output && !G_IS_DIR_SEPARATOR(name[-1]))
        name--;
    r->settings.build.output_name = name;
    r->settings.build.output = CT_OUTPUT_FOLDER;
    if (*r->output && !*name)
        return true;
    g_autoptr(GArray) endings = list_endings();
    g_autoptr(GPtrArray) suffixes = g_ptr_array_new();
    for (guint i = 0; i < endings->len; i++) {
        ending tried = g_array_index(endings, ending, i);
        g_ptr_array_add(suffixes, (void *)tried.suffix);
        if (!ct_has_suffix(r->output, tried.suffix))
            continue;
        if (tried.target && r->target && r->target != tried.target)
            return cli_misuse(command, "a %s is for %s, and --target names %s; make them agree", tried.suffix,
                              tried.target->console, r->target->console);
        r->target = tried.target ? tried.target : r->target;
        r->settings.build.output = tried.kind;
        r->format = tried.format;
        r->zipped = tried.zipped;
        r->is_page = tried.is_page;
        return true;
    }
    g_autofree char *known = ct_join_words(suffixes, " and ");
    return cli_misuse(
        command,
        "the output's ending says what to make, and \"%s\" has none of %s, nor a / for a game's folder",
        r->output, known);
}
