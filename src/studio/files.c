#include "studio/files.h"

#include <glib/gstdio.h>
#include <stdlib.h>

// glib-compile-resources writes these.
void ct_studio_register_resource(void);
GResource *ct_studio_get_resource(void);

// Only the main thread asks for them.
static GResource *resources(void) {
    if (!ct_studio_get_resource())
        ct_studio_register_resource();
    return ct_studio_get_resource();
}

GBytes *ct_resource(const char *path) {
    return g_resource_lookup_data(resources(), path, 0, NULL);
}

static bool write_file(const char *path, GBytes *content, int mode, GError **error) {
    size_t size = 0;
    const char *bytes = g_bytes_get_data(content, &size);
    return g_file_set_contents_full(path, bytes, (gssize)size,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, mode,
                                    error);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the program's own folders
bool ct_unpack_resources(const char *path, const char *folder, GError **error) {
    g_auto(GStrv) names = g_resource_enumerate_children(resources(), path, 0, error);
    g_mkdir_with_parents(folder, 0700);
    for (char **name = names; names && *name; name++) {
        g_autofree char *from = g_strconcat(path, *name, NULL), *to = g_build_filename(folder, *name, NULL);
        g_autoptr(GBytes) content = g_str_has_suffix(from, "/") ? NULL : ct_resource(from);
        if (!(content ? write_file(to, content, 0600, error) : ct_unpack_resources(from, to, error)))
            return false;
    }
    return names;
}

char *ct_real_path(const char *path) {
    char *real = realpath(path, NULL);
    return real ? real : g_canonicalize_filename(path, NULL);
}

bool ct_is_within(const char *path, const char *folder) {
    g_autoptr(GFile) file = g_file_new_for_path(path), top = g_file_new_for_path(folder);
    return g_file_has_prefix(file, top);
}

bool ct_is_plain_name(const char *name) {
    return name && *name && *name != '.' && !strpbrk(name, "/\\") && g_utf8_validate(name, -1, NULL);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the folders that the studio has made
void ct_remove_tree(const char *path) {
    g_autoptr(GDir) folder = g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open(path, 0, NULL);
    for (const char *name = NULL; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *inner = g_build_filename(path, name, NULL);
        ct_remove_tree(inner);
    }
    (void)g_remove(path);
}

char *ct_version_of(GBytes *content) {
    return g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, content);
}

bool ct_save_file(const char *path, GBytes *content, const char *version, GError **error) {
    g_autofree char *real = ct_real_path(path);
    g_autoptr(GFile) file = g_file_new_for_path(real);
    g_autoptr(GBytes) old = version ? g_file_load_bytes(file, NULL, NULL, NULL) : NULL;
    g_autofree char *old_version = old ? ct_version_of(old) : NULL;
    GStatBuf status = {.st_mode = 0666};
    bool exists = g_lstat(real, &status) == 0;
    if (version ? g_strcmp0(version, old_version) != 0 : exists) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_WRONG_ETAG,
                            version
                                ? "it has changed on the disk meanwhile; save again"
                                : "it is there already, and is no part of this project; choose another name");
        return false;
    }
    if (!(status.st_mode & S_IWUSR)) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_READ_ONLY, "it is read-only; choose another file");
        return false;
    }
    return write_file(real, content, (int)(status.st_mode & 0777), error);
}
