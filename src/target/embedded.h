// The files under drivers/, which the build puts into the program.
#pragma once

// `path` is relative to drivers/.
const char *ct_embedded_file(const char *path);
