// A voice that starts to sound, restarts or gets louder has a new note. A jump in pitch may be one too, or
// only a step of an arpeggio, so it gets a mark that says how likely that is. The packer then tries where to
// draw the line.
//
// The scale is told from the pitches that the song jumps to, since a note starts on its own pitch and only
// bends away later.
#include "song/hints.h"

#include <math.h>

// Smaller pitches are too coarse to tell a tuning, and fewer jumps too few.
enum { TELLING_PITCH = 64, TELLING_JUMPS = 32 };
// A frequency within so many semitones of a note may be how the song's driver plays that note.
static const double NOTE_TOLERANCE = 0.25;
// A pitch that stays close for HELD_FRAMES is held.
enum { HELD_FRAMES = 4 };
// The longest that a note takes to settle on its pitch, and that an arpeggio takes to come round.
enum { ATTACK_FRAMES = 6, ARPEGGIO_FRAMES = 12 };
// See `start_notes_at_gaps`.
enum { LONGEST_GAP = 2, MOST_PERCENT = 70 };

// One voice of the song.
typedef struct {
    const ct_timeline *timeline;
    int voice;
    int step; // of its volume
    bool is_noise, may_trill;
    const ct_hint_rules *rules;
    double to_scale; // the ratio of the chip's scale to the voice's own
} lane;

static lane lane_of(const ct_song *song, int voice) {
    const ct_hint_rules *rules = song->voices[voice].chip->hints;
    int channel = song->voices[voice].channel, step = ct_volume_step(ct_song_voice(song, voice)->level_bits);
    bool is_noise = rules->noise_voices >> channel & 1;
    const ct_song_chip *chip = ct_song_find_chip(song, song->voices[voice].chip);
    double to_scale = chip->kind->note_pitch ? (double)chip->scale[0] / ct_note_pitch(chip, channel, 0) : 1;
    return (lane){&song->timeline, voice, step, is_noise, channel == rules->trilling_voice, rules, to_scale};
}

static const ct_cell *cell_at(lane l, int frame) {
    static const ct_cell silence = {0};
    return frame >= 0 && frame < ct_timeline_frames(l.timeline) ? ct_timeline_cell(l.timeline, frame, l.voice)
                                                                : &silence;
}

static int volume_at(lane l, int frame) {
    return ct_cell_volume(cell_at(l, frame), l.step);
}

static bool sounds(lane l, int frame) {
    const ct_cell *cell = cell_at(l, frame);
    return l.rules->sounds_at_level_0 ? cell->flags & CT_SOUNDS : cell->level;
}

// How many semitones a pitch is above C-0.
static double semitones_of(const ct_song_chip *chip, int pitch) {
    const ct_hint_rules *rules = chip->kind->hints;
    double clocks = rules->wave_clocks ? rules->wave_clocks(pitch) : MAX(pitch + rules->extra_clocks, 1);
    return 12 * log2(chip->wave_clocks[0] / clocks);
}

static int nearest_note(const ct_song_chip *chip, int pitch) {
    double semitones = semitones_of(chip, pitch);
    return (int)lround(CLAMP(semitones, 0, CT_SCALE_NOTES - 1));
}

// Whether both frames sound, at close pitches.
static bool are_near(lane l, int frame, int other) {
    const ct_cell *a = cell_at(l, frame), *b = cell_at(l, other);
    if (!sounds(l, frame) || !sounds(l, other))
        return false;
    if (!l.rules->wave_clocks || a->pitch == b->pitch)
        return ct_pitches_are_close(a, b);
    return fabs(l.rules->wave_clocks(a->pitch) / l.rules->wave_clocks(b->pitch) - 1) * 24 <= 1;
}

// Each jump's distance from a note is an angle, a semitone being a full turn. Their mean is the song's
// tuning, if they agree on it.
static void guess_tuning(ct_song_chip *chip, const int *jumps) {
    double x = 0, y = 0, count = 0;
    for (int pitch = TELLING_PITCH; pitch <= chip->kind->hints->max_period; pitch++) {
        if (!jumps[pitch])
            continue;
        double angle = 2 * G_PI * semitones_of(chip, pitch);
        x += jumps[pitch] * cos(angle);
        y += jumps[pitch] * sin(angle);
        count += jumps[pitch];
    }
    double semitones = atan2(y, x) / (2 * G_PI);
    if (count < TELLING_JUMPS || hypot(x, y) < count / 2 || fabs(semitones) < 0.05)
        return;
    for (int note = 0; note < CT_SCALE_NOTES; note++) {
        chip->wave_clocks[note] *= (float)exp2(-semitones / 12);
        if (!chip->kind->hints->wave_clocks)
            chip->scale[note] = (int32_t)lroundf(chip->wave_clocks[note]) - chip->kind->hints->extra_clocks;
    }
}

// Counts the voice's jumps to each pitch.
static void count_jumps(lane l, int *jumps) {
    for (int frame = 0; frame < ct_timeline_frames(l.timeline); frame++) {
        const ct_cell *cell = cell_at(l, frame);
        if (cell->pitch <= l.rules->max_period && !are_near(l, frame, frame - 1))
            jumps[cell->pitch]++;
    }
}

// Another driver may round its periods differently. Where the song never jumps to a note's period in equal
// temperament, the note gets whichever neighbour of that it jumps to most.
static void guess_periods(ct_song_chip *chip, const int *jumps) {
    const ct_hint_rules *rules = chip->kind->hints;
    int chosen_jumps[CT_SCALE_NOTES] = {0};
    for (int period = rules->min_period; period <= rules->max_period; period++) {
        int note = nearest_note(chip, period);
        int equal = (int)lroundf(chip->wave_clocks[note]) - rules->extra_clocks;
        if (equal <= rules->max_period && !jumps[equal] && jumps[period] > chosen_jumps[note] &&
            ABS(period - equal) <= 1) {
            chip->scale[note] = period;
            chosen_jumps[note] = jumps[period];
        }
    }
}

// Frequencies are too fine for two drivers to agree on, and a block and a number can spell one in several
// ways. So each note gets the pitch near it that the song jumps to most.
static void guess_frequencies(ct_song_chip *chip, const int *jumps) {
    int chosen_jumps[CT_SCALE_NOTES] = {0};
    for (int pitch = chip->kind->hints->min_period; pitch <= chip->kind->hints->max_period; pitch++) {
        if (!jumps[pitch])
            continue;
        int note = nearest_note(chip, pitch);
        if (jumps[pitch] > chosen_jumps[note] && fabs(semitones_of(chip, pitch) - note) <= NOTE_TOLERANCE) {
            chip->scale[note] = pitch;
            chosen_jumps[note] = jumps[pitch];
        }
    }
}

// Whether the pitch has been held up to this frame.
static bool was_held(lane l, int frame) {
    for (int back = 1; back < HELD_FRAMES; back++)
        if (!are_near(l, frame, frame - back))
            return false;
    return true;
}

// Whether the pitch of `frame` is soon heard again in `direction`, within one sound.
static bool comes_back(lane l, int frame, int direction) {
    for (int step = 2; step <= ARPEGGIO_FRAMES && sounds(l, frame + step * direction); step++)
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
    bool slide_or_arpeggio = slides(l, frame) || comes_back(l, frame, -1) || comes_back(l, frame - 1, 1);
    return slide_or_arpeggio ? CT_MARK_DOUBTFUL : CT_MARK_POSSIBLE;
}

static ct_mark guess_mark(lane l, int frame) {
    const ct_cell *cell = cell_at(l, frame), *last = cell_at(l, frame - 1);
    int rise = volume_at(l, frame) - volume_at(l, frame - 1);
    bool was_rising = volume_at(l, frame - 1) > volume_at(l, frame - 2);
    bool trills = l.may_trill && last->flags & CT_RESTART && cell->pitch == last->pitch;
    if (!sounds(l, frame))
        return sounds(l, frame - 1) ? CT_MARK_CHANGE : CT_MARK_NONE;
    if ((cell->flags & CT_RESTART && !trills) || !sounds(l, frame - 1) || (rise > l.step && !was_rising))
        return CT_MARK_NOTE;
    bool has_period = !l.is_noise || (l.rules->noise_has_period && cell->pitch && last->pitch);
    if (has_period && !are_near(l, frame, frame - 1))
        return judge_jump(l, frame);
    // A level or a pitch counts as changing only if it has been steady for three frames.
    const ct_cell *second = cell_at(l, frame - 2), *third = cell_at(l, frame - 3);
    bool changes =
        (cell->level != last->level && last->level == second->level && last->level == third->level) ||
        (cell->pitch != last->pitch && last->pitch == second->pitch && last->pitch == third->pitch) ||
        cell->patch != last->patch;
    return changes || rise > 0 || rise < -2 * l.step ? CT_MARK_CHANGE : CT_MARK_NONE;
}

// The packer tries the first pitch itself, so the hint is the one that an attack or a slide leads to.
static int settled_pitch(lane l, int frame) {
    // A note of a score may start in silence.
    for (int end = frame + ATTACK_FRAMES; frame < end && !sounds(l, frame);)
        frame++;
    for (int later = frame; later < frame + ATTACK_FRAMES && sounds(l, later); later++)
        if (was_held(l, later + HELD_FRAMES - 1))
            return cell_at(l, later)->pitch;
    return cell_at(l, frame)->pitch;
}

// The frames of silence just before this one, counted up to one more than LONGEST_GAP.
static int gap_before(lane l, int frame) {
    int gap = 0;
    while (gap <= LONGEST_GAP && gap < frame && !sounds(l, frame - gap - 1))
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
    if (100 * counts[usual] <= MOST_PERCENT * notes)
        return;
    for (int frame = usual; frame < ct_timeline_frames(l.timeline); frame++) {
        ct_cell *cell = ct_timeline_cell(l.timeline, frame, l.voice);
        if (cell->mark == CT_MARK_NOTE && !(cell->flags & CT_RESTART) && gap_before(l, frame) >= usual) {
            ct_timeline_cell(l.timeline, frame - usual, l.voice)->mark = CT_MARK_NOTE;
            cell->mark = CT_MARK_NONE;
        }
    }
}

static void guess_marks(lane l) {
    for (int frame = 0; frame < ct_timeline_frames(l.timeline); frame++)
        ct_timeline_cell(l.timeline, frame, l.voice)->mark = guess_mark(l, frame);
}

static void guess_notes(lane l, const ct_song_chip *chip) {
    for (int frame = 0; frame < ct_timeline_frames(l.timeline); frame++) {
        ct_cell *cell = ct_timeline_cell(l.timeline, frame, l.voice);
        cell->note = cell->mark > CT_MARK_CHANGE
                         ? nearest_note(chip, (int)lround(settled_pitch(l, frame) * l.to_scale))
                         : cell_at(l, frame - 1)->note;
    }
}

void ct_guess_scale(ct_song *song, ct_song_chip *chip) {
    const ct_hint_rules *rules = chip->kind->hints;
    if (rules->prepare)
        rules->prepare(song);
    int end = chip->first_voice + chip->kind->channel_count;
    g_autofree int *jumps = g_new0(int, rules->max_period + 1);
    for (int voice = chip->first_voice; voice < end; voice++)
        if (!ct_song_voice(song, voice)->plays_samples && !lane_of(song, voice).is_noise &&
            lane_of(song, voice).to_scale == 1)
            count_jumps(lane_of(song, voice), jumps);
    if (rules->may_be_detuned)
        guess_tuning(chip, jumps);
    if (rules->wave_clocks)
        guess_frequencies(chip, jumps);
    else
        guess_periods(chip, jumps);
    for (int voice = chip->first_voice; voice < end; voice++)
        if (!ct_song_voice(song, voice)->plays_samples)
            guess_notes(lane_of(song, voice), chip);
}

static void for_each_lane(const ct_song *song, const ct_song_chip *chip, void (*step)(lane l)) {
    for (int voice = chip->first_voice; voice < chip->first_voice + chip->kind->channel_count; voice++)
        if (!ct_song_voice(song, voice)->plays_samples)
            step(lane_of(song, voice));
}

void ct_guess_hints(ct_song *song) {
    for (int i = 0; i < song->chip_count; i++) {
        if (!song->chips[i]->kind->hints)
            continue;
        for_each_lane(song, song->chips[i], guess_marks);
        ct_guess_scale(song, song->chips[i]);
        for_each_lane(song, song->chips[i], start_notes_at_gaps);
    }
}
