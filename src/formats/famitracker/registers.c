// Turns the state of the 2A03's tone channels into the register writes that the tracker makes in a frame. The
// MMC5's pulses are the 2A03's without a sweep, and so are here too.
#include "formats/famitracker/player.h"

#include "chips/mmc5/mmc5.h"

enum { SILENT = 0x30, SWEEP_OFF = 0x08, SWEEP_UNWRITTEN = 0x80 };

// `offset` is 0 for the envelope, 1 for the sweep, and 2 and 3 for the period's low and high byte.
static void put(ft_player *player, const ft_channel *channel, int offset, int value) {
    if (channel->kind == &ft_mmc5_pulse)
        ft_write(player, CT_MMC5_BASE + channel->index * 4 + offset, value);
    else
        ct_apu_listener_write(&player->apu, CT_APU_BASE + channel->index * 4 + offset, value);
}

static void put_high(ft_player *player, const ft_channel *channel, int period) {
    put(player, channel, 3, period >> 8 | channel->length << 3);
}

// Switching the frame counter to five steps and back clocks the sweeps, envelopes and counters at once.
static void clock_hardware_units(ft_player *player) {
    ct_apu_listener_write(&player->apu, 0x4017, 0x80);
    ct_apu_listener_write(&player->apu, 0x4017, 0x00);
}

// Returns false if the tracker leaves the channel's other registers alone.
static bool write_envelope(ft_player *player, const ft_channel *channel) {
    int volume = ft_output_volume(player, channel, ft_volume_product(channel, false));
    bool on = channel->gate && (volume || player->dn);
    int control = (channel->duty & 3) << 6 | (channel->halts_length ? CT_APU_HALT : 0) |
                  (channel->hardware_envelope ? 0 : CT_APU_CONSTANT_VOLUME);
    put(player, channel, 0, on ? control | volume : SILENT);
    return on;
}

void ft_write_pulse_restart(ft_player *player, const ft_channel *channel) {
    put_high(player, channel, ft_output_period(player, channel));
}

static void write_sweep(ft_player *player, const ft_channel *channel, bool starts) {
    put(player, channel, 1, starts ? channel->sweep : SWEEP_OFF);
    if (starts || !player->dn)
        clock_hardware_units(player);
}

static void write_pulse(ft_player *player, ft_channel *channel) {
    if (!write_envelope(player, channel)) {
        channel->written_period = FT_NO_PERIOD;
        return;
    }
    int period = ft_output_period(player, channel);
    bool starts_sweep = channel->sweep & SWEEP_UNWRITTEN;
    if (starts_sweep || !channel->sweep) {
        if (channel->kind == &ft_pulse)
            write_sweep(player, channel, starts_sweep);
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

static void silence(ft_player *player, const ft_channel *channel) {
    put(player, channel, 0, channel->kind == &ft_triangle ? 0 : SILENT);
    put(player, channel, 1, channel->kind == &ft_pulse ? SWEEP_OFF : 0);
    put(player, channel, 2, 0);
    put(player, channel, 3, 0);
}

// Another chip's instrument gets the nearest duty that a pulse has.
static int convert_duty(G_GNUC_UNUSED ft_player *player, ft_chip from, int item) {
    static const int from_vrc6[] = {0, 0, 1, 1, 1, 1, 2, 2};
    if (from == FT_VRC6)
        return from_vrc6[item & 7];
    return from == FT_5B ? 2 : item;
}

static void enable_mmc5(ft_player *player, G_GNUC_UNUSED ft_channel *channel) {
    ft_write(player, CT_MMC5_STATUS, (1 << CT_MMC5_PULSES) - 1);
}

#define TONE .instruments = FT_2A03, .max_period = CT_APU_MAX_PERIOD, .max_volume = 15, .silence = silence

const ft_channel_kind ft_pulse = {TONE, .convert_duty = convert_duty, .write = write_pulse};
const ft_channel_kind ft_mmc5_pulse = {TONE, .init = enable_mmc5, .convert_duty = convert_duty,
                                       .write = write_pulse};
const ft_channel_kind ft_triangle = {TONE, .write = write_triangle};
const ft_channel_kind ft_noise = {TONE, .write = write_noise};
