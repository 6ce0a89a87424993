// Decides which tone an effect takes from the music. Each song ranks its three tones by how much it would
// miss them, and an effect takes the first of those that is free. Tone 2 is special, as any noise that has a
// pitch needs it for its clock.
#include "consoles/sms/lower/effects.h"

// How much a song would miss a tone. Its class is the high half, so that the sum of its levels decides only
// between tones of the same class.
static int64_t cost_of(const ct_song *song, int tone, bool has_clocks) {
    enum { UNUSED, USED, WANTED_BY_EFFECTS, CLOCKS_THE_MUSIC } class = UNUSED;
    int64_t levels = 0;
    for (int frame = 0; song && frame < ct_timeline_frames(&song->timeline); frame++)
        levels += ct_timeline_cell(&song->timeline, frame, tone)->level;
    if (song && tone == CT_TONE2 && ct_psg_longest_followed(song) >= 0)
        class = CLOCKS_THE_MUSIC;
    else if (levels)
        class = tone == CT_TONE2 && has_clocks ? WANTED_BY_EFFECTS : USED;
    return (int64_t) class << 32 | levels;
}

// An insertion sort, so that equal tones stay in the chip's usual order for effects. That starts from the
// higher tones, as melodies tend to be on the lower.
static void sort_tones(uint8_t tones[CT_PSG_TONES], const ct_song *song, bool has_clocks) {
    int64_t costs[CT_PSG_TONES];
    for (int rank = 0; rank < CT_PSG_TONES; rank++) {
        int tone = ct_psg_effect_channel(has_clocks, rank), place = rank;
        costs[tone] = cost_of(song, tone, has_clocks);
        for (; place > 0 && costs[tone] < costs[tones[place - 1]]; place--)
            tones[place] = tones[place - 1];
        tones[place] = tone;
    }
}

// An effect of noise alone takes the slots from the other end. That keeps those that the music misses least
// for the effects that do silence a tone.
ct_sms_channel_order ct_sms_order_channels(const ct_song *song, bool has_clocks) {
    ct_sms_channel_order order = {0};
    uint8_t *plain = order.tones[CT_SMS_PLAIN_EFFECT], *clocked = order.tones[CT_SMS_CLOCKED_EFFECT];
    sort_tones(plain, song, has_clocks);
    for (int rank = 0, others = 0; rank < CT_PSG_TONES; rank++) {
        if (plain[rank] != CT_TONE2)
            clocked[others++] = plain[rank];
        order.tones[CT_SMS_NOISE_EFFECT][rank] = plain[song ? CT_PSG_TONES - 1 - rank : rank];
    }
    clocked[CT_PSG_TONES - 1] = CT_TONE2;
    return order;
}

// An effect from a log was written for its channels, and keeps them. Any other has its one tone on tone 0
// only by default, so that is moved to where PSGlib's games expect an effect.
int ct_sms_psglib_channel(const ct_sms_effect *effect, int tone) {
    int voice = effect->tones[tone].voice;
    if (effect->kind == CT_SMS_NOISE_EFFECT)
        return CT_TONE2;
    if (ct_psg_settings_of(effect->song)->is_log || effect->tone_count > 1 || voice != CT_TONE0)
        return voice;
    return effect->kind == CT_SMS_CLOCKED_EFFECT ? CT_TONE1 : CT_TONE2;
}
