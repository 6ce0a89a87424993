// Turns the packer's input into pools of envelopes, a pitch table, and a stream of tokens for each lane of
// each part. cut.c decides where the pieces start and which envelopes they play, and notes.c writes them
// down.
#pragma once

#include "pack/pool.h"

// ---- cut.c ----

// Frames of a lane that one envelope plays, up to the start of the next piece.
typedef struct {
    int start; // a frame of the part
    int node;  // in the aspect's trie; 0 for silence
    int note;  // these two are as in ct_spelt
    bool own_timbre;
} ct_piece;

// Prices are in bytes of stream for each time that a piece is written out.
typedef struct {
    float piece_price[CT_ASPECTS], rest_price, timbre_price;
    int loop_frames;                  // the shortest loop that an envelope may have
    uint8_t note_marks[CT_MAX_LANES]; // the least mark that starts a note
} ct_cut_options;

typedef struct {
    ct_trie *tries[CT_ASPECTS];
    int plain_node;                // the pitch envelope that just holds the note
    GPtrArray *pieces[CT_ASPECTS]; // a GArray of ct_piece for each stream
} ct_cutting;

ct_cutting ct_cut(const ct_pack_input *input, const ct_format *format, const ct_cut_options *options);

// ---- notes.c ----

typedef struct {
    GArray *tokens;
    int loop_token;       // where the stream jumps back to at its end, or -1
    GByteArray *no_calls; // by note: true if no call may be entered on the way to it
    int style;            // which of the ways to parse it has been chosen
} ct_stream;

// The run of a lane's own scale that is used. Its first note has the value `first_value` in a CT_NOTE.
typedef struct {
    int first_note, count, first_value;
} ct_scale_run;

typedef struct {
    ct_pool pools[CT_ASPECTS];
    GArray *pitch_table;                 // of uint16_t: the common scale's pitch for each value of a CT_NOTE
    ct_scale_run own_runs[CT_MAX_LANES]; // for the first lane that has each own scale
    GArray *streams;                     // of ct_stream, for each lane of each part
} ct_notes;

static inline ct_stream *ct_stream_at(const ct_notes *notes, int number) {
    return &g_array_index(notes->streams, ct_stream, number);
}

typedef struct {
    ct_cut_options cut;
    bool plain_path;    // the driver has a quick way to hold a note's own pitch
    bool prefers_plain; // takes it even where the pitch envelope already chosen would do
} ct_notes_options;

ct_notes ct_notes_make(const ct_pack_input *input, const ct_format *format, const ct_notes_options *options);
void ct_notes_clear(ct_notes *notes);

// Notes are counted through the stream. Returns false if calls were already forbidden at this one.
bool ct_stream_forbid_calls(ct_stream *stream, int note);
// Gives a lane's stream the style and the forbidden calls of one that was cut differently.
void ct_stream_inherit(ct_stream *stream, const ct_stream *old);
// A copy of the tokens in which the notes that lie near enough to the one before are intervals, so that
// transposed phrases are equal.
GArray *ct_stream_as_intervals(const ct_stream *stream);
void ct_stream_clear(void *stream);
