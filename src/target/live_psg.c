#include "target/live_psg.h"

#include "target/psg_effects.h"

void ct_live_run_psg(const ct_console *console, ct_psg_synth *psg, int cycles) {
    ct_psg_listener chip = psg->chip;
    for (int channel = 0; channel < CT_PSG_CHANNELS; channel++)
        if (console->muted >> channel & 1)
            psg->chip.registers[2 * channel + 1] = CT_PSG_SILENT;
    if (!console->is_unheard)
        ct_psg_synth_run(psg, cycles);
    psg->chip = chip;
}

// An effect that gets a slot for each strand has wanted no other.
ct_claim ct_live_psg_claim(const ct_song *effect, const uint8_t *before, const uint8_t *after,
                           size_t slot_bytes) {
    int used = ct_voices_used(effect, CT_PSG_CHANNELS), taken = 0;
    int missing = used ? ct_psg_effect_strands(effect, (int[CT_PSG_TONES]){0}) : 0;
    for (size_t slot = 0; slot < CT_PSG_TONES; slot++) {
        bool is_taken = memcmp(before + slot * slot_bytes, after + slot * slot_bytes, slot_bytes) != 0;
        taken |= is_taken << slot;
        missing -= is_taken;
    }
    if (missing > 0)
        return (ct_claim){(1 << CT_PSG_TONES) - 1, taken};
    taken |= used & 1 << CT_PSG_NOISE;
    return (ct_claim){taken, taken};
}
