// The trie of spellings, and the pool that is laid out from it. The envelopes that are likeliest to hold
// others go in first: those with loops, and then the longest. Each later one is looked for at the ops that
// have its first symbol, and is appended if it is not found.
#include "pack/pool.h"

// ---- The trie ----

ct_trie *ct_trie_new(void) {
    return g_array_set_size(CT_ARRAY_OF(ct_trie_node), 1);
}

static int find_child(const ct_trie *trie, int node, ct_symbol symbol) {
    int child = ct_trie_at(trie, node)->child;
    while (child && ct_trie_at(trie, child)->symbol != symbol)
        child = ct_trie_at(trie, child)->sibling;
    return child;
}

int ct_trie_add(ct_trie *trie, const ct_spelling *spelling) {
    int node = 0, run = (int)trie->len;
    for (int frame = 0; frame < spelling->frames; frame++) {
        int child = find_child(trie, node, spelling->symbols[frame]);
        if (!child) {
            int sibling = ct_trie_at(trie, node)->child;
            child = ct_trie_at(trie, node)->child = (int)trie->len;
            CT_APPEND(trie, ct_trie_node, spelling->symbols[frame], .parent = node, .sibling = sibling,
                      .depth = frame + 1, .run = run);
        }
        node = child;
        ct_trie_at(trie, node)->users++;
    }
    ct_trie_at(trie, node)->endings++;
    return node;
}

void ct_trie_remove(ct_trie *trie, int node) {
    ct_trie_at(trie, node)->endings--;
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
    return at->users && at->users == at->endings;
}

// Climbs from `longer` to the depth of `shorter`. The nodes of a run are numbered in a row, so the climb
// takes one step for each run.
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

// ---- The pool ----

// How many places are tried for an envelope, most recent first, to keep large pools linear.
enum { MAX_TRIES = 256 };

typedef struct {
    int node, bytes;
    bool loops;
} leaf;

typedef struct {
    ct_pool *pool;
    const ct_format *format;
    GHashTable *latest; // by symbol, 1 + the last entry that can start with it
    GArray *earlier;    // by entry, 1 + the one before it with the same symbol
} layout;

static ct_pool_entry *entry_at(const ct_pool *pool, int index) {
    return &g_array_index(pool->entries, ct_pool_entry, index);
}

// A note can enter a timbred op after its timbre.
static ct_symbol without_timbre(ct_symbol symbol) {
    if (ct_symbol_kind_of(symbol) != CT_TIMBRED)
        return symbol;
    return ct_symbol_with_command(ct_symbol_make(CT_VOLUME, (int)(symbol & 0xFF)), ct_symbol_command(symbol));
}

// Whether playing from this entry gives the envelope, which must not be folded.
static bool plays(const ct_pool *pool, int index, const ct_envelope *wanted) {
    for (int i = 0; index >= 0; i++) {
        const ct_pool_entry *entry = entry_at(pool, index);
        ct_op op = wanted->ops[i];
        if (op.symbol != entry->op.symbol && (i || op.symbol != without_timbre(entry->op.symbol)))
            return false;
        if (i == wanted->count - 1)
            return entry->op.frames >= op.frames;
        index = entry->op.frames == op.frames ? entry->next : -1;
    }
    return false;
}

// Returns the offset at which the pool already has the envelope, or -1.
static int find(const layout *l, const ct_envelope *wanted) {
    ct_symbol first = wanted->ops[0].symbol;
    int index = GPOINTER_TO_INT(g_hash_table_lookup(l->latest, GUINT_TO_POINTER(without_timbre(first)))) - 1;
    for (int tries = 0; index >= 0 && tries < MAX_TRIES; tries++) {
        const ct_pool_entry *entry = entry_at(l->pool, index);
        if (plays(l->pool, index, wanted))
            return entry->op.symbol == first ? entry->offset
                                             : entry->offset + ct_timbre_bytes(entry->op.symbol);
        index = g_array_index(l->earlier, int, index) - 1;
    }
    return -1;
}

static int append(layout *l, const ct_envelope *envelope) {
    ct_pool *pool = l->pool;
    int start = pool->bytes, first = (int)pool->entries->len;
    int after_last = envelope->loop >= 0 ? first + envelope->loop : -1;
    for (int i = 0; i < envelope->count; i++) {
        int next = i + 1 < envelope->count ? first + i + 1 : after_last;
        CT_APPEND(pool->entries, ct_pool_entry, envelope->ops[i], pool->bytes, next);
        pool->bytes += ct_op_bytes(l->format, envelope->ops[i]);
        void *key = GUINT_TO_POINTER(without_timbre(envelope->ops[i].symbol));
        int earlier = GPOINTER_TO_INT(g_hash_table_lookup(l->latest, key));
        g_array_append_val(l->earlier, earlier);
        g_hash_table_insert(l->latest, key, GINT_TO_POINTER(pool->entries->len));
    }
    if (envelope->loop >= 0)
        pool->bytes++; // the jump back
    return start;
}

static void read_leaf(const ct_trie *trie, int node, ct_envelope *envelope) {
    ct_symbol symbols[CT_MAX_DURATION];
    for (int at = node; at; at = ct_trie_at(trie, at)->parent)
        symbols[ct_trie_at(trie, at)->depth - 1] = ct_trie_at(trie, at)->symbol;
    ct_envelope_read(envelope, symbols, ct_trie_at(trie, node)->depth);
}

static int likeliest_host_first(const void *a, const void *b) {
    const leaf *first = a, *second = b;
    return first->loops != second->loops ? second->loops - first->loops : second->bytes - first->bytes;
}

int *ct_pool_lay_out(ct_pool *pool, const ct_trie *trie, int skipped_node, const ct_format *format,
                     int loop_frames) {
    ct_envelope envelope;
    g_autoptr(GArray) leaves = CT_ARRAY_OF(leaf);
    for (int node = 1; node < (int)trie->len; node++) {
        if (node != skipped_node && ct_trie_is_leaf(trie, node)) {
            read_leaf(trie, node, &envelope);
            ct_envelope_fold(&envelope, format, loop_frames);
            CT_APPEND(leaves, leaf, node, envelope.bytes, envelope.loop >= 0);
        }
    }
    g_array_sort(leaves, likeliest_host_first);

    *pool = (ct_pool){.entries = CT_ARRAY_OF(ct_pool_entry)};
    g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) earlier = CT_ARRAY_OF(int);
    layout l = {pool, format, latest, earlier};
    int *offsets = g_new0(int, trie->len);
    for (guint i = 0; i < leaves->len; i++) {
        int node = g_array_index(leaves, leaf, i).node;
        read_leaf(trie, node, &envelope);
        offsets[node] = find(&l, &envelope);
        if (offsets[node] < 0) {
            ct_envelope_fold(&envelope, format, loop_frames);
            offsets[node] = append(&l, &envelope);
        }
    }
    return offsets;
}

int ct_pool_find(const ct_pool *pool, int offset) {
    int low = 0, high = (int)pool->entries->len - 1;
    while (low < high) {
        int middle = (low + high + 1) / 2;
        if (entry_at(pool, middle)->offset <= offset)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

int ct_pool_last(const ct_pool *pool, int entry) {
    while (entry_at(pool, entry)->next > entry)
        entry++;
    return entry;
}
