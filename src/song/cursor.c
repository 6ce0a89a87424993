#include "song/cursor.h"

enum { SEEDS_TRIED = 24, ROUNDS_TRIED = 2 };

static void enter(ct_cursor *cursor, int from, int to) {
    cursor->frame = cursor->from = from;
    cursor->to = to;
}

static void finish(ct_cursor *cursor, const ct_song *song) {
    enter(cursor, ct_timeline_frames(&song->timeline) - 1, ct_timeline_frames(&song->timeline));
    cursor->is_over = true;
}

static void decide(ct_cursor *cursor, const ct_song *song, int node) {
    cursor->node = ct_flow_decide(song->flow, node, cursor->intensity, &cursor->random_state);
    const ct_flow_node *at = ct_flow_node_at(song->flow, cursor->node);
    if (at->kind == CT_FLOW_END)
        finish(cursor, song);
    else
        enter(cursor, ct_flow_section_at(song->flow, at->value)->from,
              ct_flow_section_at(song->flow, at->value)->to);
}

ct_cursor ct_cursor_start(const ct_song *song, ct_route route) {
    const ct_timeline *timeline = &song->timeline;
    ct_cursor cursor = {.node = -1, .random_state = route.seed, .intensity = route.intensity, .entry = -1};
    if (song->flow)
        decide(&cursor, song, 0);
    else
        enter(&cursor, 0,
              timeline->loops && timeline->loop_start ? timeline->loop_start : ct_timeline_frames(timeline));
    return cursor;
}

void ct_cursor_move_on(ct_cursor *cursor, const ct_song *song) {
    if (cursor->is_over || (!song->flow && !song->timeline.loops))
        finish(cursor, song);
    else if (!song->flow)
        enter(cursor, song->timeline.loop_start, ct_timeline_frames(&song->timeline));
    else if (cursor->entry >= 0)
        decide(cursor, song, ct_flow_entry_at(song->flow, cursor->entry)->node);
    else
        decide(cursor, song, ct_flow_node_at(song->flow, cursor->node)->next[0]);
    cursor->entry = -1;
}

static int frames_on_the_way(const ct_song *song, ct_route route, int frame) {
    ct_cursor cursor = ct_cursor_start(song, route);
    cursor.entry = route.entry;
    int64_t frames = 0;
    for (int left = ROUNDS_TRIED * (song->flow ? (int)song->flow->nodes->len : 1); left > 0; left--) {
        if (ct_cursor_holds(&cursor, frame))
            return (int)MIN(frames + frame - cursor.from, G_MAXINT);
        if (cursor.is_over)
            break;
        frames += cursor.to - cursor.from;
        ct_cursor_move_on(&cursor, song);
    }
    return -1;
}

int ct_find_route(const ct_song *song, int frame, ct_route *route) {
    int entries = song->flow ? (int)song->flow->entries->len : 0, levels = CT_MAX_INTENSITY + 1;
    for (int level = 0; level < levels; level++) {
        for (int way = 0; way < (entries + 1) * SEEDS_TRIED; way++) {
            ct_route tried = {(route->seed + way % SEEDS_TRIED * 2731) % CT_CHANCES,
                              (route->intensity + level) % levels, way / SEEDS_TRIED - 1};
            int frames = frames_on_the_way(song, tried, frame);
            if (frames >= 0) {
                *route = tried;
                return frames;
            }
        }
    }
    return -1;
}
