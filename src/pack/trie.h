// The envelopes in use. One that begins another needs no bytes of its own, so they form a tree.
#pragma once

#include "pack/envelope.h"

typedef struct {
    ct_symbol symbol;
    int parent, child, sibling; // 0 for none; node 0 is the root
    int depth;
    int run;    // the first of the nodes that were added with it, which are numbered in a row
    int users;  // of this node and those below it
    int enders; // of exactly this node
} ct_trie_node;

typedef struct {
    GArray *nodes;
} ct_trie;

void ct_trie_init(ct_trie *trie);
void ct_trie_clear(ct_trie *trie);

static inline ct_trie_node *ct_trie_at(const ct_trie *trie, int node) {
    return &g_array_index(trie->nodes, ct_trie_node, node);
}

// Returns the spelling's node.
int ct_trie_add(ct_trie *trie, const ct_spelling *spelling);
void ct_trie_remove(ct_trie *trie, int node);
// The deepest node in use on the spelling's path.
int ct_trie_follow(const ct_trie *trie, const ct_spelling *spelling);
bool ct_trie_is_leaf(const ct_trie *trie, int node);
bool ct_trie_begins(const ct_trie *trie, int shorter, int longer);
// The leaf that the most users below `node` lead to.
int ct_trie_likeliest_leaf(const ct_trie *trie, int node);
void ct_trie_spell(const ct_trie *trie, int node, ct_spelling *spelling);
