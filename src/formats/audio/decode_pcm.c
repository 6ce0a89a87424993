// WAV, AIFF and the rarer kinds, through libsndfile.
#include "formats/audio/decoder.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sndfile.h>
#include <unistd.h>

enum { BLOCK_FLOATS = 16384 };
// A program that writes to a pipe promises about 2 or 4 GB of samples, or none.
enum { ENDLESS_CHUNK_BYTES = 0x7F000000 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SNDFILE, sf_close)

bool ct_is_pcm(const char *path) {
    g_autoptr(SNDFILE) sound = sf_open(path, SFM_READ, &(SF_INFO){0});
    return sound;
}

// Returns -1 if there is no such chunk.
static int64_t chunk_bytes(SNDFILE *sound, const char name[4]) {
    SF_CHUNK_INFO chunk = {.id_size = 4};
    memcpy(chunk.id, name, chunk.id_size);
    SF_CHUNK_ITERATOR *found = sf_get_chunk_iterator(sound, &chunk);
    return found && !sf_get_chunk_size(found, &chunk) ? (int64_t)chunk.datalen : -1;
}

// libsndfile reads a WAV or an AIFF as far as it goes, whatever its header has promised.
static bool lacks_its_end(SNDFILE *sound, const char *path) {
    int64_t promised = MAX(chunk_bytes(sound, "data"), chunk_bytes(sound, "SSND"));
    int64_t size = ct_file_size(path);
    return size < 0 || (promised > size && promised < ENDLESS_CHUNK_BYTES);
}

// Opens what follows the header of a WAV that promises no samples, as raw sound. The header ends where
// libsndfile leaves the file's position. Returns NULL if that cannot be done.
static SNDFILE *open_past_header(const char *path, SF_INFO *format) {
    int descriptor = g_open(path, O_RDONLY, 0);
    g_autoptr(SNDFILE) header = descriptor < 0 ? NULL : sf_open_fd(descriptor, SFM_READ, &(SF_INFO){0}, true);
    sf_count_t start = header ? lseek(descriptor, 0, SEEK_CUR) : -1;
    format->format = SF_FORMAT_RAW | SF_ENDIAN_LITTLE | (format->format & SF_FORMAT_SUBMASK);
    SNDFILE *sound = start > 0 ? sf_open(path, SFM_READ, format) : NULL;
    if (sound) {
        sf_command(sound, SFC_SET_RAW_START_OFFSET, &start, sizeof start);
        sf_seek(sound, 0, SEEK_SET);
    }
    format->frames = SF_COUNT_MAX;
    return sound;
}

static void set_number(char **tags, ct_tag tag, uint32_t number) {
    g_autofree char *text = g_strdup_printf("%u", number);
    ct_tags_set(tags, tag, text);
}

// The loop is a WAV's `smpl` chunk, or an AIFF's instrument. libsndfile gives the frame after its last.
static void read_tags(SNDFILE *sound, char **tags) {
    ct_tags_set(tags, CT_TAG_TITLE, sf_get_string(sound, SF_STR_TITLE));
    ct_tags_set(tags, CT_TAG_ARTIST, sf_get_string(sound, SF_STR_ARTIST));
    ct_tags_set(tags, CT_TAG_COPYRIGHT, sf_get_string(sound, SF_STR_COPYRIGHT));
    SF_INSTRUMENT instrument = {0};
    if (!sf_command(sound, SFC_GET_INSTRUMENT, &instrument, sizeof instrument) || instrument.loop_count < 1)
        return;
    // Samplers fill in a loop of one frame or none where there is no loop.
    if (instrument.loops[0].mode == SF_LOOP_NONE || instrument.loops[0].end - instrument.loops[0].start <= 1)
        return;
    set_number(tags, CT_TAG_LOOP_START, instrument.loops[0].start);
    set_number(tags, CT_TAG_LOOP_END, instrument.loops[0].end);
}

static bool read_samples(ct_decoding *decoding, SNDFILE *sound, const SF_INFO *format) {
    if (decoding->from && sf_seek(sound, decoding->from, SEEK_SET) != decoding->from)
        return false;
    float samples[BLOCK_FLOATS];
    for (int64_t frames = 0; !sf_error(sound);) {
        int count = (int)sf_readf_float(sound, samples, BLOCK_FLOATS / format->channels);
        if (count <= 0)
            return !sf_error(sound) && (format->frames == SF_COUNT_MAX || frames >= format->frames);
        frames += count;
        if (!ct_take_sound(decoding, samples, count, format->channels, format->samplerate))
            break;
    }
    return false;
}

bool ct_decode_pcm(ct_decoding *decoding) {
    SF_INFO format = {0};
    g_autoptr(SNDFILE) sound = sf_open(decoding->path, SFM_READ, &format);
    if (!sound) {
        decoding->problem = sf_strerror(NULL);
        return false;
    }
    SF_FORMAT_INFO kind = {.format = format.format & SF_FORMAT_TYPEMASK};
    if (kind.format == SF_FORMAT_MPEG || (format.format & SF_FORMAT_SUBMASK) == SF_FORMAT_MPEG_LAYER_III)
        return ct_decode_mp3(decoding);
    decoding->kind = sf_command(NULL, SFC_GET_FORMAT_INFO, &kind, sizeof kind) ? "sound" : kind.name;
    decoding->expected_frames = format.frames;
    decoding->can_seek = format.seekable;
    read_tags(sound, decoding->tags);
    if (!format.frames && chunk_bytes(sound, "data") == 0) {
        g_autoptr(SNDFILE) rest = open_past_header(decoding->path, &format);
        return !rest || read_samples(decoding, rest, &format);
    }
    return read_samples(decoding, sound, &format) && !lacks_its_end(sound, decoding->path);
}
