// For the tests whose scores import the files in kept/.
#pragma once

#include "support.h"

// A ct_project_host's `load`, which fails the test if the file cannot be read.
static inline GBytes *load_kept(void *context, const char *path, char **problem) {
    (void)context, (void)problem;
    char *bytes = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &bytes, &size, NULL))
        fail_msg("cannot read %s", path);
    return g_bytes_new_take(bytes, size);
}
