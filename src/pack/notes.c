// Writes the pieces of cut.c as streams of tokens.
//
// The driver remembers a lane's duration, timbre and envelopes, so a stream names one only when it changes:
// three like notes are DURATION, LEVEL, PITCH, NOTE, NOTE, NOTE. A piece can be played by any envelope that
// begins with it, and is given one that also serves as many of the next pieces as it can.
#include "pack/notes.h"

enum { UNKNOWN = -1 };

typedef struct {
    const ct_cutting *cutting;
    const ct_notes_options *options;
    int *offsets[CT_ASPECTS];      // in the pool, by the trie's leaf
    int table_index[CT_ALL_NOTES]; // in the pitch table, by note
    bool bends[CT_MAX_LANES];      // some stream of the lane names a pitch envelope
} context;

typedef struct {
    ct_stream stream;
    int last[CT_TOKEN_KINDS]; // the value that the driver has for each kind, or UNKNOWN
} writer;

static void forget(writer *w) {
    for (int kind = 0; kind < CT_TOKEN_KINDS; kind++)
        w->last[kind] = UNKNOWN;
}

static writer start_writer(void) {
    writer w = {.stream = {CT_ARRAY_OF(ct_token), -1, g_byte_array_new(), 0}};
    forget(&w);
    return w;
}

static void put(writer *w, ct_token_kind kind, int value) {
    CT_APPEND(w->stream.tokens, ct_token, ct_token_make(kind, value));
    w->last[kind] = value;
}

static void put_if_changed(writer *w, ct_token_kind kind, int value) {
    if (w->last[kind] != value)
        put(w, kind, value);
}

// The loop's start is reached from two places, so nothing is known of the driver there.
static void start_loop(writer *w) {
    w->stream.loop_token = (int)w->stream.tokens->len;
    forget(w);
}

static ct_stream stream_of_events(const ct_part *part, const ct_step *steps) {
    writer w = start_writer();
    for (int start = 0, end = 0; start < part->frames; start = end) {
        end = ct_event_end(part, steps, start);
        if (start == part->loop_start)
            start_loop(&w);
        put_if_changed(&w, CT_DURATION, end - start);
        bool happens = steps[start].flags & CT_STEP_EVENT;
        put(&w, happens ? CT_NOTE : CT_REST, happens ? steps[start].pitch : 0);
    }
    return w.stream;
}

// Walks one aspect's pieces, keeping one envelope for as many in a row as it can play.
typedef struct {
    const ct_trie *trie;
    const ct_piece *piece, *end;
    int leaf; // of the envelope that was named last, or 0
} cursor;

static cursor start_cursor(const ct_cutting *cutting, ct_aspect aspect, int stream) {
    const GArray *pieces = g_ptr_array_index(cutting->pieces[aspect], stream);
    const ct_piece *first = &g_array_index(pieces, ct_piece, 0);
    return (cursor){cutting->tries[aspect], first, pieces->len ? first + pieces->len : first, 0};
}

static int next_start(const cursor *c, const ct_part *part) {
    return c->piece < c->end ? c->piece->start : part->frames;
}

// Returns the piece that starts in this frame and moves past it, or returns NULL.
static const ct_piece *take_piece(cursor *c, int frame) {
    return c->piece < c->end && c->piece->start == frame ? c->piece++ : NULL;
}

// Returns the leaf of the envelope that is to play a piece. `favourite` is taken wherever it serves as well
// as another, and with `always`, wherever it can.
static int choose_leaf(const cursor *c, const ct_piece *piece, int favourite, bool always) {
    if (always && ct_trie_begins(c->trie, piece->node, favourite))
        return favourite;
    if (c->leaf && ct_trie_begins(c->trie, piece->node, c->leaf))
        return c->leaf;
    int longest = piece->node;
    for (piece++; piece < c->end; piece++) {
        if (piece->node && ct_trie_begins(c->trie, longest, piece->node))
            longest = piece->node;
        else if (!ct_trie_begins(c->trie, piece->node, longest))
            break;
    }
    return ct_trie_begins(c->trie, longest, favourite) ? favourite : ct_trie_likeliest_leaf(c->trie, longest);
}

// Returns the value of the token that names a piece's pitch envelope.
static int pitch_value(context *x, cursor *c, const ct_piece *piece, int lane) {
    c->leaf = choose_leaf(c, piece, x->cutting->plain_node, x->options->prefers_plain);
    if (c->leaf == x->cutting->plain_node && x->options->plain_path)
        return 0;
    x->bends[lane] = true;
    return 1 + x->offsets[CT_PITCHES][c->leaf];
}

// `level` is the piece that starts at `step`, if any. One with its own timbres leaves that of its `last`
// step.
static void put_timbre_and_actions(writer *w, const ct_piece *level, const ct_step *step,
                                   const ct_step *last) {
    if (level && level->own_timbre)
        w->last[CT_TIMBRE] = last->timbre;
    else if (level)
        put_if_changed(w, CT_TIMBRE, step->timbre);
    for (int i = 0; i < step->action_count; i++)
        put(w, CT_ACTION, step->actions[i]);
}

// Writes a note wherever a piece of either aspect starts.
static ct_stream stream_of_notes(context *x, const ct_pack_input *input, int stream) {
    const ct_part *part = &input->parts[stream / input->lanes];
    int lane = stream % input->lanes;
    const ct_step *steps = part->steps[lane];
    int first_timbre = part->continues ? UNKNOWN : input->first_timbres[lane]; // that the driver starts with
    if (part->has_timbre[lane])
        first_timbre = steps->timbre;
    cursor levels = start_cursor(x->cutting, CT_LEVELS, stream);
    cursor pitches = start_cursor(x->cutting, CT_PITCHES, stream);
    writer w = start_writer();
    w.last[CT_TIMBRE] = first_timbre;
    for (int frame = 0, end = 0; frame < part->frames; frame = end) {
        if (frame == part->loop_start) {
            start_loop(&w);
            w.last[CT_TIMBRE] = ct_has_one_timbre(part, steps, first_timbre) ? first_timbre : UNKNOWN;
        }
        const ct_piece *level = take_piece(&levels, frame), *pitch = take_piece(&pitches, frame);
        bool rests = level && !level->node, starts_pitch = !rests && pitch && pitch->node;
        end = MIN(next_start(&levels, part), next_start(&pitches, part));
        put_if_changed(&w, CT_DURATION, end - frame);
        if (level && !rests)
            levels.leaf = choose_leaf(&levels, level, 0, false);
        if (!rests)
            put_if_changed(&w, CT_LEVEL, level ? 1 + x->offsets[CT_LEVELS][levels.leaf] : 0);
        if (starts_pitch)
            put_if_changed(&w, CT_PITCH, pitch_value(x, &pitches, pitch, lane));
        put_timbre_and_actions(&w, level, &steps[frame], &steps[next_start(&levels, part) - 1]);
        if (starts_pitch)
            put(&w, CT_NOTE, x->table_index[pitch->note]);
        else
            put(&w, rests ? CT_REST : CT_RELEVEL, 0);
    }
    return w.stream;
}

static ct_stream make_stream(context *x, const ct_pack_input *input, int number) {
    const ct_part *part = &input->parts[number / input->lanes];
    int lane = number % input->lanes;
    if (input->unused[lane] || !part->steps[lane])
        return start_writer().stream;
    ct_stream stream = input->kinds[lane] == CT_EVENTS ? stream_of_events(part, part->steps[lane])
                                                       : stream_of_notes(x, input, number);
    if (input->has_ready_notes)
        ct_stream_forbid_calls(&stream, 0);
    if (part->loop_start < 0)
        CT_APPEND(stream.tokens, ct_token, ct_token_make(CT_END, 0));
    return stream;
}

GArray *ct_stream_as_intervals(const ct_stream *stream) {
    GArray *copy = g_array_copy(stream->tokens);
    int last = UNKNOWN;
    for (int i = 0; i < (int)copy->len; i++) {
        ct_token *token = &g_array_index(copy, ct_token, i);
        if (i == stream->loop_token)
            last = UNKNOWN;
        if (ct_token_kind_of(*token) != CT_NOTE)
            continue;
        int note = ct_token_value(*token);
        if (last != UNKNOWN && ABS(note - last) <= CT_MAX_INTERVAL)
            *token = ct_token_make(CT_INTERVAL, note - last + CT_MAX_INTERVAL);
        last = note;
    }
    return copy;
}

void ct_stream_clear(void *stream) {
    g_clear_pointer(&((ct_stream *)stream)->tokens, g_array_unref);
    g_clear_pointer(&((ct_stream *)stream)->no_calls, g_byte_array_unref);
}

bool ct_stream_forbid_calls(ct_stream *stream, int note) {
    while ((int)stream->no_calls->len <= note)
        g_byte_array_append(stream->no_calls, &(uint8_t){false}, 1);
    bool allowed = !stream->no_calls->data[note];
    stream->no_calls->data[note] = true;
    return allowed;
}

// Returns the frame at which each note starts.
static GArray *list_starts(const ct_stream *stream) {
    GArray *starts = CT_ARRAY_OF(int);
    for (int i = 0, frame = 0, duration = 0; i < (int)stream->tokens->len; i++) {
        ct_token token = g_array_index(stream->tokens, ct_token, i);
        if (ct_token_kind_of(token) == CT_DURATION) {
            duration = ct_token_value(token);
        } else if (ct_token_waits(token)) {
            g_array_append_val(starts, frame);
            frame += duration;
        }
    }
    return starts;
}

void ct_stream_inherit(ct_stream *stream, const ct_stream *old) {
    g_autoptr(GArray) starts = list_starts(stream), old_starts = list_starts(old);
    stream->style = old->style;
    for (guint note = 0, was = 0; was < MIN(old->no_calls->len, old_starts->len); was++) {
        int frame = g_array_index(old_starts, int, was);
        while (note + 1 < starts->len && g_array_index(starts, int, note) < frame)
            note++;
        if (old->no_calls->data[was] && g_array_index(starts, int, note) == frame)
            ct_stream_forbid_calls(stream, (int)note);
    }
}

// Finds the notes that the lanes with one scale use: a piece is on it, or an arpeggio steps to it. Returns
// the run of the scale that has them all.
static ct_scale_run mark_used_notes(const ct_cutting *cutting, const ct_pack_input *input,
                                    const uint16_t *own_scale, bool used[CT_ALL_NOTES]) {
    const ct_trie *trie = cutting->tries[CT_PITCHES];
    for (int stream = 0; stream < (int)cutting->pieces[CT_PITCHES]->len; stream++) {
        if (input->own_scales[stream % input->lanes] != own_scale)
            continue;
        for (cursor c = start_cursor(cutting, CT_PITCHES, stream); c.piece < c.end; c.piece++) {
            used[c.piece->note] |= c.piece->node != 0;
            for (int node = c.piece->node; node; node = ct_trie_at(trie, node)->parent)
                if (ct_symbol_kind_of(ct_trie_at(trie, node)->symbol) == CT_ARPEGGIO)
                    used[c.piece->note + ct_symbol_value(ct_trie_at(trie, node)->symbol)] = true;
        }
    }
    int lowest = 0, end = CT_SCALE_NOTES;
    while (end > 0 && !used[end - 1])
        end--;
    while (lowest < end && !used[lowest])
        lowest++;
    return (ct_scale_run){lowest, end - lowest, 0};
}

// Notes are numbered from the lowest that any scale uses, which this returns. `common` is the common scale's
// run.
static int number_own_runs(const ct_cutting *cutting, const ct_pack_input *input, ct_scale_run common,
                           ct_scale_run *runs) {
    int lowest = common.count ? common.first_note : CT_SCALE_NOTES;
    for (int lane = 0; lane < input->lanes; lane++) {
        if (input->own_scales[lane] && ct_first_lane_of_scale(input, lane) == lane)
            runs[lane] =
                mark_used_notes(cutting, input, input->own_scales[lane], (bool[CT_ALL_NOTES]){false});
        if (runs[lane].count)
            lowest = MIN(lowest, runs[lane].first_note);
    }
    for (int lane = 0; lane < input->lanes; lane++)
        runs[lane].first_value = runs[lane].count ? runs[lane].first_note - lowest : 0;
    return lowest;
}

// The table is the run of the common scale that is used. Unpitched notes fill its gaps, and then follow it.
static GArray *make_pitch_table(context *x, const ct_pack_input *input, ct_scale_run *own_runs) {
    bool used[CT_ALL_NOTES] = {false};
    ct_scale_run common = mark_used_notes(x->cutting, input, NULL, used);
    int lowest = number_own_runs(x->cutting, input, common, own_runs);
    int end = MAX(common.first_note + common.count, lowest);
    GArray *table = g_array_append_vals(CT_ARRAY_OF(uint16_t), input->scale + lowest, end - lowest);
    for (int note = 0; note < CT_SCALE_NOTES; note++)
        x->table_index[note] = note - lowest;
    for (int note = CT_SCALE_NOTES, slot = 0; note < CT_ALL_NOTES; note++) {
        if (!used[note])
            continue;
        while (lowest + slot < end && used[lowest + slot])
            slot++;
        g_array_set_size(table, MAX((int)table->len, slot + 1));
        g_array_index(table, uint16_t, slot) = note - CT_SCALE_NOTES;
        x->table_index[note] = slot++;
    }
    return table;
}

static void drop_pitch_tokens(ct_stream *stream) {
    int kept = 0, loop_token = stream->loop_token;
    for (int i = 0; i < (int)stream->tokens->len; i++) {
        ct_token token = g_array_index(stream->tokens, ct_token, i);
        if (i == loop_token)
            stream->loop_token = kept;
        if (ct_token_kind_of(token) != CT_PITCH)
            g_array_index(stream->tokens, ct_token, kept++) = token;
    }
    g_array_set_size(stream->tokens, kept);
}

ct_notes ct_notes_make(const ct_pack_input *input, const ct_format *format, const ct_notes_options *options) {
    ct_cutting cutting = ct_cut(input, format, &options->cut);
    context x = {.cutting = &cutting, .options = options};
    ct_notes notes = {.streams = CT_ARRAY_OF(ct_stream)};
    notes.pitch_table = make_pitch_table(&x, input, notes.own_runs);
    for (int aspect = 0; aspect < CT_ASPECTS; aspect++) {
        int skipped = aspect == CT_PITCHES && options->plain_path ? cutting.plain_node : 0;
        x.offsets[aspect] = ct_pool_lay_out(&notes.pools[aspect], cutting.tries[aspect], skipped, format,
                                            options->cut.loop_frames);
    }
    g_array_set_clear_func(g_array_set_size(notes.streams, input->part_count * input->lanes),
                           ct_stream_clear);
    for (int number = 0; number < (int)notes.streams->len; number++)
        *ct_stream_at(&notes, number) = make_stream(&x, input, number);
    for (int number = 0; number < (int)notes.streams->len; number++)
        if (format->plain_lanes && !x.bends[number % input->lanes])
            drop_pitch_tokens(ct_stream_at(&notes, number));
    for (int aspect = 0; aspect < CT_ASPECTS; aspect++) {
        g_free(x.offsets[aspect]);
        g_array_unref(cutting.tries[aspect]);
        g_ptr_array_unref(cutting.pieces[aspect]);
    }
    return notes;
}

void ct_notes_clear(ct_notes *notes) {
    for (int aspect = 0; aspect < CT_ASPECTS; aspect++)
        g_clear_pointer(&notes->pools[aspect].entries, g_array_unref);
    g_clear_pointer(&notes->pitch_table, g_array_unref);
    g_clear_pointer(&notes->streams, g_array_unref);
}
