// The model decodes the stream span by span, and follows the flow with the driver's own random numbers. A
// fade is a ramp from 0 to FADE_END, which adds to the attenuation, and pauses the song when it gets there.
#include "consoles/megadrive/run/song_model.h"

#include <math.h>

enum { FADE_END = 0x7FFF, FADE_A_STEP = (FADE_END + 1) / (MD_MUTE + 1), FULL_GAIN = 32768 };

static const ct_flow_section *section_of(const md_song_model *model) {
    const ct_flow *flow = model->stream->flow;
    return ct_flow_section_at(flow, ct_flow_node_at(flow, model->node)->value);
}

static void enter_span(md_song_model *model, int span) {
    model->span = span;
    model->sample = 0;
    model->level = md_span_at(model->stream, span)->level;
}

static void enter_node(md_song_model *model, int node) {
    const ct_flow *flow = model->stream->flow;
    model->node = ct_flow_decide(flow, node, 0, &model->random_state);
    model->has_ended = ct_flow_node_at(flow, model->node)->kind == CT_FLOW_END;
    if (!model->has_ended)
        enter_span(model, section_of(model)->from);
}

void md_model_play(md_song_model *model, const md_stream *stream, uint16_t seed) {
    *model = (md_song_model){stream, seed, .volume = model->volume};
    enter_node(model, 0);
}

void md_model_resume(md_song_model *model) {
    model->fade = model->fade_step = 0;
    model->is_paused = false;
}

void md_model_fade_out(md_song_model *model, int frames) {
    model->fade_step = (FADE_END + frames - 1) / frames;
}

// A fade in starts from as far as a fade out has come, or else from silence.
void md_model_fade_in(md_song_model *model, int frames) {
    model->fade = model->fade ? model->fade : FADE_END;
    md_model_fade_out(model, frames);
    model->fade_step = -model->fade_step;
    model->is_paused = false;
}

void md_model_update(md_song_model *model) {
    if (model->is_paused)
        return;
    model->fade += model->fade_step;
    model->is_paused = model->fade > FADE_END;
    if (model->is_paused || model->fade < 0)
        model->fade_step = 0;
    model->fade = CLAMP(model->fade, 0, FADE_END);
}

int md_model_attenuation(const md_song_model *model) {
    return MIN(model->volume + model->fade / FADE_A_STEP, MD_MUTE);
}

int md_model_next_level(md_song_model *model) {
    const md_stream *stream = model->stream;
    const md_span *span = md_span_at(stream, model->span);
    int level = md_decode_sample(stream, span, model->sample++, model->level);
    model->level = level;
    if (model->sample < 2 * (span->to - span->from))
        return level;
    if (model->span + 1 < section_of(model)->to)
        enter_span(model, model->span + 1);
    else
        enter_node(model, ct_flow_node_at(stream->flow, model->node)->next[0]);
    return level;
}

int md_attenuate(int level, int attenuation) {
    if (attenuation == MD_MUTE)
        return CT_SILENT_LEVEL;
    double gain = round(FULL_GAIN * pow(10, -3.0 * attenuation / 20)) / FULL_GAIN;
    return CT_SILENT_LEVEL + (int)floor((level - CT_SILENT_LEVEL) * gain + 0.5);
}
