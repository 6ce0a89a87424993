// The VRC6's two pulses and its saw.
#include "chips/vrc6/vrc6.h"

#include "formats/famitracker/player.h"

enum { SAW_LOUD = 0x20 };

static void put(ft_player *player, const ft_channel *channel, int offset, int value) {
    ft_write(player, CT_VRC6_BASE + channel->index * CT_VRC6_STRIDE + offset, value);
}

static bool apply_effect(ft_player *player, ft_channel *channel, ft_effect effect) {
    if (channel->dn && effect.letter == '=' && !effect.value)
        put(player, channel, CT_VRC6_HIGH, 0);
    return effect.letter == '=';
}

static void silence(ft_player *player, const ft_channel *channel) {
    for (int offset = 0; offset < CT_VRC6_REGISTERS; offset++)
        put(player, channel, offset, 0);
}

// 0.4.6 switches a silent channel off, which resets its phase. Dn-FamiTracker lets it run at volume 0.
static void write_tone(ft_player *player, const ft_channel *channel, int timbre, int volume) {
    if (!volume && !channel->dn) {
        put(player, channel, CT_VRC6_HIGH, 0);
        return;
    }
    put(player, channel, CT_VRC6_CONTROL, timbre | volume);
    if (!channel->gate)
        return;
    int period = ft_output_period(player, channel);
    put(player, channel, CT_VRC6_LOW, period);
    put(player, channel, CT_VRC6_HIGH, CT_VRC6_ENABLE | period >> 8);
}

static void write_pulse(ft_player *player, ft_channel *channel) {
    int volume = ft_output_volume(player, channel, ft_volume_product(channel, false));
    write_tone(player, channel, (channel->duty & 15) << 4, volume);
}

// Another chip's instrument gets the nearest duty that a pulse has.
static int convert_duty(G_GNUC_UNUSED ft_player *player, ft_chip from, int item) {
    static const int from_2a03[] = {1, 3, 7, 3};
    if (from == FT_2A03)
        return from_2a03[item & 3];
    return from == FT_5B ? 7 : item;
}

static void load_saw(G_GNUC_UNUSED ft_player *player, ft_channel *channel,
                     G_GNUC_UNUSED const ft_instrument *instrument, G_GNUC_UNUSED bool changed,
                     bool triggers) {
    const ft_sequence *volume = channel->runs[FT_VOLUME].sequence;
    if (triggers)
        channel->has_64_steps = channel->dn && volume && volume->mode == FT_64_STEPS;
}

// A volume of 16 steps is doubled, and an odd duty adds the top bit. 0.4.6 limits only the result, so a
// tremolo that goes below 0 takes that bit away.
static int saw_volume(const ft_player *player, const ft_channel *channel) {
    int volume = ft_volume_product(channel, channel->has_64_steps), loud = channel->duty & 1 ? SAW_LOUD : 0;
    if (channel->has_64_steps)
        return ft_output_volume(player, channel, volume);
    if (channel->dn)
        return ft_output_volume(player, channel, volume) * 2 | loud;
    volume -= ft_tremolo_dip(player, channel);
    if (volume < 0 || (!volume && !loud))
        return ft_output_volume(player, channel, 0) * 2;
    return MIN(volume * 2 | loud, CT_VRC6_SAW_RATE);
}

static void write_saw(ft_player *player, ft_channel *channel) {
    write_tone(player, channel, 0, channel->gate ? saw_volume(player, channel) : 0);
}

const ft_channel_kind ft_vrc6_pulse = {.instruments = FT_VRC6,
                                       .max_period = CT_VRC6_MAX_PERIOD,
                                       .max_volume = CT_VRC6_VOLUME,
                                       .apply_effect = apply_effect,
                                       .convert_duty = convert_duty,
                                       .write = write_pulse,
                                       .silence = silence};

const ft_channel_kind ft_vrc6_saw = {.instruments = FT_VRC6,
                                     .scale = FT_SAW_SCALE,
                                     .max_period = CT_VRC6_MAX_PERIOD,
                                     .max_volume = CT_VRC6_SAW_RATE,
                                     .apply_effect = apply_effect,
                                     .load = load_saw,
                                     .write = write_saw,
                                     .silence = silence};
