// Paths, and what the file system says of a file.
#pragma once

#include "base/system.h"

// These two compare the names alone, and follow no links.
bool ct_is_within(const char *path, const char *folder);
bool ct_is_same_path(const char *a, const char *b);

// Returns -1 unless it is an ordinary file.
int64_t ct_file_size(const char *path);
// Reads a file or a pipe, but stops soon after `most_bytes`, so that an endless input can be refused like a
// large one. On failure it returns NULL and sets `*problem`, for the caller to free.
GBytes *ct_read_up_to(const char *path, size_t most_bytes, char **problem);
