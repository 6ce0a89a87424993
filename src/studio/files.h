// The files that the studio has within it, and its dealings with the disk.
#pragma once

#include <gio/gio.h>
#include <stdbool.h>

// Those within are under /web and /examples. Returns NULL if there is none. The bytes are followed by a zero.
GBytes *ct_resource(const char *path);
// Copies a folder of them, whose path ends with a slash, to the disk.
bool ct_unpack_resources(const char *path, const char *folder, GError **error);

// Without links, if the file exists. The caller frees it.
char *ct_real_path(const char *path);
// Goes by the names alone.
bool ct_is_within(const char *path, const char *folder);
// A name that leads to no other folder, and is not hidden.
bool ct_is_plain_name(const char *name);
void ct_remove_tree(const char *path);

// What tells one content from another. The caller frees it.
char *ct_version_of(GBytes *content);
// Replaces the file in one step, if it still has this version; without a version, if it does not exist. Fails
// otherwise with G_IO_ERROR_WRONG_ETAG.
bool ct_save_file(const char *path, GBytes *content, const char *version, GError **error);
