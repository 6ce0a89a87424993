// A voice that starts to sound, restarts or gets louder has a new note. A jump in pitch may be one, or a step
// of an arpeggio, so it gets a mark that says how likely that is, and the packer tries where to draw the
// line.
#include "song/hints.h"

#include <math.h>

// A jump is about 0.7 semitones or more.
enum { JUMP_PARTS = 24 };
// Shorter periods are too coarse to tell a tuning, and fewer jumps too few.
enum { TELLING_PERIOD = 64, TELLING_JUMPS = 32 };
enum {
    HELD_FRAMES = 4,
    ATTACK_FRAMES = 6,
    ARPEGGIO_FRAMES = 12,
    STEADY_FRAMES = 3,
    LONGEST_GAP = 2,
    MOST_PERCENT = 70
};

// Either chip has three tones and then its noise.
enum { TONES = 3, NOISE = TONES, MAX_PERIOD = 0x7FF };

typedef struct {
    const ct_timeline *timeline;
    const ct_hint_rules *chip;
    int voice;
} lane;

static const ct_cell *cell_at(lane l, int frame) {
    static const ct_cell silence = {0};
    return frame >= 0 && frame < ct_timeline_frames(l.timeline) ? ct_timeline_cell(l.timeline, frame, l.voice)
                                                                : &silence;
}

static int volume_at(lane l, int frame) {
    return cell_at(l, frame)->level & 15;
}

static int nearest_note(const ct_song *song, int period) {
    double clocks = MAX(period + ct_first_chip(song)->hints->extra_clocks, 1);
    return CLAMP((int)lround(12 * log2(song->chips[0]->wave_clocks[0] / clocks)), 0, CT_SCALE_NOTES - 1);
}

static bool are_near(const ct_cell *a, const ct_cell *b) {
    return a->level && b->level && ABS(a->pitch - b->pitch) * JUMP_PARTS <= a->pitch;
}

// Each jump's distance from a note is an angle, a semitone being a full turn. Their mean is the song's
// tuning, if they agree on it.
static void guess_tuning(ct_song *song, const int *jumps) {
    double x = 0, y = 0, count = 0;
    for (int period = TELLING_PERIOD; period <= MAX_PERIOD; period++) {
        double angle = 2 * G_PI * 12 * log2(song->chips[0]->wave_clocks[0] / (double)period);
        x += jumps[period] * cos(angle);
        y += jumps[period] * sin(angle);
        count += jumps[period];
    }
    double semitones = atan2(y, x) / (2 * G_PI);
    if (count < TELLING_JUMPS || hypot(x, y) < count / 2 || fabs(semitones) < 0.05)
        return;
    for (int note = 0; note < CT_SCALE_NOTES; note++) {
        song->chips[0]->wave_clocks[note] *= (float)exp2(-semitones / 12);
        song->chips[0]->scale[note] = MIN(lroundf(song->chips[0]->wave_clocks[note]), UINT16_MAX);
    }
}

// Another driver may round its periods differently. Equal temperament's stands unless the song never jumps to
// it.
static void guess_scale(ct_song *song) {
    const ct_hint_rules *chip = ct_first_chip(song)->hints;
    int jumps[MAX_PERIOD + 1] = {0}, chosen_jumps[CT_SCALE_NOTES] = {0};
    for (lane l = {&song->timeline, chip, 0}; l.voice < TONES; l.voice++)
        for (int frame = 0; frame < ct_timeline_frames(l.timeline); frame++)
            jumps[cell_at(l, frame)->pitch] += !are_near(cell_at(l, frame), cell_at(l, frame - 1));
    if (chip->may_be_detuned)
        guess_tuning(song, jumps);
    for (int period = chip->min_period; period <= chip->max_period; period++) {
        int note = nearest_note(song, period),
            equal = (int)lroundf(song->chips[0]->wave_clocks[note]) - chip->extra_clocks;
        if (equal <= chip->max_period && !jumps[equal] && jumps[period] > chosen_jumps[note] &&
            ABS(period - equal) <= 1) {
            song->chips[0]->scale[note] = period;
            chosen_jumps[note] = jumps[period];
        }
    }
}

static bool was_held(lane l, int frame) {
    for (int back = 1; back < HELD_FRAMES; back++)
        if (!are_near(cell_at(l, frame), cell_at(l, frame - back)))
            return false;
    return true;
}

// Whether the pitch of `frame` is soon heard again in `direction`, within one sound.
static bool comes_back(lane l, int frame, int direction) {
    for (int step = 2; step <= ARPEGGIO_FRAMES && cell_at(l, frame + step * direction)->level; step++)
        if (cell_at(l, frame + step * direction)->pitch == cell_at(l, frame)->pitch)
            return true;
    return false;
}

static bool slides(lane l, int frame) {
    int change = cell_at(l, frame)->pitch - cell_at(l, frame - 1)->pitch;
    return change == cell_at(l, frame - 1)->pitch - cell_at(l, frame - 2)->pitch ||
           change == cell_at(l, frame + 1)->pitch - cell_at(l, frame)->pitch;
}

static ct_mark judge_jump(lane l, int frame) {
    if (was_held(l, frame - 1))
        return CT_MARK_LIKELY;
    if (slides(l, frame))
        return CT_MARK_DOUBTFUL;
    bool arpeggio = comes_back(l, frame, -1) || comes_back(l, frame - 1, 1);
    return arpeggio ? CT_MARK_DOUBTFUL : CT_MARK_POSSIBLE;
}

static bool is_steady_before(lane l, int frame, bool in_pitch) {
    for (int back = 2; back <= STEADY_FRAMES; back++) {
        const ct_cell *earlier = cell_at(l, frame - back), *last = cell_at(l, frame - 1);
        if (in_pitch ? earlier->pitch != last->pitch : earlier->level != last->level)
            return false;
    }
    return true;
}

static ct_mark guess_mark(lane l, int frame) {
    const ct_cell *cell = cell_at(l, frame), *last = cell_at(l, frame - 1);
    int rise = volume_at(l, frame) - volume_at(l, frame - 1);
    bool was_rising = volume_at(l, frame - 1) > volume_at(l, frame - 2);
    bool trills = l.voice == l.chip->trilling_voice && last->flags & CT_RESTART && cell->pitch == last->pitch;
    if (!cell->level)
        return last->level ? CT_MARK_CHANGE : CT_MARK_NONE;
    if ((cell->flags & CT_RESTART && !trills) || !last->level || (rise > 1 && !was_rising))
        return CT_MARK_NOTE;
    if ((l.voice != NOISE || (l.chip->noise_has_period && cell->pitch && last->pitch)) &&
        !are_near(cell, last))
        return judge_jump(l, frame);
    bool changes = (cell->level != last->level && is_steady_before(l, frame, false)) ||
                   (cell->pitch != last->pitch && is_steady_before(l, frame, true));
    return changes || rise > 0 || rise < -2 ? CT_MARK_CHANGE : CT_MARK_NONE;
}

// The packer tries the first pitch itself, so the hint is the one that an attack or a slide leads to.
static int settled_pitch(lane l, int frame) {
    for (int later = frame; later < frame + ATTACK_FRAMES && cell_at(l, later)->level; later++)
        if (was_held(l, later + HELD_FRAMES - 1))
            return cell_at(l, later)->pitch;
    return cell_at(l, frame)->pitch;
}

static int gap_before(lane l, int frame) {
    int gap = 0;
    while (gap <= LONGEST_GAP && gap < frame && !cell_at(l, frame - gap - 1)->level)
        gap++;
    return gap;
}

// Where most notes are parted by one short gap, it is better seen as each note's beginning: at the end, it
// would make every length of note a different envelope.
static void start_notes_at_gaps(lane l) {
    int counts[LONGEST_GAP + 2] = {0}, notes = 0, usual = 1;
    for (int frame = 0; frame < ct_timeline_frames(l.timeline); frame++) {
        notes += cell_at(l, frame)->mark == CT_MARK_NOTE;
        counts[gap_before(l, frame)] += cell_at(l, frame)->mark == CT_MARK_NOTE;
    }
    for (int gap = 1; gap <= LONGEST_GAP; gap++)
        usual = counts[gap] > counts[usual] ? gap : usual;
    for (int frame = usual;
         100 * counts[usual] > MOST_PERCENT * notes && frame < ct_timeline_frames(l.timeline); frame++) {
        ct_cell *cell = ct_timeline_cell(l.timeline, frame, l.voice);
        if (cell->mark == CT_MARK_NOTE && !(cell->flags & CT_RESTART) && gap_before(l, frame) >= usual) {
            ct_timeline_cell(l.timeline, frame - usual, l.voice)->mark = CT_MARK_NOTE;
            cell->mark = CT_MARK_NONE;
        }
    }
}

void ct_guess_hints(ct_song *song) {
    guess_scale(song);
    for (lane l = {&song->timeline, ct_first_chip(song)->hints, 0}; l.voice <= NOISE; l.voice++) {
        for (int frame = 0; frame < ct_timeline_frames(l.timeline); frame++) {
            ct_cell *cell = ct_timeline_cell(l.timeline, frame, l.voice);
            cell->mark = guess_mark(l, frame);
            cell->note = cell->mark > CT_MARK_CHANGE ? nearest_note(song, settled_pitch(l, frame))
                                                     : cell_at(l, frame - 1)->note;
        }
        start_notes_at_gaps(l);
    }
}
