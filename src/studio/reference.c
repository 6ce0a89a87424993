// The page lets users compare a stream's encoded sound with a reference. That is the song's clips, read from
// their files again and resampled.
#include "formats/audio/recording.h"
#include "studio/build.h"

#include <math.h>
#include <soxr.h>

enum { LONGEST_MINUTES = 20 };

static void append(void *samples, const float *more, int count) {
    g_array_append_vals(samples, more, count);
}

// Writes the clip's sound into `out`, from sample `at` on. Returns false if it cannot be read.
static bool resample_clip(const ct_clip *clip, double gain, GArray *out, size_t at) {
    g_autoptr(GArray) samples = g_array_new(false, false, sizeof(float));
    g_auto(ct_diags) ignored = {0};
    ct_diags_init(&ignored);
    int64_t to = llround(fmin(clip->to_seconds * clip->rate_hz, (double)clip->frames));
    int64_t from = MIN(llround(clip->from_seconds * clip->rate_hz), to);
    if (clip->is_dpcm || !ct_read_clip(clip, from, to, (ct_audio_sink){append, samples}, &ignored))
        return false;
    soxr_io_spec_t format = {SOXR_FLOAT32_I, SOXR_INT16_I, .scale = gain, .flags = SOXR_NO_DITHER};
    return !samples->len ||
           !soxr_oneshot(clip->rate_hz, CT_PLAYER_RATE_HZ, 1, samples->data, samples->len, NULL,
                         &g_array_index(out, int16_t, at), out->len - at, NULL, &format, NULL, NULL);
}

// The gain that the encoder gave the stream, which the reference needs too if it is to be as loud.
static double gain_of(const ct_build *build) {
    for (const ct_figure *figure = build->costs.figures; figure->key; figure++)
        if (g_str_equal(figure->key, "gain_db"))
            return pow(10, figure->value / 20);
    return 1;
}

GArray *ct_read_reference(const ct_studio_build *built, const ct_song *song) {
    size_t frames = ct_timeline_frames(&song->timeline), frame_samples = CT_PLAYER_RATE_HZ / song->rate_hz;
    if (frames > (size_t)LONGEST_MINUTES * 60 * song->rate_hz)
        return NULL;
    g_autoptr(GArray) sound =
        g_array_set_size(g_array_new(false, true, sizeof(int16_t)), frames * frame_samples);
    for (size_t frame = 0; frame < frames; frame++) {
        const ct_clip *clip = ct_clip_at(&built->soundtrack, song, (int)frame);
        if (clip && !resample_clip(clip, gain_of(&built->build), sound, frame * frame_samples))
            return NULL;
    }
    return g_steal_pointer(&sound);
}
