// Guesses the scale and the notes of an FM song that has come from a log. This is easier than on other chips
// (song/hints.h), as a key on says where nearly every note starts. But one frequency has several pitches, in
// different blocks, so each note of the scale gets the pitch at which the song most often starts it.
#include "chips/ym2612/ym2612.h"

#include <math.h>

// A pitch that has not jumped for so many frames is held.
enum { HELD_FRAMES = 4 };

int ct_ym_nearest_note(int pitch) {
    static const double C0_FREQUENCY = 1287.5;
    double semitones = 12 * log2(MAX(ct_ym_frequency(pitch), 1) / C0_FREQUENCY);
    return CLAMP((int)lround(semitones), 0, CT_SCALE_NOTES - 1);
}

static bool jumps(const ct_cell *cell, const ct_cell *last) {
    return !ct_pitches_are_close(&(ct_cell){.pitch = ct_ym_frequency(cell->pitch)},
                                 &(ct_cell){.pitch = ct_ym_frequency(last->pitch)});
}

static bool restarts(const ct_timeline *timeline, int frame, int voice) {
    if (voice >= CT_YM_OP1)
        return ct_timeline_cell(timeline, frame, CT_FM3)->length >> (voice - CT_YM_OP1) & 1;
    return ct_timeline_cell(timeline, frame, voice)->flags & CT_RESTART;
}

// Counts the notes that start at each pitch.
static void mark_voice(const ct_timeline *timeline, int voice, int *starts) {
    const ct_cell *last = &(ct_cell){0};
    for (int frame = 0, held = 0; frame < ct_timeline_frames(timeline); frame++, held++) {
        ct_cell *cell = ct_timeline_cell(timeline, frame, voice);
        cell->mark = CT_MARK_NONE;
        if (cell->flags && (restarts(timeline, frame, voice) || !last->flags))
            cell->mark = CT_MARK_NOTE;
        else if (cell->flags && jumps(cell, last))
            cell->mark = held >= HELD_FRAMES ? CT_MARK_LIKELY : CT_MARK_DOUBTFUL;
        else if (cell->unit != last->unit || cell->patch != last->patch)
            cell->mark = CT_MARK_CHANGE;
        cell->note = last->note;
        if (cell->mark > CT_MARK_CHANGE) {
            cell->note = ct_ym_nearest_note(cell->pitch);
            starts[cell->pitch] += cell->mark >= CT_MARK_LIKELY;
            held = 0;
        }
        last = cell;
    }
}

void ct_ym_guess_hints(ct_song *song) {
    const ct_timeline *timeline = &song->timeline;
    g_autofree int *starts = g_new0(int, CT_YM_MAX_PITCH + 1);
    for (int voice = 0; voice < CT_YM_LFO; voice++)
        if (voice != CT_YM_DAC)
            mark_voice(timeline, voice, starts);
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++) {
        ct_cell *drum = ct_timeline_cell(timeline, frame, CT_YM_DAC);
        drum->mark = drum->flags & CT_RESTART ? CT_MARK_NOTE : CT_MARK_NONE;
    }
    ct_ym_tune_equally(song);
    int most[CT_SCALE_NOTES] = {0};
    for (int pitch = 1; pitch <= CT_YM_MAX_PITCH; pitch++) {
        int note = starts[pitch] ? ct_ym_nearest_note(pitch) : 0;
        if (starts[pitch] > most[note]) {
            most[note] = starts[pitch];
            song->chips[0]->scale[note] = pitch;
        }
    }
}
