// Follows a driver through a song's timeline, making the choices that it makes.
#pragma once

#include "song/soundtrack.h"

// What a game does as it starts a song.
typedef struct {
    int seed, intensity;
    int entry; // of the song, or -1
} ct_route;

typedef struct {
    double frame; // the next to be played
    int from, to; // the stretch that it is in: a section, the intro or the loop
    int node;     // of the flow, or -1
    bool is_over;
    uint16_t random_state;
    int intensity, entry; // as the driver has been told
} ct_cursor;

ct_cursor ct_cursor_start(const ct_song *song, ct_route route);
// Goes to the start of what follows its stretch.
void ct_cursor_move_on(ct_cursor *cursor, const ct_song *song);

static inline bool ct_cursor_holds(const ct_cursor *cursor, int frame) {
    return cursor->from <= frame && frame < cursor->to;
}

// Changes `route` as little as it can so that it leads to the frame. Returns the frames on the way there, or
// -1.
int ct_find_route(const ct_song *song, int frame, ct_route *route);
