#include "consoles/megadrive/stream/stream.h"

#include <stdlib.h>

static void clear_reel(void *reel) {
    g_clear_pointer(&((md_reel *)reel)->dpcm, g_bytes_unref);
}

void md_stream_init(md_stream *stream, const ct_song *song) {
    *stream = (md_stream){song, .reels = g_array_new(false, true, sizeof(md_reel)),
                          .spans = g_array_new(false, true, sizeof(md_span)),
                          .blocks = g_array_new(false, true, sizeof(md_block)), .flow = ct_flow_new()};
    g_array_set_clear_func(stream->reels, clear_reel);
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

static int compare_with_block(const void *place, const void *block) {
    return (*(const size_t *)place > ((const md_block *)block)->to) -
           (*(const size_t *)place < ((const md_block *)block)->from);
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
