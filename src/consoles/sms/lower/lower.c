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

static void lower_stereo(ct_step *steps, const ct_timeline *timeline, ct_span span, int loop,
                         GByteArray *values) {
    for (int frame = 0, last = -1; frame < span.to - span.from; frame++) {
        int level = ct_timeline_cell(timeline, span.from + frame, CT_PSG_STEREO)->level;
        if (level != last || frame == loop)
            steps[frame] = ct_event_step(values, ~level);
        last = level;
    }
}

// Fills in a part, whose steps and ties the notes then own.
static void lower_part(ct_sms_notes *n, ct_part *part, const ct_sms_image *image, ct_span span) {
    const ct_timeline *timeline = &ct_sms_span_song(image, span)->timeline;
    int frames = span.to - span.from, loop = ct_sms_span_loop(image, span);
    ct_step *steps[CT_SMS_LANES];
    *part = (ct_part){.frames = frames, loop};
    for (int lane = 0; lane < CT_SMS_LANES; lane++) {
        part->ties[lane] = lane < CT_PSG_TONES ? g_malloc0(frames) : NULL;
        part->steps[lane] = steps[lane] = g_new0(ct_step, frames);
        g_ptr_array_add(n->owned, part->ties[lane]);
        g_ptr_array_add(n->owned, steps[lane]);
    }
    for (int frame = 0; frame < frames; frame++) {
        for (int voice = 0; voice < CT_PSG_TONES; voice++)
            steps[voice][frame] = tone_step(ct_timeline_cell(timeline, span.from + frame, 0), voice);
        int cue = ct_sms_span_cue(image, span, frame);
        if (cue)
            steps[CT_SMS_CUE_LANE][frame] = ct_event_step(n->cues, cue);
    }
    lower_noise(steps[CT_PSG_NOISE], timeline, span, loop);
    if (image->songs_have_stereo)
        lower_stereo(steps[CT_SMS_STEREO_LANE], timeline, span, loop, n->stereos);
}

static bool has_work(const ct_step *steps, int frames, int lane) {
    for (const ct_step *step = steps; step < steps + frames; step++)
        if (lane < CT_PSG_CHANNELS ? !(step->flags & CT_STEP_SILENT) : step->flags)
            return true;
    return false;
}

// A lane without work is kept only if it has to silence what another bank's part has left sounding, or if it
// is needed to end the song.
static void leave_out_idle_lanes(ct_pack_input *input, ct_part *parts, const ct_sms_image *image,
                                 bool in_chains) {
    bool has_channel = false;
    for (int lane = CT_SMS_LANES - 1; lane >= 0; lane--) {
        bool may_sound = lane < CT_PSG_TONES || (lane == CT_PSG_NOISE && image->songs_have_noise);
        bool used = (in_chains && may_sound) || (lane == 0 && !has_channel);
        for (const ct_part *part = parts; part < parts + input->part_count; part++)
            used |= has_work(part->steps[lane], part->frames, lane);
        for (ct_part *part = parts; !used && part < parts + input->part_count; part++)
            part->steps[lane] = NULL;
        input->unused[lane] = !used;
        has_channel |= used && lane < CT_PSG_CHANNELS;
    }
}

// Whether the bank has only a piece of some song, so that a part may follow one of another bank.
static bool has_foreign_joins(const ct_sms_bank *bank) {
    const ct_soundtrack *soundtrack = bank->image->soundtrack;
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

// ---- Played periods ----
//
// One player replaces the scale of semitones by a table of the periods that the tones most often play. Such a
// table has no unused entries, and holds notes that are detuned. But chords and phrases no longer have the
// same steps in every key, so the search tries both.

enum { PERIODS = CT_PSG_MAX_PERIOD + 1 };

// Counts the periods that notes and the steps of arpeggios start on.
static void count_jumps(const ct_step *steps, int frames, int jumps[PERIODS]) {
    for (const ct_step *step = steps; step < steps + frames; step++) {
        bool starts = step == steps || step[-1].flags || step->mark == CT_MARK_NOTE;
        if (!step->flags && (starts || (step->mark >= CT_MARK_DOUBTFUL && step->pitch != step[-1].pitch)))
            jumps[step->pitch]++;
    }
}

// Fills the scale with the commonest periods, from the lowest note up, and then with zeros.
static void choose_scale(uint16_t scale[CT_SCALE_NOTES], int jumps[PERIODS]) {
    bool chosen[PERIODS] = {false};
    for (int note = 0; note < CT_SCALE_NOTES; note++) {
        int best = 0;
        for (int period = 0; period < PERIODS; period++)
            best = jumps[period] > jumps[best] ? period : best;
        chosen[best] |= jumps[best] > 0;
        jumps[best] = 0;
        scale[note] = 0;
    }
    for (int period = PERIODS - 1, note = 0; period >= 0; period--)
        if (chosen[period])
            scale[note++] = period;
}

static void find_nearest_notes(const uint16_t scale[CT_SCALE_NOTES], uint8_t notes[PERIODS]) {
    for (int period = PERIODS - 1, note = 0; period >= 0; period--) {
        while (note + 1 < CT_SCALE_NOTES && ABS(scale[note + 1] - period) < ABS(scale[note] - period))
            note++;
        notes[period] = note;
    }
}

// Also moves the steps' notes to the new scale.
static void use_played_periods(ct_pack_input *input) {
    int jumps[PERIODS] = {0};
    for (const ct_part *part = input->parts; part < input->parts + input->part_count; part++)
        for (int lane = 0; lane < CT_PSG_TONES; lane++)
            count_jumps(part->steps[lane], part->frames, jumps);
    choose_scale(input->scale, jumps);
    uint8_t notes[PERIODS];
    find_nearest_notes(input->scale, notes);
    for (const ct_part *part = input->parts; part < input->parts + input->part_count; part++)
        for (int lane = 0; lane < CT_PSG_TONES; lane++)
            for (int frame = 0; frame < part->frames; frame++)
                ((ct_step *)part->steps[lane])[frame].note = notes[part->steps[lane][frame].pitch];
}

// ---- The whole input ----

void ct_sms_lower(ct_sms_notes *n, const ct_sms_bank *bank) {
    *n = (ct_sms_notes){
        .owned = g_ptr_array_new_with_free_func(g_free), g_byte_array_new(), g_byte_array_new()};
    ct_part *parts = g_new(ct_part, bank->spans->len);
    g_ptr_array_add(n->owned, parts);
    n->input = (ct_pack_input){CT_SMS_LANES,
                               CT_PSG_CHANNELS,
                               {CT_PITCHED, CT_PITCHED, CT_PITCHED, CT_UNPITCHED, CT_EVENTS, CT_EVENTS},
                               .parts = parts,
                               .part_count = (int)bank->spans->len};
    for (int part = 0; part < n->input.part_count; part++)
        lower_part(n, &parts[part], bank->image, ct_span_at(bank->spans, part));
    const int32_t *scale = ct_psg_of(ct_sms_span_song(bank->image, ct_span_at(bank->spans, 0)))->scale;
    for (int note = 0; note < CT_SCALE_NOTES; note++)
        n->input.scale[note] = MIN(scale[note], CT_PSG_MAX_PERIOD);
    if (bank->player == &ct_sms_by_played_periods)
        use_played_periods(&n->input);
    leave_out_idle_lanes(&n->input, parts, bank->image, has_foreign_joins(bank));
}
