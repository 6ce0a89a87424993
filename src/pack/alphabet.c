// Chooses the codes, and joins pairs of tokens. Notes, timbres and the like must have codes. The codes that
// are left go, greedily, to the durations, envelopes and lengths of near call that save the most bytes by
// them.
#include "pack/alphabet.h"

// A token that could have a code and a table entry, and the bytes that this would save.
typedef struct {
    ct_token token;
    int saving;
    bool is_chosen;
} candidate;

typedef struct {
    int counts[CT_CODE_CLASSES];           // of the codes that each class has so far
    GArray *candidates;                    // best first
    int near_calls[CT_MAX_CALL_NOTES + 1]; // by length: the calls that are close enough to be near
} census;

// The size of a code's entry in the driver's tables. For a kind that has none, the code gives the value
// itself.
static const int TABLE_BYTES[CT_CODE_CLASSES] = {[CT_TIMBRE] = 1, [CT_TIMED_LEVEL] = 3, [CT_INSTRUMENT] = 4,
                                                 [CT_LEVEL] = 2,  [CT_DURATION] = 1,    [CT_PITCH] = 2};
// The class that stands in for a token without a code, or 0 if the kind must always have one.
static const int WITH_OPERAND[CT_TOKEN_KINDS] = {
    [CT_LEVEL] = CT_ANY_LEVEL, [CT_DURATION] = CT_ANY_DURATION, [CT_PITCH] = CT_ANY_PITCH};
enum { NECESSARY = G_MAXINT }; // as a saving

// For a kind without a table: which of its codes a token has. An action's low byte is its operand.
static int code_within_kind(ct_token token) {
    return ct_token_kind_of(token) == CT_ACTION ? ct_token_value(token) >> 8 : ct_token_value(token);
}

int ct_alphabet_code(const ct_alphabet *alphabet, ct_token token) {
    ct_token_kind kind = ct_token_kind_of(token);
    if (!TABLE_BYTES[kind])
        return alphabet->first[kind] + code_within_kind(token);
    return GPOINTER_TO_INT(g_hash_table_lookup(alphabet->codes, GUINT_TO_POINTER(token))) - 1;
}

int ct_alphabet_token_bytes(const void *alphabet, ct_token token) {
    ct_token_kind kind = ct_token_kind_of(token);
    bool lacks_code = WITH_OPERAND[kind] && alphabet && ct_alphabet_code(alphabet, token) < 0;
    return kind == CT_ACTION || lacks_code ? 2 : 1;
}

ct_code_class ct_alphabet_class(const ct_alphabet *alphabet, const ct_item *item) {
    if (item->target >= 0)
        return item->near ? CT_NEAR_CALL : CT_FAR_CALL;
    int kind = ct_token_kind_of(item->token);
    return ct_alphabet_code(alphabet, item->token) < 0 ? WITH_OPERAND[kind] : kind;
}

int ct_alphabet_driver_bytes(const ct_alphabet *alphabet, const ct_format *format) {
    int bytes = 0;
    for (int code_class = 0; code_class < CT_CODE_CLASSES; code_class++) {
        int count = ct_alphabet_count(alphabet, code_class);
        bytes += count ? format->class_bytes[code_class] + count * TABLE_BYTES[code_class] : 0;
    }
    return bytes;
}

static int best_first(const void *a, const void *b) {
    const candidate *first = a, *second = b;
    if (first->saving != second->saving)
        return first->saving > second->saving ? -1 : 1;
    return first->token < second->token ? -1 : 1;
}

static void need(census *c, int code_class, int count) {
    c->counts[code_class] = MAX(c->counts[code_class], count);
}

static void count_token(census *c, GHashTable *uses, ct_token token) {
    ct_token_kind kind = ct_token_kind_of(token);
    if (!TABLE_BYTES[kind]) {
        need(c, kind, 1 + code_within_kind(token));
        return;
    }
    if (WITH_OPERAND[kind])
        need(c, WITH_OPERAND[kind], 1 + MAX(ct_token_value(token) - 1, 0) / CT_PAGE_BYTES);
    void *key = GUINT_TO_POINTER(token);
    g_hash_table_insert(uses, key, GINT_TO_POINTER(GPOINTER_TO_INT(g_hash_table_lookup(uses, key)) + 1));
}

// An operand cannot say the value 0, so that needs a code too.
static void add_candidate(void *key, void *uses, void *candidates) {
    ct_token token = GPOINTER_TO_UINT(key);
    ct_token_kind kind = ct_token_kind_of(token);
    bool necessary = !WITH_OPERAND[kind] || !ct_token_value(token);
    CT_APPEND(candidates, candidate, token,
              .saving = necessary ? NECESSARY : GPOINTER_TO_INT(uses) - TABLE_BYTES[kind]);
}

static void take_census(census *c, const ct_phrases *phrases) {
    g_autoptr(GHashTable) uses = g_hash_table_new(NULL, NULL);
    for (int index = 0; index < (int)phrases->items->len; index++) {
        const ct_item *item = ct_phrases_item(phrases, index);
        if (item->target < 0) {
            count_token(c, uses, item->token);
            continue;
        }
        int distance = ct_call_distance(phrases, item);
        need(c, CT_FAR_CALL, 1 + (distance - 1) / CT_PAGE_BYTES);
        c->near_calls[item->notes] += distance <= CT_PAGE_BYTES;
    }
    g_hash_table_foreach(uses, add_candidate, c->candidates);
    g_array_sort(c->candidates, best_first);
}

static int free_codes(const census *c) {
    int left = CT_CODES;
    for (int code_class = 0; code_class < CT_CODE_CLASSES; code_class++)
        left -= c->counts[code_class];
    return left;
}

// Near calls have a code for each length from 1 up. Adds the fewest further lengths that save more than
// `rival` bytes for each code, or returns false.
static bool lengthen_near_calls(census *c, int rival) {
    int longest = c->counts[CT_NEAR_CALL], saving = 0;
    for (int more = 1; more <= free_codes(c) && longest + more <= CT_MAX_CALL_NOTES; more++) {
        saving += c->near_calls[longest + more];
        if (saving > rival * more) {
            c->counts[CT_NEAR_CALL] += more;
            return true;
        }
    }
    return false;
}

static candidate *candidate_at(const census *c, guint index) {
    return &g_array_index(c->candidates, candidate, index);
}

// If a kind's last few values get codes too, the driver's routine for its operands is not needed.
static void finish_kind(census *c, ct_token_kind kind, const ct_format *format) {
    int left = 0, saving = format->class_bytes[WITH_OPERAND[kind]];
    for (guint i = 0; i < c->candidates->len; i++) {
        if (!candidate_at(c, i)->is_chosen && ct_token_kind_of(candidate_at(c, i)->token) == kind) {
            left++;
            saving += candidate_at(c, i)->saving;
        }
    }
    if (saving < 0 || left > free_codes(c) + c->counts[WITH_OPERAND[kind]])
        return;
    c->counts[WITH_OPERAND[kind]] = 0;
    c->counts[kind] += left;
    for (guint i = 0; i < c->candidates->len; i++)
        candidate_at(c, i)->is_chosen |= ct_token_kind_of(candidate_at(c, i)->token) == kind;
}

static void choose(census *c, const ct_format *format) {
    for (guint i = 0; i < c->candidates->len; i++) {
        candidate *entry = candidate_at(c, i);
        while (entry->saving != NECESSARY && lengthen_near_calls(c, MAX(entry->saving, 0)))
            continue;
        entry->is_chosen = entry->saving == NECESSARY || (entry->saving > 0 && free_codes(c) > 0);
        if (entry->is_chosen)
            c->counts[ct_token_kind_of(entry->token)]++;
    }
    for (int kind = 0; kind < CT_TOKEN_KINDS; kind++)
        if (WITH_OPERAND[kind])
            finish_kind(c, kind, format);
    while (lengthen_near_calls(c, 0))
        continue;
}

static void assign_codes(ct_alphabet *alphabet, const census *c) {
    int next[CT_CODE_CLASSES];
    for (int code_class = 0; code_class < CT_CODE_CLASSES; code_class++) {
        next[code_class] = alphabet->first[code_class];
        alphabet->first[code_class + 1] = next[code_class] + c->counts[code_class];
    }
    for (guint i = 0; i < c->candidates->len; i++) {
        ct_token token = candidate_at(c, i)->token;
        if (candidate_at(c, i)->is_chosen) {
            int code = next[ct_token_kind_of(token)]++;
            alphabet->tokens[code] = token;
            g_hash_table_insert(alphabet->codes, GUINT_TO_POINTER(token), GINT_TO_POINTER(code + 1));
        }
    }
}

// Returns the pages that the farthest call spans. Calls only go back, so one pass settles them all.
static int place_items(const ct_alphabet *alphabet, ct_phrases *phrases) {
    int pages = 0;
    phrases->bytes = 0;
    for (int index = 0; index < (int)phrases->items->len; index++) {
        ct_item *item = ct_phrases_item(phrases, index);
        item->offset = phrases->bytes;
        if (item->target < 0) {
            phrases->bytes += ct_alphabet_token_bytes(alphabet, item->token);
            continue;
        }
        // The distance depends on the form, so the near one is assumed and then checked.
        item->near = item->notes && item->notes <= ct_alphabet_count(alphabet, CT_NEAR_CALL);
        item->near = item->near && ct_call_distance(phrases, item) <= CT_PAGE_BYTES;
        phrases->bytes += ct_call_bytes(item->near);
        pages = MAX(pages, 1 + (ct_call_distance(phrases, item) - 1) / CT_PAGE_BYTES);
    }
    return pages;
}

// The codes decide the distances, and the distances how many codes far calls need. So this goes round until
// they agree.
bool ct_alphabet_fit(ct_alphabet *alphabet, ct_phrases *phrases, const ct_format *format) {
    *alphabet = (ct_alphabet){0};
    for (int pages = 0;;) {
        g_autoptr(GArray) candidates = CT_ARRAY_OF(candidate);
        census c = {.candidates = candidates, .counts[CT_FAR_CALL] = pages};
        take_census(&c, phrases);
        choose(&c, format);
        if (free_codes(&c) < 0)
            return false;
        alphabet->codes = g_hash_table_new(NULL, NULL);
        assign_codes(alphabet, &c);
        pages = place_items(alphabet, phrases);
        if (pages <= c.counts[CT_FAR_CALL])
            return true;
        ct_alphabet_clear(alphabet);
    }
}

void ct_alphabet_clear(ct_alphabet *alphabet) {
    g_clear_pointer(&alphabet->codes, g_hash_table_unref);
}

// ---- Pairs ----

typedef struct {
    gint64 key; // both tokens; first, so that the struct is its own hash key
    int uses;
    int number; // among the pairs that are joined, or -1
} pair_count;

// The kind of token that an item and the next can be joined into, or CT_TOKEN_KINDS.
static ct_token_kind joined_kind(const ct_item *item) {
    ct_token_kind first = ct_token_kind_of(item[0].token), second = ct_token_kind_of(item[1].token);
    if (item[0].target >= 0 || item[1].target >= 0)
        return CT_TOKEN_KINDS;
    if (first == CT_DURATION && second == CT_LEVEL)
        return CT_TIMED_LEVEL;
    return first == CT_LEVEL && second == CT_PITCH ? CT_INSTRUMENT : CT_TOKEN_KINDS;
}

// Returns, for each item, the pair that it forms with the next, or NULL. `all` owns them.
static pair_count **count_pairs(const ct_phrases *phrases, GHashTable *all) {
    int count = (int)phrases->items->len;
    // An item that a call or a stream starts at must stay apart from the one before.
    g_autofree bool *is_entered = g_new0(bool, count + 1);
    for (int index = 0; index < count; index++)
        if (ct_phrases_item(phrases, index)->target >= 0)
            is_entered[ct_phrases_item(phrases, index)->target] = true;
    for (guint stream = 0; stream < phrases->starts->len; stream++)
        is_entered[g_array_index(phrases->starts, int, stream)] = true;
    pair_count **found = g_new0(pair_count *, count + 1);
    for (int index = 0; index + 1 < count; index++) {
        const ct_item *item = ct_phrases_item(phrases, index);
        if (is_entered[index + 1] || joined_kind(item) == CT_TOKEN_KINDS)
            continue;
        pair_count fresh = {(gint64)item[0].token << 32 | item[1].token, 0, -1};
        if (!g_hash_table_contains(all, &fresh))
            g_hash_table_add(all, g_memdup2(&fresh, sizeof fresh));
        found[index] = g_hash_table_lookup(all, &fresh);
        found[index]->uses++;
    }
    // Where a level envelope could join either neighbour, the commoner pair takes it.
    for (int index = 0; index + 1 < count; index++) {
        if (found[index] && found[index + 1]) {
            int loser = found[index]->uses >= found[index + 1]->uses ? index + 1 : index;
            found[loser]->uses--;
            found[loser] = NULL;
        }
    }
    return found;
}

ct_phrases ct_join_pairs(const ct_phrases *phrases, int least_saving) {
    int count = (int)phrases->items->len;
    g_autoptr(GHashTable) all = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autofree pair_count **found = count_pairs(phrases, all);
    ct_phrases out = {CT_ARRAY_OF(ct_item), g_array_copy(phrases->starts), g_array_copy(phrases->depths),
                      CT_ARRAY_OF(ct_pair), 0};
    g_autofree int *new_index = g_new0(int, count + 1);
    for (int index = 0; index < count; index++) {
        const ct_item *old = ct_phrases_item(phrases, index);
        ct_item item = *old;
        new_index[index] = (int)out.items->len;
        item.target = item.target >= 0 ? new_index[item.target] : -1;
        item.offset -= index - new_index[index]; // an estimate, until the codes are fitted again
        pair_count *pair = found[index];
        if (pair && pair->uses - TABLE_BYTES[joined_kind(old)] > least_saving) {
            if (pair->number < 0)
                pair->number = (int)CT_APPEND(out.pairs, ct_pair, old[0].token, old[1].token)->len - 1;
            item.token = ct_token_make(joined_kind(old), pair->number);
            index++;
        }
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
