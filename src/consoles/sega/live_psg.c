#include "consoles/sega/live_psg.h"

#include "chips/sn76489/effects.h"

void ct_live_run_psg(const ct_console *console, ct_psg_synth *psg, int cycles) {
    ct_psg_listener chip = psg->chip;
    for (int channel = 0; channel < CT_PSG_CHANNELS; channel++)
        if (console->muted >> channel & 1)
            psg->chip.registers[2 * channel + 1] = CT_PSG_SILENT;
    if (!console->is_unheard)
        ct_psg_synth_run(psg, cycles);
    psg->chip = chip;
}

// An effect that gets a slot for each of its tones has wanted no other. Noise alone needs a slot too, but
// leaves the music that tone.
ct_claim ct_live_psg_claim(const ct_song *effect, const uint8_t *before, const uint8_t *after,
                           size_t slot_bytes) {
    int used = ct_voices_used(effect, CT_PSG_CHANNELS), noise = used & 1 << CT_PSG_NOISE, taken = 0;
    int missing = used ? ct_psg_effect_strands(effect, (int[CT_PSG_TONES]){0}) : 0;
    for (size_t slot = 0; slot < CT_PSG_TONES; slot++) {
        bool is_taken = memcmp(before + slot * slot_bytes, after + slot * slot_bytes, slot_bytes) != 0;
        taken |= is_taken << slot;
        missing -= is_taken;
    }
    if (missing > 0)
        return (ct_claim){.wanted = (1 << CT_PSG_TONES) - 1, .taken = taken};
    int slots = used == noise ? taken : 0, channels = (taken & ~slots) | noise;
    return (ct_claim){channels, channels, slots, .shared = noise};
}

// The noise goes to the strongest effect that wants it, and the higher tone wins a tie.
void ct_live_psg_owners(const ct_live_psg_slot slots[CT_PSG_TONES], int owners[CT_LIVE_CHANNELS]) {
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
