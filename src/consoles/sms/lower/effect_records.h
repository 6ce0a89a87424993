// A soundtrack's effects as the mixer reads them. docs/sms-format.md specifies the bytes.
#pragma once

#include "consoles/sms/lower/effect_channels.h"

typedef struct {
    bool for_psglib;   // with what its calls need: channels, the silence at the end, and loop marks
    bool for_shortcut; // with a code before each record that drivers/sms/shortcut.s cannot play
    bool leaves_out;   // with the records that a 50 Hz console leaves out marked
    bool has_twins;    // with a second set of records for the other region, in place of those marks
} ct_sms_effect_options;

typedef struct {
    ct_sms_effect_options options;
    double retuning; // of a twin's periods
    GArray *steps;   // of ct_sms_effect_steps, by effect
    GByteArray *bytes;
    GArray *offsets;     // of int: where each effect starts, and then the end
    GArray *orders;      // of ct_sms_channel_order: the distinct ones, with the first song's first
    GArray *song_orders; // of int: which of those each song has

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

// What a record asks for.
typedef struct {
    bool has_tone, has_noise, has_clock;
} ct_sms_effect_record;

// Of the record that a slot at this offset plays next, in the data's own region and not under PSGlib's calls.
// A record that is repeated counts for one frame more.
ct_sms_effect_record ct_sms_read_effect_record(const ct_sms_effects *effects, int offset);

static inline const ct_sms_effect_steps *ct_sms_steps_of(const ct_sms_effects *effects, int effect) {
    return &g_array_index(effects->steps, ct_sms_effect_steps, effect);
}

// The bytes of each order that the driver has.
static inline int ct_sms_order_bytes(const ct_sms_effects *effects) {
    return effects->has_headers ? CT_SMS_EFFECT_KINDS : 1;
}
