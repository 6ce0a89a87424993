// One pass through a sound file. Each kind of file has its own library, since libsndfile stops at the length
// that a compressed file's header gives, and hides the tags that mark a loop.
#pragma once

#include "formats/audio/tags.h"

typedef struct {
    const float *samples; // from -1 to 1, interleaved
    int frames, channels, rate_hz;
} ct_sound_block;

typedef struct {
    const char *path;
    int64_t from; // the first frame that is wanted; 0 unless an earlier pass has set `can_seek`
    // Returns false when it wants no more.
    bool (*take)(void *context, ct_sound_block block);
    void *context;

    // The decoder sets the rest. `kind` stays NULL if the file cannot be opened, and `problem` may say why.
    const char *kind, *problem;
    ct_tags tags;
    int64_t expected_frames; // a guess, or 0
    bool can_seek;           // after a whole pass
} ct_decoding;

// Each decoder returns false if the file is damaged or cut short. That means nothing once `take` has stopped
// it.
bool ct_is_flac(const char *path);
bool ct_decode_flac(ct_decoding *decoding);

// Vorbis and Opus.
bool ct_is_ogg(const char *path);
bool ct_decode_ogg(ct_decoding *decoding);

// Only for a file that is named so, since other bytes can pass for an MP3's frames.
bool ct_is_mp3(const char *path);
bool ct_decode_mp3(ct_decoding *decoding);

// WAV, AIFF and whatever else libsndfile reads.
bool ct_is_pcm(const char *path);
bool ct_decode_pcm(ct_decoding *decoding);
