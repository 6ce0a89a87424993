// How a sound file is read, in three layers: its tags; a decoder for each kind of file; and the reader that
// mixes a decoder's sound to one channel at one rate. A *frame* here is one sample of each channel.
#pragma once

#include "base/files.h"
#include "formats/tracks.h"

#include <soxr.h>

// ---- tags.c: what a file says of its credits and its loop ----

typedef enum {
    CT_TAG_TITLE,
    CT_TAG_ARTIST,
    CT_TAG_COPYRIGHT,
    CT_TAG_LOOP_START,
    CT_TAG_LOOP_LENGTH,
    CT_TAG_LOOP_END, // the first frame after the loop
    CT_TAGS
} ct_tag;

typedef struct {
    char *values[CT_TAGS]; // NULL where the file has none
} ct_tags;

void ct_tags_clear(ct_tags *tags);
// Keeps the first value of each tag that is not empty.
void ct_tags_set(ct_tags *tags, ct_tag tag, const char *value);
// Takes a Vorbis comment, which is NAME=VALUE. Other names than those above are ignored.
void ct_tags_add_comment(ct_tags *tags, const char *comment, size_t length);

// Finds the loop in a file of so many frames, at the rate that its tags count in. Returns false if there is
// none, with a warning if there are tags that cannot be followed.
bool ct_tags_find_loop(const ct_tags *tags, int64_t frames, int rate_hz, int64_t *from, int64_t *to,
                       ct_diags *diags);

// ---- decode_*.c: one pass through a file ----
// Each kind of file has its own library, since libsndfile stops at the length that a compressed file's header
// gives, and hides the tags that mark a loop.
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
    bool can_seek;           // known only after a whole pass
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

// ---- mono.c ----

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
    int part_rate_hz;                     // of the last block; reading stops at one that is out of range
    double energies[CT_WEIGHED_CHANNELS]; // of the first channels, before they are mixed
    bool is_resampled;

    soxr_t resampler; // NULL in a part that has the wanted rate
    bool has_stopped;
} ct_mono_reader;

void ct_mono_reader_clear(ct_mono_reader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_mono_reader, ct_mono_reader_clear)

bool ct_is_sound_file(const char *path);
// Passes the file's frames from `from` on to `take`. Returns false if the file is damaged or cut short.
bool ct_read_mono(ct_mono_reader *reader, const char *path, int64_t from);
