// Each track is played on the console's machine, into a renderer. Its samples are resampled to the file's
// rate, faded out if the track does not end by itself, and written. Tracks are recorded in batches, on every
// core: the first of a batch goes straight to the file, and the others wait in memory for their turn.
#include "build/wav.h"

#include "base/parallel.h"
#include "build/renderer.h"

#include <math.h>
#include <sndfile.h>
#include <soxr.h>
#include <stdatomic.h>

enum { BLOCK_SAMPLES = 4096 };
// The most samples that wait in memory, which take 64 MB.
enum { MAX_WAITING_SAMPLES = 16 << 20 };

// After a song that ends, for the output to settle.
static const double TAIL_SECONDS = 0.25;

// A stream's last samples reach the chip within so many frames after the driver says that it has ended.
enum { STREAM_TAIL_FRAMES = 2 };

// ---- Rendering ----

// Passes on at most `most` samples, and drops any others. Returns how many.
static int64_t pass_on(const ct_renderer *renderer, int64_t most, ct_audio_sink sink) {
    int count = (int)MIN(renderer->samples->len / renderer->sides, most);
    if (count)
        sink.write(sink.context, (const float *)renderer->samples->data, count);
    g_array_set_size(renderer->samples, 0);
    return count;
}

typedef struct {
    ct_renderer *renderer;
    bool is_raw; // each write is one sample of the recording, whatever its time
    bool has_begun;
} stream_tap;

// A stream is recorded from its first sample to its last.
static void hear_stream(void *context, ct_chip_write write) {
    stream_tap *tap = context;
    ct_renderer *renderer = tap->renderer;
    if (!write.chip->plays_clips)
        return;
    // The renderer takes a sample at the end of its period, and the first should be taken just after this
    // write.
    if (!tap->has_begun)
        renderer->time = write.time - (renderer->cycles_a_sample - 1);
    tap->has_begun = true;
    if (tap->is_raw)
        write.time = renderer->time;
    ct_renderer_write(renderer, write);
    if (tap->is_raw)
        ct_renderer_advance(renderer, write.time + renderer->cycles_a_sample);
}

// A stream's time is counted in samples, since its frames are not the console's. Its driver takes orders
// until the first sample plays, so none are needed before the start. A raw song that simply ends is cut to
// the sample.
static void render_stream(ct_machine *machine, stream_tap tap, double rate_hz, const ct_steering *steering,
                          int frames, ct_audio_sink sink) {
    const ct_song *song = ct_soundtrack_song(machine->soundtrack, machine->track);
    int frame_rate_hz = machine->soundtrack->rate_hz;
    int64_t made = 0, most = llround((double)frames / frame_rate_hz * rate_hz);
    if (tap.is_raw && !song->flow && !song->timeline.loops)
        most = machine->kind->streaming->count_samples(machine->program, machine->track);
    ct_performance p = {machine, steering, 0};
    machine->sink = (ct_write_sink){hear_stream, &tap};
    ct_machine_call(machine, CT_CALL_INIT, 0, 0);
    ct_machine_call(machine, CT_CALL_SEED, steering->seed, 0);
    ct_machine_start_track(machine);
    for (int tail = STREAM_TAIL_FRAMES; made < most && tail;) {
        ct_performance_steer(&p, (double)made / rate_hz * frame_rate_hz);
        ct_machine_run_frame(machine, &(int64_t){0});
        ct_renderer_advance(tap.renderer, tap.renderer->time);
        made += pass_on(tap.renderer, most - made, sink);
        ct_call_result is_playing = ct_machine_call(machine, CT_CALL_IS_PLAYING, 0, 0);
        if (!is_playing.value || is_playing.fault)
            tail--;
    }
    machine->sink = (ct_write_sink){0};
}

void ct_render_track(const ct_target *target, const ct_build *build, const ct_soundtrack *soundtrack,
                     int track, const ct_steering *steering, int frames, ct_audio_sink sink) {
    g_autoptr(ct_machine) machine = ct_machine_new(target->machine, build->program, soundtrack);
    ct_machine_reset(machine, track);
    g_autoptr(ct_renderer) renderer = ct_renderer_new(target, machine);
    if (!ct_first_chip(ct_soundtrack_track(soundtrack, track))->plays_clips) {
        ct_performance p =
            ct_performance_start(machine, steering, (ct_write_sink){ct_renderer_write, renderer});
        renderer->time = MAX(renderer->time, machine->origin);
        for (int frame = 0; frame < frames; frame++) {
            ct_renderer_end_frame(renderer, ct_performance_run_frame(&p));
            pass_on(renderer, INT_MAX, sink);
        }
        return;
    }
    stream_tap tap = {renderer, .is_raw = build->stream_rate_hz != 0};
    double rate_hz = tap.is_raw ? machine->kind->streaming->rate_hz(build->program, track)
                                : ct_sample_rate_hz(target, soundtrack);
    render_stream(machine, tap, rate_hz, steering, frames, sink);
}

// ---- The file ----

typedef struct {
    const ct_target *target;
    const ct_build *build;
    const ct_soundtrack *soundtrack;
    const ct_take_options *options;
    SNDFILE *file;
    int sides, rate_hz;
    atomic_int done_frames;
    int all_frames;
    int first_track;    // of the batch
    GPtrArray *waiting; // for each of the batch's other tracks, a GArray of float
} recording;

// Records one track.
typedef struct {
    recording *whole;
    GArray *waiting;  // NULL if the samples go straight to the file
    soxr_t resampler; // NULL if they come at the file's rate
    int sides;
    int64_t written, fade_start, fade_samples;
} recorder;

static void write_faded(recorder *r, float *samples, size_t count) {
    for (size_t i = 0; r->fade_samples && i < count; i++) {
        int64_t faded = r->written + (int64_t)i - r->fade_start;
        for (int side = 0; faded > 0 && side < r->sides; side++)
            samples[i * r->sides + side] *= fmaxf(0, 1 - (float)faded / (float)r->fade_samples);
    }
    r->written += (int64_t)count;
    if (r->waiting)
        g_array_append_vals(r->waiting, samples, count * r->sides);
    else
        sf_writef_float(r->whole->file, samples, (sf_count_t)count);
}

// With no samples, drains the resampler.
static void resample(recorder *r, const float *samples, size_t count) {
    float block[2 * BLOCK_SAMPLES];
    size_t taken = 0, made = 0;
    do {
        soxr_process(r->resampler, samples, count, &taken, block, BLOCK_SAMPLES, &made);
        write_faded(r, block, made);
        if (samples)
            samples += taken * r->sides;
        count -= taken;
    } while (made == BLOCK_SAMPLES || (count && taken));
}

static void record_frame(void *context, const float *samples, int count) {
    recorder *r = context;
    if (r->resampler) {
        resample(r, samples, count);
    } else {
        g_autofree float *copy = g_memdup2(samples, (size_t)count * r->sides * sizeof *samples);
        write_faded(r, copy, count);
    }
    int done = ++r->whole->done_frames, all = r->whole->all_frames;
    ct_progress_report(r->whole->options->progress, "recording", MIN(done, all), all);
}

static double take_frames(const ct_take *take, const ct_take_options *options, double frame_seconds) {
    return take->full_frames + ceil((take->fades ? options->fade_seconds : TAIL_SECONDS) / frame_seconds);
}

// soxr sets up its tables, without a lock, as the first one is made.
static soxr_t new_resampler(const recording *r) {
    static GMutex lock;
    g_mutex_lock(&lock);
    soxr_t resampler = soxr_create(ct_sample_rate_hz(r->target, r->soundtrack), r->rate_hz, r->sides, NULL,
                                   NULL, NULL, NULL);
    g_mutex_unlock(&lock);
    return resampler;
}

static bool record_track(void *context, int number, G_GNUC_UNUSED ct_diags *diags) {
    recording *whole = context;
    const ct_take_options *options = whole->options;
    int track = whole->first_track + number, rate_hz = whole->rate_hz;
    const ct_song *song = ct_soundtrack_track(whole->soundtrack, track);
    double frame_seconds = whole->target->frame_seconds(whole->soundtrack);
    g_auto(ct_take) take;
    ct_take_init(&take, song, options, frame_seconds);
    recorder r = {whole, number ? whole->waiting->pdata[number - 1] : NULL, .sides = whole->sides,
                  .fade_start = llround(take.full_frames * frame_seconds * rate_hz),
                  .fade_samples = take.fades ? llround(options->fade_seconds * rate_hz) : 0};
    if (!whole->build->stream_rate_hz)
        r.resampler = new_resampler(whole);
    int frames = (int)take_frames(&take, options, frame_seconds);
    // A stream's length in frames is rounded, so one that ends is given plenty, and stops by itself.
    if (ct_first_chip(song)->plays_clips && !take.fades)
        frames *= 2;
    ct_render_track(whole->target, whole->build, whole->soundtrack, track, &take.steering, frames,
                    (ct_audio_sink){record_frame, &r});
    if (r.resampler)
        resample(&r, NULL, 0);
    g_clear_pointer(&r.resampler, soxr_delete);
    return true;
}

// `seconds` has each track's length.
static void record_tracks(recording *r, const double *seconds) {
    int tracks = ct_soundtrack_tracks(r->soundtrack);
    for (int next = 0; next < tracks;) {
        g_autoptr(GPtrArray) waiting = r->waiting =
            g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
        r->first_track = next++;
        for (double samples = 0; next < tracks; next++) {
            samples += seconds[next] * r->rate_hz * r->sides;
            if (samples > MAX_WAITING_SAMPLES)
                break;
            g_ptr_array_add(waiting, CT_ARRAY_OF(float));
        }
        ct_run_jobs(next - r->first_track, record_track, r, NULL);
        for (guint i = 0; i < waiting->len; i++) {
            const GArray *samples = waiting->pdata[i];
            sf_writef_float(r->file, (const float *)samples->data, samples->len / r->sides);
        }
    }
}

bool ct_write_wav(int descriptor, const ct_target *target, const ct_build *build,
                  const ct_soundtrack *soundtrack, const ct_take_options *options, ct_diags *diags) {
    double frame_seconds = target->frame_seconds(soundtrack), all_frames = 0;
    g_autofree double *seconds = g_new0(double, ct_soundtrack_tracks(soundtrack));
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++) {
        g_auto(ct_take) take;
        ct_take_init(&take, ct_soundtrack_track(soundtrack, track), options, frame_seconds);
        double frames = take_frames(&take, options, frame_seconds);
        seconds[track] = frames * frame_seconds;
        all_frames += frames;
    }
    int sides = ct_target_sides(target, soundtrack), most_hours = CT_MAX_TAKE_HOURS / sides;
    if (all_frames * frame_seconds > most_hours * 3600)
        return ct_error(diags, "the recording would last %.1f hours and a WAV file holds %d; lower %s%s",
                        all_frames * frame_seconds / 3600, most_hours,
                        options->seconds ? "--length" : "--loops",
                        ct_soundtrack_tracks(soundtrack) > 1 ? ", or record one track" : "");

    int rate_hz = build->stream_rate_hz ? build->stream_rate_hz : CT_WAV_RATE_HZ;
    SF_INFO format = {.samplerate = rate_hz, .channels = sides, .format = SF_FORMAT_WAV | SF_FORMAT_PCM_16};
    recording r = {target,
                   build,
                   soundtrack,
                   options,
                   .sides = sides,
                   .rate_hz = rate_hz,
                   .all_frames = (int)all_frames};
    r.file = sf_open_fd(descriptor, SFM_WRITE, &format, false);
    if (!r.file)
        return ct_error(diags, "cannot write the recording: %s", sf_strerror(NULL));
    sf_command(r.file, SFC_SET_CLIPPING, NULL, true);
    record_tracks(&r, seconds);
    bool written =
        !sf_error(r.file) || ct_error(diags, "cannot write the recording: %s", sf_strerror(r.file));
    if (sf_close(r.file) != 0)
        return ct_error(diags, "cannot finish the recording; check the disk's free space");
    return written;
}
