// Plays a pattern. The events of a row change the voices' settings and notes, and then each chip turns its
// voices into cells for every tick of the row.
#include "formats/tune/read/chip_reader.h"

#include <math.h>

// With a tempo, a row lasts speed * 5 / (2 * tempo) seconds, as in FamiTracker.
enum { TEMPO_NUMERATOR = 5, TEMPO_DENOMINATOR = 2 };

// ---- Chips ----

bool tune_select_chip(tune_player *p, int index) {
    if (index >= p->song->chip_count)
        return false;
    p->chip = p->song->chips[index];
    p->rules = p->chip->kind->score_reader;
    p->voices = &p->state.voices[p->chip->first_voice];
    return true;
}

tune_voice *tune_select_voice(tune_player *p, int number) {
    for (int i = 0; tune_select_chip(p, i); i++)
        if (p->chip->kind == p->score->voices[number].chip)
            return &p->voices[p->score->voices[number].channel];
    return NULL;
}

const int *tune_statement_values(const tune_player *p) {
    static const int NOT_GIVEN[G_N_ELEMENTS(p->timing->own[0])];
    for (int i = 0; p->score->chips[i]; i++)
        if (p->score->chips[i] == p->chip->kind)
            return p->timing->own[i];
    return NOT_GIVEN;
}

// ---- Voices ----

// Setting an envelope starts it again.
static void set(tune_voice *voice, int slot, int value) {
    voice->settings[slot] = value;
    if (slot < TUNE_ENVELOPE_SLOTS)
        voice->positions[slot] = 0;
}

// Gives a channel's slots before `end` their defaults.
static void reset_settings(const tune_player *p, int channel, int end) {
    int loudest = tune_loudest((ct_voice){p->chip->kind, channel});
    for (int slot = 0; slot < end; slot++)
        set(&p->voices[channel], slot,
            slot == TUNE_SHAPE || slot == TUNE_VOLUME ? loudest : p->rules->defaults[slot]);
    for (const tune_setting *setting = p->rules->settings; setting->name; setting++)
        if (setting->usual && setting->slot < end && tune_has(setting->channels, channel))
            set(&p->voices[channel], setting->slot, setting->usual);
}

void tune_start_note(tune_voice *voice, int note, int pitch) {
    memset(voice->positions, 0, sizeof voice->positions);
    memset(voice->own, 0, sizeof voice->own);
    voice->on = true;
    voice->resting = voice->slid = 0;
    voice->note = note;
    voice->pitch = pitch;
}

// Nothing of the note is left, so that states which differ only in a note that has been cut are equal.
static void cut(tune_voice *voice) {
    tune_start_note(voice, 0, 0);
    voice->on = false;
}

void tune_forget(tune_voice *voice, uint32_t slots) {
    for (int slot = 0; slot < TUNE_SLOTS; slot++)
        if (tune_has(slots, slot))
            set(voice, slot, 0);
    if (tune_has(slots, TUNE_HELD_NOTE)) {
        cut(voice);
        voice->last = voice->heard = (ct_cell){0};
    }
}

void tune_reset(tune_player *p, int step) {
    p->state = (tune_state){step, .highest = CT_MAX_INTENSITY, .speed = p->timing->speed};
    tune_set_tempo(&p->state, p->timing->tempo);
    for (int i = 0; tune_select_chip(p, i); i++)
        for (int channel = 0; channel < tune_channel_count(p->chip->kind); channel++)
            reset_settings(p, channel, TUNE_SLOTS);
}

// Starting from half a tick makes each row end at the nearest one.
void tune_set_tempo(tune_state *state, int tempo) {
    state->tempo = tempo;
    state->leftover = TEMPO_DENOMINATOR * tempo / 2;
}

int tune_transpose_pitch(const tune_chip_reader *rules, int pitch, int semitones) {
    if (!semitones)
        return pitch;
    if (rules->transpose_pitch)
        return rules->transpose_pitch(pitch, semitones);
    double ratio = exp2(tune_upward(rules, semitones) / 12.0);
    return (int)lround((pitch + rules->pitch_offset) * ratio) - rules->pitch_offset;
}

int tune_step_envelope(const tune_player *p, int channel, tune_slot slot) {
    int setting = p->voices[channel].settings[slot], *position = &p->voices[channel].positions[slot];
    if (setting < TUNE_FIRST_ENVELOPE)
        return setting;
    const tune_envelope *envelope = p->score->envelopes.items->pdata[setting - TUNE_FIRST_ENVELOPE];
    int value = g_array_index(envelope->values, int, *position);
    *position = *position + 1 < (int)envelope->values->len ? *position + 1 : envelope->loop;
    return value;
}

int tune_step_level(const tune_player *p, int channel) {
    int shape = tune_step_envelope(p, channel, TUNE_SHAPE);
    return tune_scale_level((ct_voice){p->chip->kind, channel}, shape,
                            p->voices[channel].settings[TUNE_VOLUME]);
}

// A slide starts to move in the note's second tick.
int tune_step_bend(const tune_player *p, int channel, int pitch, int top) {
    tune_voice *voice = &p->voices[channel];
    int bend = tune_step_envelope(p, channel, TUNE_BEND) + voice->settings[TUNE_FINE];
    pitch += tune_upward(p->rules, bend + voice->slid / TUNE_SLIDE_PARTS);
    int limit = (top + 1) * TUNE_SLIDE_PARTS;
    voice->slid = CLAMP(voice->slid + voice->settings[TUNE_SLIDE], -limit, limit);
    return CLAMP(pitch, 0, top);
}

int tune_step_pitch(const tune_player *p, int channel) {
    const tune_voice *voice = &p->voices[channel];
    int arp = tune_step_envelope(p, channel, TUNE_ARP);
    int pitch = voice->note == TUNE_NONE
                    ? tune_transpose_pitch(p->rules, voice->pitch, arp)
                    : ct_note_pitch(p->chip, channel, CLAMP(voice->note + arp, 0, CT_SCALE_NOTES - 1));
    return tune_step_bend(p, channel, pitch, p->rules->channels[channel].top_pitch);
}

// ---- Events ----

int tune_add_sample(const tune_player *p, GBytes *sample) {
    return ct_soundtrack_add_sample(p->soundtrack, g_bytes_get_data(sample, NULL), g_bytes_get_size(sample));
}

int tune_add_patch(const tune_player *p, GBytes *patch) {
    int number =
        ct_soundtrack_add_patch(p->soundtrack, g_bytes_get_data(patch, NULL), g_bytes_get_size(patch));
    if (number > UINT16_MAX)
        tune_fail_at(&p->score->in, p->place, "a soundtrack holds %d different patches; use fewer",
                     UINT16_MAX);
    return number;
}

void tune_fail_off_chip(const tune_player *p, tune_place place, int channel, const char *what) {
    const tune_channel *rules = &p->rules->channels[channel];
    int lowest = 0, highest = CT_SCALE_NOTES - 1, semitones = p->voices[channel].semitones;
    while (lowest < highest && ct_note_pitch(p->chip, channel, lowest) > rules->top_pitch)
        lowest++;
    while (p->rules->pitch_is_frequency && lowest < highest &&
           ct_note_pitch(p->chip, channel, highest) > rules->top_pitch)
        highest--;
    g_autofree char *by = semitones ? g_strdup_printf(", transposed by %+d,", semitones) : g_strdup("");
    tune_fail_at(&p->score->in, place, "%s%s is off the chip: %s plays %s to %s; move it%s", what, by,
                 rules->name, ct_note_name(lowest).text, ct_note_name(highest).text,
                 semitones ? ", or undo the transposition before the song goes round" : "");
}

static void start_note(const tune_player *p, int channel, const tune_event *event) {
    const tune_channel *rules = &p->rules->channels[channel];
    tune_voice *voice = &p->voices[channel];
    int note = TUNE_NONE, pitch = event->value;
    bool fits = true;
    if (event->kind == TUNE_NOTE) {
        note = event->value + voice->semitones;
        pitch = 0;
        fits = note >= 0 && note < CT_SCALE_NOTES &&
               (!p->rules->set_scale || ct_note_pitch(p->chip, channel, note) <= rules->top_pitch);
    } else if (!rules->keeps_numbers) {
        pitch = tune_transpose_pitch(p->rules, pitch, voice->semitones);
        fits = pitch >= 0 && pitch <= rules->top_pitch;
    }
    if (fits)
        tune_start_note(voice, note, pitch);
    else
        tune_fail_off_chip(p, event->place, channel, "this note");
    voice->told.starts = true;
}

static void take_setting(const tune_player *p, tune_voice *voice, int slot, int value) {
    if (slot == TUNE_ONCE) {
        voice->told.has_once = true;
        voice->told.once = value;
    } else if (slot == TUNE_PATCH && value) {
        set(voice, slot, tune_add_patch(p, p->score->patches->pdata[value - 1]));
    } else {
        set(voice, slot, value);
    }
}

static void take_instrument(const tune_player *p, int channel, const tune_event *event) {
    const GArray *presets = p->score->instruments.items->pdata[event->value];
    reset_settings(p, channel, TUNE_VOLUME);
    for (guint i = 0; i < presets->len; i++) {
        const tune_preset *preset = &g_array_index(presets, tune_preset, i);
        if (tune_has(preset->voices, event->voice) && preset->is_valid)
            take_setting(p, &p->voices[channel], preset->slot, preset->value);
        else if (tune_has(preset->voices, event->voice))
            tune_fail_at(&p->score->in, event->place,
                         "this instrument has a value that %s cannot take; give it another",
                         p->rules->channels[channel].name);
    }
}

// The song has the voice's chip, since the pattern has a column for it.
static void obey_voice_event(tune_player *p, const tune_event *event) {
    tune_voice *voice = tune_select_voice(p, event->voice);
    int channel = p->score->voices[event->voice].channel;
    voice->told.touched = true;
    switch (event->kind) {
    case TUNE_SET: take_setting(p, voice, event->slot, event->value); break;
    case TUNE_INSTRUMENT: take_instrument(p, channel, event); break;
    case TUNE_TIE: voice->told.ties = true; break;
    case TUNE_RESTART: voice->told.restarts = true; break;
    case TUNE_SAMPLE:
        voice->told.starts = true;
        voice->told.sample = tune_add_sample(p, p->score->samples.items->pdata[event->value]);
        break;
    case TUNE_CUT:
        voice->told.cuts = true;
        cut(voice);
        break;
    case TUNE_REST:
        if (p->rules->rings_out && p->rules->rings_out(voice, channel))
            voice->resting = voice->on;
        else
            cut(voice);
        break;
    default: start_note(p, channel, event);
    }
}

// ---- Ticks and rows ----

// For a chip without a `tick` of its own.
static void tick_plainly(tune_player *p, ct_cell *cells) {
    for (int channel = 0; channel < p->chip->kind->channel_count; channel++) {
        const tune_voice *voice = &p->voices[channel];
        if (!voice->on)
            continue;
        ct_cell cell = {.pitch = tune_step_pitch(p, channel), .patch = voice->settings[TUNE_PATCH]};
        cell.level = tune_step_level(p, channel);
        cell.unit = tune_step_envelope(p, channel, TUNE_WAVE);
        cell.flags = voice->told.restarts ? CT_SOUNDS | CT_RESTART : CT_SOUNDS;
        if (cell.level)
            cells[channel] = cell;
    }
}

static void play_tick(tune_player *p) {
    ct_cell frame[CT_MAX_VOICES] = {{0}};
    for (int i = 0; tune_select_chip(p, i); i++) {
        int channels = tune_channel_count(p->chip->kind);
        ct_cell *cells = &frame[p->chip->first_voice];
        if (p->rules->tick)
            p->rules->tick(p, cells);
        else if (channels)
            tick_plainly(p, cells);
        for (int channel = 0; channel < channels; channel++) {
            tune_voice *voice = &p->voices[channel];
            if (!p->chip->kind->voices[channel].plays_samples) {
                voice->last = cells[channel];
                cells[channel].note = MAX(voice->note, 0);
                if (voice->told.touched)
                    cells[channel].mark = voice->told.starts ? CT_MARK_NOTE : CT_MARK_CHANGE;
            }
            voice->told = (tune_commands){0};
        }
    }
    ct_timeline_append(&p->section->timeline, frame, (ct_position){.line = p->place.line});
}

static void play_row(tune_player *p, const tune_event *wait) {
    tune_state *state = &p->state;
    tune_lexer *in = &p->score->in;
    int64_t rate_hz = p->song->rate_hz, ticks = wait->value;
    if (wait->kind == TUNE_WAIT_ROWS)
        ticks *= state->speed;
    if (wait->kind == TUNE_WAIT_ROWS && state->tempo) {
        int64_t parts = ticks * rate_hz * TEMPO_NUMERATOR + state->leftover;
        int parts_a_tick = TEMPO_DENOMINATOR * state->tempo;
        ticks = parts / parts_a_tick;
        state->leftover = (int)(parts % parts_a_tick);
    }
    p->place = wait->place;
    if (!ticks)
        tune_fail_at(in, p->place,
                     "at speed %d and tempo %d this row gets no tick; raise the speed, or lower the tempo",
                     state->speed, state->tempo);
    if (ticks + ct_timeline_frames(&p->section->timeline) > CT_MAX_SONG_SECONDS * rate_hz)
        tune_fail_at(in, p->place, "this takes the pattern past %d minutes; shorten it",
                     CT_MAX_SONG_SECONDS / 60);
    p->row_ticks = in->failed ? 0 : (int)ticks;
    for (p->row_tick = 0; !in->failed && p->row_tick < p->row_ticks; p->row_tick++)
        play_tick(p);
}

static void play_rows(tune_player *p, const GArray *events) {
    for (guint i = 0; i < events->len && !p->score->in.failed; i++) {
        const tune_event *event = &g_array_index(events, tune_event, i);
        switch (event->kind) {
        case TUNE_ROW_SPEED: p->state.speed = event->value; break;
        case TUNE_ROW_TEMPO: tune_set_tempo(&p->state, event->value); break;
        case TUNE_CUE:
            g_array_append_vals(p->section->cues,
                                &(ct_cue){ct_timeline_frames(&p->section->timeline), event->value}, 1);
            break;
        case TUNE_ROW_VALUE: p->state.row_value = event->value; break;
        case TUNE_WAIT_ROWS:
        case TUNE_WAIT_TICKS: play_row(p, event); break;
        default: obey_voice_event(p, event);
        }
    }
}

// ---- Sections ----

tune_section *tune_section_new(const ct_song *song) {
    tune_section *section = g_new(tune_section, 1);
    ct_timeline_init(&section->timeline, song->timeline.voices);
    section->cues = g_array_new(false, false, sizeof(ct_cue));
    return section;
}

void tune_section_free(void *section) {
    ct_timeline_clear(&((tune_section *)section)->timeline);
    g_array_unref(((tune_section *)section)->cues);
    g_free(section);
}

void tune_end_section(tune_player *p) {
    const ct_timeline *timeline = &p->section->timeline;
    for (int voice = 0; voice < timeline->voices; voice++)
        for (int frame = 0; p->state.voices[voice].is_muted && frame < ct_timeline_frames(timeline); frame++)
            *ct_timeline_cell(timeline, frame, voice) = (ct_cell){0};
    ct_settle_chips(p->song, timeline);
    for (int i = 0; tune_select_chip(p, i); i++)
        if (p->rules->end_section)
            p->rules->end_section(p);
    for (int voice = 0; voice < timeline->voices; voice++) {
        p->state.voices[voice].before = (ct_cell){0};
        p->state.voices[voice].is_muted = false;
    }
    p->state.entered = false;
}

// Rows go on from the notes that are held, and a stretch cuts them.
tune_section *tune_play_pattern(tune_player *p, const tune_pattern *pattern, uint32_t muted) {
    p->section = tune_section_new(p->song);
    p->place = pattern->place;
    for (int number = 0; number < p->score->voice_count; number++) {
        tune_voice *voice = tune_select_voice(p, number);
        if (!voice)
            continue;
        if (!pattern->events) {
            cut(voice);
            voice->last = (ct_cell){0};
        }
        voice->before = voice->last;
        voice->is_muted = tune_has(muted, number);
    }
    if (pattern->events)
        play_rows(p, pattern->events);
    else
        tune_play_stretch(p, pattern);
    if (!p->score->in.failed)
        tune_end_section(p);
    return p->section;
}

void tune_append_ending(ct_song *song) {
    ct_timeline *timeline = &song->timeline;
    ct_position last = ct_timeline_position(timeline, ct_timeline_frames(timeline) - 1);
    timeline->loops = false;
    if (ct_first_chip(song)->score_reader->append_ending)
        ct_first_chip(song)->score_reader->append_ending(song, last);
    else
        ct_timeline_append(timeline, (ct_cell[CT_MAX_VOICES]){{0}}, last);
}
