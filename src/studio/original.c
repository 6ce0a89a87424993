#include "studio/original.h"

#include "formats/audio/recording.h"
#include "studio/survey.h"

#include <math.h>
#include <soxr.h>

enum { LONGEST_MINUTES = 20 };

static void append(void *samples, const float *more, int count) {
    g_array_append_vals(samples, more, count);
}

static double gain_of(const ct_build *build) {
    for (const ct_figure *figure = build->costs.figures; figure->key; figure++)
        if (g_str_equal(figure->key, "gain_db"))
            return pow(10, figure->value / 20);
    return 1;
}

static bool lay_clip(const ct_clip *clip, double gain, int16_t *out, size_t room) {
    g_autoptr(GArray) samples = g_array_new(false, false, sizeof(float));
    g_auto(ct_diags) ignored = {0};
    ct_diags_init(&ignored);
    int64_t to = llround(fmin(clip->to_seconds * clip->rate_hz, (double)clip->frames));
    if (clip->is_dpcm || !ct_read_looped(clip, MIN(llround(clip->from_seconds * clip->rate_hz), to), to,
                                         (ct_audio_sink){append, samples}, &ignored))
        return false;
    soxr_io_spec_t format = soxr_io_spec(SOXR_FLOAT32_I, SOXR_INT16_I);
    format.scale = gain;
    format.flags = SOXR_NO_DITHER;
    return !samples->len || !soxr_oneshot(clip->rate_hz, CT_PLAYER_RATE_HZ, 1, samples->data, samples->len,
                                          NULL, out, room, NULL, &format, NULL, NULL);
}

GArray *ct_read_original(const ct_build *build, const ct_soundtrack *soundtrack, const ct_song *song) {
    size_t frames = ct_timeline_frames(&song->timeline), frame_samples = CT_PLAYER_RATE_HZ / song->rate_hz;
    if (frames > (size_t)LONGEST_MINUTES * 60 * song->rate_hz)
        return NULL;
    g_autoptr(GArray) original = g_array_new(false, true, sizeof(int16_t));
    g_array_set_size(original, frames * frame_samples);
    for (size_t frame = 0; frame < frames; frame++) {
        const ct_clip *clip = ct_clip_at(soundtrack, song, (int)frame);
        if (clip && !lay_clip(clip, gain_of(build), &g_array_index(original, int16_t, frame * frame_samples),
                              (frames - frame) * frame_samples))
            return NULL;
    }
    return g_steal_pointer(&original);
}
