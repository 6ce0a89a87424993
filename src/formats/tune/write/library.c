#include "formats/tune/write/library.h"

// Only the first so many envelopes of a kind are searched for a match.
enum {
    LONGEST_LOOP = 64,
    SEARCHED = 1000,
    LINE_COLUMNS = 100,
    FULL = 15,
    SHORTEST_RAMP = 4,
    SHORTEST_RUN = 3
};

typedef struct {
    const int16_t *values;
    int count, loop;
} envelope;

static void free_wish(void *pointer) {
    tx_wish *wish = pointer;
    g_free(wish->values);
    g_free(wish->text);
    g_free(wish);
}

void tx_library_init(tx_library *library, int (*scale_volume)(int value, int volume)) {
    *library =
        (tx_library){g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
                     g_ptr_array_new_with_free_func(free_wish), scale_volume};
}

void tx_library_clear(tx_library *library) {
    g_hash_table_unref(library->wishes_by_content);
    g_ptr_array_unref(library->wishes);
}

const tx_wish *tx_ask(tx_library *library, tx_kind kind, const int16_t *values, int count) {
    GByteArray *content = g_byte_array_append(g_byte_array_new(), &(uint8_t){kind}, 1);
    g_autoptr(GBytes) key = g_byte_array_free_to_bytes(
        g_byte_array_append(content, (const uint8_t *)values, count * sizeof *values));
    tx_wish *wish = g_hash_table_lookup(library->wishes_by_content, key);
    if (!wish) {
        wish = g_new(tx_wish, 1);
        *wish = (tx_wish){kind, g_memdup2(values, count * sizeof *values), count, NULL, FULL};
        g_ptr_array_add(library->wishes, wish);
        g_hash_table_insert(library->wishes_by_content, g_bytes_ref(key), wish);
    }
    return wish;
}

// The shortest envelope that plays the values, with a loop that has been heard twice or a last value that
// holds.
static envelope fold(const int16_t *values, int count) {
    envelope best = {values, count, count - 1};
    for (int period = 1; period <= LONGEST_LOOP && 2 * period <= count; period++) {
        int start = count - period;
        while (start > 0 && values[start - 1] == values[start - 1 + period])
            start--;
        if (count - start >= 2 * period && start + period < best.count)
            best = (envelope){values, start + period, start};
    }
    return best;
}

// Returns how many values it has written, which stop at `end`.
static int append_run(GString *out, const int16_t *values, int end) {
    int count = 1, step = end > 1 ? values[1] - values[0] : 0;
    while (count < end && values[count] - values[count - 1] == step)
        count++;
    count = count >= (step ? SHORTEST_RAMP : SHORTEST_RUN) ? count : 1;
    g_string_append_printf(out, " %d", *values);
    if (count > 1)
        g_string_append_printf(out, step ? "..%d" : "*%d", step ? values[count - 1] : count);
    if (count > 1 && ABS(step) > 1)
        g_string_append_printf(out, "/%d", ABS(step));
    return count;
}

static void append_values(GString *out, envelope e) {
    bool holds = e.loop == e.count - 1;
    size_t line = out->len;
    for (int at = 0; at < e.count;) {
        if (out->len - line > LINE_COLUMNS)
            line = g_string_append(out, "\n   ")->len;
        if (at == e.loop && !holds)
            g_string_append(out, " |");
        at += append_run(out, e.values + at, (at < e.loop && !holds ? e.loop : e.count) - at);
    }
}

int tx_written_length(const int16_t *values, int count) {
    g_autoptr(GString) text = g_string_new(NULL);
    append_values(text, fold(values, count));
    return (int)text->len;
}

static bool plays(const tx_library *library, envelope e, int volume, const tx_wish *wish) {
    for (int i = 0, at = 0; i < wish->count; i++, at = at + 1 < e.count ? at + 1 : e.loop)
        if (wish->values[i] !=
            (wish->kind == TX_SHAPE ? library->scale_volume(e.values[at], volume) : e.values[at]))
            return false;
    return true;
}

static int loudest(const tx_wish *wish) {
    int most = 0;
    for (int i = 0; wish->kind == TX_SHAPE && i < wish->count; i++)
        most = MAX(most, wish->values[i]);
    return most;
}

static int compare_wishes(const void *a, const void *b) {
    const tx_wish *first = *(const tx_wish *const *)a, *second = *(const tx_wish *const *)b;
    if (first->kind != second->kind)
        return (int)first->kind - (int)second->kind;
    return loudest(first) != loudest(second) ? loudest(second) - loudest(first)
                                             : second->count - first->count;
}

// Returns the envelope's number, or -1.
static int find_match(const tx_library *library, const GArray *envelopes, tx_wish *wish) {
    for (wish->volume = FULL; wish->volume >= (wish->kind == TX_SHAPE ? loudest(wish) : FULL); wish->volume--)
        for (int number = 0; number < (int)MIN(envelopes->len, SEARCHED); number++)
            if (plays(library, g_array_index(envelopes, envelope, number), wish->volume, wish))
                return number;
    wish->volume = FULL;
    return -1;
}

void tx_settle(tx_library *library, GString *out) {
    static const char *const names[] = {"shape", "duty", "arp", "bend", "mode"};
    g_autoptr(GArray) envelopes = g_array_new(false, false, sizeof(envelope));
    g_ptr_array_sort(library->wishes, compare_wishes);
    for (guint i = 0; i < library->wishes->len; i++) {
        tx_wish *wish = library->wishes->pdata[i];
        envelope own = fold(wish->values, wish->count);
        if (i && wish->kind != ((const tx_wish *)library->wishes->pdata[i - 1])->kind)
            g_array_set_size(envelopes, 0);
        if (own.count == 1) {
            wish->volume = wish->kind == TX_SHAPE ? *own.values : FULL;
            wish->text = g_strdup_printf("%d", wish->kind == TX_SHAPE ? FULL : *own.values);
            continue;
        }
        int number = find_match(library, envelopes, wish);
        wish->text =
            g_strdup_printf("%s%d", names[wish->kind], 1 + (number < 0 ? (int)envelopes->len : number));
        if (number >= 0)
            continue;
        g_array_append_val(envelopes, own);
        g_string_append_printf(out, "envelope %s ", wish->text);
        append_values(out, own);
        g_string_append_c(out, '\n');
    }
}
