// FLAC, through libFLAC. An encoder that writes to a pipe cannot go back to the header, so the length there
// may be missing or wrong, and the checksum is then missing too.
#include "formats/audio/decoder.h"

#include <FLAC/metadata.h>
#include <FLAC/stream_decoder.h>
#include <math.h>

typedef struct {
    ct_decoding *decoding;
    FLAC__StreamMetadata_StreamInfo header;
    GArray *samples; // of float
    uint64_t frames;
    uint64_t end_byte;    // of the last block
    bool has_short_block; // the last block was short, as only a stream's final one is
    bool has_lost_sync;   // since the last block
    bool is_damaged;
} flac_reader;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FLAC__StreamDecoder, FLAC__stream_decoder_delete)

bool ct_is_flac(const char *path) {
    return FLAC__metadata_get_streaminfo(path, &(FLAC__StreamMetadata){0});
}

static void take_metadata(G_GNUC_UNUSED const FLAC__StreamDecoder *decoder, const FLAC__StreamMetadata *block,
                          void *context) {
    flac_reader *reader = context;
    if (block->type == FLAC__METADATA_TYPE_STREAMINFO) {
        reader->header = block->data.stream_info;
        reader->decoding->expected_frames = (int64_t)reader->header.total_samples;
        return;
    }
    const FLAC__StreamMetadata_VorbisComment *list = &block->data.vorbis_comment;
    for (uint32_t i = 0; i < list->num_comments; i++)
        ct_tags_add_comment(reader->decoding->tags, (const char *)list->comments[i].entry,
                            list->comments[i].length);
}

// Only at a stream's end may other bytes come between blocks: tags, or the header of an appended file.
static bool is_at_stream_end(const flac_reader *reader) {
    uint64_t promised = reader->header.total_samples;
    bool has_checksum = memcmp(reader->header.md5sum, (uint8_t[16]){0}, sizeof reader->header.md5sum) != 0;
    if (has_checksum && reader->frames < promised)
        return false;
    return reader->frames == promised || reader->has_short_block;
}

static FLAC__StreamDecoderWriteStatus take_block(const FLAC__StreamDecoder *decoder, const FLAC__Frame *block,
                                                 const FLAC__int32 *const channels[], void *context) {
    flac_reader *reader = context;
    const FLAC__FrameHeader *header = &block->header;
    reader->is_damaged = reader->has_lost_sync && !is_at_stream_end(reader);
    if (reader->is_damaged)
        return FLAC__STREAM_DECODER_WRITE_STATUS_ABORT;
    float *samples = (float *)g_array_set_size(reader->samples, header->blocksize * header->channels)->data;
    float scale = ldexpf(1, 1 - (int)header->bits_per_sample);
    for (size_t channel = 0; channel < header->channels; channel++)
        for (size_t frame = 0; frame < header->blocksize; frame++)
            samples[frame * header->channels + channel] = (float)channels[channel][frame] * scale;
    reader->frames += header->blocksize;
    reader->has_short_block = header->blocksize < reader->header.min_blocksize;
    reader->has_lost_sync = false;
    FLAC__stream_decoder_get_decode_position(decoder, &reader->end_byte);
    bool wants_more = ct_take_sound(reader->decoding, samples, (int)header->blocksize, (int)header->channels,
                                    (int)header->sample_rate);
    return wants_more ? FLAC__STREAM_DECODER_WRITE_STATUS_CONTINUE : FLAC__STREAM_DECODER_WRITE_STATUS_ABORT;
}

static void take_error(G_GNUC_UNUSED const FLAC__StreamDecoder *decoder,
                       G_GNUC_UNUSED FLAC__StreamDecoderErrorStatus status, void *context) {
    flac_reader *reader = context;
    reader->has_lost_sync = true;
}

bool ct_decode_flac(ct_decoding *decoding) {
    g_autoptr(GArray) samples = g_array_new(false, false, sizeof(float));
    flac_reader reader = {decoding, .samples = samples};
    g_autoptr(FLAC__StreamDecoder) decoder = FLAC__stream_decoder_new();
    FLAC__stream_decoder_set_metadata_respond(decoder, FLAC__METADATA_TYPE_VORBIS_COMMENT);
    if (FLAC__stream_decoder_init_file(decoder, decoding->path, take_block, take_metadata, take_error,
                                       &reader) != FLAC__STREAM_DECODER_INIT_STATUS_OK)
        return false;
    decoding->kind = "FLAC";
    if (decoding->from && !FLAC__stream_decoder_seek_absolute(decoder, decoding->from))
        return false;
    FLAC__stream_decoder_process_until_end_of_stream(decoder);
    decoding->can_seek = reader.frames == reader.header.total_samples;
    // A stream of unknown length may end with a full block, which must then end the file.
    bool ends_with_file =
        !reader.header.total_samples && (int64_t)reader.end_byte == ct_file_size(decoding->path);
    return !reader.is_damaged && (is_at_stream_end(&reader) || ends_with_file);
}
