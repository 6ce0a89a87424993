// Turns a song's clips into spans of a tape. Clips that touch or overlap in a file share a reel, and so their
// bytes: an intro of 0-10 s and a loop of 4-10 s store ten seconds.
//
// The Z80 reads whole chunks, so every cut must fall on a chunk's edge. Rounding a loop's length to that
// would make it click or drift. Instead the reel is resampled a hair faster or slower, so that its loop, or
// its beat, is a whole number of chunks. That keeps a loop seamless and a repeat exact.
#include "consoles/megadrive/stream/stream.h"

#include <math.h>

// Cuts are kept this many codes apart, so that there is room to land on a level before and after each.
enum { CUT_CODES = 2 * CT_LANDING_CODES };
// A file's own loop is cut this many samples late, where the sound before its end and before its start are
// the same. One that is too short is repeated up to this length, so that stretching it is not heard.
enum { LOOP_DELAY_SAMPLES = 32, UNROLLED_SAMPLES = 8 * MD_SHORTEST_SPAN };

// A clip, at one place in the song.
typedef struct {
    const ct_clip *clip;
    int64_t from, to; // frames of the file
    int span;
    bool leads_on; // something can follow it
    bool repeats;  // it can follow itself
} use;

typedef struct {
    md_stream *stream;
    const md_settings *settings;
    ct_diags *diags;
    GArray *uses;
    double bpm;                                      // 0 for an effect
    int chunk_samples, cut_chunks, shortest_samples; // the last is of a span that something follows
} cutter;

// Adds a section with a span for each clip in these frames, and returns its number.
static int add_section(const cutter *c, int from_frame, int to_frame) {
    md_stream *stream = c->stream;
    ct_flow_section section = {(int)stream->spans->len, 0};
    for (int frame = from_frame; frame < to_frame; frame++) {
        const ct_clip *clip = ct_clip_at(c->stream->soundtrack, stream->song, frame);
        if (!clip)
            continue;
        g_array_append_vals(c->uses, &(use){clip, .span = (int)stream->spans->len, .leads_on = true}, 1);
        g_array_append_vals(stream->spans, &(md_span){.frame = frame}, 1);
    }
    section.to = (int)stream->spans->len;
    return (int)g_array_append_val(stream->flow->sections, section)->len - 1;
}

static void add_node(ct_flow *flow, ct_flow_kind kind, int section, int next) {
    g_array_append_vals(flow->nodes, &(ct_flow_node){kind, section, {next, 0}}, 1);
}

// A song that never branches gets a flow too.
static void copy_flow(const cutter *c) {
    const ct_song *song = c->stream->song;
    ct_flow *flow = c->stream->flow;
    int frames = ct_timeline_frames(&song->timeline),
        loop_start = song->timeline.loops ? song->timeline.loop_start : frames;
    if (!song->flow) {
        const ct_clip *first = ct_clip_at(c->stream->soundtrack, song, 0);
        if (loop_start)
            add_node(flow, CT_FLOW_PLAY, add_section(c, 0, loop_start), 1);
        else if (first && first->loop_to && !c->settings->makes_dpcm)
            add_node(flow, CT_FLOW_PLAY, add_section(c, 0, frames), 1); // for `place_loop` to cut down
        if (song->timeline.loops)
            add_node(flow, CT_FLOW_PLAY, add_section(c, loop_start, frames), (int)flow->nodes->len);
        else
            add_node(flow, CT_FLOW_END, 0, 0);
        return;
    }
    g_array_append_vals(flow->nodes, song->flow->nodes->data, song->flow->nodes->len);
    for (int i = 0; i < (int)song->flow->sections->len; i++)
        add_section(c, ct_flow_section_at(song->flow, i)->from, ct_flow_section_at(song->flow, i)->to);
    for (int i = 0; i < (int)song->flow->entries->len; i++) {
        const ct_flow_entry *entry = ct_flow_entry_at(song->flow, i);
        g_array_append_vals(flow->entries, &(ct_flow_entry){g_strdup(entry->name), entry->node}, 1);
    }
}

// Finds what can follow each section's last clip. A section without clips is the silence of a song that ends
// at once, and becomes an end.
static void find_endings(const cutter *c) {
    const ct_flow *flow = c->stream->flow;
    for (int number = 0; number < (int)flow->nodes->len; number++) {
        ct_flow_node *node = ct_flow_node_at(flow, number);
        if (node->kind == CT_FLOW_PLAY &&
            ct_flow_section_at(flow, node->value)->from == ct_flow_section_at(flow, node->value)->to)
            *node = (ct_flow_node){.kind = CT_FLOW_END};
    }
    g_autofree bool *joins = ct_flow_joins(flow);
    size_t count = flow->sections->len;
    for (size_t number = 0; number < count; number++) {
        const ct_flow_section *section = ct_flow_section_at(flow, (int)number);
        if (section->from == section->to)
            continue;
        use *last = &g_array_index(c->uses, use, section->to - 1);
        last->leads_on = memchr(&joins[number * count], true, count);
        last->repeats = section->to - section->from == 1 && joins[number * count + number];
    }
}

static GBytes *codes_of(const char *bytes, size_t count) {
    ct_code *codes = g_new(ct_code, count);
    for (size_t i = 0; i < count; i++)
        codes[i] = (uint8_t)bytes[i];
    return g_bytes_new_take(codes, count * sizeof *codes);
}

// Returns the codes before the end mark, or NULL after an error.
static GBytes *load_dpcm(const cutter *c, const char *path) {
    g_autofree char *content = NULL;
    g_autoptr(GError) error = NULL;
    size_t size = 0;
    ct_diags_set_file(c->diags, path);
    if (!g_file_get_contents(path, &content, &size, &error)) {
        ct_error(c->diags, "cannot read it again: %s", error->message);
        return NULL;
    }
    size_t length = c->settings->has_deltas ? size : strnlen(content, size), end = length;
    while (end < size && !content[end])
        end++;
    if (!c->settings->has_deltas && length == size)
        ct_error(c->diags, "the file lacks SONAR's end mark, the byte 00; if it is not cut short, give its "
                           "table with --deltas");
    else if (end < size)
        ct_error(c->diags,
                 "SONAR's end mark, the byte 00, comes at offset %zu, before the end; if the file is not "
                 "damaged, give its table with --deltas",
                 length);
    else if (!length)
        ct_error(c->diags, "the file has only its end mark; encode it again");
    else
        return codes_of(content, length);
    return NULL;
}

// Sets the frames of the first uses, as far as they are of one file, and returns how many those are.
static int place_in_file(const cutter *c, use *uses, int count, int64_t frames) {
    int rate_hz = md_file_rate_hz(uses->clip, c->settings), own = 0;
    for (use *u = uses; own < count && g_str_equal(u->clip->path, uses->clip->path); u++, own++) {
        u->from = llround(u->clip->from_seconds * rate_hz);
        u->to = llround(fmin(u->clip->to_seconds * rate_hz, (double)frames));
    }
    return own;
}

// Samples to a frame of the file, before any stretching.
static double plain_ratio(const cutter *c, const ct_clip *file) {
    return c->stream->is_resampled ? c->stream->rate_hz / md_file_rate_hz(file, c->settings) : 1;
}

// In frames of the file. Short beats are taken together. A file's own loop must be a whole number of them,
// to be cut exactly; `last` is the file's last use.
static double beat_frames(const cutter *c, const use *last) {
    double beat = 60 / c->bpm * md_file_rate_hz(last->clip, c->settings);
    beat *= ceil(c->shortest_samples / (beat * plain_ratio(c, last->clip)));
    double loop = (double)(last->to - last->from);
    return last->repeats && last->clip->loop_to ? loop / fmax(floor(loop / beat + 0.01), 1) : beat;
}

// A file's own loop goes on for ever, so it sounds the same wherever it is cut and however many passes are
// stored. That lets the intro and the loop be as long as the driver needs. `intro` may be the loop itself.
static void place_loop(const cutter *c, use *intro, use *loop) {
    double ratio = plain_ratio(c, loop->clip), shortest = (c->shortest_samples + c->chunk_samples) / ratio;
    int64_t length = loop->to - loop->from;
    if ((double)length < shortest)
        length *= (int64_t)ceil(UNROLLED_SAMPLES / ratio / (double)length);
    loop->to = loop->from + length;
    if (intro == loop)
        return;
    double start = (double)loop->from + (c->settings->makes_dpcm ? 0 : LOOP_DELAY_SAMPLES / ratio);
    start = fmax(start, (double)intro->from + shortest);
    if (c->bpm)
        start = beat_frames(c, loop) * ceil(start / beat_frames(c, loop));
    intro->to = loop->from = llround(start);
    loop->to = loop->from + length;
}

static void check_loop_length(const cutter *c, const use *loop) {
    int64_t length = loop->to - loop->from;
    if (c->stream->is_resampled || length % c->chunk_samples == 0)
        return;
    ct_diags_set_file(c->diags, loop->clip->path);
    ct_warn_at(c->diags, ct_place_of(c->stream->song, c->stream->song->timeline.loop_start), "loop",
               "the loop of %" G_GINT64_FORMAT
               " samples is rounded to a multiple of %d; drop --verbatim, so that "
               "it can be stretched to one",
               length, c->chunk_samples);
}

// Only one clip of a reel is cut exactly: the longest of those that loop, or else of those that lead on.
static const use *choose_exact_use(const use *uses, int count) {
    const use *best = NULL;
    for (const use *u = uses; u < uses + count; u++) {
        if (!u->leads_on || (best && best->repeats && !u->repeats))
            continue;
        if (!best || u->repeats != best->repeats || u->to - u->from > best->to - best->from)
            best = u;
    }
    return best;
}

// Sets the reel's ratio and beat, and returns the frame that the chunks are counted from.
static int64_t fit_chunks(const cutter *c, md_reel *reel, const use *uses, int count) {
    const use *exact = choose_exact_use(uses, count);
    double frames = exact ? (double)(exact->to - exact->from) : 0;
    if (c->bpm)
        frames = beat_frames(c, &uses[count - 1]);
    reel->ratio = plain_ratio(c, reel->file);
    double chunks = round(frames * reel->ratio / c->chunk_samples);
    reel->beat_bytes = c->bpm ? (size_t)chunks * c->stream->chunk_codes : 0;
    reel->ratio = c->stream->is_resampled && chunks ? chunks * c->chunk_samples / frames : reel->ratio;
    int64_t origin = exact && !c->bpm ? exact->from : uses->from;
    return c->stream->keeps_bytes ? origin / 2 * 2 : origin;
}

// Returns the chunk at which to cut. A beat's edge, or one of the `cuts` made so far, is taken if it is too
// close to leave room for another.
static int64_t cut_near(const cutter *c, GHashTable *cuts, const md_reel *reel, double samples) {
    int64_t chunk = llround(samples / c->chunk_samples),
            beat = (int64_t)reel->beat_bytes / c->stream->chunk_codes;
    for (int64_t near = chunk - c->cut_chunks + 1; near < chunk + c->cut_chunks; near++)
        if (g_hash_table_contains(cuts, GINT_TO_POINTER(near)) || (beat && near % beat == 0))
            return near;
    g_hash_table_add(cuts, GINT_TO_POINTER(chunk));
    return chunk;
}

static bool cut_span(const cutter *c, md_reel *reel, const use *u, GHashTable *cuts) {
    md_span *span = md_span_at(c->stream, u->span);
    double start = ((double)u->from - reel->first_frame) * reel->ratio,
           end = ((double)u->to - reel->first_frame) * reel->ratio;
    int64_t from = cut_near(c, cuts, reel, start);
    int64_t to = u->leads_on
                     ? cut_near(c, cuts, reel, end)
                     : MAX((llround(end) + c->chunk_samples - 1) / c->chunk_samples, from + c->cut_chunks);
    span->from = span->original = reel->from + from * c->stream->chunk_codes;
    span->to = reel->from + to * c->stream->chunk_codes;
    span->padding =
        u->leads_on ? 0 : (int)(to * c->chunk_samples - MAX(llround(end), from * c->chunk_samples + 1));
    reel->to = MAX(reel->to, span->to);
    if (u->from >= u->to)
        return md_fail(c->stream, span->frame, c->diags,
                       "the stretch of %s is empty or past its end; choose another time", u->clip->path);
    return !u->leads_on || (to - from) * c->stream->chunk_codes >= MD_SHORTEST_SPAN ||
           md_fail(c->stream, span->frame, c->diags,
                   "this clip lasts %.3f seconds, and one that something follows needs %.3f at this rate; "
                   "make it longer",
                   (end - start) / c->stream->rate_hz, c->shortest_samples / c->stream->rate_hz);
}

// The chunk between two reels keeps their blocks apart.
static bool cut_reel(const cutter *c, md_reel reel, const use *uses, int count) {
    double origin = (double)fit_chunks(c, &reel, uses, count), chunk_frames = c->chunk_samples / reel.ratio;
    reel.first_frame = origin + round(((double)uses->from - origin) / chunk_frames) * chunk_frames;
    reel.from = reel.to = c->stream->tape_bytes + c->stream->chunk_codes;
    g_autoptr(GHashTable) cuts = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < count; i++)
        if (!cut_span(c, &reel, &uses[i], cuts))
            return false;
    c->stream->tape_bytes = reel.to;
    reel.dpcm = reel.dpcm ? g_bytes_ref(reel.dpcm) : NULL;
    g_array_append_val(c->stream->reels, reel);
    return true;
}

// Makes a reel of each run of uses that touch or overlap. Returns how many uses the file has, or 0 after an
// error.
static int cut_file(const cutter *c, use *uses, int count) {
    g_autoptr(GBytes) dpcm = uses->clip->is_dpcm ? load_dpcm(c, uses->clip->path) : NULL;
    if (uses->clip->is_dpcm && !dpcm)
        return 0;
    md_reel reel = {uses->clip, dpcm,
                    .frames =
                        dpcm ? 2 * (int64_t)(g_bytes_get_size(dpcm) / sizeof(ct_code)) : uses->clip->frames};
    count = place_in_file(c, uses, count, reel.frames);
    use *loop = &uses[count - 1];
    if (loop->repeats && loop->clip->loop_to) {
        reel.frames = INT64_MAX;
        place_loop(c, uses, loop);
        check_loop_length(c, loop);
    }
    for (int first = 0, last = 0; first < count; first = last) {
        for (int64_t end = uses[first].from; last < count && uses[last].from <= end; last++)
            end = MAX(end, uses[last].to);
        if (!cut_reel(c, reel, uses + first, last - first))
            return 0;
    }
    return count;
}

static int by_file_and_time(const void *a, const void *b) {
    const ct_clip *first = ((const use *)a)->clip, *second = ((const use *)b)->clip;
    int by_time = (first->from_seconds > second->from_seconds) - (first->from_seconds < second->from_seconds);
    int by_file = strcmp(first->path, second->path);
    return by_file ? by_file : by_time;
}

bool md_cut(md_stream *stream, ct_diags *diags) {
    g_autoptr(GArray) uses = g_array_new(false, false, sizeof(use));
    cutter c = {stream,
                stream->settings,
                diags,
                uses,
                .bpm = stream->song->is_effect ? 0 : stream->settings->bpm,
                .chunk_samples = stream->chunk_codes * md_code_samples(stream),
                .cut_chunks = CUT_CODES / stream->chunk_codes,
                .shortest_samples = MD_SHORTEST_SPAN * md_code_samples(stream)};

    copy_flow(&c);
    find_endings(&c);
    g_array_sort(uses, by_file_and_time);
    for (int done = 0, count = 0; done < (int)uses->len; done += count) {
        count = cut_file(&c, &g_array_index(uses, use, done), (int)uses->len - done);
        if (!count)
            return false;
    }
    md_list_blocks(stream);
    stream->whole_bytes = md_stored_bytes(stream);
    return true;
}
