// Makes the plain waves, and finds a score's waves by name. See waves.h.
#include "chips/waves.h"

#include "song/hints.h"

#include <math.h>

// From 0 to 1, at a place that goes from 0 to 1.
static double height(int wave, double place) {
    switch (wave) {
    case CT_SINE_WAVE: return (1 + sin(2 * G_PI * place)) / 2;
    case CT_TRIANGLE_WAVE: return 1 - fabs(1 - 2 * place);
    case CT_SAW_WAVE: return place;
    default: return place < 0.5 ? 1 : 0;
    }
}

GBytes *ct_plain_wave(int wave, ct_wave_form form) {
    uint8_t samples[CT_MAX_PATCH_BYTES];
    for (int at = 0; at < form.samples; at++) {
        int sample = (int)(height(wave, (at + 0.5) / form.samples) * (form.top_sample + 1));
        samples[at] = MIN(sample, form.top_sample);
    }
    return g_bytes_new(samples, form.samples);
}

int ct_find_plain_wave(GBytes *samples, ct_wave_form form) {
    for (int wave = 0; wave < CT_PLAIN_WAVES; wave++) {
        g_autoptr(GBytes) plain = ct_plain_wave(wave, form);
        if (g_bytes_equal(plain, samples))
            return wave;
    }
    return CT_PLAIN_WAVES;
}

int ct_read_wave_name(tune_score *score, const tune_setting *setting, const char *text, ct_wave_form form) {
    if (tune_lookup(&score->waves, text) != TUNE_NONE)
        return tune_read_patch_setting(score, setting, text);
    int wave = ct_choose_name(score, &score->waves, text, CT_PLAIN_WAVE_KEYS);
    return wave < 0 ? 0 : tune_keep_patch(score, ct_plain_wave(wave, form));
}

int ct_choose_name(tune_score *score, const tune_names *defined, const char *text,
                   const char *const *built_in) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)built_in);
    g_strv_builder_addv(builder, (const char **)defined->names->pdata);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    return tune_choice(&score->in, text, defined->kind, (const char *const *)names);
}

int ct_choose_wave(const tune_player *p, int channel, int samples, int index, ct_wave_form form) {
    if (p->voices[channel].settings[TUNE_PATCH])
        return tune_pick_wave(p, channel, samples, index);
    g_autoptr(GBytes) sine = ct_plain_wave(CT_SINE_WAVE, form);
    return tune_add_patch(p, sine);
}

bool ct_take_played_scale(const tune_player *p) {
    ct_guess_scale(p->song, p->chip);
    return true;
}
