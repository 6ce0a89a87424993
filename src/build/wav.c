#include "build/wav.h"

#include <math.h>
#include <sndfile.h>
#include <soxr.h>

enum { BLOCK_SAMPLES = 4096 };

// After a song that ends, for the output to settle.
static const double TAIL_SECONDS = 0.25;

typedef struct {
    SNDFILE *file;
    soxr_t resampler; // NULL if the samples come at the file's rate
    int channels, rate_hz;
    int64_t written, fade_start, fade_samples; // within the song
    int done_frames, all_frames;
    ct_progress progress;
} recorder;

static void write_faded(recorder *r, float *samples, size_t count) {
    for (size_t i = 0; i < count; i++, r->written++)
        for (int side = 0; r->fade_samples && r->written > r->fade_start && side < r->channels; side++)
            samples[i * r->channels + side] *=
                fmaxf(0, 1 - (float)(r->written - r->fade_start) / (float)r->fade_samples);
    sf_writef_float(r->file, samples, (sf_count_t)count);
}

// With no samples, drains the resampler.
static void resample(recorder *r, const float *samples, size_t count) {
    float block[2 * BLOCK_SAMPLES];
    size_t taken = 0, made = 0;
    do {
        soxr_process(r->resampler, samples, count, &taken, block, BLOCK_SAMPLES, &made);
        write_faded(r, block, made);
        samples = samples ? samples + taken * r->channels : NULL;
        count -= taken;
    } while (made == BLOCK_SAMPLES || (count && taken));
}

static void take_frame(void *context, const float *samples, int count) {
    recorder *r = context;
    g_autofree float *copy =
        r->resampler ? NULL : g_memdup2(samples, (size_t)count * r->channels * sizeof *samples);
    if (r->resampler)
        resample(r, samples, count);
    else
        write_faded(r, copy, count);
    r->done_frames += r->done_frames < r->all_frames;
    ct_progress_report(r->progress, "recording", r->done_frames, r->all_frames);
}

static double take_frames(const ct_take *take, const ct_take_options *options, double frame_seconds) {
    return take->full_frames + ceil((take->fades ? options->fade_seconds : TAIL_SECONDS) / frame_seconds);
}

static void record_track(recorder *r, const ct_target *target, const ct_build *build,
                         const ct_soundtrack *soundtrack, int track, const ct_take_options *options) {
    const ct_song *song = ct_soundtrack_track(soundtrack, track);
    double frame_seconds = target->frame_seconds(soundtrack);
    g_auto(ct_take) take;
    ct_take_init(&take, song, options, frame_seconds);
    if (!build->stream_rate_hz)
        r->resampler =
            soxr_create(target->sample_rate_hz(soundtrack), r->rate_hz, r->channels, NULL, NULL, NULL, NULL);
    r->written = 0;
    r->fade_start = llround(take.full_frames * frame_seconds * r->rate_hz);
    r->fade_samples = take.fades ? llround(options->fade_seconds * r->rate_hz) : 0;
    // A recording's frames are rounded, so one that ends is given plenty, and stops by itself.
    int frames = (int)take_frames(&take, options, frame_seconds) *
                 (ct_first_chip(song)->plays_clips && !take.fades ? 2 : 1);
    target->render(build, soundtrack, track, &take.steering, frames, (ct_audio_sink){take_frame, r});
    if (r->resampler)
        resample(r, NULL, 0);
    g_clear_pointer(&r->resampler, soxr_delete);
}

bool ct_write_wav(int descriptor, const ct_target *target, const ct_build *build,
                  const ct_soundtrack *soundtrack, const ct_take_options *options, ct_diags *diags) {
    double frame_seconds = target->frame_seconds(soundtrack), all_frames = 0;
    for (int song = 0; song < ct_soundtrack_tracks(soundtrack); song++) {
        g_auto(ct_take) take;
        ct_take_init(&take, ct_soundtrack_track(soundtrack, song), options, frame_seconds);
        all_frames += take_frames(&take, options, frame_seconds);
    }
    int most_hours = CT_MAX_TAKE_HOURS / (1 + target->stereo);
    if (all_frames * frame_seconds > most_hours * 3600)
        return ct_error(diags, "the recording would last %.1f hours and a WAV file holds %d; lower %s%s",
                        all_frames * frame_seconds / 3600, most_hours,
                        options->seconds ? "--length" : "--loops",
                        ct_soundtrack_tracks(soundtrack) > 1 ? ", or record one track" : "");

    SF_INFO format = {.samplerate = build->stream_rate_hz ? build->stream_rate_hz : CT_WAV_RATE_HZ,
                      .channels = 1 + target->stereo,
                      .format = SF_FORMAT_WAV | SF_FORMAT_PCM_16};
    recorder r = {.file = sf_open_fd(descriptor, SFM_WRITE, &format, false),
                  .channels = format.channels,
                  .rate_hz = format.samplerate,
                  .all_frames = (int)all_frames,
                  .progress = options->progress};
    if (!r.file)
        return ct_error(diags, "cannot write the recording: %s", sf_strerror(NULL));
    sf_command(r.file, SFC_SET_CLIPPING, NULL, true);
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++)
        record_track(&r, target, build, soundtrack, track, options);
    bool written =
        !sf_error(r.file) || ct_error(diags, "cannot write the recording: %s", sf_strerror(r.file));
    return sf_close(r.file) == 0
               ? written
               : ct_error(diags, "cannot finish the recording; check the disk's free space");
}
