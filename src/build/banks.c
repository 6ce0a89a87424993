// A bank's size is known only once it has been packed, because its parts share envelopes and phrases. So the
// planner guesses what fits, has the console pack that, and corrects the guess by the size that comes out.
// It has two ways to guess:
//
// - By parts. It takes as many whole spans as fit, and cuts one that is too large alone into equal pieces.
//   That makes few joins, and leaves space in each bank for flattening to spend.
// - By frames. It fills each bank nearly to the top, and cuts a song wherever that is. That makes few banks,
//   and so few copies of the player.
//
// A join is slow, as it starts every lane afresh. So either way can move a cut to a quiet tick nearby.
#include "build/banks.h"

#include "pack/input.h"

// Spans that come to more than any cartridge holds are refused without being cut up.
enum { MAX_TOTAL_BYTES = 1 << 20 };
// A cut may move this many frames to find a quiet tick, and at most a sixteenth of its part.
enum { MAX_CUT_SHIFT = 1024, CUT_SHIFT_DIVISOR = 16 };
// Rough cycles on any console, which only have to rank the ticks.
enum { LEVEL_CYCLES = 35, PITCH_CYCLES = 60, NOTE_CYCLES = 120, SOUNDING_CYCLES = 40 };
// Filling by frames: the first guess, and how often a bank that fits is packed again with more.
enum { FIRST_BANK_FRAMES = 20000, MAX_GROWTHS = 2 };
// As shares of a bank: what each guess aims for, and what is full enough.
static const double AIMED_SHARE = 0.94, FULL_SHARE = 0.8;

int ct_streamed_frames(const ct_song *song) {
    int frames = ct_timeline_frames(&song->timeline);
    return MAX(song->timeline.loops ? frames : frames - 1, 1);
}

ct_span ct_whole_span(const ct_soundtrack *soundtrack, int track) {
    return (ct_span){track, .to = ct_streamed_frames(ct_soundtrack_song(soundtrack, track)), .whole = true};
}

GArray *ct_list_spans(const ct_soundtrack *soundtrack) {
    GArray *spans = ct_spans_new();
    for (int track = 0; track < (int)soundtrack->songs->len; track++) {
        const ct_flow *flow = ct_soundtrack_song(soundtrack, track)->flow;
        if (!flow)
            ct_spans_add(spans, ct_whole_span(soundtrack, track));
        for (int number = 0; flow && number < (int)flow->sections->len; number++) {
            const ct_flow_section *section = ct_flow_section_at(flow, number);
            ct_spans_add(spans, (ct_span){track, section->from, .to = section->to});
        }
    }
    return spans;
}

const int **ct_cycles_of_spans(const GArray *spans, int *const *cycles) {
    const int **starts = g_new(const int *, spans->len);
    for (int part = 0; part < (int)spans->len; part++)
        starts[part] = cycles[ct_span_at(spans, part).track] + ct_span_at(spans, part).from;
    return starts;
}

// A chain loops by going back to the start of a part, so the loop must have one of its own.
static int next_forced_cut(const ct_song *song, ct_span span, int from, ct_cut_rule *rule) {
    if (!span.whole)
        return span.to;
    int cut = song->timeline.loops && from < song->timeline.loop_start ? song->timeline.loop_start : span.to;
    return rule ? MIN(cut, rule(song, from)) : cut;
}

void ct_add_chain(GArray *chain, const ct_soundtrack *soundtrack, ct_span span, ct_cut_rule *rule) {
    for (int from = span.from, to = 0; from < span.to; from = to) {
        to = next_forced_cut(ct_soundtrack_song(soundtrack, span.track), span, from, rule);
        to = MIN(to, from + CT_MAX_PART_TICKS);
        ct_spans_add(chain, (ct_span){span.track, from, .to = to});
    }
}

// What a voice adds to the join, which is the tick before the new part's first frame. A note costs time for
// a few ticks after it starts, while its lane reads the next. A sound that is cut in two needs envelopes of
// its own, which are also slow to read.
static int join_cycles(const ct_timeline *timeline, int voice, int frame) {
    const ct_cell *first = ct_timeline_cell(timeline, frame, voice);
    const ct_cell *last = ct_timeline_cell(timeline, frame - 1, voice);
    const ct_cell *earlier = ct_timeline_cell(timeline, MAX(frame - 2, 0), voice);
    int cycles = first->flags & CT_SOUNDS && first->mark != CT_MARK_NOTE ? SOUNDING_CYCLES : 0;
    if ((last->flags | earlier->flags) & CT_SOUNDS) {
        cycles += last->level != earlier->level ? LEVEL_CYCLES : 0;
        cycles += last->pitch != earlier->pitch ? PITCH_CYCLES : 0;
    }
    for (int before = MAX(frame - 1 - CT_MAX_DELAY, 0); before < frame; before++) {
        const ct_cell *cell = ct_timeline_cell(timeline, before, voice);
        cycles += cell->mark >= CT_MARK_DOUBTFUL || cell->flags & CT_EVENT_FLAGS ? NOTE_CYCLES : 0;
    }
    return cycles;
}

// The frame near `wanted`, and inside the span, at which a join has the least to do; of equals, the nearest.
static int quietest_cut(const ct_bank_planner *p, ct_span span, int wanted, int part_frames) {
    const ct_song *song = ct_soundtrack_song(p->soundtrack, span.track);
    int shift = p->cuts_quietly ? MIN(part_frames / CUT_SHIFT_DIVISOR, MAX_CUT_SHIFT) : 0;
    int best = wanted, least = G_MAXINT;
    for (int frame = wanted - shift; frame <= MIN(wanted + shift, span.to - 1); frame++) {
        int cycles = 0;
        for (int voice = 0; voice < song->timeline.voices; voice++)
            cycles += ct_song_is_channel(song, voice) ? join_cycles(&song->timeline, voice, frame) : 0;
        if (cycles < least || (cycles == least && ABS(frame - wanted) < ABS(best - wanted))) {
            best = frame;
            least = cycles;
        }
    }
    return best;
}

static bool pack(const ct_bank_planner *p, const GArray *spans, int count, int *bytes) {
    return p->pack(p->context, &g_array_index(spans, ct_span, 0), count, bytes);
}

static void drop_last_bank(const ct_bank_planner *p) {
    g_ptr_array_remove_index(p->banks, p->banks->len - 1);
}

static void replace_first(GArray *spans, const GArray *pieces) {
    g_array_prepend_vals(g_array_remove_index(spans, 0), pieces->data, pieces->len);
}

// ---- By parts ----

static void cut_evenly(const ct_bank_planner *p, ct_span span, int count, GArray *pieces) {
    int frames = span.to - span.from;
    count = CLAMP(count, 1 + (frames - 1) / (CT_MAX_PART_TICKS - 2 * MAX_CUT_SHIFT - 1), frames);
    for (int piece = 1, from = span.from; piece <= count; piece++) {
        int to = span.from + (int)((int64_t)frames * piece / count);
        if (piece < count)
            to = quietest_cut(p, span, to, frames / count);
        ct_spans_add(pieces, (ct_span){span.track, from, .to = to});
        from = to;
    }
}

// A cut that has to be made anyway is tried alone first, as it may be enough.
static void cut_first_span(const ct_bank_planner *p, GArray *waiting, int count) {
    ct_span span = ct_span_at(waiting, 0);
    int cut = next_forced_cut(ct_soundtrack_song(p->soundtrack, span.track), span, span.from, p->cut_rule);
    g_autoptr(GArray) pieces = ct_spans_new();
    if (cut < span.to) {
        cut_evenly(p, (ct_span){span.track, span.from, .to = cut}, 1, pieces);
        cut_evenly(p, (ct_span){span.track, cut, .to = span.to}, 1, pieces);
    } else {
        cut_evenly(p, span, count, pieces);
    }
    replace_first(waiting, pieces);
}

static bool fill_by_parts(const ct_bank_planner *p, GArray *waiting) {
    int count = (int)waiting->len, parts = 0;
    for (bool is_known = p->known_bytes > p->bank_bytes;
         waiting->len && parts + (int)waiting->len <= p->max_parts; is_known = false) {
        int bytes = p->known_bytes;
        if (!is_known && pack(p, waiting, count, &bytes)) {
            g_array_remove_range(waiting, 0, count);
            parts += count;
            count = MIN(2 * count, (int)waiting->len);
            continue;
        }
        if (!is_known)
            drop_last_bank(p);
        if (bytes > MAX_TOTAL_BYTES)
            return false;
        // Pieces share less than the whole did, so an eighth is added.
        int banks = MAX(2, 1 + (bytes + bytes / 8) / p->bank_bytes);
        if (count == 1)
            cut_first_span(p, waiting, banks);
        else if (bytes < 2 * p->bank_bytes)
            count -= MAX(count / 4, 1);
        else
            count = (count + banks - 1) / banks;
    }
    return !waiting->len;
}

// ---- By frames ----

// Moves up to `frames` from the front of `waiting` to `taken`, and returns how many that was. A whole song is
// cut only if it comes first, so one that fits a bank of its own stays whole.
static int take_frames(const ct_bank_planner *p, GArray *waiting, int frames, GArray *taken) {
    if (ct_span_at(waiting, 0).whole && ct_span_at(waiting, 0).to > frames) {
        g_autoptr(GArray) chain = ct_spans_new();
        ct_add_chain(chain, p->soundtrack, ct_span_at(waiting, 0), p->cut_rule);
        replace_first(waiting, chain);
    }
    int left = frames;
    while (waiting->len && ct_span_at(waiting, 0).to - ct_span_at(waiting, 0).from <= left) {
        ct_spans_add(taken, ct_span_at(waiting, 0));
        left -= ct_span_at(waiting, 0).to - ct_span_at(waiting, 0).from;
        g_array_remove_index(waiting, 0);
    }
    if (!left || !waiting->len || ct_span_at(waiting, 0).whole)
        return frames - left;
    ct_span *rest = &g_array_index(waiting, ct_span, 0);
    ct_span piece = {rest->track, rest->from, .to = quietest_cut(p, *rest, rest->from + left, left)};
    ct_spans_add(taken, piece);
    rest->from = piece.to;
    return frames - left + piece.to - piece.from;
}

static bool fill_by_frames(const ct_bank_planner *p, GArray *waiting) {
    for (int frames = FIRST_BANK_FRAMES, growths = 0; waiting->len && (int)p->banks->len < p->max_banks;) {
        g_autoptr(GArray) rest = g_array_copy(waiting), taken = ct_spans_new();
        int taken_frames = take_frames(p, rest, frames, taken), bytes = 0;
        bool fits = pack(p, taken, (int)taken->len, &bytes);
        double share = (double)bytes / p->bank_bytes;
        double factor = fits ? AIMED_SHARE / share : MIN(AIMED_SHARE / share, FULL_SHARE);
        frames = (int)CLAMP(taken_frames * factor, 1, G_MAXINT / 4);
        if (fits && (!rest->len || share >= FULL_SHARE || growths == MAX_GROWTHS)) {
            g_array_append_vals(g_array_set_size(waiting, 0), rest->data, rest->len);
            growths = 0;
            continue;
        }
        drop_last_bank(p);
        if (fits)
            growths++;
    }
    return !waiting->len;
}

bool ct_fill_banks(const ct_bank_planner *planner, GArray *spans) {
    return planner->cuts_evenly ? fill_by_parts(planner, spans) : fill_by_frames(planner, spans);
}
