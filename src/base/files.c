// Compares paths, and reads input files.
#include "base/files.h"

#include <errno.h>
#include <glib/gstdio.h>

bool ct_is_within(const char *path, const char *folder) {
    g_autofree char *plain = ct_comparable_path(path), *top = ct_comparable_path(folder);
    return g_str_has_prefix(plain, top) && plain[strlen(top)] == '/';
}

bool ct_is_same_path(const char *a, const char *b) {
    g_autofree char *first = ct_comparable_path(a), *second = ct_comparable_path(b);
    return g_str_equal(first, second);
}

int64_t ct_file_size(const char *path) {
    GStatBuf status;
    return g_stat(path, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : -1;
}

GBytes *ct_read_up_to(const char *path, size_t most_bytes, char **problem) {
    g_autoptr(GByteArray) content = g_byte_array_new();
    FILE *file = g_fopen(path, "rb");
    uint8_t block[1 << 16];
    for (size_t size = 0; file && content->len <= most_bytes && (size = fread(block, 1, sizeof block, file));)
        g_byte_array_append(content, block, size);
    bool has_failed = !file || ferror(file);
    if (has_failed)
        *problem = g_strdup(g_strerror(errno));
    if (file)
        (void)fclose(file);
    return has_failed ? NULL : g_byte_array_free_to_bytes(g_steal_pointer(&content));
}
