#include "pack/pairs.h"

typedef struct {
    ct_pair tokens; // first, as it is also the hash key
    int uses;
    int number; // among the pairs that are joined, or -1
} candidate;

// A table entry has a byte for a duration and two for each envelope.
static int table_bytes(ct_pair pair) {
    return ct_token_kind_of(pair.first) == CT_DURATION ? 3 : 4;
}

// Marks the items that a call or a stream starts at, which must stay apart from the one before.
static bool *find_entrances(const ct_phrases *phrases) {
    bool *entrances = g_new0(bool, phrases->items->len + 1);
    for (int index = 0; index < (int)phrases->items->len; index++)
        if (ct_phrases_item(phrases, index)->target >= 0)
            entrances[ct_phrases_item(phrases, index)->target] = true;
    for (guint stream = 0; stream < phrases->starts->len; stream++)
        entrances[g_array_index(phrases->starts, int, stream)] = true;
    return entrances;
}

static bool can_join(const ct_item *item) {
    ct_token_kind first = ct_token_kind_of(item[0].token), second = ct_token_kind_of(item[1].token);
    return item[0].target < 0 && item[1].target < 0 &&
           ((first == CT_DURATION && second == CT_LEVEL) || (first == CT_LEVEL && second == CT_PITCH));
}

// Returns, for each item, the candidate that it forms with the next, or NULL. `all` owns them.
static candidate **find_candidates(const ct_phrases *phrases, GHashTable *all) {
    g_autofree bool *entrances = find_entrances(phrases);
    candidate **found = g_new0(candidate *, phrases->items->len + 1);
    for (int index = 0; index + 1 < (int)phrases->items->len; index++) {
        const ct_item *item = ct_phrases_item(phrases, index);
        if (entrances[index + 1] || !can_join(item))
            continue;
        candidate fresh = {{item[0].token, item[1].token}, 0, -1};
        if (!g_hash_table_contains(all, &fresh))
            g_hash_table_add(all, g_memdup2(&fresh, sizeof fresh));
        found[index] = g_hash_table_lookup(all, &fresh);
        found[index]->uses++;
    }
    return found;
}

// Where a level envelope could join either neighbour, the commoner pair takes it.
static void settle_overlaps(candidate **found, int count) {
    for (int index = 0; index + 1 < count; index++) {
        if (found[index] && found[index + 1]) {
            int loser = index + (found[index]->uses >= found[index + 1]->uses);
            found[loser]->uses--;
            found[loser] = NULL;
        }
    }
}

static guint hash_pair(const void *pair) {
    return ((const ct_pair *)pair)->first * 0x9E3779B1U + ((const ct_pair *)pair)->second;
}

static gboolean pairs_equal(const void *a, const void *b) {
    return memcmp(a, b, sizeof(ct_pair)) == 0;
}

static ct_token joined_token(ct_phrases *out, candidate *pair) {
    if (pair->number < 0) {
        pair->number = (int)out->pairs->len;
        g_array_append_val(out->pairs, pair->tokens);
    }
    bool timed = ct_token_kind_of(pair->tokens.first) == CT_DURATION;
    return ct_token_make(timed ? CT_TIMED_LEVEL : CT_INSTRUMENT, pair->number);
}

ct_phrases ct_join_pairs(const ct_phrases *phrases, int least_saving) {
    int count = (int)phrases->items->len;
    g_autoptr(GHashTable) all = g_hash_table_new_full(hash_pair, pairs_equal, g_free, NULL);
    g_autofree candidate **found = find_candidates(phrases, all);
    settle_overlaps(found, count);
    ct_phrases out = {g_array_new(false, false, sizeof(ct_item)), g_array_copy(phrases->starts),
                      g_array_copy(phrases->depths), g_array_new(false, false, sizeof(ct_pair)), 0};
    g_autofree int *new_index = g_new0(int, count + 1);
    for (int index = 0; index < count; index++) {
        ct_item item = *ct_phrases_item(phrases, index);
        new_index[index] = (int)out.items->len;
        item.target = item.target >= 0 ? new_index[item.target] : -1;
        item.offset -= index - new_index[index];
        if (found[index] && found[index]->uses - table_bytes(found[index]->tokens) > least_saving)
            item.token = joined_token(&out, found[index++]);
        g_array_append_val(out.items, item);
    }
    new_index[count] = (int)out.items->len;
    for (guint stream = 0; stream < out.starts->len; stream++)
        g_array_index(out.starts, int, stream) = new_index[g_array_index(out.starts, int, stream)];
    return out;
}

ct_token ct_token_part(const ct_phrases *phrases, ct_token token, ct_token_kind kind) {
    if (ct_token_kind_of(token) == kind)
        return token;
    ct_pair pair = g_array_index(phrases->pairs, ct_pair, ct_token_value(token));
    return ct_token_kind_of(pair.first) == kind ? pair.first : pair.second;
}
