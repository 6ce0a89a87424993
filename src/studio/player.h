// Turns live play into a steady stream of stereo sound, and keeps its place when the build changes.
#pragma once

#include "studio/build.h"

#include <soxr.h>

// Stands for a frame. A song that branches need not start at its timeline's first.
enum { CT_FROM_START = -1 };

// Where a song is, and what the game has asked of it.
typedef struct {
    int frame;
    int node;  // of its flow, or CT_ANY_NODE
    int entry; // that is waiting for the section to end, or -1
} ct_song_position;

typedef struct {
    int rate_hz;
    ct_studio_build *built; // the build that it plays; NULL, and silent, until one is loaded
    ct_live live;
    ct_live
        paused; // the console as a pause has left it, while `live` plays only effects; or it has no machine
    int song;
    bool is_playing;
    ct_song_position held;  // where it will go on, while neither console has the song
    int loop_from, loop_to; // frames to repeat; the same for none
    uint32_t muted;         // a bit for each of the console's channels
    bool plays_reference;   // of a stream, in place of the encoded sound
    int cycles;             // of the last update

    soxr_t resampler;
    GArray *ready;        // sound that has yet to be mixed: floats, left and right in turn
    int64_t reference_at; // the reference's sample that is heard next
} ct_player;

void ct_player_init(ct_player *player, int rate_hz);
void ct_player_clear(ct_player *player);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_player, ct_player_clear)

// Goes on at the same place in the song of the same name, or else of the same number. NULL resets the player.
void ct_player_load(ct_player *player, ct_studio_build *built);
// NULL if there is none.
const ct_song *ct_player_song(const ct_player *player);
int ct_player_frame(const ct_player *player);
int ct_player_waiting_entry(const ct_player *player);
// The console that has the song, playing or paused; or NULL.
const ct_live *ct_player_song_console(const ct_player *player);
// Clamps the song and the frame to those that there are.
void ct_player_go(ct_player *player, int song, int frame, bool is_playing);
// The song goes on exactly as it would have without the pause.
void ct_player_set_playing(ct_player *player, bool is_playing);
void ct_player_set_intensity(ct_player *player, int intensity);
void ct_player_ask_for_entry(ct_player *player, int entry);
// A priority below 0 stands for the effect's own. Returns a sentence on the channels that the effect got, for
// the caller to free; or NULL if there is no such effect.
char *ct_player_fire(ct_player *player, int effect, int priority, ct_claim *claim);

// Adds `count` pairs of samples to `out`.
void ct_player_mix(ct_player *player, float *out, int count);
