// Takes the songs from their recordings to streams of bytes: cuts them, loads the samples, trains a table,
// encodes the blocks and joins the spans. With --bpm a song is encoded twice, since the first time tells how
// much noise a repeat may hide under.
#include "consoles/megadrive/image.h"

static void clear_reel(void *reel) {
    g_clear_pointer(&((md_reel *)reel)->dpcm, g_bytes_unref);
}

void md_stream_clear(void *stream) {
    md_stream *s = stream;
    g_array_unref(s->reels);
    g_array_unref(s->spans);
    g_array_unref(s->blocks);
    ct_flow_free(s->flow);
    g_free(s->samples);
    g_free(s->bytes);
}

static int by_start(const void *a, const void *b) {
    const md_span *first = a, *second = b;
    return (first->from > second->from) - (first->from < second->from);
}

size_t md_stored_bytes(const md_stream *stream) {
    size_t bytes = 0;
    for (int i = 0; i < (int)stream->blocks->len; i++)
        bytes += md_block_at(stream, i)->to - md_block_at(stream, i)->from;
    return bytes;
}

// Makes the blocks from the spans.
static void list_blocks(md_stream *stream) {
    g_autoptr(GArray) spans = g_array_copy(stream->spans);
    g_array_sort(spans, by_start);
    g_array_set_size(stream->blocks, 0);
    md_block *last = NULL;
    for (guint i = 0; i < spans->len; i++) {
        const md_span *span = &g_array_index(spans, md_span, i);
        if (!last || span->from > last->to) {
            g_array_append_vals(stream->blocks, &(md_block){.from = span->from, .to = span->from}, 1);
            last = md_block_at(stream, (int)stream->blocks->len - 1);
        }
        last->to = MAX(span->to, last->to);
    }
}

static int compare_with_block(const void *key, const void *item) {
    size_t place = *(const size_t *)key;
    const md_block *block = item;
    return (place > block->to) - (place < block->from);
}

const md_block *md_block_of(const md_stream *stream, size_t place) {
    return bsearch(&place, stream->blocks->data, stream->blocks->len, sizeof(md_block), compare_with_block);
}

bool md_fail(const md_stream *stream, int frame, ct_diags *diags, const char *format, ...) {
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args),
                    *where = ct_song_describe_frame(stream->song, frame);
    va_end(args);
    ct_diags_set_file(diags, stream->song->file);
    return ct_error(diags, "%s: %s", where, text);
}

// ---- Encoding ----

// Repeats can only be found in samples that are all in memory.
enum { MOST_BYTES_BEFORE_REPEATS = 96 << 20 };

// Only samples that are resampled take less room at a lower rate.
static const char *way_to_fewer_samples(const GArray *streams, const md_settings *settings) {
    for (guint i = 0; i < streams->len; i++)
        if (!g_array_index(streams, md_stream, i).keeps_bytes)
            return settings->verbatim ? "drop --verbatim and lower --rate, " : "lower --rate, ";
    return "";
}

static bool check_room(const md_image *image, size_t bytes, size_t most_bytes, ct_diags *diags) {
    bool can_seek_repeats = !image->settings.bpm && bytes <= MOST_BYTES_BEFORE_REPEATS;
    return bytes <= most_bytes ||
           ct_error(diags, "the songs take %.1f MB, and %s %.1f; %s%sshorten them or leave some out",
                    (double)bytes / (1 << 20),
                    most_bytes == MOST_BYTES_BEFORE_REPEATS ? "repeats can be sought in"
                                                            : "a cartridge of 32 MB has room for",
                    (double)most_bytes / (1 << 20), way_to_fewer_samples(image->streams, &image->settings),
                    can_seek_repeats ? "try --bpm, " : "");
}

static GArray *list_passages(const md_stream *stream) {
    GArray *passages = g_array_new(false, false, sizeof(ct_passage));
    for (int i = 0; i < (int)stream->blocks->len; i++) {
        const md_block *block = md_block_at(stream, i);
        ct_passage passage = {stream->samples + 2 * block->from, stream->bytes + block->from,
                              block->to - block->from, block->level};
        g_array_append_val(passages, passage);
    }
    return passages;
}

// A .dpcm's own bytes are kept as far as they go. What is left of the passage pads the last chunk.
static void copy_bytes(const md_stream *stream, const md_reel *reel, md_block *block, ct_passage *passage) {
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(reel->dpcm, &size);
    int64_t first = (int64_t)reel->first_frame / 2 + (int64_t)(block->from - reel->from);
    if (first < 0 || first > (int64_t)size)
        return;
    size_t count = MIN(passage->count, size - first);
    memcpy(passage->bytes, bytes + first, count);
    block->level = ct_decode_deltas(&stream->table, CT_SILENT_LEVEL, bytes, first, NULL);
    *passage = (ct_passage){passage->samples + 2 * count, passage->bytes + count, passage->count - count,
                            ct_decode_deltas(&stream->table, block->level, passage->bytes, count, NULL)};
}

// A block starts from the sample before it, or from its own first if that starts its reel. A .dpcm starts
// from silence.
static int first_level(const md_stream *stream, const md_reel *reel, const md_block *block) {
    if (stream->settings->makes_dpcm && block->from == md_span_at(stream, 0)->from)
        return CT_SILENT_LEVEL;
    return ct_level_of_sample(
        stream->samples[block->from > reel->from ? 2 * block->from - 1 : 2 * block->from]);
}

static void encode_blocks(md_stream *stream, const md_settings *settings) {
    g_autoptr(GArray) passages = list_passages(stream);
    const md_reel *reel = (const md_reel *)stream->reels->data;
    for (int i = 0; i < (int)passages->len; i++) {
        md_block *block = md_block_at(stream, i);
        ct_passage *passage = &g_array_index(passages, ct_passage, i);
        while (reel->to < block->to)
            reel++;
        passage->level = block->level = first_level(stream, reel, block);
        if (stream->keeps_bytes)
            copy_bytes(stream, reel, block, passage);
    }
    g_auto(ct_trellis) trellis;
    ct_trellis_init(&trellis, &stream->table, ct_fastest_step());
    ct_trellis_encode(&trellis, (const ct_passage *)passages->data, (int)passages->len, settings->progress);
}

// The encoder's mean noise for each byte.
static double measure_noise(const md_stream *stream) {
    ct_fidelity fidelity = {0};
    for (int i = 0; i < (int)stream->blocks->len; i++) {
        const md_block *block = md_block_at(stream, i);
        ct_measure_deltas(&fidelity, &stream->table, block->level, stream->bytes + block->from,
                          stream->samples + 2 * block->from, block->to - block->from);
    }
    return fidelity.noise / (double)MAX(stream->whole_bytes, 1);
}

static void encode_song(md_stream *stream) {
    const md_settings *settings = stream->settings;
    stream->bytes = g_malloc0(stream->tape_bytes);
    g_autoptr(GArray) passages = list_passages(stream);
    if (stream->keeps_bytes || settings->has_deltas || settings->makes_dpcm)
        ct_delta_table_of_nibbles(&stream->table, settings->deltas);
    else
        ct_train_deltas(&stream->table, (ct_passage *)passages->data, (int)passages->len, ct_fastest_step(),
                        settings->progress);
    encode_blocks(stream, settings);
    if (!settings->bpm)
        return;
    md_share_repeats(stream, measure_noise(stream), settings->repeat_loss_db);
    list_blocks(stream);
    encode_blocks(stream, settings);
}

bool md_encode(md_image *image, ct_diags *diags) {
    const md_settings *settings = &image->settings;
    GArray *streams = image->streams;
    g_autofree char *where = g_strdup(diags->where);
    size_t whole = 0, stored = 0, most_bytes = settings->makes_dpcm ? SIZE_MAX : MD_MOST_STREAM_BYTES;
    for (guint i = 0; i < image->soundtrack->songs->len; i++) {
        md_stream *stream = &g_array_index(g_array_set_size(streams, i + 1), md_stream, i);
        *stream = (md_stream){image->soundtrack,
                              settings,
                              image->soundtrack->songs->pdata[i],
                              .flow = ct_flow_new(),
                              .reels = g_array_new(false, true, sizeof(md_reel)),
                              .spans = g_array_new(false, true, sizeof(md_span)),
                              .blocks = g_array_new(false, true, sizeof(md_block))};
        g_array_set_clear_func(stream->reels, clear_reel);
        if (!md_choose_rate(stream, diags) || !md_cut(stream, diags))
            return false;
        list_blocks(stream);
        stream->whole_bytes = md_stored_bytes(stream);
        whole += stream->whole_bytes;
    }
    ct_diags_set_file(diags, where);
    if (!check_room(image, whole, settings->bpm ? MOST_BYTES_BEFORE_REPEATS : most_bytes, diags) ||
        !md_load(streams, settings, &image->gain, diags))
        return false;
    for (guint i = 0; i < streams->len; i++) {
        md_stream *stream = &g_array_index(streams, md_stream, i);
        encode_song(stream);
        stored += md_stored_bytes(stream);
        if (!md_join(stream, diags))
            return false;
    }
    ct_diags_set_file(diags, where);
    return check_room(image, stored, most_bytes, diags);
}

GBytes *md_write_dpcm(const md_stream *stream, ct_fidelity *fidelity) {
    GByteArray *file = g_byte_array_new();
    for (int i = 0, level = CT_SILENT_LEVEL; i < (int)stream->spans->len; i++) {
        const md_span *span = md_span_at(stream, i);
        size_t count = span->to - span->from - span->padding / 2;
        g_byte_array_append(file, stream->bytes + span->from, count);
        level = ct_measure_deltas(fidelity, &stream->table, level, file->data + file->len - count,
                                  stream->samples + 2 * span->original, count);
    }
    if (!stream->settings->has_deltas)
        g_byte_array_append(file, &(uint8_t){0}, 1); // SONAR's end mark
    return g_byte_array_free_to_bytes(file);
}
