// Turns a score into envelopes, a pitch table, and a stream of tokens for each lane.
#pragma once

#include "pack/cut.h"
#include "pack/pool.h"

typedef struct {
    GArray *tokens;
    int loop_token;       // where the stream jumps back to at its end, or -1
    GByteArray *no_calls; // by note: true if no call may be entered on the way to it
    int style;            // which of the ways to parse it has been chosen
} ct_stream;

typedef struct {
    ct_pool pools[CT_ASPECTS];
    GArray *pitch_table; // of uint16_t
    GArray *streams;     // of ct_stream, for each lane of each part
} ct_notes;

typedef struct {
    ct_cut_options cut;
    bool plain_path;    // the driver has a quick way to hold a note's own pitch
    bool prefers_plain; // takes it even where the pitch envelope already chosen would do
} ct_notes_options;

void ct_notes_make(ct_notes *notes, const ct_pack_input *input, const ct_format *format,
                   const ct_notes_options *options);
void ct_notes_clear(ct_notes *notes);

// Returns false if they were already forbidden.
bool ct_stream_forbid_calls(ct_stream *stream, int note);
// Gives a lane's stream the style and the forbidden calls of one that was cut differently.
void ct_stream_inherit(ct_stream *stream, const ct_stream *old);
// A copy of the tokens in which the notes that lie near enough to the one before are intervals, so that
// transposed phrases are equal.
GArray *ct_stream_as_intervals(const ct_stream *stream);
void ct_stream_clear(void *stream);
