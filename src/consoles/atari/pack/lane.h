// One channel of a timeline, which may repeat sooner and earlier than the two do together.
#pragma once

#include "chips/tia/tia.h"

// A frame's tone, pitch and volume in one number, which is 0 for silence.
typedef uint16_t ct_tia_sound;

static inline ct_tia_sound ct_tia_sound_of(int tone, int pitch, int volume) {
    return (tone * CT_TIA_PITCHES + pitch) * (CT_TIA_LOUDEST + 1) + volume;
}

static inline int ct_tia_volume(ct_tia_sound sound) {
    return sound % (CT_TIA_LOUDEST + 1);
}

static inline int ct_tia_pitch(ct_tia_sound sound) {
    return sound / (CT_TIA_LOUDEST + 1) % CT_TIA_PITCHES;
}

static inline int ct_tia_tone(ct_tia_sound sound) {
    return sound / (CT_TIA_LOUDEST + 1) / CT_TIA_PITCHES;
}

typedef struct {
    const ct_timeline *timeline;
    int channel;
    int start;  // of its loop, or of the silence in which it ends
    int period; // 0 if it ends
} ct_tia_lane;

ct_tia_lane ct_tia_lane_of(const ct_timeline *timeline, int channel);

// These follow the timeline's loop.
const ct_cell *ct_tia_lane_cell(const ct_tia_lane *lane, int elapsed);
ct_tia_sound ct_tia_lane_sound(const ct_tia_lane *lane, int elapsed);
