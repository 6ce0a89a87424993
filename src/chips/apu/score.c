// The 2A03 in a .tune: what its voices and settings mean, and how its timelines are written as rows. It is
// always a song's first chip, so its channels are also the timeline's voices. apu.h describes the cells.
#include "chips/apu/score.h"

enum { PULSES = 1 << CT_PULSE1 | 1 << CT_PULSE2, TRIANGLE = 1 << CT_TRIANGLE, NOISE = 1 << CT_NOISE };
enum { TONES = PULSES | TRIANGLE | NOISE, DPCM = 1 << CT_DPCM };
enum { OFF = CT_APU_OFF, FULL = 15, TOP = CT_APU_MAX_PERIOD, NOISE_PITCH = 0x0F };
enum { TRIANGLE_HELD = 0x81, LONGEST_LINEAR = 127, MAX_LOAD = 127, DUTY_SHIFT = 6, DIVIDER_SHIFT = 4 };
// A sample has 16n + 1 bytes. It is padded with bits that alternate, which keep the output level.
enum { SAMPLE_STEP = 16, SAMPLE_PADDING = 0xAA };

enum { DECAY = CT_APU_DECAY_SLOT, LOOP, LENGTH, SWEEP, LINEAR, TRILL, RATE }; // the chip's own slots
enum { FIVE_STEP, CLOCK_RULE, SMOOTH };                                       // the values of `counter`

// ---- Parsing ----

// counter = ("steps=" number | "clock=" rule | "vibrato=" kind)+
static void read_counter(tune_lexer *in, int *values) {
    do {
        const char *value = tune_key_value(in);
        if (!value) {
            tune_fail_expecting(in, "steps=4|5, clock=sweeps|never|notes or vibrato=plain|smooth",
                                in->word->str);
            return;
        }
        int key = tune_choice(in, in->word->str, "a setting of the counter",
                              TUNE_WORDS("steps", "clock", "vibrato"));
        if (key == FIVE_STEP)
            values[key] = tune_number(in, value, "steps", 4, 5) == 5;
        else if (key == CLOCK_RULE)
            values[key] = tune_choice(in, value, "a time to clock", CT_CLOCK_RULE_KEYS);
        else if (key == SMOOTH)
            values[key] = tune_choice(in, value, "a kind of vibrato", TUNE_WORDS("plain", "smooth"));
    } while (!tune_line_ended(in));
}

int ct_apu_read_length(tune_score *score, const tune_setting *setting, const char *text) {
    tune_lexer *in = &score->in;
    int wanted = tune_number(in, text, "a length", setting->low, setting->high), nearest = 0;
    for (int load = 0; load < CT_APU_LENGTH_LOADS; load++)
        nearest = ABS(ct_apu_length(load) - wanted) < ABS(ct_apu_length(nearest) - wanted) ? load : nearest;
    if (ct_apu_length(nearest) != wanted)
        tune_fail(in, "the length counter cannot count %d %s; the nearest that it can is %d", wanted,
                  setting->what, ct_apu_length(nearest));
    return nearest;
}

// sweep = ("up" | "down") ":" period ":" shift | "hold". Returns the sweep register.
static int read_sweep(tune_score *score, const tune_setting *setting, const char *text) {
    tune_lexer *in = &score->in;
    if (tune_is(text, "hold"))
        return CT_APU_SWEEP_HELD;
    g_auto(GStrv) parts = g_strsplit(text, ":", 4);
    if (g_strv_length(parts) != 3)
        return tune_fail_expecting(in, "a sweep such as down:2:3 (direction, period and shift), hold or off",
                                   text);
    int up = tune_choice(in, parts[0], "a direction", TUNE_WORDS("down", "up")) == 1 ? CT_APU_SWEEP_UP : 0;
    int period = tune_number(in, parts[1], "a sweep's period", 0, setting->high);
    int shift = tune_number(in, parts[2], "a sweep's shift", 1, setting->high);
    return CT_APU_SWEEP_ON | period << DIVIDER_SHIFT | up | shift;
}

static const char *const UPDATES[] = {"pitch", "sweep", "both", NULL};
static const int UPDATE_FLAGS[] = {CT_RETUNE, CT_RESWEEP, CT_RETUNE | CT_RESWEEP};

static int read_sample_loop(tune_score *score, const tune_setting *setting, const char *text) {
    int loops = tune_choice(&score->in, text, setting->what, TUNE_SWITCH);
    score->loops_samples |= loops && score->samples.items->len;
    return loops;
}

static const tune_setting SETTINGS[] = {
    TUNE_LEVEL_SETTINGS(TONES, FULL),
    {"duty", TUNE_WAVE, PULSES, .high = 3},
    {"mode", TUNE_WAVE, NOISE, .high = 1},
    TUNE_PITCH_SETTINGS(TONES, TOP),
    CT_APU_DECAY_SETTINGS(PULSES | NOISE),
    {"loop", LOOP, DPCM, .what = "on or off", .read = read_sample_loop},
    CT_APU_LENGTH_SETTINGS(TONES, "half frames"),
    {"sweep", SWEEP, PULSES, .high = 7, .read = read_sweep},
    {"update", TUNE_ONCE, PULSES, .words = UPDATES, .what = "what to update"},
    {"linear", LINEAR, TRIANGLE, .high = LONGEST_LINEAR},
    {"trill", TRILL, TRIANGLE, .words = TUNE_SWITCH, .what = "on or off"},
    {"rate", RATE, DPCM, .high = FULL},
    {"load", TUNE_ONCE, DPCM, .high = MAX_LOAD},
    {0}};

static const tune_channel CHANNELS[CT_APU_CHANNELS] = {{"pulse1", .top_pitch = TOP},
                                                       {"pulse2", .top_pitch = TOP},
                                                       {"triangle", .top_pitch = TOP},
                                                       {"noise", NOISE_PITCH, .is_unpitched = true,
                                                        .number_name = "the noise's pitch",
                                                        .sounds = "a pitch from 0 to 15"},
                                                       {"dpcm", .is_unpitched = true}};

static void check_sample(tune_lexer *in, tune_place place, GByteArray *bytes) {
    g_autofree char *signature = bytes->len >= 4 ? g_strndup((const char *)bytes->data, 4) : NULL;
    if (signature && g_strv_contains(TUNE_WORDS("RIFF", "OggS", "fLaC", "FORM"), signature))
        tune_fail_at(in, place, "this is a recording, not DPCM; convert it to a .dmc file in a tracker");
    if (!bytes->len || bytes->len > CT_DPCM_MAX_BYTES)
        tune_fail_at(in, place,
                     "the sample has %u bytes, and the chip plays 1 to %d; give a .dmc file of that size",
                     bytes->len, CT_DPCM_MAX_BYTES);
    while (bytes->len % SAMPLE_STEP != 1)
        g_byte_array_append(bytes, &(uint8_t){SAMPLE_PADDING}, 1);
}

// ---- Playing ----

static void set_up(const tune_player *p, const ct_song *model) {
    ct_apu_settings *settings = p->chip->settings;
    if (model)
        *settings = *ct_apu_settings_of(model);
    settings->key = 0;
    settings->five_step |= tune_statement_values(p)[FIVE_STEP];
    settings->smooth |= tune_statement_values(p)[SMOOTH];
}

bool ct_apu_counts_down(const tune_voice *voice, int channel) {
    const int *settings = voice->settings;
    if (channel == CT_TRIANGLE)
        return settings[LINEAR] != OFF || settings[LENGTH] != OFF;
    return settings[DECAY] != OFF ? !settings[LOOP] : settings[LENGTH] != OFF;
}

// The noise's arpeggio moves among its sixteen pitches.
static int step_pitch(const tune_player *p, int channel) {
    if (channel != CT_NOISE)
        return tune_step_pitch(p, channel);
    int pitch = p->voices[channel].pitch - tune_step_envelope(p, channel, TUNE_ARP);
    return tune_step_bend(p, channel, pitch, NOISE_PITCH);
}

// Gives the cell the voice's first register as its level, and says whether that sounds and is shaped.
static void step_level(const tune_player *p, int channel, ct_cell *cell) {
    const int *settings = p->voices[channel].settings;
    int volume = tune_step_level(p, channel), wave = tune_step_envelope(p, channel, TUNE_WAVE);
    bool counts = ct_apu_counts_down(&p->voices[channel], channel);
    bool is_shaped = counts || (channel != CT_TRIANGLE && settings[DECAY] != OFF);
    if (channel == CT_NOISE && wave % 2)
        cell->pitch |= CT_APU_NOISE_MODE;
    if (!volume && (!is_shaped || channel == CT_TRIANGLE))
        return;
    cell->flags = is_shaped || cell->unit ? CT_SOUNDS | CT_SHAPED : CT_SOUNDS;
    if (channel == CT_TRIANGLE) {
        int linear = settings[LINEAR] == OFF ? LONGEST_LINEAR : settings[LINEAR];
        cell->level = counts ? linear : TRIANGLE_HELD;
    } else {
        int envelope = settings[DECAY] == OFF ? CT_APU_CONSTANT_VOLUME | volume : settings[DECAY];
        cell->level = (channel == CT_NOISE ? 0 : wave << DUTY_SHIFT) | (counts ? 0 : CT_APU_HALT) | envelope;
    }
}

// A sweep runs on while its voice is not heard, so that is no silence.
static bool is_silent(const ct_cell *cell) {
    return !cell->flags && !cell->unit;
}

// Whether the row, or else the chip, needs the period's high byte to be written, which restarts the voice.
// The chip cannot change that byte otherwise, unless a smooth song steps it; nor can it start a silent
// voice's hardware units.
static bool restarts(const tune_player *p, int channel, const ct_cell *cell, bool retriggers) {
    const tune_voice *voice = &p->voices[channel];
    const ct_cell *last = &voice->last;
    if (!ct_apu_is_timed(cell))
        return voice->told.restarts && channel <= CT_PULSE2;
    bool trills = channel == CT_TRIANGLE && voice->settings[TRILL] && !voice->resting;
    bool is_smooth = p->chip->kind == &ct_apu_chip && ct_apu_settings_of(p->song)->smooth && !cell->unit;
    bool is_forced = is_silent(last) || !ct_apu_keeps_phase(is_smooth, channel, last->pitch, cell->pitch);
    return retriggers || voice->told.restarts || trills || (is_forced && !voice->told.starts);
}

// A cell's unit is its sweep, which keeps the period until the next note.
ct_cell ct_apu_tick_tone(const tune_player *p, int channel) {
    const tune_voice *voice = &p->voices[channel];
    const tune_commands *told = &voice->told;
    ct_cell cell = {step_pitch(p, channel), .unit = channel <= CT_PULSE2 ? voice->settings[SWEEP] : 0};
    step_level(p, channel, &cell);
    if (is_silent(&cell))
        return (ct_cell){0};
    bool updates = cell.unit && told->has_once;
    bool retriggers = told->starts && !told->ties && !updates;
    bool has_new_sweep = cell.unit & CT_APU_SWEEP_ON && cell.unit != voice->last.unit && !updates;
    if (cell.unit && voice->last.unit && !told->starts)
        cell.pitch = voice->last.pitch;
    if (restarts(p, channel, &cell, retriggers))
        cell.flags |= CT_RESTART;
    if (cell.unit && (retriggers || (!told->starts && has_new_sweep)))
        cell.flags |= CT_RESTART | CT_RETUNE;
    if (updates)
        cell.flags |= UPDATE_FLAGS[told->once];
    if (ct_apu_starts_sweep(&cell) || cell.unit == CT_APU_SWEEP_HELD)
        cell.flags &= ~CT_RESWEEP;
    if (ct_apu_is_timed(&cell) && cell.flags & CT_RESTART)
        cell.length = voice->settings[LENGTH] == OFF ? CT_APU_LONGEST_LENGTH_LOAD : voice->settings[LENGTH];
    return cell;
}

static ct_cell tick_sample(const tune_voice *voice) {
    const tune_commands *told = &voice->told;
    ct_cell cell = {.pitch = told->sample, .level = told->once};
    if (told->starts || (told->ties && !told->cuts)) {
        cell.flags = told->starts ? CT_RESTART : CT_NEW_RATE;
        cell.unit = voice->settings[RATE] | (voice->settings[LOOP] ? CT_DPCM_LOOPS : 0);
    }
    cell.flags |= (told->has_once ? CT_LOAD : 0) | (told->cuts ? CT_STOP : 0);
    return cell;
}

static void tick(tune_player *p, ct_cell *cells) {
    for (int channel = 0; channel < CT_APU_TONES; channel++)
        if (p->voices[channel].on)
            cells[channel] = ct_apu_tick_tone(p, channel);
    cells[CT_DPCM] = tick_sample(&p->voices[CT_DPCM]);
    int clocks = ct_apu_unasked_clocks(cells, tune_statement_values(p)[CLOCK_RULE]);
    cells[CT_FRAME_COUNTER].level = p->state.row_value + clocks;
}

static bool loops_samples(const ct_song *song) {
    for (int frame = 0; frame < ct_timeline_frames(&song->timeline); frame++)
        if (ct_timeline_cell(&song->timeline, frame, CT_DPCM)->unit & CT_DPCM_LOOPS)
            return true;
    return false;
}

// The cell without its events if the hardware is shaping it, and else silence.
static ct_cell if_shaped(ct_cell cell) {
    return ct_apu_is_timed(&cell) ? (ct_cell){cell.pitch, cell.level, cell.unit, .flags = CT_SHAPED}
                                  : (ct_cell){0};
}

void ct_apu_wait_for_note(const tune_player *p, int channel) {
    const ct_timeline *timeline = &p->section->timeline;
    tune_voice *voice = &p->voices[channel];
    ct_cell before = if_shaped(voice->before);
    bool waits = !ct_cells_sound_alike(&before, &voice->heard);
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++) {
        ct_cell *cell = ct_timeline_cell(timeline, frame, p->chip->first_voice + channel);
        waits &= if_shaped(*cell).flags && !(cell->flags & CT_RESTART);
        if (waits)
            *cell = (ct_cell){0};
        voice->heard = if_shaped(*cell);
    }
}

static void end_section(tune_player *p) {
    const ct_timeline *timeline = &p->section->timeline;
    for (int channel = 0; channel < CT_APU_TONES; channel++)
        ct_apu_wait_for_note(p, channel);
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++)
        if (!ct_apu_is_shaped(timeline, frame))
            ct_timeline_cell(timeline, frame, CT_FRAME_COUNTER)->level = 0;
    // A sample that loops would outlast its layer, or the section that the game leaves for an entry.
    tune_voice *dpcm = &p->voices[CT_DPCM];
    ct_cell *first = ct_timeline_cell(timeline, 0, CT_DPCM);
    bool may_be_left_on = p->state.entered || (dpcm->is_muted && !dpcm->was_muted);
    if (p->score->loops_samples && may_be_left_on && !(first->flags & CT_RESTART))
        first->flags |= CT_STOP;
    dpcm->was_muted = dpcm->is_muted;
}

static void append_ending(ct_song *song, ct_position position) {
    ct_apu_append_ending(&song->timeline, position, !song->is_effect);
}

const tune_chip_reader ct_apu_score_reader = {
    .consoles = {"nes"},
    .channels = CHANNELS,
    .settings = SETTINGS,
    .defaults = {[DECAY] = OFF, [LENGTH] = OFF, [LINEAR] = OFF, [RATE] = FULL},
    .pitch_offset = 1,
    .set_scale = ct_apu_tune_equally,
    .statement = "counter",
    .read_statement = read_counter,
    .row_setting = {"clocks", .high = UINT8_MAX - 2}, // the rule may add one for each pulse
    .check_sample = check_sample,
    .set_up = set_up,
    .tick = tick,
    .rings_out = ct_apu_counts_down,
    .end_section = end_section,
    .append_ending = append_ending,
    .lowest_pitch = CT_APU_MIN_PULSE_PERIOD,
    .near_pitches = CT_APU_NEAR_PERIODS,
    .loops_samples = loops_samples,
};

// ---- Writing notes ----

// The bits of the level that set the hardware's envelope and counters, with a flag so that they are never 0.
// It is 0 if those do nothing.
static int envelope_of(const ct_cell *cell, int channel) {
    enum { IN_USE = 0x80, PLAIN = CT_APU_HALT | CT_APU_CONSTANT_VOLUME };
    if (!(cell->flags & CT_SHAPED))
        return 0;
    if (channel == CT_TRIANGLE)
        return IN_USE | cell->level;
    if ((cell->level & PLAIN) == PLAIN)
        return 0;
    return IN_USE | (cell->level & (cell->level & CT_APU_CONSTANT_VOLUME ? PLAIN : PLAIN | FULL));
}

// That and the sweep, which all the cells of one note share.
static int hardware_of(const ct_cell *cell, int channel) {
    return envelope_of(cell, channel) | cell->unit << 8;
}

// A trill is the triangle restarting in every tick.
static bool trills_on(const tune_column *c, int frame) {
    const ct_cell *cell = tune_cell(c, frame), *last = tune_cell(c, frame - 1);
    return c->channel == CT_TRIANGLE && cell->flags & last->flags & CT_RESTART &&
           cell->length == last->length;
}

bool ct_apu_goes_on(const tune_column *c, int first, int frame) {
    const ct_cell *cell = tune_cell(c, frame), *last = tune_cell(c, frame - 1);
    int hardware = hardware_of(cell, c->channel);
    if (first < 0)
        return tune_is_idle(cell) || (!hardware && !(cell->flags & CT_RESTART));
    if (hardware != hardware_of(tune_cell(c, first), c->channel))
        return false;
    if (trills_on(c, first + 1))
        return trills_on(c, frame);
    if (cell->flags & (CT_RESTART | CT_RETUNE | CT_RESWEEP))
        return false;
    // A note under a sweep has one period, and any other that the hardware shapes has one high byte.
    if (cell->unit)
        return cell->pitch == last->pitch;
    return !hardware || ct_apu_high_byte_distance(cell->pitch, last->pitch) == 0;
}

void ct_apu_choose_note(const tune_column *c, tune_note *note, int first, int heard) {
    const ct_cell *cell = &note->first;
    bool by_hardware = hardware_of(cell, c->channel);
    note->retriggers = cell->unit ? ct_apu_starts_sweep(cell) : cell->flags & CT_RESTART;
    note->trills = first + 1 < heard && trills_on(c, first + 1);
    note->ties = by_hardware && !note->retriggers;
    note->restarts = cell->flags & CT_RESTART && (!by_hardware || note->ties);
    if (c->channel == CT_NOISE)
        tune_spell_number(note, cell->pitch & NOISE_PITCH);
    else
        tune_spell_note(c, note, first, heard);
}

void ct_apu_read_cell(const tune_column *c, const tune_note *note, const ct_cell *cell, int *values) {
    bool has_volume = c->channel != CT_TRIANGLE && (cell->level & CT_APU_CONSTANT_VOLUME || !cell->level);
    values[TUNE_SHAPE] = has_volume ? cell->level & FULL : FULL;
    values[TUNE_WAVE] = c->channel <= CT_PULSE2 ? cell->level >> DUTY_SHIFT : 0;
    if (c->channel == CT_NOISE) {
        values[TUNE_WAVE] = cell->pitch & CT_APU_NOISE_MODE ? 1 : 0;
        values[TUNE_ARP] = note->note - (cell->pitch & NOISE_PITCH);
        values[TUNE_BEND] = 0;
    }
}

// Some lengths have two codes, and the length alone means the first.
static void append_length(GString *out, int load) {
    int first = 0;
    while (ct_apu_length(first) != ct_apu_length(load))
        first++;
    if (first == load)
        g_string_append_printf(out, " length=%d", ct_apu_length(load));
    else
        g_string_append_printf(out, " length-code=%d", load);
}

void ct_apu_describe_instrument(GString *out, const tune_note *note, int voice) {
    const ct_cell *cell = &note->first;
    bool envelope = envelope_of(cell, voice) != 0;
    bool decays = envelope && voice != CT_TRIANGLE && !(cell->level & CT_APU_CONSTANT_VOLUME);
    bool counts = envelope && (voice == CT_TRIANGLE || !(cell->level & CT_APU_HALT));
    int load = cell->flags & CT_RESTART ? cell->length : CT_APU_LONGEST_LENGTH_LOAD;
    if (decays)
        g_string_append_printf(out, " decay=%d%s", cell->level & FULL, counts ? "" : " loop=on");
    if (envelope && voice == CT_TRIANGLE)
        g_string_append_printf(out, " linear=%d%s", cell->level, note->trills ? " trill=on" : "");
    if (counts && (load != CT_APU_LONGEST_LENGTH_LOAD || (!decays && voice != CT_TRIANGLE)))
        append_length(out, load);
    if (cell->unit == CT_APU_SWEEP_HELD)
        g_string_append(out, " sweep=hold");
    else if (cell->unit)
        g_string_append_printf(out, " sweep=%s:%d:%d", cell->unit & CT_APU_SWEEP_UP ? "up" : "down",
                               (cell->unit & CT_APU_SWEEP_DIVIDER) >> DIVIDER_SHIFT,
                               cell->unit & CT_APU_SWEEP_SHIFT);
}

// ---- Writing the frame counter, samples and updates ----

enum { CHOSEN_RULE, HAS_CLOCKS }; // what is noted of a song; the second, if rows must give clocks= too

// The clocks of a frame that a rule does not account for.
static int row_clocks(const ct_song *song, int frame, ct_clock_rule rule) {
    const ct_cell *cells = ct_timeline_cell(&song->timeline, frame, 0);
    return cells[CT_FRAME_COUNTER].level - ct_apu_unasked_clocks(cells, rule);
}

// Counts the changes that a rule leaves to the rows, or returns -1 if it makes a clock too many.
static int count_clock_rows(const ct_song *song, ct_clock_rule rule) {
    int changes = 0;
    for (int frame = 0, last = 0; frame < ct_timeline_frames(&song->timeline); frame++) {
        int clocks = ct_apu_is_shaped(&song->timeline, frame) ? row_clocks(song, frame, rule) : last;
        if (clocks < 0)
            return -1;
        if (clocks != last)
            changes++;
        last = clocks;
    }
    return changes;
}

static void choose_clock_rule(const tune_track *track, int *facts) {
    int fewest = G_MAXINT;
    for (ct_clock_rule rule = 0; rule < CT_CLOCK_RULES; rule++) {
        int rows = count_clock_rows(track->song, rule);
        if (rows >= 0 && rows < fewest) {
            fewest = rows;
            facts[CHOSEN_RULE] = (int)rule;
        }
    }
    facts[HAS_CLOCKS] = fewest > 0;
}

static void write_counter(GString *out, const ct_song *song, const int *facts) {
    const ct_apu_settings *settings = ct_apu_settings_of(song);
    if (settings->five_step || settings->smooth || facts[CHOSEN_RULE] != CT_CLOCK_AT_SWEEPS)
        g_string_append_printf(out, "\n  counter steps=%d clock=%s%s", settings->five_step ? 5 : 4,
                               CT_CLOCK_RULE_KEYS[facts[CHOSEN_RULE]],
                               settings->smooth ? " vibrato=smooth" : "");
}

static void write_clocks(GString *out, const tune_column *c, int frame, int *told) {
    if (!c->facts[HAS_CLOCKS] || !ct_apu_is_shaped(&c->track->song->timeline, frame))
        return;
    int clocks = row_clocks(c->track->song, frame, c->facts[CHOSEN_RULE]);
    if (clocks != *told)
        g_string_append_printf(out, " clocks=%d", clocks);
    *told = clocks;
}

// `unit` is the last rate and loop that the pattern has given.
static void write_sample(GString *cell, const ct_cell *event, int *unit) {
    if (event->flags & CT_RESTART)
        g_string_append_printf(cell, " sample%d", event->pitch + 1);
    if (event->flags & CT_NEW_RATE)
        g_string_append(cell, " tie");
    if (event->flags & (CT_RESTART | CT_NEW_RATE)) {
        int changed = *unit == TUNE_NONE ? UINT8_MAX : *unit ^ event->unit;
        if (changed & ~CT_DPCM_LOOPS)
            g_string_append_printf(cell, " rate=%d", event->unit & ~CT_DPCM_LOOPS);
        if (changed & CT_DPCM_LOOPS)
            g_string_append_printf(cell, " loop=%s", event->unit & CT_DPCM_LOOPS ? "on" : "off");
        *unit = event->unit;
    }
    if (event->flags & CT_STOP)
        g_string_append(cell, " ---");
    if (event->flags & CT_LOAD)
        g_string_append_printf(cell, " load=%d", event->level);
}

static void write_cell(GString *out, const tune_column *c, int frame, int *told) {
    const ct_cell *cell = tune_cell(c, frame);
    if (c->channel == CT_DPCM)
        write_sample(out, cell, told);
    else if (c->channel <= CT_PULSE2 && cell->flags & CT_RESWEEP)
        g_string_append(out, cell->flags & CT_RETUNE ? " update=both" : " update=sweep");
    else if (c->channel <= CT_PULSE2 && cell->flags & CT_RETUNE && !ct_apu_starts_sweep(cell))
        g_string_append(out, " update=pitch");
}

// Nobody hears the load of a halted length counter, or clocks while the hardware shapes nothing.
static void drop_unheard(const ct_song *song, int frame, int channel, ct_cell *cell) {
    if (channel == CT_DPCM)
        cell->pitch = 0;
    if (channel != CT_TRIANGLE && (!cell->level || cell->level & CT_APU_HALT))
        cell->length = 0;
    if (channel == CT_FRAME_COUNTER && !ct_apu_is_shaped(&song->timeline, frame))
        cell->level = 0;
}

const tune_chip_writer ct_apu_score_writer = {
    .instrument_names = {"pulse", "pulse", "bass", "drum"},
    .goes_on = ct_apu_goes_on,
    .choose_note = ct_apu_choose_note,
    .read_cell = ct_apu_read_cell,
    .describe_instrument = ct_apu_describe_instrument,
    .study = choose_clock_rule,
    .write_statement = write_counter,
    .write_row_setting = write_clocks,
    .write_cell = write_cell,
    .drop_unheard = drop_unheard,
};
