// A stream and its blocks.
#include "consoles/megadrive/stream/stream.h"

static void clear_reel(void *reel) {
    g_clear_pointer(&((md_reel *)reel)->dpcm, g_bytes_unref);
}

void md_stream_init(md_stream *stream, const ct_soundtrack *soundtrack, const md_settings *settings,
                    const ct_song *song, int bits) {
    *stream = (md_stream){soundtrack,
                          settings,
                          song,
                          .chunk_codes = song && song->is_effect ? MD_EFFECT_CHUNK_BYTES : MD_CHUNK_BYTES,
                          .flow = ct_flow_new(),
                          .reels = CT_ARRAY_OF(md_reel),
                          .spans = CT_ARRAY_OF(md_span),
                          .blocks = CT_ARRAY_OF(md_block),
                          .codebook.format.code_samples = md_code_samples_of(bits)};
    g_array_set_clear_func(stream->reels, clear_reel);
}

void md_stream_clear(void *stream) {
    md_stream *s = stream;
    g_array_unref(s->reels);
    g_array_unref(s->spans);
    g_array_unref(s->blocks);
    ct_flow_free(s->flow);
    g_free(s->samples);
    g_free(s->codes);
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

void md_list_blocks(md_stream *stream) {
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

GBytes *md_write_dpcm(const md_stream *stream, ct_fidelity *fidelity) {
    GByteArray *file = g_byte_array_new();
    for (int i = 0, level = CT_SILENT_LEVEL; i < (int)stream->spans->len; i++) {
        const md_span *span = md_span_at(stream, i);
        size_t count = span->to - span->from - span->padding / 2;
        guint start = file->len;
        g_byte_array_set_size(file, start + count);
        for (size_t at = 0; at < count; at++)
            file->data[start + at] = ct_row_of(stream->codes[span->from + at]);
        level = ct_measure_deltas(fidelity, &stream->codebook,
                                  md_passage(stream, span->from, span->from + count, level));
    }
    if (!stream->settings->has_deltas)
        g_byte_array_append(file, &(uint8_t){0}, 1); // SONAR's end mark
    return g_byte_array_free_to_bytes(file);
}
