// What a target hands the packer: for each lane of each part, what the driver must do in every frame.
#pragma once

#include "song/soundtrack.h"

enum { CT_MAX_LANES = 8, CT_MAX_ACTIONS = 2, CT_MAX_DURATION = 255 };

// A lane's stream is a sequence of tokens: a kind in the high half, and a value in the low.
typedef uint32_t ct_token;

typedef enum {
    // These start something, and the lane then waits for its duration.
    CT_NOTE,     // value: an index into the pitch table, or the number of an event
    CT_INTERVAL, // a note, as its distance from the last one plus CT_MAX_INTERVAL
    CT_REST,
    CT_RELEVEL, // starts the level envelope and lets the pitch go on
    CT_END,
    // These act at once.
    CT_TIMBRE,
    CT_ACTION, // value: the target's action in the high byte, and its operand in the low
    // These only prepare the next note, so they may be read in an earlier frame.
    CT_DURATION,
    CT_TIMED_LEVEL, // value: the number of a pair of a duration and a level (pairs.h)
    CT_LEVEL,       // value: 1 + the envelope's offset in its pool; 0 lets the running one go on
    CT_INSTRUMENT,  // value: the number of a pair of a level and a pitch
    CT_PITCH,       // value: 1 + the envelope's offset in its pool; 0 holds the note's own pitch
    CT_TOKEN_KINDS,
} ct_token_kind;

enum { CT_MAX_INTERVAL = 12 };

static inline ct_token ct_token_make(ct_token_kind kind, int value) {
    return (ct_token)kind << 16 | (ct_token)value;
}

static inline ct_token_kind ct_token_kind_of(ct_token token) {
    return token >> 16;
}

static inline int ct_token_value(ct_token token) {
    return (int)(token & 0xFFFF);
}

static inline bool ct_token_waits(ct_token token) {
    return ct_token_kind_of(token) <= CT_END;
}

enum {
    CT_STEP_SILENT = 1 << 0, // any pitch will do
    CT_STEP_RIGID =
        1 << 1, // not silent, but the pitch must not be written; only a step with actions may change this
    CT_STEP_EVENT = 1 << 2,  // on a lane of events: the one numbered `pitch` happens
    CT_STEP_FORCED = 1 << 3, // the pitch must be written, even if it is the last one
};

typedef struct {
    uint16_t pitch;
    uint8_t volume; // 0 to 15
    uint8_t timbre; // the rest of the level; during a silence it may change only where a note starts
    uint8_t flags;
    uint8_t mark, note; // the timeline's hints
    uint8_t action_count;
    uint16_t actions[CT_MAX_ACTIONS]; // values of CT_ACTION tokens; a step with any starts a note, unless it
                                      // is tied
} ct_step;

typedef enum { CT_PITCHED, CT_UNPITCHED, CT_EVENTS } ct_lane_kind;

// A song, or a stretch of one that is too large to be packed whole.
typedef struct {
    int frames;
    int loop_start; // -1 if the part ends, which every lane then says, the first lane first
    bool continues; // from another part
    const ct_step *steps[CT_MAX_LANES]; // NULL for a lane that the part does not have
    bool has_timbre[CT_MAX_LANES];      // of its first step, as every part before it leaves that one
    // By frame: flattening has ruled that nothing starts there. NULL for a lane where it may not.
    uint8_t *ties[CT_MAX_LANES];
} ct_part;

typedef struct {
    int lanes;
    int delayable_lanes; // the first so many can read their notes ahead
    ct_lane_kind kinds[CT_MAX_LANES];
    bool unused[CT_MAX_LANES]; // the driver never looks at these
    uint8_t first_timbres[CT_MAX_LANES];
    uint16_t scale[CT_SCALE_NOTES];
    const ct_part *parts;
    int part_count;
    bool may_lead[CT_MAX_LANES]; // the lane can set each note up in the frame before it starts
    bool has_ready_notes; // the driver is given each stream's first note as read, so no call may lead to it
} ct_pack_input;

// A lane may read its next note up to this many frames after one has begun.
enum { CT_MAX_DELAY = 3 };

// How far a stretch is looked at, to see whether it must be split and where.
enum { CT_LOOK_AHEAD_FRAMES = CT_MAX_DURATION + CT_MAX_DELAY + 1 };

// The frames of a stretch's first piece. What is left must be long enough for the lane to read ahead in.
static inline int ct_first_piece_frames(int frames) {
    return frames <= CT_MAX_DURATION ? frames : MIN(CT_MAX_DURATION, frames - CT_MAX_DELAY - 1);
}

// On a lane of events: the frame at which the wait that begins at `start` is over.
static inline int ct_event_end(const ct_part *part, const ct_step *steps, int start) {
    int end = start + 1;
    while (end < part->frames && end - start < CT_LOOK_AHEAD_FRAMES && end != part->loop_start &&
           !(steps[end].flags & CT_STEP_EVENT))
        end++;
    return start + ct_first_piece_frames(end - start);
}

static inline bool ct_has_one_timbre(const ct_part *part, const ct_step *steps, int timbre) {
    for (int frame = 0; frame < part->frames; frame++)
        if (steps[frame].timbre != timbre)
            return false;
    return true;
}
