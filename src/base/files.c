// Resolves and compares paths, and reads input files.
#include "base/files.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

// realpath() would stop at a link to a file that is yet to be written, or at a folder that is yet to be made.
// So this takes the names off the front of the path one by one, and puts each link's target back in its
// place.
char *ct_real_path(const char *path) {
    g_autofree char *start = g_path_is_absolute(path) ? g_strdup("") : getcwd(NULL, 0);
    if (!start)
        return g_strdup(path);
    g_autoptr(GString) rest = g_string_new(NULL);
    g_string_printf(rest, "%s/%s/", start, path);
    char *real = g_strdup("/");
    for (int links = 0; rest->len;) {
        size_t length = strcspn(rest->str, "/");
        g_autofree char *name = g_strndup(rest->str, length), *next = g_canonicalize_filename(name, real),
                        *target = links < MOST_LINKS ? g_file_read_link(next, NULL) : NULL;
        g_string_erase(rest, 0, (gssize)length + 1);
        if (!target) {
            g_free(real);
            real = g_steal_pointer(&next);
            continue;
        }
        links++;
        g_string_prepend(g_string_prepend_c(rest, '/'), target);
        if (g_path_is_absolute(target))
            real[1] = 0; // back to the root
    }
    return real;
}

bool ct_is_within(const char *path, const char *folder) {
    g_autofree char *plain = g_canonicalize_filename(path, NULL),
                    *top = g_canonicalize_filename(folder, NULL);
    return g_str_has_prefix(plain, top) && plain[strlen(top)] == '/';
}

bool ct_is_same_path(const char *a, const char *b) {
    g_autofree char *first = g_canonicalize_filename(a, NULL), *second = g_canonicalize_filename(b, NULL);
    return g_str_equal(first, second);
}

int64_t ct_file_size(const char *path) {
    GStatBuf status;
    return g_stat(path, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : -1;
}

GBytes *ct_read_up_to(const char *path, size_t most_bytes, char **problem) {
    g_autoptr(GByteArray) content = g_byte_array_new();
    FILE *file = fopen(path, "rb");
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
