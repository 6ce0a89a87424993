// The DPCM channel: which sample a note plays, the effects that change it, and its registers. The channel's
// `period` holds the sample's rate.
#include "formats/famitracker/player.h"

enum { CONTROL = 0x4010, LOAD, ADDRESS, LENGTH, STATUS = 0x4015 };
enum { SAMPLE_OFF = 0x0F, SAMPLE_ON = 0x1F, DN_PADDING = 0xAA };

// Wxx and Xxx last for their own row only.
void ft_dpcm_begin_cell(ft_channel *channel) {
    channel->dpcm.rate_override = -1;
    channel->dpcm.repeat_frames = 0;
}

// Dn-FamiTracker does not count the frame in which the wait is set; 0.4.6 does.
static void rewind_repeat(const ft_player *player, ft_dpcm *dpcm) {
    dpcm->repeat_wait = dpcm->repeat_frames;
    if (dpcm->repeat_frames && player->dn)
        dpcm->repeat_wait++;
}

static void trigger(const ft_player *player, ft_dpcm *dpcm) {
    dpcm->armed = dpcm->triggered = true;
    rewind_repeat(player, dpcm);
}

void ft_dpcm_apply_effect(const ft_player *player, ft_channel *channel, ft_effect effect) {
    ft_dpcm *dpcm = &channel->dpcm;
    switch (effect.letter) {
    case 'S': ft_apply_shared_effect(player, channel, effect); break;
    case 'W': dpcm->rate_override = effect.value & 15; break;
    case 'X':
        dpcm->repeat_frames = player->dn ? MAX(effect.value, 1) : effect.value + 1;
        if (!dpcm->repeat_wait)
            rewind_repeat(player, dpcm);
        break;
    case 'Y': dpcm->offset = player->dn ? effect.value & 0x3F : effect.value; break;
    case 'Z': dpcm->load = effect.value & 0x7F; break;
    case '=':
        if (player->dn && !effect.value)
            trigger(player, dpcm);
        break;
    default: break;
    }
}

// Dn-FamiTracker rounds a sample up to a length that the chip can play, 16n + 1 bytes.
static int padded_size(const ft_player *player, const GByteArray *sample) {
    int size = (int)sample->len;
    return player->dn ? size + ((1 - size) & 15) : size;
}

bool ft_dpcm_play_key(const ft_player *player, ft_channel *channel, const ft_instrument *instrument,
                      int note) {
    if (note >= FT_NOTES || !instrument->keys[note].sample)
        return false;
    const ft_key *key = &instrument->keys[note];
    const GByteArray *sample = player->module->samples[key->sample - 1];
    if (!sample || !padded_size(player, sample))
        return false;
    ft_dpcm *dpcm = &channel->dpcm;
    dpcm->sample = sample;
    dpcm->length = (padded_size(player, sample) / 16 - dpcm->offset * 4) & 0xFF;
    dpcm->loops = key->rate & 0x80;
    if (dpcm->load < 0)
        dpcm->load = key->load;
    channel->period = dpcm->rate_override >= 0 ? dpcm->rate_override : key->rate;
    trigger(player, dpcm);
    return true;
}

static void silence(ft_player *player, G_GNUC_UNUSED const ft_channel *channel) {
    ct_apu_listener_write(&player->apu, STATUS, SAMPLE_OFF);
    ct_apu_listener_write(&player->apu, LOAD, 0);
}

void ft_dpcm_write(ft_player *player, ft_channel *channel) {
    ct_apu_listener *apu = &player->apu;
    ft_dpcm *dpcm = &channel->dpcm;
    if (dpcm->load >= 0)
        ct_apu_listener_write(apu, LOAD, dpcm->load);
    dpcm->load = -1;
    if (dpcm->repeat_frames && --dpcm->repeat_wait == 0) {
        dpcm->repeat_wait = dpcm->repeat_frames;
        dpcm->armed = dpcm->triggered = true;
    }
    if (channel->released) {
        ct_apu_listener_write(apu, STATUS, SAMPLE_OFF);
        channel->released = dpcm->armed = false;
    } else if (dpcm->armed && !channel->gate) {
        silence(player, channel);
        dpcm->armed = false;
    } else if (dpcm->armed && dpcm->triggered) {
        ct_apu_listener_write(apu, CONTROL, (channel->period & 15) | (dpcm->loops ? CT_DPCM_LOOPS : 0));
        ct_apu_listener_write(apu, ADDRESS, dpcm->offset);
        ct_apu_listener_write(apu, LENGTH, dpcm->length);
        ct_apu_listener_write(apu, STATUS, SAMPLE_OFF);
        ct_apu_listener_write(apu, STATUS, SAMPLE_ON);
        dpcm->triggered = false;
    }
}

const ft_channel_kind ft_sample_channel = {
    .instruments = FT_2A03, .max_period = CT_APU_MAX_PERIOD, .write = ft_dpcm_write, .silence = silence};

// The trackers put the sample alone at $C000, with zeros after it.
GByteArray *ft_dpcm_played_bytes(const ft_player *player) {
    const GByteArray *sample = player->channels[CT_DPCM].dpcm.sample;
    GByteArray *played = g_byte_array_set_size(g_byte_array_new(), player->apu.sample_bytes);
    for (int i = 0; i < player->apu.sample_bytes; i++) {
        int at = player->apu.sample_offset + i;
        if (!sample || at >= padded_size(player, sample))
            played->data[i] = 0;
        else
            played->data[i] = at < (int)sample->len ? sample->data[at] : DN_PADDING;
    }
    return played;
}
