// What a score's voices and settings mean on the TIA.
#include "chips/tia/tuning.h"

#include "base/diag.h"
#include "chips/apu/apu.h"

enum { BOTH = (1 << CT_TIA_CHANNELS) - 1, TOP = CT_TIA_PITCHES - 1 };
enum { TUNING }; // in the timing
enum { LOWEST_TUNING_HZ = 220, HIGHEST_TUNING_HZ = 880 };

// A ramp is its first value, its last and its stride, in fields of this size. A stride of 0 makes it a
// number.
enum { FIELD = 32 };

static const tn_setting_name NAMES[] = {{"tone", TN_WAVE, BOTH, 0, CT_TIA_TONES - 1},
                                        {"pitch", TN_ONCE, BOTH, 0, TOP},
                                        {"vol", TN_VOLUME, BOTH, 0, CT_TIA_LOUDEST},
                                        {"shape", TN_SHAPE, BOTH, 0, CT_TIA_LOUDEST},
                                        {"arp", TN_ARP, BOTH, -CT_SCALE_NOTES, CT_SCALE_NOTES},
                                        {"bend", TN_BEND, BOTH, -TOP, TOP},
                                        {"fine", TN_FINE, BOTH, -TOP, TOP},
                                        {"slide", TN_SLIDE, BOTH, -TOP, TOP},
                                        {0}};

static void read_tuning(tn_reader *in, tn_timing *timing) {
    const char *text = tn_word(in);
    char *end = NULL;
    double hz = g_ascii_strtod(text, &end);
    if (*end || !(hz >= LOWEST_TUNING_HZ && hz <= HIGHEST_TUNING_HZ))
        tn_fail_expecting(in, "the frequency of A-4, from 220 to 880 Hz", text);
    else
        timing->own[TUNING] = (int)lround(hz * TN_TUNING_PARTS);
}

static int tuning_of(const tn_timing *timing) {
    return timing->own[TUNING] ? timing->own[TUNING] : TN_USUAL_TUNING;
}

// ramp = number [".." number ["/" stride]]
static int read_ramp(tn_reader *in, const char *text, const char *what, int high) {
    g_auto(GStrv) ends = g_strsplit(text, "..", 2);
    if (g_strv_length(ends) < 2)
        return tn_number(in, text, what, 0, high);
    g_auto(GStrv) last = g_strsplit(ends[1], "/", 2);
    int first = tn_number(in, ends[0], what, 0, high), end = tn_number(in, *last ? *last : "", what, 0, high);
    int stride = *last && last[1] ? tn_number(in, last[1], "a ramp's stride", 1, high) : 1;
    return first + FIELD * (end + FIELD * stride);
}

// The values share the row evenly, and the last one stays.
static int step_ramp(const tn_performer *p, int *ramp) {
    int first = *ramp % FIELD, last = *ramp / FIELD % FIELD, stride = *ramp / FIELD / FIELD;
    if (!stride)
        return first;
    int count = ABS(last - first) / stride + 1;
    int index = count <= p->row_ticks ? p->row_tick * count / p->row_ticks
                                      : p->row_tick * (count - 1) / MAX(p->row_ticks - 1, 1);
    int value = first + (last < first ? -stride : stride) * index;
    *ramp = p->row_tick + 1 == p->row_ticks ? value : *ramp;
    return value;
}

static int read_tone(tn_reader *in, const char *text) {
    const char *names[TN_PURE + 2] = {[TN_PURE] = "pure"};
    memcpy(names, CT_TIA_TONE_KEYS, CT_TIA_TONES * sizeof *names);
    return tn_choice(in, text, "a tone from 0 to 15, its name, or an envelope", names);
}

static bool read_value(tn_score *score, const tn_setting_name *name, int voices, const char *text,
                       int *value) {
    (void)voices;
    if (name->setting == TN_VOLUME || name->setting == TN_ONCE)
        *value = read_ramp(&score->in, text, name->name, name->high);
    else if (name->setting == TN_WAVE && tn_lookup(&score->envelopes, text) == TN_NONE && !tn_is_number(text))
        *value = read_tone(&score->in, text);
    else
        return false;
    return true;
}

static bool read_pitch(tn_reader *in, int voice, const char *word, int *pitch) {
    (void)voice;
    if (!tn_is_number(word))
        return false;
    *pitch = read_ramp(in, word, "a pitch", TOP);
    return true;
}

static void set_up(ct_song *song, const tn_timing *timing, const ct_song *model) {
    (void)timing;
    (void)model;
    song->region = song->region == CT_NTSC ? CT_NTSC : CT_PAL;
}

// Only notes are transposed: a number is a drum, or part of an effect.
static bool start_note(tn_performer *p, const tn_event *event) {
    int semitones = p->state->transposed[event->voice], note = event->value + semitones;
    if (event->act == TN_PITCH)
        tn_start_note(&p->state->voices[event->voice], TN_NONE, event->value);
    else if (note >= 0 && note < CT_SCALE_NOTES)
        tn_start_note(&p->state->voices[event->voice], note, 0);
    else
        tn_fail_off_chip(p, event->place, event->voice, "this note");
    return true;
}

static void fail_out_of_range(const tn_performer *p, int note, int tone) {
    ct_region region = p->stage->song->region;
    int lowest = CT_SCALE_NOTES, highest = -1;
    for (int other = 0; other < CT_SCALE_NOTES; other++) {
        if (tn_tia_in_range(region, tuning_of(p->stage->timing), other, tone)) {
            lowest = MIN(lowest, other);
            highest = other;
        }
    }
    g_autofree char *range =
        highest < 0 ? g_strdup("no notes")
                    : g_strconcat(ct_note_name(lowest).text, " to ", ct_note_name(highest).text, NULL);
    tn_fail_at(&p->stage->score->in, p->place,
               "%s is out of range: tone %d (%s) plays %s; move the note, give a pitch from 0 to %d, or use "
               "tone=pure",
               ct_note_name(note).text, tone, CT_TIA_TONE_KEYS[tone], range, TOP);
}

static ct_cell step_voice(const tn_performer *p, tn_voice *voice, int volume) {
    const GPtrArray *envelopes = p->stage->score->envelopes.items;
    int tone = tn_step_envelope(voice, TN_WAVE, envelopes), arp = tn_step_envelope(voice, TN_ARP, envelopes);
    int level = ct_apu_scale_volume(tn_step_envelope(voice, TN_SHAPE, envelopes), volume), intent = 0;
    tn_tia_note sound = {tone == TN_PURE ? CT_TIA_SQUARE : tone,
                         ct_apu_transpose_period(step_ramp(p, &voice->pitch), arp), 0};
    if (voice->note != TN_NONE && level) {
        int note = CLAMP(voice->note + arp, 0, CT_SCALE_NOTES - 1), tuning = tuning_of(p->stage->timing);
        if (!tn_tia_in_range(p->stage->song->region, tuning, note, tone))
            fail_out_of_range(p, note, tone);
        sound = tn_tia_nearest(p->stage->song->region, tuning, note, tone);
        intent = tn_tia_intent(note, tone == TN_PURE);
    }
    ct_cell cell = ct_tia_cell(sound.tone, tn_step_bend(voice, sound.pitch, TOP, envelopes), level);
    cell.length = intent;
    return cell;
}

static void tick(tn_performer *p, ct_cell *cells) {
    for (int number = 0; number < CT_TIA_CHANNELS; number++) {
        tn_voice *voice = &p->state->voices[number];
        tn_prompt *prompt = &p->prompts[number];
        if (prompt->has_once) {
            tn_start_note(voice, TN_NONE, prompt->once);
            prompt->starts = true;
        }
        int volume = step_ramp(p, &voice->settings[TN_VOLUME]);
        cells[number] = voice->on ? step_voice(p, voice, volume) : (ct_cell){0};
    }
}

// In a stretch, the rough tones are mostly drums.
static bool is_transposed(const ct_cell *cell, int voice) {
    (void)voice;
    return cell->flags && ct_tia_pattern_steps(cell->unit) > 1 &&
           ct_tia_pattern_steps(cell->unit) <= ct_tia_pattern_steps(CT_TIA_BASS);
}

static bool finish(const tn_stage *stage, ct_song *song) {
    for (int note = 0; note < CT_SCALE_NOTES; note++)
        if (stage->timing->periods[note])
            return ct_error(
                stage->score->in.diags,
                "%s \"%s\": \"period\" means nothing on the TIA, where a pitch depends on the tone; use "
                "\"tuning\", or write the pitch in the row",
                ct_song_kind(song), song->name);
    tn_tia_report_tuning(song, tuning_of(stage->timing), stage->timing->own[TUNING], stage->score->in.diags);
    return true;
}

const tn_chip tn_tia_chip = {
    .chip = &ct_tia_chip,
    .voices = CT_TIA_CHANNELS,
    .voice_names = {"ch0", "ch1"},
    .pitched_voices = BOTH,
    .top_pitches = {TOP, TOP},
    .settings = NAMES,
    .usual = {[TN_SHAPE] = CT_TIA_LOUDEST, [TN_WAVE] = TN_PURE, [TN_VOLUME] = CT_TIA_LOUDEST},
    .timing = "tuning",
    .read_timing = read_tuning,
    .read_value = read_value,
    .read_pitch = read_pitch,
    .unknown_pitch_hints = {"a pitch from 0 to 31, a note such as C#4",
                            "a pitch from 0 to 31, a note such as C#4"},
    .set_up = set_up,
    .transpose_period = ct_apu_transpose_period,
    .start_note = start_note,
    .tick = tick,
    .cut_stretch = tn_cut_frames,
    .play_stretch = tn_play_frames,
    .is_transposed = is_transposed,
    .finish = finish,
};
