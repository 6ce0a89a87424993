// The sound test's ROM: its code with the driver, its text, the data, and then the streams.
#include "build/folder.h"
#include "consoles/megadrive/effects/effects.h"

enum { PLAIN_ROM_BYTES = CT_MD_SLOTS * CT_MD_PAGE_BYTES, ROM_STEP = 16384, NAME_COLUMNS = 20 };
// Without the mapper, a game and the sound test keep at least a page for themselves.
enum { MOST_PLAIN_STREAM_BYTES = PLAIN_ROM_BYTES - CT_MD_PAGE_BYTES };
enum { CHECKSUM = 0x18E, ROM_RANGE = 0x1A0, HEADER_END = 0x200 };

// The streams start with it, so that their file is known as cartune's.
static const char MARK[2 * MD_CHUNK_BYTES] = CT_MARK;

// With one slot, a song that fits a page is kept within one. Returns the end of them all.
static size_t place_songs(const md_image *image, ct_diags *diags) {
    size_t place = md_granule_bytes(image->mixer);
    for (guint song = 0; song < image->stored->len; song++) {
        md_stored *stored = image->stored->pdata[song];
        if (!stored)
            continue;
        size_t bytes = stored->bytes->len, left = MD_PAGE_STRIDE - place % MD_PAGE_STRIDE;
        if (md_may_stall(image) && bytes > MD_PAGE_STRIDE)
            ct_warn_at(
                diags, ct_place_of(ct_soundtrack_song(image->soundtrack, (int)song), 0), "slots",
                "song \"%s\" needs 2 slots and the game has set 1 aside, so it will stop for up to two "
                "frames whenever it changes page; name two with --slots, such as 6,7",
                ct_soundtrack_song(image->soundtrack, (int)song)->name);
        else if (md_may_stall(image) && bytes > left)
            place += left;
        stored->place = place;
        place += bytes;
    }
    return place;
}

static void align(GByteArray *rom, size_t step) {
    guint end = rom->len;
    g_byte_array_set_size(rom, (end + step - 1) / step * step);
    memset(rom->data + end, 0, rom->len - end);
}

// Copies the songs to their places, and then moves each page apart from the one before, the last first.
static void append_streams(GByteArray *rom, const md_image *image, size_t bytes) {
    size_t start = rom->len, last_page = image->has_mapper ? (bytes - 1) / MD_PAGE_STRIDE : 0;
    g_byte_array_set_size(rom, start + bytes + last_page * MD_PAGE_OVERLAP);
    uint8_t *streams = memset(rom->data + start, 0, rom->len - start);
    memcpy(streams, MARK, sizeof MARK);
    for (guint song = 0; song < image->stored->len; song++) {
        const md_stored *stored = image->stored->pdata[song];
        if (stored)
            memcpy(streams + stored->place, stored->bytes->data, stored->bytes->len);
    }
    for (size_t page = last_page; page > 0; page--)
        memmove(streams + page * CT_MD_PAGE_BYTES, streams + page * MD_PAGE_STRIDE,
                MIN(CT_MD_PAGE_BYTES, bytes - page * MD_PAGE_STRIDE));
}

// Writes text in the font's characters, which are ASCII's.
static void spell(uint8_t *at, int columns, const char *text) {
    ct_font_spell(at, columns, text);
    for (int i = 0; i < columns; i++)
        at[i] += ' ';
}

static void append_name(GByteArray *rom, int columns, const char *name) {
    g_byte_array_set_size(rom, rom->len + columns);
    spell(rom->data + rom->len - columns, columns, name);
}

// Points the symbol at what is appended next, and returns its place.
static uint8_t *point_here(GByteArray *rom, const md_image *image, const char *symbol) {
    md_set_number(rom->data + md_symbol_value(image, symbol), rom->len, 4);
    return rom->data + md_symbol_value(image, symbol);
}

static void append_names(GByteArray *rom, const md_image *image, const char *symbol,
                         const GPtrArray *tracks) {
    md_set_number(point_here(rom, image, symbol) + 4, tracks->len, 4);
    for (guint i = 0; i < tracks->len; i++)
        append_name(rom, NAME_COLUMNS, ((const ct_song *)tracks->pdata[i])->name);
}

static const char *title_of(const ct_soundtrack *soundtrack) {
    return *soundtrack->title ? soundtrack->title : "cartune sound test";
}

static void append_text(GByteArray *rom, const md_image *image) {
    const ct_soundtrack *soundtrack = image->soundtrack;
    uint8_t font[CT_FONT_GLYPHS][8];
    ct_font_load(font);
    point_here(rom, image, "test_font");
    g_byte_array_append(rom, &font[0][0], sizeof font);
    point_here(rom, image, "test_title");
    append_name(rom, 2 * NAME_COLUMNS, title_of(soundtrack));
    append_names(rom, image, "test_songs", soundtrack->songs);
    append_names(rom, image, "test_effects", soundtrack->effects);
    md_set_number(point_here(rom, image, "test_entries") + 4, ct_count_entries(soundtrack), 4);
    for (int song = 0; song < (int)soundtrack->songs->len; song++) {
        const ct_flow *flow = ct_soundtrack_song(soundtrack, song)->flow;
        for (int i = 0; flow && i < (int)flow->entries->len; i++)
            append_name(rom, NAME_COLUMNS, ct_flow_entry_at(flow, i)->name);
    }
    point_here(rom, image, "test_priorities");
    for (guint i = 0; i < soundtrack->effects->len; i++)
        md_put_number(rom, md_effect_priority(soundtrack->effects->pdata[i]), 1);
}

static void write_header(GByteArray *rom, const md_image *image) {
    const struct {
        int at, columns;
        const char *text;
    } fields[] = {{0x100, 16, image->has_mapper ? "SEGA SSF" : "SEGA MEGA DRIVE"},
                  {0x110, 16, image->soundtrack->copyright},
                  {0x120, 48, title_of(image->soundtrack)},
                  {0x150, 48, title_of(image->soundtrack)},
                  {0x180, 14, "GM 00000000-00"},
                  {0x190, 16, "J"},
                  {0x1F0, 16, image->settings.region == CT_NTSC ? "JU" : "E"}};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        spell(rom->data + fields[i].at, fields[i].columns, fields[i].text);
    const uint32_t ranges[] = {0, rom->len - 1, CT_MD_RAM, 0xFFFFFF};
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++)
        md_set_number(rom->data + ROM_RANGE + 4 * i, ranges[i], 4);
    uint32_t sum = 0;
    for (guint at = HEADER_END; at < rom->len; at += 2)
        sum += rom->data[at] << 8 | rom->data[at + 1];
    md_set_number(rom->data + CHECKSUM, sum, 2);
}

static bool check_room(const md_image *image, const GByteArray *rom, ct_diags *diags) {
    size_t fixed = (size_t)MIN(image->settings.slots[0], image->settings.slots[1]) * CT_MD_PAGE_BYTES;
    bool can_move_slots = image->data.to <= (size_t)(CT_MD_SLOTS - 2) * CT_MD_PAGE_BYTES;
    if (image->has_mapper ? image->data.to > fixed : rom->len > PLAIN_ROM_BYTES)
        return ct_error(diags,
                        "the songs' flows and the effects take %zu KB, and do not fit below the streams; %s"
                        "lower a repeat's count",
                        (image->data.to - image->data.from) >> 10,
                        can_move_slots ? "give --slots 6,7, or " : "");
    return rom->len <= (size_t)CT_MD_PAGES * CT_MD_PAGE_BYTES ||
           ct_error(diags,
                    "with its pages laid out the ROM takes %.1f MB, and the mapper reaches 32; lower --rate, "
                    "or leave a song out",
                    (double)rom->len / (1 << 20));
}

// About what the sampled effects and the drums add to the data.
static size_t count_resident_codes(const md_image *image) {
    size_t codes = image->drums ? md_stored_bytes(image->drums) : 0;
    for (int i = 0; i < (int)image->soundtrack->effects->len; i++)
        codes += md_sampled_effect_at(image, i) ? md_sampled_effect_at(image, i)->count : 0;
    return codes;
}

bool md_link(md_image *image, ct_diags *diags) {
    g_autoptr(GBytes) code = md_assemble(image, diags);
    if (!code)
        return false;
    image->stored = g_ptr_array_new_with_free_func(md_stored_free);
    for (int song = 0; song < (int)image->streams->len; song++)
        g_ptr_array_add(image->stored, md_streams_song(image, song)
                                           ? md_store(md_stream_at(image, song), image->mixer)
                                           : NULL);
    image->code = (md_range){md_symbol_value(image, "ct_driver"), md_symbol_value(image, "ct_driver_end")};
    size_t bytes = place_songs(image, diags);
    if (image->settings.has_slots || bytes + count_resident_codes(image) > MOST_PLAIN_STREAM_BYTES) {
        image->has_mapper = true;
        bytes = place_songs(image, diags);
    }
    g_autoptr(GByteArray) rom = g_byte_array_new(), data = md_write_data(image);
    g_byte_array_append(rom, g_bytes_get_data(code, NULL), md_symbol_value(image, "test_end"));
    append_text(rom, image);
    align(rom, md_data_alignment(image));
    point_here(rom, image, "ct_data_address");
    image->data = (md_range){rom->len, rom->len + data->len};
    g_byte_array_append(rom, data->data, data->len);
    align(rom, image->has_mapper ? CT_MD_PAGE_BYTES : md_granule_bytes(image->mixer));
    md_set_number(rom->data + image->data.from, rom->len, 4);
    image->stream_bytes.from = rom->len;
    append_streams(rom, image, bytes);
    image->stream_bytes.to = rom->len;
    align(rom, image->has_mapper ? CT_MD_PAGE_BYTES : ROM_STEP);
    write_header(rom, image);
    if (!check_room(image, rom, diags))
        return false;
    image->rom = g_byte_array_free_to_bytes(g_steal_pointer(&rom));
    return true;
}

void md_clear_link(md_image *image) {
    g_clear_pointer(&image->symbols, g_free);
    if (image->source)
        g_string_free(g_steal_pointer(&image->source), true);
    g_clear_pointer(&image->stored, g_ptr_array_unref);
    g_clear_pointer(&image->stored_drums, md_stored_free);
    g_clear_pointer(&image->effect_places, g_free);
    g_clear_pointer(&image->rom, g_bytes_unref);
    image->resident_bytes = 0;
}
