// Which tone an effect takes: the one that costs the music least.
#pragma once

#include "consoles/sms/lower/effect_steps.h"

typedef enum {
    CT_SMS_PLAIN_EFFECT,
    CT_SMS_CLOCKED_EFFECT, // a tone of its own sounds while its noise needs tone 2
    CT_SMS_NOISE_EFFECT,   // it takes a slot, but leaves the music that tone
    CT_SMS_EFFECT_KINDS
} ct_sms_effect_kind;

// For each kind of effect, the tones from the first that it would take.
typedef struct {
    uint8_t tones[CT_SMS_EFFECT_KINDS][CT_PSG_TONES];
} ct_sms_channel_order;

ct_sms_effect_kind ct_sms_kind_of_effect(const ct_song *effect);

// `song` is NULL for a soundtrack of effects alone. `has_clocks` if any effect's noise needs tone 2.
ct_sms_channel_order ct_sms_order_channels(const ct_song *song, bool has_clocks);

// The tone on which PSGlib's calls play one of an effect's.
int ct_sms_psglib_channel(const ct_song *effect, const ct_sms_effect_steps *steps, int tone);
