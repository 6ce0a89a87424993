// The VRC7's six FM channels. They play no sequences, since the chip has its own envelopes. A channel's
// period is four times the chip's frequency number, within an octave that is kept apart.
#include "formats/famitracker/player.h"

enum { FINE_BITS = 2, NO_OCTAVE = -1, NO_EFFECT = -1 };
// Slides can take a note anywhere. Past the eighth octave, the trackers let it spill into the key's bit.
enum { HIGHEST_NOTE = 16 * 12 - 1 };

static void put(ft_player *player, int number, int value) {
    ft_write(player, CT_VRC7_ADDRESS, number);
    ft_write(player, CT_VRC7_DATA, value);
}

static void silence(ft_player *player, const ft_channel *channel) {
    put(player, CT_VRC7_LOW + channel->index, 0);
    put(player, CT_VRC7_HIGH + channel->index, 0);
    put(player, CT_VRC7_MIX + channel->index, CT_VRC7_LOUDEST);
}

static void init(G_GNUC_UNUSED ft_player *player, ft_channel *channel) {
    channel->vrc7.octave = channel->vrc7.period_octave = channel->dn ? NO_OCTAVE : 0;
    channel->vrc7.patch_effect = NO_EFFECT;
}

// ---- Notes ----

static int period_in_octave(const ft_player *player, int note) {
    return player->scales[FT_VRC7_SCALE][note % 12] << FINE_BITS;
}

// An arpeggio or a slide comes through here too, and so puts the key of a released note down again.
int ft_vrc7_note_period(const ft_player *player, ft_channel *channel, int note) {
    ft_vrc7_channel *vrc7 = &channel->vrc7;
    note = CLAMP(note, 0, HIGHEST_NOTE);
    if (vrc7->key == FT_KEY_RELEASED)
        vrc7->key = FT_KEY_HELD;
    if (!channel->dn)
        vrc7->period_octave = vrc7->octave;
    vrc7->octave = note / 12;
    return ft_is_linear(player, channel) ? note << FT_LINEAR_SHIFT : period_in_octave(player, note);
}

// The higher of the two octaves is kept.
void ft_vrc7_match_octaves(const ft_player *player, ft_channel *channel) {
    ft_vrc7_channel *vrc7 = &channel->vrc7;
    if (ft_is_linear(player, channel))
        return;
    if (vrc7->octave > vrc7->period_octave && vrc7->period_octave != NO_OCTAVE)
        channel->period >>= vrc7->octave - vrc7->period_octave;
    else if (vrc7->octave < vrc7->period_octave)
        channel->glide_target >>= vrc7->period_octave - vrc7->octave;
    vrc7->octave = vrc7->period_octave = MAX(vrc7->octave, vrc7->period_octave);
}

// A note that 3xx glides to is not keyed, unless it follows a cut.
void ft_vrc7_start_note(const ft_player *player, ft_channel *channel, int note) {
    ft_vrc7_channel *vrc7 = &channel->vrc7;
    if (vrc7->key == FT_KEY_CUT)
        channel->period = 0;
    bool had_period = channel->period;
    bool glides =
        ft_head_for(channel, ft_vrc7_note_period(player, channel, note), channel->gate || !channel->dn);
    if (channel->dn && !glides)
        channel->glide_target = 0;
    if (!glides || (channel->dn && !had_period))
        vrc7->period_octave = vrc7->octave;
    ft_vrc7_match_octaves(player, channel);
    if (!glides || vrc7->key == FT_KEY_CUT)
        vrc7->key = FT_KEY_STARTING;
}

// The note rings on at its pitch. In 0.4.6 a release can even follow, and slow its decay.
void ft_vrc7_cut(ft_channel *channel) {
    channel->vrc7.key = FT_KEY_CUT;
    if (channel->dn)
        channel->gate = false;
    else
        channel->glide_target = 0;
}

// ---- Patches ----

static bool apply_effect(ft_player *player, ft_channel *channel, ft_effect effect) {
    ft_vrc7_channel *vrc7 = &channel->vrc7;
    if (!channel->dn)
        return ft_is_slide(effect.letter); // which 0.4.6 starts only after the note
    switch (effect.letter) {
    case '3':
        if (!channel->gate) // else the effect does so, once it has its target
            ft_vrc7_match_octaves(player, channel);
        return false;
    case 'V': vrc7->patch_effect = effect.value == UINT8_MAX ? NO_EFFECT : effect.value; return true;
    case 'H': vrc7->custom_register = effect.value % CT_VRC7_PATCH_BYTES; return true;
    case 'I':
        player->vrc7.custom[vrc7->custom_register] = effect.value;
        player->vrc7.edited |= 1 << vrc7->custom_register;
        player->vrc7.must_write = true;
        return true;
    default: return false;
    }
}

static void load(G_GNUC_UNUSED ft_player *player, ft_channel *channel, const ft_instrument *instrument,
                 G_GNUC_UNUSED bool changed, G_GNUC_UNUSED bool triggers) {
    channel->vrc7.must_load = instrument->chip == FT_VRC7;
    if (channel->vrc7.must_load)
        channel->vrc7.instrument = &instrument->vrc7;
}

// In Dn-FamiTracker a note has the custom patch unless its instrument says otherwise, which a held one (&&)
// does not. Nor is that note keyed.
static void end_cell(G_GNUC_UNUSED ft_player *player, ft_channel *channel, const ft_cell *cell) {
    if (!channel->dn)
        return;
    if (ft_is_pitched(cell->note))
        channel->vrc7.patch = 0;
    if (channel->vrc7.key == FT_KEY_STARTING && cell->instrument == FT_HOLD_INSTRUMENT)
        channel->vrc7.key = FT_KEY_HELD;
}

// Effects of this frame override the instrument.
static void step(ft_player *player, ft_channel *channel) {
    ft_vrc7_channel *vrc7 = &channel->vrc7;
    if (vrc7->must_load) {
        vrc7->patch = vrc7->instrument->patch;
        for (int i = 0; !vrc7->patch && i < CT_VRC7_PATCH_BYTES; i++)
            if (!(player->vrc7.edited >> i & 1))
                player->vrc7.custom[i] = vrc7->instrument->custom[i];
    }
    if (vrc7->patch_effect != NO_EFFECT)
        vrc7->patch = vrc7->patch_effect;
    vrc7->must_load = false;
    vrc7->patch_effect = NO_EFFECT;
}

// A note that is keyed with the custom patch writes it: 0.4.6 its instrument's, and Dn-FamiTracker the shared
// one.
static void write_custom_patch(ft_player *player, const ft_channel *channel) {
    const ft_vrc7_channel *vrc7 = &channel->vrc7;
    if (player->vrc7.must_write || (!vrc7->patch && vrc7->key == FT_KEY_STARTING))
        for (int i = 0; i < CT_VRC7_PATCH_BYTES; i++)
            put(player, i, channel->dn ? player->vrc7.custom[i] : vrc7->instrument->custom[i]);
    player->vrc7.must_write = false;
    player->vrc7.edited = 0;
}

// ---- Registers ----

// Only Dn-FamiTracker keeps a bend from wrapping round. Kxx does nothing.
static int frequency_number(const ft_player *player, const ft_channel *channel) {
    int bend = ft_bend(player, channel);
    if (!channel->dn)
        return ((channel->period >> FINE_BITS) + bend) & CT_VRC7_MAX_NUMBER;
    int period = channel->period + bend * (1 << FINE_BITS);
    if (ft_is_linear(player, channel)) {
        int linear = CLAMP(channel->period + bend, 0, FT_MAX_LINEAR), note = linear >> FT_LINEAR_SHIFT;
        int above = period_in_octave(player, note + 1) * (note % 12 == 11 ? 2 : 1);
        period = ft_between_notes(linear, period_in_octave(player, note), above, 1 << FINE_BITS);
    }
    return CLAMP(period, 0, channel->kind->max_period) >> FINE_BITS;
}

static int output_octave(const ft_player *player, const ft_channel *channel) {
    if (!ft_is_linear(player, channel))
        return channel->vrc7.octave;
    return ((channel->period + ft_bend(player, channel)) >> FT_LINEAR_SHIFT) / 12;
}

// Before a channel's first note, Dn-FamiTracker's octave of -1 sets the key's bit too.
static void write_channel(ft_player *player, ft_channel *channel) {
    static const int key_bits[] = {[FT_KEY_STARTING] = CT_VRC7_KEY | CT_VRC7_SUSTAIN,
                                   [FT_KEY_HELD] = CT_VRC7_KEY,
                                   [FT_KEY_RELEASED] = CT_VRC7_SUSTAIN};
    ft_vrc7_channel *vrc7 = &channel->vrc7;
    write_custom_patch(player, channel);
    if (!channel->gate)
        vrc7->key = FT_KEY_CUT;
    if (vrc7->key == FT_KEY_STARTING)
        put(player, CT_VRC7_HIGH + channel->index, 0);
    int number = frequency_number(player, channel);
    int volume = (channel->volume >> FT_VOLUME_SHIFT) - ft_tremolo_dip(player, channel);
    put(player, CT_VRC7_LOW + channel->index, number);
    if (vrc7->key != FT_KEY_CUT)
        put(player, CT_VRC7_MIX + channel->index, vrc7->patch << 4 | (CT_VRC7_LOUDEST - MAX(volume, 0)));
    put(player, CT_VRC7_HIGH + channel->index,
        key_bits[vrc7->key] | output_octave(player, channel) * 2 | number >> 8);
    if (vrc7->key == FT_KEY_STARTING)
        vrc7->key = FT_KEY_HELD;
}

const ft_channel_kind ft_vrc7 = {.instruments = FT_VRC7,
                                 .scale = FT_VRC7_SCALE,
                                 .max_period = (1 << (CT_VRC7_NUMBER_BITS + FINE_BITS)) - 1,
                                 .counts_up = true,
                                 .init = init,
                                 .apply_effect = apply_effect,
                                 .load = load,
                                 .end_cell = end_cell,
                                 .step = step,
                                 .write = write_channel,
                                 .silence = silence};
