// The VRC6 as a ct_chip, and its registers.
#include "chips/vrc6/vrc6.h"

#include "song/hints.h"

enum { SHIFTS_BY_4 = 2, SHIFTS_BY_8 = 4 }; // in CT_VRC6_CLOCK_CONTROL; the second wins

int ct_vrc6_write(ct_vrc6_registers *registers, int address, uint8_t value) {
    if (address == CT_VRC6_CLOCK_CONTROL) {
        registers->clock_control = value;
        return -1;
    }
    int voice = (address - CT_VRC6_BASE) / CT_VRC6_STRIDE, offset = address % CT_VRC6_STRIDE;
    registers->voices[voice][offset] = value;
    return offset == CT_VRC6_HIGH && !(value & CT_VRC6_ENABLE) ? voice : -1;
}

int ct_vrc6_period(const ct_vrc6_registers *registers, int voice) {
    const uint8_t *own = registers->voices[voice];
    int period = (own[CT_VRC6_LOW] | own[CT_VRC6_HIGH] << 8) & CT_VRC6_MAX_PERIOD;
    if (registers->clock_control & SHIFTS_BY_8)
        return period >> 8;
    return registers->clock_control & SHIFTS_BY_4 ? period >> 4 : period;
}

ct_cell ct_vrc6_cell(const ct_vrc6_registers *registers, int voice) {
    const uint8_t *own = registers->voices[voice];
    int level = voice == CT_VRC6_SAW ? own[CT_VRC6_CONTROL] & CT_VRC6_SAW_RATE : own[CT_VRC6_CONTROL];
    bool is_heard = voice == CT_VRC6_SAW ? level >= CT_VRC6_QUIETEST_SAW : level & CT_VRC6_VOLUME;
    if (!is_heard || !(own[CT_VRC6_HIGH] & CT_VRC6_ENABLE))
        return (ct_cell){0};
    if (level & CT_VRC6_CONSTANT)
        return (ct_cell){.level = level & (CT_VRC6_CONSTANT | CT_VRC6_VOLUME), .flags = CT_SOUNDS};
    if (registers->clock_control & CT_VRC6_HALTED)
        return (ct_cell){.level = level, .unit = CT_VRC6_HALTED, .flags = CT_SOUNDS};
    return (ct_cell){ct_vrc6_period(registers, voice), level, .flags = CT_SOUNDS};
}

// A halt is for all the voices.
static void settle(const ct_timeline *timeline, int first_voice) {
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++) {
        ct_cell *cells = ct_timeline_cell(timeline, frame, first_voice);
        bool is_halted = cells[CT_VRC6_PULSE1].unit || cells[CT_VRC6_PULSE2].unit || cells[CT_VRC6_SAW].unit;
        for (ct_cell *cell = cells; is_halted && cell < cells + CT_VRC6_VOICES; cell++) {
            cell->pitch = 0;
            cell->unit = ct_vrc6_has_wave(cell) ? CT_VRC6_HALTED : 0;
        }
    }
}

static int32_t note_pitch(const ct_song_chip *chip, int channel, int note) {
    if (channel != CT_VRC6_SAW)
        return chip->scale[note];
    return (int32_t)lround((double)chip->wave_clocks[note] * CT_VRC6_PULSE_STEPS / CT_VRC6_SAW_STEPS) - 1;
}

void ct_vrc6_tune_equally(ct_song *song) {
    ct_apu_tune_like_pulses(song, &ct_vrc6_chip, 1);
}

static double hz_of(const ct_song *song, int channel, const ct_cell *cell) {
    if (cell->unit || cell->level & CT_VRC6_CONSTANT)
        return 0;
    double steps = channel == CT_VRC6_SAW ? CT_VRC6_SAW_STEPS : CT_VRC6_PULSE_STEPS;
    return ct_apu_clock_hz(song->region) / steps / (cell->pitch + 1);
}

static const ct_chip_voice VOICES[CT_VRC6_VOICES] = {
    {"VRC6 pulse 1", .level_bits = 4}, {"VRC6 pulse 2", .level_bits = 4}, {"VRC6 saw", .level_bits = 6}};

static const ct_hint_rules HINTS = {
    .min_period = 1, .max_period = CT_VRC6_MAX_PERIOD, .extra_clocks = 1, .trilling_voice = -1};

const ct_chip ct_vrc6_chip = {
    .key = "vrc6",
    .name = "the VRC6",
    .voices = VOICES,
    .voice_count = CT_VRC6_VOICES,
    .channel_count = CT_VRC6_VOICES,
    .hz = hz_of,
    .note_pitch = note_pitch,
    .settle = settle,
    .most_effects = UINT8_MAX,
    .can_be_dropped = true,
    .listener = &ct_vrc6_listening,
    .synth = &ct_vrc6_synthesiser,
    .hints = &HINTS,
    .score_reader = &ct_vrc6_score_reader,
    .score_writer = &ct_vrc6_score_writer,
    .editor = &ct_vrc6_editor,
};
