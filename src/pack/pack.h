// The packer: finds the cheapest program that plays some music on a driver. It has these passes, which are
// best read in this order.
//
//   input.h      what a back end provides, and the words that the other files use
//   envelope.h   how a note's level and pitch are written, frame by frame
//   pool.h       how envelopes share their bytes
//   notes.h      cuts lanes into notes, and writes them as streams of tokens
//   phrases.h    replaces repeats by calls
//   alphabet.h   gives tokens and calls their byte codes
//   pack.h       searches over the settings of those passes
//   peaks.h      lowers the cost of the slowest frames, from the estimates of loads.h
//   encode.h     writes the bytes
#pragma once

#include "pack/alphabet.h"

typedef enum { CT_BALANCED, CT_FOR_SIZE, CT_FOR_SPEED } ct_goal;

typedef struct {
    const ct_format *format;
    ct_goal goal;
    int stack_frames; // for all lanes' calls together
    int max_bytes;    // the search gives up early on music that is far larger
    ct_progress progress;
    // A wide pool (see `narrow_pool_bytes`) takes RAM from the stack. These are the frames that are left if
    // one pool is wide, and if both are.
    int frames_with_wide_pools[CT_ASPECTS];
    int least_frame_saving; // if not 0, such a frame is kept all the same where it saves so many bytes
} ct_pack_options;

typedef struct {
    ct_notes notes;
    ct_notes_options notes_options;
    int depths[CT_MAX_LANES]; // the most that each lane may nest its calls
    ct_phrases phrases;       // with the streams in the order of notes.streams
    ct_alphabet alphabet;
    int lane_bytes[CT_MAX_LANES];
    bool has_intervals[CT_MAX_LANES];
    int delays[CT_MAX_LANES]; // frames after a note at which the lane reads its next; 0 for when that is due
    bool leads[CT_MAX_LANES]; // the lane's stream runs a frame ahead of its envelopes
    int bytes;                // of data, and of the driver's code that depends on it
    int tied_bytes;           // the most that `bytes` may grow to by tying notes
    int refused_ties;         // how often ties have been undone for passing that
} ct_program;

// Returns false if the music is too large or too varied for one program; `bytes` is then an estimate.
bool ct_pack(ct_program *program, const ct_pack_input *input, const ct_pack_options *options);

// Parses the phrases again, after calls have been forbidden. Changes nothing, and returns false, if the
// result would not fit.
bool ct_program_reparse(ct_program *program, const ct_pack_input *input, const ct_pack_options *options);
// The same, after notes have been tied.
bool ct_program_recut(ct_program *program, const ct_pack_input *input, const ct_pack_options *options);
// The copy shares the arrays that are never changed in place, so flattening one program leaves the other's
// bytes alone.
ct_program ct_program_copy(const ct_program *program);
void ct_program_clear(ct_program *program);
