// Builds the phrases greedily: each round finds the one that saves the most bytes, and replaces its uses by
// calls. The phrases themselves are searched too, which is how they come to nest.
//
// A round walks the suffix tree of all the sequences without building it. It starts with one group of every
// place, and splits a group by the symbol that comes next at its places. Each group is then a possible phrase
// with all its uses. Groups that could not beat the best so far are dropped.
#include "pack/nest.h"

#include <math.h>

// A text or a phrase. A *gap* is a position between two symbols of the original texts, and indexes `room`.
typedef struct {
    GArray *symbols;
    GArray *starts; // of int: the gaps at which it is played
    int span;       // in symbols of the original texts
    int height;     // the depth of calls that playing it takes, its own included
    int level;      // the deepest that it is called at
} sequence;

// A place before a symbol, or after a sequence's last.
typedef struct {
    int sequence, index;
    int symbol; // or the nester's `end`
    int offset; // from the sequence's start, in the original symbols
    int room;   // the least of all the gaps that it stands for
} place;

typedef struct {
    ct_nest_rules rules;
    GArray *sequences, *places;
    int texts;
    int end;   // above every symbol
    int *room; // by gap: the calls and returns that there is still time for
} nester;

// The places members[from] up to members[to], in order, which all start with the same `length` symbols.
// `height` is that of the phrase that those would make.
typedef struct {
    int from, to, length, height;
} group;

static sequence *sequence_at(const nester *n, int number) {
    return &g_array_index(n->sequences, sequence, number);
}

static const place *place_at(const nester *n, int number) {
    return &g_array_index(n->places, place, number);
}

static int symbol_at(const sequence *s, guint index) {
    return g_array_index(s->symbols, int, index);
}

// Each round carries the heights and the levels one call further.
static void measure_depths(const nester *n) {
    for (int round = 0; round < n->rules.depth; round++) {
        for (int number = 0; number < (int)n->sequences->len; number++) {
            sequence *s = sequence_at(n, number);
            for (guint i = 0; i < s->symbols->len; i++) {
                if (symbol_at(s, i) >= 0)
                    continue;
                sequence *called = sequence_at(n, ~symbol_at(s, i));
                s->height = MAX(s->height, called->height + 1);
                called->level = MAX(called->level, s->level + 1);
            }
        }
    }
}

static void list_places(const nester *n) {
    g_array_set_size(n->places, 0);
    for (int number = 0; number < (int)n->sequences->len; number++) {
        const sequence *s = sequence_at(n, number);
        for (guint i = 0, offset = 0; i <= s->symbols->len; i++) {
            bool ends = i == s->symbols->len;
            place p = {number, (int)i, ends ? n->end : symbol_at(s, i), (int)offset, G_MAXINT};
            for (guint k = 0; k < s->starts->len; k++)
                p.room = MIN(p.room, n->room[g_array_index(s->starts, int, k) + offset]);
            g_array_append_val(n->places, p);
            offset += p.symbol < 0 ? sequence_at(n, ~p.symbol)->span : 1;
        }
    }
}

// Lists the places of a group at which a call can stand, and returns how many. Uses must not overlap, and
// need room for the call and the return, and a stack that is deep enough.
static int choose_sites(const nester *n, const int *members, group g, int *sites) {
    int count = 0;
    for (int i = g.from, end = -1; i < g.to; i++) {
        const place *p = place_at(n, members[i]);
        int needed = members[i] == end ? 2 : 1; // the last use may return in this very gap
        if (members[i] < end || p->room < needed || p[g.length].room < 1 ||
            sequence_at(n, p->sequence)->level + g.height > n->rules.depth)
            continue;
        sites[count++] = members[i];
        end = members[i] + g.length;
    }
    return count;
}

// A phrase that could as well start a symbol earlier is found from there, and gains more.
static bool starts_earlier(const nester *n, const int *members, group g) {
    for (int i = g.from; i < g.to; i++) {
        const place *p = place_at(n, members[i]);
        if (!p->index || p[-1].symbol < 0 || p[-1].room < 2 ||
            p[-1].symbol != place_at(n, members[g.from])[-1].symbol)
            return false;
    }
    return true;
}

// What a round needs to sort places by their symbols.
typedef struct {
    int *members, *sorted;
    int *counts;  // by symbol, the negative ones too; all 0 between sorts
    int *symbols; // those that a group has
} sorter;

static int lower_first(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

static void open_group(const nester *n, const int *members, group g, int symbol, GArray *open) {
    g.length++;
    g.height = MAX(g.height, symbol < 0 ? sequence_at(n, ~symbol)->height + 1 : 1);
    if (g.height <= n->rules.depth && !starts_earlier(n, members, g))
        g_array_append_val(open, g);
}

// Opens a group for each symbol that comes next at two of the places or more, by a counting sort.
static void split(const nester *n, const sorter *s, group g, GArray *open) {
    const place *next = place_at(n, g.length);
    int *members = s->members, first = next[members[g.from]].symbol, alike = g.from, repeated = 0;
    while (alike < g.to && next[members[alike]].symbol == first)
        alike++;
    if (alike == g.to) { // the usual case, within a long repeat, needs no sort
        if (first != n->end)
            open_group(n, members, g, first, open);
        return;
    }
    for (int i = g.from; i < g.to; i++) {
        int symbol = next[members[i]].symbol;
        if (symbol != n->end && ++s->counts[symbol] == 2)
            s->symbols[repeated++] = symbol;
    }
    qsort(s->symbols, repeated, sizeof *s->symbols, lower_first);
    // Each repeated symbol's count becomes ~index, where its next place goes. Being negative tells it from
    // the count of a symbol that came only once, whose place is dropped.
    int kept = g.from;
    for (int i = 0; i < repeated; i++) {
        int count = s->counts[s->symbols[i]];
        s->counts[s->symbols[i]] = ~kept;
        kept += count;
    }
    for (int i = g.from; i < g.to; i++) {
        int *count = &s->counts[next[members[i]].symbol];
        if (*count < 0)
            s->sorted[~*count] = members[i];
        *count = *count < 0 ? *count - 1 : 0;
    }
    memcpy(members + g.from, s->sorted + g.from, (kept - g.from) * sizeof *members);
    for (int i = 0; i < repeated; i++, g.from = g.to) {
        g.to = ~s->counts[s->symbols[i]];
        s->counts[s->symbols[i]] = 0;
        open_group(n, members, g, s->symbols[i], open);
    }
}

// The bytes that a phrase saves.
static int gain(const nester *n, int length, int uses) {
    return uses * (length - 1) - length - n->rules.phrase_bytes;
}

// Returns the best phrase's length, or 0 if none gains.
static int find_phrase(const nester *n, GArray *best_sites) {
    int places = (int)n->places->len + 1, calls = (int)n->sequences->len;
    g_autofree int *members = g_new(int, places), *sites = g_new(int, places), *sorted = g_new(int, places);
    g_autofree int *counts = g_new0(int, calls + n->end + 1), *symbols = g_new(int, calls + n->end + 1);
    sorter s = {members, sorted, counts + calls, symbols};
    g_autoptr(GArray) open = CT_ARRAY_OF(group);
    group all = {0};
    for (int i = 0; i < (int)n->places->len; i++)
        if (place_at(n, i)->room > 0 && sequence_at(n, place_at(n, i)->sequence)->level < n->rules.depth)
            members[all.to++] = i;
    int best_length = 0;
    double best = 0;
    if (all.to > 1)
        g_array_append_val(open, all);
    while (open->len) {
        group g = g_array_index(open, group, open->len - 1);
        g_array_set_size(open, open->len - 1);
        double weight = n->rules.favours_short ? 1 / sqrt(g.length + 1) : 1;
        int uses = gain(n, g.length, g.to - g.from) * weight > best ? choose_sites(n, members, g, sites) : 0;
        if (gain(n, g.length, uses) * weight > best) {
            best = gain(n, g.length, uses) * weight;
            best_length = g.length;
            g_array_append_vals(g_array_set_size(best_sites, 0), sites, uses);
        }
        if (g.length < n->rules.longest && gain(n, n->rules.longest, g.to - g.from) > best)
            split(n, &s, g, open);
    }
    return best_length;
}

// Replaces the uses from the last to the first, so that the indices of the others hold.
static void add_phrase(const nester *n, const GArray *sites, int length) {
    const place *first = place_at(n, g_array_index(sites, int, 0));
    sequence phrase = {CT_ARRAY_OF(int), CT_ARRAY_OF(int), first[length].offset - first->offset, 1, 1};
    for (int i = 0; i < length; i++)
        g_array_append_val(phrase.symbols, first[i].symbol);
    for (guint site = sites->len; site-- > 0;) {
        const place *p = place_at(n, g_array_index(sites, int, site));
        const sequence *s = sequence_at(n, p->sequence);
        g_array_remove_range(s->symbols, p->index + 1, length - 1);
        g_array_index(s->symbols, int, p->index) = ~(int)n->sequences->len;
        for (guint k = 0; k < s->starts->len; k++) {
            int start = g_array_index(s->starts, int, k) + p->offset;
            g_array_append_val(phrase.starts, start);
            n->room[start]--;
            n->room[start + phrase.span]--;
        }
    }
    g_array_append_val(n->sequences, phrase);
}

// Replaces a phrase's calls by its symbols, and removes it. The last phrase takes over its number.
static void inline_phrase(GPtrArray *sequences, int phrase) {
    g_autoptr(GArray) body = g_ptr_array_steal_index_fast(sequences, phrase);
    g_ptr_array_add(sequences, body);
    int last = (int)sequences->len - 1;
    for (guint number = sequences->len; number-- > 0;) {
        GArray *symbols = sequences->pdata[number];
        for (guint i = symbols->len; i-- > 0;) {
            if (g_array_index(symbols, int, i) == ~phrase)
                g_array_insert_vals(g_array_remove_index(symbols, i), i, body->data, body->len);
            else if (g_array_index(symbols, int, i) == ~last)
                g_array_index(symbols, int, i) = ~phrase;
        }
    }
    g_ptr_array_steal_index(sequences, last);
}

// A later phrase may have taken most of an earlier one's calls, so that it no longer pays.
static void drop_idle_phrases(const nester *n, GPtrArray *sequences) {
    for (int phrase = (int)sequences->len - 1; phrase >= n->texts; phrase--) {
        int length = (int)((GArray *)sequences->pdata[phrase])->len, longest = 0, uses = 0;
        for (int number = 0; number < (int)sequences->len; number++) {
            const GArray *symbols = sequences->pdata[number];
            if (number >= n->texts)
                longest = MAX(longest, (int)symbols->len);
            for (guint i = 0; i < symbols->len; i++)
                uses += g_array_index(symbols, int, i) == ~phrase;
        }
        if (gain(n, length, uses) <= 0 && longest + uses * length <= n->rules.longest)
            inline_phrase(sequences, phrase);
    }
}

void ct_nest(GPtrArray *sequences, const int *room, ct_nest_rules rules) {
    g_autoptr(GArray) all = CT_ARRAY_OF(sequence), places = CT_ARRAY_OF(place), sites = CT_ARRAY_OF(int);
    int gaps = 0, end = 0;
    for (guint i = 0; i < sequences->len; i++) {
        sequence text = {sequences->pdata[i], CT_ARRAY_OF(int), 0, 0, 0};
        g_array_append_val(text.starts, gaps);
        g_array_append_val(all, text);
        for (guint k = 0; k < text.symbols->len; k++)
            end = MAX(end, symbol_at(&text, k) + 1);
        gaps += (int)text.symbols->len + 1;
    }
    g_autofree int *left = g_memdup2(room, gaps * sizeof *room);
    nester n = {rules, all, places, (int)sequences->len, end, left};
    while (rules.depth && (int)all->len - n.texts < rules.most) {
        measure_depths(&n);
        list_places(&n);
        int length = find_phrase(&n, sites);
        if (!length)
            break;
        add_phrase(&n, sites, length);
        g_ptr_array_add(sequences, sequence_at(&n, (int)all->len - 1)->symbols);
    }
    for (int number = 0; number < (int)all->len; number++)
        g_array_unref(sequence_at(&n, number)->starts);
    drop_idle_phrases(&n, sequences);
}
