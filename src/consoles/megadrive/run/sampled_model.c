// What the Z80 must mix as sampled effects come and go, by the rules of docs/megadrive/driver.md. Only the
// very sample at which a voice starts is left to the driver, and so is read from the Z80.
#include "consoles/megadrive/run/verify.h"

enum { WEAKEST = 255 };

static void give(md_sampled_voice *voice, const md_sampled_effect *effect, int64_t time) {
    voice->next = effect;
    voice->asked_at = time;
    voice->is_waiting = true;
}

void md_model_play_sample(md_sampled_model *model, int number, int priority) {
    const md_image *image = model->console->image;
    const ct_md_machine *machine = &model->console->machine;
    md_sampled_voice *chosen = NULL;
    int weakest = priority;
    for (md_sampled_voice *voice = model->voices; voice < model->voices + image->mixer.effect_voices;
         voice++) {
        if (voice->frames_left && voice->priority < weakest)
            continue;
        chosen = voice;
        weakest = voice->priority;
        if (!voice->frames_left)
            break;
    }
    if (!chosen)
        return;
    chosen->number = number;
    chosen->priority = priority;
    chosen->frames_left = md_sampled_effect_frames(image, number, machine->setup.region);
    give(chosen, md_sampled_effect_at(image, number), ct_md_now(machine));
}

void md_model_stop_sample(md_sampled_model *model, int number) {
    for (md_sampled_voice *voice = model->voices; voice < model->voices + MD_MOST_EFFECT_VOICES; voice++)
        if (voice->frames_left && (number == MD_EVERY_EFFECT || voice->number == number)) {
            voice->frames_left = 0;
            give(voice, NULL, ct_md_now(&model->console->machine));
        }
}

void md_model_count_frame(md_sampled_model *model) {
    for (md_sampled_voice *voice = model->voices; voice < model->voices + MD_MOST_EFFECT_VOICES; voice++) {
        voice->priority = MIN(voice->priority + 1, WEAKEST);
        voice->frames_left -= voice->frames_left > 0;
    }
}

static uint8_t read_z80(const md_sampled_model *model, const char *name) {
    return model->console->machine.z80_ram[md_symbol_value(model->console->image, name)];
}

void md_sampled_model_init(md_sampled_model *model, const md_console *console) {
    const md_image *image = console->image;
    *model = (md_sampled_model){.console = console};
    model->zeros =
        (int)(md_symbol_value(image, "z_volumes") / 256 + md_symbol_value(image, "z_volume_count") - 1);
    if (image->mixer.effect_voices)
        model->orders[0] = md_symbol_value(image, "z_no_order_1");
    if (image->mixer.effect_voices > 1) {
        model->orders[1] = md_symbol_value(image, "z_no_order_2");
        model->second_ring = md_symbol_value(image, "z_second_ring");
    }
}

static void switch_on(md_sampled_model *model, int number, int clock) {
    md_sampled_voice *voice = &model->voices[number];
    int pairs = (uint8_t)(clock - read_z80(model, number ? "z_started_2" : "z_started_1"));
    voice->sample = 2 * (int64_t)(pairs - MD_LEAD_IN_BYTES);
    voice->level = 0;
    voice->effect = voice->taken;
    voice->started_for = voice->taken_for;
    voice->is_waiting = voice->taken_for != voice->asked_at;
    if (voice->sample > 0)
        model->problem = "an effect misses its start";
}

static void switch_off(md_sampled_model *model, md_sampled_voice *voice) {
    const md_sampled_effect *effect = voice->effect;
    if (effect && !voice->is_waiting && (effect->loops || voice->sample < 2 * (int64_t)effect->count))
        model->overload = "an effect is cut short";
    voice->effect = NULL;
}

static int next_level(md_sampled_model *model, md_sampled_voice *voice, int64_t time) {
    const md_sampled_effect *effect = voice->effect;
    if (!effect)
        return 0;
    if (voice->sample == 0 && !voice->has_looped)
        model->longest_wait = MAX(model->longest_wait, time - voice->started_for);
    if (effect->loops && voice->sample == 2 * (int64_t)effect->count) {
        voice->sample = 2 * (int64_t)effect->loop_from;
        voice->has_looped = true;
    }
    int64_t sample = voice->sample++;
    if (sample >= 0 && sample < 2 * (int64_t)effect->count)
        voice->level += ct_delta_of(&model->console->image->effect_codebook, effect->bytes[sample / 2],
                                    (int)(sample % 2));
    return voice->level;
}

void md_model_next_levels(md_sampled_model *model, int64_t time, int levels[MD_MOST_EFFECT_VOICES]) {
    const ct_md_machine *machine = &model->console->machine;
    int iy = z80ex_get_reg(machine->z80, regIY);
    for (int number = 0; number < model->console->image->mixer.effect_voices; number++) {
        md_sampled_voice *voice = &model->voices[number];
        if (machine->z80_ram[model->orders[number]] == UINT8_MAX) {
            voice->taken = voice->next;
            voice->taken_for = voice->asked_at;
        }
        bool is_on = (number ? machine->z80_ram[model->second_ring] : iy >> 8) != model->zeros;
        if (is_on && !voice->is_on && !machine->is_second_sample) {
            switch_on(model, number, iy & UINT8_MAX);
            voice->is_on = true;
            voice->has_looped = false;
        } else if (!is_on && voice->is_on) {
            switch_off(model, voice);
            voice->is_on = false;
        }
        if (voice->is_waiting && voice->next &&
            time - voice->asked_at >
                (int64_t)MD_MOST_WAITING_FRAMES * ct_md_frame_clocks(machine->setup.region))
            model->overload = "an effect does not start";
        levels[number] = next_level(model, voice, time);
    }
    if (model->overload && !model->may_overload)
        model->problem = model->overload;
}

// A sum that has saturated takes no more voices.
int md_mix(int song_value, const int levels[MD_MOST_EFFECT_VOICES]) {
    int sum = song_value;
    for (int voice = 0; voice < MD_MOST_EFFECT_VOICES && sum >= 0 && sum <= UINT8_MAX; voice++)
        sum += levels[voice];
    return CLAMP(sum, 0, UINT8_MAX);
}
