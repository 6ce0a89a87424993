// Lists every file that a project is made from. With --track, or an import of one track, a build reads only
// some of them, and must spare the others too.
#include "cli/sources.h"

#include "base/outputs.h"
#include "formats/import.h"
#include "formats/tune/read/tune.h"
#include "formats/tune/read/words.h"

typedef struct {
    GPtrArray *paths;
    GHashTable *seen; // of real paths
} list;

static void add(const list *l, const char *path) {
    // A score's imports are counted from the folder of its link, so links are followed only up to there.
    g_autofree char *folder = g_path_get_dirname(path), *real_folder = ct_real_path(folder),
                    *name = g_path_get_basename(path);
    if (g_hash_table_add(l->seen, g_build_filename(real_folder, name, NULL)))
        g_ptr_array_add(l->paths, g_strdup(path));
}

// import = ("songs" | "effects") file | ("song" | "effect" | "pattern" | "sample") name file
static bool find_file_on_line(tn_reader *in) {
    if (tn_accept(in, "song") || tn_accept(in, "effect") || tn_accept(in, "pattern") ||
        tn_accept(in, "sample"))
        tn_word(in);
    else if (!tn_accept(in, "songs") && !tn_accept(in, "effects"))
        return false;
    return *tn_word(in) && in->quoted;
}

static void add_imports(const list *l, const char *path) {
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    const char *text = size ? g_mapped_file_get_contents(file) : NULL;
    if (!text || size > CT_MAX_INPUT_BYTES ||
        !ct_is_tune(path, (ct_reader){(const uint8_t *)text, size, 0, false}))
        return;
    g_autofree char *folder = g_path_get_dirname(path);
    g_auto(ct_diags) ignored = {0};
    g_auto(tn_reader) in = {0};
    ct_diags_init(&ignored);
    tn_reader_init(&in, path, text, (int)size, &ignored);
    while (tn_next_line(&in)) {
        if (!find_file_on_line(&in))
            continue;
        const char *given = g_strdelimit(in.word->str, "\\", '/');
        g_autofree char *import =
            g_path_is_absolute(given) ? g_strdup(given) : g_build_filename(folder, given, NULL);
        add(l, import);
    }
}

char **cli_list_sources(char *const *loaded) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    list l = {g_ptr_array_new(), seen};
    for (; *loaded; loaded++)
        add(&l, *loaded);
    for (guint i = 0; i < l.paths->len; i++)
        add_imports(&l, l.paths->pdata[i]);
    g_ptr_array_add(l.paths, NULL);
    return (char **)g_ptr_array_free(l.paths, false);
}
