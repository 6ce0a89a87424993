#include "song/path.h"

#include "song/cursor.h"

static void list_section_ends(GArray *befores, const ct_flow *flow, const bool *table, guint section) {
    guint count = flow->sections->len;
    for (guint after = 0; after <= count; after++) {
        int frame = after < count ? ct_flow_section_at(flow, (int)after)->to - 1 : CT_SONG_START;
        g_array_append_vals(befores, &frame, table[after * count + section]);
    }
}

void ct_joins_init(ct_joins *joins, const ct_song *song) {
    const ct_timeline *timeline = &song->timeline;
    const ct_flow *flow = song->flow;
    g_autofree bool *table = flow ? ct_flow_joins(flow) : NULL;
    *joins = (ct_joins){g_array_new(false, false, sizeof(int)), g_array_new(false, false, sizeof(int))};
    for (int frame = 0, section = 0; frame < ct_timeline_frames(timeline); frame++) {
        g_array_append_val(joins->firsts, joins->befores->len);
        if (flow && section < (int)flow->sections->len && frame == ct_flow_section_at(flow, section)->from)
            list_section_ends(joins->befores, flow, table, section++);
        else
            g_array_append_vals(joins->befores, (int[]){frame - 1, ct_timeline_frames(timeline) - 1},
                                1 + (timeline->loops && frame == timeline->loop_start));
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
        *(due.is_entry ? &cursor->entry : &cursor->intensity) = due.value;
}

GArray *ct_song_path(const ct_song *song, const ct_steering *steering, int limit) {
    GArray *path = g_array_new(false, false, sizeof(int));
    ct_cursor cursor = {0};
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
