// Searches for the cheapest program that plays a score.
#pragma once

#include "model/progress.h"
#include "pack/alphabet.h"

typedef enum { CT_BALANCED, CT_FOR_SIZE, CT_FOR_SPEED } ct_goal;

typedef struct {
    const ct_format *format;
    ct_goal goal;
    int stack_frames; // for all lanes' calls together
    int max_bytes;    // the search gives up early on a score that is far larger
    ct_progress progress;
} ct_pack_options;

typedef struct {
    ct_notes notes;
    ct_phrases phrases; // streams in the order of notes.streams, then any that were added
    ct_alphabet alphabet;
    int bytes; // of data, and of the driver's code that depends on it
} ct_program;

// Returns false if the score is too large or too varied for one program; `bytes` is then an estimate.
bool ct_pack(ct_program *program, const ct_score *score, const ct_pack_options *options);

// Puts streams without calls after the score's own, in place of any put there before.
bool ct_program_set_extra_streams(ct_program *program, const GArray *streams, const ct_format *format);
void ct_program_clear(ct_program *program);
