// What the readers of ayfxedit's files and of SFXplay's share. A .tfx is an .afx that has been converted for
// the SN76489, and their records start with the same byte of flags.
#pragma once

#include "chips/sn76489/capture.h"
#include "formats/format.h"

// flags = NntTvvvv. N and T turn the noise and the tone off, t and n say that a period and a noise byte
// follow, and v is the volume of both; in a .tfx, their attenuation.
enum {
    CT_FX_VOLUME = 0x0F,
    CT_FX_NO_TONE = 0x10,
    CT_FX_NEW_TONE = 0x20,
    CT_FX_NEW_NOISE = 0x40,
    CT_FX_NO_NOISE = 0x80
};

// ---- ayfx.c ----

// Adds an effect without frames. A `rate_hz` of 0 stands for the
// region's. Returns NULL after an error.
ct_song *ct_fx_add_effect(const ct_input *input, const char *title, int track, int rate_hz);
// Gives the error for a record that starts at byte `at` and is cut short. Returns false.
bool ct_fx_fail_cut(const ct_input *input, size_t at);
// Warns if anything but zeros follows a file's only effect.
void ct_fx_warn_of_rest(const ct_input *input, ct_reader in);

// ---- ay_convert.c ----

enum { CT_AY_RATE_HZ = 50, CT_AY_CLOCK_HZ = 1773400 };

typedef struct {
    uint16_t tone; // its period
    uint8_t noise; // likewise
    uint8_t volume;
    bool has_tone, has_noise;
} ct_ay_frame;

// The kinds of loss.
enum { CT_AY_SHARP, CT_AY_OCTAVES, CT_AY_PERIODIC, CT_AY_GATING, CT_AY_QUIET, CT_AY_LOSSES };

// Which effects of a file have one kind of loss, so that a bank gets one warning for each kind.
typedef struct {
    const ct_song *first, *last;
    int frame, effects; // where the first one has it, and how many do
} ct_ay_tally;

// Appends a frame of the timeline for each of `frames`. The song must have its region.
void ct_ay_convert(ct_song *song, const ct_ay_frame *frames, int count, ct_ay_tally losses[CT_AY_LOSSES]);
void ct_ay_warn(const ct_ay_tally losses[CT_AY_LOSSES], ct_diags *diags);
