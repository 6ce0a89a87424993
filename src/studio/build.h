// One build of a source, with what the player and the charts need to know of each song.
#pragma once

#include "build/live.h"
#include "studio/source.h"

enum { CT_PLAYER_RATE_HZ = 48000 };

// What is learnt by playing every frame of a song on the built driver.
typedef struct {
    int *cycles; // for each frame of the timeline, the most that its update took; 0 if it was never reached

    GArray *bookmarks; // of ct_bookmark, on a console that streams; else NULL

    // Only a recording has these.
    float *peaks;      // of each frame's sound
    GArray *reference; // the sound before encoding, as int16_t at the player's rate; NULL if it cannot be had
} ct_song_profile;

// Frames of a song's timeline, which go on through its loop.
typedef struct {
    int from, frames;
} ct_excerpt;

// A whole build has every song, and a draft (draft.c) only one. Threads share a build, so once it is handed
// on it never changes.
typedef struct {
    ct_source *source;
    ct_soundtrack soundtrack; // a whole build borrows the source's, and a draft has its own
    int only_song;            // of a draft; CT_NO_SONG in a whole build
    ct_excerpt excerpt;       // of that song; it has no frames if the draft has all of the song
    ct_build build;
    ct_song_profile *profiles; // by song, once they are made; else NULL
    char *folder_errors;       // why it is not built as a game's folder, although that was tried; or NULL
    GBytes *description;       // ct_describe_build's JSON, if a page is to have it; else NULL
} ct_studio_build;

// It has nothing but its source yet.
ct_studio_build *ct_studio_build_new(ct_source *source);
// Makes the whole build. Returns NULL after an error.
ct_studio_build *ct_studio_build_make(ct_source *source, ct_diags *diags);
// Profiles each song in an OpenMP task, so within a parallel region it uses every core.
void ct_profile_songs(ct_studio_build *built);
void ct_studio_build_unref(ct_studio_build *built);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ct_studio_build, ct_studio_build_unref)
// Makes `*slot` a reference to `built`, and drops the one that it had. Either may be NULL.
void ct_studio_build_set(ct_studio_build **slot, ct_studio_build *built);

// ---- draft.c ----

// A short song, or one that branches, is taken whole. Returns NULL if it does not build.
ct_studio_build *ct_make_draft(ct_source *source, int song, ct_excerpt wanted);
// These two go between the frames of a song of the source and those of the build's own timeline for it. The
// first returns -1 if the build does not have that song or that frame.
int ct_frame_in_build(const ct_studio_build *built, int song, int frame);
int ct_frame_in_song(const ct_studio_build *built, int frame);
// False for an excerpt that runs out while its song goes on.
bool ct_build_has_ending(const ct_studio_build *built);

// ---- reference.c ----

// Returns NULL for a song that is too long to hold, or that has a clip which is already encoded.
GArray *ct_read_reference(const ct_studio_build *built, const ct_song *song);

// The song's voice that plays on one of the console's channels, which is the one of the same name; or
// CT_NO_VOICE. Their numbers may differ, since a song need not have every chip, and not every voice sounds.
enum { CT_NO_VOICE = -1 };
int ct_voice_on_channel(const ct_target *target, const ct_song *song, int channel);
