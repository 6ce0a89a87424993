// The Sunsoft 5B's three channels, by Dn-FamiTracker's rules. A channel's duty says which of the tone, the
// noise and the envelope it has.
#include "chips/s5b/s5b.h"

#include "formats/famitracker/player.h"

// As in an item of the duty sequence, which has the noise's pitch below them.
enum { ENVELOPE = 0x20, TONE = 0x40, NOISE = 0x80 };
// The x of Hxy at which the envelope's period is the note's.
enum { SAME_OCTAVE = 8 };

static void put(ft_player *player, int number, int value) {
    ft_write(player, CT_S5B_SELECT, number);
    ft_write(player, CT_S5B_DATA, value);
}

static void init(G_GNUC_UNUSED ft_player *player, ft_channel *channel) {
    channel->default_duty = TONE;
}

static bool apply_effect(ft_player *player, ft_channel *channel, ft_effect effect) {
    ft_5b_shared *shared = &player->s5b;
    switch (effect.letter) {
    case 'H':
        shared->shape = effect.value & 15;
        shared->restarts_envelope = true;
        channel->s5b.envelope_octave = effect.value >> 4;
        return true;
    case 'I': shared->envelope_period = effect.value << 8 | (shared->envelope_period & 0xFF); return true;
    case 'J': shared->envelope_period = (shared->envelope_period & 0xFF00) | effect.value; return true;
    case 'V':
        channel->default_duty = channel->duty = (effect.value & 1 ? TONE : 0) |
                                                (effect.value & 2 ? NOISE : 0) |
                                                (effect.value & 4 ? ENVELOPE : 0);
        return true;
    case 'W': shared->default_noise = shared->noise = effect.value & CT_S5B_MAX_NOISE_PERIOD; return true;
    default: return false;
    }
}

static void end_cell(ft_player *player, ft_channel *channel, const ft_cell *cell) {
    if (ft_is_pitched(cell->note) && channel->default_duty & NOISE)
        player->s5b.noise = player->s5b.default_noise;
}

static int convert_duty(ft_player *player, ft_chip from, int item) {
    if (item & NOISE)
        player->s5b.noise = item & CT_S5B_MAX_NOISE_PERIOD;
    return from == FT_2A03 || from == FT_VRC6 || from == FT_N163 ? TONE : item & (ENVELOPE | TONE | NOISE);
}

// Each step of x halves the period, which is rounded.
static int following_period(int period, int octave) {
    if (octave <= SAME_OCTAVE)
        return period << (SAME_OCTAVE - octave) & CT_S5B_MAX_ENVELOPE_PERIOD;
    return ((period >> (octave - SAME_OCTAVE - 1)) + 1) / 2;
}

static void write_shared(ft_player *player) {
    ft_5b_shared *shared = &player->s5b;
    put(player, CT_S5B_NOISE_PERIOD, CT_S5B_MAX_NOISE_PERIOD - shared->noise);
    put(player, CT_S5B_MIXER, shared->mixer);
    put(player, CT_S5B_ENVELOPE_PERIOD, shared->envelope_period);
    put(player, CT_S5B_ENVELOPE_PERIOD + 1, shared->envelope_period >> 8);
    if (shared->restarts_envelope)
        put(player, CT_S5B_SHAPE, shared->shape);
    shared->restarts_envelope = false;
    shared->mixer = 0;
}

// The volume is in decibels, so the column and the sequence are added, not multiplied.
static void write_channel(ft_player *player, ft_channel *channel) {
    ft_5b_shared *shared = &player->s5b;
    int period = ft_output_period(player, channel), duty = channel->gate ? channel->duty : 0;
    int volume = (channel->volume >> FT_VOLUME_SHIFT) + channel->sequence_volume - CT_S5B_VOLUME;
    put(player, 2 * channel->index, period);
    put(player, 2 * channel->index + 1, period >> 8);
    put(player, CT_S5B_FIRST_VOLUME + channel->index,
        ft_output_volume(player, channel, volume) | (duty & ENVELOPE ? CT_S5B_ENVELOPE : 0));
    if (!(duty & TONE))
        shared->mixer |= 1 << channel->index;
    if (!(duty & NOISE))
        shared->mixer |= 1 << (CT_S5B_CHANNELS + channel->index);
    shared->restarts_envelope |= duty & ENVELOPE && channel->starts_note;
    if (channel->s5b.envelope_octave)
        shared->envelope_period = following_period(period, channel->s5b.envelope_octave);
    if (channel->index == CT_S5B_CHANNELS - 1)
        write_shared(player);
}

static void silence(ft_player *player, const ft_channel *channel) {
    put(player, CT_S5B_FIRST_VOLUME + channel->index, 0);
}

const ft_channel_kind ft_5b = {.instruments = FT_5B,
                               .scale = FT_5B_SCALE,
                               .max_period = CT_S5B_MAX_PERIOD,
                               .max_volume = CT_S5B_VOLUME,
                               .init = init,
                               .apply_effect = apply_effect,
                               .end_cell = end_cell,
                               .convert_duty = convert_duty,
                               .write = write_channel,
                               .silence = silence};
