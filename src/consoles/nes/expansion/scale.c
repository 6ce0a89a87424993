// Chooses the scale of a kind of expansion voice.
//
// Pulses that are tuned as the 2A03's share its table. Any other scale is taken from the pitches that are
// played, since tracks may differ in their tuning, and an envelope or a modulator has no scale but its use.
// The pitches are sorted into semitones, and each semitone gets the one that the most notes start on.
#include "consoles/nes/expansion/expansion.h"

#include "chips/apu/apu.h"
#include "chips/vrc7/vrc7.h"
#include "pack/envelope.h"

enum { PITCHES = UINT16_MAX + 1, NO_PITCH = UINT16_MAX, MIDDLE_NOTE = CT_SCALE_NOTES / 2 };
// What it counts for a pitch to start a note, and to be moved to in any other way.
enum { NOTE_WEIGHT = 8, MOVE_WEIGHT = 1 };
// Semitones are counted from a pitch of 1, and lie within this many of it.
enum { MOST_SEMITONES = 12 * 17 };
// A note's hint is believed if it is this near to the pitch.
enum { HINT_SEMITONES = 24 };

typedef struct {
    const ct_nes_expansion *expansion;
    ct_nes_group *group;
    int64_t *weights;                  // by pitch
    double tuning;                     // the fraction of a semitone that the pitches gather round
    int64_t votes[4 * MOST_SEMITONES]; // for each distance from a pitch's semitone to its hint
    int first_semitone;                // that of note 0
    int lowest_note;
} chooser;

static void visit_steps(chooser *c, void (*visit)(chooser *c, ct_step *step, bool is_first)) {
    const ct_soundtrack *soundtrack = c->expansion->soundtrack;
    for (int lane = c->group->first; lane < c->group->first + c->group->count; lane++) {
        for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++) {
            int frames = ct_timeline_frames(&ct_soundtrack_track(soundtrack, track)->timeline);
            for (int frame = 0; frame < frames; frame++)
                visit(c, &c->expansion->lanes[lane].steps[track][frame], !frame);
        }
    }
}

static double semitones_of(const ct_nes_kind *kind, int pitch) {
    if (kind->law == CT_NES_PERIOD)
        return -12 * log2(pitch + kind->extra_clocks);
    return 12 * log2(MAX(kind->law == CT_NES_OCTAVES ? ct_vrc7_phase_step(pitch) : pitch, 1));
}

static int semitone_of(const chooser *c, int pitch) {
    return (int)lround(semitones_of(c->group->kind, pitch) - c->tuning);
}

static bool has_note(const ct_step *step) {
    return ct_step_sounds(step) && step->pitch;
}

static void weigh(chooser *c, ct_step *step, bool is_first) {
    if (!has_note(step))
        return;
    if (is_first || step->mark > CT_MARK_CHANGE || !has_note(step - 1))
        c->weights[step->pitch] += NOTE_WEIGHT;
    else if (step->pitch != step[-1].pitch)
        c->weights[step->pitch] += MOVE_WEIGHT;
}

// The mean of the fractions, as angles.
static double find_tuning(const chooser *c) {
    double x = 0, y = 0;
    for (int pitch = 1; pitch < PITCHES; pitch++) {
        if (!c->weights[pitch])
            continue;
        double angle = 2 * G_PI * semitones_of(c->group->kind, pitch);
        x += (double)c->weights[pitch] * cos(angle);
        y += (double)c->weights[pitch] * sin(angle);
    }
    return atan2(y, x) / (2 * G_PI);
}

// A voice without hints votes to lie in the middle of the scale.
static void vote(chooser *c, ct_step *step, bool is_first) {
    if (has_note(step) && (is_first || step->mark || step->pitch != step[-1].pitch))
        c->votes[2 * MOST_SEMITONES + semitone_of(c, step->pitch) -
                 (step->note ? step->note : MIDDLE_NOTE)]++;
}

static void fill_scale(chooser *c) {
    int best = 0;
    for (int distance = 0; distance < (int)G_N_ELEMENTS(c->votes); distance++)
        if (c->votes[distance] > c->votes[best])
            best = distance;
    c->first_semitone = best - 2 * MOST_SEMITONES;
    uint16_t *scale = c->group->scale;
    c->lowest_note = CT_SCALE_NOTES - 1;
    for (int pitch = 1; pitch < NO_PITCH; pitch++) {
        int note = c->weights[pitch] ? semitone_of(c, pitch) - c->first_semitone : -1;
        if (note < 0 || note >= CT_SCALE_NOTES)
            continue;
        if (scale[note] == NO_PITCH || c->weights[pitch] > c->weights[scale[note]])
            scale[note] = pitch;
        c->lowest_note = MIN(c->lowest_note, note);
    }
    // A pitch of 0 is how some voices rest, so it gets the note below the others.
    if (c->lowest_note)
        scale[--c->lowest_note] = 0;
}

static void move_note(chooser *c, ct_step *step, bool is_first) {
    (void)is_first;
    int note = has_note(step) ? semitone_of(c, step->pitch) - c->first_semitone : c->lowest_note;
    if (!has_note(step) || ABS(step->note - note) > HINT_SEMITONES || c->group->scale[step->note] == NO_PITCH)
        step->note = CLAMP(note, 0, CT_SCALE_NOTES - 1);
}

// A lane without a pitch holds one note, which is taken from the middle so as not to widen the range of
// codes.
static void hold_note(chooser *c, ct_step *step, bool is_first) {
    (void)c, (void)is_first;
    step->note = MIDDLE_NOTE;
    step->pitch = 0;
}

static bool suits_common_scale(const chooser *c) {
    const ct_nes_lane *lane = &c->expansion->lanes[c->group->first];
    const ct_soundtrack *soundtrack = c->expansion->soundtrack;
    const int32_t *common = ct_apu_of(ct_soundtrack_track(soundtrack, 0))->scale;
    for (int pitch = CT_APU_MAX_PERIOD + 1; pitch < PITCHES; pitch++)
        if (c->weights[pitch])
            return false;
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++) {
        const ct_song_chip *chip =
            ct_song_find_chip(ct_soundtrack_track(soundtrack, track), lane->chip->chip);
        for (int note = 0; chip && note < CT_SCALE_NOTES; note++)
            if (common[note] < CT_APU_MAX_PERIOD && ct_note_pitch(chip, lane->voice, note) != common[note])
                return false;
    }
    return true;
}

void ct_nes_choose_scale(const ct_nes_expansion *expansion, ct_nes_group *group) {
    g_autofree int64_t *weights = g_new0(int64_t, PITCHES);
    chooser c = {expansion, group, .weights = weights};
    for (int note = 0; note < CT_SCALE_NOTES; note++)
        group->scale[note] = NO_PITCH;
    group->has_own_scale = true;
    if (group->kind->law == CT_NES_NO_PITCH) {
        group->scale[MIDDLE_NOTE] = 0;
        visit_steps(&c, hold_note);
        return;
    }
    visit_steps(&c, weigh);
    group->has_own_scale = !suits_common_scale(&c);
    if (!group->has_own_scale)
        return;
    c.tuning = find_tuning(&c);
    visit_steps(&c, vote);
    fill_scale(&c);
    visit_steps(&c, move_note);
}
