// Turns a volume's frames into the packer's score.
#include "consoles/sms/plan/by_notes.h"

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
        steps[frame] = (ct_step){.pitch = code,
                                 .volume = cell->level,
                                 .flags = cell->level ? 0 : CT_STEP_SILENT,
                                 .mark = start == frame ? CT_MARK_NOTE : MIN(cell->mark, CT_MARK_CHANGE)};
        before = cell;
    }
}

static ct_step *lower_channel(const ct_sms_music *music, ct_sms_span span, int voice) {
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

static ct_step *lower_stereo(const ct_sms_music *music, ct_sms_span span, GByteArray *values) {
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

static ct_step *lower_cues(const ct_sms_music *music, ct_sms_span span, GByteArray *values) {
    g_autofree uint8_t *cues = ct_sms_span_cues(music, span);
    ct_step *steps = g_new0(ct_step, span.to - span.from);
    for (int frame = 0; frame < span.to - span.from; frame++)
        if (cues[frame])
            steps[frame] = event(values, cues[frame]);
    return steps;
}

static bool has_work(const ct_step *steps, int frames, int lane) {
    for (const ct_step *step = steps; step < steps + frames; step++)
        if (lane < CT_PSG_CHANNELS ? !(step->flags & CT_STEP_SILENT) : step->flags)
            return true;
    return false;
}

static ct_step *lower_lane(ct_sms_lowered *lowered, const ct_sms_music *music, ct_sms_span span, int lane) {
    if (lane == CT_SMS_STEREO_LANE)
        return music->has_stereo ? lower_stereo(music, span, lowered->stereos) : NULL;
    return lane == CT_SMS_CUE_LANE ? lower_cues(music, span, lowered->cues)
                                   : lower_channel(music, span, lane);
}

// A part that another may lead to has to silence every channel, and some channel has to end a song.
static void leave_out_idle_lanes(ct_sms_lowered *lowered, ct_part *parts, const ct_sms_music *music,
                                 bool in_chains) {
    for (int lane = CT_SMS_LANES - 1, channels = 0; lane >= 0; lane--) {
        bool used = (in_chains && lane < CT_PSG_TONES + music->has_noise) || (!lane && !channels);
        for (const ct_part *part = parts; part < parts + lowered->input.part_count; part++)
            used |= part->steps[lane] && has_work(part->steps[lane], part->frames, lane);
        for (ct_part *part = parts; !used && part < parts + lowered->input.part_count; part++)
            part->steps[lane] = NULL;
        lowered->input.unused[lane] = !used;
        channels += used && lane < CT_PSG_CHANNELS;
    }
}

// Whether some part follows one of another volume, whose channels may still sound.
static bool has_foreign_joins(const ct_sms_bank *volume) {
    g_autofree int *frames = g_new0(int, volume->music->soundtrack->songs->len);
    for (guint part = 0; part < volume->spans->len; part++)
        frames[ct_sms_bank_span(volume, (int)part).track] +=
            ct_sms_bank_span(volume, (int)part).to - ct_sms_bank_span(volume, (int)part).from;
    for (int track = 0; track < (int)volume->music->soundtrack->songs->len; track++) {
        const ct_timeline *timeline = &ct_soundtrack_song(volume->music->soundtrack, track)->timeline;
        if (frames[track] && frames[track] < ct_timeline_frames(timeline) - !timeline->loops)
            return true;
    }
    return false;
}

void ct_sms_lower(ct_sms_lowered *lowered, const ct_sms_bank *volume) {
    *lowered = (ct_sms_lowered){
        .owned = g_ptr_array_new_with_free_func(g_free), g_byte_array_new(), g_byte_array_new()};
    ct_part *parts = g_new(ct_part, volume->spans->len);
    g_ptr_array_add(lowered->owned, parts);
    lowered->input = (ct_pack_input){CT_SMS_LANES,
                                     CT_PSG_CHANNELS,
                                     {CT_PITCHED, CT_PITCHED, CT_PITCHED, CT_UNPITCHED, CT_EVENTS, CT_EVENTS},
                                     .parts = parts,
                                     .part_count = (int)volume->spans->len};
    for (int part = 0; part < lowered->input.part_count; part++) {
        ct_sms_span span = ct_sms_bank_span(volume, part);
        parts[part] = (ct_part){.frames = span.to - span.from, ct_sms_span_loop(volume->music, span)};
        for (int lane = 0; lane < CT_PSG_TONES; lane++)
            g_ptr_array_add(lowered->owned, parts[part].ties[lane] = g_malloc0(parts[part].frames));
        for (int lane = 0; lane < CT_SMS_LANES; lane++)
            g_ptr_array_add(lowered->owned, (void *)(parts[part].steps[lane] =
                                                         lower_lane(lowered, volume->music, span, lane)));
    }
    leave_out_idle_lanes(lowered, parts, volume->music, has_foreign_joins(volume));
    for (int note = 0; note < CT_SCALE_NOTES; note++)
        lowered->input.scale[note] =
            MIN(ct_psg_of(ct_sms_span_song(volume->music, ct_sms_bank_span(volume, 0)))->scale[note],
                CT_PSG_MAX_PERIOD);
}

void ct_sms_lowered_clear(ct_sms_lowered *lowered) {
    g_ptr_array_unref(lowered->owned);
    g_byte_array_unref(lowered->stereos);
    g_byte_array_unref(lowered->cues);
}
