// Writes the songs' headers and flows, as drivers/megadrive/layout.s reads them and docs/megadrive/format.md
// specifies them.
#include "consoles/megadrive/effects/effects.h"

enum { ENTRIES_AT = 12, EFFECTS_AT = 16 };

void md_set_number(uint8_t *at, uint32_t value, int bytes) {
    for (int i = 0; i < bytes; i++)
        at[i] = value >> 8 * (bytes - 1 - i);
}

void md_put_number(GByteArray *out, uint32_t value, int bytes) {
    g_byte_array_set_size(out, out->len + bytes);
    md_set_number(out->data + out->len - bytes, value, bytes);
}

typedef struct {
    GByteArray *out;
    const md_image *image;
    int song;
} stream_writer;

// Writes a node for as much of each span as lies in one of the mapper's pages. `from` and `to` are places
// among all the songs' bytes, which lack the pages' overlaps.
static void write_section(void *writer, int number, uint32_t next) {
    GByteArray *out = ((stream_writer *)writer)->out;
    const md_image *image = ((stream_writer *)writer)->image;
    int song = ((stream_writer *)writer)->song;
    const ct_flow_section *section = ct_flow_section_at(md_stream_at(image, song)->flow, number);
    const md_stored *stored = image->stored->pdata[song];
    for (int i = section->from; i < section->to; i++) {
        const md_span *span = md_span_at(md_stream_at(image, song), i);
        size_t from = md_stored_place(stored, span->from), to = md_stored_place(stored, span->to);
        while (from < to) {
            size_t page = image->has_mapper ? from / MD_PAGE_STRIDE : 0;
            size_t page_end = page * MD_PAGE_STRIDE + CT_MD_PAGE_BYTES;
            size_t end = image->has_mapper && to > page_end ? page_end - MD_SHORTEST_SPAN : to;
            bool is_last = end == to && i == section->to - 1;
            md_put_number(out, is_last ? MD_NODE_PLAY_LAST : MD_NODE_PLAY, 2);
            md_put_number(out, from + page * MD_PAGE_OVERLAP, 4);
            md_put_number(out, end - from, 4);
            md_put_number(out, is_last ? next : out->len + 4, 4);
            from = end;
        }
    }
}

// Fills in `places`, by node. A link to a later node is only right when this is called for the second time.
static void write_nodes(GByteArray *out, const ct_flow *flow, md_node_writer sections, uint32_t *places) {
    for (int number = 0; number < (int)flow->nodes->len; number++) {
        const ct_flow_node *node = ct_flow_node_at(flow, number);
        places[number] = out->len;
        if (node->kind == CT_FLOW_PLAY) {
            sections.write(sections.context, node->value, places[node->next[0]]);
        } else if (node->kind == CT_FLOW_END) {
            md_put_number(out, MD_NODE_END, 2);
        } else {
            md_put_number(out, node->kind == CT_FLOW_CHANCE ? MD_NODE_CHANCE : MD_NODE_INTENSITY, 2);
            md_put_number(out, node->value, 2);
            md_put_number(out, places[node->next[0]], 4);
            // A chance of never does not fit two bytes, so both its ways are the first.
            md_put_number(out, places[node->next[node->value < CT_CHANCES ? 1 : 0]], 4);
        }
    }
}

uint32_t md_write_flow(GByteArray *out, const ct_flow *flow, md_node_writer sections, int song,
                       GByteArray *entries) {
    g_autofree uint32_t *places = g_new0(uint32_t, flow->nodes->len);
    guint start = out->len;
    write_nodes(out, flow, sections, places);
    write_nodes(g_byte_array_set_size(out, start), flow, sections, places);
    for (int entry = 0; entry < (int)flow->entries->len; entry++) {
        md_put_number(entries, song, 2);
        md_put_number(entries, places[ct_flow_entry_at(flow, entry)->node], 4);
    }
    return places[0];
}

// Appends a codebook's pages, which count as samples. Returns their offset.
static uint32_t write_tables(GByteArray *out, md_image *image, const ct_codebook *book) {
    uint32_t start = out->len;
    for (int table = 0; table < book->format.tables; table++)
        g_byte_array_append(out, (const uint8_t *)book->deltas[table],
                            book->format.code_samples * CT_TABLE_ROWS);
    image->resident_bytes += out->len - start;
    return start;
}

typedef struct {
    int round, level;
    uint32_t node;
    const ct_codebook *book; // or NULL
    uint32_t tables;
} song_header;

// A byte has 1, 1.5 or 2 pairs of samples. The Z80 halves the bytes or not, masks that, and adds the bytes.
static void set_decoder(uint8_t *at, const md_image *image, int code_samples) {
    enum { NOP = 0x00, RRCA = 0x0F };
    g_autofree char *decoder = g_strdup_printf("z_decoder_%d", code_samples),
                    *page = g_strdup_printf("z_page_%d", code_samples);
    at[0] = md_symbol_value(image, decoder);
    at[1] = md_symbol_value(image, page);
    at[2] = code_samples == 3 ? RRCA : NOP;
    at[3] = code_samples == 2 ? 0 : UINT8_MAX;
}

static size_t header_offset(const md_image *image, int song) {
    return md_symbol_value(image, "data_songs") + (size_t)song * md_symbol_value(image, "SONG_BYTES");
}

static void set_header(GByteArray *out, const md_image *image, size_t offset, song_header h) {
    uint8_t *at = out->data + offset;
    md_set_number(at, h.round, 4);
    md_set_number(at + 4, h.node, 4);
    md_set_number(at + 8, (h.round * MD_NORMAL_SPEED + MD_LONGEST_ROUND - 1) / MD_LONGEST_ROUND, 2);
    md_set_number(at + 10, h.level, 2);
    md_set_number(at + 12, h.tables, 4);
    md_set_number(at + 16, h.book ? md_table_pages(h.book) * CT_TABLE_ROWS : 0, 2);
    if (md_has_long_codes(image->mixer))
        set_decoder(at + 18, image, h.book ? h.book->format.code_samples : 2);
}

static void write_stream(GByteArray *out, md_image *image, int song, GByteArray *entries) {
    const md_stream *stream = md_stream_at(image, song);
    md_node_writer sections = {write_section, &(stream_writer){out, image, song}};
    uint32_t node = md_write_flow(out, stream->flow, sections, song, entries);
    uint32_t tables = write_tables(out, image, &stream->codebook);
    set_header(out, image, header_offset(image, song),
               (song_header){stream->round, stream->start_level, node, &stream->codebook, tables});
}

// Points a field of the data's header at what is appended next.
static void point_here(GByteArray *out, const md_image *image, const char *field) {
    md_set_number(out->data + md_symbol_value(image, field), out->len, 4);
}

// Returns the header that FM songs share, but for its node. The drums' list counts as samples.
static song_header write_drums(GByteArray *out, md_image *image) {
    song_header header = {image->round, CT_SILENT_LEVEL, .book = NULL};
    if (!image->drums)
        return header;
    header.book = &image->drums->codebook;
    header.tables = write_tables(out, image, header.book);
    guint start = out->len;
    set_header(g_byte_array_set_size(out, start + md_symbol_value(image, "SONG_BYTES")), image, start,
               header);
    point_here(out, image, "data_drums");
    for (int i = 0, span = 0; i < (int)image->fm->drums->len; i++) {
        bool loops = g_array_index(image->fm->drums, md_drum, i).way.loop_bytes;
        md_write_drum(out, image, span, loops);
        span += loops ? 2 : 1;
    }
    image->resident_bytes += out->len - start;
    return header;
}

// The patches, and the FM parts of the effects.
static void write_fm_sounds(GByteArray *out, const md_image *image) {
    const md_fm *fm = image->fm;
    point_here(out, image, "data_patches");
    md_write_patches(out, &fm->patches);
    if (!fm->has_effects)
        return;
    g_autoptr(GByteArray) headers = g_byte_array_new();
    for (int track = (int)image->streams->len; track < fm->track_count; track++)
        md_put_number(headers, fm->tracks[track] ? md_write_fm_effect(out, fm->tracks[track]) : 0, 4);
    point_here(out, image, "data_fm_effects");
    g_byte_array_append(out, headers->data, headers->len);
}

// The header after the songs' has the rate and the effects' table.
static void write_silence(GByteArray *out, md_image *image) {
    song_header header = {image->round, CT_SILENT_LEVEL, .book = NULL};
    if (image->mixer.effect_voices) {
        header.book = &image->effect_codebook;
        header.tables = write_tables(out, image, header.book);
    }
    set_header(out, image, header_offset(image, (int)image->streams->len), header);
}

GByteArray *md_write_data(md_image *image) {
    GByteArray *out = g_byte_array_new();
    g_autoptr(GByteArray) entries = g_byte_array_new();
    int songs = (int)image->streams->len, headers = songs + md_mixes(image->mixer);
    md_put_number(out, 0, 4);
    md_put_number(out, songs, 2);
    md_put_number(out, ct_count_entries(image->soundtrack), 2);
    md_put_number(out, image->soundtrack->effects->len, 2);
    g_byte_array_append(out, image->has_mapper ? image->settings.slots : (const uint8_t[]){0, 0}, 2);
    g_byte_array_set_size(out, header_offset(image, headers));
    md_write_samples(out, image);
    song_header fm_header = write_drums(out, image);
    for (int song = 0; song < songs; song++) {
        if (md_streams_song(image, song)) {
            write_stream(out, image, song, entries);
            continue;
        }
        fm_header.node = md_write_fm_song(out, image->fm, song, entries) + 1;
        set_header(out, image, header_offset(image, song), fm_header);
    }
    if (image->fm)
        write_fm_sounds(out, image);
    if (md_mixes(image->mixer))
        write_silence(out, image);
    md_set_number(out->data + ENTRIES_AT, out->len, 4);
    g_byte_array_append(out, entries->data, entries->len);
    md_set_number(out->data + EFFECTS_AT, out->len, 4);
    md_write_effects(out, image);
    return out;
}
