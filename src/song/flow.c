#include "song/flow.h"

static void clear_entry(void *entry) {
    g_free(((ct_flow_entry *)entry)->name);
}

ct_flow *ct_flow_new(void) {
    ct_flow *flow = g_new(ct_flow, 1);
    *flow = (ct_flow){g_array_new(false, true, sizeof(ct_flow_node)),
                      g_array_new(false, false, sizeof(ct_flow_section)),
                      g_array_new(false, false, sizeof(ct_flow_entry))};
    g_array_set_clear_func(flow->entries, clear_entry);
    return flow;
}

void ct_flow_free(ct_flow *flow) {
    g_array_unref(flow->nodes);
    g_array_unref(flow->sections);
    g_array_unref(flow->entries);
    g_free(flow);
}

// Marsaglia's xorshift, with shifts that are cheap on an 8-bit processor.
uint16_t ct_flow_draw(uint16_t *random_state) {
    *random_state += !*random_state;
    *random_state ^= *random_state << 7;
    *random_state ^= *random_state >> 9;
    *random_state ^= *random_state << 8;
    return *random_state;
}

int ct_flow_decide(const ct_flow *flow, int node, int intensity, uint16_t *random_state) {
    for (const ct_flow_node *at; ct_flow_decides(at = ct_flow_node_at(flow, node));)
        node = at->next[(at->kind == CT_FLOW_CHANCE ? ct_flow_draw(random_state) : intensity) >= at->value];
    return node;
}

static void mark_followers(const ct_flow *flow, int section, bool *followers) {
    g_autofree bool *seen = g_new0(bool, flow->nodes->len);
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(int));
    bool at_start = section == (int)flow->sections->len;
    g_array_append_vals(open, &(int){0}, at_start);
    for (int entry = 0; !at_start && entry < (int)flow->entries->len; entry++)
        g_array_append_val(open, ct_flow_entry_at(flow, entry)->node);
    for (int node = 0; node < (int)flow->nodes->len; node++) {
        const ct_flow_node *at = ct_flow_node_at(flow, node);
        g_array_append_vals(open, at->next, at->kind == CT_FLOW_PLAY && at->value == section);
    }
    for (guint i = 0; i < open->len; i++) {
        int node = g_array_index(open, int, i);
        const ct_flow_node *at = ct_flow_node_at(flow, node);
        if (at->kind == CT_FLOW_PLAY)
            followers[at->value] = true;
        g_array_append_vals(open, at->next, ct_flow_decides(at) && !seen[node] ? 2 : 0);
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
