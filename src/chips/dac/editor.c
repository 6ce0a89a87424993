// A streamed song in the studio. The editor cannot draw one, but the page lets users compare the encoded
// sound with a reference: the song's clips, read from their files and resampled.
#include "song/editor.h"
#include "chips/dac/dac.h"

#include <math.h>
#include <soxr.h>

static void append(void *samples, const float *more, int count) {
    g_array_append_vals(samples, more, count);
}

// Writes the clip's sound into `out`, from sample `at` on. Returns false if it cannot be read.
static bool resample_clip(const ct_clip *clip, int rate_hz, double gain, GArray *out, size_t at) {
    g_autoptr(GArray) samples = g_array_new(false, false, sizeof(float));
    g_auto(ct_diags) ignored = {0};
    ct_diags_init(&ignored);
    int64_t to = llround(fmin(clip->to_seconds * clip->rate_hz, (double)clip->frames));
    int64_t from = MIN(llround(clip->from_seconds * clip->rate_hz), to);
    if (!clip->read || !clip->read(clip, from, to, (ct_audio_sink){append, samples}, &ignored))
        return false;
    soxr_io_spec_t format = {SOXR_FLOAT32_I, SOXR_INT16_I, .scale = gain, .flags = SOXR_NO_DITHER};
    return !samples->len ||
           !soxr_oneshot(clip->rate_hz, rate_hz, 1, samples->data, samples->len, NULL,
                         &g_array_index(out, int16_t, at), out->len - at, NULL, &format, NULL, NULL);
}

static GArray *read_reference(const ct_soundtrack *soundtrack, const ct_song *song, int rate_hz,
                              double gain) {
    size_t frames = ct_timeline_frames(&song->timeline), frame_samples = rate_hz / song->rate_hz;
    g_autoptr(GArray) sound =
        g_array_set_size(g_array_new(false, true, sizeof(int16_t)), frames * frame_samples);
    for (size_t frame = 0; frame < frames; frame++) {
        const ct_clip *clip = ct_clip_at(soundtrack, song, (int)frame);
        if (clip && !resample_clip(clip, rate_hz, gain, sound, frame * frame_samples))
            return NULL;
    }
    return g_steal_pointer(&sound);
}

const ct_chip_editor ct_dac_editor = {.read_reference = read_reference};
