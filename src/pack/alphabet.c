// Notes, timbres and the like must have codes. The rest go to the durations, envelopes and near calls
// that save the most by them.
#include "pack/alphabet.h"

typedef struct {
    ct_token token;
    int saving;
} candidate;

typedef struct {
    int counts[CT_CODE_CLASSES];
    GArray *candidates;                    // best first
    int near_calls[CT_MAX_CALL_NOTES + 1]; // by length
} census;

static const int TABLE_BYTES[CT_CODE_CLASSES] = {[CT_TIMBRE] = 1, [CT_TIMED_LEVEL] = 3, [CT_INSTRUMENT] = 4,
                                                 [CT_LEVEL] = 2,  [CT_DURATION] = 1,    [CT_PITCH] = 2};
static const int WITH_OPERAND[CT_TOKEN_KINDS] = {
    [CT_LEVEL] = CT_ANY_LEVEL, [CT_DURATION] = CT_ANY_DURATION, [CT_PITCH] = CT_ANY_PITCH};
enum { NECESSARY = G_MAXINT };

int ct_alphabet_code(const ct_alphabet *alphabet, ct_token token) {
    ct_token_kind kind = ct_token_kind_of(token);
    if (!TABLE_BYTES[kind])
        return alphabet->first[kind] + (ct_token_value(token) >> (kind == CT_ACTION ? 8 : 0));
    return GPOINTER_TO_INT(g_hash_table_lookup(alphabet->codes, GUINT_TO_POINTER(token))) - 1;
}

int ct_alphabet_token_bytes(const void *alphabet, ct_token token) {
    ct_token_kind kind = ct_token_kind_of(token);
    return kind == CT_ACTION || (WITH_OPERAND[kind] && alphabet && ct_alphabet_code(alphabet, token) < 0) ? 2
                                                                                                          : 1;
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
    int value = ct_token_value(token);
    if (!TABLE_BYTES[kind]) {
        need(c, kind, 1 + (kind == CT_ACTION ? value >> 8 : value));
        return;
    }
    if (WITH_OPERAND[kind])
        need(c, WITH_OPERAND[kind], 1 + MAX(value - 1, 0) / CT_PAGE_BYTES);
    void *key = GUINT_TO_POINTER(token);
    g_hash_table_insert(uses, key, GINT_TO_POINTER(GPOINTER_TO_INT(g_hash_table_lookup(uses, key)) + 1));
}

static void add_candidate(void *key, void *uses, void *candidates) {
    ct_token token = GPOINTER_TO_UINT(key);
    ct_token_kind kind = ct_token_kind_of(token);
    bool necessary = !WITH_OPERAND[kind] || !ct_token_value(token);
    candidate entry = {token, necessary ? NECESSARY : GPOINTER_TO_INT(uses) - TABLE_BYTES[kind]};
    g_array_append_val(candidates, entry);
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

// Lengthens near calls by the stretch that saves the most for each code, if that beats `rival`.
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

// If a kind's last few values get codes too, the routine for its operands is not needed.
static void finish_kind(census *c, bool *chosen, ct_token_kind kind, const ct_format *format) {
    int left = 0, saving = format->class_bytes[WITH_OPERAND[kind]];
    for (guint i = 0; i < c->candidates->len; i++) {
        candidate entry = g_array_index(c->candidates, candidate, i);
        if (!chosen[i] && ct_token_kind_of(entry.token) == kind) {
            left++;
            saving += entry.saving;
        }
    }
    if (saving < 0 || left > free_codes(c) + c->counts[WITH_OPERAND[kind]])
        return;
    c->counts[WITH_OPERAND[kind]] = 0;
    c->counts[kind] += left;
    for (guint i = 0; i < c->candidates->len; i++)
        chosen[i] |= ct_token_kind_of(g_array_index(c->candidates, candidate, i).token) == kind;
}

static void choose(census *c, bool *chosen, const ct_format *format) {
    for (guint i = 0; i < c->candidates->len; i++) {
        candidate entry = g_array_index(c->candidates, candidate, i);
        while (entry.saving != NECESSARY && lengthen_near_calls(c, MAX(entry.saving, 0)))
            continue;
        chosen[i] = entry.saving == NECESSARY || (entry.saving > 0 && free_codes(c) > 0);
        c->counts[ct_token_kind_of(entry.token)] += chosen[i];
    }
    for (int kind = 0; kind < CT_TOKEN_KINDS; kind++)
        if (WITH_OPERAND[kind])
            finish_kind(c, chosen, kind, format);
    while (lengthen_near_calls(c, 0))
        continue;
}

static void assign_codes(ct_alphabet *alphabet, const census *c, const bool *chosen) {
    int next[CT_CODE_CLASSES];
    for (int code_class = 0; code_class < CT_CODE_CLASSES; code_class++) {
        next[code_class] = alphabet->first[code_class];
        alphabet->first[code_class + 1] = alphabet->first[code_class] + c->counts[code_class];
    }
    for (guint i = 0; i < c->candidates->len; i++) {
        ct_token token = g_array_index(c->candidates, candidate, i).token;
        if (chosen[i]) {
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
        item->near = item->notes && item->notes <= ct_alphabet_count(alphabet, CT_NEAR_CALL);
        item->near = item->near && ct_call_distance(phrases, item) <= CT_PAGE_BYTES;
        phrases->bytes += item->near ? 2 : 3;
        pages = MAX(pages, 1 + (ct_call_distance(phrases, item) - 1) / CT_PAGE_BYTES);
    }
    return pages;
}

// The codes decide the distances, and the distances how many codes far calls need.
bool ct_alphabet_fit(ct_alphabet *alphabet, ct_phrases *phrases, const ct_format *format) {
    *alphabet = (ct_alphabet){0};
    for (int pages = 0;;) {
        g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(candidate));
        census c = {.candidates = candidates, .counts[CT_FAR_CALL] = pages};
        take_census(&c, phrases);
        g_autofree bool *chosen = g_new0(bool, candidates->len + 1);
        choose(&c, chosen, format);
        if (free_codes(&c) < 0)
            return false;
        alphabet->codes = g_hash_table_new(NULL, NULL);
        assign_codes(alphabet, &c, chosen);
        pages = place_items(alphabet, phrases);
        if (pages <= c.counts[CT_FAR_CALL])
            return true;
        ct_alphabet_clear(alphabet);
    }
}

void ct_alphabet_clear(ct_alphabet *alphabet) {
    g_clear_pointer(&alphabet->codes, g_hash_table_unref);
}
