// What a back end gives the packer: the music, as what the driver must do in every frame, and the limits and
// costs of that driver. It is all that the packer knows of a console.
//
// A *lane* is something that the driver steps through by itself: a voice, or a list of events such as cues. A
// *part* is a song, or a stretch of one that is too large to be packed whole. Each lane of each part has a
// *step* for every frame, and becomes one *stream* of tokens. Streams are numbered part by part, so that of a
// lane is part * lanes + lane.
//
// The byte format (encode.h) sets these limits, which a back end must bring its cells within:
// - A pitch has 16 bits, as the pitch table and a raw pitch have two bytes. On an unpitched lane it has 8.
// - A volume has 4 bits. A timbre has 4 too, or 8 for a driver that reads escapes in its level envelopes.
//   Whatever else a chip needs, such as a patch, is a command, an action or a lane of its own.
// - A note lasts up to CT_MAX_DURATION frames, and a longer one is split.
#pragma once

#include "song/soundtrack.h"

enum { CT_MAX_LANES = CT_MAX_VOICES + 4 }; // a few more for cues and patches
enum { CT_MAX_ACTIONS = 2, CT_MAX_DURATION = 255 };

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
    CT_ACTION, // value: the driver's action in the high byte, and its operand in the low
    // These only prepare the next note, so they may be read in an earlier frame.
    CT_DURATION,
    CT_TIMED_LEVEL, // value: the number of a pair of a duration and a level (alphabet.h)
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

// The flags of a step.
enum {
    CT_STEP_SILENT = 1 << 0, // any pitch will do
    CT_STEP_RIGID = 1 << 1,  // it sounds, but the pitch must not be written until a step with actions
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
    // The values of CT_ACTION tokens. A step that has any starts a note, unless it is tied.
    uint16_t actions[CT_MAX_ACTIONS];
    // If not 0, something for the driver to do once, such as a key-on. Unlike an action it is part of the
    // level envelope, so it starts no note and costs the stream nothing. The step must not be silent.
    uint8_t command;
} ct_step;

// In a level envelope, these are the timbres and the command that take one byte. Others take two.
enum { CT_SHORT_TIMBRES = 16, CT_SHORT_COMMAND = 1 };
// A stream needs a code for each timbre that it names, so any from this one up are left to the envelopes.
enum { CT_STREAM_TIMBRES = 48 };

// A pitched lane's notes come from the scale. An unpitched lane, such as a noise, has a note for each pitch.
typedef enum { CT_PITCHED, CT_UNPITCHED, CT_EVENTS } ct_lane_kind;

typedef struct {
    int frames;
    int loop_start; // -1 if the part ends, which every lane then says, the first lane first
    bool continues; // from another part
    const ct_step *steps[CT_MAX_LANES]; // NULL for a lane that the part does not have
    bool has_timbre[CT_MAX_LANES];      // every part that leads here leaves the first step's timbre set
    // By frame: true where a note is tied to the one before (peaks.h). NULL for a lane that allows no ties.
    uint8_t *ties[CT_MAX_LANES];
} ct_part;

typedef struct {
    int lanes;
    int delayable_lanes; // the first so many can read their notes ahead
    ct_lane_kind kinds[CT_MAX_LANES];
    bool unused[CT_MAX_LANES]; // the driver never looks at these
    uint8_t first_timbres[CT_MAX_LANES];
    uint16_t scale[CT_SCALE_NOTES]; // as periods, which fall; any other order only costs bytes
    // For a lane whose pitches follow another law: its own CT_SCALE_NOTES pitches, in any order. A note has
    // the same code in every scale, so phrases are shared between them.
    const uint16_t *own_scales[CT_MAX_LANES];
    const ct_part *parts;
    int part_count;
    bool may_lead[CT_MAX_LANES];  // the lane can set each note up in the frame before it starts
    bool must_lead[CT_MAX_LANES]; // and it always does
    bool has_ready_notes; // the driver is given each stream's first note as read, so no call may lead to it
} ct_pack_input;

// The first lane that has the same scale as this one.
static inline int ct_first_lane_of_scale(const ct_pack_input *input, int lane) {
    int first = 0;
    while (input->own_scales[first] != input->own_scales[lane])
        first++;
    return first;
}

// A lane may read its next note up to this many frames after one has begun.
enum { CT_MAX_DELAY = 3 };

// How far a stretch is looked at, to see whether it must be split and where.
enum { CT_LOOK_AHEAD_FRAMES = CT_MAX_DURATION + CT_MAX_DELAY + 1 };

// How many frames of a note go into its first piece. If it must be split, enough are left for the lane to
// read ahead in the rest.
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

// A stream's byte codes are shared out among these classes. The first are the token kinds, with a code
// for each value. The rest take operands.
typedef enum {
    CT_NEAR_CALL = CT_TOKEN_KINDS, // a code for each length; then the distance
    CT_FAR_CALL,                   // a code for each page of distance; then the length and the rest of it
    CT_ANY_LEVEL,                  // a code for each page of the pool; then the rest of the offset
    CT_ANY_PITCH,
    CT_ANY_DURATION, // one code; then the duration
    CT_CODE_CLASSES,
} ct_code_class;

// The limits and costs of a driver.
typedef struct {
    int level_run_frames, pitch_wait_frames; // the most frames that one byte of an envelope can hold for
    // If not 0, the byte of a delta, and that of an offset of 0, also holds for up to so many frames or for
    // ever. Any other offset is then written as those two in a row, and can only start an envelope.
    int delta_frames, home_frames;
    int offset_limit, arpeggio_limit, delta_limit; // each ranges from -limit to limit - 1
    int loop_bytes;                                // the longest loop of an envelope
    // If not 0, a raw pitch can come with a step's actions, if the last is of kind 0, for this many bytes
    // more. Such steps can then be tied.
    int action_bytes;
    // If not 0, a pool of more bytes needs longer pointers, whose RAM comes out of the call stack's.
    int narrow_pool_bytes;
    bool plain_lanes; // whatever the goal, a lane with no pitch envelopes has no tokens for them

    int class_bytes[CT_CODE_CLASSES];  // of driver code, if the class is used at all
    int class_cycles[CT_CODE_CLASSES]; // to read one
    int push_cycles;                   // more for a call that will return
    int walk_cycles, return_cycles;    // to find the next note at once; to return from a call first
    int interval_bytes;  // that intervals must save on a lane to be worth this driver's extra cycles
    bool guards_returns; // returns are slow enough that flattening keeps them out of a busy frame too
    int setup_cycles;    // of a note's start, which a lane that leads spends a frame earlier
    int delay_cycles, start_cycles; // more for reading a note ahead, and then for starting it
    int tie_saving;                 // what a tied note takes less than one that is started
} ct_format;
