// The meeting point of importers and targets: songs as timelines, and the samples they share.
#pragma once

#include "model/timeline.h"

enum { CT_SCALE_NOTES = 96 };

typedef enum { CT_NTSC, CT_PAL } ct_region;

typedef struct {
    char *name;
    char *file;
    int track;                      // counted from 1 within the file
    const char *engine;             // whose rules it was played by
    GPtrArray *features;            // of strings, for `cartune info`
    uint16_t scale[CT_SCALE_NOTES]; // hint: the pitch of each semitone from C-0 up
    ct_timeline timeline;
} ct_song;

typedef struct {
    char *title, *author, *copyright;
    ct_region region;
    int rate_hz;        // frames a second; 0 until the first input is read
    GPtrArray *songs;   // of ct_song
    GPtrArray *samples; // of GBytes, each exactly the bytes that the chip plays
    GHashTable *sample_numbers;
} ct_soundtrack;

void ct_soundtrack_init(ct_soundtrack *soundtrack);
void ct_soundtrack_clear(ct_soundtrack *soundtrack);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_soundtrack, ct_soundtrack_clear)

ct_song *ct_soundtrack_add_song(ct_soundtrack *soundtrack, const char *name, const char *file, int voices);

// Returns the sample's number, which is that of an earlier one with the same bytes if there is one.
int ct_soundtrack_add_sample(ct_soundtrack *soundtrack, const uint8_t *bytes, size_t size);

static inline ct_song *ct_soundtrack_song(const ct_soundtrack *soundtrack, int number) {
    return g_ptr_array_index(soundtrack->songs, number);
}

static inline int ct_region_rate_hz(ct_region region) {
    return region == CT_PAL ? 50 : 60;
}

static inline const char *ct_region_name(ct_region region) {
    return region == CT_PAL ? "PAL" : "NTSC";
}

// Returns `song "Boss", frame 03, row 1C` for a frame of the timeline. The caller frees it.
char *ct_song_describe_frame(const ct_song *song, int frame);
