// Dropping every sixth frame would take a different frame out of each note, so that no two were equal any
// more, and the packer depends on their being so. Instead each note starts in the nearest new frame, and is
// resampled from its own start. The intro, the loop and each section are rounded apart, so that their edges
// stay edges.
#include "song/retime.h"

enum { SWEEP_EVENTS = CT_RETUNE | CT_RESWEEP, SAMPLE_EVENTS = CT_RESTART | CT_STOP };

// A loop is repeated until rounding its length changes the tempo by no more than one part in this.
enum { TEMPO_PARTS = 500 };

// The song is taken in *stretches*: the intro and the loop; or else the song or its sections, and then its
// last frame. `elapsed` counts old frames from the song's start, and runs on through repeats of the loop.
typedef struct {
    const ct_song *song;
    const ct_timeline *old;
    ct_timeline *new;
    int from_hz, to_hz;
    int stretches;
    int *old_edges, *new_edges; // each stretch's start, and then the end
    ct_retime_loss loss;
} retimer;

static int scaled(const retimer *r, int frames) {
    return (int)(((int64_t)frames * r->to_hz + r->from_hz / 2) / r->from_hz);
}

static int unscaled(const retimer *r, int frames) {
    return (int)((int64_t)frames * r->from_hz / r->to_hz);
}

static int stretch_at(const retimer *r, const int *edges, int frame) {
    int stretch = r->stretches - 1;
    while (frame < edges[stretch])
        stretch--;
    return stretch;
}

static int new_frame(const retimer *r, int elapsed) {
    int stretch = stretch_at(r, r->old_edges, elapsed);
    return r->new_edges[stretch] + scaled(r, elapsed - r->old_edges[stretch]);
}

static const ct_cell *old_cell(const retimer *r, int elapsed, int voice) {
    return ct_timeline_cell(r->old, ct_timeline_frame_at(r->old, elapsed), voice);
}

static void find_edges(retimer *r, const ct_flow *flow) {
    int loop = ct_timeline_loop_frames(r->old), looped = loop;
    while (ABS((int64_t)scaled(r, looped) * r->from_hz - (int64_t)looped * r->to_hz) * TEMPO_PARTS >
           (int64_t)looped * r->to_hz)
        looped += loop;
    int last = r->stretches - 1;
    r->old_edges[last] = loop ? r->old->loop_start : ct_timeline_frames(r->old) - 1;
    r->old_edges[last + 1] = r->old_edges[last] + (loop ? looped : 1);
    for (int stretch = 0; stretch < last; stretch++) {
        r->old_edges[stretch + 1] = flow ? ct_flow_section_at(flow, stretch)->to : r->old_edges[last];
        int frames = r->old_edges[stretch + 1] - r->old_edges[stretch];
        r->new_edges[stretch + 1] = r->new_edges[stretch] + (frames ? MAX(scaled(r, frames), 1) : 0);
    }
    r->new_edges[last + 1] = r->new_edges[last] + (loop ? scaled(r, looped) : 1);
}

static bool starts_note(const retimer *r, int elapsed, int voice) {
    const ct_cell *cell = old_cell(r, elapsed, voice);
    return cell->mark >= CT_MARK_POSSIBLE || cell->flags & CT_EVENT_FLAGS ||
           cell->flags & ~old_cell(r, elapsed - 1, voice)->flags & CT_SOUNDS;
}

// The same sound, one frame on. An event of a voice that only has events leaves nothing.
static ct_cell held(ct_cell cell, const ct_chip_voice *voice) {
    if (cell.flags & CT_EVENT_FLAGS && !(cell.flags & (CT_SOUNDS | SWEEP_EVENTS)))
        return (ct_cell){0};
    cell.flags &= ~CT_EVENT_FLAGS;
    if (!voice->holds_length)
        cell.length = 0;
    cell.mark = CT_MARK_NONE;
    return cell;
}

// Plays the old frames from `from` up to `to` in `frames` new ones from `at` on. A silence that ends the note
// is kept, as it parts it from the next.
static void place_note(retimer *r, int voice, int from, int to, int at, int frames) {
    for (int frame = 0, last = -1; frame < frames; frame++) {
        int source = MIN(from + unscaled(r, frame), to - 1);
        bool keeps_gap = frame && frame == frames - 1 && !(old_cell(r, to - 1, voice)->flags & CT_SOUNDS);
        source = keeps_gap ? to - 1 : source;
        ct_cell cell = *old_cell(r, source, voice);
        for (int skipped = last + 1; frame && skipped < source; skipped++)
            cell.mark = MAX(cell.mark, old_cell(r, skipped, voice)->mark);
        *ct_timeline_cell(r->new, at + frame, voice) =
            source == last ? held(cell, ct_song_voice(r->song, voice)) : cell;
        last = source;
    }
}

// A sample must still be stopped or get its new rate, though the frame that did so is lost.
static void lose_note(retimer *r, int elapsed, int voice, ct_cell *survivor) {
    const ct_cell *cell = old_cell(r, elapsed, voice);
    if (cell->flags & CT_STOP && !(survivor->flags & SAMPLE_EVENTS))
        *survivor = (ct_cell){.level = survivor->level, .flags = (survivor->flags & CT_LOAD) | CT_STOP};
    if (cell->flags & CT_NEW_RATE && !(survivor->flags & CT_STOP)) {
        survivor->unit = cell->unit;
        survivor->flags |= survivor->flags & CT_RESTART ? 0 : CT_NEW_RATE;
    }
    bool is_note = cell->flags & CT_SOUNDS ? cell->mark >= CT_MARK_POSSIBLE : cell->flags & CT_RESTART;
    if (is_note && r->loss.notes++ == 0)
        r->loss = (ct_retime_loss){1, MAX(new_frame(r, elapsed) - 1, 0), voice};
}

// A note whose frame is taken goes in the next, but is never later than that. The stretch's last frame is
// kept for its last note.
static void retime_stretch(retimer *r, int voice, int stretch) {
    int old_end = r->old_edges[stretch + 1], new_end = r->new_edges[stretch + 1];
    for (int from = r->old_edges[stretch], to = 0, at = r->new_edges[stretch]; from < old_end; from = to) {
        for (to = from + 1; to < old_end && !starts_note(r, to, voice);)
            to++;
        int end = to == old_end ? new_end : MIN(new_frame(r, to), new_end - 1);
        if (end <= at && at <= new_frame(r, to) && at < new_end)
            end = at + 1;
        if (end > at)
            place_note(r, voice, from, to, at, end - at);
        else
            lose_note(r, from, voice, ct_timeline_cell(r->new, at - 1, voice));
        at = MAX(at, end);
    }
}

// The loop's cues come again in each repeat of it that is stored.
static GArray *retime_cues(const retimer *r, const GArray *cues) {
    GArray *moved = CT_ARRAY_OF(ct_cue);
    int loop = ct_timeline_loop_frames(r->old);
    for (int later = 0; r->old_edges[r->stretches - 1] + later < r->old_edges[r->stretches];
         later += MAX(loop, 1)) {
        for (guint i = 0; i < cues->len; i++) {
            ct_cue cue = g_array_index(cues, ct_cue, i);
            int stretch = stretch_at(r, r->old_edges, cue.frame);
            cue.frame = MIN(new_frame(r, cue.frame + later), r->new_edges[stretch + 1] - 1);
            if (!later || stretch == r->stretches - 1)
                g_array_append_val(moved, cue);
        }
    }
    return moved;
}

ct_retime_loss ct_retime(ct_song *song, int rate_hz) {
    ct_timeline old = song->timeline;
    int stretches = song->flow ? (int)song->flow->sections->len + 1 : 2;
    g_autofree int *old_edges = g_new0(int, stretches + 1), *new_edges = g_new0(int, stretches + 1);
    retimer r = {song, &old, &song->timeline, song->rate_hz, rate_hz, stretches, old_edges, new_edges, {0}};
    if (song->tick_us) { // only their ratio counts
        r.from_hz = G_USEC_PER_SEC;
        r.to_hz = rate_hz * song->tick_us;
    }
    find_edges(&r, song->flow);
    for (int section = 0; song->flow && section < stretches - 1; section++)
        *ct_flow_section_at(song->flow, section) =
            (ct_flow_section){new_edges[section], new_edges[section + 1]};
    ct_timeline_init(r.new, old.voices);
    r.new->loops = old.loops;
    r.new->loop_start = old.loops ? r.new_edges[1] : 0;
    g_autofree ct_cell *silence = g_new0(ct_cell, old.voices);
    for (int frame = 0; frame < new_edges[stretches]; frame++) {
        int stretch = stretch_at(&r, new_edges, frame);
        int elapsed = r.old_edges[stretch] + unscaled(&r, frame - r.new_edges[stretch]);
        ct_timeline_append(r.new, silence, ct_timeline_position(&old, ct_timeline_frame_at(&old, elapsed)));
    }
    for (int voice = 0; voice < old.voices; voice++)
        for (int stretch = 0; stretch < stretches; stretch++)
            retime_stretch(&r, voice, stretch);
    ct_settle_chips(song, r.new);
    g_autoptr(GArray) cues = song->cues;
    song->cues = retime_cues(&r, cues);
    song->rate_hz = rate_hz;
    song->tick_us = 0;
    song->retimed = true;
    ct_timeline_clear(&old);
    return r.loss;
}

void ct_retime_or_warn(ct_song *song, int rate_hz, const char *advice, ct_diags *diags) {
    ct_retime_loss loss = ct_retime(song, rate_hz);
    g_autofree char *where = ct_song_describe_frame(song, loss.frame);
    if (loss.notes)
        ct_warn_at(diags, ct_place_of(song, loss.frame), "rate",
                   "%s, %s: at %d Hz there is no frame for a note here (%d in all); %s", where,
                   ct_song_voice(song, loss.voice)->name, rate_hz, loss.notes, advice);
}
