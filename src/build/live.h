// Plays a build a frame at a time, and lets the caller do between frames what a game would.
#pragma once

#include "build/renderer.h"

enum { CT_NO_SONG = -1 };

// The most channels that a console has, over all its chips.
enum { CT_LIVE_CHANNELS = CT_MAX_VOICES };

// The last effect to have taken a channel.
typedef struct {
    int effect;
    int priority;    // as it is now
    int frames_left; // 0 once it has ended
} ct_holder;

// A place to seek from, for a console that streams and so is too slow to seek by playing.
typedef struct {
    ct_cursor cursor;
    GBytes *state; // from ct_machine_save
} ct_bookmark;

// How a song that branches came to the section that it is in.
typedef struct {
    int sections;  // that it has played before
    int from_node; // the last of those, or -1
    int entry;     // that led here, or -1
    int intensity; // that the decisions on the way went by
} ct_arrival;

typedef struct {
    const ct_target *target;
    const ct_build *build;
    const ct_machine_kind *kind;
    ct_machine *machine;
    ct_renderer *renderer; // has the sound, and takes the channels to mute; each start makes a new one
    int song;              // or CT_NO_SONG
    ct_cursor cursor;
    ct_arrival arrival;
    int seed, intensity;
    int entry; // of the song: one that the driver has yet to be told, or -1
    ct_holder holders[CT_LIVE_CHANNELS];
    int owners[CT_LIVE_CHANNELS]; // the effect that each channel plays, or CT_NO_EFFECT
} ct_live;

// Starts without a song.
void ct_live_init(ct_live *live, const ct_target *target, const ct_build *build,
                  const ct_soundtrack *soundtrack);
void ct_live_clear(ct_live *live);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_live, ct_live_clear)

// These restart the console, and so end any effects. `song` may be CT_NO_SONG.
void ct_live_start(ct_live *live, int song, ct_route route);
// Plays the song unheard up to a frame of its timeline, or stays at its start if no way leads there.
// It arrives in `node` of the song's flow if it can; that may be CT_ANY_NODE. `bookmarks` holds the song's
// ct_bookmark, or is NULL.
void ct_live_seek(ct_live *live, int song, int frame, int node, const GArray *bookmarks);

// Leaves the frame's sound in the renderer's samples, for the caller to take, and returns the most
// cycles that its update can take, wherever a game puts the driver.
int ct_live_run_frame(ct_live *live);

ct_claim ct_live_fire(ct_live *live, int effect, int priority);
void ct_live_stop_effects(ct_live *live);
// The priority that is built into the driver, or the effect's own, or else the usual one. It is -1 if the
// driver has no priorities.
int ct_effect_priority(const ct_machine_kind *kind, const ct_build *build, const ct_soundtrack *soundtrack,
                       int effect);
// Such as "Jump took pulse 2". Call it just after the effect is fired. The caller frees it.
char *ct_live_explain(const ct_live *live, int effect, ct_claim claim);
