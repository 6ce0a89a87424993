// Writes the songs' headers and flows, as drivers/megadrive/layout.s reads them and docs/megadrive-format.md
// specifies them.
#include "consoles/megadrive/effects/effects.h"

enum { NODE_END, NODE_PLAY, NODE_PLAY_LAST, NODE_CHANCE, NODE_INTENSITY };
enum { ENTRIES_AT = 12, EFFECTS_AT = 16 };

void md_set_number(uint8_t *at, uint32_t value, int bytes) {
    for (int i = 0; i < bytes; i++)
        at[i] = value >> 8 * (bytes - 1 - i);
}

void md_put_number(GByteArray *out, uint32_t value, int bytes) {
    g_byte_array_set_size(out, out->len + bytes);
    md_set_number(out->data + out->len - bytes, value, bytes);
}

// Writes a node for as much of each span as lies in one of the mapper's pages. `from` and `to` are places
// among all the songs' bytes, which lack the pages' overlaps.
static void write_section(GByteArray *out, const md_image *image, const md_stream *stream,
                          const ct_flow_section *section, uint32_t next) {
    for (int i = section->from; i < section->to; i++) {
        const md_span *span = md_span_at(stream, i);
        const md_block *block = md_block_of(stream, span->from);
        size_t from = block->place + span->from - block->from, to = from + span->to - span->from;
        while (from < to) {
            size_t page = image->has_mapper ? from / MD_PAGE_STRIDE : 0;
            size_t page_end = page * MD_PAGE_STRIDE + CT_MD_PAGE_BYTES;
            size_t end = image->has_mapper && to > page_end ? page_end - MD_SHORTEST_SPAN : to;
            bool is_last = end == to && i == section->to - 1;
            md_put_number(out, is_last ? NODE_PLAY_LAST : NODE_PLAY, 2);
            md_put_number(out, from + page * MD_PAGE_OVERLAP, 4);
            md_put_number(out, end - from, 4);
            md_put_number(out, is_last ? next : out->len + 4, 4);
            from = end;
        }
    }
}

// Fills in `places`, by node. A link to a later node is only right when this is called for the second time.
static void write_nodes(GByteArray *out, const md_image *image, const md_stream *stream, uint32_t *places) {
    for (int number = 0; number < (int)stream->flow->nodes->len; number++) {
        const ct_flow_node *node = ct_flow_node_at(stream->flow, number);
        places[number] = out->len;
        if (node->kind == CT_FLOW_PLAY) {
            write_section(out, image, stream, ct_flow_section_at(stream->flow, node->value),
                          places[node->next[0]]);
        } else if (node->kind == CT_FLOW_END) {
            md_put_number(out, NODE_END, 2);
        } else {
            md_put_number(out, node->kind == CT_FLOW_CHANCE ? NODE_CHANCE : NODE_INTENSITY, 2);
            md_put_number(out, node->value, 2);
            md_put_number(out, places[node->next[0]], 4);
            // A chance of never does not fit two bytes, so both its ways are the first.
            md_put_number(out, places[node->next[node->value < CT_CHANCES ? 1 : 0]], 4);
        }
    }
}

static void write_song(GByteArray *out, const md_image *image, int song, GByteArray *entries) {
    const md_stream *stream = md_stream_at(image, song);
    g_autofree uint32_t *places = g_new0(uint32_t, stream->flow->nodes->len);
    guint start = out->len;
    write_nodes(out, image, stream, places);
    write_nodes(g_byte_array_set_size(out, start), image, stream, places);
    uint8_t *header = out->data + md_symbol_value(image, "data_songs") +
                      (size_t)song * md_symbol_value(image, "SONG_BYTES");
    // The round, the first node, the lowest speed, the first level and the table.
    md_set_number(header, stream->round, 4);
    md_set_number(header + 4, places[0], 4);
    md_set_number(header + 8, (stream->round * MD_NORMAL_SPEED + MD_LONGEST_ROUND - 1) / MD_LONGEST_ROUND, 2);
    md_set_number(header + 10, stream->start_level, 2);
    memcpy(header + 12, stream->codebook.deltas, 2 * sizeof stream->codebook.deltas[0][0]);
    for (int entry = 0; entry < (int)stream->flow->entries->len; entry++) {
        md_put_number(entries, song, 2);
        md_put_number(entries, places[ct_flow_entry_at(stream->flow, entry)->node], 4);
    }
}

GByteArray *md_write_data(const md_image *image) {
    GByteArray *out = g_byte_array_new();
    g_autoptr(GByteArray) entries = g_byte_array_new();
    int songs = (int)image->streams->len;
    md_put_number(out, 0, 4);
    md_put_number(out, songs, 2);
    md_put_number(out, ct_count_entries(image->soundtrack), 2);
    md_put_number(out, image->soundtrack->effects->len, 2);
    g_byte_array_append(out, image->has_mapper ? image->settings.slots : (const uint8_t[]){0, 0}, 2);
    g_byte_array_set_size(out, md_symbol_value(image, "data_songs") +
                                   songs * md_symbol_value(image, "SONG_BYTES"));
    for (int song = 0; song < songs; song++)
        write_song(out, image, song, entries);
    md_set_number(out->data + ENTRIES_AT, out->len, 4);
    g_byte_array_append(out, entries->data, entries->len);
    md_set_number(out->data + EFFECTS_AT, out->len, 4);
    md_write_effects(out, image->soundtrack);
    return out;
}
