// Cuts the runs into *pieces*, each of which one envelope can play, and finds each piece a place in the pool.
//
// The pool has an entry for each frame: a tone, a volume, and a bend that is added to the note's pitch. A
// note may start at any entry. The largest pieces go in first, so that a shorter note finds itself at the
// start of a longer one's envelope, and a release or a slide in the middle of one. Only a piece that is found
// nowhere adds entries.
#include "consoles/atari/pack/music.h"

// ---- Pieces ----

enum { LONGEST_LOOP = 16, LONGEST_ENVELOPE = 100 };

typedef struct {
    const ct_tia_sound *sounds;
    int frames;
    int stored, period; // its first `stored` frames say it all, if the last `period` of them repeat
    bool is_note;       // and not a change within one
    int cue;            // in its first frame, or 0
} run_piece;

// The entries that a piece takes in the pool. A loop takes one for its jump.
static int piece_size(const run_piece *piece) {
    return piece->period ? piece->stored + 1 : piece->stored;
}

// How far ahead a piece's loop is looked for.
enum { WINDOW = 4 * LONGEST_ENVELOPE };

// Finds the fewest entries for the piece's frames.
static void fold(run_piece *piece, int longest_period) {
    piece->stored = piece->frames;
    piece->period = 0;
    for (int period = 1; period <= MIN(longest_period, piece->frames - 1); period++) {
        int stored = piece->frames;
        while (stored > period && piece->sounds[stored - 1] == piece->sounds[stored - 1 - period])
            stored--;
        if (stored + 1 < piece_size(piece)) {
            piece->stored = stored;
            piece->period = period;
        }
    }
}

// The end of the first long hold before the piece's loop, or else of the piece.
static int end_of_hold(const run_piece *piece, int hold) {
    for (int from = 0, to = 0; from < piece->stored - piece->period; from = to) {
        while (to < piece->frames && piece->sounds[to] == piece->sounds[from])
            to++;
        if (to - from >= hold)
            return to;
    }
    return piece->frames;
}

// Takes as many of the frames as one envelope can play. A loop that is too long for an envelope becomes a
// piece for each round.
static run_piece take_piece(const ct_tia_sound *sounds, int frames, int hold) {
    run_piece piece = {sounds, MIN(frames, WINDOW), 0, 0, false, 0};
    fold(&piece, LONGEST_LOOP);
    piece.frames = end_of_hold(&piece, hold);
    fold(&piece, LONGEST_LOOP);
    if (!piece.period || piece.stored > LONGEST_ENVELOPE) {
        fold(&piece, LONGEST_ENVELOPE);
        bool goes_round = piece.period && piece.frames - piece.stored >= LONGEST_LOOP;
        piece.frames = MIN(goes_round ? piece.stored : piece.frames, LONGEST_ENVELOPE);
        fold(&piece, LONGEST_LOOP);
    }
    while (piece.period && piece.frames < frames &&
           sounds[piece.frames] == sounds[piece.frames - piece.period])
        piece.frames++;
    return piece;
}

// A cue starts a piece, and a mark in the midst of silence does not. The driver reads ahead, and so stops as
// a run's last note starts, which has to be its silence.
static bool starts_piece(const ct_tia_run *run, const ct_tia_sound *sounds, int frame, ct_mark least) {
    ct_mark mark = ct_tia_lane_cell(&run->lane, run->from + frame)->mark;
    return ct_tia_lane_cue(&run->lane, run->from + frame) ||
           (run->next == CT_TIA_STOP && run->from + frame + 1 == run->to) ||
           (mark >= least && (sounds[frame] || sounds[frame - 1] || mark == CT_MARK_NOTE));
}

// Appends to `pieces`, which point into the sounds that are returned. The caller frees those.
static ct_tia_sound *cut_run(GArray *pieces, const ct_tia_runs *runs, int number,
                             ct_tia_envelope_style style) {
    const ct_tia_run *run = ct_tia_run_at(runs, number);
    int frames = run->to - run->from;
    ct_tia_sound *sounds = g_new(ct_tia_sound, frames + 1);
    for (int frame = 0; frame < frames; frame++) {
        ct_tia_sound sound = ct_tia_lane_sound(&run->lane, run->from + frame);
        // The pool needs one unused tone to mark its jumps. These two sound the same, so one can give way.
        bool gives_way = runs->uses_all_tones && ct_tia_tone(sound) == CT_TIA_FLAT_TOO;
        sounds[frame] =
            gives_way ? ct_tia_sound_of(CT_TIA_FLAT, ct_tia_pitch(sound), ct_tia_volume(sound)) : sound;
    }
    for (int from = 0, to = 1; from < frames;) {
        for (to = MAX(to, from + 1); to < frames && !starts_piece(run, sounds, to, style.mark);)
            to++;
        run_piece piece = take_piece(sounds + from, to - from, style.hold);
        piece.is_note = !from || ct_tia_lane_cell(&run->lane, run->from + from)->mark == CT_MARK_NOTE;
        piece.cue = ct_tia_lane_cue(&run->lane, run->from + from);
        g_array_append_val(pieces, piece);
        from += piece.frames;
    }
    return sounds;
}

// ---- The pool ----

enum { PAGE = 256, MAX_PAGES = 8, MAX_ENTRIES = 8192, OPEN = -1, TONE_SHIFT = 4, NO_MATCH = CT_TIA_KEEP - 1 };

enum { SILENCE = 1 << TONE_SHIFT }; // any tone but 0, which marks a jump

// Two loops that agree for this long agree for ever.
enum { PROOF_FRAMES = 2 * LONGEST_ENVELOPE + 2 * LONGEST_LOOP };

typedef struct {
    ct_tia_sound sound; // its pitch is added to the note's
    int next;           // OPEN where nothing has been heard to follow
    int address;
} entry;

typedef struct {
    int first, count, period; // in entries
    int bent;                 // its entries up to the last one that has a pitch
} envelope;

typedef struct {
    GArray *entries, *envelopes;
    bool may_flip, flips, is_wide;
    int size; // in entries, with those of the jumps
} pool;

static entry *entry_at(const pool *p, int number) {
    return &g_array_index(p->entries, entry, number);
}

// Returns the pitch with which the pool plays the piece from this entry on, CT_TIA_KEEP if any will do, or
// NO_MATCH. The bits above the pitch flip the tone's three highest.
static int match(const pool *p, int at, const run_piece *piece) {
    int pitch = CT_TIA_KEEP;
    for (int frame = 0; frame < MIN(piece->frames, PROOF_FRAMES); frame++, at = entry_at(p, at)->next) {
        ct_tia_sound wanted = piece->sounds[frame];
        if (at == OPEN || ct_tia_volume(entry_at(p, at)->sound) != ct_tia_volume(wanted))
            return NO_MATCH;
        if (!wanted)
            continue;
        ct_tia_sound stored = entry_at(p, at)->sound;
        int flip = ct_tia_tone(wanted) ^ ct_tia_tone(stored);
        int own = flip << TONE_SHIFT | ((ct_tia_pitch(wanted) - ct_tia_pitch(stored)) & (CT_TIA_PITCHES - 1));
        bool tone_suits = p->may_flip ? flip % 2 == 0 : flip == 0;
        if (!tone_suits || (pitch != CT_TIA_KEEP && own != pitch))
            return NO_MATCH;
        pitch = own;
    }
    return pitch;
}

// Pitches count from the last one, so that a bend at the start leaves the rest without any.
static void add_envelope(pool *p, const run_piece *piece) {
    envelope e = {(int)p->entries->len, piece->stored, piece->period, 0};
    int base = 0;
    for (int frame = 0; frame < e.count; frame++)
        base = piece->sounds[frame] ? ct_tia_pitch(piece->sounds[frame]) : base;
    for (int frame = 0; frame < e.count; frame++) {
        ct_tia_sound sound = piece->sounds[frame];
        int bend = sound ? (ct_tia_pitch(sound) - base) & (CT_TIA_PITCHES - 1) : 0;
        int after_last = e.period ? e.first + e.count - e.period : OPEN;
        entry stored = {ct_tia_sound_of(ct_tia_tone(sound), bend, ct_tia_volume(sound)),
                        frame + 1 < e.count ? e.first + frame + 1 : after_last, 0};
        g_array_append_val(p->entries, stored);
        e.bent = bend ? frame + 1 : e.bent;
    }
    g_array_append_val(p->envelopes, e);
    p->size += piece_size(piece);
}

// Adds the piece's envelope if the pool does not have it. The note's `frame` is still an entry's number.
static ct_tia_note find_note(pool *p, const run_piece *piece) {
    for (int at = 0;; at++) {
        if (at == (int)p->entries->len)
            add_envelope(p, piece);
        int pitch = match(p, at, piece);
        p->flips |= pitch >= CT_TIA_PITCHES;
        if (pitch != NO_MATCH)
            return (ct_tia_note){at, pitch, piece->frames, 0};
    }
}

static int largest_first(const void *a, const void *b) {
    const run_piece *x = *(const run_piece *const *)a, *y = *(const run_piece *const *)b;
    if (piece_size(x) != piece_size(y))
        return piece_size(y) - piece_size(x);
    return x->frames != y->frames ? y->frames - x->frames
                                  : memcmp(x->sounds, y->sounds, x->frames * sizeof *x->sounds);
}

// Sets a note for each piece. Returns false if the pool grows far too large.
static bool fill_pool(pool *p, ct_tia_note *notes, const GArray *pieces) {
    g_autoptr(GPtrArray) order = g_ptr_array_sized_new(pieces->len);
    for (guint i = 0; i < pieces->len; i++)
        g_ptr_array_add(order, &g_array_index(pieces, run_piece, i));
    g_ptr_array_sort(order, largest_first);
    ct_tia_note note = {0};
    for (guint i = 0; i < order->len && p->entries->len <= MAX_ENTRIES; i++) {
        if (!i || largest_first(&order->pdata[i - 1], &order->pdata[i]))
            note = find_note(p, order->pdata[i]);
        notes[(run_piece *)order->pdata[i] - &g_array_index(pieces, run_piece, 0)] = note;
    }
    return p->entries->len <= MAX_ENTRIES;
}

// The table of bends only reaches up to the last entry that has one. So envelopes with bends go first, and
// the last of those is the one that ends in the most entries without.
static int bent_first(const void *a, const void *b) {
    const envelope *x = a, *y = b;
    return (x->bent ? x->count - x->bent : PAGE) - (y->bent ? y->count - y->bent : PAGE);
}

static int larger_envelope_first(const void *a, const void *b) {
    return ((const envelope *)b)->count - ((const envelope *)a)->count;
}

// Returns the bytes up to the last that is used. No envelope crosses a page.
static int give_addresses(pool *p, int stride) {
    int fills[2 * MAX_ENTRIES / LONGEST_ENVELOPE] = {0}, end = 0;
    g_array_sort(p->envelopes, stride == 1 ? bent_first : larger_envelope_first);
    for (guint i = 0; i < p->envelopes->len; i++) {
        const envelope *e = &g_array_index(p->envelopes, envelope, i);
        int bytes = (e->period ? e->count + 1 : e->count) * stride, page = 0;
        while (fills[page] + bytes > PAGE)
            page++;
        for (int k = 0; k < e->count; k++)
            entry_at(p, e->first + k)->address = page * PAGE + fills[page] + k * stride;
        fills[page] += bytes;
        end = MAX(end, page * PAGE + fills[page]);
    }
    return end;
}

// The lowest tone that is never played. XORing all the others with it leaves tone 0 free to mark jumps.
static int find_spare_tone(const pool *p) {
    int used = 0;
    for (int i = 0; i < (int)p->entries->len; i++)
        if (entry_at(p, i)->sound)
            used |= 1 << ct_tia_tone(entry_at(p, i)->sound);
    return g_bit_nth_lsf(~used, -1);
}

// A wide pool has each frame's bend after it, and a narrow one has the bends in a table of their own.
static ct_tia_pool encode_pool(pool *p) {
    int stride = p->is_wide ? 2 : 1, end = give_addresses(p, stride), key = find_spare_tone(p), bent = 0;
    g_autofree uint8_t *frames = g_malloc0(end + 1), *own_bends = g_malloc0(end + 1);
    uint8_t *bends = p->is_wide ? frames + 1 : own_bends;
    for (guint i = 0; i < p->envelopes->len; i++) {
        const envelope *e = &g_array_index(p->envelopes, envelope, i);
        const entry *first = entry_at(p, e->first);
        for (const entry *at = first; at < first + e->count; at++) {
            frames[at->address] =
                at->sound ? (ct_tia_tone(at->sound) ^ key) << TONE_SHIFT | ct_tia_volume(at->sound) : SILENCE;
            bends[at->address] = ct_tia_pitch(at->sound);
        }
        if (e->period)
            frames[first->address + e->count * stride] = e->period - 1;
        bent = e->bent ? first->address + e->bent : bent;
    }
    return (ct_tia_pool){g_bytes_new(frames, end), g_bytes_new(bends, p->is_wide ? 0 : bent), key, p->flips,
                         p->is_wide};
}

void ct_tia_pool_clear(ct_tia_pool *pool) {
    g_clear_pointer(&pool->frames, g_bytes_unref);
    g_clear_pointer(&pool->bends, g_bytes_unref);
}

// Lists up to a page of the bytes, from `from` on, as the entries from `first` on.
static void list_page(ct_tia_listing *listing, const char *label, GBytes *bytes, int from, int first) {
    uint8_t entries[PAGE];
    int count = MIN((int)g_bytes_get_size(bytes) - from, PAGE);
    if (count)
        memcpy(entries + first, (const uint8_t *)g_bytes_get_data(bytes, NULL) + from, count);
    ct_tia_table(listing, label, entries, first, first + count);
}

void ct_tia_list_pool(ct_tia_listing *listing, const ct_tia_pool *pool, int first) {
    int bytes = (int)g_bytes_get_size(pool->frames), bent = (int)g_bytes_get_size(pool->bends);
    for (int page = 0; !page || page * PAGE < bytes; page++) {
        g_autofree char *label = g_strdup_printf("ct_frames_%d", page);
        list_page(listing, label, pool->frames, page * PAGE, first);
    }
    if (ct_tia_want(listing, "BENDS", bent)) {
        ct_tia_define(listing, "CT_BENT_FRAMES", first + bent);
        list_page(listing, "ct_bends", pool->bends, 0, first);
    }
    if (ct_tia_want(listing, "TONE_KEY", pool->key))
        ct_tia_define(listing, "CT_TONE_KEY", pool->key << TONE_SHIFT);
    ct_tia_want(listing, "FLIPS", pool->flips);
    ct_tia_want(listing, "WIDE", pool->is_wide);
    ct_tia_want(listing, "POINTER", pool->is_wide);
    ct_tia_want(listing, "WRITE_NEEDS_FRAME", pool->is_wide || bent || pool->flips);
}

// A change within a note keeps the note's pitch if it can, so that one code serves it at every pitch.
static GArray *make_notes(const pool *p, const GArray *pieces, const ct_tia_note *found, int from, int to) {
    GArray *notes = g_array_sized_new(false, false, sizeof(ct_tia_note), to - from);
    for (int i = from, pitch = CT_TIA_KEEP; i < to; i++) {
        const run_piece *piece = &g_array_index(pieces, run_piece, i);
        ct_tia_note note = {entry_at(p, found[i].frame)->address, found[i].pitch, found[i].length,
                            piece->cue};
        if (note.cue && note.pitch == CT_TIA_KEEP)
            note.pitch = 0;
        int page = note.frame / PAGE;
        // A wide pool's page is in the pitch, so a note in another page cannot keep the last one.
        bool keeps_page = note.pitch == CT_TIA_KEEP && pitch != CT_TIA_KEEP && pitch / CT_TIA_PITCHES == page;
        if (p->is_wide && !keeps_page)
            note.pitch = page * CT_TIA_PITCHES + MAX(note.pitch, 0);
        if (!piece->is_note && !note.cue && note.pitch == pitch)
            note.pitch = CT_TIA_KEEP;
        pitch = note.pitch == CT_TIA_KEEP ? pitch : note.pitch;
        g_array_append_val(notes, note);
    }
    return notes;
}

bool ct_tia_envelopes_init(ct_tia_envelopes *envelopes, const ct_tia_runs *runs,
                           ct_tia_envelope_style style) {
    *envelopes = (ct_tia_envelopes){.notes = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(run_piece));
    g_autoptr(GPtrArray) sounds = g_ptr_array_new_with_free_func(g_free);
    g_autofree int *starts = g_new0(int, runs->runs->len + 1);
    for (int run = 0; run < (int)runs->runs->len; run++) {
        g_ptr_array_add(sounds, cut_run(pieces, runs, run, style));
        starts[run + 1] = (int)pieces->len;
    }
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(entry));
    g_autoptr(GArray) stored = g_array_new(false, false, sizeof(envelope));
    g_autofree ct_tia_note *found = g_new(ct_tia_note, pieces->len + 1);
    pool p = {entries, stored, .may_flip = style.flips};
    bool fits = fill_pool(&p, found, pieces);
    p.is_wide = p.size > CT_TIA_NARROW_BYTES;
    envelopes->bytes = 2 * p.size;
    if (!fits)
        return false;
    envelopes->pool = encode_pool(&p);
    envelopes->bytes =
        (int)(g_bytes_get_size(envelopes->pool.frames) + g_bytes_get_size(envelopes->pool.bends));
    // A wide pool's page takes the bits that would flip the tone.
    if (envelopes->bytes > MAX_PAGES * PAGE || (p.is_wide && p.flips))
        return false;
    for (guint run = 0; run < runs->runs->len; run++)
        g_ptr_array_add(envelopes->notes, make_notes(&p, pieces, found, starts[run], starts[run + 1]));
    return true;
}

void ct_tia_envelopes_clear(ct_tia_envelopes *envelopes) {
    g_clear_pointer(&envelopes->notes, g_ptr_array_unref);
    ct_tia_pool_clear(&envelopes->pool);
}
