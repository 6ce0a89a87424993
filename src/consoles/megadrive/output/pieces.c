// Turns a stream's codes into the bytes that the Z80 reads. The tape is cut wherever a span starts or ends,
// so that each *piece* between two cuts can be played by itself. docs/megadrive/format.md specifies the
// bytes.
#include "consoles/megadrive/image.h"

enum { MOST_CODES = 16 * MD_CHUNK_BYTES, FEW_CODES = 4 * MD_CHUNK_BYTES, PADDING = 0xC0 };

typedef struct {
    size_t place;  // on the tape
    size_t offset; // in the stored bytes
} cut;

static int by_place(const void *a, const void *b) {
    const cut *first = a, *second = b;
    return (first->place > second->place) - (first->place < second->place);
}

// The end of the chunks from `from` on that one header leads. Each header takes the Z80 some time, so this
// does not leave just a few for the next.
static size_t find_block_end(const md_stream *stream, size_t from, size_t to) {
    size_t end = from + MD_CHUNK_BYTES;
    while (end < to && end - from < MOST_CODES + FEW_CODES &&
           md_table_at(stream, end) == md_table_at(stream, from))
        end += MD_CHUNK_BYTES;
    if (end - from <= MOST_CODES)
        return end;
    return end - FEW_CODES;
}

// The padding comes first, so that a song's last byte is one that is played.
static void put_piece(GByteArray *out, const md_stream *stream, size_t from, size_t to, int granule) {
    size_t bytes = to - from;
    for (size_t at = from; at < to; at = find_block_end(stream, at, to))
        bytes++;
    size_t padding = -bytes % granule;
    guint start = out->len;
    uint8_t *next = g_byte_array_set_size(out, start + padding + bytes)->data + start;
    memset(next, 0, padding);
    *next = PADDING + padding;
    next += padding;
    while (from < to) {
        size_t end = find_block_end(stream, from, to);
        *next++ = (size_t)md_table_at(stream, from) * md_code_samples(stream) << 4 |
                  ((end - from) / MD_CHUNK_BYTES - 1);
        for (; from < end; from++)
            *next++ = ct_row_of(stream->codes[from]);
    }
}

md_stored *md_store(const md_stream *stream, md_mixer mixer) {
    md_stored *stored = g_new(md_stored, 1);
    *stored = (md_stored){g_byte_array_new(), g_array_new(false, false, sizeof(cut)), 0};
    for (int i = 0; i < (int)stream->spans->len; i++) {
        const md_span *span = md_span_at(stream, i);
        g_array_append_vals(stored->cuts, (cut[]){{span->from, 0}, {span->to, 0}}, 2);
    }
    g_array_sort(stored->cuts, by_place);
    cut *cuts = (cut *)stored->cuts->data;
    for (guint i = 1; i < stored->cuts->len; i++) {
        size_t from = cuts[i - 1].place, to = cuts[i].place;
        if (from < to && to <= md_block_of(stream, from)->to)
            put_piece(stored->bytes, stream, from, to, md_granule_bytes(mixer));
        cuts[i].offset = stored->bytes->len;
    }
    return stored;
}

void md_stored_free(void *stored) {
    md_stored *s = stored;
    if (!s)
        return;
    g_byte_array_unref(s->bytes);
    g_array_unref(s->cuts);
    g_free(s);
}

size_t md_stored_place(const md_stored *stored, size_t tape_place) {
    const cut *found =
        bsearch(&(cut){tape_place, 0}, stored->cuts->data, stored->cuts->len, sizeof(cut), by_place);
    return stored->place + found->offset;
}
