// Turns each channel's state into the register writes that the tracker makes in a frame.
#include "formats/famitracker/player.h"

enum { SILENT = 0x30, SWEEP_OFF = 0x08, SWEEP_UNWRITTEN = 0x80 };

// `offset` is 0 for the envelope, 1 for the sweep, and 2 and 3 for the period's low and high byte.
static void put(ft_player *player, const ft_channel *channel, int offset, int value) {
    ct_apu_listener_write(&player->apu, CT_APU_BASE + channel->number * 4 + offset, value);
}

static void put_high(ft_player *player, const ft_channel *channel, int period) {
    put(player, channel, 3, period >> 8 | channel->length << 3);
}

// Switching the frame counter to five steps and back clocks the sweeps, envelopes and counters at once.
static void clock_hardware_units(ft_player *player) {
    ct_apu_listener_write(&player->apu, 0x4017, 0x80);
    ct_apu_listener_write(&player->apu, 0x4017, 0x00);
}

// Neither rounding nor tremolo may silence a note whose sequence and column are both above 0.
static int output_volume(const ft_player *player, const ft_channel *channel) {
    int volume = channel->sequence_volume * (channel->volume >> FT_VOLUME_SHIFT) / 15;
    int lowest = channel->sequence_volume > 0 && channel->volume > 0 ? 1 : 0;
    volume -= ft_tremolo_dip(player, channel);
    return CLAMP(volume, lowest, 15);
}

// Returns false if the tracker leaves the channel's other registers alone.
static bool write_envelope(ft_player *player, const ft_channel *channel) {
    int volume = output_volume(player, channel);
    bool on = channel->gate && (volume || player->dn);
    int control = (channel->duty & 3) << 6 | (channel->halts_length ? CT_APU_HALT : 0) |
                  (channel->hardware_envelope ? 0 : CT_APU_CONSTANT_VOLUME);
    put(player, channel, 0, on ? control | volume : SILENT);
    return on;
}

void ft_write_pulse_restart(ft_player *player, const ft_channel *channel) {
    put_high(player, channel, ft_output_period(player, channel));
}

static void write_pulse(ft_player *player, ft_channel *channel) {
    if (!write_envelope(player, channel)) {
        channel->written_period = FT_NO_PERIOD;
        return;
    }
    int period = ft_output_period(player, channel);
    bool starts_sweep = channel->sweep & SWEEP_UNWRITTEN;
    if (starts_sweep || !channel->sweep) {
        put(player, channel, 1, starts_sweep ? channel->sweep : SWEEP_OFF);
        if (starts_sweep || !player->dn)
            clock_hardware_units(player);
        put(player, channel, 2, period & 0xFF);
        if (starts_sweep || channel->needs_restart || period >> 8 != channel->written_period >> 8)
            put_high(player, channel, period);
    }
    channel->sweep &= ~SWEEP_UNWRITTEN;
    channel->written_period = period;
    channel->needs_restart = false;
}

static void write_triangle(ft_player *player, ft_channel *channel) {
    bool on = channel->gate && channel->sequence_volume > 0 && channel->volume > 0;
    int period = on ? ft_output_period(player, channel) : 0;
    put(player, channel, 0, on ? channel->halts_length << 7 | (channel->linear_counter & 0x7F) : 0);
    if (on)
        put(player, channel, 2, period & 0xFF);
    if (channel->trills || (on && (channel->halts_length || channel->needs_restart)))
        put_high(player, channel, period);
    channel->needs_restart = false;
}

static void write_noise(ft_player *player, ft_channel *channel) {
    if (!write_envelope(player, channel))
        return;
    put(player, channel, 2, (channel->duty & 1) << 7 | (~ft_output_period(player, channel) & 15));
    if (channel->halts_length || channel->needs_restart)
        put_high(player, channel, 0);
    channel->needs_restart = false;
}

void ft_write_channel(ft_player *player, ft_channel *channel) {
    switch (channel->number) {
    case CT_TRIANGLE: write_triangle(player, channel); break;
    case CT_NOISE: write_noise(player, channel); break;
    case CT_DPCM: ft_dpcm_write(player, channel); break;
    default: write_pulse(player, channel);
    }
}

void ft_write_silence(ft_player *player) {
    for (int number = 0; number < CT_APU_TONES; number++) {
        const ft_channel *channel = &player->channels[number];
        put(player, channel, 0, number == CT_TRIANGLE ? 0 : SILENT);
        put(player, channel, 1, number <= CT_PULSE2 ? SWEEP_OFF : 0);
        put(player, channel, 2, 0);
        put(player, channel, 3, 0);
    }
    ft_dpcm_silence(player);
}
