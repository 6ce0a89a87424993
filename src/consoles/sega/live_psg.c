// Works out from a driver's slots which effect has each of the SN76489's channels.
#include "consoles/sega/live_psg.h"

#include "chips/sn76489/effects.h"

// An effect that was refused a slot wanted all three tones, since any would have done. An effect of noise
// alone needs a slot too, but leaves that slot's tone to the music.
ct_claim ct_live_psg_claim(const ct_song *effect, const uint8_t *before, const uint8_t *after,
                           size_t slot_bytes) {
    int used = ct_voices_used(effect, CT_PSG_CHANNELS), noise = used & 1 << CT_PSG_NOISE, taken = 0;
    int missing = used ? ct_psg_effect_tones(effect, (int[CT_PSG_TONES]){0}) : 0;
    for (size_t slot = 0; slot < CT_PSG_TONES; slot++) {
        if (memcmp(before + slot * slot_bytes, after + slot * slot_bytes, slot_bytes) != 0) {
            taken |= 1 << slot;
            missing--;
        }
    }
    if (missing > 0)
        return (ct_claim){.wanted = (1 << CT_PSG_TONES) - 1, .taken = taken};
    int slots = used == noise ? taken : 0, channels = (taken & ~slots) | noise;
    return (ct_claim){channels, channels, slots, .shared = noise};
}

// The noise goes to the strongest effect that wants it, and the higher tone wins a tie.
void ct_live_psg_owners(const ct_live_psg_slot slots[CT_PSG_TONES], int *owners) {
    const ct_live_psg_slot *strongest = NULL;
    for (int tone = 0; tone < CT_PSG_TONES; tone++) {
        const ct_live_psg_slot *slot = &slots[tone];
        owners[tone] = slot->has_tone ? slot->effect : CT_NO_EFFECT;
        if (slot->has_noise && (!strongest || slot->priority <= strongest->priority))
            strongest = slot;
    }
    owners[CT_PSG_NOISE] = strongest ? strongest->effect : CT_NO_EFFECT;
    if (strongest && strongest->has_clock && owners[CT_TONE2] == CT_NO_EFFECT)
        owners[CT_TONE2] = strongest->effect;
}
