// Fits the effects to the console.
#include "consoles/megadrive/effects/effects.h"

// A record takes at most 6 bytes, and a loop goes back at most 32 KB.
enum { MOST_FRAMES = INT16_MAX / 6 };

bool md_fit_effects(ct_soundtrack *soundtrack, ct_diags *diags) {
    for (guint i = 0; i < soundtrack->effects->len; i++) {
        ct_song *effect = soundtrack->effects->pdata[i];
        ct_diags_set_file(diags, effect->file);
        if (ct_first_chip(effect) != &ct_psg_chip)
            return ct_error(diags,
                            "effect \"%s\" plays recordings, and the DAC has one stream; make it a song",
                            effect->name);
        ct_psg_fit_track(effect, soundtrack->region, false, diags);
        if (ct_timeline_frames(&effect->timeline) > MOST_FRAMES)
            return ct_error(
                diags,
                "effect \"%s\" lasts more than %d seconds; shorten it, or let a shorter part of it loop",
                effect->name, MOST_FRAMES / soundtrack->rate_hz);
    }
    return true;
}

int md_effect_priority(const ct_song *effect) {
    return effect->priority >= 0 ? effect->priority : MD_USUAL_PRIORITY;
}