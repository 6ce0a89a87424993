// What a score does to imported tracks: it cuts stretches out of them to play as patterns, and sets their
// loops.
#include "formats/tune/read/chip_reader.h"

#include "song/loop.h"

#include <math.h>

// Also tells the score, whose songs must then stop such samples where they may be left running.
static bool note_looping_samples(tune_score *score, const ct_song *song) {
    bool loops = false;
    for (int i = 0; i < song->chip_count; i++)
        if (song->chips[i]->kind->score_reader->loops_samples)
            loops |= song->chips[i]->kind->score_reader->loops_samples(song);
    score->loops_samples |= loops;
    return loops;
}

// ---- Cutting a stretch. An "order" is what a tracker calls a frame. ----

static int order_at(const ct_timeline *timeline, int frame) {
    return ct_timeline_position(timeline, frame).order;
}

// The stretch starts where its first order is first played, and lasts until the song leaves the range or goes
// back.
static bool cut_by_orders(tune_lexer *in, tune_pattern *pattern, const ct_timeline *timeline, int frames) {
    int first = (int)pattern->first, last = (int)pattern->last, from = 0, highest = 0;
    while (from < frames && order_at(timeline, from) != first)
        from++;
    int to = from + 1;
    for (; to < frames && order_at(timeline, to) <= last; to++) {
        ct_position now = ct_timeline_position(timeline, to), before = ct_timeline_position(timeline, to - 1);
        if (now.order < before.order || (now.order == before.order && now.row < before.row))
            break;
    }
    pattern->from = from;
    pattern->to = to;
    if (from < frames && order_at(timeline, to - 1) == last)
        return true;
    for (int frame = 0; frame < frames; frame++)
        highest = MAX(highest, order_at(timeline, frame));
    return tune_fail_at(in, pattern->source.place,
                        "the song does not play from frame %02X on to %02X, and its last is %02X; choose "
                        "frames that it plays in a row",
                        first, last, highest);
}

// The frames of a track, without the one in which it falls silent.
static int playing_frames(const ct_timeline *timeline) {
    return ct_timeline_frames(timeline) - (timeline->loops ? 0 : 1);
}

bool tune_cut_stretch(tune_score *score, tune_pattern *pattern) {
    const ct_song *song = ct_soundtrack_track(pattern->imported, 0);
    tune_lexer *in = &score->in;
    tune_place place = pattern->source.place;
    note_looping_samples(score, song);
    if (ct_first_chip(song)->score_reader->cut_stretch)
        return ct_first_chip(song)->score_reader->cut_stretch(score, pattern);
    if (song->flow)
        return tune_fail_at(in, place,
                            "this song branches, so it has no stretches; import one that does not");
    if (pattern->by_frames && !song->from_tracker)
        return tune_fail_at(in, place, "only a tracker's module has frames; use time= instead");
    int frames = playing_frames(&song->timeline);
    if (pattern->by_frames)
        return cut_by_orders(in, pattern, &song->timeline, frames);
    double hz = ct_song_exact_hz(song);
    pattern->from = pattern->by_time ? (int)lround(MIN(pattern->first * hz, frames)) : 0;
    pattern->to = pattern->by_time ? (int)lround(MIN(pattern->last * hz, frames + 1)) : frames;
    return (pattern->from < pattern->to && pattern->to <= frames) ||
           tune_fail_at(in, place,
                        "the stretch is empty or past the song's %.2f seconds; choose a time within them",
                        (double)frames / song->rate_hz);
}

// ---- Playing a stretch ----

// A pitch on or near a note of the source's scale moves to the new note, and keeps its distance, so that a
// vibrato has the same shape everywhere. Any other is multiplied. Returns false if the result does not fit
// the channel.
static bool transpose(const tune_player *p, int channel, ct_cell *cell, const ct_song_chip *source) {
    const tune_chip_reader *rules = p->rules;
    int semitones = p->voices[channel].semitones;
    if (!semitones || (!cell->flags && !cell->pitch) || cell->pitch < rules->lowest_pitch ||
        (rules->is_transposed && !rules->is_transposed(cell, channel)))
        return true;
    for (int note = 0; note < CT_SCALE_NOTES; note++)
        if (ct_note_pitch(source, channel, note) == cell->pitch)
            cell->note = note;
    int offset = cell->pitch - ct_note_pitch(source, channel, cell->note), note = cell->note + semitones;
    bool is_bend = ABS(offset) < rules->near_pitches && note >= 0 && note < CT_SCALE_NOTES;
    cell->pitch = is_bend ? ct_note_pitch(source, channel, note) + offset
                          : tune_transpose_pitch(rules, cell->pitch, semitones);
    cell->note = CLAMP(note, 0, CT_SCALE_NOTES - 1);
    return cell->pitch >= rules->lowest_pitch && cell->pitch <= rules->channels[channel].top_pitch;
}

// Takes the selected chip's cells from one frame of the stretch's track. The frame before the stretch is only
// what leads up to it.
static void take_cells(tune_player *p, const tune_pattern *pattern, int frame, ct_cell *cells) {
    const ct_song *source = ct_soundtrack_track(pattern->imported, 0);
    const ct_song_chip *chip = ct_song_find_chip(source, p->chip->kind);
    for (int channel = 0; chip && channel < chip->kind->voice_count; channel++) {
        ct_cell *cell = &cells[channel];
        *cell = *ct_timeline_cell(&source->timeline, frame, chip->first_voice + channel);
        bool fits = transpose(p, channel, cell, chip);
        if (frame < pattern->from) {
            p->voices[channel].before = *cell;
            continue;
        }
        if (!fits) {
            g_autofree char *where = ct_song_describe_frame(source, frame);
            tune_fail_off_chip(p, pattern->place, channel, where);
        }
        if (chip->kind->voices[channel].plays_samples && cell->flags & CT_RESTART)
            cell->pitch = tune_add_sample(p, pattern->imported->samples->pdata[cell->pitch]);
        if (cell->patch)
            cell->patch = tune_add_patch(p, pattern->imported->patches->pdata[cell->patch]);
    }
    if (p->rules->transpose_shared)
        p->rules->transpose_shared(p, cells);
}

void tune_play_stretch(tune_player *p, const tune_pattern *pattern) {
    const ct_song *source = ct_soundtrack_track(pattern->imported, 0);
    if (ct_first_chip(source)->score_reader->play_stretch) {
        ct_first_chip(source)->score_reader->play_stretch(p, pattern);
        return;
    }
    for (int frame = MAX(pattern->from - 1, 0); frame < pattern->to && !p->score->in.failed; frame++) {
        ct_cell cells[CT_MAX_VOICES] = {{0}};
        for (int i = 0; tune_select_chip(p, i); i++)
            take_cells(p, pattern, frame, &cells[p->chip->first_voice]);
        if (frame >= pattern->from)
            ct_timeline_append(&p->section->timeline, cells, (ct_position){.line = pattern->place.line});
    }
    for (guint i = 0; i < source->cues->len; i++) {
        ct_cue cue = g_array_index(source->cues, ct_cue, i);
        if (cue.frame >= pattern->from && cue.frame < pattern->to)
            g_array_append_vals(p->section->cues, &(ct_cue){cue.frame - pattern->from, cue.value}, 1);
    }
}

// ---- Setting a loop ----

// Returns a copy of the song from frame `from` on, as the chips mend it to follow what has been played
// before.
static tune_section *play_again(tune_player *p, int from) {
    const ct_timeline *timeline = &p->song->timeline;
    p->section = tune_section_new(p->song);
    for (int voice = 0; from > 0 && voice < timeline->voices; voice++)
        p->state.voices[voice].before = *ct_timeline_cell(timeline, from - 1, voice);
    for (int frame = from; frame < ct_timeline_frames(timeline); frame++)
        ct_timeline_append(&p->section->timeline, ct_timeline_cell(timeline, frame, 0),
                           ct_timeline_position(timeline, frame));
    tune_end_section(p);
    return p->section;
}

// The jump back may land within a note that the hardware shapes, which cannot be joined halfway. The first
// pass keeps that note and the second lacks it, so the loop is moved on to where the two passes agree again.
static void mend_jump(tune_player *p) {
    ct_timeline *timeline = &p->song->timeline;
    int from = timeline->loop_start, to = ct_timeline_frames(timeline);
    tune_section_free(play_again(p, 0));
    p->state.entered = note_looping_samples(p->score, p->song);
    tune_section *second = play_again(p, from);
    size_t frame_bytes = timeline->voices * sizeof(ct_cell);
    int differing = to - from;
    while (differing && memcmp(ct_timeline_cell(&second->timeline, differing - 1, 0),
                               ct_timeline_cell(timeline, from + differing - 1, 0), frame_bytes) == 0)
        differing--;
    ct_song_extend(p->song, to + differing);
    if (differing)
        memcpy(ct_timeline_cell(timeline, to, 0), second->timeline.cells->data, differing * frame_bytes);
    tune_section_free(second);
}

// A track that ends before the loop does is followed by silence.
bool tune_loop_frames(tune_player *p, const tune_source *source) {
    ct_song *song = p->song;
    ct_timeline *timeline = &song->timeline;
    if (source->options.plays_once) {
        tune_append_ending(song);
        return true;
    }
    int from = (int)lround(source->loop_from * ct_song_exact_hz(song));
    int to = (int)lround(source->loop_to * ct_song_exact_hz(song));
    if (from == to)
        return tune_fail_at(&p->score->in, source->place, "the loop is shorter than a tick; lengthen it");
    if (!timeline->loops && from >= playing_frames(timeline))
        return tune_fail_at(&p->score->in, source->place,
                            "the loop starts past the %.2f seconds of \"%s\"; choose a time within them",
                            (double)playing_frames(timeline) / song->rate_hz, song->name);
    ct_song_extend(song, to);
    ct_song_truncate(song, to);
    timeline->loops = true;
    timeline->loop_start = from;
    mend_jump(p);
    ct_import_shrink(timeline);
    return true;
}

bool tune_set_loop(tune_score *score, ct_soundtrack *soundtrack, ct_song *song, const tune_source *source) {
    if (song->flow)
        return tune_fail_at(&score->in, source->place,
                            "\"%s\" branches, so it has no one loop; drop loop=", song->name);
    if (source->options.plays_once && !song->timeline.loops)
        return true;
    tune_player p = {score, &score->timing, soundtrack, .song = song};
    const tune_chip_reader *rules = ct_first_chip(song)->score_reader;
    return rules->set_loop ? rules->set_loop(&p, source) : tune_loop_frames(&p, source);
}
