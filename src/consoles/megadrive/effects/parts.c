// An effect is played as parts, each on a tone channel of its own. When channels are short, the first parts
// get them.
#include "consoles/megadrive/effects/effects.h"

#include <math.h>

// A level is a step of 2 dB.
static double energy_of(const ct_timeline *timeline, int voice) {
    double energy = 0;
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++) {
        int level = ct_timeline_cell(timeline, frame, voice)->level;
        energy += level ? pow(10, 0.2 * level) : 0;
    }
    return energy;
}

bool md_has_following_noise(const ct_song *effect) {
    for (int frame = 0; frame < ct_timeline_frames(&effect->timeline); frame++)
        if (ct_psg_follows(ct_timeline_cell(&effect->timeline, frame, CT_PSG_NOISE)))
            return true;
    return false;
}

md_effect_parts md_split_effect(const ct_song *effect) {
    md_effect_parts parts = {.voices = {CT_TONE0}};
    double energies[CT_PSG_TONES];
    for (int voice = 0; voice < CT_PSG_TONES; voice++) {
        energies[voice] = energy_of(&effect->timeline, voice);
        if (!energies[voice])
            continue;
        int place = parts.count++;
        parts.third_clocks_noise = place == CT_TONE2 && md_has_following_noise(effect);
        for (; place && !parts.third_clocks_noise && energies[parts.voices[place - 1]] < energies[voice];
             place--)
            parts.voices[place] = parts.voices[place - 1];
        parts.voices[place] = voice;
    }
    parts.count = MAX(parts.count, 1);
    return parts;
}
