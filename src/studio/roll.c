#include "studio/roll.h"

#include "model/nes_voices.h"
#include "model/psg_voices.h"
#include "model/tia_voices.h"

enum { UNPITCHED = -1, SILENT = -2, A3 = 45, SAMPLE_FRAMES = 4, LONGEST_EDITED_FRAMES = 1024 };

// 0 for a sound without a pitch.
static double hz_of(const ct_song *song, int voice, const ct_cell *cell) {
    if (song->chip == CT_2A03 && voice <= CT_TRIANGLE)
        return ct_nes_clock_hz(song->region) / (voice == CT_TRIANGLE ? 32.0 : 16.0) / (cell->pitch + 1);
    if (song->chip == CT_SN76489 && voice < CT_PSG_TONES && cell->pitch > 1)
        return ct_psg_song_clock_hz(song) / 32.0 / cell->pitch;
    int steps = song->chip == CT_TIA ? ct_tia_pattern_steps(cell->unit) : 0;
    return steps > 1 && steps <= ct_tia_pattern_steps(CT_TIA_DEEP)
               ? ct_tia_hz(song->region, cell->unit, cell->pitch)
               : 0;
}

static int semitone_of(const ct_song *song, int frame, int voice) {
    const ct_cell *cell = ct_timeline_cell(&song->timeline, frame, voice);
    // The timeline has only a sample's start.
    for (int back = 0; song->chip == CT_2A03 && voice == CT_DPCM && back <= MIN(frame, SAMPLE_FRAMES); back++)
        if (ct_timeline_cell(&song->timeline, frame - back, voice)->flags & CT_RESTART)
            return UNPITCHED;
    if (!(cell->flags & CT_SOUNDS))
        return SILENT;
    double hz = hz_of(song, voice, cell);
    return hz ? (int)CLAMP(lround(A3 + 12 * log2(hz / 440)), 0, CT_SCALE_NOTES + 11) : UNPITCHED;
}

static void append_three(json_t *list, int a, int b, int c) {
    json_array_append_new(list, json_integer(a));
    json_array_append_new(list, json_integer(b));
    json_array_append_new(list, json_integer(c));
}

static json_t *notes_of(const ct_song *song, int voice) {
    json_t *notes = json_array();
    int frames = ct_timeline_frames(&song->timeline);
    for (int frame = 0, start = 0, held = SILENT; frame <= frames; frame++) {
        int semitone = frame < frames ? semitone_of(song, frame, voice) : SILENT;
        if (frame < frames && semitone == held &&
            ct_timeline_cell(&song->timeline, frame, voice)->mark < CT_MARK_LIKELY)
            continue;
        if (held != SILENT)
            append_three(notes, start, frame - start, held);
        start = frame;
        held = semitone;
    }
    return notes;
}

json_t *ct_roll_as_json(const ct_song *song, int channels) {
    json_t *roll = json_array();
    for (int voice = 0; song->chip != CT_RECORDING && voice < channels; voice++)
        json_array_append_new(roll, notes_of(song, voice));
    return roll;
}

static bool append_nes_step(json_t *steps, const ct_cell *cell, int voice) {
    int volume = voice == CT_TRIANGLE ? 15 : cell->level & 15, sounds = !!(cell->flags & CT_SOUNDS);
    if (voice == CT_NOISE)
        append_three(steps, volume * sounds, cell->pitch & 15, !!(cell->pitch & CT_NES_NOISE_MODE));
    else
        append_three(steps, volume * sounds, cell->pitch, voice == CT_TRIANGLE ? 0 : cell->level >> 6);
    return !(cell->flags & CT_SHAPED) && (voice != CT_DPCM || !cell->flags);
}

// The noise's timbre has a bit for being periodic, and one for a period of its own in place of a fixed rate.
static bool append_step(json_t *steps, ct_chip chip, const ct_cell *cell, int voice) {
    if (chip == CT_2A03)
        return append_nes_step(steps, cell, voice);
    if (chip == CT_SN76489 && voice == CT_PSG_NOISE)
        append_three(steps, cell->level, ct_psg_follows(cell) ? cell->pitch : cell->unit & CT_PSG_RATE,
                     !(cell->unit & CT_PSG_WHITE) + 2 * ct_psg_follows(cell));
    else
        append_three(steps, cell->level, cell->pitch, cell->unit);
    return true;
}

json_t *ct_steps_as_json(const ct_song *effect) {
    const ct_timeline *timeline = &effect->timeline;
    int frames = ct_timeline_frames(timeline) - !timeline->loops;
    int channels = effect->chip == CT_2A03  ? CT_NES_CHANNELS
                   : effect->chip == CT_TIA ? CT_TIA_CHANNELS
                                            : CT_PSG_CHANNELS;
    bool is_plain = frames <= LONGEST_EDITED_FRAMES;
    json_t *voices = json_array();
    for (int voice = 0; voice < channels; voice++) {
        json_t *steps = json_array();
        for (int frame = 0; is_plain && frame < frames; frame++)
            is_plain = append_step(steps, effect->chip, ct_timeline_cell(timeline, frame, voice), voice);
        json_array_append_new(voices, steps);
    }
    if (is_plain)
        return voices;
    json_decref(voices);
    return json_null();
}
