// Shares songs out among banks of ROM, for any console.
//
// A bank holds one player, cut to fit, and the data that it plays. It is packed from spans: stretches of the
// songs' frames. Once packed, a span is called a part. A song that is too large for one bank becomes a chain
// of parts, and the tick in which the driver goes from one part to the next is a join.
#pragma once

#include "song/soundtrack.h"

// The longest part that another may follow, as the drivers count its ticks in two bytes.
enum { CT_MAX_PART_TICKS = 0xFF00 };

typedef struct {
    int track;
    int from, to; // frames of its timeline
    bool whole;   // it is all of the song, and so loops or ends by itself
    int voice;    // only where a console packs each voice of an effect apart
} ct_span;

static inline ct_span ct_span_at(const GArray *spans, int number) {
    return g_array_index(spans, ct_span, number);
}

static inline GArray *ct_spans_new(void) {
    return g_array_new(false, false, sizeof(ct_span));
}

static inline void ct_spans_add(GArray *spans, ct_span span) {
    g_array_append_val(spans, span);
}

// The frames that a song's data covers. A song that ends falls silent in its last frame, which is left to the
// driver's own stop unless it is the only one.
int ct_streamed_frames(const ct_song *song);
ct_span ct_whole_span(const ct_soundtrack *soundtrack, int track);
// A span for each section of a song with a flow, and a whole one for each other song.
GArray *ct_list_spans(const ct_soundtrack *soundtrack);
// `cycles` has an array for each track. Returns where each span starts in those, for the caller to free.
const int **ct_cycles_of_spans(const GArray *spans, int *const *cycles);

// Returns the first frame after `from` at which a console needs a chain to start a new part.
typedef int ct_cut_rule(const ct_song *song, int from);

// Appends a span as parts that a driver can count. A whole song is also cut where its loop starts, and where
// `rule` says unless that is NULL.
void ct_add_chain(GArray *chain, const ct_soundtrack *soundtrack, ct_span span, ct_cut_rule *rule);

// What a console gives the planner.
typedef struct {
    const ct_soundtrack *soundtrack;
    GPtrArray *banks; // the console's own kind; it frees those that are removed
    int bank_bytes, max_banks, max_parts;
    // Packs the spans and appends the bank to `banks`, even if it does not fit. Returns whether it fits, and
    // sets an upper bound on its size, or an estimate if it is too large.
    bool (*pack)(void *context, const ct_span *spans, int count, int *bytes);
    void *context;
    ct_cut_rule *cut_rule; // may be NULL
    bool cuts_quietly;     // a cut may move to a tick that has little to do, from where the size puts it
    bool cuts_evenly;      // see banks.c
    int known_bytes;       // what all the spans take together, if an earlier try has shown that; else 0
} ct_bank_planner;

// Packs the spans into banks, in order, and empties the list. Returns false if they need too many banks or
// parts.
bool ct_fill_banks(const ct_bank_planner *planner, GArray *spans);
