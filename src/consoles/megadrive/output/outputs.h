// What is made of a verified image, besides its ROM.
#pragma once

#include "consoles/megadrive/image.h"

// folder.c. Returns an array of ct_file.
GArray *md_make_folder(const md_image *image, ct_dialect kind, const ct_costs *costs);

// clips.c. Sets the build's file to a score, and the files beside it to its clips.
bool md_make_score(ct_build *build, const char *output_name, ct_diags *diags);

// render.c, for ct_target.
double md_sample_rate_hz(const ct_soundtrack *soundtrack);
// 0 if the tracks have no one rate.
int md_stream_rate_hz(const md_image *image);
void md_render(const ct_build *build, const ct_soundtrack *soundtrack, int track, const ct_steering *steering,
               int frames, ct_audio_sink sink);
