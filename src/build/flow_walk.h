// Verifies a song that branches. The console is saved before the last frame of each of the flow's sections.
// From there it is steered down every way through the decisions, by an intensity and a seed that take that
// way, and into every entry.
#pragma once

#include "song/soundtrack.h"

enum { CT_NO_ENTRY = -1 };

// A track that is ready to start on an emulated console. The functions return false after an error.
typedef struct {
    const ct_song *song;
    void *context;
    void *state; // all that playing changes; the walk copies it, and puts copies back
    size_t state_bytes;
    // Makes a game's calls. `entry` is one of this song's, or CT_NO_ENTRY.
    bool (*steer)(void *context, int entry, int intensity, int seed);
    bool (*start)(void *context);
    // Plays a frame and compares it with that of the timeline. Each frame `counts` once, for the mean. The
    // timeline's last frame is played again, as `over`, once the song has fallen silent.
    bool (*frame)(void *context, int frame, bool counts, bool over);
} ct_flow_player;

bool ct_walk_flow(const ct_flow_player *player);

// What a driver needs for a soundtrack's flows.
enum { CT_HAS_FLOW = 1, CT_HAS_CHANCE = 2, CT_HAS_INTENSITY = 4, CT_HAS_ENTRIES = 8 };

int ct_flow_features(const ct_soundtrack *soundtrack);
// The highest intensity that makes a difference.
int ct_flow_top_intensity(const ct_soundtrack *soundtrack);
int ct_flow_count_nodes(const ct_soundtrack *soundtrack);
