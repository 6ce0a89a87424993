// The files that the studio has within it, and its dealings with the disk.
#pragma once

#include "base/embedded.h"

#include <stdbool.h>

// Copies a folder of embedded files, whose path ends with a slash, to the disk.
bool ct_unpack_resources(const char *path, const char *folder, GError **error);

// Writes a new file in the studio's own temporary folder.
bool ct_write_scratch_file(const char *path, GBytes *content, GError **error);
// A name that leads to no other folder, and is not hidden.
bool ct_is_plain_name(const char *name);
