// Lays the runs and their phrases out in pages, since the driver keeps its place in one byte, and gives the
// calls their codes.
//
// A *block* is a run, a part of one or a phrase, with the code that ends it. One that ends by calling another
// needs neither that call nor a return if the other follows it in memory. So blocks are joined in *chains*,
// and each chain goes into the first page that has room.
#include "consoles/atari/pack/music.h"

// The symbols of a block are notes' codes, these three, and ~number for a call of a block.
enum { RETURN = G_MAXINT, JOIN = RETURN - 1, STOP = RETURN - 2 };
enum { NONE = -1 };

typedef struct {
    GArray *symbols;
    bool returns; // it is a phrase
    int follower; // the block that it runs on into, or NONE
    bool is_led;  // another runs on into it
    bool is_called;
    int page, place, code;
} block;

typedef struct {
    GArray *blocks;
    GArray *fills;                          // of int: the codes in each page
    int runs;                               // the first so many blocks
    int join, back, stop, second_page, end; // codes; `back` is the return's
    uint8_t *places, *pages;                // of the blocks that are called, by code
} layout;

static block *block_at(const layout *l, int number) {
    return &g_array_index(l->blocks, block, number);
}

static int *symbol_at(const block *b, int index) {
    return &g_array_index(b->symbols, int, index);
}

static void clear_block(void *b) {
    g_array_unref(((block *)b)->symbols);
}

// The symbol that ends a run.
static int ending_of(const ct_tia_run *run) {
    if (run->next >= 0)
        return ~run->next;
    return run->next == CT_TIA_JOIN ? JOIN : STOP;
}

static int chain_size(const layout *l, int number) {
    int size = 0;
    for (; number != NONE; number = block_at(l, number)->follower)
        size += (int)block_at(l, number)->symbols->len;
    return size;
}

// The first block of the chain that this one is in.
static int head_of(const layout *l, int number) {
    for (int other = 0; block_at(l, number)->is_led; other = (other + 1) % (int)l->blocks->len)
        number = block_at(l, other)->follower == number ? other : number;
    return number;
}

static void join_blocks(layout *l) {
    for (int number = 0; number < (int)l->blocks->len; number++) {
        block *b = block_at(l, number);
        int kept = (int)b->symbols->len - (b->returns ? 2 : 1), last = *symbol_at(b, kept);
        int head = head_of(l, number);
        if (last >= 0 || block_at(l, ~last)->is_led || ~last == head ||
            chain_size(l, head) + chain_size(l, ~last) > CT_TIA_PAGE_CODES)
            continue;
        g_array_set_size(b->symbols, kept);
        b->follower = ~last;
        block_at(l, ~last)->is_led = true;
    }
}

// Moves all but `kept` symbols of a run to a new block, which it then jumps to.
static void split_run(layout *l, int number, int kept) {
    block rest = *block_at(l, number), *b = block_at(l, number);
    rest.symbols = g_array_remove_range(g_array_copy(b->symbols), 0, kept);
    rest.is_led = false;
    g_array_append_vals(g_array_set_size(b->symbols, kept), &(int){~(int)l->blocks->len}, 1);
    b->follower = NONE;
    g_array_append_val(l->blocks, rest);
}

static int room_in(const layout *l, int page) {
    return CT_TIA_PAGE_CODES - (page < (int)l->fills->len ? g_array_index(l->fills, int, page) : 0);
}

static void place_chain(layout *l, int number) {
    int page = 0;
    while (room_in(l, page) < chain_size(l, number))
        page++;
    g_array_set_size(l->fills, MAX((int)l->fills->len, page + 1));
    for (; number != NONE; number = block_at(l, number)->follower) {
        block *b = block_at(l, number);
        b->page = page;
        b->place = g_array_index(l->fills, int, page) + 1;
        g_array_index(l->fills, int, page) += (int)b->symbols->len;
    }
}

// The runs go first, so that songs start in the first page if they can; then the largest phrases.
static void place_blocks(layout *l) {
    for (int number = 0; number < (int)l->blocks->len; number++) {
        if (block_at(l, number)->returns || block_at(l, number)->is_led)
            continue;
        if (chain_size(l, number) > CT_TIA_PAGE_CODES)
            split_run(l, number, CT_TIA_PAGE_CODES - 1);
        place_chain(l, number);
    }
    for (int largest = 0; largest != NONE;) {
        largest = NONE;
        for (int number = l->runs; number < (int)l->blocks->len; number++)
            if (block_at(l, number)->page == NONE && !block_at(l, number)->is_led &&
                (largest == NONE || chain_size(l, number) > chain_size(l, largest)))
                largest = number;
        if (largest != NONE)
            place_chain(l, largest);
    }
}

// Calls are numbered page by page. The stop is a call to place 0.
static void give_codes(layout *l) {
    bool stops = false;
    for (int number = 0; number < (int)l->blocks->len; number++) {
        const block *b = block_at(l, number);
        for (int i = 0; i < (int)b->symbols->len; i++) {
            stops |= *symbol_at(b, i) == STOP;
            if (*symbol_at(b, i) < 0)
                block_at(l, ~*symbol_at(b, i))->is_called = true;
        }
    }
    l->end = stops ? l->stop + 1 : l->stop;
    for (int page = 0; page < (int)l->fills->len; page++) {
        l->second_page = page == 1 ? l->end : l->second_page;
        for (block *b = block_at(l, 0); b < block_at(l, 0) + l->blocks->len; b++) {
            if (b->page != page || !b->is_called)
                continue;
            l->places[l->end] = b->place;
            l->pages[l->end] = page;
            b->code = l->end++;
        }
    }
}

static int code_of(const layout *l, int symbol) {
    switch (symbol) {
    case RETURN: return l->back;
    case JOIN: return l->join;
    case STOP: return l->stop;
    default: return symbol < 0 ? block_at(l, ~symbol)->code : symbol;
    }
}

// A pointer steps from page to page by its high byte, so then they are padded.
static void list_pages(ct_tia_listing *listing, const layout *l, bool padded) {
    int pages = MAX((int)l->fills->len, 1);
    g_autofree uint8_t *bytes = g_malloc0_n(pages, CT_TIA_CODES);
    for (int number = 0; number < (int)l->blocks->len; number++) {
        const block *b = block_at(l, number);
        for (int i = 0; i < (int)b->symbols->len; i++)
            bytes[b->page * CT_TIA_CODES + b->place + i] = code_of(l, *symbol_at(b, i));
    }
    for (int page = 0; page < pages; page++) {
        g_autofree char *label = g_strdup_printf("ct_stream_%d", page);
        int first = padded && page ? 0 : 1; // place 0 is never read, as it means "stopped"
        ct_tia_table(listing, label, bytes + (size_t)page * CT_TIA_CODES, first,
                     CT_TIA_CODES - (padded && page + 1 < pages ? 0 : room_in(l, page)));
    }
}

// Writes the code that reads from any page without a pointer. It tests the page's number from its lowest bit
// up. Each branch that is left open leads to the pages that have the bit set, and is taken up after those
// that have not.
static void list_page_tree(GString *out, int pages) {
    struct {
        int page, bit;
    } open[CT_TIA_MAX_PAGES] = {{0, 1}};
    g_string_append(out, "\n; ct_read_page: read a code of the stream, and go on at ct_fetched.\n"
                         "; In: X, the channel; Y, its place.   Out: A, the code.   Clobbers: nothing else.\n"
                         "ct_read_page:\n"
                         "        lda ct_pages,x          ; 4\n");
    for (int count = 1; count;) {
        count--;
        int page = open[count].page, bit = open[count].bit;
        if (page)
            g_string_append_printf(out, "ct_page_%d:\n", page);
        for (; page + bit < pages; bit *= 2) {
            g_string_append_printf(
                out, "        lsr                     ; 2\n        bcs ct_page_%-11d ; 2/3\n", page + bit);
            open[count].page = page + bit;
            open[count++].bit = 2 * bit;
        }
        g_autofree char *operand = g_strdup_printf("ct_stream_%d,y", page);
        g_string_append_printf(out, "        lda %-19s ; 4\n        jmp ct_fetched          ; 3\n", operand);
    }
}

static void find_starts(ct_tia_start *starts, const layout *l, const GArray *openings) {
    for (guint i = 0; i < openings->len; i++) {
        for (int channel = 0; channel < CT_TIA_CHANNELS; channel++) {
            int run = g_array_index(openings, ct_tia_opening, i).runs[channel];
            starts[i].pages[channel] = run == CT_TIA_STOP ? 0 : block_at(l, run)->page;
            starts[i].places[channel] = run == CT_TIA_STOP ? 0 : block_at(l, run)->place;
        }
    }
}

// Start 0 stops the music, so it needs no page.
void ct_tia_list_starts(ct_tia_listing *listing, const ct_tia_start *starts, int count) {
    uint8_t places[CT_TIA_CHANNELS][CT_TIA_CODES] = {{0}}, pages[CT_TIA_CODES] = {0};
    bool far = false;
    for (int i = 0; i < count; i++) {
        places[0][i] = starts[i].places[0];
        places[1][i] = starts[i].places[1];
        pages[i] = starts[i].pages[1] * CT_TIA_MAX_PAGES + starts[i].pages[0];
        far |= pages[i];
    }
    ct_tia_table(listing, "ct_firsts_0", places[0], 0, count);
    ct_tia_table(listing, "ct_firsts_1", places[1], 0, count);
    if (ct_tia_want(listing, "FAR_STARTS", far))
        ct_tia_table(listing, "ct_first_pages", pages, 1, count);
}

ct_tia_stream_fit ct_tia_make_stream(ct_tia_packing *packing, const ct_tia_runs *runs,
                                     const ct_tia_codes *codes, int depth, bool may_point) {
    packing->stream = ct_tia_new_listing();
    ct_tia_listing *listing = &packing->stream;
    g_autoptr(GArray) blocks = g_array_new(false, false, sizeof(block));
    g_autoptr(GArray) fills = g_array_new(false, true, sizeof(int));
    g_array_set_clear_func(blocks, clear_block);
    layout l = {blocks, fills, (int)runs->runs->len, .join = (int)codes->notes->len};
    for (int number = 0; number < (int)codes->texts->len; number++) {
        block b = {g_array_copy(codes->texts->pdata[number]), number >= l.runs, NONE, .page = NONE};
        g_array_append_vals(b.symbols, &(int){b.returns ? RETURN : ending_of(ct_tia_run_at(runs, number))},
                            1);
        g_array_append_val(blocks, b);
    }
    join_blocks(&l);
    place_blocks(&l);

    bool calls = ct_tia_want(listing, "CALLS", codes->texts->len > runs->runs->len);
    bool many_pages = ct_tia_want(listing, "MANY_PAGES", fills->len > 2);
    // After the notes' codes come the join's and the return's, each only if it is used.
    l.back = runs->branches ? l.join + 1 : l.join;
    l.stop = calls ? l.back + 1 : l.back;
    g_autofree uint8_t *places = l.places = g_malloc0(l.stop + blocks->len + 1);
    g_autofree uint8_t *pages = l.pages = g_malloc0(l.stop + blocks->len + 1);
    give_codes(&l);
    ct_tia_want(listing, "NESTED_CALLS", calls && depth > 1);
    ct_tia_define(listing, "CT_CONTROLS", l.back);
    if (runs->branches)
        ct_tia_define(listing, "CT_JOIN", l.join);
    ct_tia_want(listing, "CLEARS_PAGES", fills->len > 1);
    if (ct_tia_want(listing, "PAGES", fills->len > 1) && !many_pages)
        ct_tia_define(listing, "CT_SECOND_PAGE", l.second_page);
    find_starts(packing->starts, &l, runs->openings);
    ct_tia_table(listing, "ct_phrases", places, l.stop, l.end);
    if (many_pages)
        ct_tia_table(listing, "ct_phrase_pages", pages, l.stop, l.end);
    bool points = ct_tia_want(listing, "POINTER", many_pages && may_point);
    list_pages(listing, &l, points);
    if (many_pages && !points && fills->len <= CT_TIA_MAX_PAGES)
        list_page_tree(listing->tables, (int)fills->len);
    if (l.end >= CT_TIA_CODES)
        return CT_TIA_TOO_MANY_CODES;
    // The driver's stack of pages is one byte, which has room for only two numbers of four bits.
    return fills->len > CT_TIA_MAX_PAGES || (many_pages && depth > 1) ? CT_TIA_TOO_MANY_PAGES
                                                                      : CT_TIA_STREAM_FITS;
}
