// Cuts frames out of an imported track, and plays them as a pattern.
#include "formats/tune/read/chip.h"

#include <math.h>

static int order_at(const ct_timeline *timeline, int frame) {
    return ct_timeline_position(timeline, frame).order;
}

// From where the first tracker frame is first played until the song leaves the range or goes back.
static void find_frames(tn_pattern *pattern, const ct_timeline *timeline, int frames) {
    int from = 0;
    while (from < frames && order_at(timeline, from) != (int)pattern->first)
        from++;
    int to = MIN(from + 1, frames);
    for (; to < frames && order_at(timeline, to) <= (int)pattern->last; to++) {
        ct_position now = ct_timeline_position(timeline, to), last = ct_timeline_position(timeline, to - 1);
        if (now.order < last.order || (now.order == last.order && now.row < last.row))
            break;
    }
    pattern->from = from;
    pattern->to = from < frames && order_at(timeline, to - 1) == (int)pattern->last ? to : from;
}

bool tn_cut_frames(tn_score *score, tn_pattern *pattern) {
    const ct_song *song = ct_soundtrack_track(pattern->imported, 0);
    int frames = ct_timeline_frames(&song->timeline) - !song->timeline.loops, last_order = 0;
    for (int frame = 0; frame < frames; frame++)
        last_order = MAX(last_order, order_at(&song->timeline, frame));
    if (song->flow || (pattern->by_frames && !song->from_tracker))
        return tn_fail_at(&score->in, pattern->source.place,
                          song->flow ? "this song branches, so it has no stretches; import one that does not"
                                     : "only a tracker's module has frames; use time= instead");
    pattern->from = pattern->by_time ? (int)lround(MIN(pattern->first * ct_song_exact_hz(song), frames)) : 0;
    pattern->to =
        pattern->by_time ? (int)lround(MIN(pattern->last * ct_song_exact_hz(song), frames + 1)) : frames;
    if (pattern->by_frames)
        find_frames(pattern, &song->timeline, frames);
    if (pattern->from < pattern->to && pattern->to <= frames)
        return true;
    if (pattern->by_frames)
        return tn_fail_at(&score->in, pattern->source.place,
                          "the song does not play from frame %02X on to %02X, and its last is %02X; choose "
                          "frames that it plays in a row",
                          (int)pattern->first, (int)pattern->last, last_order);
    return tn_fail_at(&score->in, pattern->source.place,
                      "the stretch is empty or past the song's %.2f seconds; choose a time within them",
                      (double)frames / song->rate_hz);
}

// Returns false if the cell cannot be moved that far.
static bool transpose(const tn_chip *chip, int voice, ct_cell *cell, const int32_t *scale, int semitones) {
    if (!semitones || cell->pitch < chip->lowest_period ||
        (chip->is_transposed && !chip->is_transposed(cell, voice)))
        return true;
    for (int note = 0; note < CT_SCALE_NOTES; note++)
        cell->note = scale[note] == cell->pitch ? note : cell->note;
    int offset = cell->pitch - scale[cell->note], note = cell->note + semitones;
    bool is_bend = ABS(offset) < chip->near_periods;
    int pitch = note >= 0 && note < CT_SCALE_NOTES && is_bend
                    ? scale[note] + offset
                    : chip->transpose_period(cell->pitch, semitones);
    cell->pitch = CLAMP(pitch, 0, UINT16_MAX);
    cell->note = CLAMP(note, 0, CT_SCALE_NOTES - 1);
    return pitch >= chip->lowest_period && pitch <= chip->top_pitches[voice];
}

static void take_frame(tn_performer *p, const tn_pattern *pattern, int frame, ct_cell *cells) {
    const tn_chip *chip = p->stage->chip;
    const ct_song *source = ct_soundtrack_track(pattern->imported, 0);
    memcpy(cells, ct_timeline_cell(&source->timeline, frame, 0), source->timeline.voices * sizeof *cells);
    for (int voice = 0; voice < chip->voices; voice++) {
        bool fits =
            transpose(chip, voice, &cells[voice], source->chips[0]->scale, p->state->transposed[voice]);
        g_autofree char *where =
            !fits && frame >= pattern->from ? ct_song_describe_frame(source, frame) : NULL;
        if (where)
            tn_fail_off_chip(p, pattern->place, voice, where);
        if (chip->sample_voices >> voice & 1 && cells[voice].flags & CT_RESTART && frame >= pattern->from)
            cells[voice].pitch =
                tn_add_sample(p->stage, pattern->imported->samples->pdata[cells[voice].pitch]);
    }
}

void tn_play_frames(tn_performer *p, const tn_pattern *pattern) {
    const ct_song *source = ct_soundtrack_track(pattern->imported, 0);
    for (int frame = MAX(pattern->from - 1, 0); frame < pattern->to && !p->stage->score->in.failed; frame++) {
        ct_cell cells[TN_TIMELINE_VOICES] = {{0}};
        take_frame(p, pattern, frame, cells);
        if (frame < pattern->from)
            memcpy(p->before, cells, sizeof p->before);
        else
            ct_timeline_append(&p->section->timeline, cells, (ct_position){.line = pattern->place.line});
    }
    for (guint i = 0; i < source->cues->len; i++) {
        ct_cue cue = g_array_index(source->cues, ct_cue, i);
        g_array_append_vals(p->section->cues, &(ct_cue){cue.frame - pattern->from, cue.value},
                            cue.frame >= pattern->from && cue.frame < pattern->to);
    }
}
