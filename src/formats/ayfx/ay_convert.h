// Plays an effect that was made for one channel of the AY-3-8910 on the SN76489.
#pragma once

#include "chips/sn76489/psg.h"

enum { CT_AY_RATE_HZ = 50, CT_AY_CLOCK_HZ = 1773400 };

typedef struct {
    uint16_t tone; // periods
    uint8_t noise;
    uint8_t volume;
    bool has_tone, has_noise;
} ct_ay_frame;

typedef enum {
    CT_AY_SHARP,
    CT_AY_OCTAVES,
    CT_AY_PERIODIC,
    CT_AY_GATING,
    CT_AY_QUIET,
    CT_AY_LOSSES
} ct_ay_loss;

// What the effects of one file have lost, so that a bank gets one warning for each kind.
typedef struct {
    struct {
        const ct_song *first, *last;
        int frame, effects;
    } kinds[CT_AY_LOSSES];
} ct_ay_losses;

// Appends a frame of the timeline for each of `frames`. The song must have its region.
void ct_ay_convert(ct_song *song, const ct_ay_frame *frames, int count, ct_ay_losses *losses);
void ct_ay_warn(const ct_ay_losses *losses, ct_diags *diags);
