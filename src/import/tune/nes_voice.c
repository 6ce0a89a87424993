#include "import/tune/nes_voice.h"

#include "model/suggest.h"

#include <math.h>

enum {
    PULSES = 1 << CT_PULSE1 | 1 << CT_PULSE2,
    TRIANGLE = 1 << CT_TRIANGLE,
    NOISE = 1 << CT_NOISE,
    DPCM = 1 << CT_DPCM
};
enum {
    TONES = PULSES | TRIANGLE | NOISE,
    OFF = -1,
    FULL = 15,
    FRACTIONS = 256,
    FARTHEST = CT_NES_MAX_PERIOD
};
enum { TRIANGLE_HELD = 0x81, LONGEST_LINEAR = 127 };

const char *const TN_VOICE_NAMES[] = {"pulse1", "pulse2", "triangle", "noise", "dpcm", NULL};

static const tn_setting_name NAMES[] = {{"vol", TN_VOLUME, TONES, 0, FULL},
                                        {"shape", TN_SHAPE, TONES, 0, FULL},
                                        {"duty", TN_DUTY, PULSES, 0, 3},
                                        {"mode", TN_DUTY, NOISE, 0, 1},
                                        {"arp", TN_ARP, TONES, -CT_SCALE_NOTES, CT_SCALE_NOTES},
                                        {"bend", TN_BEND, TONES, -FARTHEST, FARTHEST},
                                        {"fine", TN_FINE, TONES, -FARTHEST, FARTHEST},
                                        {"slide", TN_SLIDE, TONES, -FARTHEST, FARTHEST},
                                        {"decay", TN_DECAY, PULSES | NOISE, 0, FULL},
                                        {"loop", TN_LOOP, PULSES | NOISE | DPCM, 0, 1},
                                        {"length", TN_LENGTH, TONES, 2, 254},
                                        {"length-code", TN_LENGTH, TONES, 0, CT_NES_LENGTH_LOADS - 1},
                                        {"sweep", TN_SWEEP, PULSES, 0, 0},
                                        {"linear", TN_LINEAR, TRIANGLE, 0, LONGEST_LINEAR},
                                        {"trill", TN_TRILL, TRIANGLE, 0, 1},
                                        {"rate", TN_RATE, DPCM, 0, FULL}};

static const int USUAL[TN_SETTINGS] = {[TN_SHAPE] = FULL, [TN_DECAY] = OFF, [TN_LENGTH] = OFF,
                                       [TN_LINEAR] = OFF, [TN_RATE] = FULL, [TN_VOLUME] = FULL};

const tn_setting_name *tn_find_setting(tn_reader *in, int voices, const char *const *others) {
    g_autoptr(GPtrArray) choices = g_ptr_array_new_null_terminated(1, NULL, true);
    for (const tn_setting_name *name = NAMES; name < NAMES + G_N_ELEMENTS(NAMES); name++) {
        if (name->voices & voices && g_ascii_strcasecmp(name->name, in->word->str) == 0)
            return name;
        if (name->voices & voices)
            g_ptr_array_add(choices, (void *)name->name);
    }
    for (; *others; others++)
        g_ptr_array_add(choices, (void *)*others);
    g_autofree char *hint = ct_suggest(in->word->str, (const char *const *)choices->pdata, "");
    tn_fail_at(in, in->place, "\"%.40s\" is not a setting of %s; %s", in->word->str,
               voices & (voices - 1) ? "any voice" : TN_VOICE_NAMES[g_bit_nth_lsf(voices, -1)], hint);
    return NULL;
}

static int read_length(tn_reader *in, const tn_setting_name *name, const char *text) {
    int wanted = tn_number(in, text, "a length", name->low, name->high), nearest = 0;
    for (int load = 0; load < CT_NES_LENGTH_LOADS; load++)
        nearest = ABS(ct_nes_length(load) - wanted) < ABS(ct_nes_length(nearest) - wanted) ? load : nearest;
    if (ct_nes_length(nearest) != wanted)
        tn_fail_at(in, in->place,
                   "the length counter cannot count %d half frames; the nearest that it can is %d", wanted,
                   ct_nes_length(nearest));
    return nearest;
}

// sweep = ("up" | "down") ":" period ":" shift
static int read_sweep(tn_reader *in, const char *text) {
    g_auto(GStrv) parts = g_strsplit(text, ":", 4);
    if (g_strv_length(parts) != 3)
        return tn_fail_expecting(in, "a sweep such as down:2:3 (direction, period and shift), or off", text);
    int up = tn_choice(in, parts[0], "a direction", (const char *[]){"down", "up", NULL}) > 0;
    int period = tn_number(in, parts[1], "a sweep's period", 0, 7);
    return CT_NES_SWEEP_ON | period << 4 | up * CT_NES_SWEEP_UP |
           tn_number(in, parts[2], "a sweep's shift", 1, 7);
}

static int read_slide(tn_reader *in, const char *text) {
    char *end = NULL;
    double periods = g_ascii_strtod(text, &end);
    if (*end || end == text || !(fabs(periods) <= FARTHEST))
        return tn_fail_expecting(in, "a slide such as 3 or -0.25, up to 2047 either way", text);
    return (int)lround(periods * FRACTIONS);
}

int tn_read_value(tn_reader *in, const tn_setting_name *name, const char *text) {
    if (g_ascii_strcasecmp(text, "off") == 0)
        return USUAL[name->setting];
    switch (name->setting) {
    case TN_LOOP:
    case TN_TRILL: return tn_choice(in, text, "on or off", (const char *[]){"off", "on", NULL}) > 0;
    case TN_LENGTH:
        return name->low ? read_length(in, name, text) : tn_number(in, text, name->name, 0, name->high);
    case TN_SWEEP: return read_sweep(in, text);
    case TN_SLIDE: return read_slide(in, text);
    default: return tn_number(in, text, name->name, name->low, name->high);
    }
}

int tn_top_pitch(int voice) {
    return voice == CT_NOISE ? FULL : CT_NES_MAX_PERIOD;
}

void tn_reset_settings(tn_voice *voice, bool all) {
    for (tn_setting setting = 0; setting < (all ? TN_SETTINGS : TN_VOLUME); setting++)
        tn_set(voice, setting, USUAL[setting]);
}

void tn_set(tn_voice *voice, tn_setting setting, int value) {
    voice->settings[setting] = value;
    if ((int)setting < TN_ENVELOPE_SETTINGS)
        voice->positions[setting] = 0;
}

void tn_start_note(tn_voice *voice, int note, int pitch) {
    memset(voice->positions, 0, sizeof voice->positions);
    voice->on = true;
    voice->resting = voice->slid = 0;
    voice->note = note;
    voice->pitch = pitch;
}

void tn_cut(tn_voice *voice) {
    tn_start_note(voice, 0, 0);
    voice->on = false;
}

static bool counts_down(const tn_voice *voice, int number) {
    const int *settings = voice->settings;
    if (number == CT_TRIANGLE)
        return settings[TN_LINEAR] != OFF || settings[TN_LENGTH] != OFF;
    return settings[TN_DECAY] != OFF ? !settings[TN_LOOP] : settings[TN_LENGTH] != OFF;
}

void tn_rest(tn_voice *voice, int number) {
    if (counts_down(voice, number))
        voice->resting = voice->on;
    else
        tn_cut(voice);
}

static int step_envelope(tn_voice *voice, tn_setting setting, tn_tables tables) {
    if (voice->settings[setting] < TN_ENVELOPES)
        return voice->settings[setting];
    const tn_envelope *envelope = tables.envelopes->pdata[voice->settings[setting] - TN_ENVELOPES];
    int *position = &voice->positions[setting], value = g_array_index(envelope->values, int16_t, *position);
    *position = *position + 1 < (int)envelope->values->len ? *position + 1 : envelope->loop;
    return value;
}

// Periods fall as the pitch rises. A slide starts to move in the note's second tick.
static int step_pitch(tn_voice *voice, int number, tn_tables tables) {
    int arp = step_envelope(voice, TN_ARP, tables), pitch = voice->pitch;
    if (voice->note >= 0)
        pitch = tables.scale[CLAMP(voice->note + arp, 0, CT_SCALE_NOTES - 1)];
    else
        pitch = number == CT_NOISE ? pitch - arp : ct_nes_transpose_period(pitch, arp);
    pitch -= step_envelope(voice, TN_BEND, tables) + voice->settings[TN_FINE] + voice->slid / FRACTIONS;
    int limit = (tn_top_pitch(number) + 1) * FRACTIONS;
    voice->slid = CLAMP(voice->slid + voice->settings[TN_SLIDE], -limit, limit);
    return CLAMP(pitch, 0, tn_top_pitch(number));
}

// Gives the cell its level, and says whether that sounds and is shaped.
static void step_level(tn_voice *voice, int number, tn_tables tables, ct_cell *cell) {
    const int *settings = voice->settings;
    int volume = ct_nes_scale_volume(step_envelope(voice, TN_SHAPE, tables), settings[TN_VOLUME]);
    int duty = step_envelope(voice, TN_DUTY, tables), level = counts_down(voice, number) ? 0 : CT_NES_HALT;
    bool shaped = !level || (number != CT_TRIANGLE && settings[TN_DECAY] != OFF);
    if (number == CT_TRIANGLE)
        level = !shaped ? TRIANGLE_HELD : settings[TN_LINEAR] == OFF ? LONGEST_LINEAR : settings[TN_LINEAR];
    else
        level |= settings[TN_DECAY] != OFF ? settings[TN_DECAY] : CT_NES_CONSTANT_VOLUME | volume;
    if (number == CT_NOISE)
        cell->pitch |= (duty & 1) * CT_NES_NOISE_MODE;
    if (volume || (shaped && number != CT_TRIANGLE)) {
        cell->level = level | (number <= CT_PULSE2 ? duty << 6 : 0);
        cell->flags = CT_SOUNDS | (shaped || cell->unit ? CT_SHAPED : 0);
    }
}

static ct_cell tick_tone(tn_voice *voice, int number, tn_prompt prompt, tn_tables tables) {
    const ct_cell *last = &voice->last;
    ct_cell cell = {.pitch = step_pitch(voice, number, tables),
                    .unit = number <= CT_PULSE2 ? voice->settings[TN_SWEEP] : 0};
    step_level(voice, number, tables, &cell);
    if (!cell.flags && !cell.unit)
        return (ct_cell){0};
    bool strikes = prompt.starts && !prompt.ties, by_hardware = cell.flags & CT_SHAPED || cell.unit;
    bool trills = number == CT_TRIANGLE && voice->settings[TN_TRILL] && !voice->resting;
    if (cell.unit && last->unit && !prompt.starts)
        cell.pitch = last->pitch;
    // The chip cannot change a period's high byte without a restart, nor a silent triangle start without one.
    bool forced = !prompt.starts && (cell.pitch >> 8 != last->pitch >> 8 || (!last->flags && !last->unit));
    if (by_hardware ? strikes || prompt.restarts || trills || forced : prompt.restarts && number <= CT_PULSE2)
        cell.flags |= CT_RESTART;
    if (cell.unit && (strikes || (!prompt.starts && cell.unit != last->unit)))
        cell.flags |= CT_RESTART | CT_RETUNE;
    if (by_hardware && cell.flags & CT_RESTART)
        cell.length =
            voice->settings[TN_LENGTH] == OFF ? CT_NES_LONGEST_LENGTH_LOAD : voice->settings[TN_LENGTH];
    return cell;
}

ct_cell tn_tick(tn_voice *voice, int number, tn_prompt prompt, tn_tables tables) {
    if (number == CT_DPCM) {
        prompt.sample.unit = prompt.sample.flags & CT_RESTART
                                 ? voice->settings[TN_RATE] | voice->settings[TN_LOOP] * CT_DPCM_LOOPS
                                 : 0;
        return prompt.sample;
    }
    ct_cell cell = voice->last = voice->on ? tick_tone(voice, number, prompt, tables) : (ct_cell){0};
    cell.mark = prompt.starts ? CT_MARK_NOTE : prompt.touched ? CT_MARK_CHANGE : CT_MARK_NONE;
    cell.note = MAX(voice->note, 0);
    return cell;
}
