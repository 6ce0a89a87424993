// The N163 in a .tune. A note sounds the same whatever its wave's length and however many voices take turns,
// so its pitch is worked out for each cell. Bends are in the chip's own units.
#include "chips/n163/n163.h"
#include "chips/waves.h"
#include "formats/tune/write/chip_writer.h"

#include <math.h>

enum { ALL = (1 << CT_N163_VOICES) - 1, TOP = CT_N163_MAX_PITCH, SAMPLE_MULTIPLE = 4 };
// TUNE_WAVE has the index.
enum { SIZE = TUNE_OWN, VOICES };

static const ct_wave_form FORM = {CT_N163_PLAIN_SAMPLES, CT_N163_TOP_SAMPLE};

// The flags for each bit of the mask in `phase=`, from the lowest byte of the phase up.
static const uint8_t PHASE_FLAGS[] = {CT_N163_NEW_PHASE_LOW, CT_N163_NEW_PHASE_MIDDLE, CT_RESTART};
enum { WHOLE_MASK = 7 };

// ---- Parsing ----

static int read_wave(tune_score *score, const tune_setting *setting, const char *text) {
    return ct_read_wave_name(score, setting, text, FORM);
}

static int read_size(tune_score *score, const tune_setting *setting, const char *text) {
    int size = tune_number(&score->in, text, setting->name, setting->low, setting->high);
    if (size % SAMPLE_MULTIPLE)
        tune_fail_expecting(&score->in, "a size that is a multiple of 4", text);
    return size;
}

// phase = sample ["/" mask]. The value has the cell's flags above the sample.
static int read_phase(tune_score *score, const tune_setting *setting, const char *text) {
    g_auto(GStrv) parts = g_strsplit(*text ? text : "/", "/", 2);
    int sample = tune_number(&score->in, parts[0], setting->name, 0, UINT8_MAX), flags = 0;
    int mask = parts[1] ? tune_number(&score->in, parts[1], "a mask of the phase's bytes", 1, WHOLE_MASK)
                        : WHOLE_MASK;
    for (size_t bit = 0; bit < sizeof PHASE_FLAGS; bit++)
        if (mask >> bit & 1)
            flags |= PHASE_FLAGS[bit];
    return flags << 8 | (flags & CT_RESTART ? sample : 0);
}

static const tune_setting SETTINGS[] = {
    TUNE_LEVEL_SETTINGS(ALL, CT_N163_LOUDEST),
    TUNE_PITCH_SETTINGS(ALL, TOP),
    {"wave", TUNE_PATCH, ALL, SAMPLE_MULTIPLE, .read = read_wave, .top_sample = CT_N163_TOP_SAMPLE},
    {"size", SIZE, ALL, SAMPLE_MULTIPLE, CT_N163_MAX_SAMPLES, .read = read_size},
    {"index", TUNE_WAVE, ALL, .high = UINT8_MAX},
    {"voices", VOICES, ALL, 1, .high = CT_N163_VOICES},
    {"phase", TUNE_ONCE, ALL, .read = read_phase},
    {0}};

static const tune_channel CHANNELS[CT_N163_VOICES] = {
    {"n163-1", .top_pitch = TOP}, {"n163-2", .top_pitch = TOP}, {"n163-3", .top_pitch = TOP},
    {"n163-4", .top_pitch = TOP}, {"n163-5", .top_pitch = TOP}, {"n163-6", .top_pitch = TOP},
    {"n163-7", .top_pitch = TOP}, {"n163-8", .top_pitch = TOP}};

// ---- Playing ----

static void set_scale(ct_song *song) {
    ct_n163_tune_for(song, 1);
}

// All the file's songs and effects get the same number of voices, so that they can play together.
static void set_up(const tune_player *p, const ct_song *model) {
    const tune_score *score = p->score;
    uint32_t named = 0;
    for (guint i = 0; i < score->patterns.items->len; i++)
        named |= ((const tune_pattern *)score->patterns.items->pdata[i])->voices;
    int *usual_voices = p->chip->settings;
    *usual_voices = model ? ct_n163_first_voice_count(model) : 1;
    for (int number = 0; number < score->voice_count; number++)
        if (tune_has(named, number) && score->voices[number].chip == &ct_n163_chip)
            *usual_voices = MAX(*usual_voices, score->voices[number].channel + 1);
}

static int samples_of(const ct_soundtrack *soundtrack, int patch) {
    return (int)g_bytes_get_size(soundtrack->patches->pdata[patch]);
}

// The most that any of the sounding voices asks for, or else the usual number.
static int count_voices(const tune_player *p, const ct_cell *cells) {
    int count = 0;
    for (int channel = 0; channel < CT_N163_VOICES; channel++)
        if (cells[channel].level)
            count = MAX(count, p->voices[channel].settings[VOICES]);
    return count ? count : *(const int *)p->chip->settings;
}

// A pitch that is given as a number is that of one voice with a wave of the scale's length.
static int step_pitch(const tune_player *p, int channel, int voices, int samples) {
    const tune_voice *voice = &p->voices[channel];
    int arp = tune_step_envelope(p, channel, TUNE_ARP), pitch = 0;
    if (voice->note == TUNE_NONE)
        pitch = (int)lround(
            MIN(voice->pitch * exp2(arp / 12.0) * voices * samples / CT_N163_SCALE_SAMPLES, 2 * TOP));
    else
        pitch = ct_n163_note_pitch(p->song, CLAMP(voice->note + arp, 0, CT_SCALE_NOTES - 1), voices, samples);
    if (pitch > TOP)
        tune_fail_at(
            &p->score->in, p->place,
            "%s cannot play so high with a wave of %d samples and %d voices; lower the note, or use a "
            "shorter wave",
            CHANNELS[channel].name, samples, voices);
    return tune_step_bend(p, channel, pitch, TOP);
}

static int step_wave(const tune_player *p, int channel) {
    const int *settings = p->voices[channel].settings;
    int samples = settings[SIZE] ? settings[SIZE] : samples_of(p->soundtrack, settings[TUNE_PATCH]);
    if (samples > CT_N163_MAX_SAMPLES)
        tune_fail_at(&p->score->in, p->place,
                     "%s has a wave of %d samples, and plays up to %d; shorten it, or part it with size=",
                     CHANNELS[channel].name, samples, CT_N163_MAX_SAMPLES);
    return ct_choose_wave(p, channel, samples, tune_step_envelope(p, channel, TUNE_WAVE), FORM);
}

static void tick(tune_player *p, ct_cell *cells) {
    for (int channel = 0; channel < CT_N163_VOICES; channel++)
        if (p->voices[channel].on)
            cells[channel].level = tune_step_level(p, channel);
    int voices = count_voices(p, cells);
    for (int channel = 0; channel < CT_N163_VOICES; channel++) {
        const tune_commands *told = &p->voices[channel].told;
        if (!p->voices[channel].on)
            continue;
        int wave = step_wave(p, channel), level = cells[channel].level;
        // A silent note's envelopes go on, but its pitch need not fit the chip.
        int pitch = step_pitch(p, channel, voices, level ? samples_of(p->soundtrack, wave) : 0);
        int phase = told->restarts ? CT_N163_NEW_PHASE << 8 : told->once;
        if (level && channel >= voices)
            tune_fail_at(&p->score->in, p->place,
                         "%s sounds while voices=%d; raise that, or use a lower voice",
                         CHANNELS[channel].name, voices);
        if (level)
            cells[channel] =
                (ct_cell){pitch, level, voices, phase & 0xFF, CT_SOUNDS | phase >> 8, .patch = wave};
    }
}

const tune_chip_reader ct_n163_score_reader = {
    .consoles = {"nes"},
    .channels = CHANNELS,
    .settings = SETTINGS,
    .pitch_is_frequency = true,
    .set_scale = set_scale,
    .set_up = set_up,
    .tick = tick,
    .finish = ct_take_played_scale,
    .lowest_pitch = 1,
    .near_pitches = 32,
};

// ---- Writing ----

static bool goes_on(const tune_column *c, int first, int frame) {
    const ct_cell *cell = tune_cell(c, frame);
    return first < 0 || !cell->flags || cell->unit == tune_cell(c, first)->unit;
}

static void fit_scale(tune_column *c, int first, int heard) {
    (void)heard;
    const ct_cell *cell = tune_cell(c, first);
    int samples = samples_of(c->track->soundtrack, cell->patch);
    for (int note = 0; note < CT_SCALE_NOTES; note++)
        c->scale[note] = ct_n163_note_pitch(c->track->song, note, cell->unit, samples);
}

static void read_cell(const tune_column *c, const tune_note *note, const ct_cell *cell, int *values) {
    (void)c, (void)note, (void)cell;
    values[TUNE_WAVE] = 0;
}

static void describe_instrument(GString *out, const tune_note *note, int channel) {
    (void)channel;
    g_string_append_printf(out, " voices=%d", note->first.unit);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the interface has `told` for other chips to change
static void write_cell(GString *out, const tune_column *c, int frame, int *told) {
    (void)told;
    const ct_cell *cell = tune_cell(c, frame);
    int mask = 0;
    for (size_t bit = 0; bit < sizeof PHASE_FLAGS; bit++)
        if (cell->flags & PHASE_FLAGS[bit])
            mask |= 1 << bit;
    if (mask == WHOLE_MASK && !cell->length)
        g_string_append(out, " restart");
    else if (mask == WHOLE_MASK)
        g_string_append_printf(out, " phase=%d", cell->length);
    else if (mask)
        g_string_append_printf(out, " phase=%d/%d", cell->length, mask);
}

const tune_chip_writer ct_n163_score_writer = {
    .instrument_names = {"n163", "n163", "n163", "n163", "n163", "n163", "n163", "n163"},
    .goes_on = goes_on,
    .fit_scale = fit_scale,
    .choose_note = tune_spell_note,
    .read_cell = read_cell,
    .describe_instrument = describe_instrument,
    .write_cell = write_cell,
};
