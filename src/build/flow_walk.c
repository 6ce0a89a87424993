#include "build/flow_walk.h"

#include "song/path.h"

enum { AT_START = -1, JOIN_FRAMES = 2, THOROUGH_JOINS = 1000 };

typedef struct {
    int node; // whose section is about to end, or AT_START
    void *state;
} stop;

// Some decisions taken, and where they have led.
typedef struct {
    int node;
    int lowest, highest; // the intensities that come this way
    guint64 taken;       // a bit for each decision, the last in bit 0
    int decisions;
} way;

typedef struct {
    const ct_flow_player *player;
    const ct_flow *flow;
    GArray *stops;
    bool *reached; // by node
    bool *joined;  // by the section before, or the start, and then the section after
    int joins;
    bool counts_last; // the frame that every way from this stop plays again
} walker;

// Returns -1 if no seed takes this way.
static int find_seed(const ct_flow *flow, int first, way w) {
    for (int seed = 1; seed < CT_CHANCES; seed++) {
        uint16_t random_state = seed;
        int left = w.decisions;
        for (int node = first; left; left--) {
            const ct_flow_node *at = ct_flow_node_at(flow, node);
            bool above = w.taken >> (left - 1) & 1;
            if (at->kind == CT_FLOW_CHANCE && (ct_flow_draw(&random_state) >= at->value) != above)
                break;
            node = at->next[above];
        }
        if (!left)
            return seed;
    }
    return -1;
}

static void add_stop(const walker *k, int node) {
    g_array_append_vals(k->stops, &(stop){node, g_memdup2(k->player->state, k->player->state_bytes)}, 1);
}

static bool steer(const walker *k, const stop *from, int entry, int intensity, int seed) {
    const ct_flow_player *p = k->player;
    memcpy(p->state, from->state, p->state_bytes);
    if (!p->steer(p->context, entry, intensity, seed))
        return false;
    if (from->node == AT_START)
        return p->start(p->context);
    int last = ct_flow_section_at(k->flow, ct_flow_node_at(k->flow, from->node)->value)->to - 1;
    return p->frame(p->context, last, k->counts_last, false);
}

// A join that has been heard in full needs only its first frames again, for the cycles of its decisions.
// Joins can number the square of the sections, so after the first thousand that is all that any gets.
static bool play_node(walker *k, const stop *from, int node) {
    const ct_flow_player *p = k->player;
    const ct_flow_node *at = ct_flow_node_at(k->flow, node);
    int last = ct_timeline_frames(&p->song->timeline) - 1, count = (int)k->flow->sections->len;
    if (at->kind == CT_FLOW_END)
        return p->frame(p->context, last, false, false) && p->frame(p->context, last, false, true);
    const ct_flow_section *section = ct_flow_section_at(k->flow, at->value);
    bool *joined =
        &k->joined[(from->node == AT_START ? count : ct_flow_node_at(k->flow, from->node)->value) * count +
                   at->value];
    k->joins += !*joined;
    int to = (*joined || k->joins > THOROUGH_JOINS) && k->reached[node]
                 ? MIN(section->to - 1, section->from + JOIN_FRAMES)
                 : section->to - 1;
    for (int frame = section->from; frame < to; frame++)
        if (!p->frame(p->context, frame, !k->reached[node], false))
            return false;
    if (!k->reached[node])
        add_stop(k, node);
    *joined = k->reached[node] = true;
    return true;
}

static void branch(GArray *ways, way w, const ct_flow_node *at) {
    for (int above = 0; above < 2; above++) {
        way next = {at->next[above], w.lowest, w.highest, w.taken << 1 | above, w.decisions + 1};
        if (at->kind == CT_FLOW_INTENSITY && above)
            next.lowest = MAX(w.lowest, at->value);
        else if (at->kind == CT_FLOW_INTENSITY)
            next.highest = MIN(w.highest, at->value - 1);
        g_array_append_vals(ways, &next, next.lowest <= next.highest);
    }
}

static bool take_ways(walker *k, const stop *from, int first, int entry) {
    g_autoptr(GArray) ways = g_array_new(false, false, sizeof(way));
    g_array_append_vals(ways, &(way){first, .highest = CT_MAX_INTENSITY}, 1);
    for (guint i = 0; i < ways->len; i++) {
        way w = g_array_index(ways, way, i);
        if (ct_flow_decides(ct_flow_node_at(k->flow, w.node))) {
            branch(ways, w, ct_flow_node_at(k->flow, w.node));
            continue;
        }
        int seed = find_seed(k->flow, first, w);
        if (seed >= 0 && !(steer(k, from, entry, w.lowest, seed) && play_node(k, from, w.node)))
            return false;
        k->counts_last &= seed < 0;
    }
    return true;
}

// `left_for_entries` has the sections from which every entry has been tried.
static bool leave_stop(walker *k, const stop *from, bool *left_for_entries) {
    const ct_flow_node *at = from->node == AT_START ? NULL : ct_flow_node_at(k->flow, from->node);
    k->counts_last = true;
    if (!take_ways(k, from, at ? at->next[0] : 0, CT_NO_ENTRY))
        return false;
    for (int entry = 0; at && !left_for_entries[at->value] && entry < (int)k->flow->entries->len; entry++)
        if (!take_ways(k, from, ct_flow_entry_at(k->flow, entry)->node, entry))
            return false;
    if (at)
        left_for_entries[at->value] = true;
    return true;
}

bool ct_walk_flow(const ct_flow_player *player) {
    const ct_flow *flow = player->song->flow;
    size_t sections = flow->sections->len;
    g_autoptr(GArray) stops = g_array_new(false, false, sizeof(stop));
    g_autofree bool *reached = g_new0(bool, flow->nodes->len),
                    *joined = g_new0(bool, (sections + 1) * sections);
    g_autofree bool *left_for_entries = g_new0(bool, sections);
    walker k = {player, flow, stops, reached, joined, 0, false};
    bool fine = true;
    for (add_stop(&k, AT_START); stops->len;) {
        stop from = g_array_index(stops, stop, stops->len - 1);
        g_array_set_size(stops, stops->len - 1);
        fine = fine && leave_stop(&k, &from, left_for_entries);
        g_free(from.state);
    }
    return fine;
}

// Of the nodes of this kind: how many there are, and their highest value.
static int count_nodes(const ct_soundtrack *soundtrack, ct_flow_kind kind, int *highest) {
    int count = 0;
    for (int track = 0; track < (int)soundtrack->songs->len; track++) {
        const ct_flow *flow = ct_soundtrack_song(soundtrack, track)->flow;
        for (int number = 0; flow && number < (int)flow->nodes->len; number++) {
            const ct_flow_node *node = ct_flow_node_at(flow, number);
            count += node->kind == kind;
            *highest = MAX(*highest, node->kind == kind ? node->value : 0);
        }
    }
    return count;
}

int ct_flow_features(const ct_soundtrack *soundtrack) {
    static const int by_kind[] = {[CT_FLOW_PLAY] = CT_HAS_FLOW,
                                  [CT_FLOW_CHANCE] = CT_HAS_CHANCE,
                                  [CT_FLOW_INTENSITY] = CT_HAS_INTENSITY};
    int features = ct_count_entries(soundtrack) ? CT_HAS_ENTRIES : 0;
    for (ct_flow_kind kind = 0; kind < G_N_ELEMENTS(by_kind); kind++)
        features |= count_nodes(soundtrack, kind, &(int){0}) ? by_kind[kind] : 0;
    return features;
}

int ct_flow_top_intensity(const ct_soundtrack *soundtrack) {
    int top = 0;
    count_nodes(soundtrack, CT_FLOW_INTENSITY, &top);
    return top;
}

int ct_flow_count_nodes(const ct_soundtrack *soundtrack) {
    int nodes = 0;
    for (ct_flow_kind kind = 0; kind <= CT_FLOW_INTENSITY; kind++)
        nodes += count_nodes(soundtrack, kind, &(int){0});
    return nodes;
}
