// Writes a game's folder, in which cartune touches only the files that bear its mark.
#include "cli/cli.h"

#include <glib/gstdio.h>

// Every name that some build gives a file.
static const char OWN_NAMES[] =
    "\\A(cartune(_bb|_samples|_(samples_|music_|bank)\\d+)?\\.(s|asm|inc|h|bin)|example\\.bas)\\z";

static bool write_if_changed(cli_outputs *outputs, const char *path, GBytes *bytes) {
    g_autofree char *old = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &old, &size, NULL))
        return cli_outputs_write(outputs, path, bytes);
    if (size && !strstr(old, CT_MARK)) {
        ct_diags_set_file(outputs->diags, path);
        return ct_error(outputs->diags,
                        "cartune did not make this file and will not replace it; move it, or choose a folder "
                        "of its own for the sound");
    }
    g_autoptr(GBytes) old_bytes = g_bytes_new_static(old, size);
    return g_bytes_equal(old_bytes, bytes) || cli_outputs_write(outputs, path, bytes);
}

bool cli_write_folder(cli_outputs *outputs, const char *folder, const GArray *files) {
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return cli_fail_to_write(outputs, folder);
    for (guint i = 0; i < files->len; i++) {
        const ct_file *file = &g_array_index(files, ct_file, i);
        g_autofree char *path = g_build_filename(folder, file->name, NULL);
        if (!write_if_changed(outputs, path, file->bytes))
            return false;
    }
    return true;
}

static bool has_file(const GArray *files, const char *name) {
    for (guint i = 0; i < files->len; i++)
        if (g_str_equal(g_array_index(files, ct_file, i).name, name))
            return true;
    return false;
}

void cli_remove_stale_files(const char *folder, const GArray *files) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL), *content = NULL;
        if (g_regex_match_simple(OWN_NAMES, name, G_REGEX_RAW, 0) && !has_file(files, name) &&
            g_file_get_contents(path, &content, NULL, NULL) && strstr(content, CT_MARK))
            g_unlink(path);
    }
}
