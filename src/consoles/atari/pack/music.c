// The search over the ways to pack a player's songs. Trying every combination would be slow, so the ways of
// cutting envelopes are compared with one usual kind of stream, and only the best of them are tried with
// every kind. Each packing that the driver could play is kept.
#include "consoles/atari/pack/music.h"

#include "pack/nest.h"

// A phrase costs its return and its table entry. The join, the return and the stop each need a code. With
// more than CROWDED_CODES notes, too few are left for phrases, and the other codings are tried.
enum { PHRASE_BYTES = 2, SPARE_CODES = 3, CROWDED_CODES = 160 };

// What the code for these features is taken to cost, before any is assembled.
enum { FLIP_BYTES = 4, WIDE_BYTES = 20 };

typedef struct {
    int depth;
    int in_frame; // the calls and returns that a note's own frame may take
    bool favours_short;
} stream_style;

// Returns the `room` of ct_nest. Each frame of a note but its first has time for one call or return. Where a
// run jumps to another, the end of the one and the start of the other share what the jump leaves.
static int *find_room(const ct_tia_runs *runs, const ct_tia_codes *codes, int in_frame) {
    int count = (int)runs->runs->len;
    g_autofree int *starts = g_new0(int, count + 1);
    for (int run = 0; run < count; run++)
        starts[run + 1] = starts[run] + (int)((GArray *)codes->texts->pdata[run])->len + 1;
    int *room = g_new(int, starts[count] + 1);
    for (int run = 0; run < count; run++) {
        const GArray *text = codes->texts->pdata[run];
        room[starts[run]] = in_frame;
        for (int i = 0; i < (int)text->len; i++)
            room[starts[run] + i + 1] =
                MAX(ct_tia_code_note(codes, g_array_index(text, int, i))->length - 1, 0) + in_frame;
    }
    for (int run = 0; run < count; run++) {
        int next = ct_tia_run_at(runs, run)->next, *last = &room[starts[run + 1] - 1];
        if (next < 0)
            continue;
        int shared = MAX(*last - 1, 0), ahead = shared - shared / 2;
        bool follows_intro = next > 0 && ct_tia_run_at(runs, next - 1)->next == next;
        room[starts[next]] = next != run ? ahead : MIN(ahead, follows_intro ? room[starts[next]] : in_frame);
        *last = shared - MIN(room[starts[next]], shared);
    }
    return room;
}

static void find_phrases(const ct_tia_runs *runs, ct_tia_codes *codes, stream_style style) {
    int symbols = 0, jumps = 0;
    for (guint run = 0; run < runs->runs->len; run++) {
        symbols += (int)((GArray *)codes->texts->pdata[run])->len;
        jumps += ct_tia_run_at(runs, (int)run)->next == (int)run;
    }
    // Loops and long runs need codes to be jumped to. With too few left, the phrases still tell the size.
    int left = CT_TIA_CODES - (int)codes->notes->len - SPARE_CODES - jumps -
               MIN(symbols / CT_TIA_PAGE_CODES, CT_TIA_MAX_PAGES);
    g_autofree int *room = find_room(runs, codes, style.in_frame);
    ct_nest(codes->texts, room,
            (ct_nest_rules){style.depth, PHRASE_BYTES, CT_TIA_PAGE_CODES - 1, left < 0 ? CT_TIA_CODES : left,
                            style.favours_short});
}

static bool is_known(const ct_tia_packings *packings, const ct_tia_listing *listing) {
    for (guint i = 0; i < packings->list->len; i++)
        if (g_string_equal(g_array_index(packings->list, ct_tia_packing, i).listing.tables, listing->tables))
            return true;
    return false;
}

// Remembers the smallest packing, even one that cannot be played, for the error that may be needed.
static void note_size(ct_tia_packings *packings, int bytes, bool lacks_codes) {
    packings->lacks_codes = bytes < packings->least_bytes ? lacks_codes : packings->lacks_codes;
    packings->least_bytes = MIN(packings->least_bytes, bytes);
}

static ct_tia_stream_fit make_packing(ct_tia_packing *packing, const ct_tia_runs *runs,
                                      const ct_tia_envelopes *envelopes, const ct_tia_codes *codes, int depth,
                                      bool may_point) {
    *packing = (ct_tia_packing){envelopes->pool, g_array_ref(codes->notes), .listing = ct_tia_new_listing()};
    g_bytes_ref(packing->pool.frames);
    g_bytes_ref(packing->pool.bends);
    ct_tia_stream_fit fit = ct_tia_make_stream(packing, runs, codes, depth, may_point);
    ct_tia_listing *listing = &packing->listing;
    ct_tia_want(listing, "MUSIC", true);
    ct_tia_listing_append(listing, &runs->listing);
    ct_tia_list_pool(listing, &packing->pool, 0);
    ct_tia_list_notes(listing, packing->notes, 0);
    ct_tia_list_starts(listing, packing->starts, (int)runs->openings->len);
    ct_tia_listing_append(listing, &packing->stream);
    return fit;
}

static void clear_packing(void *pointer) {
    ct_tia_packing *packing = pointer;
    ct_tia_pool_clear(&packing->pool);
    g_array_unref(packing->notes);
    ct_tia_listing_clear(&packing->stream);
    ct_tia_listing_clear(&packing->listing);
}

// Returns the bytes of data, and keeps the packing if it can be played.
static int offer(ct_tia_packings *packings, const ct_tia_envelopes *envelopes, const ct_tia_codes *codes,
                 int depth) {
    ct_tia_packing packing;
    ct_tia_stream_fit fit = make_packing(&packing, packings->runs, envelopes, codes, depth, true);
    const ct_tia_listing *listing = &packing.listing;
    int bytes = listing->data_bytes;
    note_size(packings, bytes, fit == CT_TIA_TOO_MANY_CODES);
    // The music keeps to 14 bytes of RAM, and all of these would take 16.
    bool is_wide = envelopes->pool.is_wide;
    bool takes_too_much_ram = is_wide && ct_tia_has(listing, "PAGES") && ct_tia_has(listing, "NESTED_CALLS");
    if (fit != CT_TIA_STREAM_FITS || takes_too_much_ram || is_known(packings, listing)) {
        clear_packing(&packing);
        return bytes;
    }
    g_array_append_val(packings->list, packing);
    if (packings->spares_ram && !is_wide && ct_tia_has(listing, "POINTER")) {
        make_packing(&packing, packings->runs, envelopes, codes, depth, false);
        g_array_append_val(packings->list, packing);
    }
    return bytes;
}

// Offers the codings that may pay with this kind of stream. Returns the fewest bytes of data.
static int try_style(ct_tia_packings *packings, const ct_tia_envelopes *envelopes, stream_style style,
                     bool tries_rare_holds) {
    g_auto(ct_tia_codes) whole = {0};
    ct_tia_codes_init(&whole, envelopes, CT_TIA_WHOLE_NOTES, NULL);
    find_phrases(packings->runs, &whole, style);
    int bytes = offer(packings, envelopes, &whole, style.depth);
    for (ct_tia_coding coding = CT_TIA_RARE_HELD; coding <= CT_TIA_PITCHES_APART; coding++) {
        if (coding == CT_TIA_RARE_HELD ? !tries_rare_holds : whole.notes->len <= CROWDED_CODES)
            continue;
        g_auto(ct_tia_codes) codes = {0};
        ct_tia_codes_init(&codes, envelopes, coding, &whole);
        find_phrases(packings->runs, &codes, style);
        int own = offer(packings, envelopes, &codes, style.depth);
        bytes = MIN(bytes, own);
    }
    return bytes;
}

// A lower bound on a stream's bytes: however the phrases are chosen, each different pair of neighbouring
// notes is written out somewhere.
static int count_pairs(const GPtrArray *runs) {
    g_autoptr(GHashTable) pairs =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (guint run = 0; run < runs->len; run++) {
        const GArray *notes = runs->pdata[run];
        for (guint i = 1; i < notes->len; i++)
            g_hash_table_add(pairs, g_bytes_new_static(&g_array_index(notes, ct_tia_note, i - 1),
                                                       2 * sizeof(ct_tia_note)));
    }
    return (int)g_hash_table_size(pairs);
}

// Makes the envelopes, and returns an estimate of the ROM that differs from style to style, or G_MAXINT.
static int try_envelopes(ct_tia_packings *packings, ct_tia_envelopes *envelopes,
                         ct_tia_envelope_style style) {
    bool readable = ct_tia_envelopes_init(envelopes, packings->runs, style);
    int least = envelopes->bytes + (readable ? count_pairs(envelopes->notes) : 0);
    if (!readable || least > 2 * CT_TIA_ROM_BYTES) {
        if (!style.flips)
            note_size(packings, least, true);
        return G_MAXINT;
    }
    bool flips = envelopes->pool.flips;
    if (style.flips && !flips)
        return G_MAXINT; // the same as without
    return try_style(packings, envelopes, (stream_style){2, 1, false}, false) + (flips ? FLIP_BYTES : 0) +
           (envelopes->pool.is_wide ? WIDE_BYTES : 0);
}

// Calls nest only in a stream of up to two pages.
static int deepest_calls(const ct_tia_envelopes *envelopes) {
    return count_pairs(envelopes->notes) > 2 * CT_TIA_PAGE_CODES ? 1 : 2;
}

static void try_streams(ct_tia_packings *packings, const ct_tia_envelopes *envelopes) {
    try_style(packings, envelopes, (stream_style){0, 0, false}, true);
    int deepest = deepest_calls(envelopes);
    for (int depth = 1; depth <= deepest; depth++)
        for (int in_frame = 0; in_frame <= 1; in_frame++)
            for (int favours_short = 0; favours_short <= 1; favours_short++)
                try_style(packings, envelopes, (stream_style){depth, in_frame, favours_short}, true);
}

static int fewer_bytes_first(const void *a, const void *b) {
    return ((const ct_tia_packing *)a)->listing.data_bytes - ((const ct_tia_packing *)b)->listing.data_bytes;
}

static void init_packings(ct_tia_packings *packings) {
    packings->list = g_array_new(false, false, sizeof(ct_tia_packing));
    packings->least_bytes = G_MAXINT;
    g_array_set_clear_func(packings->list, clear_packing);
}

// A narrow pool takes less time than a wide one, so the best of each is followed up.
void ct_tia_pack_music(ct_tia_packings *packings, const ct_tia_envelope_style *like, ct_progress progress) {
    static const ct_tia_envelope_style cuts[] = {{CT_MARK_CHANGE, 24, false},
                                                 {CT_MARK_CHANGE, 8, false},
                                                 {CT_MARK_NOTE, 24, false},
                                                 {CT_MARK_CHANGE, 4, false}};
    enum { STYLES = 2 * G_N_ELEMENTS(cuts) };
    init_packings(packings);
    ct_tia_envelopes best[2] = {{0}}; // narrow and wide
    int least[] = {G_MAXINT, G_MAXINT};
    for (int way = 0; way < STYLES; way++) {
        ct_progress_report(progress, "packing", way, STYLES + 1);
        ct_tia_envelope_style style = {cuts[way / 2].mark, cuts[way / 2].hold, way % 2};
        if (like && (style.mark != like->mark || style.hold != like->hold))
            continue;
        ct_tia_envelopes envelopes;
        int bytes = try_envelopes(packings, &envelopes, style);
        if (!way || bytes < MIN(least[0], least[1]))
            packings->style = style;
        bool wide = envelopes.pool.is_wide, wins = bytes < least[wide];
        ct_tia_envelopes_clear(wins ? &best[wide] : &envelopes);
        best[wide] = wins ? envelopes : best[wide];
        least[wide] = MIN(least[wide], bytes);
        if (packings->least_bytes > 4 * CT_TIA_ROM_BYTES)
            break; // no other cuts could make it fit
    }
    for (int wide = 0; wide <= 1; wide++) {
        if (best[wide].notes && least[wide] < 2 * CT_TIA_ROM_BYTES && least[wide] <= least[0])
            try_streams(packings, &best[wide]);
        ct_tia_envelopes_clear(&best[wide]);
    }
    g_array_sort(packings->list, fewer_bytes_first);
}

int ct_tia_estimate_music(const ct_tia_runs *runs, ct_tia_envelope_style style) {
    g_auto(ct_tia_envelopes) envelopes = {0};
    bool readable = ct_tia_envelopes_init(&envelopes, runs, style);
    if (!readable && style.flips) {
        ct_tia_envelopes_clear(&envelopes);
        style.flips = false;
        readable = ct_tia_envelopes_init(&envelopes, runs, style);
    }
    if (!readable || envelopes.bytes + count_pairs(envelopes.notes) > CT_TIA_ROM_BYTES)
        return G_MAXINT;
    ct_tia_packings packings = {.runs = runs};
    init_packings(&packings);
    g_autoptr(GArray) list = packings.list;
    for (int depth = deepest_calls(&envelopes); depth && !list->len; depth--)
        try_style(&packings, &envelopes, (stream_style){depth, 1, false}, false);
    g_array_sort(list, fewer_bytes_first);
    return list->len ? g_array_index(list, ct_tia_packing, 0).listing.data_bytes : G_MAXINT;
}
