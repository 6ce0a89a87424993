// Guesses what a log of writes does not say, and a tracker would have: the scale, and where notes start. The
// packer shares envelopes between notes, so it needs to know both. A wrong guess only costs bytes.
#pragma once

#include "song/soundtrack.h"

// What the guesses need to know of a chip. Its voices are numbered as the chip has them.
typedef struct ct_hint_rules {
    int min_period, max_period; // the range of its pitches, whether or not they are periods
    int extra_clocks;           // that a wave lasts beyond its period
    uint32_t noise_voices;      // a bit for each channel whose pitch is no note
    bool noise_has_period;      // unless its pitch is 0, so a jump in it may be a note all the same
    int trilling_voice;         // on which a restart in each frame is one sound, or -1
    bool may_be_detuned;        // as a whole, by a tracker that was made for another clock
    bool sounds_at_level_0;     // so only a cell's flags tell whether it is silent
    // For a chip whose pitches are frequencies, or blocks and numbers: how long a wave lasts at a pitch, in
    // the unit of the song's `wave_clocks`. It may be infinite. NULL if the pitches are periods.
    double (*wave_clocks)(int pitch);
    // For a chip whose scale depends on what the song does with it: tunes it equally for that. May be NULL.
    void (*prepare)(ct_song *song);
} ct_hint_rules;

// Sets the scale, the marks and the notes of each of the song's chips that has rules. They must be tuned
// equally. Voices that play samples are left alone.
void ct_guess_hints(ct_song *song);
// For a chip whose marks are known: sets only its scale and its notes.
void ct_guess_scale(ct_song *song, ct_song_chip *chip);
