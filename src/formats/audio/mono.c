// Reads a sound file of any kind as one channel at one rate. A chained file may change its rate or its
// channels from one *part* to the next, so each block is mixed down as it comes, and each part at another
// rate gets a resampler of its own.
#include "formats/audio/decoder.h"

enum { BLOCK_FRAMES = 4096 };

typedef struct {
    bool (*recognises)(const char *path);
    bool (*decode)(ct_decoding *decoding);
} decoder;

// The last takes what is left, and says what is wrong with it.
static const decoder DECODERS[] = {{ct_is_flac, ct_decode_flac},
                                   {ct_is_ogg, ct_decode_ogg},
                                   {ct_is_mp3, ct_decode_mp3},
                                   {ct_is_pcm, ct_decode_pcm}};

static const decoder *decoder_of(const char *path) {
    const decoder *found = DECODERS;
    while (found->decode != ct_decode_pcm && !found->recognises(path))
        found++;
    return found;
}

bool ct_is_sound_file(const char *path) {
    return decoder_of(path)->recognises(path);
}

void ct_mono_reader_clear(ct_mono_reader *reader) {
    ct_tags_clear(&reader->decoding.tags);
    g_clear_pointer(&reader->resampler, soxr_delete);
}

static void pass_on(ct_mono_reader *reader, const float *frames, size_t count) {
    if (count && !reader->has_stopped)
        reader->has_stopped = !reader->take(reader->context, frames, (int)count);
}

// If `frames` is NULL, this drains the resampler.
static void resample(ct_mono_reader *reader, const float *frames, size_t count) {
    float block[BLOCK_FRAMES];
    for (size_t taken = 0, made = BLOCK_FRAMES; count || made == BLOCK_FRAMES; count -= taken) {
        soxr_process(reader->resampler, frames, count, &taken, block, BLOCK_FRAMES, &made);
        pass_on(reader, block, made);
        frames = frames ? frames + taken : NULL;
    }
}

static void end_part(ct_mono_reader *reader) {
    if (reader->resampler)
        resample(reader, NULL, 0);
    g_clear_pointer(&reader->resampler, soxr_delete);
}

static void start_part(ct_mono_reader *reader, int rate_hz) {
    end_part(reader);
    reader->part_rate_hz = rate_hz;
    reader->has_stopped |= rate_hz < CT_LOWEST_FILE_RATE_HZ || rate_hz > CT_HIGHEST_FILE_RATE_HZ;
    if (!reader->first_rate_hz)
        reader->first_rate_hz = rate_hz;
    if (!reader->rate_hz)
        reader->rate_hz = rate_hz;
    reader->highest_rate_hz = MAX(reader->highest_rate_hz, rate_hz);
    if (rate_hz != reader->rate_hz && !reader->has_stopped) {
        reader->resampler = soxr_create(rate_hz, reader->rate_hz, 1, NULL, NULL, NULL, NULL);
        reader->is_resampled = true;
    }
}

// Averages the wanted channels into `frames`, and adds up each one's energy.
static void mix(ct_mono_reader *reader, const float *samples, int channels, int count, float *frames) {
    bool takes_all = reader->channel == CT_ALL_CHANNELS;
    int first = takes_all ? 0 : MIN(reader->channel, channels - 1), end = takes_all ? channels : first + 1;
    memset(frames, 0, count * sizeof *frames);
    for (int channel = first; channel < end; channel++) {
        float energy = 0;
        for (int frame = 0; frame < count; frame++) {
            float sample = samples[(size_t)frame * channels + channel];
            frames[frame] += sample;
            energy += sample * sample;
        }
        if (channel < CT_WEIGHED_CHANNELS)
            reader->energies[channel] += energy;
    }
    for (int frame = 0; frame < count; frame++)
        frames[frame] /= (float)(end - first);
}

static bool take_block(void *context, ct_sound_block block) {
    ct_mono_reader *reader = context;
    if (block.rate_hz != reader->part_rate_hz || !reader->most_channels)
        start_part(reader, block.rate_hz);
    reader->most_channels = MAX(reader->most_channels, block.channels);
    for (int done = 0; done < block.frames && !reader->has_stopped; done += BLOCK_FRAMES) {
        float frames[BLOCK_FRAMES];
        int count = MIN(block.frames - done, BLOCK_FRAMES);
        mix(reader, block.samples + (size_t)done * block.channels, block.channels, count, frames);
        if (reader->resampler)
            resample(reader, frames, count);
        else
            pass_on(reader, frames, count);
    }
    return !reader->has_stopped;
}

bool ct_read_mono(ct_mono_reader *reader, const char *path, int64_t from) {
    reader->decoding = (ct_decoding){path, from, take_block, .context = reader};
    bool is_whole = decoder_of(path)->decode(&reader->decoding);
    end_part(reader);
    return is_whole;
}
