// The Famicom Disk System's one channel: a wave, and a modulator that bends it.
#include "formats/famitracker/player.h"

// Dn-FamiTracker's values: Ixy from this up makes the modulator follow the note, Hxx from this up is then its
// multiplier, and this Exx ends the volume's envelope.
enum { FOLLOWS_NOTE = 0x10, MULTIPLIES = 0x80, NO_ENVELOPE = 0xE0 };
enum { SLOWEST_ENVELOPES = 0xFF };

static void init(ft_player *player, G_GNUC_UNUSED ft_channel *channel) {
    ft_write(player, CT_FDS_ENVELOPE_RATE, SLOWEST_ENVELOPES);
}

static void silence(ft_player *player, G_GNUC_UNUSED const ft_channel *channel) {
    ft_write(player, CT_FDS_VOLUME, CT_FDS_DIRECT);
    ft_write(player, CT_FDS_PITCH_HIGH, CT_FDS_HALT);
    ft_write(player, CT_FDS_SPEED_HIGH, CT_FDS_HALT);
}

// Starts the modulator from its first step.
static void write_steps(ft_player *player, const ft_fds_channel *fds) {
    ft_write(player, CT_FDS_SPEED_HIGH, CT_FDS_HALT);
    for (int i = 0; i < CT_FDS_STEPS; i++)
        ft_write(player, CT_FDS_TABLE, fds->steps[i]);
    ft_write(player, CT_FDS_COUNTER, 0);
}

static void write_wave(ft_player *player, const ft_fds_channel *fds) {
    ft_write(player, CT_FDS_MASTER, CT_FDS_WRITES_WAVE);
    for (int i = 0; i < CT_FDS_SAMPLES; i++)
        ft_write(player, CT_FDS_WAVE_RAM + i, fds->wave[i]);
    ft_write(player, CT_FDS_MASTER, 0);
}

// Another chip's instrument plays with the wave and the modulation that it finds.
static void load(ft_player *player, ft_channel *channel, const ft_instrument *instrument,
                 G_GNUC_UNUSED bool changed, bool triggers) {
    ft_fds_channel *fds = &channel->fds;
    const ft_fds_instrument *from = &instrument->fds;
    if (instrument->chip != FT_FDS)
        return;
    if (memcmp(fds->wave, from->wave, sizeof fds->wave) != 0) {
        memcpy(fds->wave, from->wave, sizeof fds->wave);
        write_wave(player, fds);
    }
    if (!channel->dn || memcmp(fds->steps, from->steps, sizeof fds->steps) != 0) {
        memcpy(fds->steps, from->steps, sizeof fds->steps);
        write_steps(player, fds);
    }
    if (triggers) {
        fds->speed = from->speed;
        fds->depth = from->depth;
        fds->delay_frames = from->delay_frames;
    }
}

// Ixx and Jxx each set a part of the speed. The other part is 0 if it has been following the note.
static void set_speed(ft_fds_channel *fds, int value, int mask) {
    fds->speed = (fds->divisor ? 0 : fds->speed & ~mask) | (value & mask);
    fds->divisor = 0;
}

// Returns false if the effect has no meaning that is Dn-FamiTracker's alone.
static bool apply_dn_effect(ft_player *player, ft_fds_channel *fds, ft_effect effect) {
    if (effect.letter == 'H' && effect.value > CT_FDS_GAIN) {
        if (effect.value >= MULTIPLIES)
            fds->multiplier = effect.value - MULTIPLIES;
    } else if (effect.letter == 'I' && effect.value >= FOLLOWS_NOTE) {
        fds->multiplier = effect.value >> 4;
        fds->divisor = (effect.value & 15) + 1;
    } else if (effect.letter == 'E' && (effect.value < CT_FDS_DIRECT || effect.value == NO_ENVELOPE)) {
        fds->has_envelope = effect.value != NO_ENVELOPE;
        fds->envelope = effect.value ^ CT_FDS_RISES;
    } else if (effect.letter == 'Z') {
        fds->bias = effect.value - 0x80;
    } else if (effect.letter == '=' && !effect.value) {
        ft_write(player, CT_FDS_PITCH_HIGH, CT_FDS_HALT);
    } else {
        return false;
    }
    return true;
}

// The chip's own effects come last, so that they override the instrument's modulation.
static void end_cell(ft_player *player, ft_channel *channel, const ft_cell *cell) {
    ft_fds_channel *fds = &channel->fds;
    fds->restarts_envelope = ft_is_pitched(cell->note);
    for (int column = 0; column < FT_MAX_EFFECTS; column++) {
        ft_effect effect = cell->effects[column];
        if (channel->dn && apply_dn_effect(player, fds, effect))
            continue;
        if (effect.letter == 'H')
            fds->depth = effect.value & CT_FDS_GAIN;
        else if (effect.letter == 'I')
            set_speed(fds, effect.value << 8, 0xF00);
        else if (effect.letter == 'J')
            set_speed(fds, effect.value, 0xFF);
    }
}

// A speed that follows the note takes no notice of Kxx.
static int modulator_speed(const ft_player *player, const ft_channel *channel) {
    const ft_fds_channel *fds = &channel->fds;
    if (!fds->divisor)
        return fds->speed;
    int speed = ft_harmonic_period(player, channel, 1) * fds->multiplier / fds->divisor + fds->bias;
    return CLAMP(speed, 0, CT_FDS_MAX_PITCH);
}

static void write_modulator(ft_player *player, ft_channel *channel) {
    ft_fds_channel *fds = &channel->fds;
    if (channel->starts_note && channel->dn) // 0.4.6 has done so with the instrument
        write_steps(player, fds);
    if (fds->delay_frames) {
        fds->delay_frames--;
        ft_write(player, CT_FDS_SPEED_HIGH, CT_FDS_HALT);
        return;
    }
    int speed = modulator_speed(player, channel);
    ft_write(player, CT_FDS_SPEED_LOW, speed);
    ft_write(player, CT_FDS_SPEED_HIGH, speed >> 8);
    ft_write(player, CT_FDS_DEPTH, CT_FDS_DIRECT | fds->depth);
}

// An envelope starts from the volume of its note's first frame.
static void write_channel(ft_player *player, ft_channel *channel) {
    ft_fds_channel *fds = &channel->fds;
    int volume = ft_output_volume(player, channel, ft_volume_product(channel, channel->dn));
    if (!fds->has_envelope || fds->restarts_envelope || !channel->gate)
        ft_write(player, CT_FDS_VOLUME, CT_FDS_DIRECT | volume);
    fds->restarts_envelope = false;
    if (channel->dn && !channel->gate)
        return;
    if (fds->has_envelope)
        ft_write(player, CT_FDS_VOLUME, fds->envelope);
    int pitch = ft_output_period(player, channel);
    ft_write(player, CT_FDS_PITCH_LOW, pitch);
    ft_write(player, CT_FDS_PITCH_HIGH, pitch >> 8);
    write_modulator(player, channel);
}

const ft_channel_kind ft_fds = {.instruments = FT_FDS,
                                .scale = FT_FDS_SCALE,
                                .max_period = CT_FDS_MAX_PITCH,
                                .max_volume = CT_FDS_FULL_GAIN,
                                .counts_up = true,
                                .init = init,
                                .load = load,
                                .end_cell = end_cell,
                                .write = write_channel,
                                .silence = silence};
