// Finds when an effect's voices sound, and so which channels it needs.
#include "chips/sn76489/effects.h"

ct_psg_extent ct_psg_effect_extent(const ct_timeline *timeline, int voice) {
    ct_psg_extent e = {0, ct_timeline_frames(timeline)};
    while (e.to && !ct_timeline_cell(timeline, e.to - 1, voice)->level)
        e.to--;
    while (e.from < e.to && !ct_timeline_cell(timeline, e.from, voice)->level)
        e.from++;
    if (timeline->loops && e.to > timeline->loop_start)
        return (ct_psg_extent){MIN(e.from, timeline->loop_start), ct_timeline_frames(timeline)};
    return e;
}

int ct_psg_effect_tones(const ct_song *effect, int voices[CT_PSG_TONES]) {
    int count = 0;
    voices[0] = CT_TONE0;
    for (int voice = 0; voice < CT_PSG_TONES; voice++)
        if (ct_psg_uses_voice(effect, voice))
            voices[count++] = voice;
    return !count && ct_psg_uses_voice(effect, CT_PSG_NOISE) ? 1 : count;
}
