#include "target/sms/lower.h"

static ct_step tone_step(const ct_cell *cells, int voice) {
    int period = ct_sms_wanted_period(cells, voice);
    const ct_cell *hints = period >= 0 && !cells[voice].level ? &cells[CT_PSG_NOISE] : &cells[voice];
    return (ct_step){.pitch = MAX(period, 0),
                     .volume = cells[voice].level,
                     .flags = period < 0 ? CT_STEP_SILENT : 0,
                     .mark = hints->mark,
                     .note = hints->note};
}

// Each note of the noise offers the chip its register, and keeps that as its pitch, so that no envelope ever
// writes it. The packer would repeat a note's offer after a silence or at its longest, so notes start there.
static void lower_noise(ct_step *steps, const ct_timeline *timeline, ct_sms_span span, int loop) {
    const ct_cell *before = &(ct_cell){0};
    for (int frame = 0, start = 0, code = 0; frame < span.to - span.from; frame++) {
        const ct_cell *cell = ct_timeline_cell(timeline, span.from + frame, CT_PSG_NOISE);
        bool rises = cell->level > before->level && cell->mark >= CT_MARK_LIKELY;
        bool starts = cell->level &&
                      (!before->level || cell->unit != before->unit || cell->flags & CT_RESTART || rises);
        if (starts || frame == loop || frame - start == CT_MAX_DURATION) {
            start = frame;
            code = ct_sms_noise_code(cell);
        }
        steps[frame] = (ct_step){.pitch = code << 4,
                                 .volume = cell->level,
                                 .flags = cell->level ? 0 : CT_STEP_SILENT,
                                 .mark = start == frame ? CT_MARK_NOTE : MIN(cell->mark, CT_MARK_CHANGE)};
        before = cell;
    }
}

ct_step *ct_sms_lower_channel(const ct_sms_music *music, ct_sms_span span, int voice) {
    const ct_timeline *timeline = &ct_sms_span_song(music, span)->timeline;
    ct_step *steps = g_new(ct_step, span.to - span.from);
    if (voice == CT_PSG_NOISE)
        lower_noise(steps, timeline, span, ct_sms_span_loop(music, span));
    for (int frame = span.from; voice != CT_PSG_NOISE && frame < span.to; frame++)
        steps[frame - span.from] = tone_step(ct_timeline_cell(timeline, frame, 0), voice);
    return steps;
}

static ct_step event(GByteArray *values, uint8_t value) {
    guint number = 0;
    while (number < values->len && values->data[number] != value)
        number++;
    g_byte_array_append(values, &value, number == values->len);
    return (ct_step){.pitch = number, .flags = CT_STEP_EVENT};
}

ct_step *ct_sms_lower_stereo(const ct_sms_music *music, ct_sms_span span, GByteArray *values) {
    const ct_timeline *timeline = &ct_sms_span_song(music, span)->timeline;
    ct_step *steps = g_new0(ct_step, span.to - span.from);
    for (int frame = 0, last = -1; frame < span.to - span.from; frame++) {
        int level = ct_timeline_cell(timeline, span.from + frame, CT_PSG_STEREO)->level;
        if (level != last || frame == ct_sms_span_loop(music, span))
            steps[frame] = event(values, ~level);
        last = level;
    }
    return steps;
}

ct_step *ct_sms_lower_cues(const ct_sms_music *music, ct_sms_span span, GByteArray *values) {
    g_autofree uint8_t *cues = ct_sms_span_cues(music, span);
    ct_step *steps = g_new0(ct_step, span.to - span.from);
    for (int frame = 0; frame < span.to - span.from; frame++)
        if (cues[frame])
            steps[frame] = event(values, cues[frame]);
    return steps;
}
