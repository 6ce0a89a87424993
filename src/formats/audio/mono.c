// Reads a sound file of any kind as one channel at one rate. A chained file may change its rate or its
// channels from one *part* to the next, so each block is mixed down as it comes, and each part at another
// rate gets a resampler of its own.
#include "formats/audio/decoder.h"

enum { BLOCK_FRAMES = 4096 };

void ct_decoding_clear(ct_decoding *decoding) {
    for (int tag = 0; tag < CT_TAGS; tag++)
        g_free(decoding->tags[tag]);
}

static void pass_on(ct_decoding *decoding, const float *frames, size_t count) {
    if (count && !decoding->has_stopped)
        decoding->has_stopped = !decoding->take(decoding->context, frames, (int)count);
}

// If `frames` is NULL, this drains the resampler.
static void resample(ct_decoding *decoding, const float *frames, size_t count) {
    float block[BLOCK_FRAMES];
    for (size_t taken = 0, made = BLOCK_FRAMES; count || made == BLOCK_FRAMES; count -= taken) {
        soxr_process(decoding->resampler, frames, count, &taken, block, BLOCK_FRAMES, &made);
        pass_on(decoding, block, made);
        frames = frames ? frames + taken : NULL;
    }
}

static void end_part(ct_decoding *decoding) {
    if (decoding->resampler)
        resample(decoding, NULL, 0);
    g_clear_pointer(&decoding->resampler, soxr_delete);
}

static void start_part(ct_decoding *decoding, int rate_hz) {
    end_part(decoding);
    decoding->part_rate_hz = rate_hz;
    if (!decoding->has_stopped && (rate_hz < CT_LOWEST_FILE_RATE_HZ || rate_hz > CT_HIGHEST_FILE_RATE_HZ))
        decoding->has_stopped = decoding->has_bad_rate = true;
    if (!decoding->first_rate_hz)
        decoding->first_rate_hz = rate_hz;
    if (!decoding->rate_hz)
        decoding->rate_hz = rate_hz;
    decoding->highest_rate_hz = MAX(decoding->highest_rate_hz, rate_hz);
    if (rate_hz != decoding->rate_hz && !decoding->has_stopped) {
        decoding->resampler = soxr_create(rate_hz, decoding->rate_hz, 1, NULL, NULL, NULL, NULL);
        decoding->is_resampled = true;
    }
}

// Averages the wanted channels into `frames`, and adds up each one's energy.
static void mix(ct_decoding *decoding, const float *samples, int channels, int count, float *frames) {
    bool takes_all = decoding->channel == CT_ALL_CHANNELS;
    int first = takes_all ? 0 : MIN(decoding->channel, channels - 1), end = takes_all ? channels : first + 1;
    memset(frames, 0, count * sizeof *frames);
    for (int channel = first; channel < end; channel++) {
        float energy = 0;
#pragma omp simd reduction(+ : energy)
        for (int frame = 0; frame < count; frame++) {
            float sample = samples[(size_t)frame * channels + channel];
            frames[frame] += sample;
            energy += sample * sample;
        }
        if (channel < CT_WEIGHED_CHANNELS)
            decoding->energies[channel] += energy;
    }
    for (int frame = 0; frame < count; frame++)
        frames[frame] /= (float)(end - first);
}

bool ct_take_sound(ct_decoding *decoding, const float *samples, int frames, int channels, int rate_hz) {
    if (rate_hz != decoding->part_rate_hz || !decoding->most_channels)
        start_part(decoding, rate_hz);
    decoding->most_channels = MAX(decoding->most_channels, channels);
    for (int done = 0; done < frames && !decoding->has_stopped; done += BLOCK_FRAMES) {
        float mixed[BLOCK_FRAMES];
        int count = MIN(frames - done, BLOCK_FRAMES);
        mix(decoding, samples + (size_t)done * channels, channels, count, mixed);
        if (decoding->resampler)
            resample(decoding, mixed, count);
        else
            pass_on(decoding, mixed, count);
    }
    return !decoding->has_stopped;
}

// The last decoder takes what is left, and says what is wrong with it.
static bool decode(ct_decoding *decoding) {
    if (ct_is_flac(decoding->path))
        return ct_decode_flac(decoding);
    if (ct_is_ogg(decoding->path))
        return ct_decode_ogg(decoding);
    return ct_is_mp3(decoding->path) ? ct_decode_mp3(decoding) : ct_decode_pcm(decoding);
}

bool ct_read_mono(ct_decoding *decoding) {
    bool is_whole = decode(decoding);
    end_part(decoding);
    return is_whole;
}
