// How a song goes from section to section, if that depends on chance or on the game. A *flow* is a graph
// whose nodes play a section, end the song, or decide between two other nodes. Every driver walks the same
// graph with the same random numbers, so the compiler can tell what any of them will play.
#pragma once

#include "base/arrays.h"

enum { CT_MAX_INTENSITY = 15, CT_CHANCES = 0x10000, CT_MAX_DECISIONS = 32, CT_MAX_SECTIONS = 253 };

typedef enum { CT_FLOW_PLAY, CT_FLOW_END, CT_FLOW_CHANCE, CT_FLOW_INTENSITY } ct_flow_kind;

// A decision takes next[1] if a new random number, or the intensity, is `value` or more. A section is
// followed by next[0], unless the game has asked for an entry.
typedef struct {
    ct_flow_kind kind;
    int value; // or the section to play
    int next[2];
} ct_flow_node;

// Frames of the song's timeline.
typedef struct {
    int from, to;
} ct_flow_section;

// A place that the game may ask for.
typedef struct {
    char *name;
    int node;
} ct_flow_entry;

// The song starts at the first node. Every cycle of nodes has a section, and at most CT_MAX_DECISIONS lie
// between two sections.
typedef struct {
    GArray *nodes, *sections, *entries;
} ct_flow;

ct_flow *ct_flow_new(void);
ct_flow *ct_flow_copy(const ct_flow *flow);
void ct_flow_free(ct_flow *flow);

static inline ct_flow_node *ct_flow_node_at(const ct_flow *flow, int node) {
    return &g_array_index(flow->nodes, ct_flow_node, node);
}

static inline ct_flow_section *ct_flow_section_at(const ct_flow *flow, int section) {
    return &g_array_index(flow->sections, ct_flow_section, section);
}

static inline ct_flow_entry *ct_flow_entry_at(const ct_flow *flow, int entry) {
    return &g_array_index(flow->entries, ct_flow_entry, entry);
}

static inline bool ct_flow_decides(const ct_flow_node *node) {
    return node->kind >= CT_FLOW_CHANCE;
}

// How many of `next` the node uses.
static inline int ct_flow_ways(const ct_flow_node *node) {
    if (ct_flow_decides(node))
        return 2;
    return node->kind == CT_FLOW_PLAY ? 1 : 0;
}

// Steps the generator that every driver has, and returns its new state.
uint16_t ct_flow_draw(uint16_t *random_state);

// Takes the decisions from `node` on, and returns the section's or the end's node that they lead to.
int ct_flow_decide(const ct_flow *flow, int node, int intensity, uint16_t *random_state);

// Returns a table in which [after * count + section] is true if `section` can follow `after`. One more
// row has those that can start the song.
bool *ct_flow_joins(const ct_flow *flow);
