// The FDS as a ct_chip, and its registers.
#include "chips/fds/fds.h"

#include "chips/apu/apu.h"
#include "song/hints.h"

static const double WHOLE_PHASE = 1 << CT_FDS_PHASE_BITS;

void ct_fds_registers_init(ct_fds_registers *registers) {
    *registers = (ct_fds_registers){0};
    ct_fds_store(registers, CT_FDS_VOLUME, CT_FDS_DIRECT);
    ct_fds_store(registers, CT_FDS_DEPTH, CT_FDS_DIRECT);
    ct_fds_store(registers, CT_FDS_ENVELOPE_RATE, CT_FDS_USUAL_RATE);
}

bool ct_fds_store(ct_fds_registers *registers, int address, uint8_t value) {
    if (address == CT_FDS_ENABLE)
        registers->is_off = !(value & CT_FDS_SOUND_ON);
    if (registers->is_off || address < CT_FDS_WAVE_RAM || address > CT_FDS_ENVELOPE_RATE)
        return false;
    bool is_sample = address < CT_FDS_VOLUME;
    if (is_sample && !(ct_fds_register(registers, CT_FDS_MASTER) & CT_FDS_WRITES_WAVE))
        return false;
    if (address == CT_FDS_TABLE && !(ct_fds_register(registers, CT_FDS_SPEED_HIGH) & CT_FDS_HALT))
        return false;
    registers->bytes[address - CT_FDS_WAVE_RAM] = is_sample ? value & CT_FDS_TOP_SAMPLE : value;
    return true;
}

int ct_fds_running_pitch(const ct_fds_registers *registers, int voice) {
    int low = ct_fds_register(registers, CT_FDS_PITCH_LOW + 4 * voice),
        high = ct_fds_register(registers, CT_FDS_PITCH_HIGH + 4 * voice);
    return high & CT_FDS_HALT ? 0 : (high << 8 | low) & CT_FDS_MAX_PITCH;
}

int ct_fds_running_rate(const ct_fds_registers *registers) {
    bool is_frozen = ct_fds_register(registers, CT_FDS_PITCH_HIGH) & (CT_FDS_HALT | CT_FDS_FREEZE);
    return is_frozen ? 0 : ct_fds_register(registers, CT_FDS_ENVELOPE_RATE);
}

int ct_fds_possible_events(int voice, const ct_cell *cell) {
    int events = cell->unit ? CT_LOAD | CT_FDS_NEW_TIMER : 0;
    bool sounds = cell->flags & CT_SOUNDS;
    if (voice == CT_FDS_WAVE)
        return sounds ? events | CT_FDS_NEW_PHASE | CT_FDS_NEW_WAVE : events;
    if (cell->pitch || sounds)
        events |= CT_FDS_NEW_COUNTER;
    if (cell->pitch)
        events |= CT_FDS_NEW_TABLE;
    if (cell->pitch && sounds && !(cell->flags & CT_FDS_NEW_TABLE))
        events |= CT_FDS_NEW_STEP;
    return events;
}

void ct_fds_keep_events(int voice, ct_cell *cell, int kept) {
    cell->flags &= kept | ~CT_EVENT_FLAGS;
    if (!(cell->flags & (cell->unit ? CT_LOAD : CT_SOUNDS)))
        cell->level &= ~CT_FDS_GAIN;
    if (voice == CT_FDS_MODULATOR && !(cell->flags & CT_FDS_NEW_COUNTER))
        cell->length = 0;
}

void ct_fds_settle_frame(ct_cell cells[CT_FDS_VOICES]) {
    ct_cell *wave = &cells[CT_FDS_WAVE], *modulator = &cells[CT_FDS_MODULATOR];
    if (!(wave->flags & CT_SOUNDS) || !(modulator->unit || modulator->level))
        modulator->flags &= ~CT_SOUNDS;
    if (!wave->unit && !modulator->unit)
        wave->length = 0;
    for (int voice = 0; voice < CT_FDS_VOICES; voice++)
        ct_fds_keep_events(voice, &cells[voice], ct_fds_possible_events(voice, &cells[voice]));
}

// The wave may have come to sound a frame before or after the modulator.
static void settle(const ct_timeline *timeline, int first_voice) {
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++) {
        ct_cell *cells = ct_timeline_cell(timeline, frame, first_voice);
        if (cells[CT_FDS_MODULATOR].unit)
            cells[CT_FDS_MODULATOR].flags |= CT_SOUNDS;
        ct_fds_settle_frame(cells);
    }
}

static double wave_clocks(int pitch) {
    return pitch ? WHOLE_PHASE / pitch : INFINITY;
}

void ct_fds_tune_equally(ct_song *song) {
    ct_song_chip *chip = ct_song_find_chip(song, &ct_fds_chip);
    for (int note = 0; note < CT_SCALE_NOTES; note++) {
        double clocks = ct_apu_clock_hz(song->region) / (440 * exp2((note - 45) / 12.0));
        chip->wave_clocks[note] = (float)clocks;
        chip->scale[note] = (int32_t)lround(WHOLE_PHASE / clocks);
    }
}

static double hz_of(const ct_song *song, int channel, const ct_cell *cell) {
    return channel == CT_FDS_WAVE ? ct_apu_clock_hz(song->region) / wave_clocks(cell->pitch) : 0;
}

static const ct_chip_voice VOICES[CT_FDS_VOICES] = {{"FDS", .level_bits = 6, .holds_length = true},
                                                    {"FDS modulator", .level_bits = 6}};

static const ct_hint_rules HINTS = {.min_period = 1,
                                    .max_period = CT_FDS_MAX_PITCH,
                                    .noise_voices = 1 << CT_FDS_MODULATOR,
                                    .noise_has_period = true,
                                    .trilling_voice = -1,
                                    .may_be_detuned = true,
                                    .sounds_at_level_0 = true,
                                    .wave_clocks = wave_clocks,
                                    .prepare = ct_fds_tune_equally};

const ct_chip ct_fds_chip = {
    .key = "fds",
    .name = "the FDS",
    .voices = VOICES,
    .voice_count = CT_FDS_VOICES,
    .channel_count = CT_FDS_VOICES,
    .hz = hz_of,
    .settle = settle,
    .most_effects = UINT8_MAX,
    .can_be_dropped = true,
    .listener = &ct_fds_listening,
    .synth = &ct_fds_synthesiser,
    .hints = &HINTS,
    .editor = &ct_fds_editor,
    .score_reader = &ct_fds_score_reader,
    .score_writer = &ct_fds_score_writer,
};
