#include "pack/trie.h"

void ct_trie_init(ct_trie *trie) {
    trie->nodes = g_array_set_size(g_array_new(false, true, sizeof(ct_trie_node)), 1);
}

void ct_trie_clear(ct_trie *trie) {
    g_clear_pointer(&trie->nodes, g_array_unref);
}

static int find_child(const ct_trie *trie, int node, ct_symbol symbol) {
    int child = ct_trie_at(trie, node)->child;
    while (child && ct_trie_at(trie, child)->symbol != symbol)
        child = ct_trie_at(trie, child)->sibling;
    return child;
}

int ct_trie_add(ct_trie *trie, const ct_spelling *spelling) {
    int node = 0, run = (int)trie->nodes->len;
    for (int frame = 0; frame < spelling->frames; frame++) {
        int child = find_child(trie, node, spelling->symbols[frame]);
        if (!child) {
            ct_trie_node fresh = {.symbol = spelling->symbols[frame],
                                  .parent = node,
                                  .sibling = ct_trie_at(trie, node)->child,
                                  .depth = frame + 1,
                                  .run = run};
            child = ct_trie_at(trie, node)->child = (int)trie->nodes->len;
            g_array_append_val(trie->nodes, fresh);
        }
        node = child;
        ct_trie_at(trie, node)->users++;
    }
    ct_trie_at(trie, node)->enders++;
    return node;
}

void ct_trie_remove(ct_trie *trie, int node) {
    ct_trie_at(trie, node)->enders--;
    for (; node; node = ct_trie_at(trie, node)->parent)
        ct_trie_at(trie, node)->users--;
}

int ct_trie_follow(const ct_trie *trie, const ct_spelling *spelling) {
    int node = 0;
    for (int frame = 0; frame < spelling->frames; frame++) {
        int child = find_child(trie, node, spelling->symbols[frame]);
        if (!child || !ct_trie_at(trie, child)->users)
            break;
        node = child;
    }
    return node;
}

bool ct_trie_is_leaf(const ct_trie *trie, int node) {
    const ct_trie_node *at = ct_trie_at(trie, node);
    return at->users && at->users == at->enders;
}

bool ct_trie_begins(const ct_trie *trie, int shorter, int longer) {
    int depth = ct_trie_at(trie, shorter)->depth;
    while (ct_trie_at(trie, ct_trie_at(trie, longer)->run)->depth > depth)
        longer = ct_trie_at(trie, ct_trie_at(trie, longer)->run)->parent;
    int further = ct_trie_at(trie, longer)->depth - depth;
    return further >= 0 && longer - further == shorter;
}

int ct_trie_likeliest_leaf(const ct_trie *trie, int node) {
    while (!ct_trie_is_leaf(trie, node)) {
        int best = ct_trie_at(trie, node)->child;
        for (int child = best; child; child = ct_trie_at(trie, child)->sibling)
            if (ct_trie_at(trie, child)->users >= ct_trie_at(trie, best)->users)
                best = child;
        node = best;
    }
    return node;
}

void ct_trie_spell(const ct_trie *trie, int node, ct_spelling *spelling) {
    spelling->frames = ct_trie_at(trie, node)->depth;
    for (; node; node = ct_trie_at(trie, node)->parent)
        spelling->symbols[ct_trie_at(trie, node)->depth - 1] = ct_trie_at(trie, node)->symbol;
}
