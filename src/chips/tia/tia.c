// The TIA as a ct_chip, its listener, and the pitches of its tones.
#include "chips/tia/tia.h"

#include "chips/listener.h"

const char *const CT_TIA_TONE_KEYS[] = {"flat", "buzz",  "rumble", "engine", "square", "square2",
                                        "bass", "reed",  "noise",  "reed2",  "bass2",  "flat2",
                                        "lead", "lead2", "deep",   "growl",  NULL};

int ct_tia_pattern_steps(int tone) {
    static const int steps[CT_TIA_TONES] = {1, 15, 465, 465, 2, 2, 31, 31, 511, 31, 31, 1, 6, 6, 93, 93};
    return steps[tone];
}

double ct_tia_hz(ct_region region, int tone, int pitch) {
    return ct_tia_cpu_hz(region) / CT_TIA_STEP_CYCLES / (pitch + 1) / ct_tia_pattern_steps(tone);
}

// A steady level has no note, and neither have the long patterns, which are heard as noise.
static double hz_of(const ct_song *song, int channel, const ct_cell *cell) {
    (void)channel;
    int steps = ct_tia_pattern_steps(cell->unit);
    if (steps <= 1 || steps > ct_tia_pattern_steps(CT_TIA_DEEP))
        return 0;
    return ct_tia_hz(song->region, cell->unit, cell->pitch);
}

// The listener. The chip has no timers or triggers, so a channel's cell is simply its three registers.
static void write_register(void *registers, int address, uint8_t value) {
    ((uint8_t *)registers)[address] = value;
}

static void end_frame(void *registers, ct_cell *heard) {
    for (int channel = 0; channel < CT_TIA_CHANNELS; channel++)
        heard[channel] = ct_tia_channel_cell(registers, channel);
}

static bool sounds_same(const void *registers, const ct_expected_frame *expected, int voice,
                        const ct_cell *wanted, const ct_cell *heard) {
    (void)registers, (void)expected;
    return ct_tia_sounds_same(wanted[voice], heard[voice]);
}

static const ct_listener_kind LISTENER = {CT_TIA_REGISTERS, .write = write_register, .end_frame = end_frame,
                                          .sounds_same = sounds_same};

static const ct_chip_voice VOICES[CT_TIA_CHANNELS] = {{"channel 0", .level_bits = 4},
                                                      {"channel 1", .level_bits = 4}};

const ct_chip ct_tia_chip = {
    .key = "tia",
    .name = "the Atari's TIA",
    .voices = VOICES,
    .voice_count = CT_TIA_CHANNELS,
    .channel_count = CT_TIA_CHANNELS,
    .hz = hz_of,
    .most_effects = UINT8_MAX,
    .listener = &LISTENER,
    .synth = &ct_tia_synthesiser,
    .score_reader = &ct_tia_score_reader,
    .score_writer = &ct_tia_score_writer,
    .editor = &ct_tia_editor,
};
