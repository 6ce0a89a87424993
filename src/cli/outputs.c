// Lists the files that a build writes, each with the rule for what it may replace, and hands them to
// base/outputs.h.
#include "base/outputs.h"

#include "build/log.h"
#include "build/wav.h"
#include "cli/request.h"

// ---- The files that must never be replaced ----
// With --track, or an import of one track, a build reads only some of a project's files, and must spare the
// others too.

static void list_imports(const char *path, GPtrArray *imports) {
    int64_t size = ct_file_size(path);
    g_autoptr(GMappedFile) file =
        size > 0 && size <= CT_MAX_INPUT_BYTES ? g_mapped_file_new(path, false, NULL) : NULL;
    if (!file)
        return;
    ct_reader content = {(const uint8_t *)g_mapped_file_get_contents(file),
                         .size = g_mapped_file_get_length(file)};

    for (const ct_file_format *const *format = CT_FORMATS; *format; format++)
        if ((*format)->list_imports && (*format)->recognise(path, content))
            (*format)->list_imports(path, content, imports);
}

// Returns the files that were loaded, and all that they import at any depth.
static GPtrArray *list_sources(const GPtrArray *loaded) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) named = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *sources = g_ptr_array_new_null_terminated(1, g_free, true);
    for (guint i = 0; i < loaded->len; i++)
        g_ptr_array_add(named, g_strdup(loaded->pdata[i]));
    for (guint i = 0; i < named->len; i++) {
        // A score's imports are counted from the folder of its link, so links are followed only up to there.
        const char *path = named->pdata[i];
        g_autofree char *folder = g_path_get_dirname(path), *real_folder = ct_real_path(folder),
                        *name = g_path_get_basename(path);
        if (g_hash_table_add(seen, g_build_filename(real_folder, name, NULL))) {
            g_ptr_array_add(sources, g_strdup(path));
            list_imports(path, named);
        }
    }
    return sources;
}

// ---- The result ----

// Every name that some build gives a file of a folder.
static const char OWN_NAMES[] =
    "\\A(cartune(_bb|_samples|_(samples_|music_|bank)\\d+)?\\.(s|asm|inc|h|bin)|cartune_streams_\\w+\\.bin|"
    "example\\.bas)\\z";

// Adds a game's files, or else the clips that go beside a score.
static bool add_files(ct_outputs *outputs, const char *folder, const GArray *files, bool are_clips) {
    for (guint i = 0; files && i < files->len; i++) {
        const ct_file *file = &g_array_index(files, ct_file, i);
        g_autofree char *path = g_build_filename(folder, file->name, NULL);
        g_autoptr(GBytes) sealed = are_clips ? cli_seal_clip(file->bytes) : cli_seal_folder_file(file->bytes);
        ct_objection objection = are_clips ? cli_protect_clip : cli_protect_folder_file;
        if (!ct_outputs_add(outputs, (ct_output){path, sealed, objection, file->bytes, !are_clips}))
            return false;
    }
    return true;
}

// Deletes the files that only an earlier build had, such as another dialect's source or one more bank.
static void add_obsolete_files(ct_outputs *outputs, const char *folder) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_regex_match_simple(OWN_NAMES, name, G_REGEX_RAW, 0))
            ct_outputs_add_obsolete(outputs, path, cli_protect_folder_file);
    }
}

static bool add_result(ct_outputs *outputs, const cli_request *r, const ct_soundtrack *soundtrack,
                       const ct_build *build) {
    if (build->folder)
        return add_files(outputs, r->output, build->folder, false);
    g_autoptr(GBytes) made = NULL;
    if (r->settings.build.output == CT_OUTPUT_SCORE)
        made = cli_seal_score(build->file);
    if (r->settings.build.output == CT_OUTPUT_LOG &&
        !(made = ct_make_log(r->target, build, soundtrack, &r->take, r->zipped, outputs->diags)))
        return false;
    // The user has named this file, so it replaces anything but a score, which a link may also lead to.
    g_autofree char *real_path = ct_real_path(r->output);
    ct_objection objection = cli_is_source(r->output) || cli_is_source(real_path) ? cli_protect_score : NULL;
    return ct_outputs_add(outputs, (ct_output){r->output, made ? made : build->file, .objection = objection});
}

// ---- The depfile: a rule that tells make which inputs an output came from ----

static bool append_paths(GString *out, char *const *paths, const char *after_each, ct_diags *diags) {
    for (; *paths; paths++) {
        g_autofree char *path = ct_path_with_slashes(*paths);
        if (strpbrk(path, "\t\n\r\\;=|%") || g_str_has_suffix(path, ")")) {
            ct_diags_set_file(diags, *paths);
            return ct_error(diags, "a makefile cannot hold this name; rename it without \\ ; = | %%, a "
                                   "control character or a last ), or drop --depfile");
        }
        for (const char *c = path; *c; c++) {
            if (strchr(" #:*?[$", *c))
                g_string_append_c(out, *c == '$' ? '$' : '\\');
            g_string_append_c(out, *c);
        }
        g_string_append(out, after_each);
    }
    return true;
}

// rule = (output " ")* ": " inputs "\n" (input ":\n")*
// Each input also gets an empty rule, so that make goes on when one has been removed.
static GBytes *make_rule(char *const *outputs, char *const *inputs, ct_diags *diags) {
    g_autoptr(GString) out = g_string_new(NULL);
    if (!append_paths(out, outputs, " ", diags) ||
        !append_paths(g_string_append(out, ": "), inputs, " ", diags) ||
        !append_paths(g_string_overwrite(out, out->len - 1, "\n"), inputs, ":\n", diags))
        return NULL;
    return g_bytes_new(out->str, out->len);
}

// No other program lays a rule out in this way, and an edit would break the pattern.
static bool is_own_rule(GBytes *old) {
    g_autoptr(GString) text = g_string_new_len(g_bytes_get_data(old, NULL), (gssize)g_bytes_get_size(old));
    const char *inputs = strstr(text->str, " : "), *empty_rules = strchr(text->str, '\n');
    if (!inputs || !empty_rules || empty_rules < inputs || !g_str_has_suffix(text->str, ":\n"))
        return false;
    inputs += strlen(" : ");
    g_autoptr(GString) listed = g_string_new(empty_rules + 1);
    g_string_replace(listed, ":\n", " ", 0);
    return (gssize)listed->len == empty_rules + 1 - inputs && !memcmp(listed->str, inputs, listed->len - 1);
}

static const char *protect_depfile(GBytes *old, G_GNUC_UNUSED const void *context) {
    if (is_own_rule(old))
        return NULL;
    return "this is not a depfile as cartune wrote it, and would be lost; delete it, or give --depfile "
           "another name";
}

// A folder's files keep their dates when they have not changed, so the rule is for the depfile itself. Its
// README counts as an input, so that a folder that has been deleted is made again.
static bool add_depfile(ct_outputs *outputs, const cli_request *r, char **inputs) {
    bool is_folder = r->settings.build.output == CT_OUTPUT_FOLDER;
    char *targets[] = {r->depfile, is_folder ? NULL : r->output, NULL};
    g_autofree char *readme = g_build_filename(r->output, "README.md", NULL);
    g_auto(GStrv) needed = g_strdupv(inputs);
    if (is_folder)
        ct_strv_append(&needed, readme);
    g_autoptr(GBytes) rule = make_rule(targets, needed, outputs->diags);
    return rule && ct_outputs_add(outputs, (ct_output){r->depfile, rule, .objection = protect_depfile});
}

// ---- Writing ----
// Warnings are shown before the old output is replaced, since they may be fatal.
bool cli_write_outputs(cli_command *command, const cli_request *r, const ct_soundtrack *soundtrack,
                       const ct_build *build) {
    g_autofree char *folder = g_path_get_dirname(r->output);
    g_autoptr(GPtrArray) sources = list_sources(command->loaded);
    g_auto(ct_outputs) outputs = ct_outputs_new((char **)sources->pdata, &command->diags);
    ct_diags_set_file(&command->diags, r->output);
    if (!cli_flush_messages(command) || !add_result(&outputs, r, soundtrack, build) ||
        !add_files(&outputs, folder, build->beside, true) ||
        (r->depfile && !add_depfile(&outputs, r, (char **)command->loaded->pdata)))
        return false;
    if (build->folder)
        add_obsolete_files(&outputs, r->output);
    if (!ct_outputs_draft(&outputs))
        return false;
    ct_diags_set_file(&command->diags, r->output);
    int wav = ct_outputs_descriptor(&outputs);
    return (wav < 0 || ct_write_wav(wav, r->target, build, soundtrack, &r->take, &command->diags)) &&
           ct_outputs_commit(&outputs);
}
