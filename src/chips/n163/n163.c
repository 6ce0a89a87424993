// The N163 as a ct_chip, and its memory.
#include "chips/n163/n163.h"

#include "chips/apu/apu.h"
#include "song/hints.h"

enum { SAMPLE_PHASE = 1 << CT_N163_FRACTION_BITS };

int ct_n163_store(ct_n163_memory *memory, int port, uint8_t value) {
    if (port == CT_N163_CONTROL)
        memory->is_muted = value & CT_N163_MUTE;
    if (port == CT_N163_ADDRESS)
        memory->address = value;
    if (port != CT_N163_DATA)
        return -1;
    int address = memory->address % CT_N163_RAM_BYTES;
    memory->ram[address] = value;
    if (memory->address & CT_N163_STEPS)
        memory->address = CT_N163_STEPS | (address + 1);
    return address;
}

// In turns of the voice, with a wave of the scale's length.
static double wave_clocks(int pitch) {
    return pitch ? (double)SAMPLE_PHASE * CT_N163_SCALE_SAMPLES / pitch : INFINITY;
}

static double turns_hz(const ct_song *song, int voices) {
    return (double)ct_apu_clock_hz(song->region) / (CT_N163_TURN_CYCLES * voices);
}

static double note_turns(const ct_song *song, int note, int voices) {
    return turns_hz(song, voices) / (440 * exp2((note - 45) / 12.0));
}

int ct_n163_note_pitch(const ct_song *song, int note, int voices, int samples) {
    return (int)lround(SAMPLE_PHASE * samples / note_turns(song, note, voices));
}

void ct_n163_tune_for(ct_song *song, int voices) {
    ct_song_chip *chip = ct_song_find_chip(song, &ct_n163_chip);
    for (int note = 0; note < CT_SCALE_NOTES; note++) {
        chip->wave_clocks[note] = (float)note_turns(song, note, voices);
        chip->scale[note] = ct_n163_note_pitch(song, note, voices, CT_N163_SCALE_SAMPLES);
    }
}

// 0 if none of a frame's cells sounds.
static int most_voices(const ct_cell *cells) {
    int voices = 0;
    for (int voice = 0; voice < CT_N163_VOICES; voice++)
        voices = MAX(voices, cells[voice].unit);
    return voices;
}

int ct_n163_first_voice_count(const ct_song *song) {
    int first = ct_song_find_chip(song, &ct_n163_chip)->first_voice, voices = 0;
    for (int frame = 0; !voices && frame < ct_timeline_frames(&song->timeline); frame++)
        voices = most_voices(ct_timeline_cell(&song->timeline, frame, first));
    return MAX(voices, 1);
}

void ct_n163_tune_equally(ct_song *song) {
    ct_n163_tune_for(song, ct_n163_first_voice_count(song));
}

// Where the number of voices changes, some may have come to it a frame before the others.
static void settle(const ct_timeline *timeline, int first_voice) {
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++) {
        ct_cell *cells = ct_timeline_cell(timeline, frame, first_voice);
        int voices = most_voices(cells);
        for (ct_cell *cell = cells; cell < cells + CT_N163_VOICES; cell++) {
            if (cell->unit && cell->unit != voices) {
                cell->pitch = MIN(cell->pitch * voices / cell->unit, CT_N163_MAX_PITCH);
                cell->unit = voices;
            }
        }
    }
}

static double hz_of(const ct_song *song, int channel, const ct_cell *cell) {
    (void)channel;
    return turns_hz(song, MAX(cell->unit, 1)) / wave_clocks(cell->pitch);
}

static const ct_chip_voice VOICES[CT_N163_VOICES] = {
    {"N163 1", .level_bits = 4}, {"N163 2", .level_bits = 4}, {"N163 3", .level_bits = 4},
    {"N163 4", .level_bits = 4}, {"N163 5", .level_bits = 4}, {"N163 6", .level_bits = 4},
    {"N163 7", .level_bits = 4}, {"N163 8", .level_bits = 4}};

static const ct_hint_rules HINTS = {.min_period = 1,
                                    .max_period = CT_N163_MAX_PITCH,
                                    .trilling_voice = -1,
                                    .may_be_detuned = true,
                                    .wave_clocks = wave_clocks,
                                    .prepare = ct_n163_tune_equally};

const ct_chip ct_n163_chip = {
    .key = "n163",
    .name = "the N163",
    .voices = VOICES,
    .voice_count = CT_N163_VOICES,
    .channel_count = CT_N163_VOICES,
    .hz = hz_of,
    .hz_wave_samples = CT_N163_SCALE_SAMPLES,
    .settle = settle,
    .settings_bytes = sizeof(int), // in a score: the number of voices, where its rows do not say
    .most_effects = UINT8_MAX,
    .can_be_dropped = true,
    .listener = &ct_n163_listening,
    .synth = &ct_n163_synthesiser,
    .hints = &HINTS,
    .editor = &ct_n163_editor,
    .score_reader = &ct_n163_score_reader,
    .score_writer = &ct_n163_score_writer,
};
