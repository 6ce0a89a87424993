// A file is read through once as it is imported, so that nothing in it can stop the long work later.
#include "import/audio/recording.h"

#include "import/tracks.h"
#include "model/clip.h"

#include <glib/gstdio.h>
#include <math.h>
#include <sndfile.h>

enum { BLOCK_FLOATS = 16384, LOWEST_RATE_HZ = 1000, HIGHEST_RATE_HZ = 768000 };

// Floating-point files may pass full scale, but not by this much.
static const float WILDEST_SAMPLE = 65536;
// Of the channels' energy.
static const double LEAST_MIXED_SHARE = 0.1;
// An MP3 without a table of contents gives its length only roughly.
static const double LEAST_MPEG_SHARE = 0.9;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SNDFILE, sf_close)

bool ct_is_named_as_recording(const char *file) {
    static const char *const endings[] = {".dpcm", ".wav", ".flac", ".ogg", ".opus", ".mp3", ".aif", ".aiff"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (ct_import_is_named(file, endings[i]))
            return true;
    return false;
}

bool ct_is_recording(const char *file) {
    g_autoptr(SNDFILE) sound =
        g_file_test(file, G_FILE_TEST_IS_REGULAR) ? sf_open(file, SFM_READ, &(SF_INFO){0}) : NULL;
    return sound;
}

static SNDFILE *open_sound(const char *file, SF_INFO *format, ct_diags *diags) {
    SNDFILE *sound = sf_open(file, SFM_READ, format);
    if (!sound)
        ct_error(diags,
                 "cannot read the recording: %s It may be damaged; export it again, as a WAV or a FLAC",
                 sf_strerror(NULL));
    return sound;
}

// Leaves the mix at the start of `block`, and returns its frames. `energy` gains that of the channels.
static int read_mixed(SNDFILE *sound, int channels, int64_t most, float block[BLOCK_FLOATS], double *energy) {
    int count = (int)sf_readf_float(sound, block, MIN(most, BLOCK_FLOATS / channels));
    for (int frame = 0; frame < count; frame++) {
        float sum = 0, squares = 0;
        for (const float *at = &block[(size_t)frame * channels], *end = at + channels; at < end; at++) {
            sum += *at;
            squares += *at * *at;
        }
        block[frame] = sum / (float)channels;
        *energy += squares / (float)channels;
    }
    return count;
}

static bool read_clip(const ct_clip *clip, int64_t from, int64_t to, ct_audio_sink sink, ct_diags *diags) {
    SF_INFO format = {0};
    ct_diags_set_file(diags, clip->path);
    g_autoptr(SNDFILE) sound = open_sound(clip->path, &format, diags);
    if (!sound)
        return false;
    int64_t at = from ? sf_seek(sound, from, SEEK_SET) : 0;
    float block[BLOCK_FLOATS];
    for (int count = at == from; at < to && count > 0; at += count) {
        count = read_mixed(sound, format.channels, to - at, block, &(double){0});
        sink.write(sink.context, block, count);
    }
    return at == to || ct_error(diags, "cannot read this stretch again; if the file has not just changed, "
                                       "export it as a WAV or a FLAC");
}

// libsndfile reads a WAV or an AIFF as far as it goes, whatever its header has promised. A program that
// streams its output promises as much as it can.
static bool lacks_its_end(SNDFILE *sound, int64_t file_bytes) {
    for (const char *const *name = (const char *const[]){"data", "SSND", NULL}; *name; name++) {
        SF_CHUNK_INFO chunk = {.id_size = 4};
        memcpy(chunk.id, *name, chunk.id_size);
        SF_CHUNK_ITERATOR *found = sf_get_chunk_iterator(sound, &chunk);
        if (found && !sf_get_chunk_size(found, &chunk) && chunk.datalen > file_bytes &&
            chunk.datalen < 0x7F000000)
            return true;
    }
    return false;
}

static bool check_end(SNDFILE *sound, const SF_INFO *format, const ct_clip *clip, int64_t file_bytes,
                      ct_diags *diags) {
    double share = (format->format & SF_FORMAT_TYPEMASK) == SF_FORMAT_MPEG ? LEAST_MPEG_SHARE : 1;
    bool must_end_so =
        format->frames != SF_COUNT_MAX || (format->format & SF_FORMAT_TYPEMASK) == SF_FORMAT_OGG;
    if (sf_error(sound) || (must_end_so && (double)clip->frames < share * (double)format->frames) ||
        lacks_its_end(sound, file_bytes))
        return ct_error(diags,
                        "the recording is damaged or cut short after %.2f seconds; export or copy it again",
                        (double)clip->frames / clip->rate_hz);
    return clip->frames || ct_error(diags, "the recording has no samples; export it again");
}

static bool survey_sound(SNDFILE *sound, const SF_INFO *format, ct_clip *clip, ct_progress progress,
                         ct_diags *diags) {
    float block[BLOCK_FLOATS];
    double apart = 0, mixed = 0;
    for (int count = 0; (count = read_mixed(sound, format->channels, INT_MAX, block, &apart)) > 0;) {
        for (int i = 0; i < count; i++, clip->frames++) {
            if (!(fabsf(block[i]) < WILDEST_SAMPLE))
                return ct_error(diags, "the sample at %.3f seconds is %s; export the recording again",
                                (double)clip->frames / clip->rate_hz,
                                isnan(block[i]) ? "not a number (NaN)" : "far past full scale");
            clip->peak = MAX(clip->peak, fabsf(block[i]));
            mixed += block[i] * block[i];
        }
        if (!ct_import_check_length((double)clip->frames / clip->rate_hz, diags))
            return false;
        ct_progress_report(progress, "reading", (int)(100 * clip->frames / MAX(format->frames, clip->frames)),
                           100);
        if (sf_error(sound))
            break;
    }
    if (mixed < LEAST_MIXED_SHARE * apart / format->channels)
        ct_warn(diags, "mixdown",
                "the channels are out of phase, and mostly cancel in mono; export a mono mix");
    return true;
}

static void describe(ct_song *song, const SF_INFO *format) {
    SF_FORMAT_INFO kind = {.format = format->format & SF_FORMAT_TYPEMASK};
    if (!sf_command(NULL, SFC_GET_FORMAT_INFO, &kind, sizeof kind))
        g_ptr_array_add(song->features, g_strdup(kind.name));
    g_ptr_array_add(song->features, g_strdup_printf("%d Hz", format->samplerate));
    g_ptr_array_add(song->features,
                    g_strdup_printf("%d channel%s", format->channels, format->channels > 1 ? "s" : ""));
}

static bool read_sound(ct_soundtrack *soundtrack, ct_song *song, ct_clip *clip, int64_t file_bytes,
                       ct_progress progress, ct_diags *diags) {
    SF_INFO format = {0};
    g_autoptr(SNDFILE) sound = open_sound(clip->path, &format, diags);
    if (!sound)
        return false;
    if (format.samplerate < LOWEST_RATE_HZ || format.samplerate > HIGHEST_RATE_HZ)
        return ct_error(diags, "the recording's rate is %d Hz, and cartune takes %d to %d; export it again",
                        format.samplerate, LOWEST_RATE_HZ, HIGHEST_RATE_HZ);
    clip->read = read_clip;
    clip->rate_hz = format.samplerate;
    describe(song, &format);
    ct_soundtrack_adopt(soundtrack, song->region, song->rate_hz,
                        (ct_credits){sf_get_string(sound, SF_STR_TITLE), sf_get_string(sound, SF_STR_ARTIST),
                                     sf_get_string(sound, SF_STR_COPYRIGHT)});
    return (format.frames == SF_COUNT_MAX ||
            ct_import_check_length((double)format.frames / format.samplerate, diags)) &&
           survey_sound(sound, &format, clip, progress, diags) &&
           check_end(sound, &format, clip, file_bytes, diags);
}

// Its table and its rate are the target's options, so the target checks the rest.
static bool read_dpcm(ct_soundtrack *soundtrack, ct_song *song, ct_clip *clip, int64_t file_bytes,
                      ct_diags *diags) {
    clip->frames = 2 * file_bytes;
    clip->rate_hz = CT_USUAL_DPCM_RATE_HZ;
    clip->peak = 1;
    g_ptr_array_add(song->features, g_strdup("4-bit DPCM"));
    ct_soundtrack_adopt(soundtrack, song->region, song->rate_hz, (ct_credits){0});
    return ct_import_check_length((double)(clip->frames - 2) / clip->rate_hz, diags);
}

bool ct_import_recording(ct_soundtrack *soundtrack, const char *file, ct_reader in,
                         const ct_import_options *options, ct_diags *diags) {
    (void)in;
    GStatBuf status;
    if (g_stat(file, &status) != 0 || !S_ISREG(status.st_mode))
        return ct_error(
            diags, "a recording is read more than once, so it cannot come from a pipe; save it as a file");
    if (options->as_effects)
        return ct_error(diags,
                        "a recording cannot be an effect, since the DAC plays one stream; give it as a "
                        "song, and take effects from an .afx, an .afb, a .tfx or a score");
    g_autofree char *title = ct_import_title_of(file);
    ct_song *song = ct_import_has_track(options, 1, diags)
                        ? ct_import_add_track(soundtrack, CT_RECORDING, false, title, file, 1, diags)
                        : NULL;
    if (!song)
        return false;
    song->engine = "a recording";
    song->rate_hz = ct_region_rate_hz(song->region);
    g_autofree ct_clip *clip = g_malloc0(sizeof *clip + strlen(file) + 1);
    memcpy(clip->path, file, strlen(file) + 1);
    clip->to_seconds = INFINITY;
    if (!(ct_import_is_named(file, ".dpcm")
              ? read_dpcm(soundtrack, song, clip, status.st_size, diags)
              : read_sound(soundtrack, song, clip, status.st_size, options->progress, diags)))
        return false;
    ct_append_clip(&song->timeline,
                   ct_soundtrack_add_sample(soundtrack, (uint8_t *)clip, ct_clip_bytes(clip)),
                   ct_clip_frames(clip, clip->rate_hz, song->rate_hz), (ct_position){0});
    ct_timeline_append(&song->timeline, &(ct_cell){0}, (ct_position){0});
    return ct_import_check_samples(soundtrack, song, diags);
}
