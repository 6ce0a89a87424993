// Replaces repeated phrases by calls, much as LZ77 does, but without a buffer to copy from.
//
// A call names an earlier place in the packed streams and a number of notes. The driver plays that many from
// there, and comes back. So a phrase needs no header and no return, and any part of one can be called too: A
// B C D A B C D B C becomes A B C D, a call of 4 notes from A, and a call of 2 from B.
//
// What is called may hold calls itself, and each takes a frame of the lane's stack. But a call that outlasts
// the one around it need not come back, so it is a plain jump. That makes a call into its own past a counted
// repeat: A B A B A B A B is A B and one call of 6 notes.
#pragma once

#include "pack/notes.h"

enum { CT_MAX_DEPTH = 5, CT_MAX_CALL_NOTES = 255, CT_PAGE_BYTES = 256 };
enum { CT_NEAR_CALL_BYTES = 2, CT_FAR_CALL_BYTES = 3 };

// One entry of a packed stream: a token, a call, or the jump that closes a loop.
typedef struct {
    ct_token token; // if `target` is -1
    int target;     // the item that a call or jump goes to
    int notes;      // that a call plays; 0 for the jump that closes a loop
    int offset;     // in bytes
    bool near;      // the call has its two-byte form
} ct_item;

typedef struct {
    ct_token first, second;
} ct_pair;

typedef struct {
    GArray *items;  // of all the streams, one after the other
    GArray *starts; // of int: each stream's first item
    GArray *depths; // of int: how many calls each stream can be inside at once
    GArray *pairs;  // of ct_pair; NULL until some have been joined
    int bytes;
} ct_phrases;

typedef struct {
    int (*token_bytes)(const void *context, ct_token token);
    const void *context;
    int near_notes;      // the longest near call
    int least_tokens;    // that a phrase must have, for it to be looked for
    bool guards_returns; // where no call may be entered, none may end either
    int farthest_bytes;  // that a call reaches back; 0 for the 32 pages of encode.h's far calls
} ct_phrase_costs;

typedef struct {
    int least_saving; // in bytes, for a call to be made
    bool intervals;   // notes are written as intervals where they can be
    bool direct;      // no call leads straight to another
} ct_phrase_style;

typedef struct {
    int bytes;
    int calls; // that one pass through the stream enters
} ct_stream_cost;

// Packs streams one after the other. Each may call into those before it.
typedef struct ct_phraser ct_phraser;

ct_phraser *ct_phraser_new(const ct_phrase_costs *costs);
ct_stream_cost ct_phraser_add(ct_phraser *phraser, const ct_stream *stream, int depth_limit,
                              ct_phrase_style style);
// Takes the last stream out again, so that another form of it can be tried.
void ct_phraser_undo(ct_phraser *phraser);
// Frees the phraser.
ct_phrases ct_phraser_finish(ct_phraser *phraser);
void ct_phrases_clear(ct_phrases *phrases);

static inline ct_item *ct_phrases_item(const ct_phrases *phrases, int index) {
    return &g_array_index(phrases->items, ct_item, index);
}

static inline int ct_call_bytes(bool near) {
    return near ? CT_NEAR_CALL_BYTES : CT_FAR_CALL_BYTES;
}

// The bytes from a call's last one back to its target.
static inline int ct_call_distance(const ct_phrases *phrases, const ct_item *call) {
    return call->offset + ct_call_bytes(call->near) - 1 - ct_phrases_item(phrases, call->target)->offset;
}
