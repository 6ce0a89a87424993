// Recordings in a score, where a pattern is a clip. The score has its own flow, so a file's loop marks do
// not count there.
#include "chips/dac/dac.h"
#include "formats/tune/read/chip.h"

#include <math.h>

// A time that is typed may be rounded up past the end.
static const double END_SLACK_SECONDS = 0.05;

static bool cut_stretch(tn_score *score, tn_pattern *pattern) {
    g_autofree ct_clip *clip = ct_whole_clip(pattern->imported, ct_soundtrack_track(pattern->imported, 0));
    if (!clip || pattern->by_frames)
        return tn_fail_at(&score->in, pattern->source.place,
                          clip ? "only a tracker's module has frames; use time= instead"
                               : "this song is a flow of clips, so it has no stretches; name its recording");
    double seconds = fmin(clip->to_seconds, (double)clip->frames / clip->rate_hz) - clip->from_seconds;
    bool is_within =
        clip->is_dpcm || (pattern->first < seconds && pattern->last <= seconds + END_SLACK_SECONDS);
    return !pattern->by_time ||
           (pattern->first < pattern->last && pattern->last <= CT_MAX_SONG_SECONDS && is_within) ||
           tn_fail_at(&score->in, pattern->source.place,
                      "the stretch is empty or past the recording's %.3f seconds; choose a time within them",
                      seconds);
}

static void play_stretch(tn_performer *p, const tn_pattern *pattern) {
    g_autofree ct_clip *clip = ct_whole_clip(pattern->imported, ct_soundtrack_track(pattern->imported, 0));
    if (pattern->by_time) {
        clip->to_seconds = fmin(clip->to_seconds, clip->from_seconds + pattern->last);
        clip->from_seconds += pattern->first;
    }
    ct_append_clip(&p->section->timeline, ct_soundtrack_add_clip(p->stage->soundtrack, clip),
                   ct_clip_frames(clip, clip->rate_hz, p->stage->song->rate_hz),
                   (ct_position){.line = pattern->place.line});
}

const tn_chip tn_dac_chip = {
    .chip = &ct_dac_chip, .sample_voices = 1, .cut_stretch = cut_stretch, .play_stretch = play_stretch};
