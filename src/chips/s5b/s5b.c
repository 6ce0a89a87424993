// The Sunsoft 5B as a ct_chip, and its registers.
#include "chips/s5b/s5b.h"

#include "song/hints.h"

bool ct_s5b_write(ct_s5b_registers *registers, int address, uint8_t value) {
    if (address == CT_S5B_SELECT)
        registers->selected = value;
    else if (registers->selected < CT_S5B_REGISTERS)
        registers->values[registers->selected] = value;
    return address == CT_S5B_DATA && registers->selected == CT_S5B_SHAPE;
}

static int read_pair(const ct_s5b_registers *registers, int first) {
    return registers->values[first] | registers->values[first + 1] << 8;
}

int ct_s5b_period(const ct_s5b_registers *registers, int channel) {
    return read_pair(registers, 2 * channel) & CT_S5B_MAX_PERIOD;
}

int ct_s5b_noise_period(const ct_s5b_registers *registers) {
    return registers->values[CT_S5B_NOISE_PERIOD] & CT_S5B_MAX_NOISE_PERIOD;
}

ct_cell ct_s5b_channel(const ct_s5b_registers *registers, int channel) {
    int level = registers->values[CT_S5B_FIRST_VOLUME + channel] & (CT_S5B_ENVELOPE | CT_S5B_VOLUME);
    if (!level)
        return (ct_cell){0};
    ct_cell cell = {.level = level & CT_S5B_ENVELOPE ? level | CT_S5B_VOLUME : level, .flags = CT_SOUNDS};
    int off = registers->values[CT_S5B_MIXER] >> channel;
    if (off & 1)
        cell.level |= CT_S5B_NO_TONE;
    else
        cell.pitch = ct_s5b_period(registers, channel);
    if (!(off >> CT_S5B_CHANNELS & 1))
        cell.level |= CT_S5B_NOISE;
    return cell;
}

int ct_s5b_envelope_period(const ct_s5b_registers *registers) {
    return read_pair(registers, CT_S5B_ENVELOPE_PERIOD);
}

// A shape that does not continue ends at 0 after one ramp.
int ct_s5b_shape(const ct_s5b_registers *registers) {
    int shape = registers->values[CT_S5B_SHAPE] & 15;
    if (shape & CT_S5B_CONTINUES)
        return shape;
    return CT_S5B_CONTINUES | CT_S5B_HOLDS | (shape & CT_S5B_RISES ? CT_S5B_RISES | CT_S5B_ALTERNATES : 0);
}

int ct_s5b_first_with(const ct_cell *cells, int bit) {
    for (int channel = 0; channel < CT_S5B_CHANNELS; channel++)
        if (cells[channel].level & bit)
            return channel;
    return -1;
}

ct_cell ct_s5b_shared_cell(const ct_cell *cells, ct_cell whole) {
    ct_cell shared = {.flags = whole.flags & CT_RESTART};
    if (ct_s5b_first_with(cells, CT_S5B_ENVELOPE) >= 0)
        shared.flags |= CT_SHAPED;
    if (shared.flags) {
        shared.pitch = whole.pitch;
        shared.unit = whole.unit;
    }
    if (ct_s5b_first_with(cells, CT_S5B_NOISE) >= 0) {
        shared.flags |= CT_SOUNDS;
        shared.level = whole.level;
    }
    return shared;
}

// A channel may have come to use the noise or the envelope a frame before or after the shared voice has it.
// It then gets the next frame's settings, or else the last.
static void settle(const ct_timeline *timeline, int first_voice) {
    ct_cell whole = {.unit = CT_S5B_CONTINUES | CT_S5B_HOLDS};
    int frames = ct_timeline_frames(timeline);
    for (int frame = 0; frame < frames; frame++) {
        for (int near = MIN(frame + 1, frames - 1); near >= frame; near--) {
            const ct_cell *given = ct_timeline_cell(timeline, near, first_voice + CT_S5B_SHARED);
            if (given->flags & CT_SOUNDS)
                whole.level = given->level;
            if (given->unit)
                whole = (ct_cell){given->pitch, whole.level, .unit = given->unit};
            whole.flags = given->flags;
        }
        ct_cell *cells = ct_timeline_cell(timeline, frame, first_voice);
        cells[CT_S5B_SHARED] = ct_s5b_shared_cell(cells, whole);
    }
}

void ct_s5b_tune_equally(ct_song *song) {
    ct_apu_tune_like_pulses(song, &ct_s5b_chip, 0);
}

static double hz_of(const ct_song *song, int channel, const ct_cell *cell) {
    (void)channel;
    if (cell->level & CT_S5B_NO_TONE)
        return 0;
    return ct_apu_clock_hz(song->region) / (2.0 * CT_S5B_CYCLES_A_STEP) / MAX(cell->pitch, 1);
}

static const ct_chip_voice VOICES[CT_S5B_VOICES] = {{"5B 1", .level_bits = 4},
                                                    {"5B 2", .level_bits = 4},
                                                    {"5B 3", .level_bits = 4},
                                                    {.name = "5B noise and envelope"}};

static const ct_hint_rules HINTS = {.min_period = 1, .max_period = CT_S5B_MAX_PERIOD, .trilling_voice = -1};

const ct_chip ct_s5b_chip = {
    .key = "5b",
    .name = "the Sunsoft 5B",
    .voices = VOICES,
    .voice_count = CT_S5B_VOICES,
    .channel_count = CT_S5B_CHANNELS,
    .hz = hz_of,
    .settle = settle,
    .most_effects = UINT8_MAX,
    .can_be_dropped = true,
    .listener = &ct_s5b_listening,
    .synth = &ct_s5b_synthesiser,
    .hints = &HINTS,
    .score_reader = &ct_s5b_score_reader,
    .score_writer = &ct_s5b_score_writer,
    .editor = &ct_s5b_editor,
};
