// The notes as codes of one byte, each of which has a row in the tables of notes.
#pragma once

#include "consoles/atari/pack/envelopes.h"

// Each takes fewer codes than the one before, and more of them to say a note.
typedef enum {
    CT_TIA_WHOLE_NOTES,  // a code for each envelope, pitch and length
    CT_TIA_RARE_HELD,    // a rare length is a shorter note and a hold
    CT_TIA_ALL_HELD,     // every length but the shortest is
    CT_TIA_PITCHES_APART // the pitch has a code of its own, which takes no time
} ct_tia_spelling;

typedef struct {
    GArray *notes;    // of ct_tia_note, by code: with a pitch, then with an envelope, then with neither
    GPtrArray *texts; // for each run, a GArray of its codes
} ct_tia_codes;

// CT_TIA_RARE_HELD needs `whole`: the whole notes' codes, once their repeats are in phrases.
void ct_tia_codes_init(ct_tia_codes *codes, const ct_tia_envelopes *envelopes, ct_tia_spelling spelling,
                       const ct_tia_codes *whole);
void ct_tia_codes_clear(ct_tia_codes *codes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_tia_codes, ct_tia_codes_clear)
// Lists the tables of the codes' `notes`, for a pool whose frames are numbered from `first_frame` on.
void ct_tia_list_notes(ct_tia_listing *listing, const GArray *notes, int first_frame);

static inline const ct_tia_note *ct_tia_code_note(const ct_tia_codes *codes, int code) {
    return &g_array_index(codes->notes, ct_tia_note, code);
}
