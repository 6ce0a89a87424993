// What a score's voices and settings mean on the 2A03.
#include "formats/tune/read/chip.h"

#include "chips/apu/apu.h"

enum {
    PULSES = 1 << CT_PULSE1 | 1 << CT_PULSE2,
    TRIANGLE = 1 << CT_TRIANGLE,
    NOISE = 1 << CT_NOISE,
    DPCM = 1 << CT_DPCM
};
enum { TONES = PULSES | TRIANGLE | NOISE, OFF = -1, FULL = 15, FARTHEST = CT_APU_MAX_PERIOD };
enum { TRIANGLE_HELD = 0x81, LONGEST_LINEAR = 127, MAX_LOAD = 127, SAMPLE_STEP = 16, LEVEL_PADDING = 0xAA };

enum { TN_DECAY = TN_OWN, TN_LOOP, TN_LENGTH, TN_SWEEP, TN_LINEAR, TN_TRILL, TN_RATE };
enum { FIVE_STEP, CLOCK_RULE, SMOOTH }; // in the timing

static const tn_setting_name NAMES[] = {{"vol", TN_VOLUME, TONES, 0, FULL},
                                        {"shape", TN_SHAPE, TONES, 0, FULL},
                                        {"duty", TN_WAVE, PULSES, 0, 3},
                                        {"mode", TN_WAVE, NOISE, 0, 1},
                                        {"arp", TN_ARP, TONES, -CT_SCALE_NOTES, CT_SCALE_NOTES},
                                        {"bend", TN_BEND, TONES, -FARTHEST, FARTHEST},
                                        {"fine", TN_FINE, TONES, -FARTHEST, FARTHEST},
                                        {"slide", TN_SLIDE, TONES, -FARTHEST, FARTHEST},
                                        {"decay", TN_DECAY, PULSES | NOISE, 0, FULL},
                                        {"loop", TN_LOOP, PULSES | NOISE | DPCM, 0, 1},
                                        {"length", TN_LENGTH, TONES, 2, 254},
                                        {"length-code", TN_LENGTH, TONES, 0, CT_APU_LENGTH_LOADS - 1},
                                        {"sweep", TN_SWEEP, PULSES, 0, 0},
                                        {"update", TN_ONCE, PULSES, 0, 0},
                                        {"linear", TN_LINEAR, TRIANGLE, 0, LONGEST_LINEAR},
                                        {"trill", TN_TRILL, TRIANGLE, 0, 1},
                                        {"rate", TN_RATE, DPCM, 0, FULL},
                                        {"load", TN_ONCE, DPCM, 0, MAX_LOAD},
                                        {0}};

// counter = ["steps=" ("4" | "5")] ["clock=" ("sweeps" | "never" | "notes")] ["vibrato=" ("plain" |
// "smooth")]
static void read_counter(tn_reader *in, tn_timing *timing) {
    static const char *const keys[] = {
        [FIVE_STEP] = "steps", [CLOCK_RULE] = "clock", [SMOOTH] = "vibrato", NULL};
    do {
        tn_word(in);
        const char *value = tn_split_setting(in);
        if (!value) {
            tn_fail_expecting(in, "steps=4|5, clock=sweeps|never|notes or vibrato=plain|smooth",
                              in->word->str);
            return;
        }
        int key = tn_choice(in, in->word->str, "a setting of the counter", keys);
        if (key == FIVE_STEP)
            timing->own[key] = tn_number(in, value, "steps", 4, 5) == 5;
        else if (key == CLOCK_RULE)
            timing->own[key] = tn_choice(in, value, "a time to clock", CT_CLOCK_RULE_KEYS);
        else if (key == SMOOTH)
            timing->own[key] =
                tn_choice(in, value, "a kind of vibrato", (const char *[]){"plain", "smooth", NULL}) > 0;
    } while (!tn_line_ended(in));
}

static int read_length(tn_reader *in, const tn_setting_name *name, const char *text) {
    int wanted = tn_number(in, text, "a length", name->low, name->high), nearest = 0;
    for (int load = 0; load < CT_APU_LENGTH_LOADS; load++)
        nearest = ABS(ct_apu_length(load) - wanted) < ABS(ct_apu_length(nearest) - wanted) ? load : nearest;
    if (ct_apu_length(nearest) != wanted)
        tn_fail_at(in, in->place,
                   "the length counter cannot count %d half frames; the nearest that it can is %d", wanted,
                   ct_apu_length(nearest));
    return nearest;
}

// Returns the flags of the registers that are written.
static int read_update(tn_reader *in, const char *text) {
    static const int flags[] = {CT_RETUNE, CT_RESWEEP, CT_RETUNE | CT_RESWEEP};
    int choice = tn_choice(in, text, "what to update", (const char *[]){"pitch", "sweep", "both", NULL});
    return flags[MAX(choice, 0)];
}

// sweep = ("up" | "down") ":" period ":" shift | "hold"
static int read_sweep(tn_reader *in, const char *text) {
    if (!g_ascii_strcasecmp(text, "hold"))
        return CT_APU_SWEEP_HELD;
    g_auto(GStrv) parts = g_strsplit(text, ":", 4);
    if (g_strv_length(parts) != 3)
        return tn_fail_expecting(in, "a sweep such as down:2:3 (direction, period and shift), hold or off",
                                 text);
    int up = tn_choice(in, parts[0], "a direction", (const char *[]){"down", "up", NULL}) > 0;
    int period = tn_number(in, parts[1], "a sweep's period", 0, 7);
    return CT_APU_SWEEP_ON | period << 4 | up * CT_APU_SWEEP_UP |
           tn_number(in, parts[2], "a sweep's shift", 1, 7);
}

static bool read_value(tn_score *score, const tn_setting_name *name, int voices, const char *text,
                       int *value) {
    tn_reader *in = &score->in;
    if (name->setting == TN_LOOP || name->setting == TN_TRILL)
        *value = tn_choice(in, text, "on or off", (const char *[]){"off", "on", NULL}) > 0;
    else if (name->setting == TN_LENGTH && name->low)
        *value = read_length(in, name, text);
    else if (name->setting == TN_SWEEP)
        *value = read_sweep(in, text);
    else if (g_str_equal(name->name, "update"))
        *value = read_update(in, text);
    else
        return false;
    score->loops_samples |= name->setting == TN_LOOP && *value && voices & DPCM && score->samples.items->len;
    return true;
}

static bool is_recording(const GByteArray *bytes) {
    g_autofree char *signature = bytes->len >= 4 ? g_strndup((const char *)bytes->data, 4) : NULL;
    return signature && g_strv_contains((const char *[]){"RIFF", "OggS", "fLaC", "FORM", NULL}, signature);
}

static void take_sample(tn_reader *in, tn_place place, GByteArray *bytes) {
    if (is_recording(bytes))
        tn_fail_at(in, place, "this is a recording, not DPCM; convert it to a .dmc file in a tracker");
    if (!bytes->len || bytes->len > CT_DPCM_MAX_BYTES)
        tn_fail_at(in, place,
                   "the sample has %u bytes, and the chip plays 1 to %d; give a .dmc file of that size",
                   bytes->len, CT_DPCM_MAX_BYTES);
    while (bytes->len % SAMPLE_STEP != 1)
        g_byte_array_append(bytes, &(uint8_t){LEVEL_PADDING}, 1);
}

static void set_up(ct_song *song, const tn_timing *timing, const ct_song *model) {
    ct_apu_settings_of(song)->five_step =
        timing->own[FIVE_STEP] || (model && ct_apu_settings_of(model)->five_step);
    ct_apu_settings_of(song)->smooth = timing->own[SMOOTH] || (model && ct_apu_settings_of(model)->smooth);
    if (model) {
        ct_apu_settings_of(song)->pcm_signal = ct_apu_settings_of(model)->pcm_signal;
        ct_apu_settings_of(song)->pcm_noise = ct_apu_settings_of(model)->pcm_noise;
    }
    ct_apu_tune_equally(song);
}

static bool counts_down(const tn_voice *voice, int number) {
    const int *settings = voice->settings;
    if (number == CT_TRIANGLE)
        return settings[TN_LINEAR] != OFF || settings[TN_LENGTH] != OFF;
    return settings[TN_DECAY] != OFF ? !settings[TN_LOOP] : settings[TN_LENGTH] != OFF;
}

static int step_pitch(const tn_performer *p, int number) {
    const GPtrArray *envelopes = p->stage->score->envelopes.items;
    tn_voice *voice = &p->state->voices[number];
    if (number != CT_NOISE)
        return tn_step_period(p, number);
    return tn_step_bend(voice, voice->pitch - tn_step_envelope(voice, TN_ARP, envelopes), FULL, envelopes);
}

// Gives the cell its level, and says whether that sounds and is shaped.
static void step_level(tn_voice *voice, int number, const GPtrArray *envelopes, ct_cell *cell) {
    const int *settings = voice->settings;
    int volume = ct_apu_scale_volume(tn_step_envelope(voice, TN_SHAPE, envelopes), settings[TN_VOLUME]);
    int duty = tn_step_envelope(voice, TN_WAVE, envelopes),
        level = counts_down(voice, number) ? 0 : CT_APU_HALT;
    bool shaped = !level || (number != CT_TRIANGLE && settings[TN_DECAY] != OFF);
    if (number == CT_TRIANGLE)
        level = !shaped ? TRIANGLE_HELD : settings[TN_LINEAR] == OFF ? LONGEST_LINEAR : settings[TN_LINEAR];
    else
        level |= settings[TN_DECAY] != OFF ? settings[TN_DECAY] : CT_APU_CONSTANT_VOLUME | volume;
    if (number == CT_NOISE)
        cell->pitch |= (duty & 1) * CT_APU_NOISE_MODE;
    if (volume || (shaped && number != CT_TRIANGLE)) {
        cell->level = level | (number <= CT_PULSE2 ? duty << 6 : 0);
        cell->flags = CT_SOUNDS | (shaped || cell->unit ? CT_SHAPED : 0);
    }
}

// The chip cannot change a period's high byte without a restart, unless a smooth song steps it. Nor can a
// silent triangle start without one.
static bool needs_restart(const ct_song *song, int number, const ct_cell *last, const ct_cell *cell) {
    return !ct_apu_keeps_phase(ct_apu_settings_of(song)->smooth && !cell->unit, number, last->pitch,
                               cell->pitch) ||
           (!last->flags && !last->unit);
}

static ct_cell tick_tone(const tn_performer *p, int number) {
    tn_voice *voice = &p->state->voices[number];
    tn_prompt prompt = p->prompts[number];
    const ct_cell *last = &voice->last;
    ct_cell cell = {.pitch = step_pitch(p, number),
                    .unit = number <= CT_PULSE2 ? voice->settings[TN_SWEEP] : 0};
    step_level(voice, number, p->stage->score->envelopes.items, &cell);
    if (!cell.flags && !cell.unit)
        return (ct_cell){0};
    bool updates = cell.unit && prompt.has_once;
    bool retriggers = prompt.starts && !prompt.ties && !updates,
         by_hardware = cell.flags & CT_SHAPED || cell.unit;
    bool trills = number == CT_TRIANGLE && voice->settings[TN_TRILL] && !voice->resting;
    if (cell.unit && last->unit && !prompt.starts)
        cell.pitch = last->pitch;
    bool forced = !prompt.starts && needs_restart(p->stage->song, number, last, &cell);
    if (by_hardware ? retriggers || prompt.restarts || trills || forced
                    : prompt.restarts && number <= CT_PULSE2)
        cell.flags |= CT_RESTART;
    bool has_new_sweep = cell.unit & CT_APU_SWEEP_ON && cell.unit != last->unit && !updates;
    if (cell.unit && (retriggers || (!prompt.starts && has_new_sweep)))
        cell.flags |= CT_RESTART | CT_RETUNE;
    if (updates)
        cell.flags |= prompt.once;
    if (ct_apu_starts_sweep(&cell) || cell.unit == CT_APU_SWEEP_HELD)
        cell.flags &= ~CT_RESWEEP;
    if (by_hardware && cell.flags & CT_RESTART)
        cell.length =
            voice->settings[TN_LENGTH] == OFF ? CT_APU_LONGEST_LENGTH_LOAD : voice->settings[TN_LENGTH];
    return cell;
}

static ct_cell tick_sample(const tn_voice *voice, const tn_prompt *prompt) {
    int unit = voice->settings[TN_RATE] | voice->settings[TN_LOOP] * CT_DPCM_LOOPS;
    ct_cell event = {.pitch = prompt->sample, .level = prompt->once};
    if (prompt->has_sample)
        event.flags = CT_RESTART;
    else if (prompt->ties && !prompt->cuts)
        event.flags = CT_NEW_RATE;
    if (event.flags)
        event.unit = unit;
    event.flags |= (prompt->has_once ? CT_LOAD : 0) | (prompt->cuts ? CT_STOP : 0);
    return event;
}

static void tick(tn_performer *p, ct_cell *cells) {
    for (int voice = 0; voice < CT_APU_TONES; voice++)
        if (p->state->voices[voice].on)
            cells[voice] = tick_tone(p, voice);
    cells[CT_DPCM] = tick_sample(&p->state->voices[CT_DPCM], &p->prompts[CT_DPCM]);
    cells[CT_FRAME_COUNTER].level =
        p->state->row_value + ct_apu_unasked_clocks(cells, p->stage->timing->own[CLOCK_RULE]);
}

static bool cut_stretch(tn_score *score, tn_pattern *pattern) {
    const ct_timeline *timeline = &ct_soundtrack_track(pattern->imported, 0)->timeline;
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++)
        score->loops_samples |= ct_timeline_cell(timeline, frame, CT_DPCM)->unit & CT_DPCM_LOOPS;
    return tn_cut_frames(score, pattern);
}

static ct_cell if_shaped(ct_cell cell) {
    return cell.flags & CT_SHAPED || cell.unit
               ? (ct_cell){cell.pitch, cell.level, cell.unit, .flags = CT_SHAPED}
               : (ct_cell){0};
}

// A note that the hardware shapes cannot be joined halfway, so it stays out unless its start was heard.
static void let_voice_in(const ct_timeline *timeline, int voice, ct_cell before, ct_cell *heard) {
    before = if_shaped(before);
    bool waits = !ct_cells_sound_alike(&before, heard);
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++) {
        ct_cell *cell = ct_timeline_cell(timeline, frame, voice);
        waits &= if_shaped(*cell).flags && !(cell->flags & CT_RESTART);
        if (waits)
            *cell = (ct_cell){0};
        *heard = if_shaped(*cell);
    }
}

// A sample that loops would outlast a layer, or the section that the game leaves for an entry.
static void end_section(tn_performer *p, int muted) {
    const ct_timeline *timeline = &p->section->timeline;
    tn_state *state = p->state;
    for (int voice = 0; voice < CT_APU_TONES; voice++)
        let_voice_in(timeline, voice, p->before[voice], &state->heard[voice]);
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++)
        ct_timeline_cell(timeline, frame, CT_FRAME_COUNTER)->level *= ct_apu_is_shaped(timeline, frame);
    ct_cell *first = ct_timeline_cell(timeline, 0, CT_DPCM);
    if (p->stage->score->loops_samples && (state->entered || muted & ~state->muted & DPCM) &&
        !(first->flags & CT_RESTART))
        first->flags |= CT_STOP;
    state->muted = muted & DPCM;
}

static void append_ending(ct_song *song, ct_position position) {
    ct_apu_append_ending(&song->timeline, position, !song->is_effect);
}

const tn_chip tn_apu_chip = {
    .chip = &ct_apu_chip,
    .voices = CT_APU_CHANNELS,
    .voice_names = {"pulse1", "pulse2", "triangle", "noise", "dpcm"},
    .pitched_voices = PULSES | TRIANGLE,
    .sample_voices = DPCM,
    .top_pitches = {CT_APU_MAX_PERIOD, CT_APU_MAX_PERIOD, CT_APU_MAX_PERIOD, FULL},
    .lowest_period = CT_APU_MIN_PULSE_PERIOD,
    .near_periods = CT_APU_NEAR_PERIODS,
    .settings = NAMES,
    .usual = {[TN_SHAPE] = FULL,
              [TN_DECAY] = OFF,
              [TN_LENGTH] = OFF,
              [TN_LINEAR] = OFF,
              [TN_RATE] = FULL,
              [TN_VOLUME] = FULL},
    .row_setting = {"clocks", .high = UINT8_MAX - 2},
    .timing = "counter",
    .read_timing = read_counter,
    .read_value = read_value,
    .unknown_pitch_hints = {[CT_NOISE] = "a pitch from 0 to 15"},
    .take_sample = take_sample,
    .set_up = set_up,
    .transpose_period = ct_apu_transpose_period,
    .rings_out = counts_down,
    .tick = tick,
    .cut_stretch = cut_stretch,
    .play_stretch = tn_play_frames,
    .end_section = end_section,
    .append_ending = append_ending,
};
