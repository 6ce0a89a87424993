// The SN76489 in a .tune: what its voices and settings mean, and how its timelines are written as rows.
// psg.h describes the cells.
#include "chips/sn76489/psg.h"
#include "formats/tune/write/chip_writer.h"

enum { NOISE = 1 << CT_PSG_NOISE, ALL = (1 << CT_PSG_CHANNELS) - 1, TOP = CT_PSG_MAX_PERIOD };
enum { RETRIGGER = TUNE_OWN, STEREO = TUNE_OWN_KEPT }; // the chip's own slots
enum { NEVER, AT_NOTES, ALWAYS };                      // the values of `retrigger`
enum { FOLLOWED }; // in the noise's `own`: the last period that tone 2 had

// The noise's pitch is a period, or from here up one of CT_PSG_RATE_KEYS.
enum { RATES = TOP + 1 };

static const char *const MODES[] = {"white", "periodic", NULL};
static const char *const RETRIGGERS[] = {"off", "on", "always", NULL};

static const tune_setting SETTINGS[] = {
    TUNE_LEVEL_SETTINGS(ALL, CT_PSG_LOUDEST),
    {"mode", TUNE_WAVE, NOISE, 0, 1, .words = MODES, .what = "a mode, or an envelope"},
    TUNE_PITCH_SETTINGS(ALL, TOP),
    {"retrigger", RETRIGGER, NOISE, .words = RETRIGGERS, .what = "a time to restart the noise"},
    {"stereo", STEREO, ALL, .words = CT_PSG_SIDE_KEYS, .what = "a side"},
    {0}};

static const tune_channel CHANNELS[CT_PSG_CHANNELS] = {
    {"tone0", .top_pitch = TOP},
    {"tone1", .top_pitch = TOP},
    {"tone2", .top_pitch = TOP},
    {"noise", TOP, .keeps_numbers = true, .sounds = "high, medium, low, tone2, a period or a note"}};

// ---- Reading ----

static void read_clock(tune_lexer *in, int *hz) {
    *hz =
        tune_number(in, tune_word(in), "the chip's clock in hertz", CT_PSG_MIN_CLOCK_HZ, CT_PSG_MAX_CLOCK_HZ);
}

static int read_pitch(tune_lexer *in, int channel, const char *word) {
    (void)in;
    int rate = channel == CT_PSG_NOISE ? ct_find_word(word, CT_PSG_RATE_KEYS) : -1;
    return rate < 0 ? TUNE_NONE : RATES + rate;
}

// These consoles have no Dendy.
static void set_up(const tune_player *p, const ct_song *model) {
    p->song->region = p->song->region == CT_NTSC ? CT_NTSC : CT_PAL;
    int clock_hz = *tune_statement_values(p);
    if (!clock_hz && model)
        clock_hz = ct_psg_of(model)->clock_hz;
    p->chip->clock_hz = clock_hz == ct_psg_clock_hz(p->song->region) ? 0 : clock_hz;
}

// White noise is a drum.
static bool is_transposed(const ct_cell *cell, int voice) {
    return voice != CT_PSG_NOISE || !(cell->unit & CT_PSG_WHITE);
}

// `period` is tone 2's, heard or not, or TUNE_NONE without a note.
static ct_cell step_noise_pitch(const tune_player *p, int period) {
    tune_voice *voice = &p->voices[CT_PSG_NOISE];
    int rate = voice->pitch - RATES;
    if (rate < 0)
        return (ct_cell){tune_step_pitch(p, CT_PSG_NOISE), .unit = CT_PSG_FOLLOWS};
    if (rate < CT_PSG_FOLLOWS) {
        rate -= tune_step_envelope(p, CT_PSG_NOISE, TUNE_ARP);
        return (ct_cell){.unit = tune_step_bend(p, CT_PSG_NOISE, rate, CT_PSG_FOLLOWS - 1)};
    }
    if (period == TUNE_NONE && voice->told.starts)
        tune_fail_at(&p->score->in, p->place,
                     "the noise follows tone2, which has no note here; give it one, at vol=0 if need be, or "
                     "give the noise a period");
    voice->own[FOLLOWED] = period == TUNE_NONE ? voice->own[FOLLOWED] : period;
    return (ct_cell){voice->own[FOLLOWED], .unit = CT_PSG_FOLLOWS};
}

static ct_cell tick_noise(const tune_player *p, int period) {
    const tune_commands *told = &p->voices[CT_PSG_NOISE].told;
    int retrigger = p->voices[CT_PSG_NOISE].settings[RETRIGGER];
    bool restarts =
        told->restarts || retrigger == ALWAYS || (retrigger == AT_NOTES && told->starts && !told->ties);
    ct_cell cell = step_noise_pitch(p, period);
    cell.unit |= tune_step_envelope(p, CT_PSG_NOISE, TUNE_WAVE) ? 0 : CT_PSG_WHITE;
    cell.level = tune_step_level(p, CT_PSG_NOISE);
    cell.flags = restarts ? CT_SOUNDS | CT_RESTART : CT_SOUNDS;
    return cell.level ? cell : (ct_cell){0};
}

static void tick(tune_player *p, ct_cell *cells) {
    int period = TUNE_NONE; // after the loop, tone 2's
    for (int channel = 0; channel < CT_PSG_TONES; channel++) {
        period = p->voices[channel].on ? tune_step_pitch(p, channel) : TUNE_NONE;
        int level = p->voices[channel].on ? tune_step_level(p, channel) : 0;
        if (level)
            cells[channel] = (ct_cell){period, level, .flags = CT_SOUNDS};
    }
    if (p->voices[CT_PSG_NOISE].on)
        cells[CT_PSG_NOISE] = tick_noise(p, period);
    for (int channel = 0; channel < CT_PSG_CHANNELS; channel++)
        cells[CT_PSG_STEREO].level |= ct_psg_side_bits(p->voices[channel].settings[STEREO], channel);
    if (ct_psg_follows(&cells[CT_PSG_NOISE]) && cells[CT_TONE2].flags && cells[CT_PSG_NOISE].pitch != period)
        tune_fail_at(
            &p->score->in, p->place,
            "noise with a pitch takes tone2's period, and here it needs %d while tone2 sounds at %d; "
            "cut one, or write tone2 in the noise's cell",
            cells[CT_PSG_NOISE].pitch, period);
}

// A stretch may have had tone 2 transposed and not its noise.
static void end_section(tune_player *p) {
    ct_psg_follow_tone2(&p->section->timeline, p->chip->first_voice);
}

// Drops the noise's restarts that a change of its unit makes anyway. Those at the start of a section or of
// the loop stay, since what comes before them is not known.
static bool finish(const tune_player *p) {
    const ct_song *song = p->song;
    const ct_timeline *timeline = &song->timeline;
    int noise = p->chip->first_voice + CT_PSG_NOISE;
    for (int frame = 1, section = 0; frame < ct_timeline_frames(timeline); frame++) {
        bool is_edge = song->flow ? frame == ct_flow_section_at(song->flow, section)->to
                                  : timeline->loops && frame == timeline->loop_start;
        if (is_edge && song->flow && section + 1 < (int)song->flow->sections->len)
            section++;
        if (!is_edge)
            ct_psg_settle_restart(ct_timeline_cell(timeline, frame, noise),
                                  ct_timeline_cell(timeline, frame - 1, noise));
    }
    return true;
}

// The length and the loop that PSGlib's calls go by were the file's own.
static bool set_loop(tune_player *p, const tune_source *source) {
    ct_psg_settings *settings = ct_psg_settings_of(p->song);
    settings->full_frames = settings->loop_mark = 0;
    return tune_loop_frames(p, source);
}

const tune_chip_reader ct_psg_score_reader = {
    .consoles = {"sms", "gg", "md"},
    .channels = CHANNELS,
    .settings = SETTINGS,
    .set_scale = ct_psg_tune_equally,
    .scale_level = ct_psg_scale_volume,
    .statement = "clock",
    .read_statement = read_clock,
    .read_pitch = read_pitch,
    .set_up = set_up,
    .tick = tick,
    .end_section = end_section,
    .finish = finish,
    .lowest_pitch = 2,
    .near_pitches = 8,
    .is_transposed = is_transposed,
    .set_loop = set_loop,
};

// ---- Writing ----

enum { HAS_STEREO, HAS_RESTARTS }; // what is noted of a song

static const char *usual_console(const ct_soundtrack *soundtrack) {
    return ct_psg_has_stereo(soundtrack) ? "gg" : "sms";
}

static const ct_cell *cell_of(const tune_track *track, int frame, int voice) {
    return ct_timeline_cell(&track->song->timeline, frame, ct_psg_of(track->song)->first_voice + voice);
}

static void study(const tune_track *track, int *facts) {
    facts[HAS_STEREO] = ct_psg_uses_voice(track->song, CT_PSG_STEREO);
    for (int frame = 0; frame < track->frames; frame++)
        facts[HAS_RESTARTS] |= cell_of(track, frame, CT_PSG_NOISE)->flags & CT_RESTART;
}

// Whether to write that the noise restarts. A change of unit restarts it anyway, so there this follows the
// rest of the song, which saves an instrument.
static bool restarts(const tune_column *c, int frame) {
    const ct_cell *cell = tune_cell(c, frame);
    bool changes = frame && !c->track->edges[frame] && tune_cell(c, frame - 1)->flags &&
                   tune_cell(c, frame - 1)->unit != cell->unit;
    return cell->flags & CT_RESTART || (changes && c->facts[HAS_RESTARTS]);
}

// A trill is the noise restarting in every tick.
static bool trills(const tune_column *c, int first) {
    return restarts(c, first) && tune_cell(c, first + 1)->flags & CT_RESTART;
}

static bool goes_on(const tune_column *c, int first, int frame) {
    const ct_cell *cell = tune_cell(c, frame);
    if (c->channel != CT_PSG_NOISE || tune_is_idle(cell))
        return true;
    if (first < 0)
        return !restarts(c, frame);
    if (ct_psg_follows(cell) != ct_psg_follows(tune_cell(c, first)))
        return false;
    return trills(c, first) ? restarts(c, frame) : !(cell->flags & CT_RESTART);
}

static bool tone2_sounds(const tune_column *c, int from, int to) {
    while (from < to && cell_of(c->track, from, CT_TONE2)->flags)
        from++;
    return from == to;
}

// Periodic noise with a period of its own is a note, and white noise a number.
static void choose_note(const tune_column *c, tune_note *note, int first, int heard) {
    const ct_cell *cell = &note->first;
    bool is_noise = c->channel == CT_PSG_NOISE;
    note->retriggers = is_noise && first == note->frame && restarts(c, first);
    note->trills = note->retriggers && first + 1 < heard && trills(c, first);
    if (is_noise && (!ct_psg_follows(cell) || tone2_sounds(c, note->frame, heard))) {
        note->note = cell->unit & CT_PSG_RATE;
        g_strlcpy(note->sound, CT_PSG_RATE_KEYS[note->note], sizeof note->sound);
    } else if (cell->unit & CT_PSG_WHITE || cell->pitch < c->scale[CT_SCALE_NOTES - 1]) {
        tune_spell_number(note, cell->pitch);
    } else {
        tune_spell_note(c, note, first, heard);
    }
}

// Noise that is spelled as a rate has no period of its own to bend, and its arpeggio moves among the rates.
static void read_cell(const tune_column *c, const tune_note *note, const ct_cell *cell, int *values) {
    values[TUNE_WAVE] = c->channel == CT_PSG_NOISE && !(cell->unit & CT_PSG_WHITE) ? 1 : 0;
    if (c->channel == CT_PSG_NOISE && ct_find_word(note->sound, CT_PSG_RATE_KEYS) >= 0) {
        values[TUNE_ARP] = note->note - (cell->unit & CT_PSG_RATE);
        values[TUNE_BEND] = 0;
    }
}

static void describe_instrument(GString *out, const tune_note *note, int channel) {
    if (channel == CT_PSG_NOISE && note->retriggers)
        g_string_append_printf(out, " retrigger=%s", RETRIGGERS[note->trills ? ALWAYS : AT_NOTES]);
}

static void write_clock(GString *out, const ct_song *song, const int *facts) {
    (void)facts;
    if (ct_psg_of(song)->clock_hz)
        g_string_append_printf(out, "\n  clock %d", ct_psg_of(song)->clock_hz);
}

static void write_side(GString *out, const tune_column *c, int frame, int *told) {
    enum { NO_SIDE = 3 }; // of CT_PSG_SIDE_KEYS; it has both of a channel's bits
    int stereo = cell_of(c->track, frame, CT_PSG_STEREO)->level, side = 0;
    while (ct_psg_side_bits(side, c->channel) != (stereo & ct_psg_side_bits(NO_SIDE, c->channel)))
        side++;
    if (c->facts[HAS_STEREO] && side != *told)
        g_string_append_printf(out, " stereo=%s", CT_PSG_SIDE_KEYS[side]);
    *told = side;
}

const tune_chip_writer ct_psg_score_writer = {
    .instrument_names = {"tone", "tone", "tone", "drum"},
    .usual_console = usual_console,
    .goes_on = goes_on,
    .choose_note = choose_note,
    .read_cell = read_cell,
    .describe_instrument = describe_instrument,
    .study = study,
    .write_statement = write_clock,
    .write_cell = write_side,
};
