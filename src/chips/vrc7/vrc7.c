// The VRC7 as a ct_chip, its registers, and how long its notes ring.
#include "chips/vrc7/vrc7.h"

#include "song/hints.h"

#include <math.h>

static const double WHOLE_PHASE = 1 << 19;
// What a release would take from full level to silence at rate 0. Each step of the rate halves it.
static const double RELEASE_SECONDS = 42.2;

int ct_vrc7_store(ct_vrc7_registers *registers, int port, uint8_t value) {
    if (port == CT_VRC7_ADDRESS)
        registers->address = value;
    if (port != CT_VRC7_DATA || registers->address >= CT_VRC7_REGISTERS)
        return -1;
    int voice = registers->address - CT_VRC7_HIGH;
    bool presses = value & ~registers->bytes[registers->address] & CT_VRC7_KEY;
    registers->bytes[registers->address] = value;
    return presses && voice >= 0 && voice < CT_VRC7_VOICES ? voice : -1;
}

int ct_vrc7_tail(const ct_song *song) {
    return (int)ceil(RELEASE_SECONDS * ct_song_exact_hz(song));
}

int ct_vrc7_tail_step(int unit, const uint8_t *custom) {
    enum { SUSTAIN_RATE = 5, SLOWEST_BUILT_IN_RATE = 6, PERCUSSIVE_RATE = 7, CARRIER_HOLDS = 0x20 };
    if (unit & CT_VRC7_SUSTAIN)
        return 1 << SUSTAIN_RATE;
    if (unit & CT_VRC7_BUILT_IN)
        return 1 << SLOWEST_BUILT_IN_RATE;
    int rate = custom[1] & CARRIER_HOLDS ? custom[7] & 15 : PERCUSSIVE_RATE;
    return rate ? 1 << rate : 0;
}

// In the chip's samples.
static double wave_clocks(int pitch) {
    return ct_vrc7_phase_step(pitch) ? WHOLE_PHASE / ct_vrc7_phase_step(pitch) : INFINITY;
}

void ct_vrc7_tune_equally(ct_song *song) {
    enum { TOP_BLOCK = CT_VRC7_MAX_PITCH >> CT_VRC7_NUMBER_BITS };
    ct_song_chip *chip = ct_song_find_chip(song, &ct_vrc7_chip);
    for (int note = 0; note < CT_SCALE_NOTES; note++) {
        double samples = CT_VRC7_SAMPLE_HZ / (440 * exp2((note - 45) / 12.0));
        int block = MIN(note / 12 + 1, TOP_BLOCK);
        chip->wave_clocks[note] = (float)samples;
        chip->scale[note] =
            (block << CT_VRC7_NUMBER_BITS) + (int)lround(WHOLE_PHASE / samples / (1 << block));
    }
}

static double hz_of(const ct_song *song, int channel, const ct_cell *cell) {
    (void)song, (void)channel;
    return CT_VRC7_SAMPLE_HZ / wave_clocks(cell->pitch);
}

static const ct_chip_voice VOICES[CT_VRC7_VOICES] = {
    {"VRC7 1", .level_bits = 4}, {"VRC7 2", .level_bits = 4}, {"VRC7 3", .level_bits = 4},
    {"VRC7 4", .level_bits = 4}, {"VRC7 5", .level_bits = 4}, {"VRC7 6", .level_bits = 4}};

static const ct_hint_rules HINTS = {.min_period = 1,
                                    .max_period = CT_VRC7_MAX_PITCH,
                                    .trilling_voice = -1,
                                    .may_be_detuned = true,
                                    .sounds_at_level_0 = true,
                                    .wave_clocks = wave_clocks};

const ct_chip ct_vrc7_chip = {
    .key = "vrc7",
    .name = "the VRC7",
    .voices = VOICES,
    .voice_count = CT_VRC7_VOICES,
    .channel_count = CT_VRC7_VOICES,
    .hz = hz_of,
    .most_effects = UINT8_MAX,
    .can_be_dropped = true,
    .listener = &ct_vrc7_listening,
    .hints = &HINTS,
};
