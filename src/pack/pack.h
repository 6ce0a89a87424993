// Searches for the cheapest program that plays a score.
#pragma once

#include "base/diag.h"
#include "pack/alphabet.h"

typedef enum { CT_BALANCED, CT_FOR_SIZE, CT_FOR_SPEED } ct_goal;

typedef struct {
    const ct_format *format;
    ct_goal goal;
    int stack_frames; // for all lanes' calls together
    int max_bytes;    // the search gives up early on a score that is far larger
    ct_progress progress;
    int frames_with_wide_pools[CT_ASPECTS]; // in place of `stack_frames` if one pool is wide, and if both are
    int least_frame_saving; // if not 0, a frame that a wide pool would take is kept where it saves so many
                            // bytes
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
    int tied_bytes;           // the most that ties may bring that to
    int refused_ties;         // times that they would have passed it
} ct_program;

// Returns false if the score is too large or too varied for one program; `bytes` is then an estimate.
bool ct_pack(ct_program *program, const ct_pack_input *input, const ct_pack_options *options);

// Parses the phrases again, after calls have been forbidden. Changes nothing, and returns false, if the
// result would not fit.
bool ct_program_reparse(ct_program *program, const ct_pack_input *input, const ct_pack_options *options);
// The same, after notes have been tied.
bool ct_program_recut(ct_program *program, const ct_pack_input *input, const ct_pack_options *options);
// The copy shares what is never changed in place. Flattening the one leaves the bytes of the other alone.
ct_program ct_program_copy(const ct_program *program);
void ct_program_clear(ct_program *program);
