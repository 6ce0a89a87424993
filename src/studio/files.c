#include "studio/files.h"

#include <glib/gstdio.h>

bool ct_write_scratch_file(const char *path, GBytes *content, GError **error) {
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFileOutputStream) out = g_file_create(file, G_FILE_CREATE_PRIVATE, NULL, error);
    size_t size = 0;
    const char *bytes = g_bytes_get_data(content, &size);
    return out && g_output_stream_write_all(G_OUTPUT_STREAM(out), bytes, size, NULL, NULL, error);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the program's own folders
bool ct_unpack_resources(const char *path, const char *folder, GError **error) {
    g_auto(GStrv) names = ct_embedded_names(path, error);
    g_mkdir(folder, 0700);
    for (char **name = names; names && *name; name++) {
        g_autofree char *from = g_strconcat(path, *name, NULL), *to = g_build_filename(folder, *name, NULL);
        g_autoptr(GBytes) content = g_str_has_suffix(from, "/") ? NULL : ct_embedded_bytes(from);
        if (!(content ? ct_write_scratch_file(to, content, error) : ct_unpack_resources(from, to, error)))
            return false;
    }
    return names;
}

bool ct_is_plain_name(const char *name) {
    return name && *name && *name != '.' && !strpbrk(name, "/\\") && g_utf8_validate(name, -1, NULL);
}
