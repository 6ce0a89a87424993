// Lays a trie's envelopes out in one block. A note may enter it at any op, so an envelope that lies
// inside another, or inside another's loop, takes no room.
#pragma once

#include "pack/trie.h"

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
void ct_pool_clear(ct_pool *pool);
