// The trackers' tables: each chip's notes, and the shapes of the vibrato. Their own arithmetic is followed,
// down to their value of pi, since it decides the rounding.
#include "formats/famitracker/player.h"

#include <math.h>

enum { A440_NOTE = 45 };

static double note_hz(const ft_player *player, int note) {
    if (player->dn)
        return 440 * exp2((note - A440_NOTE + player->module->tuning_cents / 100.0) / 12);
    return 32.7032 * exp2(note / 12.0);
}

// A wave's length in the chip's clocks, or on the last three chips a frequency in their units.
static double exact_value(const ft_player *player, ft_scale scale, double hz) {
    double clock_hz = ct_apu_clock_hz(scale == FT_PAL_SCALE ? CT_PAL : CT_NTSC);
    switch (scale) {
    case FT_SAW_SCALE: return clock_hz / 14 / hz;
    case FT_VRC7_SCALE: return hz * (1 << 18) / CT_VRC7_SAMPLE_HZ;
    case FT_FDS_SCALE: return hz * (1 << 20) / clock_hz;
    case FT_N163_SCALE: return hz * (15 << 18) * player->module->n163_channels / clock_hz;
    default: return clock_hz / 16 / hz;
    }
}

static void tune_note(ft_player *player, ft_scale scale, int note) {
    int key = scale == FT_VRC7_SCALE ? note % 12 : note; // the VRC7's octave is set apart
    bool is_frequency = scale == FT_VRC7_SCALE || scale == FT_FDS_SCALE || scale == FT_N163_SCALE;
    int detune = player->dn ? player->module->detune[scale == FT_5B_SCALE ? FT_NTSC_SCALE : scale][key] : 0;
    double exact = exact_value(player, scale, note_hz(player, key)) + (is_frequency ? detune : -detune);
    int value = (int)floor(scale == FT_N163_SCALE && !player->dn ? exact : exact + 0.5);
    if (!is_frequency && scale != FT_5B_SCALE)
        value--; // these chips count one clock more than their period
    player->scales[scale][note] = CLAMP(value, 0, UINT16_MAX);
    if (scale == ft_2a03_scale(player->module))
        player->wave_clocks[note] = (float)exact;
}

void ft_build_pitch_tables(ft_player *player) {
    static const double sine_peaks[] = {1, 1.5, 2.5, 4, 5, 7, 10, 12, 14, 17, 22, 30, 44, 64, 96, 128};
    static const int ramp_peaks[] = {1, 1, 2, 3, 4, 7, 8, 15, 16, 31, 32, 63, 64, 127, 128, 255};
    const double trackers_pi = 3.1415;
    for (ft_scale scale = 0; scale < FT_SCALES; scale++)
        for (int note = 0; note < FT_NOTES; note++)
            tune_note(player, scale, note);
    for (int depth = 0; depth < 16; depth++)
        for (int phase = 0; phase < 16; phase++)
            player->waves[depth][phase] = player->module->old_vibrato
                                              ? phase * ramp_peaks[depth] / 16 + 1
                                              : (int)(sin(phase * trackers_pi / 32) * sine_peaks[depth]);
}

ft_scale ft_scale_of(const ft_player *player, const ft_channel *channel) {
    return channel->number < CT_APU_CHANNELS ? ft_2a03_scale(player->module) : channel->kind->scale;
}
