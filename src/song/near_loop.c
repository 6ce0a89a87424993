// A row that starts at a fraction of a tick is played in the next whole one. So if a pass takes `lag` ticks
// and a fraction, each note comes again either `lag` or `lag` + 1 frames later, and may last a frame more or
// less. Two passes agree if every frame of either is in the other at one of those two distances, or is such
// an extra frame of a note.
#include "song/near_loop.h"

#include <math.h>

enum { SHORTEST_PASS_FRAMES = 120 };
// A pass is cut to whole ticks, which may change its tempo by one part in so many.
enum { TEMPO_PARTS = 400 };
// A step of a vibrato or a slide is less than about 0.7 semitones.
enum { BEND_PARTS = 24, VOLUME = 15 };
// How far to look for the rest of a vibrato's or an arpeggio's cycle.
enum { CYCLE_FRAMES = 32, ARPEGGIO_FRAMES = 4 };
enum { SPOT_CHECKS = 64, SEAM_FRAMES = 3, TIDY_FRAMES = 256 };

typedef struct {
    const ct_timeline *timeline;
    bool forgives_phase; // of a vibrato or an arpeggio that runs on from note to note
} comparison;

typedef struct {
    const ct_timeline *timeline;
    int voice;
} lane;

static const ct_cell *cell_at(lane l, int frame) {
    return ct_timeline_cell(l.timeline, CLAMP(frame, 0, ct_timeline_frames(l.timeline) - 1), l.voice);
}

static bool alike(lane l, int a, int b) {
    return ct_cells_sound_alike(cell_at(l, a), cell_at(l, b));
}

// Here and below, `frame` is compared with the frames `other` and `other` + 1.
static bool is_matched(lane l, int frame, int other) {
    return alike(l, frame, other) || alike(l, frame, other + 1);
}

static int volume_at(lane l, int frame) {
    return cell_at(l, frame)->level & VOLUME;
}

static bool is_bend(const ct_cell *a, const ct_cell *b) {
    return ABS(a->pitch - b->pitch) * BEND_PARTS <= a->pitch;
}

// Whether a frame goes on with the note before it, and so starts none.
static bool continues_note(lane l, int frame) {
    const ct_cell *cell = cell_at(l, frame), *last = cell_at(l, frame - 1);
    if (!cell->flags)
        return true;
    if (cell->flags & CT_EVENT_FLAGS & ~last->flags || !last->flags)
        return false;
    if (volume_at(l, frame) > volume_at(l, frame - 1) + 1 &&
        volume_at(l, frame - 1) <= volume_at(l, frame - 2))
        return false;
    if (is_bend(cell, last) || last->pitch != cell_at(l, frame - 3)->pitch ||
        last->pitch != cell_at(l, frame - 2)->pitch)
        return true;
    for (int back = 2; back <= CYCLE_FRAMES; back++)
        if (cell_at(l, frame - back)->pitch == cell->pitch)
            return true;
    return false;
}

static bool is_same_kind(const ct_cell *a, const ct_cell *b) {
    return a->flags == b->flags && a->unit == b->unit && a->length == b->length;
}

// Whether the two differ by no more than a vibrato and a step of an envelope would make them.
static bool is_same_note(const ct_cell *a, const ct_cell *b) {
    return is_same_kind(a, b) && is_bend(a, b) && ABS(a->level - b->level) <= 1;
}

// Whether the pitch wavers to `cell`'s around this frame.
static bool wavers_to(lane l, int frame, const ct_cell *cell) {
    if (!is_bend(cell, cell_at(l, frame)) && !is_bend(cell, cell_at(l, frame + 1)))
        return false;
    bool above = false, below = false;
    for (int at = frame - CYCLE_FRAMES; at <= frame + CYCLE_FRAMES; at++) {
        const ct_cell *near = cell_at(l, at);
        above |= is_bend(cell, near) && near->pitch >= cell->pitch;
        below |= is_bend(cell, near) && near->pitch <= cell->pitch;
    }
    return above && below;
}

// Whether an arpeggio that goes on from row to row has `cell`'s pitch around this frame.
static bool arpeggiates_to(lane l, int frame, const ct_cell *cell) {
    int jumps = 0;
    bool has_pitch = false;
    for (int at = frame - ARPEGGIO_FRAMES; at <= frame + ARPEGGIO_FRAMES; at++) {
        jumps += !is_bend(cell_at(l, at), cell_at(l, at + 1));
        has_pitch |= cell_at(l, at)->pitch == cell->pitch;
    }
    return has_pitch && jumps > ARPEGGIO_FRAMES;
}

// The pitch and the level may each keep time with the rows or with the ticks, so they are found apart.
static bool is_other_phase(lane l, int frame, int other) {
    const ct_cell *cell = cell_at(l, frame), *early = cell_at(l, other), *late = cell_at(l, other + 1);
    if ((!is_same_kind(cell, early) && !is_same_kind(cell, late)) ||
        (cell->level != early->level && cell->level != late->level))
        return false;
    return cell->pitch == early->pitch || cell->pitch == late->pitch || wavers_to(l, other, cell) ||
           (arpeggiates_to(l, other, cell) && arpeggiates_to(l, frame, early));
}

static bool is_found(comparison c, lane l, int frame, int other) {
    return is_matched(l, frame, other) || (c.forgives_phase && is_other_phase(l, frame, other));
}

// Whether the frames on either side of this one belong to different rows, as far as their sound tells.
static bool is_at_change(lane l, int frame) {
    const ct_cell *before = cell_at(l, frame - 1), *after = cell_at(l, frame + 1);
    return !is_same_kind(before, after) || !is_bend(before, after) || ABS(before->level - after->level) > 2;
}

// Whether the other pass goes straight from the frame before this one to the frame after it, and is heard to.
static bool is_skipped(lane l, int frame, int other) {
    return alike(l, frame - 1, other) && alike(l, frame + 1, other + 1) &&
           !(alike(l, other - 1, other) && alike(l, other, other + 1) && alike(l, other + 1, other + 2));
}

// An extra frame lies between two that are found. So does one in which a new note meets an envelope that is a
// tick further on.
static bool is_explained(comparison c, lane l, int frame, int other) {
    if (is_found(c, l, frame, other))
        return true;
    if (!is_found(c, l, frame - 1, other - 1) || !is_found(c, l, frame + 1, other + 1) ||
        !(is_skipped(l, frame, other) || is_at_change(l, frame)))
        return false;
    for (int at = other; c.forgives_phase && at <= other + 1; at++)
        if (cell_at(l, frame)->pitch == cell_at(l, at)->pitch &&
            is_same_note(cell_at(l, frame), cell_at(l, at)) && alike(l, frame + 1, at + 1))
            return true;
    return continues_note(l, frame);
}

static bool voice_agrees(comparison c, int voice, int frame, int lag) {
    lane l = {c.timeline, voice};
    return is_explained(c, l, frame, frame + lag) && is_explained(c, l, frame + lag, frame - 1);
}

static bool frame_agrees(comparison c, int frame, int lag) {
    for (int voice = 0; voice < c.timeline->voices; voice++)
        if (!voice_agrees(c, voice, frame, lag))
            return false;
    return true;
}

// The frames before this one can be compared with those `lag` later.
static int comparable_end(const ct_timeline *timeline, int lag) {
    return ct_timeline_frames(timeline) - lag - 3;
}

// The earliest frame, down to `from`, from which all agree up to `to`.
static int agrees_from(comparison c, int from, int to, int lag) {
    int frame = MIN(to, comparable_end(c.timeline, lag));
    while (frame > from && frame_agrees(c, frame - 1, lag))
        frame--;
    return frame;
}

// Rules most lags out at once, even if the recording ends in a long note.
static bool passes_spot_checks(comparison c, int from, int lag) {
    int64_t span = comparable_end(c.timeline, lag) - from;
    for (int check = 0; check < SPOT_CHECKS; check++)
        if (!frame_agrees(c, from + 1 + (int)(span * check / SPOT_CHECKS), lag))
            return false;
    return true;
}

// Each pass may be like the one before while a voice drifts away from the others, so all are compared with
// the first. Returns their mean length, or 0 if one differs.
static double measure_passes(comparison c, ct_pass first) {
    int lag = first.frames, passes = 1, from = first.start + 1;
    for (; from + first.frames / 2 < comparable_end(c.timeline, lag + first.frames + 2); passes++) {
        int next = lag + first.frames + 2;
        while (agrees_from(c, from, first.start + first.frames, next) > from)
            if (--next < lag + first.frames - 1)
                return 0;
        lag = next;
    }
    return (lag + 0.5) / passes;
}

// A jump is best where the recording goes on just as the loop will, and then where few notes are held.
static int seam_cost(const ct_timeline *timeline, ct_pass pass) {
    int cost = 0;
    for (lane l = {timeline, 0}; l.voice < timeline->voices; l.voice++) {
        for (int frame = MAX(pass.start - 1, 0); frame < pass.start + SEAM_FRAMES; frame++)
            cost += alike(l, frame, frame + pass.frames) ? 0 : timeline->voices;
        cost += pass.start && cell_at(l, pass.start)->flags && continues_note(l, pass.start);
    }
    return cost;
}

static ct_pass choose_seam(const ct_timeline *timeline, ct_pass earliest) {
    ct_pass best = earliest, pass = earliest;
    int least = G_MAXINT;
    for (; pass.start <= earliest.start + earliest.frames / 2; pass.start++) {
        if (pass.start > earliest.start + TIDY_FRAMES && least < timeline->voices)
            break;
        int cost = seam_cost(timeline, pass);
        if (cost < least) {
            least = cost;
            best = pass;
        }
    }
    return best;
}

// Of `lag` frames or one more, whichever keeps the tempo and has the better jump.
static ct_pass choose_pass(const ct_timeline *timeline, int start, int lag, double mean) {
    ct_pass best = {0};
    for (int frames = lag; frames <= lag + 1; frames++) {
        if (fabs(frames - mean) * TEMPO_PARTS > mean)
            continue;
        ct_pass pass = choose_seam(timeline, (ct_pass){start, frames});
        int saving = best.frames ? seam_cost(timeline, best) - seam_cost(timeline, pass) : 1;
        if (saving > 0 || (saving == 0 && pass.start < best.start))
            best = pass;
    }
    return best;
}

static ct_pass try_lag(comparison c, int latest_start, int lag) {
    if (!passes_spot_checks(c, latest_start, lag))
        return (ct_pass){0};
    int start = agrees_from(c, 1, G_MAXINT, lag);
    start = start > 1 ? start : 0; // the first frame has none before it to be judged by
    double mean = start <= latest_start ? measure_passes(c, (ct_pass){start, lag}) : 0;
    return choose_pass(c.timeline, start, lag, mean);
}

ct_pass ct_fold_second_pass(const ct_timeline *timeline, ct_pass first, int second_frames) {
    int end = first.start + first.frames, halfway = first.start + first.frames / 2;
    if (ABS(second_frames - first.frames) * TEMPO_PARTS > first.frames)
        return (ct_pass){0};
    for (int lag = first.frames - 1; lag <= first.frames; lag++) {
        int start = agrees_from((comparison){timeline, false}, first.start, end + first.frames / 2, lag);
        if (start <= halfway)
            return choose_seam(timeline, (ct_pass){start, first.frames});
    }
    return (ct_pass){0};
}

bool ct_passes_are_near(const ct_timeline *timeline, ct_pass first, int second_frames) {
    for (int lag = first.frames - 1; lag <= first.frames && ABS(second_frames - first.frames) <= 1; lag++)
        if (agrees_from((comparison){timeline, true}, first.start, first.start + first.frames, lag) <=
            first.start)
            return true;
    return false;
}

// Passes of one whole length leave a vibrato no reason to be out of step but the song's own, so that is kept.
static ct_pass shorten_exact_loop(const ct_timeline *timeline, int period) {
    int start = ct_earliest_loop_start(timeline, period);
    for (int passes = period / SHORTEST_PASS_FRAMES; passes > 0; passes--) {
        bool is_whole = period % passes == 0;
        for (int lag = period / passes; lag >= period / passes - is_whole; lag--) {
            ct_pass pass = try_lag((comparison){timeline, !is_whole}, start + 1, lag);
            if (pass.frames && pass.start + pass.frames + pass.frames / 2 <= start + period)
                return pass;
        }
    }
    return (ct_pass){0};
}

ct_pass ct_find_near_loop(const ct_timeline *timeline, int period) {
    if (period)
        return shorten_exact_loop(timeline, period);
    int frames = ct_timeline_frames(timeline);
    ct_pass pass = {0};
    for (int lag = SHORTEST_PASS_FRAMES; !pass.frames && lag <= frames * 3 / 8; lag++)
        pass = try_lag((comparison){timeline, true}, frames / 4, lag);
    return pass;
}

enum { PROBES = 512, LONGEST_GUESS_FRAMES = 36000, CLOSE_PERCENT = 96, LEAST_PERCENT = 50 };

typedef struct {
    int frame, voice;
} probe;

static bool starts_note(lane l, int frame) {
    return !continues_note(l, frame);
}

// Notes from all over the frames from `from` up to `to`.
static GArray *choose_probes(const ct_timeline *timeline, int from, int to) {
    GArray *probes = g_array_new(false, false, sizeof(probe));
    for (int i = 0, step = MAX((to - from) / PROBES, 1); i < PROBES; i++) {
        for (int cell = 0; cell < step * timeline->voices; cell++) {
            probe p = {from + i * step + cell / timeline->voices, (i + cell) % timeline->voices};
            if (starts_note((lane){timeline, p.voice}, p.frame)) {
                g_array_append_val(probes, p);
                break;
            }
        }
    }
    return probes;
}

static bool comes_again(lane l, int frame, int lag) {
    for (int other = frame + lag; other <= frame + lag + 1; other++)
        if (is_same_note(cell_at(l, frame), cell_at(l, other)) && !alike(l, other - 1, other))
            return true;
    return false;
}

// Where the notes start to come again at least three quarters as often as they do later on.
static int end_of_intro(const ct_timeline *timeline, int lag, double share) {
    int best = 0;
    double lead = 0, least = 0;
    for (int frame = 0; frame < MIN(LONGEST_GUESS_FRAMES, ct_timeline_frames(timeline) / 3); frame++) {
        for (lane l = {timeline, 0}; l.voice < timeline->voices; l.voice++)
            if (starts_note(l, frame))
                lead += comes_again(l, frame, lag) - share * 3 / 4;
        if (lead < least) {
            least = lead;
            best = frame + 1;
        }
    }
    return best;
}

ct_pass ct_guess_loop(const ct_timeline *timeline) {
    int frames = ct_timeline_frames(timeline), longest = MIN(frames / 3, LONGEST_GUESS_FRAMES), most = 0;
    g_autoptr(GArray) probes = choose_probes(timeline, longest / 4, 2 * longest);
    g_autofree int *scores = g_new0(int, longest + 1);
    for (guint i = 0; i < probes->len; i++) {
        probe p = g_array_index(probes, probe, i);
        for (int lag = 2 * SHORTEST_PASS_FRAMES; lag <= longest; lag++) {
            scores[lag] += comes_again((lane){timeline, p.voice}, p.frame, lag);
            most = MAX(most, scores[lag]);
        }
    }
    if (!most || 100 * most < LEAST_PERCENT * (int)probes->len)
        return (ct_pass){0};
    int lag = 0;
    while (100 * scores[lag] < CLOSE_PERCENT * most)
        lag++;
    return choose_pass(timeline, end_of_intro(timeline, lag, (double)scores[lag] / probes->len), lag,
                       lag + 0.5);
}
