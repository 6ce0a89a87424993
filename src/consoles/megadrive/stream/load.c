// Fills the tapes with samples. With 8 bits, every decibel of level counts, but resampling can raise a peak
// by an amount that is not known beforehand. So the songs are resampled at half of full scale, and then all
// amplified by one gain, which brings the loudest to full scale and keeps their balance.
#include "consoles/megadrive/stream/stream.h"

#include "formats/audio/recording.h"

#include <math.h>
#include <omp.h>
#include <soxr.h>

enum { BLOCK_SAMPLES = 4096, FULL_SCALE = 32768, PIECE_CODES = 128 * 1024 };
enum { TOP_SAMPLE = (CT_PCM_LEVELS - 1 - CT_SILENT_LEVEL) * CT_LEVEL_STEP };
// The resampler is given this many samples' worth of sound on each side of a reel, or up to twice as many.
enum { MARGIN_SAMPLES = 256 };

// 24 dB, so that dither in a silent file stays below half a level.
static const double MOST_GAIN = 16;
static const double HEADROOM = 2;
static const double BOOST = 1.4125; // 3 dB

typedef struct {
    soxr_t resampler;            // NULL at a ratio of 1
    int16_t *start, *next, *end; // of the reel's samples
    int64_t lead;                // frames before the file's start, which repeat its first
    int64_t skipped;             // samples of the margin, still to come
    float scale, last;
    int64_t clipped;
    ct_progress progress;
} loader;

static void store(loader *l, const float *samples, size_t count) {
    size_t skipped = MIN((size_t)l->skipped, count);
    l->skipped -= (int64_t)skipped;
    for (size_t i = skipped; i < count && l->next < l->end; i++) {
        float value = rintf(samples[i] * l->scale);
        l->clipped += fabsf(value) > FULL_SCALE;
        *l->next++ = (int16_t)CLAMP(value, INT16_MIN, INT16_MAX);
    }
}

static void resample(loader *l, const float *samples, size_t count) {
    if (!l->resampler) {
        store(l, samples, count);
        return;
    }
    float block[BLOCK_SAMPLES];
    for (size_t taken = 0, made = BLOCK_SAMPLES; count || made == BLOCK_SAMPLES;
         samples += taken, count -= taken) {
        soxr_process(l->resampler, samples, count, &taken, block, BLOCK_SAMPLES, &made);
        store(l, block, made);
    }
}

// Feeds in so many frames of one value.
static void hold(loader *l, float value, int64_t count) {
    float block[MARGIN_SAMPLES];
    for (int i = 0; i < MARGIN_SAMPLES; i++)
        block[i] = value;
    for (; count > 0; count -= MARGIN_SAMPLES)
        resample(l, block, MIN(count, MARGIN_SAMPLES));
}

static void take_frames(void *context, const float *frames, int count) {
    loader *l = context;
    if (!count)
        return;
    hold(l, frames[0], l->lead);
    l->lead = 0;
    resample(l, frames, count);
    l->last = frames[count - 1];
    ct_progress_report(l->progress, "resampling", (int)(l->next - l->start), (int)(l->end - l->start));
}

static void read_dpcm(const md_reel *reel, const int8_t *deltas, int64_t from, int64_t to, loader *l) {
    ct_codebook book;
    ct_codebook_of_nibbles(&book, deltas);
    const ct_code *codes = g_bytes_get_data(reel->dpcm, NULL);
    int level = ct_decode_deltas(&book, CT_SILENT_LEVEL, codes, from / 2, NULL);
    for (int64_t at = from / 2 * 2; at < to; at += BLOCK_SAMPLES) {
        uint8_t levels[BLOCK_SAMPLES];
        float frames[BLOCK_SAMPLES] = {0};
        int count = (int)MIN(to - at, BLOCK_SAMPLES),
            early = at < from ? 1 : 0; // a start in the middle of a byte
        level = ct_decode_deltas(&book, level, codes + at / 2, (count + 1) / 2, levels);
        for (int i = 0; i < count; i++)
            frames[i] = (float)ct_sample_of_level(levels[i]) / FULL_SCALE;
        take_frames(l, frames + early, count - early);
    }
}

// Of the frames that could start the margin, the one from which the reel's start is nearest to a sample.
static int64_t choose_start(const md_reel *reel) {
    int64_t margin = llround(MARGIN_SAMPLES / fmin(reel->ratio, 1)), best = 0;
    double least = 1;
    for (int64_t frame = llround(reel->first_frame) - margin, end = frame - margin; frame > end; frame--) {
        double miss = fabs(remainder((reel->first_frame - (double)frame) * reel->ratio, 1));
        best = miss < least ? frame : best;
        least = fmin(miss, least);
    }
    return best;
}

static bool load_whole_reel(const md_stream *stream, const md_reel *reel, double gain, ct_progress progress,
                            ct_diags *diags) {
    int64_t start = choose_start(reel);
    double samples = md_code_samples(stream) * (double)(reel->to - reel->from);
    int64_t end = MIN(reel->frames, llround(2 * reel->first_frame - (double)start + samples / reel->ratio));
    loader l = {.lead = MAX(-start, 0), .scale = (float)(gain * FULL_SCALE), .progress = progress};
    l.resampler = reel->ratio == 1 ? NULL : soxr_create(1, reel->ratio, 1, NULL, NULL, NULL, NULL);
    l.start = l.next = md_samples_at(stream, reel->from);
    l.end = md_samples_at(stream, reel->to);
    l.skipped = llround((reel->first_frame - (double)start) * reel->ratio);
    if (reel->dpcm)
        read_dpcm(reel, stream->settings->deltas, MAX(start, 0), end, &l);
    bool fine =
        reel->dpcm || ct_read_clip(reel->file, MAX(start, 0), end, (ct_audio_sink){take_frames, &l}, diags);
    while (fine && l.next < l.end)
        hold(&l, l.last, MARGIN_SAMPLES);
    g_clear_pointer(&l.resampler, soxr_delete);
    if (l.clipped)
        ct_warn_at(diags, ct_place_of(stream->song, 0), "clipping",
                   "%" G_GINT64_FORMAT
                   " samples pass full scale and are clipped; lower the level by %.1f dB, or drop --verbatim",
                   l.clipped, ceil(200 * log10((double)reel->file->peak)) / 10);
    return fine;
}

// Loads a reel in pieces, on all cores. Returns false if any had something to say.
static bool load_pieces(const md_stream *stream, const md_reel *reel, double gain, int pieces) {
    bool is_quiet = true;
    size_t length = (reel->to - reel->from + pieces - 1) / pieces;
#pragma omp parallel for schedule(dynamic) reduction(&& : is_quiet)
    for (int i = 0; i < pieces; i++) {
        md_reel piece = *reel;
        piece.from = reel->from + i * length;
        piece.to = MIN(piece.from + length, reel->to);
        piece.first_frame += (double)(i * length * md_code_samples(stream)) / reel->ratio;
        g_auto(ct_diags) diags = {0};
        ct_diags_init(&diags);
        load_whole_reel(stream, &piece, gain, (ct_progress){0}, &diags);
        is_quiet = is_quiet && !diags.list->len;
        if (omp_get_thread_num() == 0)
            ct_progress_report(stream->settings->progress, "resampling", i, pieces);
    }
    return is_quiet;
}

// A long reel is split into an even number of pieces. After a problem it is loaded again whole, to report it
// once.
static bool load_reel(const md_stream *stream, const md_reel *reel, double gain, ct_diags *diags) {
    int pieces = 2 * (int)((reel->to - reel->from + (size_t)3 * PIECE_CODES / 2) / ((size_t)2 * PIECE_CODES));
    bool can_split = pieces && reel->file->can_seek && !reel->dpcm && !reel->file->loop_to;
    return (can_split && load_pieces(stream, reel, gain, pieces)) ||
           load_whole_reel(stream, reel, gain, stream->settings->progress, diags);
}

double md_likely_gain(const ct_soundtrack *soundtrack, const md_settings *settings) {
    double peak = 1 / MOST_GAIN;
    for (guint i = 0; i < soundtrack->clips->len; i++)
        peak = fmax(peak, ((const ct_clip *)soundtrack->clips->pdata[i])->peak);
    return settings->verbatim ? 1 : 1 / peak;
}

static double first_gain(const GPtrArray *streams) {
    double peak = 1 / MOST_GAIN;
    for (guint i = 0; i < streams->len; i++) {
        const md_stream *stream = streams->pdata[i];
        for (int reel = 0; reel < (int)stream->reels->len && stream->is_resampled; reel++)
            peak = fmax(peak, md_reel_at(stream, reel)->file->peak);
    }
    return 1 / (HEADROOM * peak);
}

// The curve of --boost: straight up to a knee, and then a parabola that comes level at full scale.
static double roll_off(double value) {
    double knee = 2 / BOOST - 1, over = fmax(fabs(value) - knee, 0);
    return copysign(BOOST * (fabs(value) - over * over / (2 * (1 - knee))), value);
}

static void amplify(const md_stream *stream, double gain, bool boosts) {
    g_autofree int16_t *results = g_new(int16_t, UINT16_MAX + 1);
    for (int sample = INT16_MIN; sample <= INT16_MAX; sample++) {
        double value = CLAMP(sample * gain / TOP_SAMPLE, -1, 1);
        results[sample - INT16_MIN] = (int16_t)lrint(TOP_SAMPLE * (boosts ? roll_off(value) : value));
    }
    for (size_t i = 0; i < md_code_samples(stream) * stream->tape_bytes; i++)
        stream->samples[i] = results[stream->samples[i] - INT16_MIN];
}

bool md_load_alone(md_stream *stream, double gain, ct_diags *diags) {
    stream->samples = g_new0(int16_t, md_code_samples(stream) * stream->tape_bytes);
    for (int reel = 0; reel < (int)stream->reels->len; reel++)
        if (!load_reel(stream, md_reel_at(stream, reel), stream->is_resampled ? gain : 1, diags))
            return false;
    return true;
}

static int peak_of(const md_stream *stream) {
    int peak = 0;
    for (size_t at = 0, count = md_code_samples(stream) * stream->tape_bytes; at < count; at++)
        peak = MAX(peak, abs(stream->samples[at]));
    return peak;
}

// With --verbatim an effect may still be resampled, to the songs' rate, but it gets no gain.
bool md_load(GPtrArray *streams, const md_settings *settings, double *gain, ct_diags *diags) {
    double first = settings->verbatim ? 1 : first_gain(streams);
    // A draft may be a quiet part of its recording, and must not be louder than it will be in the whole.
    int peak = settings->is_draft && !settings->verbatim ? (int)(FULL_SCALE / HEADROOM) : 0;
    for (guint i = 0; i < streams->len; i++) {
        md_stream *stream = streams->pdata[i];
        if (!md_load_alone(stream, first, diags))
            return false;
        int own = stream->is_resampled && !settings->verbatim ? peak_of(stream) : 0;
        peak = MAX(peak, own);
    }
    double second = peak ? fmin((double)TOP_SAMPLE / peak, MOST_GAIN / first) : 1 / first;
    for (guint i = 0; i < streams->len && !settings->verbatim; i++)
        if (((md_stream *)streams->pdata[i])->is_resampled)
            amplify(streams->pdata[i], second, settings->boost);
    *gain = first * second * (settings->boost ? BOOST : 1);
    return true;
}
