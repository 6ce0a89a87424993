// What is made of a verified image, besides its ROM.
#pragma once

#include "consoles/megadrive/image.h"

// folder.c. Returns an array of ct_file.
GArray *md_make_folder(const md_image *image, ct_dialect kind, const ct_costs *costs);

// clips.c. Sets the build's file to a score, and the files beside it to its clips.
bool md_make_score(ct_build *build, const char *output_name, ct_diags *diags);
