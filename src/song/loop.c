// Notes and effects carry over a song's jump, so its second pass often differs from the first for a while:
// the first starts in silence, and the second under the last chord. The loop point goes where two successive
// passes start to agree, and what comes before is the intro. A second pass that differs only in the timing of
// its notes is not stored (near_loop.h).
//
// If no two passes ever agree, as when a tempo or a vibrato is out of step with the loop, the first pass
// repeats, keeping the notes that are held across the jump.
#include "song/loop.h"

#include "song/near_loop.h"

// How much later than it must a loop may start.
enum { TIDY_FRAMES = 256 };

static bool frames_sound_alike(const ct_timeline *timeline, int a, int b) {
    for (int voice = 0; voice < timeline->voices; voice++)
        if (!ct_cells_sound_alike(ct_timeline_cell(timeline, a, voice), ct_timeline_cell(timeline, b, voice)))
            return false;
    return true;
}

static bool repeats_in_next_pass(const ct_timeline *timeline, ct_pass pass, int frame, int voice) {
    const ct_cell *later = ct_timeline_cell(timeline, frame + pass.frames, voice);
    return ct_cells_sound_alike(ct_timeline_cell(timeline, frame, voice), later);
}

// The frame from which `voice` plays the rest of the pass just as it does in the next one.
static int agrees_from(const ct_timeline *timeline, ct_pass first, int voice) {
    int frame = first.start + first.frames;
    while (frame > first.start && repeats_in_next_pass(timeline, first, frame - 1, voice))
        frame--;
    return frame;
}

static int halfway(ct_pass first) {
    return first.start + first.frames / 2;
}

// A loop may as well start a little later than it must, if fewer held notes are then cut in two. One that can
// start with its pass stays there, and needs no intro.
static int tidy_start(const ct_timeline *timeline, ct_pass first, int earliest, int latest) {
    int best = earliest, fewest = G_MAXINT;
    for (int frame = earliest; earliest > first.start && frame <= MIN(latest, earliest + TIDY_FRAMES);
         frame++) {
        int held = 0;
        for (int voice = 0; voice < timeline->voices; voice++) {
            const ct_cell *cell = ct_timeline_cell(timeline, frame, voice);
            held += cell->flags & CT_SOUNDS && cell->mark != CT_MARK_NOTE;
        }
        if (held < fewest) {
            best = frame;
            fewest = held;
        }
    }
    return best;
}

static void loop_at(ct_timeline *timeline, int start, int frames) {
    ct_timeline_truncate(timeline, start + frames);
    timeline->loops = true;
    timeline->loop_start = start;
}

// Loops the first of two passes, if the second is as long and agrees with it from halfway on or sooner.
static bool loop_if_settled(ct_timeline *timeline, const int *pass_starts) {
    ct_pass first = {pass_starts[0], pass_starts[1] - pass_starts[0]};
    if (pass_starts[2] - pass_starts[1] != first.frames)
        return false;
    int start = first.start;
    for (int voice = 0; voice < timeline->voices; voice++) {
        int agrees = agrees_from(timeline, first, voice);
        start = MAX(start, agrees);
    }
    if (start > halfway(first))
        return false;
    loop_at(timeline, tidy_start(timeline, first, start, halfway(first)), first.frames);
    return true;
}

// Where a voice that never agrees stops holding what came over the jump: at its first note, if it has one.
static int first_note(const ct_timeline *timeline, ct_pass first, int voice, int limit) {
    for (int frame = first.start; frame < limit; frame++) {
        const ct_cell *cell = ct_timeline_cell(timeline, frame, voice);
        bool depends_on_earlier_frames = cell->flags & CT_SHAPED && !(cell->flags & CT_RESTART);
        if (cell->mark == CT_MARK_NOTE && !depends_on_earlier_frames)
            return frame;
    }
    return first.start;
}

ct_loop_fit ct_repeat_first_pass(ct_timeline *timeline, const int pass_starts[CT_LOOP_PASSES + 1]) {
    ct_pass first = {pass_starts[0], pass_starts[1] - pass_starts[0]};
    int second_frames = pass_starts[2] - pass_starts[1];
    int limit = MIN(halfway(first), first.start + second_frames), start = first.start;
    ct_loop_fit fit = {.frame = first.start + first.frames - 1, .voice = -1};
    // Each voice plays the second pass up to its join, and the first pass from there on.
    g_autofree int *joins = g_new(int, timeline->voices);
    for (int voice = 0; voice < timeline->voices; voice++) {
        joins[voice] = second_frames == first.frames ? agrees_from(timeline, first, voice) : G_MAXINT;
        if (joins[voice] > limit) {
            joins[voice] = first_note(timeline, first, voice, limit);
            int differs = joins[voice];
            while (second_frames == first.frames && repeats_in_next_pass(timeline, first, differs, voice))
                differs++;
            if (second_frames == first.frames && differs <= fit.frame)
                fit = (ct_loop_fit){.frame = differs, .voice = voice};
        }
        start = MAX(start, joins[voice]);
    }
    start = tidy_start(timeline, first, start, limit);
    for (int voice = 0; voice < timeline->voices; voice++)
        for (int frame = joins[voice]; frame < start; frame++)
            *ct_timeline_cell(timeline, frame + first.frames, voice) =
                *ct_timeline_cell(timeline, frame, voice);
    loop_at(timeline, start, first.frames);
    return fit;
}

bool ct_close_loop(ct_song *song, const int pass_starts[CT_LOOP_PASSES + 1]) {
    ct_timeline *timeline = &song->timeline;
    if (loop_if_settled(timeline, pass_starts))
        return true;
    ct_pass first = {pass_starts[0], pass_starts[1] - pass_starts[0]};
    ct_pass folded = ct_fold_second_pass(song, first, pass_starts[2] - pass_starts[1]);
    if (!loop_if_settled(timeline, pass_starts + 1))
        return false;
    if (folded.frames && folded.start + folded.frames < ct_timeline_frames(timeline))
        loop_at(timeline, folded.start, folded.frames);
    return true;
}

// A border is a stretch that both starts and ends the frames, as ABA does ABABA. The shortest period is what
// the longest border leaves, and that is found in linear time as in Knuth, Morris and Pratt's search.
int ct_find_period(const ct_timeline *timeline, int frames) {
    int first = ct_timeline_frames(timeline) - frames;
    g_autofree int *borders = g_new0(int, frames);
    for (int frame = 1, border = 0; frame < frames; frame++) {
        while (border && !frames_sound_alike(timeline, first + frame, first + border))
            border = borders[border - 1];
        if (frames_sound_alike(timeline, first + frame, first + border))
            border++;
        borders[frame] = border;
    }
    int period = frames - borders[frames - 1];
    return 2 * period <= frames ? period : 0;
}

int ct_earliest_loop_start(const ct_timeline *timeline, int period) {
    int start = ct_timeline_frames(timeline) - 2 * period;
    while (start > 0 && frames_sound_alike(timeline, start - 1, start - 1 + period))
        start--;
    return start;
}

void ct_loop_recording(ct_timeline *timeline, int period) {
    int start = ct_earliest_loop_start(timeline, period);
    ct_pass whole = {0, ct_timeline_frames(timeline)};
    loop_at(timeline, tidy_start(timeline, whole, start, start + period / 2), period);
}

void ct_song_extend(ct_song *song, int frames) {
    ct_timeline *timeline = &song->timeline;
    int period = ct_timeline_loop_frames(timeline);
    for (guint i = 0; period && i < song->cues->len; i++) {
        ct_cue cue = g_array_index(song->cues, ct_cue, i);
        if (cue.frame >= timeline->loop_start && cue.frame + period < frames)
            CT_APPEND(song->cues, ct_cue, cue.frame + period, cue.value);
    }
    g_autofree ct_cell *cells = g_new0(ct_cell, timeline->voices);
    for (int frame = ct_timeline_frames(timeline); frame < frames; frame++) {
        if (period) {
            memcpy(cells, ct_timeline_cell(timeline, frame - period, 0), timeline->voices * sizeof *cells);
            timeline->loop_start++;
        }
        ct_timeline_append(timeline, cells, ct_timeline_position(timeline, frame - MAX(period, 1)));
    }
}

void ct_song_truncate(ct_song *song, int frames) {
    ct_timeline_truncate(&song->timeline, frames);
    while (song->cues->len && g_array_index(song->cues, ct_cue, song->cues->len - 1).frame >= frames)
        g_array_set_size(song->cues, song->cues->len - 1);
}
