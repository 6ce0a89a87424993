#include "formats/tune/read/unfold.h"

static int root_of(const int *merged, int node) {
    while (merged[node] != node)
        node = merged[node];
    return node;
}

// Nodes that do the same and lead to the same are one, and a decision whose ways are one is none. Later nodes
// are mostly copies of earlier ones, so going backwards finds a whole chain in one round.
static bool merge_round(const ct_flow *flow, int *merged) {
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    bool changed = false;
    for (int number = (int)flow->nodes->len - 1; number >= 0; number--) {
        ct_flow_node *node = ct_flow_node_at(flow, number);
        if (merged[number] != number)
            continue;
        for (int way = 0; way < ct_flow_ways(node); way++)
            node->next[way] = root_of(merged, node->next[way]);
        GBytes *key = g_bytes_new(node, sizeof *node);
        int twin = GPOINTER_TO_INT(g_hash_table_lookup(seen, key)) - 1;
        merged[number] = ct_flow_decides(node) && node->next[0] == node->next[1] ? node->next[0]
                         : twin >= 0                                             ? twin
                                                                                 : number;
        changed |= merged[number] != number;
        g_hash_table_insert(seen, key, GINT_TO_POINTER(merged[number] + 1));
    }
    return changed;
}

typedef struct {
    const ct_flow *old;
    const tn_shelf *old_shelf;
    int *ways_in;  // by old node
    int *numbers;  // likewise: its new number, plus 1
    GArray *order; // of the old nodes that have one
    const tn_chip *chip;
    int voices;
    ct_flow *flow;
    tn_shelf shelf;
} folder;

static int renumber(const folder *f, int node) {
    if (!f->numbers[node])
        f->numbers[node] = (int)g_array_append_val(f->order, node)->len;
    return f->numbers[node] - 1;
}

// Sections that can only follow each other become one, unless the game may step in between them.
static ct_flow_node join_sections(folder *f, const ct_flow_node *node, int max_frames) {
    tn_section *section = tn_section_new(f->voices);
    for (bool joins = true; joins && ct_timeline_frames(&section->timeline) <= max_frames;) {
        const ct_flow_node *next = ct_flow_node_at(f->old, node->next[0]);
        tn_section_append(section, f->old_shelf->sections->pdata[node->value]);
        joins = !f->old->entries->len && next->kind == CT_FLOW_PLAY && f->ways_in[node->next[0]] == 1;
        node = joins ? next : node;
    }
    int number = tn_shelve(&f->shelf, section);
    return (ct_flow_node){CT_FLOW_PLAY, number, {renumber(f, node->next[0]), 0}};
}

static bool rebuild(folder *f, const int *merged, int max_frames) {
    for (int number = 0; number < (int)f->old->nodes->len; number++) {
        const ct_flow_node *node = ct_flow_node_at(f->old, number);
        for (int way = 0; merged[number] == number && way < ct_flow_ways(node); way++)
            f->ways_in[node->next[way]]++;
    }
    f->ways_in[root_of(merged, 0)]++;
    renumber(f, root_of(merged, 0));
    for (int number = 0; number < (int)f->old->entries->len; number++) {
        const ct_flow_entry *entry = ct_flow_entry_at(f->old, number);
        g_array_append_vals(
            f->flow->entries,
            &(ct_flow_entry){g_strdup(entry->name), renumber(f, root_of(merged, entry->node))}, 1);
    }
    for (guint i = 0; i < f->order->len && f->shelf.frames <= max_frames; i++) {
        ct_flow_node node = *ct_flow_node_at(f->old, g_array_index(f->order, int, i));
        for (int way = 0; ct_flow_decides(&node) && way < 2; way++)
            node.next[way] = renumber(f, node.next[way]);
        node = node.kind == CT_FLOW_PLAY ? join_sections(f, &node, max_frames) : node;
        g_array_append_val(f->flow->nodes, node);
    }
    return f->shelf.frames <= max_frames;
}

static bool branches(const ct_flow *flow) {
    for (int node = 0; node < (int)flow->nodes->len; node++)
        if (ct_flow_decides(ct_flow_node_at(flow, node)))
            return true;
    return flow->entries->len;
}

// Without branches there is at most an intro and then a loop or the end.
static void lay_out(ct_song *song, const folder *f) {
    tn_section whole = {song->timeline, song->cues};
    bool has_flow = branches(f->flow), loops = false;
    for (int number = 0; has_flow && number < (int)f->shelf.sections->len; number++) {
        int from = ct_timeline_frames(&whole.timeline);
        tn_section_append(&whole, f->shelf.sections->pdata[number]);
        g_array_append_vals(f->flow->sections, &(ct_flow_section){from, ct_timeline_frames(&whole.timeline)},
                            1);
    }
    for (int number = 0; !has_flow && number < (int)f->flow->nodes->len; number++) {
        const ct_flow_node *node = ct_flow_node_at(f->flow, number);
        song->timeline.loop_start = node->kind == CT_FLOW_PLAY ? ct_timeline_frames(&whole.timeline) : 0;
        loops = node->kind == CT_FLOW_PLAY;
        if (loops)
            tn_section_append(&whole, f->shelf.sections->pdata[node->value]);
    }
    song->timeline.loops = loops;
    ct_position last = ct_timeline_position(&whole.timeline, ct_timeline_frames(&whole.timeline) - 1);
    if (!loops && f->chip->append_ending)
        f->chip->append_ending(song, last);
    else if (!loops)
        ct_timeline_append(&song->timeline, (ct_cell[TN_TIMELINE_VOICES]){{0}}, last);
    song->flow = has_flow ? f->flow : NULL;
}

bool tn_fold(const tn_chip *chip, ct_song *song, ct_flow *flow, const tn_shelf *shelf, int max_frames) {
    guint count = flow->nodes->len;
    g_autofree int *merged = g_new0(int, count), *ways_in = g_new0(int, count), *numbers = g_new0(int, count);
    for (guint node = 0; node < count; node++)
        merged[node] = (int)node;
    while (merge_round(flow, merged))
        continue;
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(int));
    folder f = {flow, shelf, ways_in, numbers, order, chip, song->timeline.voices, .flow = ct_flow_new()};
    tn_shelf_init(&f.shelf);
    bool fits = rebuild(&f, merged, max_frames);
    if (fits)
        lay_out(song, &f);
    if (!song->flow)
        ct_flow_free(f.flow);
    tn_shelf_clear(&f.shelf);
    return fits;
}
