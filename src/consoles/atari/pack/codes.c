// Gives each different note a code of one byte, which indexes the tables of lengths, envelopes and pitches.
//
// A note that keeps the last pitch is a *release*, and one that keeps the envelope too is a *hold*. The codes
// are sorted so that those come last, where the tables that they do not need have ended. When codes are
// short, or a length is rare, a note is written as a shorter one and a hold: one of 12 frames as one of 8,
// and a hold of 4. Notes with a cue come first, as they alone have an entry in the table of cues.
#include "consoles/atari/pack/music.h"

enum { LONGEST = 255 };

// What a note's code takes in the tables.
static int row_bytes(const ct_tia_note *note) {
    return 1 + (note->frame != CT_TIA_KEEP) + (note->pitch != CT_TIA_KEEP) + (note->cue != 0);
}

static int compare_notes(const void *a, const void *b) {
    const ct_tia_note *x = a, *y = b;
    if (row_bytes(x) != row_bytes(y))
        return row_bytes(y) - row_bytes(x);
    if (x->cue != y->cue)
        return x->cue - y->cue;
    if (x->frame != y->frame)
        return x->frame - y->frame;
    return x->pitch != y->pitch ? x->pitch - y->pitch : x->length - y->length;
}

static bool start_alike(const ct_tia_note *a, const ct_tia_note *b) {
    return a->frame == b->frame && a->pitch == b->pitch && a->cue == b->cue;
}

// Returns the different notes of all the runs, in the order of their codes.
static GArray *distinct_notes(const GPtrArray *runs) {
    GArray *all = g_array_new(false, false, sizeof(ct_tia_note));
    for (guint run = 0; run < runs->len; run++)
        g_array_append_vals(all, ((GArray *)runs->pdata[run])->data, ((GArray *)runs->pdata[run])->len);
    g_array_sort(all, compare_notes);
    guint kept = 0;
    for (guint i = 0; i < all->len; i++)
        if (!kept ||
            compare_notes(&g_array_index(all, ct_tia_note, kept - 1), &g_array_index(all, ct_tia_note, i)))
            g_array_index(all, ct_tia_note, kept++) = g_array_index(all, ct_tia_note, i);
    return g_array_set_size(all, kept);
}

static int code_of(const GArray *sorted, const ct_tia_note *note) {
    guint code = 0;
    return g_array_binary_search((GArray *)sorted, note, compare_notes, &code) ? (int)code : -1;
}

// Adds a note for its `first` frames, and holds for the rest. With `in_powers`, those are powers of two, so
// that eight codes serve every length.
static void add_held(GArray *out, ct_tia_note note, int first, bool in_powers) {
    int left = note.length - first;
    note.length = first;
    g_array_append_val(out, note);
    for (; left; left -= note.length) {
        note = (ct_tia_note){CT_TIA_KEEP, CT_TIA_KEEP, MIN(left, LONGEST), 0};
        note.length = in_powers ? 1 << g_bit_nth_msf(note.length, -1) : note.length;
        g_array_append_val(out, note);
    }
}

static GPtrArray *new_runs(guint count, guint item_bytes) {
    GPtrArray *runs = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    while (runs->len < count)
        g_ptr_array_add(runs, g_array_new(false, false, item_bytes));
    return runs;
}

// Splits the notes that are too long for a byte. With `apart`, a pitch becomes a note of no length before its
// own, and only where it changes or has a cue, which goes with it.
static GPtrArray *limit_lengths(const GPtrArray *runs, bool apart) {
    GPtrArray *out = new_runs(runs->len, sizeof(ct_tia_note));
    for (guint run = 0; run < runs->len; run++) {
        const GArray *notes = runs->pdata[run];
        for (int i = 0, pitch = CT_TIA_KEEP; i < (int)notes->len; i++) {
            ct_tia_note note = g_array_index(notes, ct_tia_note, i);
            if (apart && note.pitch != CT_TIA_KEEP && (note.pitch != pitch || note.cue)) {
                pitch = note.pitch;
                g_array_append_vals(out->pdata[run], &(ct_tia_note){0, pitch, 0, note.cue}, 1);
            }
            if (apart)
                note = (ct_tia_note){note.frame, CT_TIA_KEEP, note.length, 0};
            add_held(out->pdata[run], note, MIN(note.length, LONGEST), false);
        }
    }
    return out;
}

// These two return, by code, the length of the note that stands for it before the holds. Here that is the
// shortest with its envelope and pitch.
static int *choose_shortest(const GArray *sorted) {
    int *firsts = g_new0(int, sorted->len + 1);
    for (guint code = 0; code < sorted->len; code++) {
        const ct_tia_note *note = &g_array_index(sorted, ct_tia_note, code);
        firsts[code] =
            code && row_bytes(note) > 1 && start_alike(note, note - 1) ? firsts[code - 1] : note->length;
    }
    return firsts;
}

// Here a note gives way to a shorter one only if its row in the tables costs more than a hold at each place
// that it is written. A new length of hold costs a byte of table too.
static int *choose_thrifty(const ct_tia_codes *whole) {
    int count = (int)whole->notes->len, *firsts = g_new0(int, count + 1);
    g_autofree int *uses = g_new0(int, count + 1);
    for (guint text = 0; text < whole->texts->len; text++) {
        const GArray *codes = whole->texts->pdata[text];
        for (guint i = 0; i < codes->len; i++)
            if (g_array_index(codes, int, i) >= 0) // else it is a call
                uses[g_array_index(codes, int, i)]++;
    }
    bool has_hold[LONGEST + 1] = {false};
    for (int code = 0; code < count; code++) {
        const ct_tia_note *note = ct_tia_code_note(whole, code);
        int best = row_bytes(note) + 1;
        firsts[code] = note->length;
        for (int other = code - 1; other >= 0 && start_alike(ct_tia_code_note(whole, other), note); other--) {
            int length = ct_tia_code_note(whole, other)->length;
            int bytes = uses[code] + (has_hold[note->length - length] ? 0 : 1);
            if (firsts[other] == length && bytes < best && row_bytes(note) > 1) {
                best = bytes;
                firsts[code] = length;
            }
        }
        has_hold[note->length - firsts[code]] = true;
    }
    return firsts;
}

static GPtrArray *add_holds(const GPtrArray *runs, ct_tia_coding coding, const ct_tia_codes *whole) {
    g_autoptr(GArray) sorted = distinct_notes(runs);
    g_autofree int *firsts = coding == CT_TIA_RARE_HELD ? choose_thrifty(whole) : choose_shortest(sorted);
    GPtrArray *out = new_runs(runs->len, sizeof(ct_tia_note));
    for (guint run = 0; run < runs->len; run++) {
        const GArray *notes = runs->pdata[run];
        for (guint i = 0; i < notes->len; i++) {
            const ct_tia_note *note = &g_array_index(notes, ct_tia_note, i);
            add_held(out->pdata[run], *note, firsts[code_of(sorted, note)], coding == CT_TIA_PITCHES_APART);
        }
    }
    return out;
}

void ct_tia_codes_init(ct_tia_codes *codes, const ct_tia_envelopes *envelopes, ct_tia_coding coding,
                       const ct_tia_codes *whole) {
    g_autoptr(GPtrArray) plain = limit_lengths(envelopes->notes, coding == CT_TIA_PITCHES_APART);
    g_autoptr(GPtrArray) runs =
        coding == CT_TIA_WHOLE_NOTES ? g_ptr_array_ref(plain) : add_holds(plain, coding, whole);
    *codes = (ct_tia_codes){distinct_notes(runs), new_runs(runs->len, sizeof(int))};
    for (guint run = 0; run < runs->len; run++) {
        const GArray *notes = runs->pdata[run];
        for (guint i = 0; i < notes->len; i++)
            g_array_append_vals(codes->texts->pdata[run],
                                &(int){code_of(codes->notes, &g_array_index(notes, ct_tia_note, i))}, 1);
    }
}

void ct_tia_codes_clear(ct_tia_codes *codes) {
    g_clear_pointer(&codes->notes, g_array_unref);
    g_clear_pointer(&codes->texts, g_ptr_array_unref);
}

void ct_tia_list_notes(ct_tia_listing *listing, const GArray *notes, int first_frame) {
    int count = (int)notes->len, plain = 0, releases = 0, holds = 0; // the first code of each
    g_autofree uint8_t *frames = g_malloc(count + 1), *pitches = g_malloc(count + 1),
                       *lengths = g_malloc(count + 1), *cues = g_malloc(count + 1);
    bool instants = false;
    for (int code = 0; code < count; code++) {
        const ct_tia_note *note = &g_array_index(notes, ct_tia_note, code);
        frames[code] = first_frame + note->frame;
        pitches[code] = note->pitch;
        lengths[code] = note->length;
        cues[code] = note->cue;
        plain += note->cue != 0;
        releases += note->pitch != CT_TIA_KEEP;
        holds += note->frame != CT_TIA_KEEP;
        instants |= !note->length;
    }
    ct_tia_table(listing, "ct_note_lengths", lengths, 0, count);
    ct_tia_table(listing, "ct_note_frames", frames, 0, holds);
    ct_tia_table(listing, "ct_note_pitches", pitches, 0, releases);
    if (ct_tia_want(listing, "CUED_NOTES", plain)) {
        ct_tia_define(listing, "CT_PLAIN_NOTES", plain);
        ct_tia_table(listing, "ct_note_cues", cues, 0, plain);
    }
    ct_tia_want(listing, "INSTANTS", instants);
    if (ct_tia_want(listing, "RELEASES", releases < holds))
        ct_tia_define(listing, "CT_RELEASES", releases);
    if (ct_tia_want(listing, "HOLDS", holds < count))
        ct_tia_define(listing, "CT_HOLDS", holds);
}
