#include "import/tune/perform.h"

// A row lasts speed * 2.5 / tempo seconds, as in FamiTracker.
enum { TEMPO_TIMES = 5, TEMPO_OVER = 2 };

typedef struct {
    const tn_stage *stage;
    tn_state *state;
    tn_section *section;
    tn_prompt prompts[TN_VOICES];
} performer;

void tn_state_init(tn_state *state, const tn_timing *timing, int step) {
    *state =
        (tn_state){.step = step, .highest = CT_MAX_INTENSITY, .speed = timing->speed, .tempo = timing->tempo};
    tn_round_time(state);
    for (int voice = 0; voice < TN_VOICES; voice++)
        tn_reset_settings(&state->voices[voice], true);
}

void tn_round_time(tn_state *state) {
    state->leftover = TEMPO_OVER * state->tempo / 2;
}

tn_section *tn_section_new(void) {
    tn_section *section = g_new(tn_section, 1);
    ct_timeline_init(&section->timeline, CT_NES_VOICES);
    section->cues = g_array_new(false, false, sizeof(ct_cue));
    return section;
}

void tn_section_free(void *section) {
    ct_timeline_clear(&((tn_section *)section)->timeline);
    g_array_unref(((tn_section *)section)->cues);
    g_free(section);
}

void tn_section_append(tn_section *section, const tn_section *more) {
    for (guint i = 0; i < more->cues->len; i++) {
        ct_cue cue = g_array_index(more->cues, ct_cue, i);
        cue.frame += ct_timeline_frames(&section->timeline);
        g_array_append_val(section->cues, cue);
    }
    g_array_append_vals(section->timeline.cells, more->timeline.cells->data, more->timeline.cells->len);
    g_array_append_vals(section->timeline.positions, more->timeline.positions->data,
                        more->timeline.positions->len);
}

static bool fail_off_chip(const performer *p, tn_place place, int voice, const char *what) {
    const uint16_t *scale = p->stage->song->scale;
    int lowest = 0;
    while (lowest < CT_SCALE_NOTES - 1 && scale[lowest] > CT_NES_MAX_PERIOD)
        lowest++;
    g_autofree char *by = p->state->transposed[voice]
                              ? g_strdup_printf(", transposed by %+d,", p->state->transposed[voice])
                              : g_strdup("");
    return tn_fail_at(&p->stage->score->in, place, "%s%s is off the chip: %s plays %s to B-7; move it%s",
                      what, by, TN_VOICE_NAMES[voice], ct_note_name(lowest).text,
                      *by ? ", or undo the transposition before the song goes round" : "");
}

static void start_note(performer *p, const tn_event *event) {
    int semitones = p->state->transposed[event->voice];
    int note = event->act == TN_NOTE ? event->value + semitones : TN_NONE;
    int pitch = event->act == TN_NOTE ? 0 : ct_nes_transpose_period(event->value, semitones);
    if (event->act == TN_NOTE
            ? note < 0 || note >= CT_SCALE_NOTES || p->stage->song->scale[note] > CT_NES_MAX_PERIOD
            : pitch < 0 || pitch > CT_NES_MAX_PERIOD)
        fail_off_chip(p, event->place, event->voice, "this note");
    else
        tn_start_note(&p->state->voices[event->voice], note, pitch);
    p->prompts[event->voice].starts = true;
}

static int add_sample(const tn_stage *stage, GBytes *sample) {
    return ct_soundtrack_add_sample(stage->soundtrack, g_bytes_get_data(sample, NULL),
                                    g_bytes_get_size(sample));
}

static void obey_voice_event(performer *p, const tn_event *event) {
    tn_voice *voice = &p->state->voices[event->voice];
    tn_prompt *prompt = &p->prompts[event->voice];
    const tn_score *score = p->stage->score;
    prompt->touched = true;
    prompt->ties |= event->act == TN_TIE;
    prompt->restarts |= event->act == TN_RESTART;
    if (event->act == TN_SET) {
        tn_set(voice, event->setting, event->value);
    } else if (event->act == TN_INSTRUMENT) {
        const GArray *settings = score->instruments.items->pdata[event->value];
        tn_reset_settings(voice, false);
        for (guint i = 0; i < settings->len; i++)
            tn_set(voice, g_array_index(settings, tn_event, i).setting,
                   g_array_index(settings, tn_event, i).value);
    } else if (event->act == TN_NOTE || event->act == TN_PITCH) {
        start_note(p, event);
    } else if (event->act == TN_SAMPLE) {
        prompt->sample.flags |= CT_RESTART;
        prompt->sample.pitch = add_sample(p->stage, score->samples.items->pdata[event->value]);
    } else if (event->act == TN_LOAD) {
        prompt->sample.flags |= CT_LOAD;
        prompt->sample.level = event->value;
    } else if (event->act == TN_CUT) {
        prompt->sample.flags |= CT_STOP;
        tn_cut(voice);
    } else if (event->act == TN_REST) {
        tn_rest(voice, event->voice);
    }
}

static void play_tick(performer *p, int line) {
    const tn_stage *stage = p->stage;
    ct_timeline *timeline = &p->section->timeline;
    ct_cell cells[CT_NES_VOICES] = {{0}};
    for (int voice = 0; voice < TN_VOICES; voice++)
        cells[voice] = tn_tick(&p->state->voices[voice], voice, p->prompts[voice],
                               (tn_tables){stage->score->envelopes.items, stage->song->scale});
    cells[CT_FRAME_COUNTER].level =
        p->state->clocks + ct_nes_unasked_clocks(cells, stage->timing->clock_rule);
    memset(p->prompts, 0, sizeof p->prompts);
    ct_timeline_append(timeline, cells, (ct_position){.line = line});
}

static void play_row(performer *p, const tn_event *wait) {
    tn_state *state = p->state;
    int rate_hz = p->stage->song->rate_hz;
    int64_t ticks = (int64_t)wait->value * (wait->act == TN_WAIT_ROWS ? state->speed : 1);
    if (wait->act == TN_WAIT_ROWS && state->tempo) {
        int64_t parts = ticks * rate_hz * TEMPO_TIMES + state->leftover,
                over = (int64_t)TEMPO_OVER * state->tempo;
        ticks = parts / over;
        state->leftover = (int)(parts % over);
    }
    tn_reader *in = &p->stage->score->in;
    if (!ticks)
        tn_fail_at(in, wait->place,
                   "at speed %d and tempo %d this row gets no tick; raise the speed, or lower the tempo",
                   state->speed, state->tempo);
    if (ticks + ct_timeline_frames(&p->section->timeline) > (int64_t)CT_MAX_SONG_SECONDS * rate_hz)
        tn_fail_at(in, wait->place, "this takes the pattern past %d minutes; shorten it",
                   CT_MAX_SONG_SECONDS / 60);
    for (; !in->failed && ticks > 0; ticks--)
        play_tick(p, wait->place.line);
}

static void play_rows(performer *p, const GArray *events) {
    tn_state *state = p->state;
    for (guint i = 0; i < events->len && !p->stage->score->in.failed; i++) {
        const tn_event *event = &g_array_index(events, tn_event, i);
        switch (event->act) {
        case TN_ROW_SPEED: state->speed = event->value; break;
        case TN_ROW_TEMPO:
            state->tempo = event->value;
            tn_round_time(state);
            break;
        case TN_CUE:
            g_array_append_vals(p->section->cues,
                                &(ct_cue){ct_timeline_frames(&p->section->timeline), event->value}, 1);
            break;
        case TN_CLOCKS: state->clocks = event->value; break;
        case TN_WAIT_ROWS:
        case TN_WAIT_TICKS: play_row(p, event); break;
        default: obey_voice_event(p, event);
        }
    }
}

// Returns a pitch above the chip's if the cell cannot be moved that far.
static ct_cell transposed(ct_cell cell, const uint16_t *scale, int semitones) {
    if (!semitones || cell.pitch < CT_NES_MIN_PULSE_PERIOD)
        return cell;
    for (int note = 0; note < CT_SCALE_NOTES; note++)
        cell.note = scale[note] == cell.pitch ? note : cell.note;
    int offset = cell.pitch - scale[cell.note], note = cell.note + semitones;
    int pitch = note >= 0 && note < CT_SCALE_NOTES && ABS(offset) < CT_NES_NEAR_PERIODS
                    ? scale[note] + offset
                    : ct_nes_transpose_period(cell.pitch, semitones);
    cell.pitch = pitch < CT_NES_MIN_PULSE_PERIOD || pitch > CT_NES_MAX_PERIOD ? UINT16_MAX : pitch;
    cell.note = CLAMP(note, 0, CT_SCALE_NOTES - 1);
    return cell;
}

// `before` gets what came before the stretch in its source.
static void play_stretch(performer *p, const tn_pattern *pattern, ct_cell *before) {
    const ct_song *source = ct_soundtrack_track(pattern->imported, 0);
    for (int frame = MAX(pattern->from - 1, 0); frame < pattern->to && !p->stage->score->in.failed; frame++) {
        ct_cell cells[CT_NES_VOICES];
        memcpy(cells, ct_timeline_cell(&source->timeline, frame, 0), sizeof cells);
        for (int voice = CT_PULSE1; voice <= CT_TRIANGLE; voice++) {
            cells[voice] = transposed(cells[voice], source->scale, p->state->transposed[voice]);
            g_autofree char *where = cells[voice].pitch == UINT16_MAX && frame >= pattern->from
                                         ? ct_song_describe_frame(source, frame)
                                         : NULL;
            if (where)
                fail_off_chip(p, pattern->place, voice, where);
        }
        if (frame < pattern->from) {
            memcpy(before, cells, CT_NES_TONES * sizeof *cells);
            continue;
        }
        if (cells[CT_DPCM].flags & CT_RESTART)
            cells[CT_DPCM].pitch =
                add_sample(p->stage, pattern->imported->samples->pdata[cells[CT_DPCM].pitch]);
        ct_timeline_append(&p->section->timeline, cells, (ct_position){.line = pattern->place.line});
    }
    for (guint i = 0; i < source->cues->len; i++) {
        ct_cue cue = g_array_index(source->cues, ct_cue, i);
        g_array_append_vals(p->section->cues, &(ct_cue){cue.frame - pattern->from, cue.value},
                            cue.frame >= pattern->from && cue.frame < pattern->to);
    }
    for (int voice = 0; voice < TN_VOICES; voice++) {
        tn_cut(&p->state->voices[voice]);
        p->state->voices[voice].last = (ct_cell){0};
    }
}

static ct_cell if_shaped(ct_cell cell) {
    return cell.flags & CT_SHAPED || cell.unit
               ? (ct_cell){cell.pitch, cell.level, cell.unit, .flags = CT_SHAPED}
               : (ct_cell){0};
}

// A note that the hardware shapes cannot be joined halfway, so it stays out unless its start was heard.
static void let_voice_in(const ct_timeline *timeline, int voice, bool muted, ct_cell before, ct_cell *heard) {
    before = if_shaped(before);
    bool waits = !ct_cells_sound_alike(&before, heard);
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++) {
        ct_cell *cell = ct_timeline_cell(timeline, frame, voice);
        waits &= if_shaped(*cell).flags && !(cell->flags & CT_RESTART);
        if (muted || waits)
            *cell = (ct_cell){0};
        *heard = if_shaped(*cell);
    }
}

bool tn_perform(const tn_stage *stage, const tn_pattern *pattern, int muted, tn_state *state,
                tn_section *section) {
    performer p = {stage, state, section, {{0}}};
    const ct_timeline *timeline = &section->timeline;
    ct_cell before[CT_NES_TONES] = {{0}};
    for (int voice = 0; pattern->events && voice < CT_NES_TONES; voice++)
        before[voice] = state->voices[voice].last;
    if (pattern->events)
        play_rows(&p, pattern->events);
    else
        play_stretch(&p, pattern, before);
    if (stage->score->in.failed)
        return false;
    for (int voice = 0; voice < CT_NES_TONES; voice++)
        let_voice_in(timeline, voice, muted >> voice & 1, before[voice], &state->heard[voice]);
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++) {
        ct_timeline_cell(timeline, frame, CT_FRAME_COUNTER)->level *= ct_nes_is_shaped(timeline, frame);
        if (muted >> CT_DPCM)
            *ct_timeline_cell(timeline, frame, CT_DPCM) = (ct_cell){0};
    }
    ct_cell *first = ct_timeline_cell(timeline, 0, CT_DPCM);
    if (stage->score->loops_samples && (state->stops_sample || (muted & ~state->muted) >> CT_DPCM) &&
        !(first->flags & CT_RESTART))
        first->flags |= CT_STOP;
    state->muted = muted & 1 << CT_DPCM;
    state->stops_sample = false;
    return true;
}
