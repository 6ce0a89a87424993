// Every note starts a piece. Within a note, a cut costs bytes of stream each time the note is written out,
// and may save an envelope. Equal notes are decided together, so that repeated phrases stay equal.
// Each is taken out of the trie in turn and put back in the way that now costs least.
#include "pack/cut.h"

enum { PASSES = 3, MAX_CUTS = 20 };

// A table entry, or the longer token of an envelope without one.
static const float NEW_ENVELOPE_BYTES = 2;
// A note inside a repeated phrase costs no bytes, but still a few cycles.
static const float REPEAT_WEIGHT = 0.03F;

// One distinct stretch, and where it is cut.
typedef struct {
    ct_stretch stretch;
    float weight;
    GArray *pieces; // starts are from the stretch's own
} shape;

typedef struct {
    int lane; // counted through all parts
    int start;
    shape *shape;
    float weight;
} occurrence;

typedef struct {
    ct_aspect aspect;
    const ct_cut_options *options;
    ct_speller speller;
    ct_trie *trie;
    GHashTable *shapes_by_content;
    GPtrArray *shapes;
    GArray *occurrences;
} cutter;

static void free_shape(void *pointer) {
    shape *s = pointer;
    g_array_unref(s->pieces);
    g_free(s);
}

static GBytes *content_key(ct_aspect aspect, ct_stretch stretch) {
    uint64_t key[CT_MAX_DURATION + 1];
    for (int frame = 0; frame < stretch.frames; frame++) {
        const ct_step *step = &stretch.steps[frame];
        uint32_t value =
            aspect == CT_LEVELS ? step->timbre << 8 | step->volume : step->note << 16 | step->pitch;
        key[frame] = value << 8 | step->flags << 2 | (frame && ct_is_tied(stretch.ties, frame)) << 1 |
                     (frame && step->mark);
        if (frame && aspect == CT_PITCHES)
            key[frame] = ct_symbol_with_actions(key[frame], step);
    }
    key[stretch.frames] = aspect == CT_LEVELS
                              ? stretch.has_timbres
                              : (stretch.follows ? stretch.steps[-1].pitch + 1 : 0) << 2 | stretch.kind;
    return g_bytes_new(key, (stretch.frames + 1) * sizeof *key);
}

static void add_occurrence(cutter *c, int lane, int start, ct_stretch stretch, float weight) {
    g_autoptr(GBytes) key = content_key(c->aspect, stretch);
    shape *found = g_hash_table_lookup(c->shapes_by_content, key);
    if (!found) {
        found = g_new(shape, 1);
        *found = (shape){stretch, 0, g_array_new(false, false, sizeof(ct_piece))};
        g_ptr_array_add(c->shapes, found);
        g_hash_table_insert(c->shapes_by_content, g_bytes_ref(key), found);
    }
    found->weight += weight;
    g_array_append_vals(c->occurrences, &(occurrence){lane, start, found, weight}, 1);
}

static int envelope_bytes(const cutter *c, const ct_spelling *spelling, int frames) {
    ct_envelope envelope;
    ct_envelope_read(&envelope, spelling->symbols, frames);
    ct_envelope_fold(&envelope, c->speller.format, c->options->loop_frames);
    return envelope.bytes;
}

// What the pool grows by if it must hold this spelling too.
static float pool_price(const cutter *c, const ct_spelling *spelling) {
    int node = ct_trie_follow(c->trie, spelling), depth = ct_trie_at(c->trie, node)->depth;
    if (depth == spelling->frames)
        return 0;
    float bytes = (float)envelope_bytes(c, spelling, spelling->frames);
    if (node && ct_trie_is_leaf(c->trie, node))
        return bytes - (float)envelope_bytes(c, spelling, depth);
    return bytes + NEW_ENVELOPE_BYTES;
}

typedef struct {
    float price;
    int from;  // the cut before this piece
    int style; // -1 for silence
} choice;

static choice price_piece(const cutter *c, const shape *s, int from, int to) {
    ct_stretch stretch = ct_substretch(s->stretch, from, to);
    if (ct_stretch_is_silent(stretch))
        return (choice){.price = s->weight * c->options->rest_price, .style = -1};
    choice best = {.price = G_MAXFLOAT};
    ct_reading reading;
    for (int style = 0; style < ct_spelling_styles(c->aspect) && best.price > 0; style++) {
        if (!ct_spell(&c->speller, c->aspect, stretch, style, &reading))
            continue;
        float price = pool_price(c, &reading.spelling);
        if (stretch.has_timbres && !reading.own_timbre)
            price += s->weight * c->options->timbre_price;
        if (price < best.price)
            best = (choice){.price = price, .style = style};
    }
    best.price += s->weight * c->options->piece_price[c->aspect];
    return best;
}

static int pitch_delta(const ct_step *step) {
    return step->pitch - step[-1].pitch;
}

static bool is_worth_trying(ct_aspect aspect, ct_stretch stretch, int frame) {
    const ct_step *step = &stretch.steps[frame];
    if (aspect == CT_LEVELS) {
        bool changes = step->volume != step[-1].volume || step->timbre != step[-1].timbre;
        return changes && (step->mark || (step->flags ^ step[-1].flags) & CT_STEP_SILENT);
    }
    if (step->flags || step[-1].flags)
        return false;
    bool ends_slide = frame >= 2 && pitch_delta(step - 1) && pitch_delta(step) != pitch_delta(step - 1) &&
                      (frame == 2 || pitch_delta(step - 1) == pitch_delta(step - 2)) &&
                      (frame + 1 == stretch.frames || !pitch_delta(step + 1));
    return step->mark || ends_slide;
}

// Fills `cuts` with the frames where a piece may start, then the stretch's end. Returns the end's index.
static int list_cuts(ct_aspect aspect, ct_stretch stretch, int cuts[MAX_CUTS + 1]) {
    int count = 1;
    cuts[0] = 0;
    for (int frame = 1; frame < stretch.frames; frame++)
        if (!ct_is_tied(stretch.ties, frame) && is_worth_trying(aspect, stretch, frame))
            cuts[count < MAX_CUTS ? count++ : count - 1] = frame;
    cuts[count] = stretch.frames;
    return count;
}

static void add_piece(const cutter *c, shape *s, int from, int to, int style) {
    ct_piece piece = {.start = from};
    ct_reading reading;
    if (style >= 0) {
        ct_spell(&c->speller, c->aspect, ct_substretch(s->stretch, from, to), style, &reading);
        piece = (ct_piece){from, ct_trie_add(c->trie, &reading.spelling), reading.note, reading.own_timbre};
    }
    g_array_prepend_val(s->pieces, piece);
}

static void recut(const cutter *c, shape *s, bool whole) {
    for (guint i = 0; i < s->pieces->len; i++)
        if (g_array_index(s->pieces, ct_piece, i).node)
            ct_trie_remove(c->trie, g_array_index(s->pieces, ct_piece, i).node);
    g_array_set_size(s->pieces, 0);

    int cuts[MAX_CUTS + 1] = {0, s->stretch.frames};
    int end = whole ? 1 : list_cuts(c->aspect, s->stretch, cuts);
    choice best[MAX_CUTS + 1] = {{0}};
    for (int to = 1; to <= end; to++) {
        for (int from = 0; from < to; from++) {
            if (from && best[from].price >= best[to].price)
                continue;
            choice last = price_piece(c, s, cuts[from], cuts[to]);
            if (!from || best[from].price + last.price < best[to].price)
                best[to] = (choice){best[from].price + last.price, from, last.style};
        }
    }
    for (int to = end; to > 0; to = best[to].from)
        add_piece(c, s, cuts[best[to].from], cuts[to], best[to].style);
}

static int longest_first(const void *a, const void *b) {
    return (*(const shape *const *)b)->stretch.frames - (*(const shape *const *)a)->stretch.frames;
}

// Decides all the shapes, and lists the pieces of every lane.
static GPtrArray *settle(cutter *c, int lanes) {
    g_ptr_array_sort(c->shapes, longest_first);
    for (int pass = 0; pass < PASSES; pass++)
        for (guint i = 0; i < c->shapes->len; i++)
            recut(c, g_ptr_array_index(c->shapes, i), pass == 0);
    GPtrArray *pieces = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (int lane = 0; lane < lanes; lane++)
        g_ptr_array_add(pieces, g_array_new(false, false, sizeof(ct_piece)));
    for (guint i = 0; i < c->occurrences->len; i++) {
        const occurrence *at = &g_array_index(c->occurrences, occurrence, i);
        for (guint k = 0; k < at->shape->pieces->len; k++) {
            ct_piece piece = g_array_index(at->shape->pieces, ct_piece, k);
            piece.start += at->start;
            g_array_append_val(g_ptr_array_index(pieces, at->lane), piece);
        }
    }
    return pieces;
}

static int note_end(const ct_part *part, int lane, int start, int note_mark) {
    const ct_step *steps = part->steps[lane];
    int end = start + 1;
    while (end < part->frames && end - start < CT_LOOK_AHEAD_FRAMES && end != part->loop_start &&
           ((steps[end].mark < note_mark && !steps[end].action_count) || ct_is_tied(part->ties[lane], end)))
        end++;
    return start + ct_first_piece_frames(end - start);
}

static ct_stretch lane_stretch(const ct_pack_input *input, int lane, int from, int to) {
    const ct_part *part = &input->parts[lane / input->lanes];
    ct_stretch whole = {
        part->steps[lane % input->lanes], part->frames, input->kinds[lane % input->lanes], false, false,
        part->ties[lane % input->lanes]};
    ct_stretch stretch = ct_substretch(whole, from, to);
    // After an action, the driver's own idea of the pitch may not be the last frame's.
    stretch.follows &= from != part->loop_start && !stretch.steps->action_count;
    return stretch;
}

static uint32_t sound_hash(ct_stretch stretch) {
    uint32_t hash = 0;
    for (const ct_step *step = stretch.steps; step < stretch.steps + stretch.frames; step++)
        hash = hash * 0x01000193U + ((uint32_t)step->pitch << 16 | step->timbre << 8 | step->volume) + 1;
    return hash;
}

// A note counts as repeated if it has already come after the same two notes.
static void add_notes(cutter *c, const ct_pack_input *input, int lane, GHashTable *heard) {
    const ct_part *part = &input->parts[lane / input->lanes];
    const ct_step *steps = part->steps[lane % input->lanes];
    bool has_timbres = !ct_has_one_timbre(part, steps, steps->timbre);
    uint32_t before[2] = {0};
    for (int start = 0, end = 0; start < part->frames; start = end) {
        end = note_end(part, lane % input->lanes, start, c->options->note_marks[lane % input->lanes]);
        ct_stretch stretch = lane_stretch(input, lane, start, end);
        stretch.has_timbres = has_timbres;
        uint32_t hash = sound_hash(stretch), context = (before[0] * 31 + before[1]) * 31 + hash;
        add_occurrence(c, lane, start, stretch,
                       g_hash_table_add(heard, GUINT_TO_POINTER(context)) ? 1 : REPEAT_WEIGHT);
        before[0] = before[1];
        before[1] = hash;
    }
}

// A driver stops a pitch envelope when its level ends in silence, so the next level piece restarts both.
static void add_pitch_stretches(cutter *c, const ct_pack_input *input, const occurrence *note) {
    const GArray *levels = note->shape->pieces;
    int from = 0;
    for (guint i = 1; i <= levels->len; i++) {
        int to = i < levels->len ? g_array_index(levels, ct_piece, i).start : note->shape->stretch.frames;
        if (i < levels->len && !(note->shape->stretch.steps[to - 1].flags & CT_STEP_SILENT))
            continue;
        ct_stretch stretch = lane_stretch(input, note->lane, note->start + from, note->start + to);
        add_occurrence(c, note->lane, note->start + from, stretch, note->weight);
        from = to;
    }
}

static cutter start_cutter(ct_cutting *cutting, ct_aspect aspect, ct_speller speller,
                           const ct_cut_options *options) {
    ct_trie_init(&cutting->tries[aspect]);
    return (cutter){aspect,
                    options,
                    speller,
                    &cutting->tries[aspect],
                    g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
                    g_ptr_array_new_with_free_func(free_shape),
                    g_array_new(false, false, sizeof(occurrence))};
}

static void clear_cutter(cutter *c) {
    g_hash_table_unref(c->shapes_by_content);
    g_ptr_array_unref(c->shapes);
    g_array_unref(c->occurrences);
}

static bool has_tied_actions(const ct_pack_input *input) {
    for (const ct_part *part = input->parts; part < input->parts + input->part_count; part++)
        for (int lane = 0; lane < input->lanes; lane++)
            for (int frame = 0; part->ties[lane] && frame < part->frames; frame++)
                if (part->ties[lane][frame] && part->steps[lane][frame].action_count)
                    return true;
    return false;
}

void ct_cut(ct_cutting *cutting, const ct_pack_input *input, const ct_format *format,
            const ct_cut_options *options) {
    int lanes = input->part_count * input->lanes;
    ct_speller speller = {format, input->scale, has_tied_actions(input)};
    cutter levels = start_cutter(cutting, CT_LEVELS, speller, options);
    g_autoptr(GHashTable) heard = g_hash_table_new(NULL, NULL);
    for (int lane = 0; lane < lanes; lane++)
        if (input->kinds[lane % input->lanes] != CT_EVENTS &&
            input->parts[lane / input->lanes].steps[lane % input->lanes])
            add_notes(&levels, input, lane, heard);
    cutting->pieces[CT_LEVELS] = settle(&levels, lanes);

    cutter pitches = start_cutter(cutting, CT_PITCHES, speller, options);
    ct_spelling plain = {CT_MAX_DURATION, {ct_symbol_make(CT_OFFSET, 0)}};
    cutting->plain_node = ct_trie_add(pitches.trie, &plain);
    for (guint i = 0; i < levels.occurrences->len; i++)
        add_pitch_stretches(&pitches, input, &g_array_index(levels.occurrences, occurrence, i));
    cutting->pieces[CT_PITCHES] = settle(&pitches, lanes);
    clear_cutter(&levels);
    clear_cutter(&pitches);
}

void ct_cutting_clear(ct_cutting *cutting) {
    for (int aspect = 0; aspect < CT_ASPECTS; aspect++) {
        ct_trie_clear(&cutting->tries[aspect]);
        g_clear_pointer(&cutting->pieces[aspect], g_ptr_array_unref);
    }
}
