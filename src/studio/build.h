// One build of a source, with what the player and the charts need to know of each song.
#pragma once

#include "build/live.h"
#include "studio/source.h"

enum { CT_PLAYER_RATE_HZ = 48000 };

// What is learnt by playing every frame of a song on the built driver.
typedef struct {
    int *cycles; // for each frame of the timeline, the most that its update took; 0 if it was never reached

    // Only a streamed song has these.
    GArray *bookmarks; // of ct_bookmark, to seek from
    float *peaks;      // of each frame's sound
    GArray *reference; // the sound before encoding, as int16_t at the player's rate; NULL if it cannot be had
} ct_song_profile;

// A whole build has every song. A partial one has a single song and the effects, packed the quickest way, so
// that a save can be heard before the whole build is ready. Threads share a build, so once it is handed on it
// never changes.
typedef struct {
    ct_source *source;
    ct_soundtrack soundtrack; // borrows the source's tracks
    int only_song;            // of a partial build; CT_NO_SONG in a whole one
    ct_build build;
    ct_song_profile *profiles; // by song; NULL in a partial build
    GBytes *description;       // ct_describe_build's JSON, if a page is to have it; else NULL
} ct_studio_build;

// Returns NULL after an error.
ct_studio_build *ct_studio_build_make(ct_source *source, int only_song, ct_diags *diags);
void ct_studio_build_unref(ct_studio_build *built);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ct_studio_build, ct_studio_build_unref)
// Makes `*slot` a reference to `built`, and drops the one that it had. Either may be NULL.
void ct_studio_build_set(ct_studio_build **slot, ct_studio_build *built);

// reference.c. Returns NULL for a song that is too long to hold, or that has a clip which is already encoded.
GArray *ct_read_reference(const ct_studio_build *built, const ct_song *song);

// The song's voice that plays on one of the console's channels, which is the one of the same name; or
// CT_NO_VOICE. Their numbers may differ, since a song need not have every chip, and not every voice sounds.
enum { CT_NO_VOICE = -1 };
int ct_voice_on_channel(const ct_target *target, const ct_song *song, int channel);
