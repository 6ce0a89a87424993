// When an effect gives each of its channels back.
#pragma once

#include "model/soundtrack.h"

// What ct_play_effect and ct_stop_effect take.
enum { CT_NES_TOP_PRIORITY = 0xFF, CT_NES_EVERY_EFFECT = 0xFF };

// Ends each voice after its last sound, letting a sample play out, and the timeline after the last of them.
// Returns false if nothing sounds.
bool ct_nes_trim_effect(ct_timeline *timeline, const ct_soundtrack *soundtrack);

// For a trimmed effect: 0 if it leaves the voice alone, and all the frames only if the voice loops.
int ct_nes_effect_voice_frames(const ct_timeline *timeline, int voice);
