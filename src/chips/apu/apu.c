// The 2A03 as a ct_chip, and the helpers that importers and the NES's back end share.
#include "chips/apu/apu.h"

#include "song/hints.h"

enum { A440_NOTE = 45, CLOCKS_A_PERIOD = 16 };

// A sweep's cell says which registers to write. It can need others only after a silence, and where a loop or
// a flow joins frames that the source did not play in a row.
bool ct_apu_must_restart(const ct_cell *before, const ct_cell *cell) {
    if (!cell->unit || ct_apu_starts_sweep(cell))
        return false;
    if (!before->unit && !(before->flags & CT_SOUNDS))
        return true;
    bool is_stopped = cell->unit == CT_APU_SWEEP_HELD && before->unit;
    if (cell->unit != before->unit && !(cell->flags & CT_RESWEEP) && !is_stopped)
        return true;
    int changes = cell->pitch ^ before->pitch;
    return (changes >> 8 && !(cell->flags & CT_RESTART)) || (changes & 0xFF && !(cell->flags & CT_RETUNE));
}

int ct_apu_unasked_clocks(const ct_cell *cells, ct_clock_rule rule) {
    int clocks = 0;
    for (int voice = CT_PULSE1; voice <= CT_PULSE2; voice++) {
        if (rule == CT_CLOCK_AT_SWEEPS && ct_apu_starts_sweep(&cells[voice]))
            clocks++;
        if (rule == CT_CLOCK_AT_NOTES && cells[voice].flags & CT_RESTART)
            clocks++;
    }
    return clocks;
}

bool ct_apu_is_shaped(const ct_timeline *timeline, int frame) {
    for (int voice = 0; voice < CT_APU_TONES; voice++)
        if (ct_timeline_cell(timeline, frame, voice)->flags & CT_SHAPED)
            return true;
    return false;
}

void ct_apu_tune_like_pulses(ct_song *song, const ct_chip *chip, int extra_clocks) {
    ct_song_chip *own = ct_song_find_chip(song, chip);
    for (int note = 0; note < CT_SCALE_NOTES; note++) {
        double clocks =
            ct_apu_clock_hz(song->region) / (CLOCKS_A_PERIOD * 440 * exp2((note - A440_NOTE) / 12.0));
        own->wave_clocks[note] = (float)clocks;
        own->scale[note] = (int32_t)lround(clocks - extra_clocks);
    }
}

void ct_apu_tune_equally(ct_song *song) {
    ct_apu_tune_like_pulses(song, &ct_apu_chip, 1);
}

void ct_apu_append_ending(ct_timeline *timeline, ct_position position, bool stops_samples) {
    ct_cell cells[CT_MAX_VOICES] = {{0}};
    for (int frame = 0; stops_samples && frame < ct_timeline_frames(timeline); frame++)
        if (ct_timeline_cell(timeline, frame, CT_DPCM)->flags)
            cells[CT_DPCM].flags = CT_STOP | CT_LOAD;
    ct_timeline_append(timeline, cells, position);
    timeline->loops = false;
}

static double hz_of(const ct_song *song, int channel, const ct_cell *cell) {
    if (channel > CT_TRIANGLE)
        return 0;
    double clocks_a_period = channel == CT_TRIANGLE ? 2 * CLOCKS_A_PERIOD : CLOCKS_A_PERIOD;
    return ct_apu_clock_hz(song->region) / clocks_a_period / (cell->pitch + 1);
}

static const ct_chip_voice VOICES[CT_APU_VOICES] = {
    {"pulse 1", .level_bits = 4}, {"pulse 2", .level_bits = 4},    {.name = "triangle"},
    {"noise", .level_bits = 4},   {"DPCM", .plays_samples = true}, {.name = "frame counter"}};

static const ct_hint_rules HINTS = {.min_period = CT_APU_MIN_PULSE_PERIOD,
                                    .max_period = CT_APU_MAX_PERIOD,
                                    .extra_clocks = 1,
                                    .noise_voices = 1 << CT_NOISE,
                                    .trilling_voice = CT_TRIANGLE};

const ct_chip ct_apu_chip = {
    .key = "apu",
    .name = "the NES's 2A03",
    .voices = VOICES,
    .voice_count = CT_APU_VOICES,
    .channel_count = CT_APU_CHANNELS,
    .hz = hz_of,
    .settings_bytes = sizeof(ct_apu_settings),
    .most_effects = UINT8_MAX,
    .listener = &ct_apu_listening,
    .synth = &ct_apu_synthesiser,
    .hints = &HINTS,
    .score_reader = &ct_apu_score_reader,
    .score_writer = &ct_apu_score_writer,
    .editor = &ct_apu_editor,
};
