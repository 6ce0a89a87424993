// The YM2612 in a .tune. A note presses the keys unless it is tied, `rest` lets them go, and a cut silences
// the channel at once. Bends are added to the note's number, within its block.
#include "chips/waves.h"
#include "chips/ym2612/files.h"
#include "chips/ym2612/ym2612.h"
#include "formats/tune/write/chip_writer.h"

#include <math.h>

enum { FM = (1 << CT_YM_FM_CHANNELS) - 1, FM3 = 1 << CT_FM3, DAC = 1 << CT_YM_DAC, TOP = CT_YM_MAX_PITCH };
// The chip's own slots: an FM channel's, and then the DAC's.
enum { KEYS = TUNE_OWN, MODE, OP1, OP2, OP3, RATE, LOOP, STEREO = TUNE_OWN_KEPT };
// An operator's setting is a pitch, or from here up a note.
enum { FIRST_NOTE = TOP + 1 };
enum { WHOLE_SAMPLE = -1, LFO_SPEEDS = 8 };

// In the order of a unit's bits. The last mode sounds like the second.
static const char *const SIDES[] = {"both", "left", "right", "none", NULL};
static const char *const MODES[] = {"normal", "special", "special-3", NULL};
enum { SIDES_SHIFT = 6 };

// ---- Parsing ----

// A patch that gives no fields is a plain sine, which lasts while its keys are down.
// clang-format off
#define OPERATOR_FIELDS(attenuation)                                                                         \
    {"mul", CT_YM_MULTIPLE, 0, 4, 1}, {"dt", CT_YM_MULTIPLE, 4, 3, 0},                                       \
    {"tl", CT_YM_ATTENUATION, 0, 7, attenuation}, {"ar", CT_YM_ATTACK, 0, 5, 31},                            \
    {"dr", CT_YM_DECAY, 0, 5, 0}, {"sl", CT_YM_RELEASE, 4, 4, 0}, {"sr", CT_YM_SUSTAIN, 0, 5, 0},            \
    {"rr", CT_YM_RELEASE, 0, 4, 15}, {"ksr", CT_YM_ATTACK, 6, 2, 0}, {"am", CT_YM_DECAY, 7, 1, 0},           \
    {"ssg", CT_YM_SSG, 0, 4, 0}
// clang-format on
static const tune_field WHOLE_FIELDS[] = {
    {"alg", 0, 0, 3, 0}, {"fb", 0, 3, 3, 0}, {"ams", 1, 4, 2, 0}, {"fms", 1, 0, 3, 0}, {0}};
static const tune_field SILENT_FIELDS[] = {OPERATOR_FIELDS(CT_YM_LOUDEST), {0}};
static const tune_field LOUD_FIELDS[] = {OPERATOR_FIELDS(0), {0}};
static const tune_field_group GROUPS[] = {
    {NULL, WHOLE_FIELDS, offsetof(ct_ym_patch, algorithm)}, {"op1", SILENT_FIELDS, 0},
    {"op2", SILENT_FIELDS, CT_YM_OPERATOR_BYTES},           {"op3", SILENT_FIELDS, 2 * CT_YM_OPERATOR_BYTES},
    {"op4", LOUD_FIELDS, 3 * CT_YM_OPERATOR_BYTES},         {0}};

// Keeps the patch without the bits that the chip ignores.
static int read_patch(tune_score *score, const tune_setting *setting, const char *text) {
    (void)setting;
    int number = tune_lookup(&score->named_patches, text);
    ct_ym_patch patch;
    if (number == TUNE_NONE) {
        number = ct_choose_name(score, &score->named_patches, text, CT_YM_PATCH_KEYS);
        patch = CT_YM_PATCHES[MAX(number, 0)];
    } else {
        memcpy(&patch, g_bytes_get_data(score->named_patches.items->pdata[number], NULL), sizeof patch);
    }
    ct_ym_clear_unused_bits(&patch);
    return tune_keep_patch(score, g_bytes_new(&patch, sizeof patch));
}

// operators = "none" | a digit from 1 to 4 for each
static int read_operators(tune_score *score, const tune_setting *setting, const char *text) {
    (void)setting;
    if (tune_is(text, "none"))
        return 0;
    if (!*text || text[strspn(text, "1234")]) {
        tune_fail_expecting(&score->in, "operators such as 124, or none", text);
        return 0;
    }
    int operators = 0;
    for (; *text; text++)
        operators |= 1 << (*text - '1');
    return operators;
}

static int read_operator_pitch(tune_score *score, const tune_setting *setting, const char *text) {
    (void)setting;
    int note = tune_note_number(text);
    if (note != TUNE_NONE && note < CT_SCALE_NOTES)
        return FIRST_NOTE + note;
    return tune_number(&score->in, text, "a note up to B-7, or a pitch", 0, TOP);
}

static int read_loop(tune_score *score, const tune_setting *setting, const char *text) {
    if (tune_is(text, "on"))
        return WHOLE_SAMPLE;
    return tune_number(&score->in, text, "on, off or the bytes that repeat", 0, setting->high);
}

static const tune_setting SETTINGS[] = {
    {"patch", TUNE_PATCH, FM, sizeof(ct_ym_patch), sizeof(ct_ym_patch), .read = read_patch, .groups = GROUPS},
    TUNE_LEVEL_SETTINGS(FM, CT_YM_LOUDEST),
    TUNE_PITCH_SETTINGS(FM, TOP),
    {"stereo", STEREO, FM | DAC, .words = SIDES, .what = "a side"},
    {"keys", KEYS, FM, .read = read_operators},
    {"press", TUNE_ONCE, FM, .read = read_operators},
    {"mode", MODE, FM3, .words = MODES, .what = "a mode"},
    {"op1", OP1, FM3, .read = read_operator_pitch},
    {"op2", OP2, FM3, .read = read_operator_pitch},
    {"op3", OP3, FM3, .read = read_operator_pitch},
    {"rate", RATE, DAC, CT_YM_MIN_DRUM_HZ, .high = CT_YM_MAX_DRUM_HZ},
    {"loop", LOOP, DAC, .high = CT_YM_MAX_DRUM_BYTES, .read = read_loop},
    {"switch", TUNE_ONCE, DAC, .words = TUNE_SWITCH, .what = "on or off"},
    {0}};

static const tune_channel CHANNELS[CT_YM_CHANNELS] = {{"fm1", .top_pitch = TOP},    {"fm2", .top_pitch = TOP},
                                                      {"fm3", .top_pitch = TOP},    {"fm4", .top_pitch = TOP},
                                                      {"fm5", .top_pitch = TOP},    {"fm6", .top_pitch = TOP},
                                                      {"dac", .is_unpitched = true}};

static void check_sample(tune_lexer *in, tune_place place, GByteArray *bytes) {
    if (!bytes->len || bytes->len > CT_YM_MAX_DRUM_BYTES)
        tune_fail_at(in, place,
                     "a drum has from 1 byte to %d MB, and this has %u bytes; give it another sound",
                     CT_YM_MAX_DRUM_BYTES >> 20, bytes->len);
}

// ---- Playing ----

// Levels are steps of 0.75 dB.
static int scale_level(int value, int volume) {
    return MAX(value + volume - CT_YM_LOUDEST, 0);
}

static int block_of(int pitch) {
    return pitch >> CT_YM_FNUM_BITS;
}

// Whole octaves move the block, and keep the number.
static int transpose_pitch(int pitch, int semitones) {
    int octaves = CLAMP(semitones / 12, -block_of(pitch), block_of(TOP) - block_of(pitch));
    return ct_ym_scale_pitch(pitch + octaves * (1 << CT_YM_FNUM_BITS), exp2(semitones / 12.0 - octaves));
}

static int pitch_of_note(const tune_player *p, int note) {
    return MIN(p->chip->scale[CLAMP(note, 0, CT_SCALE_NOTES - 1)], TOP);
}

// A bend past the top number goes on in the next block.
static int step_pitch(const tune_player *p, int channel) {
    const tune_voice *voice = &p->voices[channel];
    int arp = tune_step_envelope(p, channel, TUNE_ARP);
    int pitch =
        voice->note == TUNE_NONE ? transpose_pitch(voice->pitch, arp) : pitch_of_note(p, voice->note + arp);
    int number = tune_step_bend(p, channel, pitch & CT_YM_MAX_FNUM, TOP);
    return ct_ym_scale_pitch((pitch & ~CT_YM_MAX_FNUM) | 1, number);
}

static ct_cell tick_channel(const tune_player *p, int channel) {
    tune_voice *voice = &p->voices[channel];
    const tune_commands *told = &voice->told;
    if (told->restarts)
        voice->resting = false;
    if (!voice->settings[TUNE_PATCH])
        voice->settings[TUNE_PATCH] =
            ct_soundtrack_add_patch(p->soundtrack, (const uint8_t *)CT_YM_PATCHES, sizeof *CT_YM_PATCHES);
    int keys = voice->resting ? 0 : voice->settings[KEYS];
    ct_cell cell = {.pitch = step_pitch(p, channel), .patch = voice->settings[TUNE_PATCH]};
    cell.level = tune_step_level(p, channel);
    cell.unit = keys | voice->settings[STEREO] << SIDES_SHIFT;
    if (told->has_once)
        cell.length = told->once;
    else if (told->restarts || (told->starts && !told->ties))
        cell.length = keys;
    cell.flags = cell.length ? CT_SOUNDS | CT_RESTART : CT_SOUNDS;
    return cell;
}

// Any operator with a pitch of its own turns the special mode on. The others follow the channel.
static void tick_operators(const tune_player *p, ct_cell *cells) {
    static const int MODE_BITS[] = {0, 1, 3};
    const tune_voice *voice = &p->voices[CT_FM3];
    int mode = MODE_BITS[voice->settings[MODE]];
    for (int slot = OP1; slot <= OP3; slot++)
        mode |= voice->settings[slot] != TUNE_NONE;
    cells[CT_FM3].unit |= mode << CT_YM_MODE_SHIFT;
    for (int slot = OP1; mode && slot <= OP3; slot++) {
        int value = voice->settings[slot], pitch = cells[CT_FM3].pitch;
        if (value >= FIRST_NOTE)
            pitch = pitch_of_note(p, value - FIRST_NOTE + voice->semitones);
        else if (value != TUNE_NONE)
            pitch = transpose_pitch(value, voice->semitones);
        cells[CT_YM_OP1 + slot - OP1] =
            (ct_cell){pitch, .flags = CT_SOUNDS, .note = ct_ym_nearest_note(pitch)};
    }
}

static int add_drum(const tune_player *p, const tune_voice *voice) {
    int size = (int)g_bytes_get_size(p->soundtrack->samples->pdata[voice->told.sample]),
        loop = voice->settings[LOOP];
    ct_ym_drum drum = {voice->settings[RATE], loop == WHOLE_SAMPLE ? size : loop};
    if (loop > size)
        tune_fail_at(&p->score->in, p->place,
                     "the loop has %d bytes, and the sample only %d; shorten the loop", loop, size);
    g_autoptr(GBytes) bytes = g_bytes_new(&drum, sizeof drum);
    return tune_add_patch(p, bytes);
}

// A sample switches the DAC on, and a note on FM 6 switches it off.
static ct_cell tick_dac(const tune_player *p, const ct_cell *fm6) {
    tune_voice *voice = &p->voices[CT_YM_DAC];
    const tune_commands *told = &voice->told;
    bool is_on = told->starts || (voice->last.flags && !(fm6->flags & CT_RESTART));
    if (told->has_once)
        is_on = told->once;
    voice->last.flags = is_on ? CT_SOUNDS : 0;
    if (!is_on)
        return (ct_cell){0};
    ct_cell cell = {.unit = voice->settings[STEREO] << SIDES_SHIFT, .flags = CT_SOUNDS};
    if (told->starts)
        return (ct_cell){told->sample, .unit = cell.unit, .flags = CT_SOUNDS | CT_RESTART,
                         .mark = CT_MARK_NOTE, .patch = add_drum(p, voice)};
    if (told->cuts)
        cell.flags |= CT_STOP;
    return cell;
}

static void tick(tune_player *p, ct_cell *cells) {
    for (int channel = 0; channel < CT_YM_FM_CHANNELS; channel++)
        if (p->voices[channel].on)
            cells[channel] = tick_channel(p, channel);
    if (p->voices[CT_FM3].on)
        tick_operators(p, cells);
    cells[CT_YM_DAC] = tick_dac(p, &cells[CT_FM6]);
    cells[CT_YM_LFO].level = p->state.row_value ? CT_YM_LFO_ON + p->state.row_value - 1 : 0;
}

static bool rings_out(const tune_voice *voice, int channel) {
    (void)voice, (void)channel;
    return true;
}

// A key that comes on restarts its operator, also where a stretch or a layer begins within a note.
static void end_section(tune_player *p) {
    const ct_timeline *timeline = &p->section->timeline;
    for (int channel = 0; channel < CT_YM_FM_CHANNELS; channel++) {
        int *held = &p->voices[channel].kept;
        for (int frame = 0; frame < ct_timeline_frames(timeline); frame++) {
            ct_cell *cell = ct_timeline_cell(timeline, frame, channel);
            cell->length |= cell->unit & CT_YM_KEYS & ~*held;
            if (cell->length)
                cell->flags |= CT_RESTART;
            *held = cell->unit & CT_YM_KEYS;
        }
    }
}

static bool finish(const tune_player *p) {
    ct_ym_settle_tails(p->soundtrack, p->song);
    return true;
}

static bool set_loop(tune_player *p, const tune_source *source) {
    return tune_loop_frames(p, source) && finish(p);
}

static bool is_transposed(const ct_cell *cell, int voice) {
    (void)cell;
    return voice < CT_YM_FM_CHANNELS;
}

static void transpose_operators(const tune_player *p, ct_cell *cells) {
    for (int voice = CT_YM_OP1; voice <= CT_YM_OP3; voice++)
        if (cells[voice].flags)
            cells[voice].pitch = transpose_pitch(cells[voice].pitch, p->voices[CT_FM3].semitones);
}

const tune_chip_reader ct_ym_score_reader = {
    .consoles = {"md"},
    .comes_first = true,
    .channels = CHANNELS,
    .settings = SETTINGS,
    .defaults = {[KEYS] = CT_YM_KEYS,
                 [OP1] = TUNE_NONE,
                 [OP2] = TUNE_NONE,
                 [OP3] = TUNE_NONE,
                 [RATE] = CT_YM_USUAL_DRUM_HZ},
    .pitch_is_frequency = true,
    .transpose_pitch = transpose_pitch,
    .set_scale = ct_ym_tune_equally,
    .scale_level = scale_level,
    .row_setting = {"lfo", .low = 1, .high = LFO_SPEEDS},
    .check_sample = check_sample,
    .read_sample_file = ct_ym_read_drum_file,
    .read_patch_file = ct_ym_read_patch_file,
    .tick = tick,
    .rings_out = rings_out,
    .end_section = end_section,
    .finish = finish,
    .is_transposed = is_transposed,
    .transpose_shared = transpose_operators,
    .set_loop = set_loop,
};

// ---- Writing ----

// What is noted of a song: a bit for each channel that is ever not on both sides, and for each voice in use.
enum { HAS_SIDES, IS_USED };
// In `told`: the sides, plus 1; whether settings that an instrument resets have been given; the DAC's rate.
enum {
    TOLD_SIDES = 0x07,
    TOLD_KEYS = 0x08,
    TOLD_OPERATORS = 0x10,
    TOLD_MODE = 0x20,
    TOLD_LOOP = 0x40,
    TOLD_RATE_SHIFT = 8
};

static void study(const tune_track *track, int *facts) {
    facts[IS_USED] = ct_voices_used(track->song, CT_YM_VOICES);
    for (int frame = 0; frame < track->frames; frame++) {
        const ct_cell *cells = ct_timeline_cell(&track->song->timeline, frame, 0);
        if (cells[CT_YM_LFO].level)
            facts[IS_USED] |= 1 << CT_YM_LFO;
        for (int channel = 0; channel < CT_YM_CHANNELS; channel++)
            if (cells[channel].unit & CT_YM_SIDES)
                facts[HAS_SIDES] |= 1 << channel;
    }
}

// No level is silent, so no note takes in a silence.
static bool goes_on(const tune_column *c, int first, int frame) {
    const ct_cell *cell = tune_cell(c, frame);
    if (first < 0)
        return !cell->flags;
    return cell->flags && !(cell->flags & CT_RESTART) &&
           block_of(cell->pitch) == block_of(tune_cell(c, first)->pitch);
}

// A pitch that is not in its note's usual block is spelled as a number.
static void choose_note(const tune_column *c, tune_note *note, int first, int heard) {
    (void)first, (void)heard;
    note->ties = !(note->first.flags & CT_RESTART);
    note->note = ct_ym_nearest_note(note->first.pitch);
    note->is_in_scale = block_of(c->scale[note->note]) == block_of(note->first.pitch);
    if (note->is_in_scale)
        g_strlcpy(note->sound, ct_note_name(note->note).text, sizeof note->sound);
    else
        tune_spell_number(note, note->first.pitch);
}

static void read_cell(const tune_column *c, const tune_note *note, const ct_cell *cell, int *values) {
    values[TUNE_WAVE] = 0;
    if (note->is_in_scale && block_of(c->scale[note->note + values[TUNE_ARP]]) != block_of(cell->pitch)) {
        values[TUNE_ARP] = 0;
        values[TUNE_BEND] = cell->pitch - c->scale[note->note];
    }
}

static void write_lfo(GString *out, const tune_column *c, int frame, int *told) {
    int lfo = ct_timeline_cell(&c->track->song->timeline, frame, CT_YM_LFO)->level;
    if (lfo != *told && lfo)
        g_string_append_printf(out, " lfo=%d", lfo - CT_YM_LFO_ON + 1);
    else if (tune_has(c->facts[IS_USED], CT_YM_LFO) && lfo != *told)
        g_string_append(out, " lfo=off");
    *told = lfo;
}

static void write_operator_list(GString *out, const char *setting, int operators) {
    g_string_append_printf(out, " %s=%s", setting, operators ? "" : "none");
    for (int op = 0; op < CT_YM_OPERATORS; op++)
        if (operators >> op & 1)
            g_string_append_c(out, (char)('1' + op));
}

// Whether a note must give a setting: it is unusual, or has been since the last note that gave it.
static bool must_tell(int *told, int bit, bool is_unusual) {
    bool must = is_unusual || *told & bit;
    *told = is_unusual ? *told | bit : *told & ~bit;
    return must;
}

static void write_keys(GString *out, const ct_cell *cell, const ct_cell *before, int *told) {
    int keys = cell->unit & CT_YM_KEYS;
    bool has_changed = before && keys != (before->unit & CT_YM_KEYS);
    if (has_changed && !keys)
        g_string_append(out, " rest");
    else if ((has_changed || !before) && must_tell(told, TOLD_KEYS, keys != CT_YM_KEYS))
        write_operator_list(out, "keys", keys);
    if (cell->length && cell->length != keys)
        write_operator_list(out, "press", cell->length);
}

// The mode and the operators' pitches do not matter once the channel only fades.
static void write_operators(GString *out, const tune_column *c, const ct_cell *cell, const ct_cell *before,
                            int *told) {
    int mode = (cell->unit & CT_YM_MODE) >> CT_YM_MODE_SHIFT;
    if (!(cell->flags & CT_SOUNDS) || !tune_has(c->facts[IS_USED], CT_YM_OP1))
        return;
    bool is_new = !before || !(before->flags & CT_SOUNDS) || (before->unit ^ cell->unit) & CT_YM_MODE;
    // Within a note, the settings may have come from an earlier pattern.
    if (is_new && (must_tell(told, TOLD_MODE, mode > 1) || before))
        g_string_append_printf(out, " mode=%s", MODES[mode > 1 ? 2 : 0]);
    bool turns_off = is_new && (must_tell(told, TOLD_OPERATORS, mode) || before) && !mode;
    for (int op = 0; op < CT_YM_OPERATORS - 1; op++) {
        int pitch = cell[CT_YM_OP1 - CT_FM3 + op].pitch, note = ct_ym_nearest_note(pitch);
        if (turns_off)
            g_string_append_printf(out, " op%d=off", op + 1);
        if (!mode || (!is_new && pitch == before[CT_YM_OP1 - CT_FM3 + op].pitch))
            continue;
        if (c->scale[note] == pitch)
            g_string_append_printf(out, " op%d=%s", op + 1, ct_note_name(note).text);
        else
            g_string_append_printf(out, " op%d=%d", op + 1, pitch);
    }
}

static void write_drum(GString *out, const tune_column *c, int frame, bool starts_pattern, int *told) {
    const ct_cell *cell = tune_cell(c, frame);
    bool was_on = frame && tune_cell(c, frame - 1)->flags, is_on = cell->flags;
    if (cell->flags & CT_RESTART) {
        ct_ym_drum drum = ct_ym_drum_of(c->track->soundtrack, cell);
        bool is_first = !(*told >> TOLD_RATE_SHIFT);
        g_string_append_printf(out, " sample%d", cell->pitch + 1);
        if (drum.rate_hz != *told >> TOLD_RATE_SHIFT)
            g_string_append_printf(out, " rate=%d", drum.rate_hz);
        if (must_tell(told, TOLD_LOOP, drum.loop_bytes) || is_first)
            g_string_append_printf(out, " loop=%d", drum.loop_bytes);
        *told = (*told & ((1 << TOLD_RATE_SHIFT) - 1)) | drum.rate_hz << TOLD_RATE_SHIFT;
        return;
    }
    if (cell->flags & CT_STOP)
        g_string_append(out, " ---");
    bool is_implied = was_on && !(cell[CT_FM6 - CT_YM_DAC].flags & CT_RESTART);
    if (is_on != is_implied || (starts_pattern && is_on) ||
        (c->track->edges[frame] && c->facts[IS_USED] & DAC))
        g_string_append_printf(out, " switch=%s", TUNE_SWITCH[is_on]);
}

static void write_cell(GString *out, const tune_column *c, int frame, int *told) {
    const ct_cell *cell = tune_cell(c, frame);
    bool starts_pattern = *told == TUNE_NONE;
    *told = MAX(*told, 0);
    if (c->channel == CT_YM_DAC) {
        write_drum(out, c, frame, starts_pattern, told);
    } else if (cell->flags) {
        const ct_cell *before = tune_note_at(c, frame) ? NULL : tune_cell(c, frame - 1);
        write_keys(out, cell, before, told);
        if (c->channel == CT_FM3)
            write_operators(out, c, cell, before, told);
    }
    int sides = cell->unit >> SIDES_SHIFT;
    if (cell->flags && tune_has(c->facts[HAS_SIDES], c->channel) && sides + 1 != (*told & TOLD_SIDES)) {
        g_string_append_printf(out, " stereo=%s", SIDES[sides]);
        *told = (*told & ~TOLD_SIDES) | (sides + 1);
    }
}

static void drop_unheard(const ct_song *song, int frame, int channel, ct_cell *cell) {
    (void)song, (void)frame;
    if (channel == CT_FM3 && !(cell->flags & CT_SOUNDS))
        cell->unit &= ~CT_YM_MODE;
}

const tune_chip_writer ct_ym_score_writer = {
    .instrument_names = {"fm", "fm", "fm", "fm", "fm", "fm"},
    .goes_on = goes_on,
    .choose_note = choose_note,
    .read_cell = read_cell,
    .study = study,
    .write_row_setting = write_lfo,
    .write_cell = write_cell,
    .drop_unheard = drop_unheard,
};
