// A song that branches has endless paths, but few joins between its sections, and the walk tries each join.
//
// The first time that it reaches a node, it plays the node's section up to where the driver decides what
// follows, and saves the machine there as a checkpoint. From each checkpoint it lists the ways through the
// decisions. For each way it finds an intensity and a seed that take it, restores the checkpoint, makes the
// game's calls, and plays on into the next section. It tries every entry in the same way.
#include "build/flow_walk.h"

#include "build/verify.h"

enum { AT_START = -1, NO_ENTRY = -1 };

// A join that has been heard in full needs only its first frames again, for the cycles of its decisions.
// Joins can number the square of the sections, so after the first thousand that is all that any gets.
enum { JOIN_FRAMES = 2, THOROUGH_JOINS = 1000 };

typedef struct {
    int node; // whose section is about to end, or AT_START
    GBytes *machine;
    void *state; // the verifier's
} checkpoint;

// Some decisions taken, and where they have led.
typedef struct {
    int node;
    int lowest, highest; // the intensities that come this way
    guint64 taken;       // a bit for each decision, the last in bit 0
    int decisions;
} way;

typedef struct {
    ct_verifier *v;
    const ct_flow *flow;
    int last_frame;
    GArray *checkpoints; // that have yet to be left
    bool *reached;       // by node
    bool *joined;        // by the section before, or the start, and then the section after
    bool *tried_entries; // by the section before
    int joins;
    bool counts_last; // every way from a checkpoint plays its section's last frame, but it counts only once
} walker;

static bool takes_way(const ct_flow *flow, int node, way w, uint16_t random_state) {
    for (int decision = w.decisions - 1; decision >= 0; decision--) {
        const ct_flow_node *at = ct_flow_node_at(flow, node);
        bool above = w.taken >> decision & 1;
        if (at->kind == CT_FLOW_CHANCE && (ct_flow_draw(&random_state) >= at->value) != above)
            return false;
        node = at->next[above];
    }
    return true;
}

static void add_checkpoint(const walker *k, int node) {
    CT_APPEND(k->checkpoints, checkpoint, node, ct_machine_save(k->v->machine),
              g_memdup2(k->v->state, k->v->state_bytes));
}

// The start counts as a section after the last.
static int section_before(const walker *k, const checkpoint *from) {
    return from->node == AT_START ? (int)k->flow->sections->len : ct_flow_node_at(k->flow, from->node)->value;
}

static bool play_frame(const walker *k, int frame, bool counts) {
    return ct_verify_step(k->v, (ct_checked_frame){frame, frame, .counts = counts});
}

// A console may walk a flow of its own making for a song that has none, and such a song needs no steering.
static bool steer(ct_verifier *v, int entry, int intensity, int seed) {
    if (!v->song->flow)
        return true;
    return ct_verify_call(v, CT_CALL_SEED, seed == 1 && v->tries_seed_zero ? 0 : seed, 0) &&
           ct_verify_call(v, CT_CALL_SET_INTENSITY, intensity, 0) &&
           (entry == NO_ENTRY ||
            ct_verify_call(v, CT_CALL_GO_TO, ct_first_entry(v->machine->soundtrack, v->track) + entry, 0));
}

// Goes back to the checkpoint, steers, and plays up to the start of the next section.
static bool leave(const walker *k, const checkpoint *from, int entry, int intensity, int seed) {
    ct_verifier *v = k->v;
    ct_machine_restore(v->machine, from->machine);
    memcpy(v->state, from->state, v->state_bytes);
    if (!steer(v, entry, intensity, seed))
        return false;
    if (from->node == AT_START)
        return v->start(v);
    return v->machine->kind->decides_late ||
           play_frame(k, ct_flow_section_at(k->flow, section_before(k, from))->to - 1, k->counts_last);
}

static bool play_node(walker *k, const checkpoint *from, int node) {
    const ct_flow_node *at = ct_flow_node_at(k->flow, node);
    if (at->kind == CT_FLOW_END)
        return play_frame(k, k->last_frame, false) &&
               ct_verify_step(k->v, (ct_checked_frame){k->last_frame, k->last_frame, .is_over = true});
    const ct_flow_section *section = ct_flow_section_at(k->flow, at->value);
    bool *joined = &k->joined[section_before(k, from) * (int)k->flow->sections->len + at->value];
    bool is_new = !k->reached[node];
    if (!*joined)
        k->joins++;
    int to = k->v->machine->kind->decides_late ? section->to : section->to - 1;
    if (!is_new && (*joined || k->joins > THOROUGH_JOINS))
        to = MIN(to, section->from + JOIN_FRAMES);
    for (int frame = section->from; frame < to; frame++)
        if (!play_frame(k, frame, is_new))
            return false;
    if (is_new)
        add_checkpoint(k, node);
    *joined = k->reached[node] = true;
    return true;
}

// Lists the two ways on from a decision, unless no intensity can take one.
static void branch(GArray *ways, way w, const ct_flow_node *at) {
    for (int above = 0; above < 2; above++) {
        way next = {at->next[above], w.lowest, w.highest, w.taken << 1 | above, w.decisions + 1};
        if (at->kind == CT_FLOW_INTENSITY && above)
            next.lowest = MAX(w.lowest, at->value);
        else if (at->kind == CT_FLOW_INTENSITY)
            next.highest = MIN(w.highest, at->value - 1);
        if (next.lowest <= next.highest)
            g_array_append_val(ways, next);
    }
}

// Takes every way through the decisions that start at the node `first`.
static bool take_ways(walker *k, const checkpoint *from, int first, int entry) {
    g_autoptr(GArray) ways = CT_ARRAY_OF(way);
    CT_APPEND(ways, way, first, .highest = CT_MAX_INTENSITY);
    for (guint i = 0; i < ways->len; i++) {
        way w = g_array_index(ways, way, i);
        if (ct_flow_decides(ct_flow_node_at(k->flow, w.node))) {
            branch(ways, w, ct_flow_node_at(k->flow, w.node));
            continue;
        }
        int seed = 1;
        while (seed < CT_CHANCES && !takes_way(k->flow, first, w, seed))
            seed++;
        if (seed == CT_CHANCES) // no seed takes this way
            continue;
        if (!leave(k, from, entry, w.lowest, seed) || !play_node(k, from, w.node))
            return false;
        k->counts_last = false;
    }
    return true;
}

// Several nodes may play one section, and its entries are tried from only one of them.
static bool try_checkpoint(walker *k, const checkpoint *from) {
    k->counts_last = true;
    if (from->node == AT_START)
        return take_ways(k, from, 0, NO_ENTRY);
    const ct_flow_node *at = ct_flow_node_at(k->flow, from->node);
    if (!take_ways(k, from, at->next[0], NO_ENTRY))
        return false;
    for (int entry = 0; !k->tried_entries[at->value] && entry < (int)k->flow->entries->len; entry++)
        if (!take_ways(k, from, ct_flow_entry_at(k->flow, entry)->node, entry))
            return false;
    k->tried_entries[at->value] = true;
    return true;
}

bool ct_walk_flow(ct_verifier *verifier, const ct_flow *flow, int last_frame) {
    size_t sections = flow->sections->len;
    g_autoptr(GArray) checkpoints = CT_ARRAY_OF(checkpoint);
    g_autofree bool *reached = g_new0(bool, flow->nodes->len);
    g_autofree bool *joined = g_new0(bool, (sections + 1) * sections);
    g_autofree bool *tried_entries = g_new0(bool, sections);
    walker k = {verifier, flow, last_frame, checkpoints, reached, joined, tried_entries, .joins = 0};
    add_checkpoint(&k, AT_START);
    bool fine = true;
    while (checkpoints->len) {
        checkpoint from = g_array_index(checkpoints, checkpoint, checkpoints->len - 1);
        g_array_set_size(checkpoints, checkpoints->len - 1);
        fine = fine && try_checkpoint(&k, &from);
        g_bytes_unref(from.machine);
        g_free(from.state);
    }
    return fine;
}

// ---- What the flows need ----

typedef struct {
    int features, nodes, top_intensity;
} flow_summary;

static flow_summary summarise(const ct_soundtrack *soundtrack) {
    static const int features[] = {[CT_FLOW_PLAY] = CT_HAS_FLOW,
                                   [CT_FLOW_CHANCE] = CT_HAS_CHANCE,
                                   [CT_FLOW_INTENSITY] = CT_HAS_INTENSITY};
    flow_summary summary = {.features = ct_count_entries(soundtrack) ? CT_HAS_ENTRIES : 0};
    for (int track = 0; track < (int)soundtrack->songs->len; track++) {
        const ct_flow *flow = ct_soundtrack_song(soundtrack, track)->flow;
        for (int number = 0; flow && number < (int)flow->nodes->len; number++) {
            const ct_flow_node *node = ct_flow_node_at(flow, number);
            summary.nodes++;
            summary.features |= features[node->kind];
            if (node->kind == CT_FLOW_INTENSITY)
                summary.top_intensity = MAX(summary.top_intensity, node->value);
        }
    }
    return summary;
}

int ct_flow_features(const ct_soundtrack *soundtrack) {
    return summarise(soundtrack).features;
}

int ct_flow_top_intensity(const ct_soundtrack *soundtrack) {
    return summarise(soundtrack).top_intensity;
}

int ct_flow_count_nodes(const ct_soundtrack *soundtrack) {
    return summarise(soundtrack).nodes;
}
