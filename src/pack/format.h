// The limits and costs of a target's driver, which is all that the packer knows of a console.
#pragma once

#include "pack/input.h"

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

typedef struct {
    // Envelopes. Each range is from -limit to limit - 1.
    int level_run_frames, pitch_wait_frames; // the most that one byte can say
    // If not 0, a delta and an offset of 0 say up to so many frames, or "for ever", in their own byte. Any
    // other offset is then those two in a row, and only starts an envelope.
    int delta_frames, home_frames;
    int offset_limit, arpeggio_limit, delta_limit;
    int loop_bytes;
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
    int interval_bytes;  // what a lane's intervals must save beyond their goal's price, for their cycles
    bool guards_returns; // flattening moves returns out of a frame too
    int setup_cycles;    // of a note's start, which a lane that leads spends a frame earlier
    int delay_cycles, start_cycles; // more for reading a note ahead, and then for starting it
    int tie_saving;                 // what a tied note takes less than one that is started
} ct_format;
