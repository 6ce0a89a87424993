#include "studio/editable.h"

#include "model/nes_voices.h"
#include "model/psg_voices.h"
#include "model/tia_voices.h"
#include "studio/roll.h"

enum { LONGEST_EDITED_FRAMES = 1024 };

static bool append_nes_step(json_t *steps, const ct_cell *cell, int voice) {
    int volume = voice == CT_TRIANGLE ? 15 : cell->level & 15, sounds = !!(cell->flags & CT_SOUNDS);
    if (voice == CT_NOISE)
        ct_append_three(steps, volume * sounds, cell->pitch & 15, !!(cell->pitch & CT_NES_NOISE_MODE));
    else
        ct_append_three(steps, volume * sounds, cell->pitch, voice == CT_TRIANGLE ? 0 : cell->level >> 6);
    return !(cell->flags & CT_SHAPED) && (voice != CT_DPCM || !cell->flags);
}

// The noise's timbre has a bit for being periodic, and one for a period of its own in place of a fixed rate.
static bool append_step(json_t *steps, ct_chip chip, const ct_cell *cell, int voice) {
    if (chip == CT_2A03)
        return append_nes_step(steps, cell, voice);
    if (chip == CT_SN76489 && voice == CT_PSG_NOISE)
        ct_append_three(steps, cell->level, ct_psg_follows(cell) ? cell->pitch : cell->unit & CT_PSG_RATE,
                        !(cell->unit & CT_PSG_WHITE) + 2 * ct_psg_follows(cell));
    else
        ct_append_three(steps, cell->level, cell->pitch, cell->unit);
    return true;
}

static int channels_of(const ct_song *effect) {
    if (effect->chip == CT_2A03)
        return CT_NES_CHANNELS;
    return effect->chip == CT_TIA ? CT_TIA_CHANNELS : CT_PSG_CHANNELS;
}

// The last frame of an effect that ends is the ending itself.
static int frames_of(const ct_song *effect) {
    return ct_timeline_frames(&effect->timeline) - !effect->timeline.loops;
}

static json_t *steps_of(const ct_song *effect) {
    bool is_plain = frames_of(effect) <= LONGEST_EDITED_FRAMES && effect->chip != CT_RECORDING;
    json_t *voices = json_array();
    for (int voice = 0; voice < channels_of(effect); voice++) {
        json_t *steps = json_array();
        for (int frame = 0; is_plain && frame < frames_of(effect); frame++)
            is_plain =
                append_step(steps, effect->chip, ct_timeline_cell(&effect->timeline, frame, voice), voice);
        json_array_append_new(voices, steps);
    }
    if (is_plain)
        return voices;
    json_decref(voices);
    return NULL;
}

static json_t *restarts_of(const ct_song *effect) {
    json_t *voices = json_array();
    for (int voice = 0; voice < channels_of(effect); voice++) {
        json_t *frames = json_array();
        for (int frame = 0; frame < frames_of(effect); frame++)
            if (ct_timeline_cell(&effect->timeline, frame, voice)->flags & CT_RESTART)
                json_array_append_new(frames, json_integer(frame));
        json_array_append_new(voices, frames);
    }
    return voices;
}

json_t *ct_editable_as_json(const ct_song *effect) {
    const ct_timeline *timeline = &effect->timeline;
    json_t *steps = steps_of(effect);
    json_t *all = json_pack("{ss si so? so? so? s{ss si si sb}}", "name", effect->name, "own_priority",
                            effect->priority, "steps", steps, "restarts", steps ? restarts_of(effect) : NULL,
                            "loop_start", timeline->loops ? json_integer(timeline->loop_start) : NULL,
                            "timing", "region", CT_REGION_KEYS[effect->region], "rate", effect->rate_hz,
                            "clock", effect->clock_hz, "five_step", effect->five_step);
    g_autofree char *text = json_dumps(all, JSON_COMPACT),
                    *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    json_object_set_new(all, "fingerprint", json_string(sum));
    return all;
}
