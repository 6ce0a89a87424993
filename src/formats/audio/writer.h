// Encodes a sound file in memory.
#pragma once

#include <glib.h>
#include <sndfile.h>
#include <stdbool.h>

typedef struct {
    SNDFILE *sound; // to write to
    GByteArray *bytes;
    sf_count_t at;
} ct_sound_file;

// Returns false if libsndfile cannot write this format. Otherwise the file must stay where it is until it is
// closed.
bool ct_sound_file_open(ct_sound_file *file, SF_INFO format);
GBytes *ct_sound_file_close(ct_sound_file *file);
