// Reads a sound file of any kind as one channel at one rate, whatever its parts have.
#pragma once

#include "chips/dac/dac.h"
#include "formats/audio/decoder.h"

#include <soxr.h>

enum { CT_LOWEST_FILE_RATE_HZ = 1000, CT_HIGHEST_FILE_RATE_HZ = 768000, CT_WEIGHED_CHANNELS = 8 };

typedef struct {
    // The caller sets these.
    int rate_hz; // 0 for that of the file's start
    int channel; // or CT_ALL_CHANNELS
    // Returns false when it wants no more.
    bool (*take)(void *context, const float *frames, int count);
    void *context;

    // What the file has turned out to be.
    ct_decoding decoding;
    int first_rate_hz, highest_rate_hz, most_channels;
    int part_rate_hz; // of the last block; reading stops at one that is out of range
    double energies[CT_WEIGHED_CHANNELS];
    bool is_resampled;

    soxr_t resampler; // NULL in a part that has the wanted rate
    bool has_stopped;
} ct_mono_reader;

void ct_mono_reader_clear(ct_mono_reader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_mono_reader, ct_mono_reader_clear)

bool ct_is_sound_file(const char *path);
// `from` and the result are as for a decoder.
bool ct_read_mono(ct_mono_reader *reader, const char *path, int64_t from);
