// The files that the studio has within it, and its dealings with the disk.
#pragma once

#include <gio/gio.h>
#include <stdbool.h>

// Those within are under /web and /examples. Returns NULL if there is none. The bytes are followed by a zero.
GBytes *ct_resource(const char *path);
// Copies a folder of them, whose path ends with a slash, to the disk.
bool ct_unpack_resources(const char *path, const char *folder, GError **error);

// Writes a new file in the studio's own temporary folder.
bool ct_write_scratch_file(const char *path, GBytes *content, GError **error);
// A name that leads to no other folder, and is not hidden.
bool ct_is_plain_name(const char *name);
