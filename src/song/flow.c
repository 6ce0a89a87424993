// Takes a flow's decisions as a driver does, and finds which sections can follow which.
#include "song/flow.h"

static void clear_entry(void *entry) {
    g_free(((ct_flow_entry *)entry)->name);
}

ct_flow *ct_flow_new(void) {
    ct_flow *flow = g_new(ct_flow, 1);
    *flow = (ct_flow){CT_ARRAY_OF(ct_flow_node), CT_ARRAY_OF(ct_flow_section), CT_ARRAY_OF(ct_flow_entry)};
    g_array_set_clear_func(flow->entries, clear_entry);
    return flow;
}

ct_flow *ct_flow_copy(const ct_flow *flow) {
    ct_flow *copy = ct_flow_new();
    g_array_append_vals(copy->nodes, flow->nodes->data, flow->nodes->len);
    g_array_append_vals(copy->sections, flow->sections->data, flow->sections->len);
    g_array_append_vals(copy->entries, flow->entries->data, flow->entries->len);
    for (int entry = 0; entry < (int)copy->entries->len; entry++)
        ct_flow_entry_at(copy, entry)->name = g_strdup(ct_flow_entry_at(flow, entry)->name);
    return copy;
}

void ct_flow_free(ct_flow *flow) {
    g_array_unref(flow->nodes);
    g_array_unref(flow->sections);
    g_array_unref(flow->entries);
    g_free(flow);
}

// Marsaglia's xorshift, with shifts that are cheap on an 8-bit processor.
uint16_t ct_flow_draw(uint16_t *random_state) {
    *random_state = MAX(*random_state, 1); // 0 would stay 0 for ever
    *random_state ^= *random_state << 7;
    *random_state ^= *random_state >> 9;
    *random_state ^= *random_state << 8;
    return *random_state;
}

int ct_flow_decide(const ct_flow *flow, int node, int intensity, uint16_t *random_state) {
    while (ct_flow_decides(ct_flow_node_at(flow, node))) {
        const ct_flow_node *at = ct_flow_node_at(flow, node);
        int value = at->kind == CT_FLOW_CHANCE ? ct_flow_draw(random_state) : intensity;
        node = value >= at->value ? at->next[1] : at->next[0];
    }
    return node;
}

// Searches through the decisions, from wherever the song can go after `section`: the nodes after those that
// play it, and any entry. The section after the last stands for the song's start.
static void mark_followers(const ct_flow *flow, int section, bool *followers) {
    g_autofree bool *seen = g_new0(bool, flow->nodes->len);
    g_autoptr(GArray) open = CT_ARRAY_OF(int);
    bool at_start = section == (int)flow->sections->len;
    if (at_start)
        CT_APPEND(open, int, 0);
    for (int entry = 0; !at_start && entry < (int)flow->entries->len; entry++)
        g_array_append_val(open, ct_flow_entry_at(flow, entry)->node);
    for (int node = 0; node < (int)flow->nodes->len; node++) {
        const ct_flow_node *at = ct_flow_node_at(flow, node);
        if (at->kind == CT_FLOW_PLAY && at->value == section)
            g_array_append_val(open, at->next[0]);
    }
    for (guint i = 0; i < open->len; i++) {
        int node = g_array_index(open, int, i);
        const ct_flow_node *at = ct_flow_node_at(flow, node);
        if (at->kind == CT_FLOW_PLAY)
            followers[at->value] = true;
        else if (!seen[node])
            g_array_append_vals(open, at->next, ct_flow_ways(at));
        seen[node] = true;
    }
}

bool *ct_flow_joins(const ct_flow *flow) {
    size_t count = flow->sections->len;
    bool *joins = g_new0(bool, (count + 1) * count);
    for (size_t section = 0; section <= count; section++)
        mark_followers(flow, (int)section, &joins[section * count]);
    return joins;
}
