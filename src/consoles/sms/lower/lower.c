// Makes the packer's input for a bank of the player of notes. Each channel becomes a lane of steps, and the
// stereo and the cues become lanes of events. A lane that never has anything to do is left out.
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

// The noise's register is the pitch of its notes, and stays the same through each, so that no envelope ever
// writes it. The packer itself starts a new note after a silence, at the loop, and when one is at its
// longest. It would then repeat the old note's restart, so notes are started here at those places.
static void lower_noise(ct_step *steps, const ct_timeline *timeline, ct_span span, int loop) {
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

static ct_step *lower_channel(const ct_sms_music *music, ct_span span, int voice) {
    const ct_timeline *timeline = &ct_sms_span_song(music, span)->timeline;
    ct_step *steps = g_new(ct_step, span.to - span.from);
    if (voice == CT_PSG_NOISE)
        lower_noise(steps, timeline, span, ct_sms_span_loop(music, span));
    for (int frame = span.from; voice != CT_PSG_NOISE && frame < span.to; frame++)
        steps[frame - span.from] = tone_step(ct_timeline_cell(timeline, frame, 0), voice);
    return steps;
}

static ct_step *lower_stereo(const ct_sms_music *music, ct_span span, GByteArray *values) {
    const ct_timeline *timeline = &ct_sms_span_song(music, span)->timeline;
    ct_step *steps = g_new0(ct_step, span.to - span.from);
    for (int frame = 0, last = -1; frame < span.to - span.from; frame++) {
        int level = ct_timeline_cell(timeline, span.from + frame, CT_PSG_STEREO)->level;
        if (level != last || frame == ct_sms_span_loop(music, span))
            steps[frame] = ct_event_step(values, ~level);
        last = level;
    }
    return steps;
}

static ct_step *lower_cues(const ct_sms_music *music, ct_span span, GByteArray *values) {
    g_autofree uint8_t *cues = ct_sms_span_cues(music, span);
    ct_step *steps = g_new0(ct_step, span.to - span.from);
    for (int frame = 0; frame < span.to - span.from; frame++)
        if (cues[frame])
            steps[frame] = ct_event_step(values, cues[frame]);
    return steps;
}

static bool has_work(const ct_step *steps, int frames, int lane) {
    for (const ct_step *step = steps; step < steps + frames; step++)
        if (lane < CT_PSG_CHANNELS ? !(step->flags & CT_STEP_SILENT) : step->flags)
            return true;
    return false;
}

static ct_step *lower_lane(ct_sms_lowered *lowered, const ct_sms_music *music, ct_span span, int lane) {
    if (lane == CT_SMS_STEREO_LANE)
        return music->has_stereo ? lower_stereo(music, span, lowered->stereos) : NULL;
    return lane == CT_SMS_CUE_LANE ? lower_cues(music, span, lowered->cues)
                                   : lower_channel(music, span, lane);
}

// A lane without work is kept only if it has to silence what another bank's part has left sounding, or if it
// is needed to end the song.
static void leave_out_idle_lanes(ct_sms_lowered *lowered, ct_part *parts, const ct_sms_music *music,
                                 bool in_chains) {
    bool has_channel = false;
    for (int lane = CT_SMS_LANES - 1; lane >= 0; lane--) {
        bool may_sound = lane < CT_PSG_TONES || (lane == CT_PSG_NOISE && music->has_noise);
        bool used = (in_chains && may_sound) || (lane == 0 && !has_channel);
        for (const ct_part *part = parts; part < parts + lowered->input.part_count; part++)
            used |= part->steps[lane] && has_work(part->steps[lane], part->frames, lane);
        for (ct_part *part = parts; !used && part < parts + lowered->input.part_count; part++)
            part->steps[lane] = NULL;
        lowered->input.unused[lane] = !used;
        has_channel |= used && lane < CT_PSG_CHANNELS;
    }
}

// Whether the bank has only a piece of some song, so that a part may follow one of another bank.
static bool has_foreign_joins(const ct_sms_bank *bank) {
    const ct_soundtrack *soundtrack = bank->music->soundtrack;
    g_autofree int *frames = g_new0(int, soundtrack->songs->len);
    for (int part = 0; part < (int)bank->spans->len; part++) {
        ct_span span = ct_span_at(bank->spans, part);
        frames[span.track] += span.to - span.from;
    }
    for (int track = 0; track < (int)soundtrack->songs->len; track++)
        if (frames[track] && frames[track] < ct_whole_span(soundtrack, track).to)
            return true;
    return false;
}

void ct_sms_lower(ct_sms_lowered *lowered, const ct_sms_bank *bank) {
    *lowered = (ct_sms_lowered){
        .owned = g_ptr_array_new_with_free_func(g_free), g_byte_array_new(), g_byte_array_new()};
    ct_part *parts = g_new(ct_part, bank->spans->len);
    g_ptr_array_add(lowered->owned, parts);
    lowered->input = (ct_pack_input){CT_SMS_LANES,
                                     CT_PSG_CHANNELS,
                                     {CT_PITCHED, CT_PITCHED, CT_PITCHED, CT_UNPITCHED, CT_EVENTS, CT_EVENTS},
                                     .parts = parts,
                                     .part_count = (int)bank->spans->len};
    for (int part = 0; part < lowered->input.part_count; part++) {
        ct_span span = ct_span_at(bank->spans, part);
        parts[part] = (ct_part){.frames = span.to - span.from, ct_sms_span_loop(bank->music, span)};
        for (int lane = 0; lane < CT_SMS_LANES; lane++) {
            parts[part].ties[lane] = lane < CT_PSG_TONES ? g_malloc0(parts[part].frames) : NULL;
            parts[part].steps[lane] = lower_lane(lowered, bank->music, span, lane);
            g_ptr_array_add(lowered->owned, parts[part].ties[lane]);
            g_ptr_array_add(lowered->owned, (void *)parts[part].steps[lane]);
        }
    }
    leave_out_idle_lanes(lowered, parts, bank->music, has_foreign_joins(bank));
    const int32_t *scale = ct_psg_of(ct_sms_span_song(bank->music, ct_span_at(bank->spans, 0)))->scale;
    for (int note = 0; note < CT_SCALE_NOTES; note++)
        lowered->input.scale[note] = MIN(scale[note], CT_PSG_MAX_PERIOD);
}

void ct_sms_lowered_clear(ct_sms_lowered *lowered) {
    g_ptr_array_unref(lowered->owned);
    g_byte_array_unref(lowered->stereos);
    g_byte_array_unref(lowered->cues);
}
