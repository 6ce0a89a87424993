// Tells the files that cartune has made from those that someone has worked on. Sealing adds a checksum, and
// each cli_protect_ function is the ct_objection that reads it.
#pragma once

#include <glib.h>

GBytes *cli_seal_score(GBytes *score);
GBytes *cli_seal_clip(GBytes *wav);
GBytes *cli_seal_folder_file(GBytes *bytes);
const char *cli_protect_score(GBytes *old, const void *context);
// `unsealed` is the new clip's bytes. A file that has just those loses nothing.
const char *cli_protect_clip(GBytes *old, const void *unsealed);
const char *cli_protect_folder_file(GBytes *old, const void *context);
