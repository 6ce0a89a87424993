// The orders in which a song's frames can be played, through its loop or its flow: which frames can meet, a
// cursor that follows one way through, and the path that a game's orders lead to.
#pragma once

#include "song/soundtrack.h"

// For each frame, the frames that can come just before it. CT_SONG_START stands for the silence before the
// song.
typedef struct {
    GArray *befores, *firsts; // of int; a frame's list starts at its entry of `firsts`
} ct_joins;

enum { CT_SONG_START = -1 };

void ct_joins_init(ct_joins *joins, const ct_song *song);
void ct_joins_clear(ct_joins *joins);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_joins, ct_joins_clear)

static inline int ct_joins_count(const ct_joins *joins, int frame) {
    return g_array_index(joins->firsts, int, frame + 1) - g_array_index(joins->firsts, int, frame);
}

static inline int ct_joins_before(const ct_joins *joins, int frame, int number) {
    return g_array_index(joins->befores, int, g_array_index(joins->firsts, int, frame) + number);
}

static inline const ct_cell *ct_cell_or_silence(const ct_timeline *timeline, int frame, int voice) {
    static const ct_cell silence = {0};
    return frame == CT_SONG_START ? &silence : ct_timeline_cell(timeline, frame, voice);
}

// What a game does before a frame: it asks for an entry, or if `entry` is NULL, sets the intensity. What
// follows a section is decided in its last frame.
typedef struct {
    int frame, intensity;
    const char *entry;
} ct_order;

// All that a game does to steer a song.
typedef struct {
    int seed;
    const ct_order *orders; // by their frames
    int order_count;
} ct_steering;

typedef struct {
    bool is_entry;
    int value; // one of the song's entries, or an intensity
} ct_due_order;

// Takes the next order that is due by `frame`, and counts it in `*taken`; or returns false. An entry that
// only other songs have is passed over.
bool ct_take_order(const ct_steering *steering, const ct_song *song, double frame, int *taken,
                   ct_due_order *due);

// The number of the song's entry with this name, or -1.
int ct_find_entry(const ct_song *song, const char *name);
// Entries are numbered through all the songs. Returns the number of the first that `track` has.
int ct_first_entry(const ct_soundtrack *soundtrack, int track);
int ct_count_entries(const ct_soundtrack *soundtrack);
int ct_count_songs_with_entry(const ct_soundtrack *soundtrack, const char *name);

// Returns the timeline's frames as they are played, up to `limit` or to the one in which the song falls
// silent.
GArray *ct_song_path(const ct_song *song, const ct_steering *steering, int limit);

// ---- Following a driver through a song, making the choices that it makes ----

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
// Goes to the start of whatever follows the cursor's stretch.
void ct_cursor_move_on(ct_cursor *cursor, const ct_song *song);

static inline bool ct_cursor_holds(const ct_cursor *cursor, int frame) {
    return cursor->from <= frame && frame < cursor->to;
}

// Several nodes of a flow may play one section, and differ in what follows it.
enum { CT_ANY_NODE = -1 };

static inline bool ct_cursor_is_at(const ct_cursor *cursor, int frame, int node) {
    return ct_cursor_holds(cursor, frame) && (node == CT_ANY_NODE || node == cursor->node);
}

// Changes `route` as little as it can so that it leads to the frame, in that node. Returns the frames on the
// way there, or -1.
int ct_find_route(const ct_song *song, int frame, int node, ct_route *route);
