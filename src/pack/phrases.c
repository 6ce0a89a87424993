// Finds the phrases. The parse is greedy, from left to right, and puts a call off by one token if that saves
// more. Each item that has been written is filed under a hash of the first tokens that it plays, so the
// candidates for a call are one hash chain. A match is cut back to what the stack allows, and to whole notes.
//
// An optimal parse would be hard to find, as each choice changes what later calls can reach. Instead pack.c
// tries a few styles of this quick one.
#include "pack/phrases.h"

enum { HASH_BITS = 14, MAX_CANDIDATES = 96, FARTHEST_CALL_BYTES = 32 * CT_PAGE_BYTES };

// Ends each stream's tokens, and equals none of them.
static const ct_token BARRIER = UINT32_MAX;

// A token of a stream as it is played, before any is replaced by a call.
typedef struct {
    ct_token token;
    int bytes_before, notes_before; // in its stream
    int last_note_end;              // one past the last token up to here that waits
    bool no_calls;                  // no call may be entered just before this token
    int calls;                      // how many are entered just before it, once the stream is packed
    bool returns;                   // a call ends just before it
} place;

// An item, seen as something to call.
typedef struct {
    int first, count; // the places that it plays
    int depth;        // of the stack that it needs; 0 unless it is a call
    int same_hash;    // the item before it in its hash chain, or -1
} source;

struct ct_phraser {
    ct_phrase_costs costs;
    ct_phrases out;
    GArray *places, *sources;
    int last_stream;           // its first place
    bool direct;               // as its style is
    int heads[1 << HASH_BITS]; // the latest item of each hash chain, or -1
};

// A call that could be made. It has 0 tokens if there is none.
typedef struct {
    int target, tokens, saving;
    bool near;
} match;

static place *place_at(const ct_phraser *p, int index) {
    return &g_array_index(p->places, place, index);
}

static source *source_at(const ct_phraser *p, int item) {
    return &g_array_index(p->sources, source, item);
}

static int *hash_head(ct_phraser *p, int at) {
    uint32_t hash = 0;
    for (int i = 0; i < p->costs.least_tokens && place_at(p, at + i)->token != BARRIER; i++)
        hash = (hash + place_at(p, at + i)->token) * 0x9E3779B1U;
    return &p->heads[hash >> (32 - HASH_BITS)];
}

ct_phraser *ct_phraser_new(const ct_phrase_costs *costs) {
    ct_phraser *p = g_new(ct_phraser, 1);
    p->costs = *costs;
    if (!costs->farthest_bytes)
        p->costs.farthest_bytes = FARTHEST_CALL_BYTES;
    p->out = (ct_phrases){CT_ARRAY_OF(ct_item), CT_ARRAY_OF(int), CT_ARRAY_OF(int), NULL, 0};
    p->places = CT_ARRAY_OF(place);
    p->sources = CT_ARRAY_OF(source);
    memset(p->heads, -1, sizeof p->heads);
    return p;
}

// How many of `wanted` tokens can be played from `item` with room for only `depth` more calls.
// A call that is too deep can still be the last thing played, as it is then a jump.
static int reach(const ct_phraser *p, int item, int wanted, int depth) {
    int covered = 0;
    while (covered < wanted && item < (int)p->sources->len) {
        const source *s = source_at(p, item);
        if (s->depth > depth) {
            wanted = MIN(wanted, covered + s->count);
            item = ct_phrases_item(&p->out, item)->target;
        } else {
            covered += s->count;
            item++;
        }
    }
    return wanted;
}

// The stack that playing so many tokens from `item` takes.
static int depth_needed(const ct_phraser *p, int item, int tokens) {
    int depth = 0;
    while (tokens > 0 && item < (int)p->sources->len) {
        const source *s = source_at(p, item);
        if (s->depth && s->count >= tokens) {
            item = ct_phrases_item(&p->out, item)->target;
        } else {
            depth = MAX(depth, s->depth);
            tokens -= s->count;
            item++;
        }
    }
    return depth;
}

// How many tokens from `at` on can be played by calling the place `earlier`.
static int common_tokens(const ct_phraser *p, int earlier, int at, int end) {
    const place *a = place_at(p, earlier), *b = place_at(p, at);
    int count = 0, last_note = b->notes_before + CT_MAX_CALL_NOTES;
    // A phrase that runs into its own call goes round again, entering that call each time. `lap` counts the
    // tokens of the present round, so a[lap] is the one that the driver really reads.
    for (int lap = 0;
         at + count < end && a[count].token == b[count].token && b[count].notes_before < last_note; count++) {
        if (b[count].no_calls && (!lap || a[lap].calls || (a[lap].returns && p->costs.guards_returns)))
            break;
        lap = earlier + lap + 1 == at ? 0 : lap + 1;
    }
    return count;
}

// The tokens of the whole notes among the first `tokens` from `at` on.
static int whole_notes(const ct_phraser *p, int at, int tokens) {
    return tokens ? MAX(place_at(p, at + tokens - 1)->last_note_end - at, 0) : 0;
}

static match try_source(const ct_phraser *p, int item, int at, int end, int depth_limit) {
    if (p->direct && source_at(p, item)->depth)
        return (match){0};
    int common = common_tokens(p, source_at(p, item)->first, at, end);
    int tokens = whole_notes(p, at, reach(p, item, common, depth_limit - 1));
    while (p->costs.guards_returns && tokens && place_at(p, at + tokens)->no_calls)
        tokens = whole_notes(p, at, tokens - 1);
    if (!tokens)
        return (match){0};
    const place *first = place_at(p, at), *after = first + tokens;
    int distance = p->out.bytes + CT_NEAR_CALL_BYTES - 1 - ct_phrases_item(&p->out, item)->offset;
    bool near = distance <= CT_PAGE_BYTES && after->notes_before - first->notes_before <= p->costs.near_notes;
    return (match){item, tokens, after->bytes_before - first->bytes_before - ct_call_bytes(near), near};
}

static match best_match(ct_phraser *p, int at, int end, int depth_limit) {
    match best = {0};
    int item = depth_limit && at < end ? *hash_head(p, at) : -1;
    for (int tried = 0; item >= 0 && tried < MAX_CANDIDATES; tried++, item = source_at(p, item)->same_hash) {
        if (p->out.bytes + CT_FAR_CALL_BYTES - ct_phrases_item(&p->out, item)->offset >
            p->costs.farthest_bytes)
            break;
        // On a tie the earlier source wins: it tends to hold fewer calls, and so is quicker to play.
        match found = try_source(p, item, at, end, depth_limit);
        if (found.saving > 0 && found.saving >= best.saving)
            best = found;
    }
    return best;
}

static void append(ct_phraser *p, ct_item item, source s, int bytes) {
    int *head = hash_head(p, s.first);
    item.offset = p->out.bytes;
    s.same_hash = *head;
    *head = (int)p->sources->len;
    g_array_append_val(p->out.items, item);
    g_array_append_val(p->sources, s);
    p->out.bytes += bytes;
}

static void append_call(ct_phraser *p, int at, match found) {
    place *first = place_at(p, at);
    int notes = first[found.tokens].notes_before - first->notes_before;
    ct_item call = {.target = found.target, .notes = notes, .near = found.near};
    source s = {at, found.tokens, 1 + depth_needed(p, found.target, found.tokens), 0};
    append(p, call, s, ct_call_bytes(found.near));
    // The tokens inherit the calls and returns of those that they repeat.
    const place *earlier = place_at(p, source_at(p, found.target)->first);
    first->calls = 1 + earlier->calls;
    for (int i = 1; i < found.tokens; i++) {
        first[i].calls = earlier[i].calls;
        first[i].returns |= earlier[i].returns;
    }
    first[found.tokens].returns = true;
}

static void parse(ct_phraser *p, int at, int end, int depth_limit, int least_saving) {
    while (at < end) {
        place *first = place_at(p, at);
        match here = best_match(p, at, end, depth_limit);
        if (here.saving >= least_saving && best_match(p, at + 1, end, depth_limit).saving <= here.saving) {
            append_call(p, at, here);
            at += here.tokens;
        } else {
            first->calls = 0;
            append(p, (ct_item){.token = first->token, .target = -1}, (source){.first = at++, .count = 1},
                   first[1].bytes_before - first->bytes_before);
        }
    }
}

static void add_places(ct_phraser *p, const ct_stream *stream, bool intervals) {
    g_autoptr(GArray) tokens = intervals ? ct_stream_as_intervals(stream) : g_array_ref(stream->tokens);
    place next = {0};
    for (guint i = 0; i < tokens->len; i++) {
        // The driver cannot read ahead past a token that acts at once. A call there would always fall in the
        // note's own frame, so none is made.
        bool late = i && !ct_token_waits(next.token) && ct_token_kind_of(next.token) < CT_DURATION;
        next.token = g_array_index(tokens, ct_token, i);
        next.no_calls = late || (next.notes_before < (int)stream->no_calls->len &&
                                 stream->no_calls->data[next.notes_before]);
        if (ct_token_waits(next.token))
            next.last_note_end = (int)p->places->len + 1;
        g_array_append_val(p->places, next);
        next.bytes_before += p->costs.token_bytes(p->costs.context, next.token);
        next.notes_before += ct_token_waits(next.token);
    }
    next.token = BARRIER;
    next.no_calls = stream->loop_token >= 0 && place_at(p, p->last_stream + stream->loop_token)->no_calls;
    g_array_append_val(p->places, next);
}

ct_stream_cost ct_phraser_add(ct_phraser *p, const ct_stream *stream, int depth_limit,
                              ct_phrase_style style) {
    int bytes_before = p->out.bytes, start = (int)p->out.items->len, depth = 0;
    p->last_stream = (int)p->places->len;
    p->direct = style.direct;
    add_places(p, stream, style.intervals);
    // The last place is a barrier, and no call crosses the loop's start.
    int end = (int)p->places->len - 1,
        loop = stream->loop_token >= 0 ? p->last_stream + stream->loop_token : end;
    parse(p, p->last_stream, loop, depth_limit, style.least_saving);
    int loop_item = (int)p->out.items->len;
    parse(p, loop, end, depth_limit, style.least_saving);
    if (stream->loop_token >= 0)
        append(p, (ct_item){.target = loop_item}, (source){.first = end, .count = 1}, CT_FAR_CALL_BYTES);
    ct_stream_cost cost = {p->out.bytes - bytes_before, 0};
    for (int item = start; item < (int)p->sources->len; item++)
        depth = MAX(depth, source_at(p, item)->depth);
    for (int at = p->last_stream; at < (int)p->places->len; at++)
        cost.calls += place_at(p, at)->calls;
    g_array_append_val(p->out.starts, start);
    g_array_append_val(p->out.depths, depth);
    return cost;
}

void ct_phraser_undo(ct_phraser *p) {
    guint streams = p->out.starts->len - 1;
    int start = g_array_index(p->out.starts, int, streams);
    for (int item = (int)p->sources->len - 1; item >= start; item--) {
        *hash_head(p, source_at(p, item)->first) = source_at(p, item)->same_hash;
        p->out.bytes = ct_phrases_item(&p->out, item)->offset;
    }
    g_array_set_size(p->sources, start);
    g_array_set_size(p->out.items, start);
    g_array_set_size(p->places, p->last_stream);
    g_array_set_size(p->out.starts, streams);
    g_array_set_size(p->out.depths, streams);
}

ct_phrases ct_phraser_finish(ct_phraser *p) {
    ct_phrases out = p->out;
    g_array_unref(p->places);
    g_array_unref(p->sources);
    g_free(p);
    return out;
}

void ct_phrases_clear(ct_phrases *phrases) {
    g_clear_pointer(&phrases->items, g_array_unref);
    g_clear_pointer(&phrases->starts, g_array_unref);
    g_clear_pointer(&phrases->depths, g_array_unref);
    g_clear_pointer(&phrases->pairs, g_array_unref);
}
