// Stores envelopes so that they share their bytes, in two steps.
//
// While notes are being cut, the spellings are kept in a *trie*, which has a node for each frame. A short
// note can play the start of a longer note's envelope, so only the leaves need bytes.
//
// The leaves are then laid out in one block, the *pool*. A note may enter it at any op, so an envelope that
// lies inside another, or inside another's loop, takes no room either: 7 5 3 is found within 9 7 5 3 1.
#pragma once

#include "pack/envelope.h"

typedef struct {
    ct_symbol symbol;
    int parent, child, sibling; // 0 for none; node 0 is the root
    int depth;
    int run;     // the first of the nodes that were added with it, which are numbered in a row
    int users;   // the spellings that end at this node or below it; a node without any counts as absent
    int endings; // those that end at this node
} ct_trie_node;

typedef GArray ct_trie; // of ct_trie_node

ct_trie *ct_trie_new(void);

static inline ct_trie_node *ct_trie_at(const ct_trie *trie, int node) {
    return &g_array_index(trie, ct_trie_node, node);
}

// Returns the spelling's node.
int ct_trie_add(ct_trie *trie, const ct_spelling *spelling);
void ct_trie_remove(ct_trie *trie, int node);
// The deepest node in use on the spelling's path.
int ct_trie_follow(const ct_trie *trie, const ct_spelling *spelling);
bool ct_trie_is_leaf(const ct_trie *trie, int node);
// Whether the spelling of the first node is how that of the second begins.
bool ct_trie_begins(const ct_trie *trie, int shorter, int longer);
// The leaf that the most users below `node` lead to.
int ct_trie_likeliest_leaf(const ct_trie *trie, int node);

typedef struct {
    ct_op op;
    int offset; // in bytes
    int next;   // the entry that plays next: an earlier one after a loop's last op; -1 if none ever does
} ct_pool_entry;

typedef struct {
    GArray *entries;
    int bytes;
} ct_pool;

// Returns the offset of each leaf by its node, for the caller to free. `skipped_node` is left out.
int *ct_pool_lay_out(ct_pool *pool, const ct_trie *trie, int skipped_node, const ct_format *format,
                     int loop_frames);
// The entry that holds a byte.
int ct_pool_find(const ct_pool *pool, int offset);
// The furthest entry that playing from `entry` reaches: the one that loops back, or else holds.
int ct_pool_last(const ct_pool *pool, int entry);
