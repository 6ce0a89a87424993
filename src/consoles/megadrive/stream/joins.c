// Makes the spans meet. A byte only says how the level changes, and the driver carries its level from one
// span straight into the next. If a loop ended one level above its start, it would climb in each pass until
// it wrapped.
//
// So all the *cuts* (the edges of spans) that can meet must have the same level. They form a *junction*,
// which is found by union-find over the flow. The bytes beside a cut are encoded again to land on its
// junction's level. Where that is further than the sound itself moves there, the sound is bent smoothly
// towards it, so that it does not click.
#include "consoles/megadrive/stream/stream.h"

#include <math.h>

enum { NEARBY_SAMPLES = 16, NOTABLE_LEVELS = 24 };

// A junction's level is set by the first of these kinds that it has.
typedef enum { WITHIN_BLOCK, ENDS_BLOCK, STARTS_BLOCK, KINDS } cut_kind;

typedef struct {
    size_t place;
    md_block *block;
    int frame;
    int level;    // as it was encoded
    int junction; // another cut of its junction, or itself if it stands for the junction
    // In that one: the sum and the number of the cuts' levels by kind, and the most slack at a block's start.
    int sums[KINDS], counts[KINDS], start_slack;
} cut;

typedef struct {
    md_stream *stream;
    cut *cuts;
    int count;
} joiner;

static int by_place(const void *a, const void *b) {
    const cut *first = a, *second = b;
    return (first->place > second->place) - (first->place < second->place);
}

// Returns each place once, in order.
static GArray *list_cuts(const md_stream *stream) {
    GArray *list = g_array_new(false, true, sizeof(cut));
    for (int i = 0; i < (int)stream->spans->len; i++) {
        const md_span *span = md_span_at(stream, i);
        md_block *block = (md_block *)md_block_of(stream, span->from);
        cut edges[] = {{span->from, block, .frame = span->frame}, {span->to, block, .frame = span->frame}};
        g_array_append_vals(list, edges, 2);
    }
    g_array_sort(list, by_place);
    cut *cuts = (cut *)list->data;
    int count = 0;
    for (guint i = 0; i < list->len; i++) {
        if (count && cuts[count - 1].place == cuts[i].place)
            continue;
        cuts[count] = cuts[i];
        cuts[count].junction = count;
        count++;
    }
    return g_array_set_size(list, count);
}

static cut *cut_at(const joiner *j, size_t place) {
    return bsearch(&(cut){.place = place}, j->cuts, j->count, sizeof(cut), by_place);
}

// Decodes from a cut up to `place`, which must be in its block, and returns the level there.
static int level_after(const joiner *j, const cut *c, size_t place) {
    return ct_decode_deltas(&j->stream->codebook, c->level, j->stream->codes + c->place, place - c->place,
                            NULL);
}

// Returns the cut that stands for the junction, and shortens the way there for the next time.
static cut *junction_of(const joiner *j, cut *c) {
    while (&j->cuts[c->junction] != c) {
        c->junction = j->cuts[c->junction].junction;
        c = &j->cuts[c->junction];
    }
    return c;
}

static void connect(const joiner *j, size_t place, size_t other) {
    junction_of(j, cut_at(j, place))->junction = (int)(junction_of(j, cut_at(j, other)) - j->cuts);
}

static size_t section_start(const md_stream *stream, int section) {
    return md_span_at(stream, ct_flow_section_at(stream->flow, section)->from)->from;
}

// Returns a cut at which the song can start, or NULL if it ends at once.
static cut *connect_all(const joiner *j) {
    const md_stream *stream = j->stream;
    g_autofree bool *follows = ct_flow_joins(stream->flow);
    int count = (int)stream->flow->sections->len, first = -1;
    for (int number = 0; number < count; number++) {
        const ct_flow_section *section = ct_flow_section_at(stream->flow, number);
        for (int span = section->from; span + 1 < section->to; span++)
            connect(j, md_span_at(stream, span)->to, md_span_at(stream, span + 1)->from);
        for (int next = 0; next < count && section->from < section->to; next++)
            if (follows[number * count + next])
                connect(j, md_span_at(stream, section->to - 1)->to, section_start(stream, next));
        // The driver starts from one level, whichever section comes first.
        if (follows[count * count + number]) {
            first = first < 0 ? number : first;
            connect(j, section_start(stream, number), section_start(stream, first));
        }
    }
    return first < 0 ? NULL : cut_at(j, section_start(stream, first));
}

static cut_kind kind_of(const cut *c) {
    if (c->place == c->block->from)
        return STARTS_BLOCK;
    return c->place == c->block->to ? ENDS_BLOCK : WITHIN_BLOCK;
}

// A cut's slack is the most levels that the sound moves in a sample near it. A jump that small is not heard.
static int slack_at(const joiner *j, const cut *c) {
    const int16_t *samples = j->stream->samples;
    int most = 0;
    size_t each = md_code_samples(j->stream);
    size_t from = MAX(each * c->block->from + NEARBY_SAMPLES, each * c->place) - NEARBY_SAMPLES;
    for (size_t at = from + 1; at < MIN(each * c->block->to, each * c->place + NEARBY_SAMPLES); at++)
        most = MAX(most, abs(samples[at] - samples[at - 1]));
    return most / CT_LEVEL_STEP + 1;
}

static int mean_level(const cut *junction, cut_kind kind) {
    return (junction->sums[kind] + junction->counts[kind] / 2) / junction->counts[kind];
}

// Where something must be bent, it is an ending rather than an attack.
static int level_of_junction(const cut *junction) {
    if (junction->counts[WITHIN_BLOCK])
        return mean_level(junction, WITHIN_BLOCK);
    if (!junction->counts[ENDS_BLOCK] || !junction->counts[STARTS_BLOCK])
        return mean_level(junction, junction->counts[ENDS_BLOCK] ? ENDS_BLOCK : STARTS_BLOCK);
    int end = mean_level(junction, ENDS_BLOCK), start = mean_level(junction, STARTS_BLOCK);
    return abs(end - start) <= junction->start_slack ? end : start;
}

// Encodes a few bytes again, to go from levels[0] to levels[1]. The sound is bent by `before` levels at their
// start and by `after` at their end, along a smooth step.
static bool land(const md_stream *stream, size_t from, size_t to, const int levels[2], int before,
                 int after) {
    int16_t samples[CT_LANDING_CODES * CT_MOST_CODE_SAMPLES];
    for (size_t i = 0, count = md_code_samples(stream) * (to - from); i < count; i++) {
        double along = (double)(i + 1) / (double)count, eased = along * along * (3 - 2 * along);
        double bent = md_samples_at(stream, from)[i] + CT_LEVEL_STEP * (before + (after - before) * eased);
        samples[i] = (int16_t)CLAMP(bent, INT16_MIN, INT16_MAX);
    }
    return ct_trellis_land(&stream->codebook,
                           (ct_passage){samples, stream->codes + from, to - from, levels[0]}, levels[1]);
}

// Lands the bytes on both sides of a cut on a new level, leaving the levels at the other cuts as they are.
// Returns false if the table cannot reach it.
static bool move_cut(const joiner *j, cut *c, int level, int bend) {
    bool landed = true;
    if (kind_of(c) != STARTS_BLOCK) {
        size_t from = c->place - MIN(CT_LANDING_CODES, c->place - c[-1].place);
        landed = land(j->stream, from, c->place, (int[]){level_after(j, c - 1, from), level}, 0, bend);
    }
    if (kind_of(c) != ENDS_BLOCK) {
        size_t to = MIN(c->place + CT_LANDING_CODES, c[1].place);
        landed &= land(j->stream, c->place, to, (int[]){level, level_after(j, c, to)}, bend, 0);
    }
    c->level = level;
    c->block->level = kind_of(c) == STARTS_BLOCK ? level : c->block->level;
    return landed;
}

// Finds each cut's level, and adds it to its junction's sums.
static void weigh_junctions(const joiner *j) {
    for (cut *c = j->cuts; c < j->cuts + j->count; c++) {
        c->level = c->place == c->block->from ? c->block->level : level_after(j, c - 1, c->place);
        cut *junction = junction_of(j, c);
        junction->sums[kind_of(c)] += c->level;
        junction->counts[kind_of(c)]++;
        if (kind_of(c) == STARTS_BLOCK)
            junction->start_slack = MAX(junction->start_slack, slack_at(j, c));
    }
}

bool md_join(md_stream *stream, ct_diags *diags) {
    g_autoptr(GArray) list = list_cuts(stream);
    joiner j = {stream, (cut *)list->data, (int)list->len};
    cut *start = connect_all(&j);
    weigh_junctions(&j);
    const cut *worst = NULL;
    int worst_bend = NOTABLE_LEVELS;
    for (cut *c = j.cuts; c < j.cuts + j.count; c++) {
        bool is_pinned =
            start && stream->settings->makes_dpcm && junction_of(&j, c) == junction_of(&j, start);
        int level = is_pinned ? CT_SILENT_LEVEL : level_of_junction(junction_of(&j, c));
        int bend = abs(level - c->level) > slack_at(&j, c) ? level - c->level : 0;
        if (level != c->level && !move_cut(&j, c, level, bend))
            return md_fail(stream, c->frame, diags,
                           "these deltas cannot reach the level at which this clip joins another; give a "
                           "table that has 0, 1, -1, 16 and -16");
        if (abs(bend) > abs(worst_bend)) {
            worst = c;
            worst_bend = bend;
        }
    }
    if (worst) {
        g_autofree char *where = ct_song_describe_frame(stream->song, worst->frame);
        ct_diags_set_file(diags, stream->song->file);
        ct_warn_at(
            diags, ct_place_of(stream->song, worst->frame), "join",
            "%s: the wave jumps by %d%% of its range at a join of this clip, and is bent over %.1f ms to "
            "meet; cut where the clips agree",
            where, 100 * abs(worst_bend) / CT_PCM_LEVELS,
            1000 * CT_LANDING_CODES * md_code_samples(stream) / stream->rate_hz);
    }
    stream->start_level = start ? start->level : CT_SILENT_LEVEL;
    for (int i = 0; i < (int)stream->spans->len; i++)
        md_span_at(stream, i)->level = cut_at(&j, md_span_at(stream, i)->from)->level;
    return true;
}
