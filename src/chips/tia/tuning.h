// Notes on the TIA, whose 32 pitches are far from any scale.
#pragma once

#include "chips/tia/tia.h"

// A tone that stands for whichever of the four plain waves comes nearest to each note.
enum { TN_PURE = CT_TIA_TONES };
// A tuning is the frequency of A-4, in these parts of a hertz.
enum { TN_TUNING_PARTS = 10, TN_USUAL_TUNING = 440 * TN_TUNING_PARTS, TN_A4 = 57 };

typedef struct {
    int tone, pitch;
    double cents; // sharp
} tn_tia_note;

tn_tia_note tn_tia_nearest(ct_region region, int tuning, int note, int tone);
// Whether the note lies within the tone's pitches, give or take a quarter tone.
bool tn_tia_in_range(ct_region region, int tuning, int note, int tone);

// Until a song is finished, a cell's `length` says which note it is meant to be.
static inline int tn_tia_intent(int note, bool is_pure) {
    return 2 * (note + 1) + is_pure;
}

// Takes those out, lists the notes' errors for `cartune info`, and warns unless the score names its tuning.
void tn_tia_report_tuning(ct_song *song, int tuning, bool is_chosen, ct_diags *diags);
