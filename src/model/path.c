#include "model/path.h"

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

static void follow_flow(GArray *path, const ct_song *song, const ct_steering *steering, int limit) {
    uint16_t dice = steering->seed;
    for (int node = 0, done = 0, intensity = 0, entry = -1; (int)path->len < limit;) {
        for (; done < steering->order_count && steering->orders[done].frame <= MAX((int)path->len - 1, 0);
             done++) {
            const ct_order *order = &steering->orders[done];
            intensity = order->entry ? intensity : order->intensity;
            int asked = order->entry ? ct_find_entry(song, order->entry) : -1;
            entry = asked >= 0 ? asked : entry;
        }
        if (entry >= 0 && path->len) {
            node = ct_flow_entry_at(song->flow, entry)->node;
            entry = -1;
        }
        const ct_flow_node *at =
            ct_flow_node_at(song->flow, ct_flow_decide(song->flow, node, intensity, &dice));
        if (at->kind == CT_FLOW_END) {
            g_array_append_vals(path, &(int){ct_timeline_frames(&song->timeline) - 1}, 1);
            return;
        }
        const ct_flow_section *section = ct_flow_section_at(song->flow, at->value);
        for (int frame = section->from; frame < section->to && (int)path->len < limit; frame++)
            g_array_append_val(path, frame);
        node = at->next[0];
    }
}

GArray *ct_song_path(const ct_song *song, const ct_steering *steering, int limit) {
    GArray *path = g_array_new(false, false, sizeof(int));
    const ct_timeline *timeline = &song->timeline;
    if (song->flow)
        follow_flow(path, song, steering, limit);
    for (int elapsed = 0;
         !song->flow && elapsed < limit && (timeline->loops || elapsed < ct_timeline_frames(timeline));
         elapsed++)
        g_array_append_vals(path, &(int){ct_timeline_frame_at(timeline, elapsed)}, 1);
    return path;
}
