// MP3, through libmpg123, which skips tags and drops the padding that a LAME header declares. To keep the
// words apart, the format's own frames are called packets here.
#include "formats/audio/decoder.h"

#include <mpg123.h>
#include <stdio.h>

// Other bytes, such as a picture's, seldom pass for this many packets in a row.
enum { CONVINCING_PACKETS = 4 };
// Encoders disagree on whether the packet that holds the length counts itself.
enum { LENGTH_SLACK_FRAMES = 2 * 1152 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(mpg123_handle, mpg123_delete)

// The handle reports bytes that are neither a packet nor a tag, where it would otherwise skip them.
static mpg123_handle *open_mp3(const char *path) {
    g_autoptr(mpg123_handle) mp3 = mpg123_new(NULL, NULL);
    mpg123_param(mp3, MPG123_ADD_FLAGS, MPG123_QUIET | MPG123_NO_RESYNC, 0);
    mpg123_param(mp3, MPG123_RESYNC_LIMIT, -1, 0);
    mpg123_format_none(mp3);
    mpg123_format2(mp3, 0, MPG123_MONO | MPG123_STEREO, MPG123_ENC_FLOAT_32);
    return mpg123_open(mp3, path) == MPG123_OK ? g_steal_pointer(&mp3) : NULL;
}

static bool skip_packet(mpg123_handle *mp3) {
    int status = mpg123_framebyframe_next(mp3);
    return status == MPG123_OK || status == MPG123_NEW_FORMAT;
}

// Samples near silence pass for packets of no fixed size, which real files hardly use.
static bool has_run_of_packets(mpg123_handle *mp3) {
    struct mpg123_frameinfo packet;
    int count = 0;
    while (count < CONVINCING_PACKETS && skip_packet(mp3) && mpg123_info(mp3, &packet) == MPG123_OK &&
           packet.bitrate)
        count++;
    return count == CONVINCING_PACKETS;
}

bool ct_is_mp3(const char *path) {
    g_autoptr(mpg123_handle) mp3 = ct_has_suffix(path, ".mp3") ? open_mp3(path) : NULL;
    return mp3 && has_run_of_packets(mp3);
}

// Bytes that are no packet are damage if sound follows them, and else a tag of an unknown kind. This tells
// which.
static bool has_more_sound(mpg123_handle *mp3) {
    for (;;) {
        mpg123_param(mp3, MPG123_REMOVE_FLAGS, MPG123_NO_RESYNC, 0);
        if (!skip_packet(mp3))
            return false;
        mpg123_param(mp3, MPG123_ADD_FLAGS, MPG123_NO_RESYNC, 0);
        if (has_run_of_packets(mp3))
            return true;
    }
}

// Returns 0 unless a Xing frame gives the length: with the file's size hidden, libmpg123 cannot guess one.
static int64_t promised_frames(const char *path) {
    g_autoptr(mpg123_handle) mp3 = open_mp3(path);
    if (!mp3 || mpg123_getformat(mp3, NULL, NULL, NULL) != MPG123_OK)
        return 0;
    mpg123_set_filesize(mp3, 0);
    return mpg123_length(mp3);
}

static void read_tags(mpg123_handle *mp3, char **tags) {
    mpg123_id3v1 *old = NULL;
    mpg123_id3v2 *id3 = NULL;
    if (mpg123_id3(mp3, &old, &id3) != MPG123_OK)
        return;
    if (id3) {
        ct_tags_set(tags, CT_TAG_TITLE, id3->title ? id3->title->p : NULL);
        ct_tags_set(tags, CT_TAG_ARTIST, id3->artist ? id3->artist->p : NULL);
        for (const mpg123_text *text = id3->text; text && text < id3->text + id3->texts; text++)
            if (memcmp(text->id, "TCOP", sizeof text->id) == 0)
                ct_tags_set(tags, CT_TAG_COPYRIGHT, text->text.p);
        for (const mpg123_text *text = id3->extra; text && text < id3->extra + id3->extras; text++) {
            g_autofree char *comment =
                g_strconcat(text->description.p ? text->description.p : "", "=", text->text.p, NULL);
            ct_tags_add_comment(tags, comment, strlen(comment));
        }
    }
    if (old) {
        g_autofree char *title = g_strndup(old->title, sizeof old->title);
        g_autofree char *artist = g_strndup(old->artist, sizeof old->artist);
        ct_tags_set(tags, CT_TAG_TITLE, title);
        ct_tags_set(tags, CT_TAG_ARTIST, artist);
    }
}

bool ct_decode_mp3(ct_decoding *decoding) {
    g_autoptr(mpg123_handle) mp3 = open_mp3(decoding->path);
    long rate_hz = 0;
    int channels = 0, status = MPG123_OK;
    if (!mp3 || mpg123_getformat(mp3, &rate_hz, &channels, NULL) != MPG123_OK)
        return false;
    decoding->kind = "MPEG audio";
    decoding->expected_frames = mpg123_length(mp3);
    read_tags(mp3, decoding->tags);
    if (decoding->from && mpg123_seek(mp3, decoding->from, SEEK_SET) != decoding->from)
        return false;
    int64_t frames = 0, promised = promised_frames(decoding->path);
    bool has_one_format = true;
    while (status == MPG123_OK) {
        unsigned char *bytes = NULL;
        size_t size = 0;
        status = mpg123_decode_frame(mp3, NULL, &bytes, &size);
        if (status == MPG123_NEW_FORMAT) {
            status = mpg123_getformat(mp3, &rate_hz, &channels, NULL);
            has_one_format = false;
        }
        int count = (int)(size / sizeof(float) / channels);
        frames += count;
        if (count && !ct_take_sound(decoding, (const float *)bytes, count, channels, (int)rate_hz))
            return false;
    }
    decoding->can_seek = has_one_format && (!promised || frames <= promised);
    return frames + LENGTH_SLACK_FRAMES >= promised && (status == MPG123_DONE || !has_more_sound(mp3));
}
