// The N163's channels. Each copies its instrument's wave into the chip's one memory, so channels whose waves
// overlap there play whichever was written last, as they do in the tracker.
#include "formats/famitracker/player.h"

enum { OWN_PLACE = 0x7F }; // Zxx

static void put(ft_player *player, const ft_channel *channel, int offset, int value) {
    ft_write(player, CT_N163_ADDRESS, ct_n163_voice_address(channel->index) + offset);
    ft_write(player, CT_N163_DATA, value);
}

static void put_volume(ft_player *player, const ft_channel *channel, int volume) {
    put(player, channel, CT_N163_VOLUME, (player->module->n163_channels - 1) << 4 | volume);
}

static void silence(ft_player *player, const ft_channel *channel) {
    put_volume(player, channel, 0);
}

static void init(G_GNUC_UNUSED ft_player *player, ft_channel *channel) {
    channel->n163.samples = 4;
}

static bool apply_effect(G_GNUC_UNUSED ft_player *player, ft_channel *channel, ft_effect effect) {
    ft_n163_channel *n163 = &channel->n163;
    if (effect.letter == 'V') {
        n163->wave = effect.value;
        n163->keeps_wave = n163->must_load = true;
        return !channel->dn;
    }
    if (channel->dn && effect.letter == 'Z') {
        n163->is_moved = effect.value != OWN_PLACE;
        n163->start = n163->is_moved ? effect.value * 2 : n163->own_start;
        n163->must_load = true;
    }
    n163->resets_phase |= channel->dn && effect.letter == '=' && !effect.value;
    return false;
}

// A change of instrument goes back to wave 0: in 0.4.6 at once, and in Dn-FamiTracker at the next note.
static void load(G_GNUC_UNUSED ft_player *player, ft_channel *channel, const ft_instrument *instrument,
                 bool changed, G_GNUC_UNUSED bool triggers) {
    ft_n163_channel *n163 = &channel->n163;
    if (changed && channel->dn && (!n163->keeps_wave || channel->starts_note))
        channel->default_duty = 0;
    if (changed && !n163->keeps_wave)
        n163->wave = 0;
    if (instrument->chip == FT_N163) {
        n163->samples = instrument->n163.samples;
        n163->own_start = instrument->n163.start;
        n163->must_load = n163->cell_has_instrument = true;
    }
    if (!n163->is_moved)
        n163->start = n163->own_start;
}

// In 0.4.6 only the frame's last cell can ask for a wave, so a delayed note that the next row overtakes gets
// none.
static void end_cell(G_GNUC_UNUSED ft_player *player, ft_channel *channel, const ft_cell *cell) {
    ft_n163_channel *n163 = &channel->n163;
    if (!channel->dn)
        n163->must_load = n163->keeps_wave || n163->cell_has_instrument;
    if (!channel->dn || ft_is_pitched(cell->note))
        n163->keeps_wave = false;
    n163->cell_has_instrument = false;
}

// The duties of the chips without waves come to the last wave.
static int convert_duty(G_GNUC_UNUSED ft_player *player, ft_chip from, int item) {
    return from == FT_2A03 || from == FT_VRC6 || from == FT_5B ? UINT8_MAX : item;
}

static const uint8_t *find_wave(const ft_n163_instrument *instrument, uint8_t number) {
    return instrument->waves[MIN(number, MAX(instrument->wave_count - 1, 0))];
}

static void write_wave(ft_player *player, ft_n163_channel *n163, const uint8_t *wave) {
    ft_write(player, CT_N163_ADDRESS, CT_N163_STEPS | n163->start / 2);
    for (int i = 0; i < n163->samples / 2; i++)
        ft_write(player, CT_N163_DATA, wave[i]);
    n163->written = wave;
    n163->must_load = false;
}

// Dn-FamiTracker writes a wave when it changes or is asked for, with or without a note.
static void step_dn(ft_player *player, ft_channel *channel) {
    ft_n163_channel *n163 = &channel->n163;
    if (!channel->loaded || channel->loaded->chip != FT_N163)
        return;
    const uint8_t *wave = find_wave(&channel->loaded->n163, (uint8_t)channel->duty);
    if (n163->must_load || memcmp(wave, n163->written, n163->samples / 2) != 0)
        write_wave(player, n163, wave);
}

// In 0.4.6 a wave sequence overrides Vxx and writes its wave in every frame, even once it has ended. Its last
// item outlasts the note.
static void step_046(ft_channel *channel) {
    if (channel->runs[FT_DUTY].state == FT_OFF)
        return;
    channel->n163.wave = channel->default_duty = channel->duty;
    channel->n163.must_load = true;
}

static void step(ft_player *player, ft_channel *channel) {
    if (channel->dn)
        step_dn(player, channel);
    else
        step_046(channel);
}

// 0.4.6 writes a wave only during a note, and only from the instrument that the pattern last named.
static void write_wave_046(ft_player *player, ft_channel *channel) {
    ft_n163_channel *n163 = &channel->n163;
    const ft_instrument *instrument = &player->module->instruments[channel->instrument];
    if (n163->must_load && instrument->chip == FT_N163)
        write_wave(player, n163, find_wave(&instrument->n163, (uint8_t)n163->wave));
}

static void write_channel(ft_player *player, ft_channel *channel) {
    ft_n163_channel *n163 = &channel->n163;
    if (channel->gate && !channel->dn)
        write_wave_046(player, channel);
    put_volume(player, channel, ft_output_volume(player, channel, ft_volume_product(channel, false)));
    if (!channel->gate)
        return;
    int pitch = ft_output_period(player, channel) << FT_N163_PITCH_SHIFT;
    put(player, channel, CT_N163_PITCH_LOW, pitch);
    put(player, channel, CT_N163_PITCH_MIDDLE, pitch >> 8);
    put(player, channel, CT_N163_PITCH_HIGH, (CT_N163_MAX_SAMPLES - n163->samples / 4 * 4) | pitch >> 16);
    put(player, channel, CT_N163_WAVE_START, n163->start);
    for (int offset = CT_N163_PHASE_LOW; n163->resets_phase && offset <= CT_N163_PHASE_HIGH; offset += 2)
        put(player, channel, offset, 0);
    n163->resets_phase = false;
}

const ft_channel_kind ft_n163 = {.instruments = FT_N163,
                                 .scale = FT_N163_SCALE,
                                 .max_period = CT_N163_MAX_PITCH >> FT_N163_PITCH_SHIFT,
                                 .max_volume = CT_N163_LOUDEST,
                                 .counts_up = true,
                                 .slide_shift = 2,
                                 .bend_shift = 4,
                                 .init = init,
                                 .apply_effect = apply_effect,
                                 .load = load,
                                 .end_cell = end_cell,
                                 .convert_duty = convert_duty,
                                 .step = step,
                                 .write = write_channel,
                                 .silence = silence};
