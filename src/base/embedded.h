// The files that are built into the program: drivers/, web/ and examples/. Their
// bytes are never freed, and are followed by a zero.
#pragma once

#include <gio/gio.h>

// `path` is such as "/web/studio.html". Returns NULL if there is no such file.
GBytes *ct_embedded_bytes(const char *path);
// The names in a folder, whose path ends with a slash. The caller frees them.
char **ct_embedded_names(const char *path, GError **error);
// The text of a file under drivers/, by its path from there.
const char *ct_driver_text(const char *path);
