// Recordings in a score, where a pattern is a clip.
#include "import/tune/chip.h"
#include "model/clip.h"

#include <math.h>

// A time that is typed may be rounded up past the end.
static const double END_SLACK_SECONDS = 0.05;

// Returns NULL if the track is more than one clip.
static const ct_clip *only_clip(const ct_soundtrack *imported) {
    const ct_song *song = ct_soundtrack_track(imported, 0);
    for (int frame = 1; frame < ct_timeline_frames(&song->timeline); frame++)
        if (ct_clip_at(imported, song, frame))
            return NULL;
    return song->flow || song->timeline.loops ? NULL : ct_clip_at(imported, song, 0);
}

static bool cut_stretch(tn_score *score, tn_pattern *pattern) {
    const ct_clip *clip = only_clip(pattern->imported);
    if (!clip || pattern->by_frames)
        return tn_fail_at(&score->in, pattern->source.place,
                          clip ? "only a tracker's module has frames; use time= instead"
                               : "this song is a flow of clips, so it has no stretches; name its recording");
    double seconds = fmin(clip->to_seconds, (double)clip->frames / clip->rate_hz) - clip->from_seconds;
    bool is_within =
        !clip->read || (pattern->first < seconds && pattern->last <= seconds + END_SLACK_SECONDS);
    return !pattern->by_time ||
           (pattern->first < pattern->last && pattern->last <= CT_MAX_SONG_SECONDS && is_within) ||
           tn_fail_at(&score->in, pattern->source.place,
                      "the stretch is empty or past the recording's %.3f seconds; choose a time within them",
                      seconds);
}

static void play_stretch(tn_performer *p, const tn_pattern *pattern) {
    const ct_clip *whole = ct_clip_at(pattern->imported, ct_soundtrack_track(pattern->imported, 0), 0);
    ct_clip *clip = g_memdup2(whole, ct_clip_bytes(whole));
    if (pattern->by_time) {
        clip->from_seconds = whole->from_seconds + pattern->first;
        clip->to_seconds = fmin(whole->to_seconds, whole->from_seconds + pattern->last);
    }
    g_autoptr(GBytes) sample = g_bytes_new_take(clip, ct_clip_bytes(clip));
    ct_append_clip(&p->section->timeline, tn_add_sample(p->stage, sample),
                   ct_clip_frames(clip, clip->rate_hz, p->stage->song->rate_hz),
                   (ct_position){.line = pattern->place.line});
}

const tn_chip tn_recording_chip = {
    .chip = CT_RECORDING, .sample_voices = 1, .cut_stretch = cut_stretch, .play_stretch = play_stretch};
