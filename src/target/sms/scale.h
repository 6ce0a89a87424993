// A table of periods made from what the tones play, in place of the semitones. It has no gaps, and holds
// notes that are detuned, but chords and phrases no longer have the same steps in every key.
#pragma once

#include "pack/score.h"

// Replaces the score's scale, and moves its steps' notes, which must be writable, to the new one.
void ct_sms_hear_scale(ct_score *score);
