// The FDS in a .tune. The wave and the modulator each have a column. A note's start and a change of wave
// imply the events that they usually need, and `write=` replaces those by exactly the ones that it lists.
#include "chips/fds/fds.h"
#include "chips/waves.h"
#include "formats/tune/write/chip_writer.h"

enum { WAVE = 1 << CT_FDS_WAVE, MODULATOR = 1 << CT_FDS_MODULATOR, BOTH = WAVE | MODULATOR };
// TUNE_WAVE has the index, and TUNE_OWN_ENVELOPE the envelopes' rate.
enum { ENVELOPE = TUNE_OWN, MASTER, COUNTER };

static const ct_wave_form FORM = {CT_FDS_SAMPLES, CT_FDS_TOP_SAMPLE};

// The words of `write=` for each voice, and their flags.
static const struct {
    const char *words[7];
    uint8_t flags[6];
} EVENTS[CT_FDS_VOICES] = {
    {{"none", "gain", "envelope", "wave"}, {0, CT_LOAD, CT_FDS_NEW_TIMER, CT_FDS_NEW_WAVE}},
    {{"none", "gain", "envelope", "table", "counter", "halt"},
     {0, CT_LOAD, CT_FDS_NEW_TIMER, CT_FDS_NEW_TABLE, CT_FDS_NEW_COUNTER, CT_FDS_NEW_STEP}}};

// ---- Parsing ----

static int read_wave(tune_score *score, const tune_setting *setting, const char *text) {
    return ct_read_wave_name(score, setting, text, FORM);
}

// The value is a cell's unit.
static int read_envelope(tune_score *score, const tune_setting *setting, const char *text) {
    int speed = tune_number(&score->in, text, setting->name, 0, CT_FDS_ENVELOPE_SPEED);
    return CT_FDS_ENVELOPE | (tune_is(setting->name, "rise") ? CT_FDS_RISES : 0) | speed;
}

// events = word ("+" word)*
static int read_events(tune_score *score, const tune_setting *setting, const char *text) {
    int voice = setting->channels == WAVE ? CT_FDS_WAVE : CT_FDS_MODULATOR, flags = 0;
    g_auto(GStrv) words = g_strsplit(*text ? text : "+", "+", -1);
    for (char **word = words; *word; word++) {
        int event = tune_choice(&score->in, *word, "what write= takes", EVENTS[voice].words);
        flags |= EVENTS[voice].flags[MAX(event, 0)];
    }
    return flags;
}

static const tune_setting SETTINGS[] = {
    TUNE_LEVEL_SETTINGS(BOTH, CT_FDS_GAIN),
    TUNE_PITCH_SETTINGS(BOTH, CT_FDS_MAX_PITCH),
    {"wave", TUNE_PATCH, WAVE, CT_FDS_SAMPLES, .read = read_wave, .top_sample = CT_FDS_TOP_SAMPLE},
    {"table", TUNE_PATCH, MODULATOR, CT_FDS_STEPS, .top_sample = CT_FDS_TOP_STEP},
    {"index", TUNE_WAVE, BOTH, .high = UINT8_MAX},
    {"fall", ENVELOPE, BOTH, .read = read_envelope},
    {"rise", ENVELOPE, BOTH, .read = read_envelope},
    {"envrate", TUNE_OWN_ENVELOPE, BOTH, .high = UINT8_MAX},
    {"master", MASTER, WAVE, .high = 3},
    {"counter", COUNTER, MODULATOR, -64, .high = 63},
    {"write", TUNE_ONCE, WAVE, .read = read_events},
    {"write", TUNE_ONCE, MODULATOR, .read = read_events},
    {0}};

static const tune_channel CHANNELS[CT_FDS_VOICES] = {
    {"fds", .top_pitch = CT_FDS_MAX_PITCH},
    {"fds-mod", CT_FDS_MAX_PITCH, .keeps_numbers = true, .number_name = "a speed"}};

// ---- Playing ----

// The full gain is what leaves the other value as it is; so does the top of the range, at which both start.
static int scale_level(int value, int volume) {
    if (value == CT_FDS_GAIN || volume == CT_FDS_GAIN || !value || !volume)
        return MIN(value, volume);
    return CLAMP(value * volume / CT_FDS_FULL_GAIN, 1, CT_FDS_GAIN);
}

// The events that a cell has unless `write=` says otherwise. `starts` is for a note without a tie.
static int implied_events(int voice, const ct_cell *cell, const ct_cell *before, bool starts) {
    int events = cell->unit != before->unit ? CT_FDS_NEW_TIMER : 0;
    if (starts || !before->unit)
        events |= CT_LOAD | CT_FDS_NEW_TIMER;
    if (before->patch && cell->patch != before->patch)
        events |= voice == CT_FDS_WAVE ? CT_FDS_NEW_WAVE : CT_FDS_NEW_TABLE;
    if (starts && voice == CT_FDS_MODULATOR)
        events |= CT_FDS_NEW_TABLE | CT_FDS_NEW_COUNTER;
    return events & ct_fds_possible_events(voice, cell);
}

// Without a table of its own, the modulator's counter goes evenly up to 16, down to -16 and back.
static int choose_table(const tune_player *p, int index) {
    if (p->voices[CT_FDS_MODULATOR].settings[TUNE_PATCH])
        return tune_pick_wave(p, CT_FDS_MODULATOR, CT_FDS_STEPS, index);
    enum { UP = 1, DOWN = 7 };
    uint8_t steps[CT_FDS_STEPS];
    memset(steps, UP, sizeof steps);
    memset(steps + CT_FDS_STEPS / 4, DOWN, CT_FDS_STEPS / 2);
    g_autoptr(GBytes) table = g_bytes_new(steps, sizeof steps);
    return tune_add_patch(p, table);
}

// The cell may have more than can be heard, which ct_fds_settle_frame then takes out.
static ct_cell tick_voice(tune_player *p, int channel) {
    const tune_voice *voice = &p->voices[channel];
    int index = tune_step_envelope(p, channel, TUNE_WAVE);
    ct_cell cell = {.pitch = tune_step_pitch(p, channel), .unit = voice->settings[ENVELOPE]};
    cell.level = tune_step_level(p, channel);
    if (cell.unit)
        cell.flags = CT_SHAPED;
    if (channel == CT_FDS_MODULATOR) {
        cell.length = voice->settings[COUNTER] & CT_FDS_COUNTER_BITS;
        cell.flags |= CT_SOUNDS;
        if (cell.pitch)
            cell.patch = choose_table(p, index);
    } else if (cell.pitch && (cell.unit || cell.level)) {
        if (!cell.unit)
            cell.level = MIN(cell.level, CT_FDS_FULL_GAIN);
        cell.level |= voice->settings[MASTER] << CT_FDS_MASTER_SHIFT;
        cell.flags |= CT_SOUNDS;
        cell.patch = ct_choose_wave(p, channel, CT_FDS_SAMPLES, index, FORM);
    } else {
        cell.pitch = 0;
    }
    const tune_commands *told = &voice->told;
    cell.flags |= told->has_once ? told->once
                                 : implied_events(channel, &cell, &voice->last, told->starts && !told->ties);
    if (told->restarts)
        cell.flags |= channel == CT_FDS_WAVE ? CT_FDS_NEW_PHASE : CT_FDS_NEW_TABLE | CT_FDS_NEW_COUNTER;
    return cell;
}

// The envelopes have one rate, which is the wave's if it has an envelope.
static void tick(tune_player *p, ct_cell *cells) {
    int shared_rate = 0;
    for (int channel = CT_FDS_MODULATOR; channel >= CT_FDS_WAVE; channel--) {
        if (!p->voices[channel].on)
            continue;
        int rate = tune_step_envelope(p, channel, TUNE_OWN_ENVELOPE);
        cells[channel] = tick_voice(p, channel);
        if (cells[channel].unit)
            shared_rate = rate;
    }
    cells[CT_FDS_WAVE].length = shared_rate;
    ct_fds_settle_frame(cells);
}

// The modulator keeps its speed, as it does in the trackers.
static bool is_transposed(const ct_cell *cell, int channel) {
    (void)cell;
    return channel == CT_FDS_WAVE;
}

const tune_chip_reader ct_fds_score_reader = {
    .consoles = {"nes"},
    .channels = CHANNELS,
    .settings = SETTINGS,
    .defaults = {[TUNE_OWN_ENVELOPE] = CT_FDS_USUAL_RATE},
    .pitch_is_frequency = true,
    .set_scale = ct_fds_tune_equally,
    .scale_level = scale_level,
    .tick = tick,
    .finish = ct_take_played_scale,
    .lowest_pitch = 1,
    .near_pitches = 8,
    .is_transposed = is_transposed,
};

// ---- Writing ----

// Only a wave without an envelope is silenced by a shape of 0, so no other note takes in a silence.
static bool goes_on(const tune_column *c, int first, int frame) {
    const ct_cell *cell = tune_cell(c, frame);
    if (first < 0)
        return tune_is_idle(cell) || (c->channel == CT_FDS_WAVE && !cell->unit);
    const ct_cell *start = tune_cell(c, first);
    if (tune_is_idle(cell))
        return c->channel == CT_FDS_WAVE && !start->unit;
    int starting = CT_LOAD | (c->channel == CT_FDS_WAVE ? 0 : CT_FDS_NEW_TABLE | CT_FDS_NEW_COUNTER);
    return cell->unit == start->unit && !(cell->flags & starting) &&
           !((cell->level ^ start->level) & ~CT_FDS_GAIN);
}

static void choose_note(const tune_column *c, tune_note *note, int first, int heard) {
    if (c->channel == CT_FDS_WAVE && note->first.pitch)
        tune_spell_note(c, note, first, heard);
    else
        tune_spell_number(note, note->first.pitch);
    int implied = implied_events(c->channel, &note->first, &note->first, true);
    note->ties = implied && !(note->first.flags & implied & ~CT_FDS_NEW_TIMER);
}

static void read_cell(const tune_column *c, const tune_note *note, const ct_cell *cell, int *values) {
    const ct_cell *wave = cell - c->channel; // of the same frame
    values[TUNE_SHAPE] = (cell->unit ? note->first.level : cell->level) & CT_FDS_GAIN;
    values[TUNE_WAVE] = 0;
    values[TUNE_OWN_ENVELOPE] = cell->unit ? wave->length : CT_FDS_USUAL_RATE;
}

static void describe_instrument(GString *out, const tune_note *note, int channel) {
    const ct_cell *cell = &note->first;
    if (cell->unit)
        g_string_append_printf(out, " %s=%d", cell->unit & CT_FDS_RISES ? "rise" : "fall",
                               cell->unit & CT_FDS_ENVELOPE_SPEED);
    if (cell->level > CT_FDS_GAIN)
        g_string_append_printf(out, " master=%d", cell->level >> CT_FDS_MASTER_SHIFT);
    if (channel == CT_FDS_MODULATOR && cell->length)
        g_string_append_printf(out, " counter=%d", cell->length < 64 ? cell->length : cell->length - 128);
}

// Whether the score implies just these events. A pattern that starts with a note may not know the cell before
// it, and at an edge that could be any.
static bool implies(const tune_column *c, int frame, int events, bool starts_pattern) {
    const tune_note *note = tune_note_at(c, frame);
    const ct_cell *cell = tune_cell(c, frame), *before = frame ? tune_cell(c, frame - 1) : &(ct_cell){0};
    bool starts = note && !note->ties;
    const ct_cell unlike = {.unit = cell->unit ^ 1, .patch = cell->patch == 1 ? 2 : 1};
    return events == implied_events(c->channel, cell, before, starts) &&
           (!starts_pattern || events == implied_events(c->channel, cell, &(ct_cell){0}, starts)) &&
           (!c->track->edges[frame] || events == implied_events(c->channel, cell, &unlike, starts));
}

static void write_cell(GString *out, const tune_column *c, int frame, int *told) {
    int events = tune_cell(c, frame)->flags & CT_EVENT_FLAGS;
    if (c->channel == CT_FDS_WAVE && events & CT_FDS_NEW_PHASE) {
        g_string_append(out, " restart");
        events &= ~CT_FDS_NEW_PHASE;
    }
    if (!implies(c, frame, events, *told == TUNE_NONE)) {
        const char *separator = " write=";
        for (int i = 0; EVENTS[c->channel].words[i]; i++) {
            if (events ? events & EVENTS[c->channel].flags[i] : i == 0) {
                g_string_append_printf(out, "%s%s", separator, EVENTS[c->channel].words[i]);
                separator = "+";
            }
        }
    }
    *told = 0;
}

const tune_chip_writer ct_fds_score_writer = {
    .instrument_names = {"fds", "mod"},
    .goes_on = goes_on,
    .choose_note = choose_note,
    .read_cell = read_cell,
    .describe_instrument = describe_instrument,
    .write_cell = write_cell,
};
