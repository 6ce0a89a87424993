// Notes, periods, slides and vibrato. A channel's `period` is the chip's, except with Dn-FamiTracker's
// linear pitch, where it counts 32nds of a semitone upwards, and on the noise channel, where it is a note.
#include "formats/famitracker/player.h"

#include <math.h>

enum { MAX_PERIOD = 0x7FF, MAX_LINEAR = (FT_NOTES - 1) << FT_LINEAR_SHIFT, A440_NOTE = 45 };

// A note that wanders off under a relative arpeggio or a slide on the noise channel stops here.
enum { FAR_OFF = 1 << 24 };

static void tune_note(ft_player *player, int note) {
    const ft_module *module = player->module;
    double hz = player->dn ? 440 * exp2((note - A440_NOTE + module->tuning_cents / 100.0) / 12)
                           : 32.7032 * exp2(note / 12.0);
    double clocks = ct_apu_clock_hz(module->region) / 16.0 / hz;
    int detune = player->dn ? module->detune[module->region][note] : 0;
    int period = player->dn ? (int)lround(clocks - 1) - detune : (int)(clocks - 0.5);
    player->scale[note] = CLAMP(period, 0, UINT16_MAX);
    player->exact_scale[note] = (float)(clocks - detune);
}

// The trackers' own arithmetic is followed, down to their value of pi, since it decides the rounding.
void ft_build_pitch_tables(ft_player *player) {
    static const double sine_peaks[] = {1, 1.5, 2.5, 4, 5, 7, 10, 12, 14, 17, 22, 30, 44, 64, 96, 128};
    static const int ramp_peaks[] = {1, 1, 2, 3, 4, 7, 8, 15, 16, 31, 32, 63, 64, 127, 128, 255};
    const double trackers_pi = 3.1415;
    for (int note = 0; note < FT_NOTES; note++)
        tune_note(player, note);
    for (int depth = 0; depth < 16; depth++)
        for (int phase = 0; phase < 16; phase++)
            player->waves[depth][phase] = player->module->old_vibrato
                                              ? phase * ramp_peaks[depth] / 16 + 1
                                              : (int)(sin(phase * trackers_pi / 32) * sine_peaks[depth]);
}

static bool is_linear(const ft_player *player) {
    return player->dn && player->module->linear_pitch;
}

int ft_note_period(const ft_player *player, const ft_channel *channel, int note) {
    // The trackers set a high bit on a noise's note, so that its period is never 0, which means "no note".
    if (channel->number == CT_NOISE)
        return note | (player->dn ? 0x100 : 0x10);
    note = CLAMP(note, 0, FT_NOTES - 1);
    if (is_linear(player))
        return note << FT_LINEAR_SHIFT;
    return channel->number == CT_DPCM ? note : player->scale[note];
}

void ft_set_period(const ft_player *player, ft_channel *channel, int period) {
    if (player->dn && channel->number == CT_NOISE)
        channel->period = period % FAR_OFF;
    else
        channel->period = CLAMP(period, 0, is_linear(player) ? MAX_LINEAR : MAX_PERIOD);
}

void ft_set_note_period(const ft_player *player, ft_channel *channel, int note) {
    channel->note %= FAR_OFF;
    ft_set_period(player, channel, ft_note_period(player, channel, note));
}

void ft_head_for(ft_channel *channel, int period, bool may_glide) {
    bool glides = may_glide && channel->glide == '3' && channel->glide_speed;
    if (glides)
        channel->glide_target = period;
    if (!glides || !channel->period)
        channel->period = period;
}

void ft_start_slide(const ft_player *player, ft_channel *channel, ft_effect effect) {
    bool noise = channel->number == CT_NOISE;
    channel->note += ft_semitones_of(effect);
    channel->glide_speed = (effect.value >> 4) * 2 + 1;
    channel->glide_value = effect.value;
    channel->glide_target =
        player->dn && noise ? channel->note : ft_note_period(player, channel, channel->note);
    // In 0.4.6 the letter fixes which way the period moves, and the noise's runs the other way.
    channel->glide = effect.letter;
    if (!player->dn && noise)
        channel->glide = effect.letter == 'Q' ? 'R' : 'Q';
}

static void step_arpeggio(const ft_player *player, ft_channel *channel) {
    int offsets[] = {0, channel->glide_value >> 4, channel->glide_value & 15};
    ft_set_note_period(player, channel, channel->note + offsets[channel->arpeggio_step]);
    bool two_notes = channel->arpeggio_step == 1 && !offsets[2];
    channel->arpeggio_step = two_notes ? 0 : (channel->arpeggio_step + 1) % 3;
}

// Moves one step in `direction`, but not past the target. Returns by how much the step fell short of that,
// which is negative if it was cut off there.
static int step_to_target(const ft_player *player, ft_channel *channel, int direction) {
    ft_set_period(player, channel, channel->period + direction * channel->glide_speed);
    int left = (channel->glide_target - channel->period) * direction;
    if (left < 0)
        ft_set_period(player, channel, channel->glide_target);
    return left;
}

// Returns true if this step arrives.
static bool approach_target(const ft_player *player, ft_channel *channel) {
    int target = channel->glide_target, direction = target > channel->period ? 1 : -1;
    return channel->glide_speed && target && target != channel->period &&
           step_to_target(player, channel, direction) <= 0;
}

// 0.4.6 slides one way only, and ends on the step that passes the target.
static bool pass_target(const ft_player *player, ft_channel *channel) {
    return step_to_target(player, channel, channel->glide == 'Q' ? -1 : 1) < 0;
}

void ft_step_glide(const ft_player *player, ft_channel *channel) {
    if (channel->glide == '0' && channel->glide_value) {
        step_arpeggio(player, channel);
    } else if ((channel->glide == '1' || channel->glide == '2') && (player->dn || channel->period > 0)) {
        // 1xx raises the pitch, which lowers a period but raises a linear pitch.
        int up = is_linear(player) ? 1 : -1, direction = channel->glide == '1' ? up : -up;
        ft_set_period(player, channel, channel->period + direction * channel->glide_speed);
    } else if (channel->glide == '3' && (player->dn || channel->glide_target > 0)) {
        approach_target(player, channel);
    } else if (ft_is_slide(channel->glide) &&
               (player->dn ? approach_target(player, channel) : pass_target(player, channel))) {
        channel->glide = 0;
        channel->glide_target = 0;
    }
}

// The height of the wave's first half, through which `phase` runs in 32 steps.
static int arch(const ft_player *player, int depth, int phase) {
    return player->waves[depth][phase < 16 ? phase : 31 - phase];
}

static int vibrato_bend(const ft_player *player, const ft_oscillator *vibrato) {
    int bend = arch(player, vibrato->depth, vibrato->phase % 32) * (vibrato->phase < 32 ? 1 : -1);
    return player->module->old_vibrato ? (bend + player->waves[vibrato->depth][15] + 1) / 2 : bend;
}

int ft_tremolo_dip(const ft_player *player, const ft_channel *channel) {
    return arch(player, channel->tremolo.depth, channel->tremolo.phase / 2) / 2;
}

static int period_between_notes(const ft_player *player, int linear) {
    linear = CLAMP(linear, 0, MAX_LINEAR);
    int note = linear >> FT_LINEAR_SHIFT, fraction = linear - (note << FT_LINEAR_SHIFT);
    if (!fraction)
        return player->scale[note];
    int step = (player->scale[note] - player->scale[note + 1]) * fraction >> FT_LINEAR_SHIFT;
    return player->scale[note] - (step ? step : 1);
}

int ft_output_period(const ft_player *player, const ft_channel *channel) {
    bool noise = channel->number == CT_NOISE;
    int bend = vibrato_bend(player, &channel->vibrato) + channel->fine_pitch;
    int period = is_linear(player) && !noise ? period_between_notes(player, channel->period + bend)
                                             : channel->period - bend;
    // Dn-FamiTracker divides without sign, so a period that is bent below 0 comes out as the lowest note.
    period = channel->harmonic ? (int)((uint32_t)period / channel->harmonic) : MAX_PERIOD;
    return player->dn && noise ? period : CLAMP(period, 0, MAX_PERIOD);
}
