// Imports recordings, which are sound files and .dpcm, as clips; and reads those clips for a build. A file is
// read through once as it is imported. That finds its length, peak and loop, and any damage, which would
// otherwise stop a long build half way.
#include "formats/audio/recording.h"

#include "formats/audio/decoder.h"
#include "formats/format.h"
#include <math.h>

// Floating-point files may pass full scale, but not by this much.
static const float WILDEST_SAMPLE = 65536;
// A mix has cancelled if it has less than this share of the energy that unrelated channels would give it.
static const double LEAST_MIXED_SHARE = 0.1;

// ---- Reading a clip ----

typedef struct {
    int64_t at, from, to; // in frames: where the decoder is, and what is wanted
    ct_audio_sink sink;
} stretch;

static bool take_stretch(void *context, const float *frames, int count) {
    stretch *s = context;
    int64_t from = MAX(s->at, s->from), to = MIN(s->at + count, s->to);
    if (from < to)
        s->sink.write(s->sink.context, frames + (from - s->at), (int)(to - from));
    s->at += count;
    return s->at < s->to;
}

static bool read_stretch(const ct_clip *clip, int64_t from, int64_t to, ct_audio_sink sink, ct_diags *diags) {
    if (from >= to)
        return true;
    // After a seek, a lossy decoder takes up to half a second to settle.
    stretch s = {clip->can_seek ? MAX(from - clip->rate_hz / 2, 0) : 0, from, to, sink};
    g_auto(ct_decoding)
        decoding = {clip->path, s.at, clip->rate_hz, clip->channel, take_stretch, .context = &s};
    ct_read_mono(&decoding);
    ct_diags_set_file(diags, clip->path);
    return s.at >= to || ct_error(diags, "cannot read this stretch again; if the file has not just changed, "
                                         "export it as a WAV or a FLAC");
}

static void append_frames(void *array, const float *frames, int count) {
    g_array_append_vals(array, frames, count);
}

bool ct_read_clip(const ct_clip *clip, int64_t from, int64_t to, ct_audio_sink sink, ct_diags *diags) {
    if (!clip->loop_to || to <= clip->loop_to)
        return read_stretch(clip, from, to, sink, diags);
    g_autoptr(GArray) pass = g_array_new(false, false, sizeof(float));
    int64_t length = MIN(to - clip->loop_to, clip->loop_to - clip->loop_from);
    if (!read_stretch(clip, from, clip->loop_to, sink, diags) ||
        !read_stretch(clip, clip->loop_from, clip->loop_from + length, (ct_audio_sink){append_frames, pass},
                      diags))
        return false;
    for (int64_t at = clip->loop_to; at < to; at += length)
        sink.write(sink.context, (const float *)pass->data, (int)MIN(length, to - at));
    return true;
}

// ---- Importing ----

// One reading of a whole file, which fills in its clip.
typedef struct {
    ct_decoding *decoding;
    ct_clip *clip;
    double energy; // of the mix
    ct_progress progress;
    ct_diags *diags;
} survey;

static bool check_frames(void *context, const float *frames, int count) {
    survey *s = context;
    ct_clip *clip = s->clip;
    float peak = clip->peak, energy = 0;
#pragma omp simd reduction(max : peak) reduction(+ : energy)
    for (int i = 0; i < count; i++) {
        peak = MAX(peak, fabsf(frames[i]));
        energy += frames[i] * frames[i];
    }
    // One wild sample shows in the energy, so it is only looked for then.
    for (int i = 0; i < count && !(energy < WILDEST_SAMPLE * WILDEST_SAMPLE); i++)
        if (!(fabsf(frames[i]) < WILDEST_SAMPLE))
            return ct_error(s->diags, "the sample at %.3f seconds is %s; export the recording again",
                            (double)(clip->frames + i) / s->decoding->rate_hz,
                            isnan(frames[i]) ? "not a number (NaN)" : "far past full scale");
    clip->peak = peak;
    s->energy += energy;
    clip->frames += count;
    int64_t expected = MAX(s->decoding->expected_frames, clip->frames);
    ct_progress_report(s->progress, "reading", (int)(100 * clip->frames / expected), 100);
    return ct_import_check_length((double)clip->frames / s->decoding->rate_hz, s->diags);
}

// Reads the whole file, with the clip's channel and its rate if it has one, and fills in the rest of it.
static bool survey_sound(survey *s) {
    ct_clip *clip = s->clip;
    ct_decoding *decoding = s->decoding;
    ct_decoding_clear(decoding);
    *decoding = (ct_decoding){clip->path, 0, clip->rate_hz, clip->channel, check_frames, .context = s};
    clip->frames = 0;
    clip->peak = 0;
    bool is_whole = ct_read_mono(decoding);
    clip->rate_hz = decoding->rate_hz;
    clip->can_seek = decoding->can_seek && !decoding->is_resampled;
    if (decoding->has_stopped && !decoding->has_bad_rate) // check_frames has given its error
        return false;
    if (!decoding->kind)
        return ct_error(
            s->diags, "cannot read the recording: %s It may be damaged; export it again, as a WAV or a FLAC",
            decoding->problem ? decoding->problem : "It has no sound.");
    if (decoding->has_bad_rate)
        return ct_error(s->diags,
                        "the recording's rate is %d Hz, and cartune takes %d to %d; export it again",
                        decoding->part_rate_hz, CT_LOWEST_FILE_RATE_HZ, CT_HIGHEST_FILE_RATE_HZ);
    if (!is_whole)
        return ct_error(s->diags,
                        "the recording is damaged or cut short after %.2f seconds; export or copy it again",
                        (double)clip->frames / MAX(clip->rate_hz, 1));
    return clip->frames || ct_error(s->diags, "the recording has no samples; export it again");
}

// Channels that are out of phase cancel in a mix, so the loudest then stands for them all.
static int choose_channel(const survey *s) {
    const double *energies = s->decoding->energies;
    int channels = MIN(s->decoding->most_channels, CT_WEIGHED_CHANNELS), loudest = 0;
    double sum = 0;
    for (int channel = 0; channel < channels; channel++) {
        sum += energies[channel];
        if (energies[channel] > energies[loudest])
            loudest = channel;
    }
    double unrelated = sum / s->decoding->most_channels / s->decoding->most_channels;
    return s->energy < LEAST_MIXED_SHARE * unrelated ? loudest : CT_ALL_CHANNELS;
}

// Chooses the clip's rate and channel. A file is read again only if a later part has a higher rate than its
// first, or if its channels cancel.
static bool settle_clip(survey *s) {
    ct_clip *clip = s->clip;
    clip->channel = CT_ALL_CHANNELS;
    if (!survey_sound(s))
        return false;
    if (clip->rate_hz != s->decoding->highest_rate_hz) {
        clip->rate_hz = s->decoding->highest_rate_hz;
        s->energy = 0;
        if (!survey_sound(s))
            return false;
    }
    clip->channel = choose_channel(s);
    return clip->channel == CT_ALL_CHANNELS || survey_sound(s);
}

static void describe(ct_song *song, const ct_clip *clip, const ct_decoding *decoding) {
    int channels = decoding->most_channels;
    g_ptr_array_add(song->features, g_strdup(decoding->kind));
    g_ptr_array_add(song->features, g_strdup_printf("%d Hz", clip->rate_hz));
    g_ptr_array_add(song->features, g_strdup_printf("%d channel%s", channels, channels > 1 ? "s" : ""));
    if (clip->channel != CT_ALL_CHANNELS)
        g_ptr_array_add(song->features,
                        g_strdup_printf("channel %d alone, since they cancel", clip->channel + 1));
}

// Adds the file as the one song that it is, as yet without frames. Returns NULL after an error.
static ct_song *add_song(const ct_input *input) {
    g_autofree char *title = ct_import_title_of(input->file);
    ct_song *song = NULL;
    if (ct_file_size(input->file) < 0)
        ct_error(input->diags,
                 "a recording is read more than once, so it cannot come from a pipe; save it as a file");
    else if (ct_import_has_track(input->options, 1, input->diags))
        song = ct_input_add_track(input, &ct_dac_chip, input->options->as_effects, title, 1);
    return song;
}

static bool finish_song(const ct_input *input, ct_song *song, const ct_clip *clip, ct_credits credits) {
    song->engine = "a recording";
    song->rate_hz = ct_region_rate_hz(song->region);
    ct_soundtrack_adopt(input->soundtrack, song->region, song->rate_hz, credits);
    ct_lay_out_recording(input->soundtrack, song, clip);
    return ct_import_check_samples(input->soundtrack, song, input->diags);
}

static bool read_sound(const ct_input *input) {
    ct_song *song = add_song(input);
    ct_clip clip = {g_intern_string(input->file), .to_seconds = INFINITY};
    g_auto(ct_decoding) decoding = {0};
    if (!song ||
        !settle_clip(&(survey){&decoding, &clip, .progress = input->options->progress, input->diags}))
        return false;
    char *const *tags = decoding.tags;
    ct_tags_find_loop(tags, decoding.first_rate_hz, &clip, input->diags);
    describe(song, &clip, &decoding);
    return finish_song(input, song, &clip,
                       (ct_credits){tags[CT_TAG_TITLE], tags[CT_TAG_ARTIST], tags[CT_TAG_COPYRIGHT]});
}

// A .dpcm has two frames in each byte, and no header. Its table and its true rate are the console's options,
// so the console checks the rest.
static bool read_dpcm(const ct_input *input) {
    ct_song *song = add_song(input);
    if (!song)
        return false;
    ct_clip clip = {g_intern_string(input->file),
                    .to_seconds = INFINITY,
                    .frames = 2 * ct_file_size(input->file),
                    .rate_hz = CT_USUAL_DPCM_RATE_HZ,
                    .peak = 1,
                    .is_dpcm = true};
    g_ptr_array_add(song->features, g_strdup("4-bit DPCM"));
    return ct_import_check_length((double)(clip.frames - 2) / clip.rate_hz, input->diags) &&
           finish_song(input, song, &clip, (ct_credits){0});
}

static bool is_sound(const char *file, G_GNUC_UNUSED ct_reader content) {
    return ct_file_size(file) >= 0 &&
           (ct_is_flac(file) || ct_is_ogg(file) || ct_is_mp3(file) || ct_is_pcm(file));
}

const ct_file_format ct_recording_format = {"a recording",
                                            {".wav", ".flac", ".ogg", ".opus", ".mp3", ".aif", ".aiff"},
                                            .recognise = is_sound,
                                            .read = read_sound,
                                            .is_streamed = true};
const ct_file_format ct_dpcm_format = {.suffixes = {".dpcm"}, .read = read_dpcm, .is_streamed = true};
