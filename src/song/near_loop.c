// A row that starts at a fraction of a tick is played in the next whole one. So if a pass takes `lag` ticks
// and a fraction, each note comes again either `lag` or `lag` + 1 frames later, and may last a frame more or
// less. With rows of 2.5 ticks, one pass may be AAABBCCC and the next AABBBCC.
//
// Two passes agree if every frame of either is in the other at one of those two distances, or is such an
// extra frame of a note. The test is strict about everything else, since a variation that was taken for
// timing would be lost from the song. Every lag is tried, and a few spot checks rule nearly all of them out.
#include "song/near_loop.h"

#include <math.h>

enum { SHORTEST_PASS_FRAMES = 120 };
// A pass is cut to whole ticks, which may change its tempo by one part in so many.
enum { TEMPO_PARTS = 400 };
// How far to look for the rest of a vibrato's or an arpeggio's cycle.
enum { CYCLE_FRAMES = 32, ARPEGGIO_FRAMES = 4 };
enum { SPOT_CHECKS = 64 };
// The *seam* is the loop's jump. So many frames after it are compared, and it may move so far to be tidier.
enum { SEAM_FRAMES = 3, TIDY_FRAMES = 256 };

typedef struct {
    const ct_song *song;
    bool forgives_phase; // of a vibrato or an arpeggio that runs on from note to note
} comparison;

// One voice of the recording.
typedef struct {
    const ct_timeline *timeline;
    int voice;
    int step; // of its volume
} lane;

static lane lane_of(const ct_song *song, int voice) {
    return (lane){&song->timeline, voice, ct_volume_step(ct_song_voice(song, voice)->level_bits)};
}

static const ct_cell *cell_at(lane l, int frame) {
    return ct_timeline_cell(l.timeline, CLAMP(frame, 0, ct_timeline_frames(l.timeline) - 1), l.voice);
}

static bool alike(lane l, int a, int b) {
    return ct_cells_sound_alike(cell_at(l, a), cell_at(l, b));
}

// Whether a frame goes on with the note before it, and so starts none.
static bool continues_note(lane l, int frame) {
    const ct_cell *cell = cell_at(l, frame), *last = cell_at(l, frame - 1);
    if (!cell->flags)
        return true;
    if (cell->flags & CT_EVENT_FLAGS & ~last->flags || !last->flags)
        return false;
    int volume = ct_cell_volume(last, l.step), before = ct_cell_volume(cell_at(l, frame - 2), l.step);
    if (ct_cell_volume(cell, l.step) > volume + l.step && volume <= before)
        return false; // an attack
    if (ct_pitches_are_close(cell, last) || last->pitch != cell_at(l, frame - 3)->pitch ||
        last->pitch != cell_at(l, frame - 2)->pitch)
        return true;
    // A jump from a steady pitch is a new note, unless it goes back to a pitch of the same arpeggio.
    for (int back = 2; back <= CYCLE_FRAMES; back++)
        if (cell_at(l, frame - back)->pitch == cell->pitch)
            return true;
    return false;
}

static bool is_same_kind(const ct_cell *a, const ct_cell *b) {
    return a->flags == b->flags && a->unit == b->unit && a->length == b->length && a->patch == b->patch;
}

// Whether the two differ by no more than a vibrato and so many steps of an envelope would make them.
static bool is_same_note(lane l, int a, int b, int steps) {
    const ct_cell *first = cell_at(l, a), *second = cell_at(l, b);
    return is_same_kind(first, second) && ct_pitches_are_close(first, second) &&
           ABS(first->level - second->level) <= steps * l.step;
}

// Whether the pitch wavers to `cell`'s around this frame.
static bool wavers_to(lane l, int frame, const ct_cell *cell) {
    if (!ct_pitches_are_close(cell, cell_at(l, frame)) && !ct_pitches_are_close(cell, cell_at(l, frame + 1)))
        return false;
    bool above = false, below = false;
    for (int at = frame - CYCLE_FRAMES; at <= frame + CYCLE_FRAMES; at++) {
        const ct_cell *near = cell_at(l, at);
        above |= ct_pitches_are_close(cell, near) && near->pitch >= cell->pitch;
        below |= ct_pitches_are_close(cell, near) && near->pitch <= cell->pitch;
    }
    return above && below;
}

// Whether an arpeggio that goes on from row to row has `cell`'s pitch around this frame.
static bool arpeggiates_to(lane l, int frame, const ct_cell *cell) {
    int jumps = 0;
    bool has_pitch = false;
    for (int at = frame - ARPEGGIO_FRAMES; at <= frame + ARPEGGIO_FRAMES; at++) {
        jumps += !ct_pitches_are_close(cell_at(l, at), cell_at(l, at + 1));
        has_pitch |= cell_at(l, at)->pitch == cell->pitch;
    }
    return has_pitch && jumps > ARPEGGIO_FRAMES;
}

// Here and below, `frame` is compared with the frames `other` and `other` + 1 of the other pass.
//
// The pitch and the level may each keep time with the rows or with the ticks, so they are matched apart.
static bool is_other_phase(lane l, int frame, int other) {
    const ct_cell *cell = cell_at(l, frame), *early = cell_at(l, other), *late = cell_at(l, other + 1);
    if ((!is_same_kind(cell, early) && !is_same_kind(cell, late)) ||
        (cell->level != early->level && cell->level != late->level))
        return false;
    return cell->pitch == early->pitch || cell->pitch == late->pitch || wavers_to(l, other, cell) ||
           (arpeggiates_to(l, other, cell) && arpeggiates_to(l, frame, early));
}

static bool is_found(comparison c, lane l, int frame, int other) {
    return alike(l, frame, other) || alike(l, frame, other + 1) ||
           (c.forgives_phase && is_other_phase(l, frame, other));
}

// Whether the other pass goes straight from the frame before this one to the frame after it. In a stretch
// where nothing changes, that would prove nothing.
static bool is_skipped(lane l, int frame, int other) {
    return alike(l, frame - 1, other) && alike(l, frame + 1, other + 1) &&
           !(alike(l, other - 1, other) && alike(l, other, other + 1) && alike(l, other + 1, other + 2));
}

// A frame that is not found may be an extra one, if both its neighbours are found. It must then be skipped by
// the other pass, or lie where one row gives way to the next, and it must not start a note of its own.
static bool is_explained(comparison c, lane l, int frame, int other) {
    if (is_found(c, l, frame, other))
        return true;
    if (!is_found(c, l, frame - 1, other - 1) || !is_found(c, l, frame + 1, other + 1))
        return false;
    if (!is_skipped(l, frame, other) && is_same_note(l, frame - 1, frame + 1, 2))
        return false;
    // A new note may meet an envelope that is a tick further on.
    for (int at = other; c.forgives_phase && at <= other + 1; at++)
        if (cell_at(l, frame)->pitch == cell_at(l, at)->pitch && is_same_note(l, frame, at, 1) &&
            alike(l, frame + 1, at + 1))
            return true;
    return continues_note(l, frame);
}

static bool frame_agrees(comparison c, int frame, int lag) {
    for (int voice = 0; voice < c.song->timeline.voices; voice++) {
        lane l = lane_of(c.song, voice);
        if (!is_explained(c, l, frame, frame + lag) || !is_explained(c, l, frame + lag, frame - 1))
            return false;
    }
    return true;
}

// The frames before this one can be compared with those `lag` later.
static int comparable_end(comparison c, int lag) {
    return ct_timeline_frames(&c.song->timeline) - lag - 3;
}

// The earliest frame, down to `from`, from which all agree up to `to`.
static int agrees_from(comparison c, int from, int to, int lag) {
    int frame = MIN(to, comparable_end(c, lag));
    while (frame > from && frame_agrees(c, frame - 1, lag))
        frame--;
    return frame;
}

// Each pass may be like the one before while a voice drifts away from the others, so all are compared with
// the first. Returns their mean length, or 0 if one differs.
static double measure_passes(comparison c, ct_pass first) {
    int lag = first.frames, passes = 1, from = first.start + 1;
    for (; from + first.frames / 2 < comparable_end(c, lag + first.frames + 2); passes++) {
        int next = lag + first.frames + 2;
        while (agrees_from(c, from, first.start + first.frames, next) > from)
            if (--next < lag + first.frames - 1)
                return 0;
        lag = next;
    }
    return (lag + 0.5) / passes;
}

// A jump is best where the recording goes on just as the loop will, and then where few notes are held. One
// frame that differs outweighs a held note on every voice.
static int seam_cost(const ct_song *song, ct_pass pass) {
    int cost = 0, voices = song->timeline.voices;
    for (int voice = 0; voice < voices; voice++) {
        lane l = lane_of(song, voice);
        for (int frame = MAX(pass.start - 1, 0); frame < pass.start + SEAM_FRAMES; frame++)
            cost += alike(l, frame, frame + pass.frames) ? 0 : voices;
        cost += pass.start && cell_at(l, pass.start)->flags && continues_note(l, pass.start);
    }
    return cost;
}

static ct_pass choose_seam(const ct_song *song, ct_pass earliest) {
    ct_pass best = earliest, pass = earliest;
    int least = G_MAXINT;
    for (; pass.start <= earliest.start + earliest.frames / 2; pass.start++) {
        if (pass.start > earliest.start + TIDY_FRAMES && least < song->timeline.voices)
            break;
        int cost = seam_cost(song, pass);
        if (cost < least) {
            least = cost;
            best = pass;
        }
    }
    return best;
}

// Chooses a pass of `lag` frames or of one more: whichever keeps the tempo and has the better jump.
static ct_pass choose_pass(const ct_song *song, int start, int lag, double mean) {
    ct_pass best = {0};
    for (int frames = lag; frames <= lag + 1; frames++) {
        if (fabs(frames - mean) * TEMPO_PARTS > mean)
            continue;
        ct_pass pass = choose_seam(song, (ct_pass){start, frames});
        int saving = best.frames ? seam_cost(song, best) - seam_cost(song, pass) : 1;
        if (saving > 0 || (saving == 0 && pass.start < best.start))
            best = pass;
    }
    return best;
}

static ct_pass try_lag(comparison c, int latest_start, int lag) {
    // Spot checks rule most lags out at once, even if the recording ends in a long note.
    int64_t span = comparable_end(c, lag) - latest_start;
    for (int check = 0; check < SPOT_CHECKS; check++)
        if (!frame_agrees(c, latest_start + 1 + (int)(span * check / SPOT_CHECKS), lag))
            return (ct_pass){0};
    int start = agrees_from(c, 1, G_MAXINT, lag);
    start = start > 1 ? start : 0; // the first frame has none before it to be judged by
    double mean = start <= latest_start ? measure_passes(c, (ct_pass){start, lag}) : 0;
    return choose_pass(c.song, start, lag, mean);
}

ct_pass ct_fold_second_pass(const ct_song *song, ct_pass first, int second_frames) {
    int end = first.start + first.frames, halfway = first.start + first.frames / 2;
    if (ABS(second_frames - first.frames) * TEMPO_PARTS > first.frames)
        return (ct_pass){0};
    for (int lag = first.frames - 1; lag <= first.frames; lag++) {
        int start = agrees_from((comparison){song, false}, first.start, end + first.frames / 2, lag);
        if (start <= halfway)
            return choose_seam(song, (ct_pass){start, first.frames});
    }
    return (ct_pass){0};
}

bool ct_passes_are_near(const ct_song *song, ct_pass first, int second_frames) {
    int end = first.start + first.frames;
    for (int lag = first.frames - 1; lag <= first.frames && ABS(second_frames - first.frames) <= 1; lag++)
        if (agrees_from((comparison){song, true}, first.start, end, lag) <= first.start)
            return true;
    return false;
}

// Tries each number of passes that the period could hold, the most first. If they are a whole number of ticks
// each, a vibrato that is out of step is the song's own doing, so it is not forgiven.
static ct_pass shorten_exact_loop(const ct_song *song, int period) {
    int start = ct_earliest_loop_start(&song->timeline, period);
    for (int passes = period / SHORTEST_PASS_FRAMES; passes > 0; passes--) {
        bool is_whole = period % passes == 0;
        for (int lag = period / passes; lag >= (period - 1) / passes; lag--) {
            ct_pass pass = try_lag((comparison){song, !is_whole}, start + 1, lag);
            if (pass.frames && pass.start + pass.frames + pass.frames / 2 <= start + period)
                return pass;
        }
    }
    return (ct_pass){0};
}

ct_pass ct_find_near_loop(const ct_song *song, int period) {
    if (period)
        return shorten_exact_loop(song, period);
    // The intro may take a quarter of the recording, and the rest must hold two passes.
    int frames = ct_timeline_frames(&song->timeline);
    ct_pass pass = {0};
    for (int lag = SHORTEST_PASS_FRAMES; !pass.frames && lag <= frames * 3 / 8; lag++)
        pass = try_lag((comparison){song, true}, frames / 4, lag);
    return pass;
}

// ---- Guessing ----
//
// When no pass agrees with the next, some notes are picked as probes, and each lag is judged by how many of
// them come again after it. The shortest lag that is nearly as good as the best is the loop.

enum { PROBES = 512, LONGEST_GUESS_FRAMES = 36000, CLOSE_PERCENT = 96, LEAST_PERCENT = 50 };

static bool comes_again(lane l, int frame, int lag) {
    for (int other = frame + lag; other <= frame + lag + 1; other++)
        if (is_same_note(l, frame, other, 1) && !alike(l, other - 1, other))
            return true;
    return false;
}

// Looks for a note in `frames` from `from` on, trying the voices in turn from `first_voice`. If there is one,
// adds 1 to the hits of each lag up to `longest` after which it comes again, and returns true.
static bool try_probe(const ct_song *song, int from, int frames, int first_voice, int *hits, int longest) {
    int voices = song->timeline.voices;
    for (int cell = 0; cell < frames * voices; cell++) {
        lane l = lane_of(song, (first_voice + cell) % voices);
        int frame = from + cell / voices;
        if (continues_note(l, frame))
            continue;
        for (int lag = 2 * SHORTEST_PASS_FRAMES; lag <= longest; lag++)
            hits[lag] += comes_again(l, frame, lag);
        return true;
    }
    return false;
}

// Where the notes start to come again at least three quarters as often as `share`, which is how often they do
// later on. That is the lowest point of a running sum.
static int end_of_intro(const ct_song *song, int lag, double share) {
    int best = 0;
    double lead = 0, least = 0;
    for (int frame = 0; frame < MIN(LONGEST_GUESS_FRAMES, ct_timeline_frames(&song->timeline) / 3); frame++) {
        for (int voice = 0; voice < song->timeline.voices; voice++)
            if (!continues_note(lane_of(song, voice), frame))
                lead += comes_again(lane_of(song, voice), frame, lag) - share * 3 / 4;
        if (lead < least) {
            least = lead;
            best = frame + 1;
        }
    }
    return best;
}

ct_pass ct_guess_loop(const ct_song *song) {
    int longest = MIN(ct_timeline_frames(&song->timeline) / 3, LONGEST_GUESS_FRAMES);
    int from = longest / 4, step = MAX((2 * longest - from) / PROBES, 1), probes = 0, most = 0;
    g_autofree int *hits = g_new0(int, longest + 1);
    for (int i = 0; i < PROBES; i++)
        probes += try_probe(song, from + i * step, step, i, hits, longest);
    for (int lag = 0; lag <= longest; lag++)
        most = MAX(most, hits[lag]);
    if (!most || 100 * most < LEAST_PERCENT * probes)
        return (ct_pass){0};
    int lag = 0;
    while (100 * hits[lag] < CLOSE_PERCENT * most)
        lag++;
    return choose_pass(song, end_of_intro(song, lag, (double)hits[lag] / probes), lag, lag + 0.5);
}
