// Makes the packer's input for a bank, from spans of lowered songs.
//
// The tone voices' steps are used as they are. The DPCM, the frame counter and the cues become lanes of
// events, and only if the spans have any. An event is the number of a row in one of the bank's own tables, so
// the spans are first surveyed for the distinct ones.
#include "consoles/nes/lower/bank.h"

#include "build/source.h"
#include "consoles/nes/lower/fit.h"
#include "consoles/nes/lower/speeds.h"

// DPCM events are sorted by kind: those that start a sample, stop one, change its rate, or only load the
// level. The driver tells the kinds apart by their numbers, and some of its tables end early.
static int event_rank(const ct_cell *event) {
    static const int ORDER[] = {CT_RESTART, CT_STOP, CT_NEW_RATE};
    int rank = 0;
    while (rank < (int)G_N_ELEMENTS(ORDER) && !(event->flags & ORDER[rank]))
        rank++;
    return rank;
}

static uint64_t event_key(const ct_cell *event) {
    return (uint64_t)event_rank(event) << 40 | (uint64_t)event->pitch << 24 | event->unit << 16 |
           event->level << 8 | event->flags;
}

static int compare_events(const void *a, const void *b) {
    return (event_key(a) > event_key(b)) - (event_key(a) < event_key(b));
}

// Returns false if the frame has no DPCM event, or one that the bank does not know.
static bool find_event(const ct_nes_bank *bank, const ct_cell *event, guint *number) {
    return event->flags && g_array_binary_search(bank->dpcm_events, event, compare_events, number);
}

static bool has_voice(const ct_nes_bank *bank, ct_span span, int voice) {
    return !bank->of_effects || span.voice == voice;
}

// Adds the event to the bank's tables if it is new.
static ct_step cue_step(ct_nes_bank *bank, uint8_t cue, uint8_t speed) {
    guint number = 0;
    while (number < bank->cues->len &&
           (bank->cues->data[number] != cue || bank->speeds->data[number] != speed))
        number++;
    if (number == bank->cues->len) {
        g_byte_array_append(bank->cues, &cue, 1);
        g_byte_array_append(bank->speeds, &speed, 1);
    }
    bank->uses_speeds |= speed > 0;
    return (ct_step){.pitch = number, .flags = CT_STEP_EVENT};
}

// Adds the span's cues and new speeds to the bank's tables, and fills in their `steps` unless that is NULL.
static void lower_cues(ct_nes_bank *bank, const ct_lowered_song *song, ct_span span, ct_step *steps) {
    if (!song->has_cues && !song->has_speeds)
        return;
    for (int tick = 0; tick < span.to - span.from; tick++) {
        int cue = song->has_cues ? ct_cue_at(song->song->cues, span.from + tick) : 0;
        int speed = song->has_speeds ? ct_nes_new_speed(song->song, span.from + tick) : 0;
        if (!cue && !speed)
            continue;
        ct_step step = cue_step(bank, cue, speed);
        if (steps)
            steps[tick] = step;
    }
}

static void survey_span(ct_nes_bank *bank, const ct_lowered_song *song, ct_span span) {
    for (int frame = span.from; frame < span.to; frame++) {
        const ct_cell *event = ct_timeline_cell(&song->song->timeline, frame, CT_DPCM);
        if (has_voice(bank, span, CT_DPCM) && event->flags && bank->dpcm_events->len <= CT_CODES &&
            !find_event(bank, event, NULL))
            g_array_sort(g_array_append_vals(bank->dpcm_events, event, 1), compare_events);
        bank->loops_samples |= has_voice(bank, span, CT_DPCM) && event->flags && event->unit & CT_DPCM_LOOPS;
        bank->uses_clocks |=
            has_voice(bank, span, CT_FRAME_COUNTER) && song->steps[CT_FRAME_COUNTER][frame].pitch > 0;
        for (int lane = 0; lane < bank->tones; lane++) {
            int voice = ct_nes_voice_of_lane(lane);
            const ct_step *step = &song->steps[voice][frame];
            if (!step->volume && ct_step_sounds(step))
                bank->sounds_at_volume_0 |= (uint64_t)1 << lane;
            for (int i = 0; has_voice(bank, span, voice) && i < step->action_count; i++)
                bank->actions = MAX(bank->actions, 1 + ct_nes_action_kind(step->actions[i]));
        }
    }
    bank->uses_dpcm = bank->dpcm_events->len;
}

void *ct_nes_bank_allocate(const ct_nes_bank *bank, size_t bytes) {
    void *memory = g_malloc0(bytes);
    g_ptr_array_add(bank->owned, memory);
    return memory;
}

static ct_step *dpcm_steps(ct_nes_bank *bank, const ct_part *part, const ct_timeline *timeline, int from) {
    ct_step *steps = ct_nes_bank_allocate(bank, part->frames * sizeof(ct_step));
    guint number = 0;
    for (int frame = 0; frame < part->frames; frame++)
        if (find_event(bank, ct_timeline_cell(timeline, from + frame, CT_DPCM), &number))
            steps[frame] = (ct_step){.pitch = number, .flags = CT_STEP_EVENT};
    return steps;
}

static ct_step *clock_steps(ct_nes_bank *bank, const ct_part *part, const ct_step *clocks) {
    ct_step *steps = ct_nes_bank_allocate(bank, part->frames * sizeof(ct_step));
    for (int frame = 0; frame < part->frames; frame++)
        if (!frame || frame == part->loop_start || clocks[frame].pitch != clocks[frame - 1].pitch)
            steps[frame] = (ct_step){.pitch = clocks[frame].pitch, .flags = CT_STEP_EVENT};
    return steps;
}

static ct_step *cue_steps(ct_nes_bank *bank, const ct_lowered_song *song, ct_span span) {
    ct_step *steps = ct_nes_bank_allocate(bank, (span.to - span.from) * sizeof(ct_step));
    lower_cues(bank, song, span, steps);
    return steps;
}

static ct_part make_effect_part(ct_nes_bank *bank, const ct_lowered_song *effect, ct_span span) {
    const ct_timeline *timeline = &effect->song->timeline;
    ct_part part = {
        .frames = span.to,
        .loop_start = timeline->loops && span.to == ct_timeline_frames(timeline) ? timeline->loop_start : -1};
    const ct_step **steps = &part.steps[ct_nes_bank_lane_of_voice(bank, span.voice)];
    if (span.voice == CT_DPCM)
        *steps = dpcm_steps(bank, &part, timeline, 0);
    else if (span.voice == CT_FRAME_COUNTER)
        *steps = clock_steps(bank, &part, effect->steps[span.voice]);
    else
        *steps = effect->steps[span.voice];
    return part;
}

// The timbre that the driver gives a lane as a song starts.
static int first_timbre(const ct_nes_bank *bank, int lane) {
    const ct_nes_group *group = ct_nes_bank_group(bank, lane);
    return group ? group->kind->rest_timbre : ct_nes_default_timbre(ct_nes_voice_of_lane(lane));
}

// Whether the lane has the frame's timbre already, whichever way the song comes to that frame.
static bool keeps_timbre(const ct_nes_bank *bank, const ct_lowered_song *song, int lane, int frame) {
    const ct_step *steps = song->steps[ct_nes_voice_of_lane(lane)];
    for (int number = 0; number < ct_joins_count(&song->joins, frame); number++) {
        int before = ct_joins_before(&song->joins, frame, number);
        int timbre = before == CT_SONG_START ? first_timbre(bank, lane) : steps[before].timbre;
        if (timbre != steps[frame].timbre)
            return false;
    }
    return true;
}

static ct_part make_part(ct_nes_bank *bank, const ct_lowered_song *song, ct_span span) {
    const ct_timeline *timeline = &song->song->timeline;
    bool is_last = ct_span_is_last(song->song, span);
    ct_part part = {.frames = span.to - span.from,
                    .loop_start = is_last && timeline->loops ? MAX(timeline->loop_start - span.from, -1) : -1,
                    .continues = span.from > 0 || !is_last};
    bank->has_joins |= part.continues;
    int lane = 0;
    for (; lane < bank->tones; lane++) {
        part.steps[lane] = song->steps[ct_nes_voice_of_lane(lane)] + span.from;
        part.has_timbre[lane] = part.continues && keeps_timbre(bank, song, lane, span.from);
        part.ties[lane] = ct_nes_bank_allocate(bank, part.frames);
    }
    if (bank->uses_dpcm)
        part.steps[lane++] = dpcm_steps(bank, &part, timeline, span.from);
    if (bank->uses_clocks)
        part.steps[lane++] = clock_steps(bank, &part, song->steps[CT_FRAME_COUNTER] + span.from);
    if (bank->cues->len)
        part.steps[lane] = cue_steps(bank, song, span);
    return part;
}

ct_nes_bank *ct_nes_bank_new(const ct_lowered_song *songs, const ct_span *spans, int count) {
    ct_nes_bank *bank = g_new0(ct_nes_bank, 1);
    bank->spans = g_array_append_vals(g_array_new(false, false, sizeof(ct_span)), spans, count);
    bank->dpcm_events = g_array_new(false, false, sizeof(ct_cell));
    bank->owned = g_ptr_array_new_with_free_func(g_free);
    bank->cues = g_byte_array_new();
    bank->speeds = g_byte_array_new();
    bank->expansion = songs->expansion;
    bank->tones = CT_APU_TONES + bank->expansion->count;
    bank->of_effects = songs[spans->track].song->is_effect;
    for (int i = 0; i < count; i++) {
        survey_span(bank, &songs[spans[i].track], spans[i]);
        bank->has_flow |= songs[spans[i].track].song->flow != NULL;
        lower_cues(bank, &songs[spans[i].track], spans[i], NULL);
    }
    ct_part *parts = bank->parts = ct_nes_bank_allocate(bank, count * sizeof(ct_part));
    for (int i = 0; i < count; i++)
        parts[i] = bank->of_effects ? make_effect_part(bank, &songs[spans[i].track], spans[i])
                                    : make_part(bank, &songs[spans[i].track], spans[i]);

    ct_pack_input *input = &bank->input;
    *input = (ct_pack_input){.lanes = ct_nes_bank_channel_lanes(bank), .parts = parts, .part_count = count};
    input->lanes += (bank->uses_clocks ? 1 : 0) + (bank->cues->len ? 1 : 0);
    for (int lane = 0; lane < input->lanes; lane++) {
        const ct_nes_group *group = ct_nes_bank_group(bank, lane);
        input->own_scales[lane] = group && group->has_own_scale ? group->scale : NULL;
        input->kinds[lane] = lane < bank->tones ? CT_PITCHED : CT_EVENTS;
        if (ct_nes_voice_of_lane(lane) == CT_NOISE)
            input->kinds[lane] = CT_UNPITCHED;
        input->first_timbres[lane] = first_timbre(bank, lane);
    }
    for (int note = 0; note < CT_SCALE_NOTES; note++)
        input->scale[note] = MIN(ct_apu_of(songs[spans->track].song)->scale[note], CT_APU_MAX_PERIOD);
    return bank;
}

void ct_nes_bank_free(void *bank) {
    ct_nes_bank *v = bank;
    g_array_unref(v->spans);
    g_array_unref(v->dpcm_events);
    g_ptr_array_unref(v->owned);
    ct_program_clear(&v->program);
    g_byte_array_unref(v->cues);
    g_byte_array_unref(v->speeds);
    g_clear_pointer(&v->light_ticks, g_ptr_array_unref);
    g_free(v);
}

int ct_nes_bank_driver_lane(const ct_nes_bank *bank, int lane) {
    if (lane < CT_APU_TONES)
        return ct_nes_voice_of_lane(lane);
    if (lane < bank->tones)
        return lane;
    // The mixer has a lane for the samples whether or not an effect has any.
    return bank->of_effects && !bank->uses_dpcm ? lane + 1 : lane;
}

int ct_nes_bank_lane_of_voice(const ct_nes_bank *bank, int voice) {
    if (voice < CT_APU_TONES)
        return CT_NOISE - voice;
    if (voice >= CT_APU_VOICES)
        return CT_APU_TONES + voice - CT_APU_VOICES;
    return voice == CT_DPCM ? bank->tones : ct_nes_bank_channel_lanes(bank);
}

int ct_nes_effect_frames(const ct_lowered_song *tracks, int track, int voice) {
    if (voice >= CT_APU_VOICES)
        return ct_nes_effect_lane_frames(tracks->expansion, voice - CT_APU_VOICES, track);
    return ct_nes_effect_voice_frames(&tracks[track].song->timeline, voice);
}

int ct_nes_bank_event_number(const ct_nes_bank *bank, const ct_cell *event) {
    guint number = 0;
    find_event(bank, event, &number);
    return (int)number;
}

int ct_nes_bank_count_events(const ct_nes_bank *bank, int flags) {
    int count = 0;
    for (guint i = 0; i < bank->dpcm_events->len; i++)
        if (g_array_index(bank->dpcm_events, ct_cell, i).flags & flags)
            count++;
    return count;
}
