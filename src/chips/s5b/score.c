// The Sunsoft 5B in a .tune: what its voices and settings mean, and how its timelines are written as rows.
// s5b.h describes the cells.
//
// The shared voice has no column. Each channel has its own settings for the noise and the envelope, and in
// each tick the chip gets those of the first channel that uses them.
#include "chips/s5b/s5b.h"
#include "formats/tune/write/chip_writer.h"

enum { ALL = (1 << CT_S5B_CHANNELS) - 1, TOP = CT_S5B_MAX_PERIOD };
enum { NOISE_PERIOD = TUNE_OWN_ENVELOPE, RAMP = TUNE_OWN, RAMP_PERIOD }; // the chip's own slots

// The bits of `mode`, as in FamiTracker.
enum { TONE = 1, NOISE = 2, ENVELOPE = 4 };
static const char *const MODES[] = {"none",      "tone",       "noise",           "tone+noise", "ramp",
                                    "tone+ramp", "noise+ramp", "tone+noise+ramp", NULL};

// The envelope's shapes, from CT_S5B_CONTINUES on. A score calls it the ramp, as it has envelopes of its own.
static const char *const RAMPS[] = {"saw-down",       "down",   "triangle-down",
                                    "down-then-full", "saw-up", "up-then-full",
                                    "triangle-up",    "up",     NULL};

// `ramp-period` is the chip's number, or from FOLLOWS on one of these, which follow the note in some octave.
enum { FOLLOWS = CT_S5B_MAX_ENVELOPE_PERIOD + 1, OWN_OCTAVE = 3, OCTAVES = 7 };
static const char *const OCTAVE_WORDS[] = {"note-3", "note-2", "note-1", "note",
                                           "note+1", "note+2", "note+3", NULL};

// An envelope that repeats with up to this period is heard as a note, at 14 Hz or more, and not as a tremolo.
enum { LONGEST_NOTE_PERIOD = 255 };

// ---- Reading ----

static int read_ramp_period(tune_score *score, const tune_setting *setting, const char *text) {
    if (tune_is_number(text))
        return tune_number(&score->in, text, setting->name, 0, CT_S5B_MAX_ENVELOPE_PERIOD);
    return FOLLOWS + tune_choice(&score->in, text, "a period, or a note's octave", OCTAVE_WORDS);
}

static const tune_setting SETTINGS[] = {
    TUNE_LEVEL_SETTINGS(ALL, CT_S5B_VOLUME),
    {"mode", TUNE_WAVE, ALL, 0, TONE | NOISE | ENVELOPE, .words = MODES, .what = "a mode, or an envelope"},
    TUNE_PITCH_SETTINGS(ALL, TOP),
    {"noise-period", NOISE_PERIOD, ALL, .high = CT_S5B_MAX_NOISE_PERIOD},
    {"ramp", RAMP, ALL, .words = RAMPS, .what = "a ramp"},
    {"ramp-period", RAMP_PERIOD, ALL, .read = read_ramp_period},
    {0}};

static const tune_channel CHANNELS[CT_S5B_CHANNELS] = {
    {"s5b-1", .top_pitch = TOP}, {"s5b-2", .top_pitch = TOP}, {"s5b-3", .top_pitch = TOP}};

// The envelope's period for a value of `ramp-period`. A tone's wave has two steps, and a triangle two ramps.
static int envelope_period(int value, int shape, int tone_period) {
    if (value < FOLLOWS)
        return value;
    int steps =
        shape & CT_S5B_ALTERNATES && !(shape & CT_S5B_HOLDS) ? 2 * CT_S5B_RAMP_STEPS : CT_S5B_RAMP_STEPS;
    return (int)lround(ldexp(2.0 * tone_period / steps, FOLLOWS + OWN_OCTAVE - value));
}

// Volumes are in decibels, so they add.
static int scale_level(int value, int volume) {
    return MAX(value + volume - CT_S5B_VOLUME, 0);
}

static int level_in_mode(int volume, int mode) {
    int level = mode & ENVELOPE ? CT_S5B_ENVELOPE | CT_S5B_VOLUME : volume;
    return level | (mode & TONE ? 0 : CT_S5B_NO_TONE) | (mode & NOISE ? CT_S5B_NOISE : 0);
}

// Returns the channel's cell, and gives the shared voice whatever it needs that no earlier channel has set.
static ct_cell tick_channel(const tune_player *p, int channel, ct_cell *shared) {
    const tune_voice *voice = &p->voices[channel];
    ct_cell cell = {0};
    int pitch = 0, noise_period = 0;
    if (voice->on) {
        int volume = tune_step_level(p, channel), mode = tune_step_envelope(p, channel, TUNE_WAVE);
        pitch = tune_step_pitch(p, channel);
        noise_period = tune_step_envelope(p, channel, TUNE_OWN_ENVELOPE);
        if (volume)
            cell = (ct_cell){mode & TONE ? pitch : 0, level_in_mode(volume, mode), .flags = CT_SOUNDS};
    }
    if (voice->is_muted)
        return cell;
    if (cell.level & CT_S5B_NOISE && !(shared->flags & CT_SOUNDS)) {
        shared->flags |= CT_SOUNDS;
        shared->level = noise_period;
    }
    int flags = cell.level & CT_S5B_ENVELOPE ? CT_SHAPED : 0;
    if (voice->told.restarts || (flags && voice->told.starts && !voice->told.ties))
        flags |= CT_RESTART;
    if (flags && !(shared->flags & CT_SHAPED)) {
        shared->unit = CT_S5B_CONTINUES + voice->settings[RAMP];
        shared->pitch = envelope_period(voice->settings[RAMP_PERIOD], shared->unit, pitch);
    }
    shared->flags |= flags;
    return cell;
}

static void tick(tune_player *p, ct_cell *cells) {
    for (int channel = 0; channel < CT_S5B_CHANNELS; channel++)
        cells[channel] = tick_channel(p, channel, &cells[CT_S5B_SHARED]);
}

// A ramp that does not repeat ends the note itself, if it ends at 0.
static bool rings_out(const tune_voice *voice, int channel) {
    (void)channel;
    int shape = voice->settings[RAMP];
    return voice->last.level & CT_S5B_ENVELOPE && shape & CT_S5B_HOLDS &&
           !(shape & CT_S5B_RISES) == !(shape & CT_S5B_ALTERNATES);
}

// An envelope that is heard as a note moves with the first channel that has it.
static void transpose_shared(const tune_player *p, ct_cell *cells) {
    ct_cell *shared = &cells[CT_S5B_SHARED];
    int channel = ct_s5b_first_with(cells, CT_S5B_ENVELOPE);
    if (channel >= 0 && !(shared->unit & CT_S5B_HOLDS) && shared->pitch <= LONGEST_NOTE_PERIOD)
        shared->pitch = tune_transpose_pitch(p->rules, shared->pitch, p->voices[channel].semitones);
}

const tune_chip_reader ct_s5b_score_reader = {
    .consoles = {"nes"},
    .channels = CHANNELS,
    .settings = SETTINGS,
    .defaults = {[TUNE_WAVE] = TONE, [RAMP_PERIOD] = FOLLOWS + OWN_OCTAVE},
    .set_scale = ct_s5b_tune_equally,
    .scale_level = scale_level,
    .tick = tick,
    .rings_out = rings_out,
    .lowest_pitch = 1,
    .near_pitches = CT_APU_NEAR_PERIODS,
    .transpose_shared = transpose_shared,
};

// ---- Writing ----

// The chip's cells in the frame that has this one of the column's.
static const ct_cell *chip_cells(const tune_column *c, const ct_cell *cell) {
    return cell - c->channel;
}

// The note is named for its first tone, if it has any.
static void choose_note(const tune_column *c, tune_note *note, int first, int heard) {
    const ct_cell *cell = tune_cell(c, first);
    note->ties = first == note->frame && cell->level & CT_S5B_ENVELOPE &&
                 !(chip_cells(c, cell)[CT_S5B_SHARED].flags & CT_RESTART);
    int toned = first;
    while (toned < heard && !tune_cell(c, toned)->pitch)
        toned++;
    note->first.pitch = toned < heard ? tune_cell(c, toned)->pitch : c->scale[cell->note];
    tune_spell_note(c, note, first, heard);
}

static void read_cell(const tune_column *c, const tune_note *note, const ct_cell *cell, int *values) {
    (void)note;
    values[TUNE_SHAPE] = cell->level & CT_S5B_VOLUME;
    values[TUNE_WAVE] = cell->level & CT_S5B_ENVELOPE ? ENVELOPE : 0;
    if (cell->level & CT_S5B_NO_TONE)
        values[TUNE_ARP] = values[TUNE_BEND] = 0;
    else
        values[TUNE_WAVE] |= TONE;
    if (cell->level & CT_S5B_NOISE) {
        values[TUNE_WAVE] |= NOISE;
        values[NOISE_PERIOD] = chip_cells(c, cell)[CT_S5B_SHARED].level;
    }
}

// The value of `ramp-period` that gives the shared cell's period. It follows the note wherever it can, so
// that the rows can be transposed, and stays as it was `told` if that will do.
static int choose_ramp_period(const ct_cell *cell, const ct_cell *shared, int told) {
    if (!cell->pitch)
        return shared->pitch;
    if (told != TUNE_NONE && envelope_period(told, shared->unit, cell->pitch) == shared->pitch)
        return told;
    for (int value = FOLLOWS; value < FOLLOWS + OCTAVES; value++)
        if (envelope_period(value, shared->unit, cell->pitch) == shared->pitch)
            return value;
    return shared->pitch;
}

// Every channel that has the envelope gives its settings, and the first says where it restarts. If none has
// it, the chip's first channel does both. `*told` holds the last `ramp-period` above the three bits of the
// last `ramp`.
static void write_ramp(GString *out, const tune_column *c, int frame, int *told) {
    enum { SHAPES = 8, USUAL = (FOLLOWS + OWN_OCTAVE) * SHAPES };
    const ct_cell *cell = tune_cell(c, frame), *shared = &chip_cells(c, cell)[CT_S5B_SHARED];
    bool has_envelope = cell->level & CT_S5B_ENVELOPE, starts_note = has_envelope && out->len;
    bool restarts = shared->flags & CT_RESTART &&
                    c->channel == MAX(ct_s5b_first_with(chip_cells(c, cell), CT_S5B_ENVELOPE), 0);
    if (strchr(out->str, '@')) // an instrument has just reset both
        *told = USUAL;
    if (!has_envelope && !restarts)
        return;
    int told_period = *told == TUNE_NONE ? TUNE_NONE : *told / SHAPES;
    int ramp = shared->unit - CT_S5B_CONTINUES, period = choose_ramp_period(cell, shared, told_period);
    if (*told == TUNE_NONE || ramp != *told % SHAPES)
        g_string_append_printf(out, " ramp=%s", RAMPS[ramp]);
    if (period != told_period && period >= FOLLOWS)
        g_string_append_printf(out, " ramp-period=%s", OCTAVE_WORDS[period - FOLLOWS]);
    else if (period != told_period)
        g_string_append_printf(out, " ramp-period=%d", period);
    if (restarts && !starts_note)
        g_string_append(out, " restart");
    *told = period * SHAPES + ramp;
}

const tune_chip_writer ct_s5b_score_writer = {
    .instrument_names = {"s5b", "s5b", "s5b"},
    .choose_note = choose_note,
    .read_cell = read_cell,
    .write_cell = write_ramp,
};
