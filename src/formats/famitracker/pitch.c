// Notes, periods, slides and vibrato. A channel's `period` is the chip's, which on some chips is a frequency.
// With Dn-FamiTracker's linear pitch it counts 32nds of a semitone upwards, and on the noise it is a note.
#include "formats/famitracker/player.h"

// A note that wanders off under a relative arpeggio or a slide on the noise channel stops here.
enum { FAR_OFF = 1 << 24 };

bool ft_is_linear(const ft_player *player, const ft_channel *channel) {
    return channel->dn && player->module->linear_pitch;
}

int ft_note_period(const ft_player *player, ft_channel *channel, int note) {
    // The trackers set a high bit on a noise's note, so that its period is never 0, which means "no note".
    if (channel->number == CT_NOISE)
        return note | (channel->dn ? 0x100 : 0x10);
    if (channel->kind == &ft_vrc7)
        return ft_vrc7_note_period(player, channel, note);
    note = CLAMP(note, 0, FT_NOTES - 1);
    if (ft_is_linear(player, channel))
        return note << FT_LINEAR_SHIFT;
    return channel->number == CT_DPCM ? note : player->scales[ft_scale_of(player, channel)][note];
}

void ft_set_period(const ft_player *player, ft_channel *channel, int period) {
    if (channel->dn && channel->number == CT_NOISE)
        channel->period = period % FAR_OFF;
    else
        channel->period =
            CLAMP(period, 0, ft_is_linear(player, channel) ? FT_MAX_LINEAR : channel->kind->max_period);
}

void ft_set_note_period(const ft_player *player, ft_channel *channel, int note) {
    channel->note %= FAR_OFF;
    ft_set_period(player, channel, ft_note_period(player, channel, note));
}

bool ft_head_for(ft_channel *channel, int period, bool may_glide) {
    bool glides = may_glide && channel->glide == '3' && channel->glide_speed;
    if (glides)
        channel->glide_target = period;
    if (!glides || !channel->period)
        channel->period = period;
    return glides;
}

void ft_set_glide_speed(const ft_player *player, ft_channel *channel, int speed) {
    channel->glide_speed = ft_is_linear(player, channel) ? speed : speed << channel->kind->slide_shift;
}

void ft_aim_at_note(const ft_player *player, ft_channel *channel) {
    channel->glide_target = ft_note_period(player, channel, channel->note);
    if (channel->kind == &ft_vrc7)
        ft_vrc7_match_octaves(player, channel);
}

void ft_start_slide(const ft_player *player, ft_channel *channel, ft_effect effect) {
    bool noise = channel->number == CT_NOISE;
    channel->note += ft_semitones_of(effect);
    ft_set_glide_speed(player, channel, (effect.value >> 4) * 2 + 1);
    channel->glide_value = effect.value;
    if (channel->dn && noise)
        channel->glide_target = channel->note;
    else
        ft_aim_at_note(player, channel);
    // In 0.4.6 the letter fixes which way the period moves. A frequency and the noise's run the other way.
    channel->glide = effect.letter;
    if (!channel->dn && (noise || channel->kind->counts_up))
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
    } else if ((channel->glide == '1' || channel->glide == '2') && (channel->dn || channel->period > 0)) {
        // 1xx raises the pitch, which lowers a period but raises a frequency or a linear pitch.
        int up = channel->kind->counts_up || ft_is_linear(player, channel) ? 1 : -1;
        int direction = channel->glide == '1' ? up : -up;
        ft_set_period(player, channel, channel->period + direction * channel->glide_speed);
    } else if (channel->glide == '3' && (channel->dn || channel->glide_target > 0)) {
        approach_target(player, channel);
    } else if (ft_is_slide(channel->glide) &&
               (channel->dn ? approach_target(player, channel) : pass_target(player, channel))) {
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

// 0.4.6 has the vibrato upside down on the N163 and the VRC7.
int ft_bend(const ft_player *player, const ft_channel *channel) {
    bool is_inverted = !channel->dn && (channel->kind == &ft_n163 || channel->kind == &ft_vrc7);
    int vibrato = vibrato_bend(player, &channel->vibrato);
    return channel->fine_pitch + (is_inverted ? -vibrato : vibrato);
}

// `least_step` has the sign of a rising pitch.
int ft_between_notes(int linear, int below, int above, int least_step) {
    int fraction = linear % (1 << FT_LINEAR_SHIFT), up = least_step < 0 ? -1 : 1;
    if (!fraction)
        return below;
    int step = (above - below) * up * fraction >> FT_LINEAR_SHIFT;
    return below + (ABS(step) < ABS(least_step) ? least_step : step * up);
}

static int bent_period(const ft_player *player, const ft_channel *channel) {
    int bend = ft_bend(player, channel), up = channel->kind->counts_up ? 1 : -1;
    if (!ft_is_linear(player, channel) || channel->number == CT_NOISE)
        return channel->period + up * bend * (1 << channel->kind->bend_shift);
    const int32_t *scale = player->scales[ft_scale_of(player, channel)];
    int linear = CLAMP(channel->period + bend, 0, FT_MAX_LINEAR), note = linear >> FT_LINEAR_SHIFT;
    return ft_between_notes(linear, scale[note], scale[MIN(note + 1, FT_NOTES - 1)], up);
}

int ft_harmonic_period(const ft_player *player, const ft_channel *channel, int harmonic) {
    int period = bent_period(player, channel), most = channel->kind->max_period;
    // Dn-FamiTracker divides without sign, so a period that is bent below 0 comes out as the lowest note.
    if (channel->kind->counts_up)
        period *= harmonic;
    else
        period = harmonic ? (int)((uint32_t)period / harmonic) : most;
    return channel->dn && channel->number == CT_NOISE ? period : CLAMP(period, 0, most);
}
