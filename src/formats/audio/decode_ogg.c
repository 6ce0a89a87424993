// Vorbis and Opus, through libvorbisfile and libopusfile. A file may be a chain of streams, called links.
// libogg finds them, and each is opened as a file of its own, so they may differ in their codec, share a
// serial number, or have other programs' tags around them.
#include "formats/audio/decoder.h"

#define OV_EXCLUDE_STATIC_CALLBACKS
#include <opusfile.h>
#include <vorbis/vorbisfile.h>

enum { READ_BYTES = 16384, BLOCK_FLOATS = 16384, OPUS_RATE_HZ = 48000 };

typedef struct {
    FILE *file;
    int64_t from, to; // in bytes
} ogg_link;

typedef enum { OTHER_CODEC, WHOLE, BROKEN } link_result;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OggOpusFile, op_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OggVorbis_File, ov_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ogg_sync_state, ogg_sync_clear)

// Finds the next page, and skips whatever is not one. `*end` becomes the offset of the page's end, or of the
// file's if there is no page left.
static bool find_page(FILE *file, ogg_sync_state *sync, ogg_page *page, int64_t *end) {
    for (;;) {
        long bytes = ogg_sync_pageseek(sync, page);
        *end += labs(bytes);
        if (bytes > 0)
            return true;
        if (bytes < 0)
            continue;
        size_t count = fread(ogg_sync_buffer(sync, READ_BYTES), 1, READ_BYTES, file);
        if (!count) {
            *end = ftello(file);
            return false;
        }
        ogg_sync_wrote(sync, (long)count);
    }
}

// Returns false if the last link is cut short. Some encoders do not mark their last page, so a file that
// ends with a whole one is taken to be whole.
static bool find_links(FILE *file, GArray *links) {
    g_auto(ogg_sync_state) sync = {0};
    ogg_page page;
    ogg_link *last = NULL;
    int64_t end = 0;
    bool was_first = false, was_last = false;
    while (find_page(file, &sync, &page, &end)) {
        int64_t start = end - page.header_len - page.body_len;
        // A link opens with a run of pages that each begin a stream.
        if (!last || (ogg_page_bos(&page) && !was_first)) {
            if (last && !was_last && last->to != start)
                return false;
            g_array_append_vals(links, &(ogg_link){file, .from = start}, 1);
            last = &g_array_index(links, ogg_link, links->len - 1);
        }
        last->to = end;
        was_first = ogg_page_bos(&page);
        was_last = ogg_page_eos(&page);
    }
    return last && (was_last || last->to == end);
}

// Takes the file from its first page on as one link, without reading the rest. Only such files are sought in.
static bool find_only_link(FILE *file, GArray *links) {
    g_auto(ogg_sync_state) sync = {0};
    ogg_page page;
    int64_t end = 0;
    if (!find_page(file, &sync, &page, &end) || fseeko(file, 0, SEEK_END) != 0)
        return false;
    g_array_append_vals(links, &(ogg_link){file, end - page.header_len - page.body_len, ftello(file)}, 1);
    return true;
}

// A tag may come before the first page, but so may another kind of file that holds an Ogg.
bool ct_is_ogg(const char *path) {
    g_autoptr(FILE) file = fopen(path, "rb");
    char start[4] = {0};
    if (!file || fread(start, 1, sizeof start, file) != sizeof start)
        return false;
    g_autoptr(GArray) links = g_array_new(false, false, sizeof(ogg_link));
    bool is_named = ct_has_suffix(path, ".ogg") || ct_has_suffix(path, ".opus");
    return memcmp(start, "OggS", sizeof start) == 0 ||
           (is_named && fseeko(file, 0, SEEK_SET) == 0 && find_only_link(file, links));
}

// ---- A link as a file, for the two libraries ----

static opus_int64 tell_link(void *context) {
    const ogg_link *link = context;
    return ftello(link->file) - link->from;
}

static int seek_link(void *context, opus_int64 offset, int whence) {
    const ogg_link *link = context;
    if (whence == SEEK_CUR)
        return fseeko(link->file, offset, SEEK_CUR);
    return fseeko(link->file, offset + (whence == SEEK_SET ? link->from : link->to), SEEK_SET);
}

static int read_link(void *context, unsigned char *bytes, int count) {
    const ogg_link *link = context;
    int64_t left = link->to - ftello(link->file);
    return (int)fread(bytes, 1, CLAMP(left, 0, count), link->file);
}

static size_t read_link_for_vorbis(void *bytes, size_t size, size_t count, void *link) {
    return read_link(link, bytes, (int)(size * count)) / size;
}

static int seek_link_for_vorbis(void *link, ogg_int64_t offset, int whence) {
    return seek_link(link, offset, whence);
}

static long tell_link_for_vorbis(void *link) {
    return (long)tell_link(link);
}

// ---- Decoding ----

// The tags and the kind are those of the first link.
static void start_link(ct_decoding *decoding, const char *kind, int64_t frames, char *const *comments,
                       const int *lengths, int count) {
    for (int i = 0; i < count && !decoding->kind; i++)
        ct_tags_add_comment(decoding->tags, comments[i], lengths[i]);
    if (!decoding->kind)
        decoding->kind = kind;
    decoding->expected_frames += CLAMP(frames, 0, INT32_MAX);
}

static link_result decode_vorbis(ct_decoding *decoding, ogg_link *link) {
    g_auto(OggVorbis_File) vorbis = {0};
    ov_callbacks calls = {read_link_for_vorbis, seek_link_for_vorbis, NULL, tell_link_for_vorbis};
    if (seek_link(link, 0, SEEK_SET) != 0 || ov_open_callbacks(link, &vorbis, NULL, 0, calls) != 0)
        return OTHER_CODEC;
    const vorbis_comment *tags = ov_comment(&vorbis, 0);
    start_link(decoding, "Ogg Vorbis", ov_pcm_total(&vorbis, -1), tags->user_comments, tags->comment_lengths,
               tags->comments);
    if (decoding->from && ov_pcm_seek(&vorbis, decoding->from) != 0)
        return BROKEN;
    float samples[BLOCK_FLOATS], **channels = NULL;
    const vorbis_info *format = ov_info(&vorbis, 0);
    for (int section = 0;;) {
        long frames = ov_read_float(&vorbis, &channels, BLOCK_FLOATS / format->channels, &section);
        if (frames <= 0 || section)
            return frames ? BROKEN : WHOLE;
        for (long channel = 0; channel < format->channels; channel++)
            for (long frame = 0; frame < frames; frame++)
                samples[frame * format->channels + channel] = channels[channel][frame];
        if (!ct_take_sound(decoding, samples, (int)frames, format->channels, (int)format->rate))
            return BROKEN;
    }
}

static link_result decode_opus(ct_decoding *decoding, ogg_link *link) {
    OpusFileCallbacks calls = {read_link, seek_link, tell_link, NULL};
    g_autoptr(OggOpusFile) opus =
        seek_link(link, 0, SEEK_SET) == 0 ? op_open_callbacks(link, &calls, NULL, 0, NULL) : NULL;
    if (!opus)
        return OTHER_CODEC;
    const OpusTags *tags = op_tags(opus, 0);
    start_link(decoding, "Opus", op_pcm_total(opus, -1), tags->user_comments, tags->comment_lengths,
               tags->comments);
    if (decoding->from && op_pcm_seek(opus, decoding->from) != 0)
        return BROKEN;
    float samples[BLOCK_FLOATS];
    for (;;) {
        int frames = op_read_float(opus, samples, BLOCK_FLOATS, NULL);
        if (frames <= 0)
            return frames ? BROKEN : WHOLE;
        if (!ct_take_sound(decoding, samples, frames, op_channel_count(opus, -1), OPUS_RATE_HZ))
            return BROKEN;
    }
}

bool ct_decode_ogg(ct_decoding *decoding) {
    g_autoptr(FILE) file = fopen(decoding->path, "rb");
    g_autoptr(GArray) links = g_array_new(false, false, sizeof(ogg_link));
    bool is_whole = file && (decoding->from ? find_only_link(file, links) : find_links(file, links));
    decoding->problem = "It is neither Vorbis nor Opus.";
    decoding->can_seek = links->len == 1;
    for (guint i = 0; i < links->len; i++) {
        ogg_link *link = &g_array_index(links, ogg_link, i);
        link_result result = decode_vorbis(decoding, link);
        if (result == OTHER_CODEC)
            result = decode_opus(decoding, link);
        if (result != WHOLE)
            return false;
    }
    return is_whole;
}
