// The .tune format's entry in the table of formats. Its reader is in read/, and its writer in write/.
// docs/tune.md specifies the format.
//
// The text is parsed into a tune_score (parsed.h), and each song in it is then played into a timeline
// (player.h). Both halves know a sound chip only by the rules that its own folder gives (chip_reader.h).
#include "formats/tune/read/player.h"
#include "formats/tune/write/writer.h"

static bool is_tune(const char *file, ct_reader content) {
    g_auto(tune_lexer) in = tune_lexer_new(file, content, NULL);
    return tune_accept(&in, "tune") || ct_has_suffix(file, ".tune");
}

// Like any output, a score is verified: it is compiled again and compared.
static GBytes *write_tune(const ct_soundtrack *soundtrack, const char *file, ct_diags *diags) {
    if (!ct_can_write_tune(soundtrack, diags))
        return NULL;
    g_autoptr(GBytes) score = ct_write_tune(soundtrack);
    g_auto(ct_soundtrack) compiled = {0};
    ct_soundtrack_init(&compiled);
    if (!ct_import(&compiled, file, score, &(ct_import_options){0}, diags))
        return NULL;
    ct_compare_with_score(soundtrack, &compiled, diags);
    return g_steal_pointer(&score);
}

// import = ("songs" | "effects") file | ("song" | "effect" | "pattern" | "sample" | "patch") name file
// If the line is an import, this returns true and leaves the file's name as the last word.
static bool find_file_on_line(tune_lexer *in) {
    if (tune_accept(in, "song") || tune_accept(in, "effect") || tune_accept(in, "pattern") ||
        tune_accept(in, "sample") || tune_accept(in, "patch"))
        tune_word(in);
    else if (!tune_accept(in, "songs") && !tune_accept(in, "effects"))
        return false;
    return *tune_word(in) && in->quoted;
}

// Each line is looked at alone, so that a mistake elsewhere in the file hides no import.
static void list_imports(const char *file, ct_reader content, GPtrArray *paths) {
    g_autofree char *folder = g_path_get_dirname(file);
    g_auto(tune_lexer) in = tune_lexer_new(file, content, NULL);
    while (tune_next_line(&in)) {
        if (!find_file_on_line(&in))
            continue;
        const char *given = g_strdelimit(in.word->str, "\\", '/');
        g_ptr_array_add(paths,
                        g_path_is_absolute(given) ? g_strdup(given) : g_build_filename(folder, given, NULL));
    }
}

const ct_file_format ct_tune_format = {"a .tune",           {".tune"},           .recognise = is_tune,
                                       .read = tune_import, .write = write_tune, .list_imports = list_imports,
                                       .is_source = true};
