// Stores beats that repeat only once, for --bpm. In music that was made on a computer a bar often comes again
// almost sample for sample, and the encoder adds some noise anyway, which hides a small difference.
//
// A beat is replaced by the closest of the stored beats before it, if they differ by less than a limit. The
// limit is found by bisection: it is the highest at which all those differences together stay within the loss
// that is allowed. The spans are then split, to jump to the stored beats and back.
#include "consoles/megadrive/stream/stream.h"

#include <math.h>

enum { GLANCE_SAMPLES = 32, SEARCH_STEPS = 9, MOST_EDGE_LEVELS = 8 };

// The difference between a beat and its repeat is at least 20 dB below the beat, or below the encoder's
// noise.
static const double LEAST_LIKENESS = 100;
// Going on from the last repeat spares a join, so another must be this much closer.
static const double WORTH_A_JOIN = 0.8;

typedef struct {
    size_t from, bytes;
    double most_error;
    int stored_as; // the beat that is played in its place, or its own number
} beat;

// The sum of the squared differences, in levels. It gives up once that reaches `limit`.
static double difference(const int16_t *a, const int16_t *b, size_t count, double limit) {
    int64_t sum = 0;
    for (size_t at = 0; at < count && (double)sum < limit * CT_LEVEL_STEP * CT_LEVEL_STEP;)
        for (size_t end = MIN(at + GLANCE_SAMPLES, count); at < end; at++)
            sum += (int64_t)(a[at] - b[at]) * (a[at] - b[at]);
    return (double)sum / (CT_LEVEL_STEP * CT_LEVEL_STEP);
}

static GArray *list_beats(const md_stream *stream, double noise) {
    GArray *beats = g_array_new(false, false, sizeof(beat));
    for (int i = 0; i < (int)stream->reels->len; i++) {
        const md_reel *reel = md_reel_at(stream, i);
        g_autofree int16_t *silence = g_new0(int16_t, md_code_samples(stream) * reel->beat_bytes);
        for (size_t from = reel->from; from + reel->beat_bytes <= reel->to; from += reel->beat_bytes) {
            double energy = difference(md_samples_at(stream, from), silence,
                                       md_code_samples(stream) * reel->beat_bytes, INFINITY);
            beat own = {from, reel->beat_bytes,
                        fmax(energy / LEAST_LIKENESS, noise * (double)reel->beat_bytes), 0};
            g_array_append_val(beats, own);
        }
    }
    return beats;
}

// If the first or the last samples differ much, the wave would have to be bent far to join them.
static bool edges_agree(const int16_t *a, const int16_t *b, size_t count) {
    return MAX(abs(a[0] - b[0]), abs(a[count - 1] - b[count - 1])) <= MOST_EDGE_LEVELS * CT_LEVEL_STEP;
}

// Sets a beat's `stored_as`, trying first the one after the last beat's. Returns the error, which is 0 if the
// beat is stored itself.
static double find_twin(const md_stream *stream, beat *beats, int number, double limit) {
    beat *own = &beats[number];
    int next = number ? beats[number - 1].stored_as + 1 : 0;
    double error = 0, least = fmin(limit, own->most_error) + DBL_EPSILON;
    size_t count = own->bytes * md_code_samples(stream);
    own->stored_as = number;
    for (int turn = 0; turn < number && least > 0; turn++) {
        int other = (next + turn) % number;
        const int16_t *first = md_samples_at(stream, own->from),
                      *second = md_samples_at(stream, beats[other].from);
        if (beats[other].stored_as != other || beats[other].bytes != own->bytes ||
            !edges_agree(first, second, count))
            continue;
        double apart = difference(first, second, count, least);
        if (apart < least) {
            own->stored_as = other;
            error = apart;
            least = other == next ? WORTH_A_JOIN * apart : apart;
        }
    }
    return error;
}

static double match_beats(const md_stream *stream, GArray *beats, double limit) {
    double error = 0;
    for (int number = 0; number < (int)beats->len; number++)
        error += find_twin(stream, (beat *)beats->data, number, limit);
    return error;
}

// Lengthens the last span from `first` on, if the piece follows it on the tape.
static void append_piece(GArray *spans, guint first, md_span piece) {
    md_span *last = spans->len > first ? &g_array_index(spans, md_span, spans->len - 1) : NULL;
    if (last && last->to == piece.from)
        last->to = piece.to;
    else if (piece.from < piece.to)
        g_array_append_val(spans, piece);
}

static bool can_stand_alone(size_t bytes) {
    return !bytes || bytes >= MD_SHORTEST_SPAN;
}

// Appends a span, in pieces that jump to the stored twin of each beat that lies within it.
static void split_span(const md_stream *stream, md_span span, const GArray *list) {
    GArray *spans = stream->spans;
    const beat *beats = (const beat *)list->data;
    guint first = spans->len;
    size_t done = span.from;
    for (guint i = 0; i < list->len; i++) {
        size_t from = beats[i].from, to = from + beats[i].bytes, twin = beats[beats[i].stored_as].from;
        if (twin == from || from < done || to > span.to || !can_stand_alone(from - done) ||
            !can_stand_alone(span.to - to))
            continue;
        append_piece(spans, first, (md_span){done, from, done, 0, 0, 0});
        append_piece(spans, first, (md_span){twin, twin + beats[i].bytes, from, 0, 0, 0});
        done = to;
    }
    append_piece(spans, first, (md_span){done, span.to, done, 0, 0, 0});
    for (md_span *piece = md_span_at(stream, (int)first); piece < md_span_at(stream, (int)spans->len);
         piece++)
        piece->frame = span.frame + (int)(md_code_samples(stream) * (double)(piece->original - span.from) /
                                          stream->rate_hz * stream->song->rate_hz);
    g_array_index(spans, md_span, spans->len - 1).padding = span.padding;
}

void md_share_repeats(md_stream *stream, double noise, double loss_db) {
    g_autoptr(GArray) beats = list_beats(stream, noise);
    double allowed = noise * (double)stream->whole_bytes * (pow(10, loss_db / 10) - 1);
    double low = allowed / MAX(beats->len, 1), high = allowed;
    for (int step = 0; step < SEARCH_STEPS; step++) {
        double middle = sqrt(low * high);
        if (match_beats(stream, beats, middle) <= allowed)
            low = middle;
        else
            high = middle;
    }
    match_beats(stream, beats, low);

    g_autoptr(GArray) old = g_steal_pointer(&stream->spans);
    stream->spans = g_array_new(false, true, sizeof(md_span));
    for (int number = 0; number < (int)stream->flow->sections->len; number++) {
        ct_flow_section *section = ct_flow_section_at(stream->flow, number);
        int from = (int)stream->spans->len;
        for (int span = section->from; span < section->to; span++)
            split_span(stream, g_array_index(old, md_span, span), beats);
        *section = (ct_flow_section){from, (int)stream->spans->len};
    }
}
