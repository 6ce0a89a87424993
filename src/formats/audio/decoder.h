// How a sound file is read, in three layers: its tags; a decoder for each kind of file; and the reader that
// mixes a decoder's sound to one channel at one rate. A *frame* here is one sample of each channel.
#pragma once

#include "base/files.h"
#include "formats/tracks.h"

#include <soxr.h>

// What a file says of its credits and its loop.
typedef enum {
    CT_TAG_TITLE,
    CT_TAG_ARTIST,
    CT_TAG_COPYRIGHT,
    CT_TAG_LOOP_START,
    CT_TAG_LOOP_LENGTH,
    CT_TAG_LOOP_END, // the first frame after the loop
    CT_TAGS
} ct_tag;

enum { CT_LOWEST_FILE_RATE_HZ = 1000, CT_HIGHEST_FILE_RATE_HZ = 768000, CT_WEIGHED_CHANNELS = 8 };

// One pass through a file.
typedef struct {
    // The caller sets these.
    const char *path;
    int64_t from; // the first frame that is wanted; 0 unless an earlier pass has set `can_seek`
    int rate_hz;  // 0 for that of the file's start
    int channel;  // or CT_ALL_CHANNELS
    // Returns false when it wants no more.
    bool (*take)(void *context, const float *frames, int count);
    void *context;

    // The decoder sets these. `kind` stays NULL if the file cannot be opened, and `problem` may say why.
    const char *kind, *problem;
    char *tags[CT_TAGS];     // NULL where the file has none
    int64_t expected_frames; // a guess, or 0
    bool can_seek;           // known only after a whole pass

    // mono.c sets the rest.
    int first_rate_hz, highest_rate_hz, most_channels;
    int part_rate_hz;                     // of the last block; reading stops at one that is out of range
    double energies[CT_WEIGHED_CHANNELS]; // of the first channels, before they are mixed
    soxr_t resampler;                     // NULL in a part that has the wanted rate
    bool is_resampled, has_stopped, has_bad_rate;
} ct_decoding;

// ---- tags.c ----

// Keeps the first value of each tag that is not empty.
void ct_tags_set(char **tags, ct_tag tag, const char *value);
// Takes a Vorbis comment, which is NAME=VALUE. Other names than those above are ignored.
void ct_tags_add_comment(char **tags, const char *comment, size_t length);
// Gives the clip the loop that the tags mark, if any, or warns that they cannot be followed. They count
// frames at `rate_hz`.
void ct_tags_find_loop(char *const *tags, int rate_hz, ct_clip *clip, ct_diags *diags);

// ---- decode_*.c ----
// Each kind of file has its own library, since libsndfile stops at the length that a compressed file's header
// gives, and hides the tags that mark a loop.

// Each decoder returns false if the file is damaged or cut short. That means nothing once it has been told to
// stop.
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

// ---- mono.c ----

// Passes the file's frames to `take`. Returns false if the file is damaged or cut short.
bool ct_read_mono(ct_decoding *decoding);
// Takes a decoder's samples, which are interleaved and from -1 to 1. Returns false when no more are wanted.
bool ct_take_sound(ct_decoding *decoding, const float *samples, int frames, int channels, int rate_hz);
void ct_decoding_clear(ct_decoding *decoding);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_decoding, ct_decoding_clear)
