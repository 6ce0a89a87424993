// What a timeline's cells mean on the 2A03.
//
//              level                pitch            unit
//   pulse      $4000                period           $4001 while the sweep runs, else 0
//   triangle   $4008, $81 if held   period
//   noise      $400C                $400E
//   DPCM       $4011, with CT_LOAD  sample number    $4010; both with CT_RESTART
//   counter    how often $4017 clocks the hardware units, while a voice is CT_SHAPED
//
// A silent voice is all zeros, except that a sweep keeps its unit and pitch: it runs on unheard.
#pragma once

#include "model/soundtrack.h"

enum { CT_PULSE1, CT_PULSE2, CT_TRIANGLE, CT_NOISE, CT_DPCM, CT_FRAME_COUNTER, CT_NES_VOICES };
enum { CT_NES_TONES = CT_NOISE + 1, CT_NES_CHANNELS = CT_DPCM + 1 };
enum { CT_DPCM_LOOPS = 0x40 }; // in the unit

static inline const char *ct_nes_voice_name(int voice) {
    static const char *const names[] = {"pulse 1", "pulse 2", "triangle", "noise", "DPCM", "frame counter"};
    return names[voice];
}

static inline int ct_nes_clock_hz(ct_region region) {
    return region == CT_NTSC ? 1789773 : region == CT_PAL ? 1662607 : 1773448;
}

// The CPU cycles that one bit of a sample takes, for the low nibble of `rate`.
static inline int ct_nes_dpcm_period(ct_region region, int rate) {
    static const int periods[2][16] = {
        {428, 380, 340, 320, 286, 254, 226, 214, 190, 160, 142, 128, 106, 84, 72, 54},
        {398, 354, 316, 298, 276, 236, 210, 198, 176, 148, 132, 118, 98, 78, 66, 50}};
    return periods[region == CT_PAL][rate & 15];
}

// The time between two video frames, as NSF headers give it.
static inline int ct_nes_video_frame_us(ct_region region) {
    return region == CT_NTSC ? 16639 : 19997;
}

// The time between two driver calls: trackers say 60 or 50 Hz and mean the video frame.
static inline int ct_nes_frame_us(const ct_soundtrack *soundtrack) {
    if (soundtrack->rate_hz == ct_region_rate_hz(soundtrack->region))
        return ct_nes_video_frame_us(soundtrack->region);
    return (1000000 + soundtrack->rate_hz / 2) / soundtrack->rate_hz;
}
