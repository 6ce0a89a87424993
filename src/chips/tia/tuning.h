// Notes on the TIA, whose 32 pitches are far from any scale.
#pragma once

#include "chips/tia/tia.h"

// A tone that stands for whichever of the four plain waves comes nearest to each note.
enum { CT_TIA_PURE = CT_TIA_TONES };
// A tuning is the frequency of A-4, in these parts of a hertz.
enum { CT_TIA_TUNING_PARTS = 10, CT_TIA_USUAL_TUNING = 440 * CT_TIA_TUNING_PARTS, CT_TIA_A4 = 57 };

typedef struct {
    int tone, pitch;
    double cents; // sharp
} ct_tia_tuned_note;

ct_tia_tuned_note ct_tia_nearest(ct_region region, int tuning, int note, int tone);
// Whether the note lies within the tone's pitches, give or take a quarter tone.
bool ct_tia_in_range(ct_region region, int tuning, int note, int tone);

// Until a song is finished, a cell's `length` says which note it is meant to be.
static inline int ct_tia_intent(int note, bool is_pure) {
    return 2 * (note + 1) + is_pure;
}

// Takes those out, lists the notes' errors for `cartune info`, and warns unless the score names its tuning.
void ct_tia_report_tuning(ct_song *song, int tuning, bool is_chosen, ct_diags *diags);
