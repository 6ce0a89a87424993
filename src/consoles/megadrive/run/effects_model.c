// An effect has a part for each of its tones, and each part takes a channel of its own. In every frame the
// parts give their tones and weaken by one, and the strongest part that has noise gives that.
#include "consoles/megadrive/run/verify.h"

#include "consoles/megadrive/effects/effects.h"

enum { WEAKEST = 255, NO_UNIT = -1 };

void md_effects_model_init(md_effects_model *model, const ct_soundtrack *soundtrack) {
    *model = (md_effects_model){soundtrack, {CT_TONE2, CT_TONE1, CT_TONE0}, .noise_unit = NO_UNIT};
    for (guint i = 0; i < soundtrack->effects->len; i++)
        if (md_has_following_noise(soundtrack->effects->pdata[i]))
            memcpy(model->order, (int[]){CT_TONE1, CT_TONE0, CT_TONE2}, sizeof model->order);
}

// The number of frames up to the voice's last sound; G_MAXINT if it sounds in a loop.
static int frames_of(const ct_timeline *timeline, int voice) {
    int frames = ct_timeline_frames(timeline);
    while (frames && !ct_timeline_cell(timeline, frames - 1, voice)->level)
        frames--;
    return timeline->loops && frames > timeline->loop_start ? G_MAXINT : frames;
}

static bool is_free(const md_effect_part *part) {
    return !part->effect || part->elapsed >= part->frames;
}

bool md_model_has_effect(const md_effects_model *model) {
    return !is_free(&model->channels[0]) || !is_free(&model->channels[1]) || !is_free(&model->channels[2]);
}

// A part takes the first free channel; else the last of the weakest, if that is no stronger. Those in `taken`
// have gone to earlier parts of the same call.
static void take_channel(md_effects_model *model, md_effect_part part, bool taken[CT_PSG_TONES]) {
    int chosen = MD_NO_VOICE, weakest = part.priority;
    for (int rank = 0; rank < CT_PSG_TONES; rank++) {
        int channel = model->order[rank];
        const md_effect_part *own = &model->channels[channel];
        if (taken[channel] || (!is_free(own) && own->priority < weakest))
            continue;
        chosen = channel;
        weakest = own->priority;
        if (is_free(own))
            break;
    }
    if (chosen == MD_NO_VOICE)
        return;
    model->channels[chosen] = part;
    taken[chosen] = true;
}

void md_model_play_effect(md_effects_model *model, int number, int priority) {
    const ct_song *effect = model->soundtrack->effects->pdata[number];
    if (md_is_recorded(effect))
        return;
    md_effect_parts parts = md_split_effect(effect);
    bool taken[CT_PSG_TONES] = {false};
    for (int i = 0; i < parts.count; i++) {
        md_effect_part part = {effect, number, parts.voices[i], .priority = priority};
        part.has_noise = i == 0;
        part.follows_own_tone2 = parts.third_clocks_noise;
        part.frames = frames_of(&effect->timeline, part.voice);
        if (part.has_noise)
            part.frames = MAX(part.frames, frames_of(&effect->timeline, CT_PSG_NOISE));
        if (part.frames)
            take_channel(model, part, taken);
    }
}

void md_model_stop_effect(md_effects_model *model, int number) {
    for (int channel = 0; channel < CT_PSG_TONES; channel++)
        if (number == MD_EVERY_EFFECT || model->channels[channel].number == number)
            model->channels[channel].effect = NULL;
}

// Noise that follows tone 2 sets that tone's period if it is silent, and else takes the nearest fixed rate.
static ct_cell settle_noise(md_effects_model *model, ct_cell noise, bool follows_own_tone,
                            const ct_cell *tone2) {
    if (tone2->level)
        model->tone2_period = tone2->pitch;
    if (ct_psg_follows(&noise) && !follows_own_tone) {
        if (tone2->level)
            noise.unit = ct_psg_nearest_fixed_noise(&noise);
        else
            model->tone2_period = noise.pitch;
    }
    noise.pitch = ct_psg_follows(&noise) ? model->tone2_period : 0;
    if (noise.level && noise.unit != model->noise_unit) {
        model->noise_unit = noise.unit;
        noise.flags |= CT_RESTART;
    }
    return noise;
}

void md_model_play_frame(md_effects_model *model, ct_cell cells[CT_PSG_VOICES]) {
    ct_cell noise = {0};
    bool follows_own_tone = false;
    for (int channel = 0, strongest = WEAKEST; channel < CT_PSG_TONES; channel++) {
        md_effect_part *part = &model->channels[channel];
        cells[channel] = (ct_cell){0};
        if (is_free(part))
            continue;
        const ct_timeline *timeline = &part->effect->timeline;
        const ct_cell *frame = ct_timeline_cell(timeline, ct_timeline_frame_at(timeline, part->elapsed++), 0);
        cells[channel] = frame[part->voice];
        part->priority = MIN(part->priority + 1, WEAKEST);
        if (part->has_noise && frame[CT_PSG_NOISE].level && part->priority <= strongest) {
            strongest = part->priority;
            noise = frame[CT_PSG_NOISE];
            follows_own_tone = part->follows_own_tone2 && frame[CT_TONE2].level;
        }
    }
    cells[CT_PSG_NOISE] = settle_noise(model, noise, follows_own_tone, &cells[CT_TONE2]);
    cells[CT_PSG_STEREO] = (ct_cell){0};
}
