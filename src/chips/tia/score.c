// The TIA in a .tune: what its voices and settings mean. It has no scale: a note gets the nearest pitch of
// whichever tone it is played in (tuning.c), and its timelines are written with the chip's own pitches.
#include "chips/tia/tia.h"
#include "formats/tune/write/chip_writer.h"

#include <math.h>

enum { BOTH = (1 << CT_TIA_CHANNELS) - 1, TOP = CT_TIA_PITCHES - 1 };
enum { LOWEST_TUNING_HZ = 220, HIGHEST_TUNING_HZ = 880 };

// A pitch or a volume may be a ramp, which lasts one row. Its first value, its last and its stride are packed
// into one number, as digits in this base. With a stride of 0, that is a plain number.
enum { FIELD = 32 };

// ---- Parsing ----

static void read_tuning(tune_lexer *in, int *tuning) {
    const char *text = tune_word(in);
    char *end = NULL;
    double hz = g_ascii_strtod(text, &end);
    if (*end || !(hz >= LOWEST_TUNING_HZ && hz <= HIGHEST_TUNING_HZ))
        tune_fail_expecting(in, "the frequency of A-4, from 220 to 880 Hz", text);
    else
        *tuning = (int)lround(hz * CT_TIA_TUNING_PARTS);
}

// ramp = number [".." number ["/" stride]]
static int read_ramp(tune_lexer *in, const char *text, const char *what, int high) {
    g_auto(GStrv) ends = g_strsplit(text, "..", 2);
    if (g_strv_length(ends) < 2)
        return tune_number(in, text, what, 0, high);
    g_auto(GStrv) last = g_strsplit(ends[1], "/", 2);
    int first = tune_number(in, ends[0], what, 0, high),
        end = tune_number(in, *last ? *last : "", what, 0, high);
    int stride = *last && last[1] ? tune_number(in, last[1], "a ramp's stride", 1, high) : 1;
    return first + FIELD * (end + FIELD * stride);
}

static int read_ramp_setting(tune_score *score, const tune_setting *setting, const char *text) {
    return read_ramp(&score->in, text, setting->name, setting->high);
}

static int read_tone(tune_score *score, const tune_setting *setting, const char *text) {
    const char *names[CT_TIA_PURE + 2] = {[CT_TIA_PURE] = "pure"};
    memcpy(names, setting->words, CT_TIA_TONES * sizeof *names);
    return tune_choice(&score->in, text, "a tone from 0 to 15, its name, or an envelope", names);
}

static int read_pitch(tune_lexer *in, int channel, const char *word) {
    (void)channel;
    return tune_is_number(word) ? read_ramp(in, word, "a pitch", TOP) : TUNE_NONE;
}

static const tune_setting SETTINGS[] = {
    {"tone", TUNE_WAVE, BOTH, 0, CT_TIA_TONES - 1, .words = CT_TIA_TONE_KEYS, .read = read_tone},
    {"pitch", TUNE_ONCE, BOTH, 0, TOP, .read = read_ramp_setting},
    {"vol", TUNE_VOLUME, BOTH, 0, CT_TIA_LOUDEST, .read = read_ramp_setting},
    {"shape", TUNE_SHAPE, BOTH, .high = CT_TIA_LOUDEST},
    TUNE_PITCH_SETTINGS(BOTH, TOP),
    {0}};

static const char SOUNDS[] = "a pitch from 0 to 31, a note such as C#4";
static const tune_channel CHANNELS[CT_TIA_CHANNELS] = {{"ch0", TOP, .keeps_numbers = true, .sounds = SOUNDS},
                                                       {"ch1", TOP, .keeps_numbers = true, .sounds = SOUNDS}};

// ---- Playing ----

// The console has no Dendy.
static void set_up(const tune_player *p, const ct_song *model) {
    (void)model;
    p->song->region = p->song->region == CT_NTSC ? CT_NTSC : CT_PAL;
}

static int tuning_of(const tune_player *p) {
    return *tune_statement_values(p) ? *tune_statement_values(p) : CT_TIA_USUAL_TUNING;
}

// A ramp's values share the row evenly; if there are more than ticks, some are skipped. The last one stays.
static int step_ramp(const tune_player *p, int *ramp) {
    int first = *ramp % FIELD, last = *ramp / FIELD % FIELD, stride = *ramp / FIELD / FIELD;
    if (!stride)
        return first;
    int count = ABS(last - first) / stride + 1;
    int index = count <= p->row_ticks ? p->row_tick * count / p->row_ticks
                                      : p->row_tick * (count - 1) / MAX(p->row_ticks - 1, 1);
    int value = first + (last < first ? -stride : stride) * index;
    if (p->row_tick + 1 == p->row_ticks)
        *ramp = value;
    return value;
}

static void fail_out_of_range(const tune_player *p, int note, int tone) {
    ct_region region = p->song->region;
    int lowest = CT_SCALE_NOTES, highest = -1;
    for (int other = 0; other < CT_SCALE_NOTES; other++) {
        if (ct_tia_in_range(region, tuning_of(p), other, tone)) {
            lowest = MIN(lowest, other);
            highest = other;
        }
    }
    g_autofree char *range =
        highest < 0 ? g_strdup("no notes")
                    : g_strconcat(ct_note_name(lowest).text, " to ", ct_note_name(highest).text, NULL);
    tune_fail_at(
        &p->score->in, p->place,
        "%s is out of range: tone %d (%s) plays %s; move the note, give a pitch from 0 to %d, or use "
        "tone=pure",
        ct_note_name(note).text, tone, CT_TIA_TONE_KEYS[tone], range, TOP);
}

static ct_cell step_voice(const tune_player *p, int channel, int volume) {
    tune_voice *voice = &p->voices[channel];
    int tone = tune_step_envelope(p, channel, TUNE_WAVE), arp = tune_step_envelope(p, channel, TUNE_ARP);
    int level = tune_scale_level((ct_voice){&ct_tia_chip, channel},
                                 tune_step_envelope(p, channel, TUNE_SHAPE), volume);
    int pitch = tune_transpose_pitch(p->rules, step_ramp(p, &voice->pitch), arp), intent = 0;
    ct_tia_tuned_note sound = {tone == CT_TIA_PURE ? CT_TIA_SQUARE : tone, pitch, 0};
    if (voice->note != TUNE_NONE && level) {
        int note = CLAMP(voice->note + arp, 0, CT_SCALE_NOTES - 1), tuning = tuning_of(p);
        if (!ct_tia_in_range(p->song->region, tuning, note, tone))
            fail_out_of_range(p, note, tone);
        sound = ct_tia_nearest(p->song->region, tuning, note, tone);
        intent = ct_tia_intent(note, tone == CT_TIA_PURE);
    }
    ct_cell cell = ct_tia_cell(sound.tone, tune_step_bend(p, channel, sound.pitch, TOP), level);
    cell.length = intent;
    return cell;
}

// pitch= starts a note, as a number in the cell does.
static void tick(tune_player *p, ct_cell *cells) {
    for (int channel = 0; channel < CT_TIA_CHANNELS; channel++) {
        tune_voice *voice = &p->voices[channel];
        if (voice->told.has_once) {
            tune_start_note(voice, TUNE_NONE, voice->told.once);
            voice->told.starts = true;
        }
        int volume = step_ramp(p, &voice->settings[TUNE_VOLUME]);
        if (voice->on)
            cells[channel] = step_voice(p, channel, volume);
    }
}

// In a stretch, the rough tones are mostly drums.
static bool is_transposed(const ct_cell *cell, int voice) {
    (void)voice;
    return cell->flags && ct_tia_pattern_steps(cell->unit) > 1 &&
           ct_tia_pattern_steps(cell->unit) <= ct_tia_pattern_steps(CT_TIA_BASS);
}

static bool finish(const tune_player *p) {
    ct_song *song = p->song;
    for (int note = 0; note < CT_SCALE_NOTES; note++)
        if (p->timing->periods[note])
            return ct_error(
                p->score->in.diags,
                "%s \"%s\": \"period\" means nothing on the TIA, where a pitch depends on the tone; use "
                "\"tuning\", or write the pitch in the row",
                ct_song_kind(song), song->name);
    ct_tia_report_tuning(song, tuning_of(p), *tune_statement_values(p) != 0, p->score->in.diags);
    return true;
}

const tune_chip_reader ct_tia_score_reader = {
    .consoles = {"a2600"},
    .channels = CHANNELS,
    .settings = SETTINGS,
    .defaults = {[TUNE_WAVE] = CT_TIA_PURE},
    .pitch_offset = 1,
    .statement = "tuning",
    .read_statement = read_tuning,
    .read_pitch = read_pitch,
    .set_up = set_up,
    .tick = tick,
    .finish = finish,
    .is_transposed = is_transposed,
};

const tune_chip_writer ct_tia_score_writer = {.instrument_names = {"sound", "sound"}};
