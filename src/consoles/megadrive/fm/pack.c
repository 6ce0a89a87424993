// Packs an FM track's tokens into bytes.
//
// The shared phrase finder replaces repeats by calls. The notes, tokens and calls that are then written out
// most often go into the track's table, where the first take one byte each. As the table changes what a token
// costs, and so which calls pay, the two steps are repeated. The first round also picks each lane's style.
#include "consoles/megadrive/fm/tokens.h"

// A lane's stack has room for one call more than the phrase finder may use, which shortcuts can need.
enum { STACK_FRAMES = 5, ROUNDS = 3 };
enum { ENTRY_BYTES = 2, SHORTCUT_BYTES = 4, NO_SHORTCUT = -1 };
// FM's lanes and the PSG's read the same codes differently, so neither calls into the other's streams.
enum { FM, PSG, KINDS };

typedef struct {
    const md_score *score;
    ct_phrase_style phrasing;
    int styles[MD_LANES];
    GPtrArray *streams[MD_LANES]; // as from md_lower_lane
    ct_phrases phrases[KINDS];
    int *shortcut_of[KINDS]; // for each item: its place among `calls` if it is a call, or NO_SHORTCUT
    GArray *calls;           // of call_group
    GHashTable *entry_numbers;
    bool has_table;
    int64_t entered_calls; // in a pass through the track
    int kind;              // that is being packed
    md_packed out;
} packer;

// The calls that play the same tokens.
typedef struct {
    int kind, item; // of the first
    int uses, bytes;
    int number; // of its shortcut, or NO_SHORTCUT
} call_group;

static int kind_of(int lane) {
    return lane < MD_FM_LANES ? FM : PSG;
}

// Takes the shorter form, if the table has one. Before there is a table, every note is taken to be in it.
static md_spelling shorten(const packer *p, md_spelling plain) {
    if (!p->has_table && plain.count == 3 && plain.entry != MD_NO_ENTRY)
        plain.count = 1;
    int number = GPOINTER_TO_INT(g_hash_table_lookup(p->entry_numbers, GINT_TO_POINTER(plain.entry))) - 1;
    if (number >= 0 && number < MD_SHORT_ENTRIES)
        return (md_spelling){{MD_CODE_ENTRY + number}, .count = 1};
    return number < 0 ? plain : (md_spelling){{MD_CODE_ANY_ENTRY, number}, .count = 2};
}

static int token_bytes(const void *context, ct_token token) {
    const packer *p = context;
    return shorten(p, md_spell(token, p->kind == PSG)).count;
}

// ---- Phrases ----

// Also counts the streams that are not empty.
static ct_stream_cost add_streams(const packer *p, ct_phraser *phraser, const GPtrArray *streams,
                                  int *count) {
    g_autoptr(GByteArray) no_calls = g_byte_array_new();
    ct_stream_cost sum = {0};
    *count = 0;
    for (guint i = 0; i < streams->len; i++) {
        ct_stream stream = {streams->pdata[i], .loop_token = -1, .no_calls = no_calls};
        if (!stream.tokens->len)
            continue;
        ct_stream_cost cost = ct_phraser_add(phraser, &stream, STACK_FRAMES - 1, p->phrasing);
        sum = (ct_stream_cost){sum.bytes + cost.bytes, sum.calls + cost.calls};
        ++*count;
    }
    return sum;
}

static void choose_style(packer *p, ct_phraser *phraser, int lane) {
    int fewest = G_MAXINT, count;
    // The styles are independent enough to be tried one at a time.
    for (int change = 0; change < MD_STYLES; change = change ? 2 * change : 1) {
        int style = p->styles[lane] ^ change;
        g_autoptr(GPtrArray) streams = md_lower_lane(p->score, lane, style);
        int bytes = add_streams(p, phraser, streams, &count).bytes;
        while (count--)
            ct_phraser_undo(phraser);
        if (bytes >= fewest)
            continue;
        fewest = bytes;
        p->styles[lane] = style;
        g_clear_pointer(&p->streams[lane], g_ptr_array_unref);
        p->streams[lane] = g_steal_pointer(&streams);
    }
}

static void find_phrases(packer *p) {
    p->entered_calls = 0;
    for (p->kind = 0; p->kind < KINDS; p->kind++) {
        ct_phraser *phraser = ct_phraser_new(&(ct_phrase_costs){
            token_bytes, p, MD_NEAR_EVENTS, .least_tokens = 2, .farthest_bytes = INT16_MAX});
        for (int lane = 0, count; lane < MD_LANES; lane++) {
            if (kind_of(lane) != p->kind || (p->kind == PSG && p->score->song->is_effect))
                continue;
            if (!p->streams[lane])
                choose_style(p, phraser, lane);
            p->entered_calls += add_streams(p, phraser, p->streams[lane], &count).calls;
        }
        if (p->phrases[p->kind].items)
            ct_phrases_clear(&p->phrases[p->kind]);
        p->phrases[p->kind] = ct_phraser_finish(phraser);
    }
}

// ---- Calls ----

static call_group *group_of(const packer *p, int kind, int item) {
    return &g_array_index(p->calls, call_group, p->shortcut_of[kind][item]);
}

// Plays so many events from an item as the driver would, and appends their tokens. Returns the deepest that
// the stack gets. With `takes_shortcuts`, each call goes where its shortcut does.
// NOLINTNEXTLINE(misc-no-recursion): it goes as deep as the calls nest, which is a handful.
static int play(const packer *p, int kind, int item, int events, bool takes_shortcuts, GByteArray *tokens) {
    int depth = 0;
    while (events) {
        const ct_item *at = ct_phrases_item(&p->phrases[kind], item);
        int target = at->target;
        if (target >= 0 && takes_shortcuts && group_of(p, kind, item)->number != NO_SHORTCUT)
            target = ct_phrases_item(&p->phrases[kind], group_of(p, kind, item)->item)->target;
        item++;
        if (target < 0) {
            g_byte_array_append(tokens, (const uint8_t *)&at->token, sizeof at->token);
            events -= ct_token_waits(at->token);
        } else if (at->notes >= events) {
            item = target;
        } else {
            int inner = play(p, kind, target, at->notes, takes_shortcuts, tokens);
            depth = MAX(depth, 1 + inner);
            events -= at->notes;
        }
    }
    return depth;
}

static int call_bytes(int events, int distance) {
    if (events <= MD_NEAR_EVENTS && distance <= CT_PAGE_BYTES)
        return CT_NEAR_CALL_BYTES;
    return CT_FAR_CALL_BYTES + (distance > MD_FAR_PAGES * CT_PAGE_BYTES);
}

static void group_calls(packer *p, int kind) {
    const ct_phrases *phrases = &p->phrases[kind];
    g_autoptr(GHashTable) groups =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    p->shortcut_of[kind] = g_renew(int, p->shortcut_of[kind], phrases->items->len);
    for (int item = 0; item < (int)phrases->items->len; item++) {
        const ct_item *call = ct_phrases_item(phrases, item);
        if (call->target < 0)
            continue;
        GByteArray *tokens = g_byte_array_new();
        play(p, kind, call->target, call->notes, false, tokens);
        g_autoptr(GBytes) key = g_byte_array_free_to_bytes(tokens);
        if (!g_hash_table_contains(groups, key)) {
            g_hash_table_insert(groups, g_bytes_ref(key), GINT_TO_POINTER(p->calls->len));
            CT_APPEND(p->calls, call_group, kind, item, .number = NO_SHORTCUT);
        }
        p->shortcut_of[kind][item] = GPOINTER_TO_INT(g_hash_table_lookup(groups, key));
        group_of(p, kind, item)->uses++;
        group_of(p, kind, item)->bytes += call_bytes(call->notes, ct_call_distance(phrases, call));
    }
}

static bool shortcuts_fit_the_stack(const packer *p) {
    g_autoptr(GByteArray) tokens = g_byte_array_new();
    for (int kind = 0; kind < KINDS; kind++) {
        for (int item = 0; item < (int)p->phrases[kind].items->len; item++) {
            const ct_item *call = ct_phrases_item(&p->phrases[kind], item);
            if (call->target >= 0 &&
                play(p, kind, item, call->notes, true, g_byte_array_set_size(tokens, 0)) >= STACK_FRAMES)
                return false;
        }
    }
    return true;
}

// ---- The table ----

// Something that could have an entry.
typedef struct {
    int entry;        // or MD_NO_ENTRY for a call
    call_group *call; // or NULL
    int short_saving; // in bytes, if it gets a code of its own
    int long_saving;  // if it is named by a second byte
} candidate;

static int advantage(const candidate *c) {
    return c->short_saving - MAX(c->long_saving, 0);
}

static int by_advantage(const void *a, const void *b) {
    return advantage(b) - advantage(a);
}

static GArray *list_candidates(packer *p, bool with_calls) {
    GArray *candidates = CT_ARRAY_OF(candidate);
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    for (int kind = 0; kind < KINDS; kind++) {
        for (int item = 0; item < (int)p->phrases[kind].items->len; item++) {
            const ct_item *at = ct_phrases_item(&p->phrases[kind], item);
            md_spelling plain = md_spell(at->token, kind == PSG);
            if (at->target >= 0 || plain.entry == MD_NO_ENTRY)
                continue;
            void *key = GINT_TO_POINTER(plain.entry);
            if (!g_hash_table_contains(places, key)) {
                g_hash_table_insert(places, key, GINT_TO_POINTER(candidates->len));
                CT_APPEND(candidates, candidate, plain.entry, NULL, -ENTRY_BYTES, -ENTRY_BYTES);
            }
            candidate *c =
                &g_array_index(candidates, candidate, GPOINTER_TO_INT(g_hash_table_lookup(places, key)));
            c->short_saving += plain.count - 1;
            c->long_saving += plain.count - 2;
        }
    }
    for (guint i = 0; i < p->calls->len; i++) {
        call_group *call = &g_array_index(p->calls, call_group, i);
        call->number = NO_SHORTCUT;
        if (with_calls)
            CT_APPEND(candidates, candidate, MD_NO_ENTRY, call,
                      call->bytes - call->uses - SHORTCUT_BYTES - ENTRY_BYTES,
                      call->bytes - 2 * call->uses - SHORTCUT_BYTES);
    }
    g_array_sort(candidates, by_advantage);
    return candidates;
}

static void add_entry(packer *p, int entry) {
    CT_APPEND(p->out.entries, uint16_t, entry);
    g_hash_table_insert(p->entry_numbers, GINT_TO_POINTER(entry), GINT_TO_POINTER(p->out.entries->len));
}

static md_spelling spell_shortcut(int number) {
    return (md_spelling){{MD_CODE_SHORTCUT, number}, 2, MD_CODE_SHORTCUT << 8 | number};
}

static void choose_table(packer *p, bool with_calls) {
    g_autoptr(GArray) candidates = list_candidates(p, with_calls);
    g_hash_table_remove_all(p->entry_numbers);
    g_array_set_size(p->out.entries, 0);
    g_array_set_size(p->out.shortcuts, 0);
    for (guint i = 0; i < candidates->len; i++) {
        const candidate *c = &g_array_index(candidates, candidate, i);
        bool is_short = p->out.entries->len < MD_SHORT_ENTRIES && advantage(c) > 0;
        if ((!is_short && c->long_saving <= 0) ||
            (c->call ? p->out.shortcuts : p->out.entries)->len == MD_MOST_ENTRIES)
            continue;
        if (c->call) {
            c->call->number = (int)p->out.shortcuts->len;
            g_array_set_size(p->out.shortcuts, c->call->number + 1);
        }
        if (!c->call || is_short)
            add_entry(p, c->call ? spell_shortcut(c->call->number).entry : c->entry);
    }
    p->has_table = true;
}

// ---- Bytes ----

static void put_spelling(packer *p, md_spelling plain) {
    md_spelling spelt = shorten(p, plain);
    g_byte_array_append(p->out.bytes, spelt.bytes, spelt.count);
}

// A distance counts back from the call's code.
static void put_call(packer *p, int kind, int item, int place) {
    GByteArray *out = p->out.bytes;
    const call_group *group = group_of(p, kind, item);
    int events = ct_phrases_item(&p->phrases[kind], item)->notes, distance = (int)out->len - place;
    int bytes = call_bytes(events, distance);
    if (group->number != NO_SHORTCUT) {
        if (group->item == item)
            g_array_index(p->out.shortcuts, md_shortcut, group->number) = (md_shortcut){place, events};
        put_spelling(p, spell_shortcut(group->number));
    } else if (bytes == CT_NEAR_CALL_BYTES) {
        g_byte_array_append(out, (uint8_t[]){MD_CODE_NEAR_CALL + events - 1, -distance}, bytes);
    } else if (bytes == CT_FAR_CALL_BYTES) {
        int page = MD_FAR_PAGES - 1 - (distance - 1) / CT_PAGE_BYTES;
        g_byte_array_append(out, (uint8_t[]){MD_CODE_FAR_CALL + page, -distance, events}, bytes);
    } else {
        g_byte_array_append(out, (uint8_t[]){MD_CODE_ANY_CALL, events}, 2);
        md_put_distance(out, out->len - place);
    }
}

// Sets the place of each of the stream's items.
static void put_stream(packer *p, int kind, int stream, int *places) {
    const ct_phrases *phrases = &p->phrases[kind];
    bool is_last = stream + 1 == (int)phrases->starts->len;
    int end = is_last ? (int)phrases->items->len : g_array_index(phrases->starts, int, stream + 1);
    for (int item = g_array_index(phrases->starts, int, stream); item < end; item++) {
        const ct_item *at = ct_phrases_item(phrases, item);
        places[item] = (int)p->out.bytes->len;
        if (at->target < 0)
            put_spelling(p, md_spell(at->token, kind == PSG));
        else
            put_call(p, kind, item, places[at->target]);
    }
}

// An effect's loop follows its intro directly.
static void end_effect_part(packer *p, int lane) {
    int frames = md_part_frames(p->score->soundtrack, p->score->song, lane);
    if (frames)
        g_byte_array_append(p->out.bytes, &(uint8_t){frames == G_MAXINT ? MD_CODE_JUMP : MD_CODE_END}, 1);
    if (frames == G_MAXINT)
        md_put_distance(p->out.bytes, p->out.bytes->len - p->out.starts[p->score->sections->len - 1][lane]);
}

static void put_lanes(packer *p, int kind) {
    g_autofree int *places = g_new(int, p->phrases[kind].items->len);
    for (int lane = 0, stream = 0; lane < MD_LANES; lane++) {
        if (kind_of(lane) != kind)
            continue;
        for (guint i = 0; i < p->score->sections->len; i++) {
            bool plays = p->streams[lane] && ((GArray *)p->streams[lane]->pdata[i])->len;
            p->out.starts[i][lane] = plays ? (int)p->out.bytes->len : -1;
            if (plays)
                put_stream(p, kind, stream++, places);
        }
        if (p->score->song->is_effect && kind == FM)
            end_effect_part(p, lane);
    }
}

static int most_writes_of_lane(const GPtrArray *streams) {
    int most = 0;
    for (guint i = 0; i < streams->len; i++) {
        const GArray *tokens = streams->pdata[i];
        for (int at = 0, writes = 0; at < (int)tokens->len; at++) {
            ct_token token = g_array_index(tokens, ct_token, at);
            writes += md_most_writes(token);
            most = MAX(most, writes);
            writes = ct_token_waits(token) ? 0 : writes;
        }
    }
    return most;
}

// The numbers are fitted to what the driver takes for real songs.
static int estimate_cycles(const packer *p) {
    enum { FRAME_CYCLES = 620, TOKEN_CYCLES = 290, CALL_CYCLES = 230 };
    int64_t cycles = CALL_CYCLES * p->entered_calls;
    for (int lane = 0; lane < MD_LANES; lane++)
        for (guint i = 0; p->streams[lane] && i < p->streams[lane]->len; i++)
            cycles += (int64_t)TOKEN_CYCLES * ((GArray *)p->streams[lane]->pdata[i])->len;
    return FRAME_CYCLES + (int)(cycles / ct_timeline_frames(&p->score->song->timeline));
}

md_packed md_pack(const md_score *score, int least_saving) {
    packer p = {score,
                {.least_saving = least_saving},
                .calls = CT_ARRAY_OF(call_group),
                .entry_numbers = g_hash_table_new(NULL, NULL)};
    p.out = (md_packed){g_byte_array_new(), g_malloc_n(score->sections->len, sizeof *p.out.starts),
                        CT_ARRAY_OF(md_shortcut), CT_ARRAY_OF(uint16_t), .most_writes = 0};
    for (int lane = 0; lane < MD_LANES; lane++)
        p.styles[lane] = MD_STYLES - 1;
    for (int round = 0; round < ROUNDS; round++) {
        find_phrases(&p);
        g_array_set_size(p.calls, 0);
        for (int kind = 0; kind < KINDS; kind++)
            group_calls(&p, kind);
        choose_table(&p, true);
    }
    if (!shortcuts_fit_the_stack(&p))
        choose_table(&p, false);
    for (int kind = 0; kind < KINDS; kind++) {
        put_lanes(&p, kind);
        ct_phrases_clear(&p.phrases[kind]);
        g_free(p.shortcut_of[kind]);
    }
    p.out.mean_cycles = estimate_cycles(&p);
    for (int lane = 0; lane < MD_FM_LANES; lane++)
        p.out.most_writes += most_writes_of_lane(p.streams[lane]);
    for (int lane = 0; lane < MD_LANES; lane++)
        g_clear_pointer(&p.streams[lane], g_ptr_array_unref);
    g_array_unref(p.calls);
    g_hash_table_unref(p.entry_numbers);
    return p.out;
}

void md_packed_clear(md_packed *packed) {
    g_byte_array_unref(packed->bytes);
    g_free(packed->starts);
    g_array_unref(packed->shortcuts);
    g_array_unref(packed->entries);
}
