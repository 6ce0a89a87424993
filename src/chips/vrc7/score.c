// The VRC7 in a .tune. A note presses the key unless it is tied, `rest` lets the key go, and a cut silences
// the voice at once. Bends are added to the note's number, within its block.
#include "chips/vrc7/vrc7.h"
#include "chips/waves.h"
#include "formats/tune/write/chip_writer.h"

#include <math.h>

enum { ALL = (1 << CT_VRC7_VOICES) - 1, TOP = CT_VRC7_MAX_PITCH, USUAL_PATCH = 3 };
enum { SUSTAIN = TUNE_OWN, BLOCK };
// In a voice's `own`: how much of the note's tail is spent, and what `key=` has said.
enum { SPENT_TAIL, KEY };
enum { KEY_DOWN, KEY_UP, KEY_SUSTAINED };
static const char *const KEY_WORDS[] = {"down", "up", "sustain", NULL};

// ---- Parsing ----

// A patch that gives no fields is a plain sine, which lasts while its key is down.
// clang-format off
#define OPERATOR_FIELDS                                                                                      \
    {"mul", 0, 0, 4, 1}, {"ar", 4, 4, 4, 15}, {"dr", 4, 0, 4, 0}, {"sl", 6, 4, 4, 0}, {"rr", 6, 0, 4, 7},    \
    {"hold", 0, 5, 1, 1}, {"ksl", 2, 6, 2, 0}, {"ksr", 0, 4, 1, 0}, {"vib", 0, 6, 1, 0}, {"am", 0, 7, 1, 0}
// clang-format on
static const tune_field WHOLE_FIELDS[] = {{"fb", 3, 0, 3, 0}, {0}};
static const tune_field MODULATOR_FIELDS[] = {
    {"tl", 2, 0, 6, 63}, OPERATOR_FIELDS, {"half", 3, 3, 1, 0}, {0}};
static const tune_field CARRIER_FIELDS[] = {OPERATOR_FIELDS, {"half", 2, 4, 1, 0}, {0}};
static const tune_field_group GROUPS[] = {
    {NULL, WHOLE_FIELDS, 0}, {"op1", MODULATOR_FIELDS, 0}, {"op2", CARRIER_FIELDS, 1}, {0}};

// A built-in patch is kept as one byte, its number.
static int read_patch(tune_score *score, const tune_setting *setting, const char *text) {
    if (tune_lookup(&score->named_patches, text) != TUNE_NONE)
        return tune_read_patch_setting(score, setting, text);
    uint8_t number = tune_is_number(text)
                         ? tune_number(&score->in, text, "a built-in patch", 1, CT_VRC7_BUILT_IN)
                         : ct_choose_name(score, &score->named_patches, text, CT_VRC7_PATCH_KEYS) + 1;
    return tune_keep_patch(score, g_bytes_new(&number, 1));
}

// A pitch that is given as a number is a frequency: the chip's number, times 2 to the power of its block.
static int read_pitch(tune_lexer *in, int channel, const char *word) {
    (void)channel;
    if (!tune_is_number(word))
        return TUNE_NONE;
    return ct_vrc7_fit_pitch(0, tune_number(in, word, "a pitch", 1, ct_vrc7_phase_step(TOP)));
}

static const tune_setting SETTINGS[] = {
    TUNE_LEVEL_SETTINGS(ALL, CT_VRC7_LOUDEST),
    TUNE_PITCH_SETTINGS(ALL, TOP),
    {"patch", TUNE_PATCH, ALL, CT_VRC7_PATCH_BYTES, CT_VRC7_PATCH_BYTES, .read = read_patch,
     .groups = GROUPS},
    {"sustain", SUSTAIN, ALL, .words = TUNE_SWITCH, .what = "on or off"},
    {"block", BLOCK, ALL, .high = CT_VRC7_TOP_BLOCK},
    {"key", TUNE_ONCE, ALL, .words = KEY_WORDS, .what = "a state of the key"},
    {0}};

static const tune_channel CHANNELS[CT_VRC7_VOICES] = {
    {"vrc7-1", .top_pitch = TOP}, {"vrc7-2", .top_pitch = TOP}, {"vrc7-3", .top_pitch = TOP},
    {"vrc7-4", .top_pitch = TOP}, {"vrc7-5", .top_pitch = TOP}, {"vrc7-6", .top_pitch = TOP}};

// ---- Playing ----

// Levels are steps of 3 dB.
static int scale_level(int value, int volume) {
    return MAX(value + volume - CT_VRC7_LOUDEST, 0);
}

// Whole octaves move the block, and keep the number.
static int transpose_pitch(int pitch, int semitones) {
    int old_block = pitch >> CT_VRC7_NUMBER_BITS,
        block = CLAMP(old_block + semitones / 12, 0, CT_VRC7_TOP_BLOCK);
    double number = (pitch & CT_VRC7_MAX_NUMBER) * exp2(semitones / 12.0 + old_block - block);
    return ct_vrc7_fit_pitch(block, MAX((int)lround(number), 1));
}

// A bend past the top number goes on in the next block.
static int step_pitch(const tune_player *p, int channel) {
    const tune_voice *voice = &p->voices[channel];
    int arp = tune_step_envelope(p, channel, TUNE_ARP),
        note = CLAMP(voice->note + arp, 0, CT_SCALE_NOTES - 1);
    int pitch = voice->note == TUNE_NONE ? transpose_pitch(voice->pitch, arp) : p->chip->scale[note];
    int block = MIN(pitch >> CT_VRC7_NUMBER_BITS, CT_VRC7_TOP_BLOCK),
        number = pitch - (block << CT_VRC7_NUMBER_BITS);
    if (voice->note != TUNE_NONE && voice->settings[BLOCK] != TUNE_NONE) {
        block = voice->settings[BLOCK];
        number = ct_vrc7_note_number(note, block);
    }
    number = tune_step_bend(p, channel, number, ct_vrc7_phase_step(TOP));
    pitch = ct_vrc7_fit_pitch(block, MAX(number, 1));
    return MIN(pitch, TOP);
}

// Returns a cell's key flags, in its unit and flags.
static ct_cell step_key(tune_voice *voice) {
    const tune_commands *told = &voice->told;
    bool is_pressed = told->restarts || (told->starts && !told->ties) ||
                      (told->has_once && told->once == KEY_DOWN && (voice->own[KEY] || voice->resting));
    if (is_pressed)
        voice->own[SPENT_TAIL] = voice->own[KEY] = voice->resting = 0;
    if (told->has_once)
        voice->own[KEY] = told->once;
    int key = voice->own[KEY];
    if (key == KEY_DOWN && voice->resting)
        key = voice->settings[SUSTAIN] ? KEY_SUSTAINED : KEY_UP;
    static const uint8_t UNITS[] = {[KEY_DOWN] = CT_VRC7_KEY, [KEY_SUSTAINED] = CT_VRC7_SUSTAIN};
    return (ct_cell){.unit = UNITS[key], .flags = is_pressed ? CT_SOUNDS | CT_RESTART : CT_SOUNDS};
}

static ct_cell tick_voice(tune_player *p, int channel) {
    tune_voice *voice = &p->voices[channel];
    ct_cell cell = step_key(voice);
    if (voice->own[SPENT_TAIL] >= ct_vrc7_tail(p->song)) {
        tune_forget(voice, 1U << TUNE_HELD_NOTE);
        return (ct_cell){0};
    }
    size_t size = 0;
    const uint8_t *patch =
        g_bytes_get_data(p->soundtrack->patches->pdata[voice->settings[TUNE_PATCH]], &size);
    if (size == CT_VRC7_PATCH_BYTES)
        cell.patch = voice->settings[TUNE_PATCH];
    else
        cell.unit |= size ? *patch : USUAL_PATCH;
    if (voice->resting)
        voice->own[SPENT_TAIL] += ct_vrc7_tail_step(cell.unit, patch);
    cell.pitch = step_pitch(p, channel);
    cell.level = tune_step_level(p, channel);
    return cell;
}

// A released note takes on another voice's custom patch as it rings out, but two that are held must agree.
static void tick(tune_player *p, ct_cell *cells) {
    for (int channel = 0, owner = TUNE_NONE; channel < CT_VRC7_VOICES; channel++) {
        if (p->voices[channel].on)
            cells[channel] = tick_voice(p, channel);
        if (!cells[channel].patch || !(cells[channel].unit & CT_VRC7_KEY) || p->voices[channel].is_muted)
            continue;
        if (owner != TUNE_NONE && cells[owner].patch != cells[channel].patch)
            tune_fail_at(&p->score->in, p->place,
                         "%s and %s play two different patches of the score's own, and the VRC7 has room for "
                         "one; end one note first, or give it a built-in patch",
                         CHANNELS[owner].name, CHANNELS[channel].name);
        owner = channel;
    }
}

static bool rings_out(const tune_voice *voice, int channel) {
    (void)voice, (void)channel;
    return true;
}

const tune_chip_reader ct_vrc7_score_reader = {
    .consoles = {"nes"},
    .channels = CHANNELS,
    .settings = SETTINGS,
    .defaults = {[BLOCK] = TUNE_NONE},
    .pitch_is_frequency = true,
    .transpose_pitch = transpose_pitch,
    .set_scale = ct_vrc7_tune_equally,
    .scale_level = scale_level,
    .read_pitch = read_pitch,
    .tick = tick,
    .rings_out = rings_out,
    .finish = ct_take_played_scale,
    .lowest_pitch = 1,
    .near_pitches = 8,
};

// ---- Writing ----

static int block_of(const ct_cell *cell) {
    return cell->pitch >> CT_VRC7_NUMBER_BITS;
}

static int key_of(const ct_cell *cell) {
    if (cell->unit & CT_VRC7_KEY)
        return KEY_DOWN;
    return cell->unit & CT_VRC7_SUSTAIN ? KEY_SUSTAINED : KEY_UP;
}

// No level is silent, so no note takes in a silence.
static bool goes_on(const tune_column *c, int first, int frame) {
    const ct_cell *cell = tune_cell(c, frame), *before = tune_cell(c, frame - 1);
    if (first < 0)
        return !cell->flags;
    return cell->flags == CT_SOUNDS && block_of(cell) == block_of(before) &&
           !((cell->unit ^ before->unit) & CT_VRC7_BUILT_IN) && !(cell->unit & ~before->unit & CT_VRC7_KEY);
}

// A note stays in one block, so its scale is that block's.
static void fit_scale(tune_column *c, int first, int heard) {
    (void)heard;
    int block = block_of(tune_cell(c, first));
    for (int note = 0; note < CT_SCALE_NOTES; note++)
        c->scale[note] = (block << CT_VRC7_NUMBER_BITS) + ct_vrc7_note_number(note, block);
}

// `trills` says that the note needs its block spelled out, as it passes notes that usually lie in another.
static void choose_note(const tune_column *c, tune_note *note, int first, int heard) {
    enum { LOWEST_USUAL_NUMBER = 168, HIGHEST_USUAL_NUMBER = 334 };
    double semitones = 12 * log2((double)ct_vrc7_phase_step(note->first.pitch) / ct_vrc7_note_number(0, 0));
    int nearest = CLAMP((int)lround(semitones), 0, CT_VRC7_TOP_NOTE);
    if (ABS(note->first.note - nearest) > 1 || note->first.note / 12 != nearest / 12)
        note->first.note = nearest;
    tune_spell_note(c, note, first, heard);
    note->trills = ct_vrc7_usual_block(note->note) != block_of(&note->first);
    for (int frame = first; frame < heard; frame++) {
        int number = tune_cell(c, frame)->pitch & CT_VRC7_MAX_NUMBER;
        note->trills |= number < LOWEST_USUAL_NUMBER || number > HIGHEST_USUAL_NUMBER;
    }
    note->ties = !(note->first.flags & CT_RESTART);
}

static void read_cell(const tune_column *c, const tune_note *note, const ct_cell *cell, int *values) {
    (void)c, (void)note, (void)cell;
    values[TUNE_WAVE] = 0;
}

static void describe_instrument(GString *out, const tune_note *note, int channel) {
    (void)channel;
    if (note->first.unit & CT_VRC7_BUILT_IN)
        g_string_append_printf(out, " patch=%s",
                               CT_VRC7_PATCH_KEYS[(note->first.unit & CT_VRC7_BUILT_IN) - 1]);
    if (note->trills)
        g_string_append_printf(out, " block=%d", block_of(&note->first));
}

// NOLINTNEXTLINE(readability-non-const-parameter): the interface has `told` for other chips to change
static void write_cell(GString *out, const tune_column *c, int frame, int *told) {
    (void)told;
    const ct_cell *cell = tune_cell(c, frame);
    if (cell->flags && key_of(cell) != (tune_note_at(c, frame) ? KEY_DOWN : key_of(tune_cell(c, frame - 1))))
        g_string_append_printf(out, " key=%s", KEY_WORDS[key_of(cell)]);
}

const tune_chip_writer ct_vrc7_score_writer = {
    .instrument_names = {"fm", "fm", "fm", "fm", "fm", "fm"},
    .goes_on = goes_on,
    .fit_scale = fit_scale,
    .choose_note = choose_note,
    .read_cell = read_cell,
    .describe_instrument = describe_instrument,
    .write_cell = write_cell,
};
