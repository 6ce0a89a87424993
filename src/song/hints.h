// Guesses what a log of writes does not say, and a tracker would have: the scale, and where notes start. The
// packer shares envelopes between notes, so it needs to know both. A wrong guess only costs bytes.
#pragma once

#include "song/soundtrack.h"

// What the guesses need to know of a chip. Its pitches are taken for periods, and its voices are numbered as
// the chip has them.
typedef struct ct_hint_rules {
    int min_period, max_period;
    int extra_clocks;      // that a wave lasts beyond its period
    uint32_t noise_voices; // a bit for each channel whose pitch is no note
    bool noise_has_period; // unless its pitch is 0, so a jump in it may be a note all the same
    int trilling_voice;    // on which a restart in each frame is one sound, or -1
    bool may_be_detuned;   // as a whole, by a tracker that was made for another clock
} ct_hint_rules;

// Sets the scale, the marks and the notes of each of the song's chips that has rules. They must be tuned
// equally. Voices that play samples are left alone.
void ct_guess_hints(ct_song *song);
