// A plain model of the driver's calls and of its mixer. It works from the timelines, and says what every
// channel must sound like in every frame. docs/sms/driver.md has the same rules in words.
#pragma once

#include "build/mix_check.h"
#include "consoles/sms/run/console.h"

enum { CT_SMS_MODEL_TICK = CT_TEMPO_NORMAL * 256 };

typedef struct {
    int effect; // or CT_NO_EFFECT
    int tone;   // which of its tones
    int priority, step;
    int standing; // in the contest for the noise: its priority when the priorities were last compared
} ct_sms_model_slot;

typedef struct {
    const ct_sms_image *image;
    bool leaves_out; // some of the effects' frames are skipped, as on a 50 Hz console
    // The standings are brought up to date only when an effect starts. That matters only between two effects
    // that have both weakened to 255.
    bool ages_lazily;
    ct_sms_model_slot slots[CT_PSG_TONES];
    ct_sms_channel_order order; // of the last song that was started

    int song;      // or CT_NO_TRACK
    GArray *path;  // of int: its frames, as they are played
    int ticks;     // that it has played
    int tempo;     // in 64ths of its own speed
    int due;       // the ticks that it has to play in the next frame, in parts of CT_SMS_MODEL_TICK
    int cue;       // that has not been taken, or 0
    int new_ticks; // that the last frame has played
    bool paused;
    ct_fade_model fade;
    int muted, effect_volume;
} ct_sms_model;

// What a frame must sound like.
typedef struct {
    ct_cell cells[CT_PSG_VOICES];
    int held;           // a bit for each channel that an effect has
    bool has_any_clock; // an effect of three tones has noise, which follows whatever is on tone 2
} ct_sms_model_frame;

void ct_sms_model_init(ct_sms_model *model, const ct_sms_image *image, ct_region region);
void ct_sms_model_clear(ct_sms_model *model);

// The song is followed for at most `ticks`, at intensity 0 and from seed 0.
void ct_sms_model_play(ct_sms_model *model, int song, int ticks);
// Returns the channel, or CT_SMS_DROPPED.
int ct_sms_model_play_effect(ct_sms_model *model, int effect, int priority);
// CT_NO_EFFECT stops them all.
void ct_sms_model_stop_effect(ct_sms_model *model, int effect);

// Plays the second tick of a 50 Hz frame, which comes before the rest of it. With a tempo, only the
// fade catches up in this way.
void ct_sms_model_catch_up(ct_sms_model *model);
// Plays one frame of the fade, the music and the effects.
ct_sms_model_frame ct_sms_model_mix(ct_sms_model *model);
