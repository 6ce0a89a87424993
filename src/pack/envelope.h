// An envelope as a string of symbols, one a frame, and as the steps that a driver runs.
#pragma once

#include "pack/format.h"

typedef enum {
    CT_KEEP,     // nothing changes
    CT_VOLUME,   // value: the volume
    CT_TIMBRED,  // value: the timbre in the high byte, and the volume in the low
    CT_OFFSET,   // the note's pitch, plus value
    CT_ARPEGGIO, // the pitch of the note that is value semitones away
    CT_DELTA,    // the last frame's pitch, plus value
    CT_LEAP,     // the same, too far for one byte
    CT_RAW,      // value is the pitch
} ct_symbol_kind;

// From the top: the actions that a raw pitch may come with, 16 bits each and the last lowest; its kind; its
// value.
typedef uint64_t ct_symbol;

static inline ct_symbol ct_symbol_make(ct_symbol_kind kind, int value) {
    return (ct_symbol)kind << 16 | (uint16_t)value;
}

static inline ct_symbol_kind ct_symbol_kind_of(ct_symbol symbol) {
    return symbol >> 16 & 0xFFFF;
}

static inline ct_symbol ct_symbol_with_actions(ct_symbol symbol, const ct_step *step) {
    uint64_t actions = 0;
    for (int i = 0; i < step->action_count; i++)
        actions = actions << 16 | (step->actions[i] + 1U);
    return actions << 32 | symbol;
}

// Counted from the last. Returns -1 if the symbol has no such action.
static inline int ct_symbol_action(ct_symbol symbol, int number) {
    return (int)(symbol >> (32 + 16 * number) & 0xFFFF) - 1;
}

static inline int ct_symbol_value(ct_symbol symbol) {
    return (int)((symbol & 0xFFFF) ^ 0x8000) - 0x8000;
}

typedef struct {
    int frames;
    ct_symbol symbols[CT_MAX_DURATION];
} ct_spelling;

// A symbol and the frames until the next. CT_MAX_DURATION frames outlast any note.
typedef struct {
    ct_symbol symbol;
    int frames;
} ct_op;

typedef struct {
    int count;
    int loop; // the op that follows the last, or -1 if no note gets that far
    int bytes;
    ct_op ops[CT_MAX_DURATION];
} ct_envelope;

// The most frames that a pitch symbol's own bytes can say, or 0.
static inline int ct_own_frames(const ct_format *format, ct_symbol symbol) {
    if (symbol == ct_symbol_make(CT_OFFSET, 0))
        return format->home_frames;
    ct_symbol_kind kind = ct_symbol_kind_of(symbol);
    return kind == CT_DELTA || kind == CT_OFFSET ? format->delta_frames : 0;
}

int ct_op_bytes(const ct_format *format, ct_op op);

// Gives each op the frames that it has in the spelling.
void ct_envelope_read(ct_envelope *envelope, const ct_symbol *symbols, int frames);

// Makes the shortest envelope that begins like this one. A loop of fewer than `loop_frames` is unrolled.
void ct_envelope_fold(ct_envelope *envelope, const ct_format *format, int loop_frames);
