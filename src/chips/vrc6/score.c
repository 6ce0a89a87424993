// The VRC6 in a .tune: what its voices and settings mean, and how its timelines are written as rows. vrc6.h
// describes the cells.
#include "chips/vrc6/vrc6.h"
#include "formats/tune/write/chip_writer.h"

enum { PULSES = 1 << CT_VRC6_PULSE1 | 1 << CT_VRC6_PULSE2, SAW = 1 << CT_VRC6_SAW, ALL = PULSES | SAW };
enum { TOP = CT_VRC6_MAX_PERIOD, CONSTANT_DUTY = CT_VRC6_CONSTANT >> CT_VRC6_DUTY_SHIFT };
enum { HALT = TUNE_OWN }; // the chip's own slot

static const tune_setting SETTINGS[] = {
    TUNE_LEVEL_SETTINGS(PULSES, CT_VRC6_VOLUME),
    {"vol", TUNE_VOLUME, SAW, .high = CT_VRC6_SAW_RATE, .usual = CT_VRC6_LOUDEST_CLEAN_SAW},
    {"shape", TUNE_SHAPE, SAW, .high = CT_VRC6_SAW_RATE},
    {"duty", TUNE_WAVE, PULSES, .high = CONSTANT_DUTY},
    TUNE_PITCH_SETTINGS(ALL, TOP),
    {"halt", HALT, ALL, .words = TUNE_SWITCH, .what = "on or off"},
    {0}};

static const tune_channel CHANNELS[CT_VRC6_VOICES] = {
    {"vrc6-pulse1", .top_pitch = TOP}, {"vrc6-pulse2", .top_pitch = TOP}, {"vrc6-saw", .top_pitch = TOP}};

// ---- Reading ----

// A fading saw is kept audible, as any other voice is. The chip's `settle` later halts the other voices too.
static ct_cell tick_voice(const tune_player *p, int channel) {
    const tune_voice *voice = &p->voices[channel];
    int pitch = tune_step_pitch(p, channel), level = tune_step_level(p, channel);
    int duty = channel == CT_VRC6_SAW ? 0 : tune_step_envelope(p, channel, TUNE_WAVE);
    if (!level)
        return (ct_cell){0};
    if (channel == CT_VRC6_SAW)
        level = MAX(level, CT_VRC6_QUIETEST_SAW);
    ct_cell cell = {.level = duty << CT_VRC6_DUTY_SHIFT | level, .flags = CT_SOUNDS};
    if (duty == CONSTANT_DUTY)
        return cell;
    cell.pitch = pitch;
    cell.unit = voice->settings[HALT] ? CT_VRC6_HALTED : 0;
    if (voice->told.restarts)
        cell.flags |= CT_RESTART;
    return cell;
}

static void tick(tune_player *p, ct_cell *cells) {
    for (int channel = 0; channel < CT_VRC6_VOICES; channel++)
        if (p->voices[channel].on)
            cells[channel] = tick_voice(p, channel);
}

const tune_chip_reader ct_vrc6_score_reader = {
    .consoles = {"nes"},
    .channels = CHANNELS,
    .settings = SETTINGS,
    .pitch_offset = 1,
    .set_scale = ct_vrc6_tune_equally,
    .tick = tick,
    .lowest_pitch = 1,
    .near_pitches = CT_APU_NEAR_PERIODS,
};

// ---- Writing ----

static bool goes_on(const tune_column *c, int first, int frame) {
    const ct_cell *cell = tune_cell(c, frame);
    return !(cell->flags & CT_RESTART) &&
           (first < 0 || !cell->flags || cell->unit == tune_cell(c, first)->unit);
}

static void read_cell(const tune_column *c, const tune_note *note, const ct_cell *cell, int *values) {
    (void)note;
    values[TUNE_WAVE] = 0;
    if (c->channel != CT_VRC6_SAW) {
        values[TUNE_SHAPE] = cell->level & CT_VRC6_VOLUME;
        values[TUNE_WAVE] = cell->level >> CT_VRC6_DUTY_SHIFT;
    }
    if (!ct_vrc6_has_pitch(cell))
        values[TUNE_ARP] = values[TUNE_BEND] = 0;
}

static void describe_instrument(GString *out, const tune_note *note, int channel) {
    (void)channel;
    if (note->first.unit)
        g_string_append(out, " halt=on");
}

const tune_chip_writer ct_vrc6_score_writer = {
    .instrument_names = {"vrc6", "vrc6", "saw"},
    .goes_on = goes_on,
    .read_cell = read_cell,
    .describe_instrument = describe_instrument,
};
