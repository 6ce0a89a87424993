// A packing is filed under a checksum of its input and options. Whole structs go into that, so a field that
// is added to one counts too. Padding that differs can only cause the work to be done again.
#include "pack/memo.h"

struct ct_pack_memo {
    GMutex lock;
    GHashTable *packings; // by checksum
};

typedef struct {
    ct_program program;
    bool fits;
} packing;

static void free_packing(void *pointer) {
    ct_program_clear(&((packing *)pointer)->program);
    g_free(pointer);
}

ct_pack_memo *ct_pack_memo_new(void) {
    ct_pack_memo *memo = g_new(ct_pack_memo, 1);
    g_mutex_init(&memo->lock);
    memo->packings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_packing);
    return memo;
}

void ct_pack_memo_free(ct_pack_memo *memo) {
    g_mutex_clear(&memo->lock);
    g_hash_table_unref(memo->packings);
    g_free(memo);
}

// An array that is NULL counts as empty.
static void add(GChecksum *sum, const void *array, size_t bytes) {
    bytes = array ? bytes : 0;
    g_checksum_update(sum, (const guchar *)&bytes, sizeof bytes);
    if (bytes)
        g_checksum_update(sum, array, (gssize)bytes);
}

static void add_part(GChecksum *sum, ct_part part, int lanes) {
    for (int lane = 0; lane < lanes; lane++) {
        add(sum, part.steps[lane], part.frames * sizeof(ct_step));
        add(sum, part.ties[lane], part.frames);
        part.steps[lane] = NULL;
        part.ties[lane] = NULL;
    }
    add(sum, &part, sizeof part);
}

// Each pointer is replaced by what it points to.
static char *key_of(const ct_pack_input *given, ct_pack_options options) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    ct_pack_input input = *given;
    for (int part = 0; part < input.part_count; part++)
        add_part(sum, input.parts[part], input.lanes);
    input.parts = NULL;
    for (int lane = 0; lane < input.lanes; lane++) {
        add(sum, input.own_scales[lane], sizeof input.scale);
        add(sum, &(int){ct_first_lane_of_scale(given, lane)}, sizeof(int));
        input.own_scales[lane] = NULL;
        input.may_lead[lane] = false; // only flattening asks that
    }
    add(sum, &input, sizeof input);
    add(sum, options.format, sizeof *options.format);
    options.format = NULL;
    options.progress = (ct_progress){0};
    add(sum, &options, sizeof options);
    return g_strdup(g_checksum_get_string(sum));
}

bool ct_pack_once(ct_pack_memo *memo, ct_program *program, const ct_pack_input *input,
                  const ct_pack_options *options) {
    if (!memo)
        return ct_pack(program, input, options);
    g_autofree char *key = key_of(input, *options);
    g_mutex_lock(&memo->lock);
    const packing *known = g_hash_table_lookup(memo->packings, key);
    g_mutex_unlock(&memo->lock);
    if (known) {
        *program = ct_program_copy(&known->program);
        return known->fits;
    }
    bool fits = ct_pack(program, input, options);
    // Another thread may have made the same meanwhile, and a third may be copying that.
    g_mutex_lock(&memo->lock);
    if (!g_hash_table_contains(memo->packings, key))
        g_hash_table_insert(memo->packings, g_steal_pointer(&key),
                            g_memdup2(&(packing){ct_program_copy(program), fits}, sizeof(packing)));
    g_mutex_unlock(&memo->lock);
    return fits;
}
