// Recordings in a .tune. They have no rows: a pattern is a clip, which is exact to the sample. The score has
// its own flow, so a file's loop marks do not count there.
#include "chips/dac/dac.h"
#include "formats/tune/read/chip_reader.h"

#include <math.h>

// A time that is typed may be rounded up past the end.
static const double END_SLACK_SECONDS = 0.05;

// `clip` is the whole of the pattern's track, or NULL if that is several clips.
static bool check_stretch(tune_score *score, const ct_clip *clip, const tune_pattern *pattern) {
    tune_place place = pattern->source.place;
    if (!clip)
        return tune_fail_at(&score->in, place,
                            "this song is a flow of clips, so it has no stretches; name its recording");
    if (pattern->by_frames)
        return tune_fail_at(&score->in, place, "only a tracker's module has frames; use time= instead");
    double seconds = fmin(clip->to_seconds, (double)clip->frames / clip->rate_hz) - clip->from_seconds;
    bool is_within =
        clip->is_dpcm || (pattern->first < seconds && pattern->last <= seconds + END_SLACK_SECONDS);
    return !pattern->by_time ||
           (pattern->first < pattern->last && pattern->last <= CT_MAX_SONG_SECONDS && is_within) ||
           tune_fail_at(
               &score->in, place,
               "the stretch is empty or past the recording's %.3f seconds; choose a time within them",
               seconds);
}

static bool cut_stretch(tune_score *score, tune_pattern *pattern) {
    g_autofree ct_clip *whole = ct_whole_clip(pattern->imported, ct_soundtrack_track(pattern->imported, 0));
    return check_stretch(score, whole, pattern);
}

static void append_stretch(const tune_player *p, ct_timeline *timeline, const ct_clip *whole,
                           const tune_pattern *pattern) {
    g_autofree ct_clip *clip = g_memdup2(whole, sizeof *whole);
    if (pattern->by_time) {
        clip->to_seconds = fmin(clip->to_seconds, clip->from_seconds + pattern->last);
        clip->from_seconds += pattern->first;
    }
    int number = ct_soundtrack_add_clip(p->soundtrack, clip);
    ct_append_clip(timeline, number, ct_clip_frames(clip, clip->rate_hz, p->song->rate_hz),
                   (ct_position){.line = pattern->place.line});
}

static void play_stretch(tune_player *p, const tune_pattern *pattern) {
    g_autofree ct_clip *whole = ct_whole_clip(pattern->imported, ct_soundtrack_track(pattern->imported, 0));
    append_stretch(p, &p->section->timeline, whole, pattern);
}

// A recording is laid out again, as an intro and a loop, or once to the end of its file. A score's song of
// clips that is to play once only needs an ending.
static bool set_loop(tune_player *p, const tune_source *source) {
    ct_timeline *timeline = &p->song->timeline;
    const ct_clip *first = ct_clip_at(p->soundtrack, p->song, 0);
    bool loops = !source->options.plays_once;
    if (!loops && !(first && g_str_equal(first->path, p->song->file)))
        return tune_loop_frames(p, source);
    g_autofree ct_clip *whole = ct_whole_clip(p->soundtrack, p->song);
    tune_pattern body = {
        .source = *source, .by_time = loops, .first = source->loop_from, .last = source->loop_to};
    if (!check_stretch(p->score, whole, &body) || !whole)
        return false;
    ct_timeline_truncate(timeline, 0);
    if (source->loop_from > 0)
        append_stretch(p, timeline, whole, &(tune_pattern){.by_time = true, .last = source->loop_from});
    timeline->loops = true;
    timeline->loop_start = ct_timeline_frames(timeline);
    append_stretch(p, timeline, whole, &body);
    if (!loops)
        tune_append_ending(p->song);
    return true;
}

const tune_chip_reader ct_dac_score_reader = {
    .consoles = {"md"}, .cut_stretch = cut_stretch, .play_stretch = play_stretch, .set_loop = set_loop};
