// Finds out whether the chips that cartune does not play ever sound in a VGM. Many logs only set such a chip
// up.
#pragma once

#include "chips/apu/listener.h"
#include "formats/vgm/streams.h"

typedef struct {
    int sounding; // a bit for each kind of chip
    uint8_t fds[4], ay_volumes[3];
    int second_psg_latch, second_psg_voices; // the second has a bit for each that is not silent
    bool has_second_2a03;
    ct_apu_listener second_2a03;
} ct_vgm_others;

void ct_vgm_others_init(ct_vgm_others *others);
// Takes any command that is not a write to the chip which cartune plays.
void ct_vgm_others_obey(ct_vgm_others *others, const ct_vgm_command *command);
// For a stream that starts on such a chip.
void ct_vgm_others_stream(ct_vgm_others *others, ct_vgm_port port);
// Such as "the YM2413 (FM) and a second SN76489". The caller frees it.
char *ct_vgm_others_names(const ct_vgm_others *others);
