// Joins, entries, the cursor and paths.
#include "song/path.h"

// `table` is that of ct_flow_joins.
static void list_section_ends(GArray *befores, const ct_flow *flow, const bool *table, guint section) {
    guint count = flow->sections->len;
    for (guint after = 0; after <= count; after++) {
        int frame = after < count ? ct_flow_section_at(flow, (int)after)->to - 1 : CT_SONG_START;
        if (table[after * count + section])
            g_array_append_val(befores, frame);
    }
}

void ct_joins_init(ct_joins *joins, const ct_song *song) {
    const ct_timeline *timeline = &song->timeline;
    const ct_flow *flow = song->flow;
    g_autofree bool *table = flow ? ct_flow_joins(flow) : NULL;
    *joins = (ct_joins){CT_ARRAY_OF(int), CT_ARRAY_OF(int)};
    for (int frame = 0, section = 0; frame < ct_timeline_frames(timeline); frame++) {
        g_array_append_val(joins->firsts, joins->befores->len);
        bool starts_loop = timeline->loops && frame == timeline->loop_start; // the last frame leads here too
        if (flow && section < (int)flow->sections->len && frame == ct_flow_section_at(flow, section)->from)
            list_section_ends(joins->befores, flow, table, section++);
        else
            g_array_append_vals(joins->befores, (int[]){frame - 1, ct_timeline_frames(timeline) - 1},
                                starts_loop ? 2 : 1);
    }
    g_array_append_val(joins->firsts, joins->befores->len);
}

void ct_joins_clear(ct_joins *joins) {
    g_clear_pointer(&joins->befores, g_array_unref);
    g_clear_pointer(&joins->firsts, g_array_unref);
}

int ct_find_entry(const ct_song *song, const char *name) {
    for (int entry = 0; song->flow && entry < (int)song->flow->entries->len; entry++)
        if (g_ascii_strcasecmp(ct_flow_entry_at(song->flow, entry)->name, name) == 0)
            return entry;
    return -1;
}

int ct_first_entry(const ct_soundtrack *soundtrack, int track) {
    int first = 0;
    for (int earlier = 0; earlier < track; earlier++) {
        const ct_flow *flow = ct_soundtrack_track(soundtrack, earlier)->flow;
        first += flow ? (int)flow->entries->len : 0;
    }
    return first;
}

int ct_count_entries(const ct_soundtrack *soundtrack) {
    return ct_first_entry(soundtrack, (int)soundtrack->songs->len);
}

int ct_count_songs_with_entry(const ct_soundtrack *soundtrack, const char *name) {
    int count = 0;
    for (int song = 0; song < (int)soundtrack->songs->len; song++)
        count += ct_find_entry(ct_soundtrack_song(soundtrack, song), name) >= 0;
    return count;
}

bool ct_take_order(const ct_steering *steering, const ct_song *song, double frame, int *taken,
                   ct_due_order *due) {
    while (*taken < steering->order_count && steering->orders[*taken].frame <= frame) {
        const ct_order *order = &steering->orders[(*taken)++];
        *due =
            (ct_due_order){order->entry, order->entry ? ct_find_entry(song, order->entry) : order->intensity};
        if (due->value >= 0)
            return true;
    }
    return false;
}

static void obey_orders(ct_cursor *cursor, const ct_song *song, const ct_steering *steering, int frame,
                        int *taken) {
    for (ct_due_order due; ct_take_order(steering, song, frame, taken, &due);)
        if (due.is_entry)
            cursor->entry = due.value;
        else
            cursor->intensity = due.value;
}

GArray *ct_song_path(const ct_song *song, const ct_steering *steering, int limit) {
    GArray *path = CT_ARRAY_OF(int);
    ct_cursor cursor = {0}; // only to collect the intensity that the song starts with
    obey_orders(&cursor, song, steering, 0, &(int){0});
    cursor = ct_cursor_start(song, (ct_route){steering->seed, cursor.intensity, -1});
    // Without a flow, the ending is the last frame of the only stretch.
    for (int taken = 0; (int)path->len < limit && (song->flow || !cursor.is_over);
         ct_cursor_move_on(&cursor, song)) {
        for (int frame = cursor.from; frame < cursor.to && (int)path->len < limit; frame++)
            g_array_append_val(path, frame);
        if (cursor.is_over)
            break;
        obey_orders(&cursor, song, steering, (int)path->len - 1, &taken);
    }
    return path;
}

// ---- The cursor ----

// A route is looked for with so many seeds, this far apart, and for twice as many stretches as there are
// nodes.
enum { SEEDS_TRIED = 24, SEED_STRIDE = 2731, ROUNDS_TRIED = 2 };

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

// Returns how many frames the route plays before it comes to `frame`, or -1 if it does not.
static int frames_on_the_way(const ct_song *song, ct_route route, int frame, int node) {
    ct_cursor cursor = ct_cursor_start(song, route);
    cursor.entry = route.entry;
    int64_t frames = 0;
    for (int left = ROUNDS_TRIED * (song->flow ? (int)song->flow->nodes->len : 1); left > 0; left--) {
        if (ct_cursor_is_at(&cursor, frame, node))
            return (int)MIN(frames + frame - cursor.from, G_MAXINT);
        if (cursor.is_over)
            break;
        frames += cursor.to - cursor.from;
        ct_cursor_move_on(&cursor, song);
    }
    return -1;
}

int ct_find_route(const ct_song *song, int frame, int node, ct_route *route) {
    int entries = song->flow ? (int)song->flow->entries->len : 0, levels = CT_MAX_INTENSITY + 1;
    for (int level = 0; level < levels; level++) {
        // Each seed is tried without an entry, and then with each.
        for (int way = 0; way < (entries + 1) * SEEDS_TRIED; way++) {
            ct_route tried = {(route->seed + way % SEEDS_TRIED * SEED_STRIDE) % CT_CHANCES,
                              (route->intensity + level) % levels, way / SEEDS_TRIED - 1};
            int frames = frames_on_the_way(song, tried, frame, node);
            if (frames >= 0) {
                *route = tried;
                return frames;
            }
        }
    }
    return -1;
}
