#include "pack/pool.h"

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

// A note can enter a timbred op after its timbre byte.
static ct_symbol without_timbre(ct_symbol symbol) {
    return ct_symbol_kind_of(symbol) == CT_TIMBRED ? ct_symbol_make(CT_VOLUME, (int)(symbol & 0xFF)) : symbol;
}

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

static int find(const layout *l, const ct_envelope *wanted) {
    ct_symbol first = wanted->ops[0].symbol;
    int index = GPOINTER_TO_INT(g_hash_table_lookup(l->latest, GUINT_TO_POINTER(without_timbre(first)))) - 1;
    for (int tries = 0; index >= 0 && tries < MAX_TRIES; tries++) {
        if (plays(l->pool, index, wanted))
            return entry_at(l->pool, index)->offset + (entry_at(l->pool, index)->op.symbol != first);
        index = g_array_index(l->earlier, int, index) - 1;
    }
    return -1;
}

static int append(layout *l, const ct_envelope *envelope) {
    ct_pool *pool = l->pool;
    int start = pool->bytes, first = (int)pool->entries->len;
    for (int i = 0; i < envelope->count; i++) {
        int next = i + 1 < envelope->count ? first + i + 1
                   : envelope->loop >= 0   ? first + envelope->loop
                                           : -1;
        g_array_append_vals(pool->entries, &(ct_pool_entry){envelope->ops[i], pool->bytes, next}, 1);
        pool->bytes += ct_op_bytes(l->format, envelope->ops[i]);
        void *key = GUINT_TO_POINTER(without_timbre(envelope->ops[i].symbol));
        int earlier = GPOINTER_TO_INT(g_hash_table_lookup(l->latest, key));
        g_array_append_val(l->earlier, earlier);
        g_hash_table_insert(l->latest, key, GINT_TO_POINTER(pool->entries->len));
    }
    pool->bytes += envelope->loop >= 0;
    return start;
}

static void read_leaf(const ct_trie *trie, int node, ct_envelope *envelope) {
    ct_spelling spelling;
    ct_trie_spell(trie, node, &spelling);
    ct_envelope_read(envelope, spelling.symbols, spelling.frames);
}

static int likeliest_host_first(const void *a, const void *b) {
    const leaf *first = a, *second = b;
    return first->loops != second->loops ? second->loops - first->loops : second->bytes - first->bytes;
}

int *ct_pool_lay_out(ct_pool *pool, const ct_trie *trie, int skipped_node, const ct_format *format,
                     int loop_frames) {
    ct_envelope envelope;
    g_autoptr(GArray) leaves = g_array_new(false, false, sizeof(leaf));
    for (int node = 1; node < (int)trie->nodes->len; node++) {
        if (node != skipped_node && ct_trie_is_leaf(trie, node)) {
            read_leaf(trie, node, &envelope);
            ct_envelope_fold(&envelope, format, loop_frames);
            g_array_append_vals(leaves, &(leaf){node, envelope.bytes, envelope.loop >= 0}, 1);
        }
    }
    g_array_sort(leaves, likeliest_host_first);

    *pool = (ct_pool){.entries = g_array_new(false, false, sizeof(ct_pool_entry))};
    g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) earlier = g_array_new(false, false, sizeof(int));
    layout l = {pool, format, latest, earlier};
    int *offsets = g_new0(int, trie->nodes->len);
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

void ct_pool_clear(ct_pool *pool) {
    g_clear_pointer(&pool->entries, g_array_unref);
}
