// Cuts each lane into pieces, each of which plays one envelope.
//
// Every note starts a piece. A cut within a note costs bytes of stream each time that the note is written
// out, but may save an envelope. If notes of many lengths all end in the same release, they need an envelope
// each when whole, and only two between them when cut before the release.
//
// Notes that sound the same are one *shape* and are cut alike, so that repeated phrases stay equal. All
// shapes start whole. Then each in turn is taken out of the trie, and put back in the way that costs least
// given the others, which is found by dynamic programming over the frames where a cut looks promising. A few
// passes settle it. Levels are cut first, and pitches after them in the same way.
#include "pack/notes.h"

enum { PASSES = 3, MAX_CUTS = 20 };

// What it costs to name one more envelope: a table entry, or the longer token of an envelope without one.
static const float NEW_ENVELOPE_BYTES = 2;
// A note inside a repeated phrase costs no bytes, but still a few cycles.
static const float REPEAT_WEIGHT = 0.03F;

// One distinct stretch, and where it is cut.
typedef struct {
    ct_stretch stretch;
    float weight;   // about how many times it will be written out
    GArray *pieces; // their starts count from the stretch's first frame
} shape;

// A place where a shape is played.
typedef struct {
    int stream, start;
    shape *shape;
    float weight;
} occurrence;

typedef struct {
    ct_aspect aspect;
    const ct_cut_options *options;
    ct_speller speller;
    const ct_scale *scales; // by lane
    ct_trie *trie;
    GHashTable *shapes_by_content;
    GPtrArray *shapes;
    GArray *occurrences;
} cutter;

static bool is_tied(const uint8_t *ties, int frame) {
    return ties && ties[frame];
}

static ct_stretch substretch(ct_stretch stretch, int from, int to) {
    stretch.follows = from ? ct_step_sounds(&stretch.steps[from - 1]) : stretch.follows;
    stretch.steps += from;
    stretch.ties = stretch.ties ? stretch.ties + from : NULL;
    stretch.frames = to - from;
    return stretch;
}

static void free_shape(void *pointer) {
    g_array_unref(((shape *)pointer)->pieces);
    g_free(pointer);
}

// Holds all that can affect how a stretch is cut and spelt: a word for each frame, and one for its context.
static GBytes *content_key(ct_aspect aspect, ct_stretch stretch) {
    uint64_t key[CT_MAX_DURATION + 1];
    for (int frame = 0; frame < stretch.frames; frame++) {
        const ct_step *step = &stretch.steps[frame];
        uint32_t value = aspect == CT_LEVELS ? step->command << 16 | step->timbre << 8 | step->volume
                                             : step->note << 16 | step->pitch;
        bool tied = frame && is_tied(stretch.ties, frame), marked = frame && step->mark;
        key[frame] = value << 8 | step->flags << 2 | tied << 1 | marked;
        if (frame && aspect == CT_PITCHES)
            key[frame] = ct_symbol_with_actions(key[frame], step);
    }
    int pitch_before = stretch.follows ? stretch.steps[-1].pitch + 1 : 0;
    uint32_t pitch_context = stretch.scale->first_lane << 20 | pitch_before << 2 | stretch.kind;
    key[stretch.frames] = aspect == CT_LEVELS ? stretch.has_timbres : pitch_context;
    return g_bytes_new(key, (stretch.frames + 1) * sizeof *key);
}

static void add_occurrence(cutter *c, int stream, int start, ct_stretch stretch, float weight) {
    g_autoptr(GBytes) key = content_key(c->aspect, stretch);
    shape *found = g_hash_table_lookup(c->shapes_by_content, key);
    if (!found) {
        found = g_memdup2(&(shape){stretch, 0, CT_ARRAY_OF(ct_piece)}, sizeof(shape));
        g_ptr_array_add(c->shapes, found);
        g_hash_table_insert(c->shapes_by_content, g_bytes_ref(key), found);
    }
    found->weight += weight;
    CT_APPEND(c->occurrences, occurrence, stream, start, found, weight);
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

// The cheapest way to play up to some cut, by its last piece.
typedef struct {
    float price;
    int from;  // the cut before this piece
    int style; // -1 for silence
} choice;

// Finds the cheapest style for some of a shape's frames as one piece.
static choice price_piece(const cutter *c, const shape *s, int from, int to) {
    ct_stretch stretch = substretch(s->stretch, from, to);
    int silent_frames = 0;
    while (silent_frames < stretch.frames && !ct_step_sounds(&stretch.steps[silent_frames]))
        silent_frames++;
    if (silent_frames == stretch.frames)
        return (choice){.price = s->weight * c->options->rest_price, .style = -1};
    choice best = {.price = G_MAXFLOAT};
    ct_spelt spelt;
    for (int style = 0; style < CT_SPELLING_STYLES[c->aspect] && best.price > 0; style++) {
        if (!ct_spell(&c->speller, c->aspect, stretch, style, &spelt))
            continue;
        float price = pool_price(c, &spelt.spelling);
        if (stretch.has_timbres && !spelt.own_timbre)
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

// A level may be cut at a command, or where it changes at a mark or at the edge of a silence. A pitch may be
// cut at a mark or at the end of a slide.
static bool is_worth_trying(ct_aspect aspect, ct_stretch stretch, int frame) {
    const ct_step *step = &stretch.steps[frame];
    if (aspect == CT_LEVELS) {
        bool changes = step->volume != step[-1].volume || step->timbre != step[-1].timbre;
        if (step->command)
            return true;
        return changes && (step->mark || (step->flags ^ step[-1].flags) & CT_STEP_SILENT);
    }
    if (step->flags || step[-1].flags)
        return false;
    bool ends_slide = frame >= 2 && pitch_delta(step - 1) && pitch_delta(step) != pitch_delta(step - 1) &&
                      (frame == 2 || pitch_delta(step - 1) == pitch_delta(step - 2)) &&
                      (frame + 1 == stretch.frames || !pitch_delta(step + 1));
    return step->mark || ends_slide;
}

// Fills `cuts` with the frames where a piece may start, and then the stretch's end. If they are too many, the
// first ones and the last are kept. Returns the end's index.
static int list_cuts(ct_aspect aspect, ct_stretch stretch, int cuts[MAX_CUTS + 1]) {
    int count = 1;
    cuts[0] = 0;
    for (int frame = 1; frame < stretch.frames; frame++)
        if (!is_tied(stretch.ties, frame) && is_worth_trying(aspect, stretch, frame)) {
            cuts[MIN(count, MAX_CUTS - 1)] = frame;
            count = MIN(count + 1, MAX_CUTS);
        }
    cuts[count] = stretch.frames;
    return count;
}

static void add_piece(const cutter *c, shape *s, int from, int to, int style) {
    ct_piece piece = {.start = from};
    ct_spelt spelt;
    if (style >= 0) {
        ct_spell(&c->speller, c->aspect, substretch(s->stretch, from, to), style, &spelt);
        piece = (ct_piece){from, ct_trie_add(c->trie, &spelt.spelling), spelt.note, spelt.own_timbre};
    }
    g_array_prepend_val(s->pieces, piece);
}

// Takes the shape's pieces out of the trie, and puts the cheapest in their place.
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

// Decides all the shapes, and returns the pieces of every stream.
static GPtrArray *settle(cutter *c, int streams) {
    g_ptr_array_sort(c->shapes, longest_first);
    for (int pass = 0; pass < PASSES; pass++)
        for (guint i = 0; i < c->shapes->len; i++)
            recut(c, g_ptr_array_index(c->shapes, i), pass == 0);
    GPtrArray *pieces = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (int stream = 0; stream < streams; stream++)
        g_ptr_array_add(pieces, CT_ARRAY_OF(ct_piece));
    for (guint i = 0; i < c->occurrences->len; i++) {
        const occurrence *at = &g_array_index(c->occurrences, occurrence, i);
        for (guint k = 0; k < at->shape->pieces->len; k++) {
            ct_piece piece = g_array_index(at->shape->pieces, ct_piece, k);
            piece.start += at->start;
            g_array_append_val(g_ptr_array_index(pieces, at->stream), piece);
        }
    }
    return pieces;
}

// A note ends at the next mark or action that is not tied, at the loop's start, or where it grows too long.
static int note_end(const ct_part *part, int lane, int start, int note_mark) {
    const ct_step *steps = part->steps[lane];
    int end = start + 1;
    while (end < part->frames && end - start < CT_LOOK_AHEAD_FRAMES && end != part->loop_start &&
           ((steps[end].mark < note_mark && !steps[end].action_count) || is_tied(part->ties[lane], end)))
        end++;
    return start + ct_first_piece_frames(end - start);
}

static ct_stretch stream_stretch(const cutter *c, const ct_pack_input *input, int stream, int from, int to) {
    const ct_part *part = &input->parts[stream / input->lanes];
    int lane = stream % input->lanes;
    ct_stretch whole = {part->steps[lane], part->frames, input->kinds[lane], &c->scales[lane],
                        .ties = part->ties[lane]};
    ct_stretch stretch = substretch(whole, from, to);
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

// Phrases are only found later, so this guesses which notes they will cover: those that have already come
// after the same two notes. `heard` has a hash of each such run of three.
static void add_notes(cutter *c, const ct_pack_input *input, int stream, GHashTable *heard) {
    const ct_part *part = &input->parts[stream / input->lanes];
    int lane = stream % input->lanes;
    if (input->kinds[lane] == CT_EVENTS || !part->steps[lane])
        return;
    bool has_timbres = !ct_has_one_timbre(part, part->steps[lane], part->steps[lane]->timbre);
    uint32_t before[2] = {0};
    for (int start = 0, end = 0; start < part->frames; start = end) {
        end = note_end(part, lane, start, c->options->note_marks[lane]);
        ct_stretch stretch = stream_stretch(c, input, stream, start, end);
        stretch.has_timbres = has_timbres;
        uint32_t hash = sound_hash(stretch), context = (before[0] * 31 + before[1]) * 31 + hash;
        bool is_new = g_hash_table_add(heard, GUINT_TO_POINTER(context));
        add_occurrence(c, stream, start, stretch, is_new ? 1 : REPEAT_WEIGHT);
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
        if (i < levels->len && ct_step_sounds(&note->shape->stretch.steps[to - 1]))
            continue;
        ct_stretch stretch = stream_stretch(c, input, note->stream, note->start + from, note->start + to);
        add_occurrence(c, note->stream, note->start + from, stretch, note->weight);
        from = to;
    }
}

static cutter start_cutter(ct_aspect aspect, ct_speller speller, const ct_scale *scales,
                           const ct_cut_options *options) {
    GHashTable *by_content =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, free_shape);
    return (cutter){aspect,        options,    speller,           scales,
                    ct_trie_new(), by_content, g_ptr_array_new(), CT_ARRAY_OF(occurrence)};
}

// Leaves the trie.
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

ct_cutting ct_cut(const ct_pack_input *input, const ct_format *format, const ct_cut_options *options) {
    int streams = input->part_count * input->lanes;
    ct_speller speller = {format, has_tied_actions(input)};
    ct_scale scales[CT_MAX_LANES] = {0};
    for (int lane = 0; lane < input->lanes; lane++)
        scales[lane] = ct_scale_of_lane(input, lane);
    cutter levels = start_cutter(CT_LEVELS, speller, scales, options),
           pitches = start_cutter(CT_PITCHES, speller, scales, options);
    ct_spelling plain = {CT_MAX_DURATION, {ct_symbol_make(CT_OFFSET, 0)}};
    ct_cutting cutting = {{levels.trie, pitches.trie}, .plain_node = ct_trie_add(pitches.trie, &plain)};
    g_autoptr(GHashTable) heard = g_hash_table_new(NULL, NULL);
    for (int stream = 0; stream < streams; stream++)
        add_notes(&levels, input, stream, heard);
    cutting.pieces[CT_LEVELS] = settle(&levels, streams);
    for (guint i = 0; i < levels.occurrences->len; i++)
        add_pitch_stretches(&pitches, input, &g_array_index(levels.occurrences, occurrence, i));
    cutting.pieces[CT_PITCHES] = settle(&pitches, streams);
    clear_cutter(&levels);
    clear_cutter(&pitches);
    return cutting;
}
