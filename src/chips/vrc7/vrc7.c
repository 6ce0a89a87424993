// The VRC7 as a ct_chip, its registers, and how long its notes ring.
#include "chips/vrc7/vrc7.h"

#include "song/hints.h"

#include <math.h>

static const double WHOLE_PHASE = 1 << CT_VRC7_PHASE_BITS;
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

int ct_vrc7_release_rate(bool is_sustained, const uint8_t *patch) {
    enum { SUSTAIN_RATE = 5, PERCUSSIVE_RATE = 7 };
    if (is_sustained)
        return SUSTAIN_RATE;
    return patch[1] & CT_VRC7_HOLDS ? patch[7] & 15 : PERCUSSIVE_RATE;
}

int ct_vrc7_tail_step(int unit, const uint8_t *custom) {
    enum { SLOWEST_BUILT_IN_RATE = 6 };
    bool is_sustained = unit & CT_VRC7_SUSTAIN;
    int rate = unit & CT_VRC7_BUILT_IN && !is_sustained ? SLOWEST_BUILT_IN_RATE
                                                        : ct_vrc7_release_rate(is_sustained, custom);
    return rate ? 1 << rate : 0;
}

// In the chip's samples.
static double wave_clocks(int pitch) {
    return ct_vrc7_phase_step(pitch) ? WHOLE_PHASE / ct_vrc7_phase_step(pitch) : INFINITY;
}

int ct_vrc7_fit_pitch(int block, int number) {
    for (; number > CT_VRC7_MAX_NUMBER && block < CT_VRC7_TOP_BLOCK; block++)
        number = (number + 1) / 2;
    return (block << CT_VRC7_NUMBER_BITS) + number;
}

static double note_samples(int note) {
    return CT_VRC7_SAMPLE_HZ / (440 * exp2((note - 45) / 12.0));
}

int ct_vrc7_note_number(int note, int block) {
    return (int)lround(WHOLE_PHASE / note_samples(note) / (1 << block));
}

void ct_vrc7_tune_equally(ct_song *song) {
    ct_song_chip *chip = ct_song_find_chip(song, &ct_vrc7_chip);
    for (int note = 0; note < CT_SCALE_NOTES; note++) {
        int block = ct_vrc7_usual_block(note);
        chip->wave_clocks[note] = (float)note_samples(note);
        chip->scale[note] = ct_vrc7_fit_pitch(block, ct_vrc7_note_number(note, block));
    }
}

// The voices share one custom patch. It is that of a note that starts, or else of one that is held.
static void settle(const ct_timeline *timeline, int first_voice) {
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++) {
        ct_cell *cells = ct_timeline_cell(timeline, frame, first_voice);
        int patch = 0, best_claim = -1;
        for (const ct_cell *cell = cells; cell < cells + CT_VRC7_VOICES; cell++) {
            int claim = (cell->flags & CT_RESTART ? 2 : 0) + (cell->unit & CT_VRC7_KEY ? 1 : 0);
            if (cell->patch && claim > best_claim) {
                patch = cell->patch;
                best_claim = claim;
            }
        }
        for (ct_cell *cell = cells; cell < cells + CT_VRC7_VOICES; cell++)
            if (cell->patch)
                cell->patch = patch;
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
                                    .wave_clocks = wave_clocks,
                                    .prepare = ct_vrc7_tune_equally};

const ct_chip ct_vrc7_chip = {
    .key = "vrc7",
    .name = "the VRC7",
    .voices = VOICES,
    .voice_count = CT_VRC7_VOICES,
    .channel_count = CT_VRC7_VOICES,
    .hz = hz_of,
    .settle = settle,
    .most_effects = UINT8_MAX,
    .can_be_dropped = true,
    .listener = &ct_vrc7_listening,
    .synth = &ct_vrc7_synthesiser,
    .hints = &HINTS,
    .editor = &ct_vrc7_editor,
    .score_reader = &ct_vrc7_score_reader,
    .score_writer = &ct_vrc7_score_writer,
};
