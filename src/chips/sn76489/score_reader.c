// What a score's voices and settings mean on the SN76489.
#include "formats/tune/read/chip.h"

#include "base/diag.h"
#include "chips/sn76489/psg.h"

#include <math.h>

enum { NOISE = 1 << CT_PSG_NOISE, ALL = (1 << CT_PSG_CHANNELS) - 1, TOP = CT_PSG_MAX_PERIOD };
enum { TN_RETRIGGER = TN_OWN, TN_STEREO = TN_OWN_KEPT };
enum { NEVER, AT_NOTES, ALWAYS }; // a retrigger
enum { CLOCK };                   // in the timing
enum { FOLLOWED };                // in the noise's voice: the last period that tone 2 had

// The noise's pitch is a period, or from here up one of CT_PSG_RATE_KEYS.
enum { RATES = TOP + 1 };

static const tn_setting_name NAMES[] = {{"vol", TN_VOLUME, ALL, 0, CT_PSG_LOUDEST},
                                        {"shape", TN_SHAPE, ALL, 0, CT_PSG_LOUDEST},
                                        {"mode", TN_WAVE, NOISE, 0, 1},
                                        {"arp", TN_ARP, ALL, -CT_SCALE_NOTES, CT_SCALE_NOTES},
                                        {"bend", TN_BEND, ALL, -TOP, TOP},
                                        {"fine", TN_FINE, ALL, -TOP, TOP},
                                        {"slide", TN_SLIDE, ALL, -TOP, TOP},
                                        {"retrigger", TN_RETRIGGER, NOISE, 0, 0},
                                        {"stereo", TN_STEREO, ALL, 0, 0},
                                        {0}};

static void read_clock(tn_reader *in, tn_timing *timing) {
    timing->own[CLOCK] =
        tn_number(in, tn_word(in), "the chip's clock in hertz", CT_PSG_MIN_CLOCK_HZ, CT_PSG_MAX_CLOCK_HZ);
}

static bool read_value(tn_score *score, const tn_setting_name *name, int voices, const char *text,
                       int *value) {
    (void)voices;
    if (name->setting == TN_RETRIGGER)
        *value = tn_choice(&score->in, text, "a time to restart the noise",
                           (const char *[]){"off", "on", "always", NULL});
    else if (name->setting == TN_STEREO)
        *value = tn_choice(&score->in, text, "a side", CT_PSG_SIDE_KEYS);
    else if (name->setting == TN_WAVE && tn_lookup(&score->envelopes, text) == TN_NONE && !tn_is_number(text))
        *value = tn_choice(&score->in, text, "a mode, or an envelope",
                           (const char *[]){"white", "periodic", NULL});
    else
        return false;
    return true;
}

static bool read_pitch(tn_reader *in, int voice, const char *word, int *pitch) {
    (void)in;
    *pitch = RATES + ct_find_word(word, CT_PSG_RATE_KEYS);
    return voice == CT_PSG_NOISE && *pitch >= RATES;
}

static void set_up(ct_song *song, const tn_timing *timing, const ct_song *model) {
    song->region = song->region == CT_NTSC ? CT_NTSC : CT_PAL;
    ct_psg_of(song)->clock_hz = timing->own[CLOCK] ? timing->own[CLOCK]
                                : model            ? ct_psg_of(model)->clock_hz
                                                   : 0;
    ct_psg_of(song)->clock_hz =
        ct_psg_of(song)->clock_hz == ct_psg_clock_hz(song->region) ? 0 : ct_psg_of(song)->clock_hz;
    ct_psg_tune_equally(song);
}

static int transpose_period(int period, int semitones) {
    return (int)lround(period * exp2(-semitones / 12.0));
}

// Only the noise's notes are transposed: a number or a rate is a drum.
static bool start_note(tn_performer *p, const tn_event *event) {
    if (event->voice != CT_PSG_NOISE || event->act != TN_PITCH)
        return false;
    tn_start_note(&p->state->voices[CT_PSG_NOISE], TN_NONE, event->value);
    return true;
}

static bool is_transposed(const ct_cell *cell, int voice) {
    return voice != CT_PSG_NOISE || !(cell->unit & CT_PSG_WHITE);
}

static int step_level(const tn_performer *p, tn_voice *voice) {
    int shape = tn_step_envelope(voice, TN_SHAPE, p->stage->score->envelopes.items);
    return ct_psg_scale_volume(shape, voice->settings[TN_VOLUME]);
}

// `period` is tone 2's, heard or not, or TN_NONE without a note.
static ct_cell step_noise_pitch(const tn_performer *p, int period) {
    const GPtrArray *envelopes = p->stage->score->envelopes.items;
    tn_voice *voice = &p->state->voices[CT_PSG_NOISE];
    int rate = voice->pitch - RATES;
    if (rate < 0)
        return (ct_cell){tn_step_period(p, CT_PSG_NOISE), .unit = CT_PSG_FOLLOWS};
    if (rate < CT_PSG_FOLLOWS) {
        rate -= tn_step_envelope(voice, TN_ARP, envelopes);
        return (ct_cell){.unit = tn_step_bend(voice, rate, CT_PSG_FOLLOWS - 1, envelopes)};
    }
    if (period == TN_NONE && p->prompts[CT_PSG_NOISE].starts)
        tn_fail_at(&p->stage->score->in, p->place,
                   "the noise follows tone2, which has no note here; give it one, at vol=0 if need be, or "
                   "give the noise a period");
    voice->own[FOLLOWED] = period == TN_NONE ? voice->own[FOLLOWED] : period;
    return (ct_cell){voice->own[FOLLOWED], .unit = CT_PSG_FOLLOWS};
}

static ct_cell tick_noise(const tn_performer *p, int period) {
    tn_voice *voice = &p->state->voices[CT_PSG_NOISE];
    const tn_prompt *prompt = &p->prompts[CT_PSG_NOISE];
    int retrigger = voice->settings[TN_RETRIGGER];
    bool restarts =
        prompt->restarts || retrigger == ALWAYS || (retrigger == AT_NOTES && prompt->starts && !prompt->ties);
    ct_cell cell = step_noise_pitch(p, period);
    cell.unit |= tn_step_envelope(voice, TN_WAVE, p->stage->score->envelopes.items) ? 0 : CT_PSG_WHITE;
    cell.level = step_level(p, voice);
    cell.flags = CT_SOUNDS | restarts * CT_RESTART;
    return cell.level ? cell : (ct_cell){0};
}

static void tick(tn_performer *p, ct_cell *cells) {
    int period = TN_NONE;
    for (int number = 0; number < CT_PSG_TONES; number++) {
        tn_voice *voice = &p->state->voices[number];
        period = voice->on ? tn_step_period(p, number) : TN_NONE;
        int level = voice->on ? step_level(p, voice) : 0;
        cells[number] = level ? (ct_cell){period, level, .flags = CT_SOUNDS} : (ct_cell){0};
    }
    if (p->state->voices[CT_PSG_NOISE].on)
        cells[CT_PSG_NOISE] = tick_noise(p, period);
    for (int number = 0; number < CT_PSG_CHANNELS; number++)
        cells[CT_PSG_STEREO].level |= ct_psg_side_bits(p->state->voices[number].settings[TN_STEREO], number);
    if (ct_psg_follows(&cells[CT_PSG_NOISE]) && cells[CT_TONE2].flags && cells[CT_PSG_NOISE].pitch != period)
        tn_fail_at(&p->stage->score->in, p->place,
                   "noise with a pitch takes tone2's period, and here it needs %d while tone2 sounds at %d; "
                   "cut one, or write tone2 in the noise's cell",
                   cells[CT_PSG_NOISE].pitch, period);
}

// A stretch may have had tone 2 transposed and not its noise.
static void end_section(tn_performer *p, int muted) {
    (void)muted;
    const ct_timeline *timeline = &p->section->timeline;
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++) {
        ct_cell *cells = ct_timeline_cell(timeline, frame, 0), *noise = &cells[CT_PSG_NOISE];
        if (ct_psg_follows(noise) && cells[CT_TONE2].flags)
            noise->pitch = cells[CT_TONE2].pitch;
    }
}

// What comes before a section or a loop is not known.
static bool finish(const tn_stage *stage, ct_song *song) {
    (void)stage;
    const ct_timeline *timeline = &song->timeline;
    for (int frame = 1, section = 0; frame < ct_timeline_frames(timeline); frame++) {
        bool is_edge = song->flow ? frame == ct_flow_section_at(song->flow, section)->to
                                  : timeline->loops && frame == timeline->loop_start;
        section += is_edge && song->flow && section + 1 < (int)song->flow->sections->len;
        if (!is_edge)
            ct_psg_settle_restart(ct_timeline_cell(timeline, frame, CT_PSG_NOISE),
                                  ct_timeline_cell(timeline, frame - 1, CT_PSG_NOISE));
    }
    return true;
}

const tn_chip tn_psg_chip = {
    .chip = &ct_psg_chip,
    .voices = CT_PSG_CHANNELS,
    .voice_names = {"tone0", "tone1", "tone2", "noise"},
    .pitched_voices = ALL,
    .top_pitches = {TOP, TOP, TOP, TOP},
    .lowest_period = 2,
    .near_periods = 8,
    .settings = NAMES,
    .usual = {[TN_SHAPE] = CT_PSG_LOUDEST, [TN_VOLUME] = CT_PSG_LOUDEST},
    .timing = "clock",
    .read_timing = read_clock,
    .read_value = read_value,
    .read_pitch = read_pitch,
    .unknown_pitch_hints = {[CT_PSG_NOISE] = "high, medium, low, tone2, a period or a note"},
    .set_up = set_up,
    .transpose_period = transpose_period,
    .start_note = start_note,
    .tick = tick,
    .cut_stretch = tn_cut_frames,
    .play_stretch = tn_play_frames,
    .is_transposed = is_transposed,
    .end_section = end_section,
    .finish = finish,
};
