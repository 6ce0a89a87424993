#include "formats/tune/read/chip.h"

// A row lasts speed * 2.5 / tempo seconds, as in FamiTracker.
enum { TEMPO_TIMES = 5, TEMPO_OVER = 2 };

// `end` is the first setting to be left alone.
static void reset_settings(const tn_chip *chip, tn_voice *voice, tn_setting end) {
    for (tn_setting setting = 0; setting < end; setting++)
        tn_set(voice, setting, chip->usual[setting]);
}

void tn_state_init(tn_state *state, const tn_stage *stage, int step) {
    *state = (tn_state){.step = step,
                        .highest = CT_MAX_INTENSITY,
                        .speed = stage->timing->speed,
                        .tempo = stage->timing->tempo};
    tn_round_time(state);
    for (int voice = 0; voice < stage->chip->voices; voice++)
        reset_settings(stage->chip, &state->voices[voice], TN_SETTINGS);
}

void tn_round_time(tn_state *state) {
    state->leftover = TEMPO_OVER * state->tempo / 2;
}

tn_section *tn_section_new(int voices) {
    tn_section *section = g_new(tn_section, 1);
    ct_timeline_init(&section->timeline, voices);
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

bool tn_fail_off_chip(const tn_performer *p, tn_place place, int voice, const char *what) {
    const int32_t *scale = p->stage->song->chips[0]->scale;
    int lowest = 0;
    while (lowest < CT_SCALE_NOTES - 1 && scale[lowest] > p->stage->chip->top_pitches[voice])
        lowest++;
    g_autofree char *by = p->state->transposed[voice]
                              ? g_strdup_printf(", transposed by %+d,", p->state->transposed[voice])
                              : g_strdup("");
    return tn_fail_at(&p->stage->score->in, place, "%s%s is off the chip: %s plays %s to B-7; move it%s",
                      what, by, p->stage->chip->voice_names[voice], ct_note_name(lowest).text,
                      *by ? ", or undo the transposition before the song goes round" : "");
}

static void start_note(tn_performer *p, const tn_event *event) {
    const tn_chip *chip = p->stage->chip;
    p->prompts[event->voice].starts = true;
    if (chip->start_note && chip->start_note(p, event))
        return;
    int semitones = p->state->transposed[event->voice], top = chip->top_pitches[event->voice];
    int note = event->act == TN_NOTE ? event->value + semitones : TN_NONE;
    int pitch = event->act == TN_NOTE ? 0
                : semitones           ? chip->transpose_period(event->value, semitones)
                                      : event->value;
    if (event->act == TN_NOTE
            ? note < 0 || note >= CT_SCALE_NOTES || p->stage->song->chips[0]->scale[note] > top
            : pitch < 0 || pitch > top)
        tn_fail_off_chip(p, event->place, event->voice, "this note");
    else
        tn_start_note(&p->state->voices[event->voice], note, pitch);
}

int tn_step_period(const tn_performer *p, int number) {
    const tn_stage *stage = p->stage;
    const GPtrArray *envelopes = stage->score->envelopes.items;
    tn_voice *voice = &p->state->voices[number];
    int arp = tn_step_envelope(voice, TN_ARP, envelopes);
    int period = voice->note >= 0
                     ? stage->song->chips[0]->scale[CLAMP(voice->note + arp, 0, CT_SCALE_NOTES - 1)]
                     : stage->chip->transpose_period(voice->pitch, arp);
    return tn_step_bend(voice, period, stage->chip->top_pitches[number], envelopes);
}

int tn_add_sample(const tn_stage *stage, GBytes *sample) {
    return ct_soundtrack_add_sample(stage->soundtrack, g_bytes_get_data(sample, NULL),
                                    g_bytes_get_size(sample));
}

static void take_instrument(const tn_chip *chip, tn_voice *voice, const GArray *settings) {
    reset_settings(chip, voice, TN_VOLUME);
    for (guint i = 0; i < settings->len; i++)
        tn_set(voice, g_array_index(settings, tn_event, i).setting,
               g_array_index(settings, tn_event, i).value);
}

static void obey_voice_event(tn_performer *p, const tn_event *event) {
    tn_voice *voice = &p->state->voices[event->voice];
    tn_prompt *prompt = &p->prompts[event->voice];
    const tn_score *score = p->stage->score;
    const tn_chip *chip = p->stage->chip;
    prompt->touched = true;
    prompt->ties |= event->act == TN_TIE;
    prompt->restarts |= event->act == TN_RESTART;
    prompt->cuts |= event->act == TN_CUT;
    if (event->act == TN_SET) {
        tn_set(voice, event->setting, event->value);
    } else if (event->act == TN_INSTRUMENT) {
        take_instrument(chip, voice, score->instruments.items->pdata[event->value]);
    } else if (event->act == TN_NOTE || event->act == TN_PITCH) {
        start_note(p, event);
    } else if (event->act == TN_SAMPLE) {
        prompt->has_sample = true;
        prompt->sample = tn_add_sample(p->stage, score->samples.items->pdata[event->value]);
    } else if (event->act == TN_SET_ONCE) {
        prompt->has_once = true;
        prompt->once = event->value;
    } else if (event->act == TN_REST && chip->rings_out && chip->rings_out(voice, event->voice)) {
        voice->resting = voice->on;
    } else if (event->act == TN_CUT || event->act == TN_REST) {
        tn_cut(voice);
    }
}

static void play_tick(tn_performer *p) {
    const tn_chip *chip = p->stage->chip;
    ct_cell cells[TN_TIMELINE_VOICES] = {{0}};
    chip->tick(p, cells);
    for (int number = 0; number < chip->voices; number++) {
        if (chip->sample_voices >> number & 1)
            continue;
        const tn_prompt *prompt = &p->prompts[number];
        p->state->voices[number].last = cells[number];
        cells[number].mark = prompt->starts ? CT_MARK_NOTE : prompt->touched ? CT_MARK_CHANGE : CT_MARK_NONE;
        cells[number].note = MAX(p->state->voices[number].note, 0);
    }
    memset(p->prompts, 0, sizeof p->prompts);
    ct_timeline_append(&p->section->timeline, cells, (ct_position){.line = p->place.line});
}

static void play_row(tn_performer *p, const tn_event *wait) {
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
    p->place = wait->place;
    p->row_ticks = in->failed ? 0 : (int)ticks;
    for (p->row_tick = 0; !in->failed && p->row_tick < p->row_ticks; p->row_tick++)
        play_tick(p);
}

static void play_rows(tn_performer *p, const GArray *events) {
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
        case TN_ROW_VALUE: state->row_value = event->value; break;
        case TN_WAIT_ROWS:
        case TN_WAIT_TICKS: play_row(p, event); break;
        default: obey_voice_event(p, event);
        }
    }
}

bool tn_perform(const tn_stage *stage, const tn_pattern *pattern, int muted, tn_state *state,
                tn_section *section) {
    const tn_chip *chip = stage->chip;
    tn_performer p = {stage, state, section, .place = pattern->place};
    for (int voice = 0; voice < chip->voices; voice++) {
        if (pattern->events) {
            p.before[voice] = state->voices[voice].last;
        } else {
            tn_cut(&state->voices[voice]);
            state->voices[voice].last = (ct_cell){0};
        }
    }
    if (pattern->events)
        play_rows(&p, pattern->events);
    else
        chip->play_stretch(&p, pattern);
    if (stage->score->in.failed)
        return false;
    for (int voice = 0; voice < chip->voices; voice++)
        for (int frame = 0; muted >> voice & 1 && frame < ct_timeline_frames(&section->timeline); frame++)
            *ct_timeline_cell(&section->timeline, frame, voice) = (ct_cell){0};
    if (chip->end_section)
        chip->end_section(&p, muted);
    state->entered = false;
    return true;
}
