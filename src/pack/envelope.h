// An envelope is how a note's level, or its pitch, goes on from frame to frame. It has two forms here.
//
// A *spelling* has one symbol for each frame, which makes it easy to see that one envelope begins another. A
// ct_envelope has the *ops* that the driver runs: each is a symbol and the frames until the next, and the
// last may jump back. The volumes 9 9 7 5 7 5 7 5 are spelt 9, keep, 7, 5, 7, 5, 7, 5, and fold into three
// ops: 9 for two frames, and then 7 and 5 in a loop.
#pragma once

#include "pack/input.h"

// The two sides of a note that have envelopes.
typedef enum { CT_LEVELS, CT_PITCHES, CT_ASPECTS } ct_aspect;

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

// From the lowest: 16 bits of value, 8 of kind, and 8 of a level's command. Then, for a raw pitch, 16 each
// for the last and the first of the actions that come with it, each plus 1.
typedef uint64_t ct_symbol;

static inline ct_symbol ct_symbol_make(ct_symbol_kind kind, int value) {
    return (ct_symbol)kind << 16 | (uint16_t)value;
}

static inline ct_symbol_kind ct_symbol_kind_of(ct_symbol symbol) {
    return symbol >> 16 & 0xFF;
}

static inline ct_symbol ct_symbol_with_command(ct_symbol symbol, int command) {
    return symbol | (ct_symbol)command << 24;
}

static inline int ct_symbol_command(ct_symbol symbol) {
    return (int)(symbol >> 24 & 0xFF);
}

// Of a CT_TIMBRED symbol.
static inline int ct_symbol_timbre(ct_symbol symbol) {
    return (int)(symbol >> 8 & 0xFF);
}

// The bytes with which a level's symbol sets its timbre.
static inline int ct_timbre_bytes(ct_symbol symbol) {
    if (ct_symbol_kind_of(symbol) != CT_TIMBRED)
        return 0;
    return ct_symbol_timbre(symbol) < CT_SHORT_TIMBRES ? 1 : 2;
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

// The value is signed.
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

// The most frames that a pitch symbol holds for without a byte of waiting, or 0 if the format has no such
// bytes.
static inline int ct_own_frames(const ct_format *format, ct_symbol symbol) {
    if (symbol == ct_symbol_make(CT_OFFSET, 0))
        return format->home_frames;
    ct_symbol_kind kind = ct_symbol_kind_of(symbol);
    return kind == CT_DELTA || kind == CT_OFFSET ? format->delta_frames : 0;
}

int ct_op_bytes(const ct_format *format, ct_op op);

// Turns the first frames of a spelling into ops, without a loop.
void ct_envelope_read(ct_envelope *envelope, const ct_symbol *symbols, int frames);

// Shortens the envelope to the fewest bytes that begin in the same way, and sets `bytes`. What it plays after
// that does not matter, as the note has ended. A loop of fewer than `loop_frames` is unrolled, to save
// cycles.
void ct_envelope_fold(ct_envelope *envelope, const ct_format *format, int loop_frames);

// ---- spell.c ----

// An unpitched lane's notes come after the scale's, one for each pitch.
enum { CT_UNPITCHED_NOTES = 256, CT_ALL_NOTES = CT_SCALE_NOTES + CT_UNPITCHED_NOTES };

// A lane's scale, ready to be searched.
typedef struct {
    const uint16_t *pitches;         // by note
    uint8_t falling[CT_SCALE_NOTES]; // the notes, from the greatest pitch down
    int first_lane;                  // that has it
} ct_scale;

ct_scale ct_scale_of_lane(const ct_pack_input *input, int lane);

// Some frames of a lane.
typedef struct {
    const ct_step *steps;
    int frames;
    ct_lane_kind kind;
    const ct_scale *scale;
    const uint8_t *ties; // as a part's
    bool has_timbres;    // the lane uses more than one
    bool follows;        // steps[-1] sounds, and is the only step that ever comes before
} ct_stretch;

// One way to write a stretch.
typedef struct {
    ct_spelling spelling;
    int note;        // that a pitch envelope is relative to
    bool own_timbre; // a level envelope sets the timbre itself
} ct_spelt;

typedef struct {
    const ct_format *format;
    bool has_tied_actions; // so an envelope may not run on past its end, even unheard
} ct_speller;

extern const int CT_SPELLING_STYLES[CT_ASPECTS];
// Returns false if the style does not suit the stretch. Style 0 suits any that has sound.
bool ct_spell(const ct_speller *speller, ct_aspect aspect, ct_stretch stretch, int style, ct_spelt *spelt);

static inline bool ct_step_sounds(const ct_step *step) {
    return !(step->flags & CT_STEP_SILENT);
}
