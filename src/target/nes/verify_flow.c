// The console is saved before the last frame of each of a flow's sections. From there it is steered down
// every way through the decisions, by an intensity and a seed that take that way, and into every entry.
#include "target/nes/check.h"

enum { AT_START = -1, NO_ENTRY = -1, JOIN_FRAMES = 2, THOROUGH_JOINS = 1000 };

typedef struct {
    int node; // whose section is about to end, or AT_START
    ct_run_state state;
} stop;

// Some decisions taken, and where they have led.
typedef struct {
    int node;
    int lowest, highest; // the intensities that come this way
    guint64 taken;       // a bit for each decision, the last in bit 0
    int decisions;
} way;

typedef struct {
    ct_run *run;
    const ct_flow *flow;
    GArray *stops;
    bool *reached; // by node
    bool *joined;  // by the section before, or the start, and then the section after
    int lowest_s, joins;
    bool counts_last; // the frame that every way from this stop plays again
} walker;

// Returns -1 if no seed takes this way.
static int find_seed(const ct_flow *flow, int first, way w) {
    for (int seed = 1; seed < CT_CHANCES; seed++) {
        uint16_t dice = seed;
        int left = w.decisions;
        for (int node = first; left; left--) {
            const ct_flow_node *at = ct_flow_node_at(flow, node);
            bool above = w.taken >> (left - 1) & 1;
            if (at->kind == CT_FLOW_CHANCE && (ct_flow_draw(&dice) >= at->value) != above)
                break;
            node = at->next[above];
        }
        if (!left)
            return seed;
    }
    return -1;
}

static bool steer(const walker *k, const stop *from, int entry, int intensity, int seed) {
    ct_run *r = k->run;
    const ct_nes_program *program = r->now.machine.program;
    if ((program->seed && ct_run_call(r, program->seed, seed & 0xFF, seed >> 8) < 0) ||
        (program->set_intensity && ct_run_call(r, program->set_intensity, intensity, 0) < 0) ||
        (entry != NO_ENTRY &&
         ct_run_call(r, program->go_to, ct_first_entry(r->soundtrack, r->track) + entry, 0) < 0))
        return false;
    if (from->node != AT_START) {
        int last = ct_flow_section_at(k->flow, ct_flow_node_at(k->flow, from->node)->value)->to - 1;
        return ct_run_frame(r, (ct_expected_frame){last, last, .counts = k->counts_last});
    }
    int cycles = ct_run_call(r, program->start, r->track, 0);
    r->costs.start_cycles = MAX(r->costs.start_cycles, cycles);
    if (cycles < 0 || (program->starts_late && (cycles = ct_run_call(r, program->play, 0, 0)) < 0))
        return false;
    r->costs.peak_cycles = MAX(r->costs.peak_cycles, program->starts_late ? cycles : 0);
    ct_apu_listener_end_frame(&r->now.apu, (ct_cell[CT_NES_VOICES]){{0}});
    r->now.apu.dpcm_used =
        ct_timeline_cell(&r->song->timeline, ct_timeline_frames(&r->song->timeline) - 1, CT_DPCM)->flags;
    return true;
}

// A join that has been heard in full needs only its first frames again, for the cycles of its decisions.
// Joins can number the square of the sections, so after the first thousand that is all that any gets.
static bool play_node(walker *k, const stop *from, int node) {
    ct_run *r = k->run;
    const ct_flow_node *at = ct_flow_node_at(k->flow, node);
    int last = ct_timeline_frames(&r->song->timeline) - 1, count = (int)k->flow->sections->len;
    if (at->kind == CT_FLOW_END)
        return ct_run_frame(r, (ct_expected_frame){last, .slot = last}) &&
               ct_run_frame(r, (ct_expected_frame){last, last, .over = true});
    const ct_flow_section *section = ct_flow_section_at(k->flow, at->value);
    bool *joined =
        &k->joined[(from->node == AT_START ? count : ct_flow_node_at(k->flow, from->node)->value) * count +
                   at->value];
    k->joins += !*joined;
    int to = (*joined || k->joins > THOROUGH_JOINS) && k->reached[node]
                 ? MIN(section->to - 1, section->from + JOIN_FRAMES)
                 : section->to - 1;
    for (int frame = section->from; frame < to; frame++)
        if (!ct_run_frame(r, (ct_expected_frame){frame, frame, .counts = !k->reached[node]}))
            return false;
    g_array_append_vals(k->stops, &(stop){node, r->now}, !k->reached[node]);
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
        k->run->now = from->state;
        if (seed >= 0 && !(steer(k, from, entry, w.lowest, seed) && play_node(k, from, w.node)))
            return false;
        k->counts_last &= seed < 0;
        k->lowest_s = MIN(k->lowest_s, k->run->now.machine.cpu.lowest_s);
    }
    return true;
}

bool ct_run_flow(ct_run *run) {
    const ct_flow *flow = run->song->flow;
    size_t sections = flow->sections->len;
    g_autoptr(GArray) stops = g_array_new(false, false, sizeof(stop));
    g_autofree bool *reached = g_new0(bool, flow->nodes->len),
                    *joined = g_new0(bool, (sections + 1) * sections);
    g_autofree bool *left_for_entries = g_new0(bool, sections);
    walker k = {run, flow, stops, reached, joined, UINT8_MAX, 0, false};
    for (g_array_append_vals(stops, &(stop){AT_START, run->now}, 1); stops->len;) {
        stop from = g_array_index(stops, stop, stops->len - 1);
        g_array_set_size(stops, stops->len - 1);
        const ct_flow_node *at = from.node == AT_START ? NULL : ct_flow_node_at(flow, from.node);
        k.counts_last = true;
        if (!take_ways(&k, &from, at ? at->next[0] : 0, NO_ENTRY))
            return false;
        for (int entry = 0; at && !left_for_entries[at->value] && entry < (int)flow->entries->len; entry++)
            if (!take_ways(&k, &from, ct_flow_entry_at(flow, entry)->node, entry))
                return false;
        if (at)
            left_for_entries[at->value] = true;
    }
    run->now.machine.cpu.lowest_s = k.lowest_s;
    return true;
}
