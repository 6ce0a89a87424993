#include "studio/editable.h"

#include "chips/apu/apu.h"
#include "song/editor.h"
#include "studio/roll.h"

enum { LONGEST_EDITED_FRAMES = 1024 };

static bool append_step(json_t *steps, const ct_song *effect, int frame, int voice) {
    ct_voice played = effect->voices[voice];
    ct_editor_step step;
    bool is_plain = played.chip->editor->read_step(ct_timeline_cell(&effect->timeline, frame, voice),
                                                   played.channel, &step);
    ct_append_three(steps, step.volume, step.pitch, step.timbre);
    return is_plain;
}

static int channels_of(const ct_song *effect) {
    return ct_first_chip(effect)->channel_count;
}

// The last frame of an effect that ends is the ending itself.
static int frames_of(const ct_song *effect) {
    return ct_timeline_frames(&effect->timeline) - !effect->timeline.loops;
}

static json_t *steps_of(const ct_song *effect) {
    bool is_plain = frames_of(effect) <= LONGEST_EDITED_FRAMES && ct_first_chip(effect)->editor;
    json_t *voices = json_array();
    for (int voice = 0; voice < channels_of(effect); voice++) {
        json_t *steps = json_array();
        for (int frame = 0; is_plain && frame < frames_of(effect); frame++)
            is_plain = append_step(steps, effect, frame, voice);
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
                            "clock", effect->chips[0]->clock_hz, "five_step",
                            ct_apu_of(effect) && ct_apu_settings_of(effect)->five_step);
    g_autofree char *text = json_dumps(all, JSON_COMPACT),
                    *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    json_object_set_new(all, "fingerprint", json_string(sum));
    return all;
}
