// The order in which an effect's frames are stored, and those that a 50 Hz console leaves out.
#pragma once

#include "chips/sn76489/effects.h"

typedef struct {
    int frame;        // of the timeline
    bool is_left_out; // on a 50 Hz console
} ct_sms_step;

// One tone of an effect, which takes a slot. The last also has the noise.
typedef struct {
    int voice;
    bool has_noise;
    ct_psg_extent held; // the frames in which it has the tone
    int end;            // the step after its last
    bool loops;         // from there
} ct_sms_effect_tone;

typedef struct {
    GArray *steps; // of ct_sms_step
    int loop_step; // where the effect's own loop starts, or else where PSGlib's calls would loop it
    ct_sms_effect_tone tones[CT_PSG_TONES];
    int tone_count; // 0 if it never sounds, and then tones[0] is empty
} ct_sms_effect_steps;

// With `keeps_silence` the steps go on through the silence at the effect's end, as PSGlib plays it.
void ct_sms_effect_steps_init(ct_sms_effect_steps *steps, const ct_song *effect, bool keeps_silence,
                              bool leaves_out);
void ct_sms_effect_steps_clear(void *steps);

static inline ct_sms_step *ct_sms_step_at(const ct_sms_effect_steps *steps, int number) {
    return &g_array_index(steps->steps, ct_sms_step, number);
}
