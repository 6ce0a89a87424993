// A soundtrack's effects, as the mixer plays them.
//
// An effect is stored as a record for each of its frames, in one stream for each tone that it uses. A stream
// plays in one of the mixer's slots, on whichever tone the music misses least. The noise is in the last
// stream. Noise that follows tone 2 needs that tone as its *clock*.
#pragma once

#include "chips/sn76489/effects.h"
#include "consoles/sega/live_psg.h"

// ---- effect_steps.c ----

// One tone of an effect, which takes a slot. The last also has the noise.
typedef struct {
    int voice;
    bool has_noise;
    ct_psg_extent held; // the frames in which it has the tone
    int end;            // the step after its last
    bool loops;         // from there, back to `loop_step`
} ct_sms_effect_tone;

typedef enum {
    CT_SMS_PLAIN_EFFECT,
    CT_SMS_CLOCKED_EFFECT, // a tone of its own sounds while its noise needs tone 2
    CT_SMS_NOISE_EFFECT,   // it takes a slot, but leaves the music that tone
    CT_SMS_EFFECT_KINDS
} ct_sms_effect_kind;

// A step is one frame as it is stored. The steps go through the timeline, and may go round its loop again.
typedef struct {
    const ct_song *song;
    ct_sms_effect_kind kind;
    bool *is_left_out; // for each step, on a 50 Hz console
    int step_count;
    int loop_step; // where the effect's own loop starts, or else where PSGlib's calls would loop it
    ct_sms_effect_tone tones[CT_PSG_TONES];
    int tone_count; // 0 if it never sounds, and then tones[0] is empty
} ct_sms_effect;

// With `keeps_silence` the steps go on through the silence at the effect's end, as PSGlib plays it. The
// caller frees `is_left_out`.
ct_sms_effect ct_sms_list_steps(const ct_song *song, bool keeps_silence, bool leaves_out);

// What one tone of an effect does in a step.
typedef struct {
    bool holds; // its channel
    ct_cell tone, noise;
    int tone_sides, noise_sides; // the bits of the stereo that each would have on channel 0
} ct_sms_sound;

ct_sms_sound ct_sms_sound_at(const ct_sms_effect *effect, const ct_sms_effect_tone *tone, int step);

// ---- effect_channels.c ----

// A song's order: for each kind of effect, the tones in the order in which that would take them.
typedef struct {
    uint8_t tones[CT_SMS_EFFECT_KINDS][CT_PSG_TONES];
} ct_sms_channel_order;

// `song` is NULL for a soundtrack of effects alone. `has_clocks` if any effect's noise needs tone 2.
ct_sms_channel_order ct_sms_order_channels(const ct_song *song, bool has_clocks);

// The tone on which PSGlib's calls play one of an effect's.
int ct_sms_psglib_channel(const ct_sms_effect *effect, int tone);

// ---- effect_records.c ----

typedef struct {
    bool for_psglib;   // with what PSGlib's calls need: channels, the silence at the end, and loop marks
    bool for_shortcut; // with a code before each record that drivers/sms/shortcut.s cannot play
    bool leaves_out;   // with the records that a 50 Hz console leaves out marked
    bool has_twins;    // in place of those marks, each effect has a twin: its records for the other region
} ct_sms_effect_options;

typedef struct {
    ct_sms_effect_options options;
    double retuning; // of a twin's periods
    ct_sms_effect *list;
    int count;
    GByteArray *bytes;
    int *offsets;                 // where each effect starts, and then the end
    ct_sms_channel_order *orders; // the distinct ones, with the first song's first
    int order_count;
    int *song_orders; // which of those each song has

    // What the driver needs code for.
    bool has_noise, has_noiseless, has_clocks, has_wide_clocks, has_loops, has_empty, has_stereo;
    bool has_chords;  // effects of several tones
    bool has_blends;  // records with a tone and noise
    bool has_gaps;    // records with neither
    bool has_headers; // as some effects take the tones in an order of their own
} ct_sms_effects;

// The soundtrack's effects must have been fitted.
void ct_sms_effects_encode(ct_sms_effects *effects, const ct_soundtrack *soundtrack,
                           ct_sms_effect_options options);
void ct_sms_effects_clear(ct_sms_effects *effects);

// Fills in what the record asks for that a slot at this offset plays next, in the data's own region and not
// under PSGlib's calls. A record that is repeated counts for one frame more.
void ct_sms_read_effect_record(const ct_sms_effects *effects, int offset, ct_live_psg_slot *slot);

// The bytes that an order takes in the driver: one for each kind of effect that it tells apart.
static inline int ct_sms_order_bytes(const ct_sms_effects *effects) {
    return effects->has_headers ? CT_SMS_EFFECT_KINDS : 1;
}
