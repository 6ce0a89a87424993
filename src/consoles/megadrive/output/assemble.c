// Cuts the driver to fit a soundtrack, and assembles it: first the Z80's half, whose bytes and addresses
// become part of the 68000's source, and then that, within the sound test.
#include "base/embedded.h"
#include "base/tool.h"
#include "consoles/megadrive/image.h"
#include "consoles/sms/emit/sdas.h"

static const char BINUTILS[] = "binutils-m68k-linux-gnu";

// A file of the driver, or a constant that cuts it.
typedef struct {
    const char *name;
    int value;
} option;

static void append_files(GString *source, const char *folder, const option *files) {
    for (; files->name; files++) {
        g_autofree char *path = g_strdup_printf("%s/%s.s", folder, files->name);
        if (files->value)
            g_string_append(source, ct_driver_text(path));
    }
}

static void append_constants(GString *source, const char *pattern, const option *constants) {
    for (; constants->name; constants++)
        ct_append_pattern(source, pattern, constants->name, constants->value);
}

// At least one, which also takes the code that only starts the Z80.
static int count_table_pages(const md_image *image) {
    int pages = image->drums ? md_table_pages(&image->drums->codebook) : 1;
    for (int song = 0; song < (int)image->streams->len; song++)
        if (md_streams_song(image, song))
            pages = MAX(pages, md_table_pages(&md_stream_at(image, song)->codebook));
    return pages;
}

static bool plays_streams(const md_image *image) {
    bool has_streams = !image->fm;
    for (int song = 0; song < (int)image->streams->len; song++)
        has_streams |= md_streams_song(image, song);
    return has_streams;
}

static GString *write_z80_source(const md_image *image) {
    md_mixer mixer = image->mixer;
    GString *source = g_string_new(NULL);
    append_constants(source, "%s = %d\n",
                     (option[]){{"CT_EFFECT_VOICES", mixer.effect_voices},
                                {"CT_HAS_FM", mixer.has_fm},
                                {"CT_HAS_STREAMS", plays_streams(image)},
                                {"CT_HAS_3_A_BYTE", mixer.code_lengths >> 3 & 1},
                                {"CT_HAS_4_A_BYTE", mixer.code_lengths >> 4 & 1},
                                {"CT_TABLE_PAGES", count_table_pages(image)},
                                {"CT_GRID_STEPS", md_fewest_grid_steps(mixer)},
                                {"CT_GRANULE", md_granule_bytes(mixer)},
                                {"CT_LEAD_IN", MD_LEAD_IN_BYTES},
                                {0}});
    append_files(source, "megadrive/z80",
                 (option[]){{"layout", true},
                            {"play", true},
                            {"runs", true},
                            {"main", true},
                            {"fill", true},
                            {"effects", mixer.effect_voices},
                            {"fm", mixer.has_fm},
                            {"jobs", true},
                            {"boot", true},
                            {0}});
    return source;
}

// With FM the driver is large, so the Z80's half is packed. A byte from 1 to 127 is followed by so many plain
// bytes. Two bytes `1lll lddd dddd dddd` repeat l + 3 from 2048 - d bytes before. A 0 ends it.
static GByteArray *pack_image(const uint8_t *bytes, int count) {
    enum { SHORTEST = 3, LONGEST = SHORTEST + 15, REACH = 2048 };
    GByteArray *out = g_byte_array_new();
    for (int at = 0, plain = -1; at < count;) {
        int best = 0, distance = 0;
        for (int from = MAX(at - REACH, 0); from < at; from++) {
            int length = 0;
            while (length < MIN(LONGEST, count - at) && bytes[from + length] == bytes[at + length])
                length++;
            distance = length > best ? at - from : distance;
            best = MAX(best, length);
        }
        if (best >= SHORTEST + (plain >= 0)) {
            md_put_number(out, 0x8000 | (best - SHORTEST) << 11 | (REACH - distance), 2);
            at += best;
            plain = -1;
            continue;
        }
        if (plain < 0 || out->data[plain] == INT8_MAX) {
            plain = (int)out->len;
            md_put_number(out, 0, 1);
        }
        out->data[plain]++;
        md_put_number(out, bytes[at++], 1);
    }
    md_put_number(out, 0, 1);
    return out;
}

// Appends the names that start with z_, and a macro of the bytes.
static bool append_z80(GString *source, const md_image *image, ct_diags *diags) {
    g_autoptr(GString) z80_source = write_z80_source(image);
    ct_assembly assembly;
    bool assembled = ct_sdas_assemble(&assembly, z80_source->str, diags);
    if (assembled) {
        g_string_append(source, "\n/* The Z80's half, assembled from drivers/megadrive/z80/. */\n");
        g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(assembly.symbols), (GCompareFunc)strcmp);
        for (const GList *name = names; name; name = name->next)
            if (g_str_has_prefix(name->data, "z_"))
                ct_append_pattern(source, "        .equ %s, %d\n", name->data,
                                  (int16_t)ct_assembly_address(&assembly, name->data));
        const ct_area *area = ct_assembly_area(&assembly, ct_assembly_place(&assembly, "origin").area);
        uint8_t bytes[CT_MD_Z80_RAM_BYTES];
        ct_assembly_link(&assembly, area, bytes);
        g_string_append_printf(source, "        .equ Z80_IMAGE_BYTES, %u\n        .macro z80_image_bytes\n",
                               area->bytes->len);
        g_autoptr(GByteArray) stored = image->fm
                                           ? pack_image(bytes, (int)area->bytes->len)
                                           : g_byte_array_append(g_byte_array_new(), bytes, area->bytes->len);
        ct_asm_bytes(source, NULL, ".byte", "0x%02X", stored->data, stored->len);
        g_string_append(source, "        .endm\n\n");
    }
    ct_assembly_clear(&assembly);
    return assembled;
}

static GString *write_driver(const md_image *image, ct_diags *diags) {
    md_mixer mixer = image->mixer;
    bool has_effects = image->soundtrack->effects->len;
    const md_fm *fm = image->fm ? image->fm : &(md_fm){0};
    bool has_streams = plays_streams(image);
    g_autoptr(GString) source = g_string_new(NULL);
    append_constants(source, "        .equ %s, %d\n",
                     (option[]){{"CT_HAS_EFFECTS", has_effects},
                                {"CT_EFFECT_VOICES", mixer.effect_voices},
                                {"CT_HAS_FM", mixer.has_fm},
                                {"CT_HAS_STREAMS", has_streams},
                                {"CT_HAS_DRUMS", image->drums != NULL},
                                {"CT_HAS_SAMPLES", has_streams || image->drums || mixer.effect_voices},
                                {"CT_HAS_FM_EFFECTS", fm->has_effects},
                                {"CT_HAS_FM_FLOW", fm->has_flow},
                                {"CT_FM_LANES", fm->lanes % (1 << MD_FM_LANES)},
                                {"CT_PSG_LANES", fm->lanes >> MD_FM_LANES},
                                {"CT_FM_TICK_BYTES", md_fm_tick_bytes(fm)},
                                {"CT_WITH_VOLUME", !!(image->extras & CT_WITH_VOLUME)},
                                {"CT_WITH_MUTE", !!(image->extras & CT_WITH_MUTE)},
                                {"CT_WITH_CUES", !!(image->extras & CT_WITH_CUES)},
                                {"CT_WITH_TEMPO", !!(image->extras & CT_WITH_TEMPO)},
                                {"CT_LIKE_XGM2", !!(image->compat & CT_LIKE_XGM2)},
                                {"CT_MIXES", md_mixes(mixer)},
                                {"CT_HAS_LONG_CODES", md_has_long_codes(mixer)},
                                {"CT_GRID_STEPS", md_fewest_grid_steps(mixer)},
                                {0}});
    if (!append_z80(source, image, diags))
        return NULL;
    append_files(source, "megadrive",
                 (option[]){{"layout", true},
                            {"init", true},
                            {"calls", true},
                            {"mix", true},
                            {"feed", true},
                            {"effects", has_effects},
                            {"samples", md_mixes(mixer)},
                            {"fm_lanes", mixer.has_fm},
                            {"fm_queue", mixer.has_fm},
                            {"fm_song", mixer.has_fm},
                            {"fm_effects", fm->has_effects},
                            {"fm_mixer", mixer.has_fm},
                            {"end", true},
                            {0}});
    return g_steal_pointer(&source);
}

// A line of the listing ends with a symbol's section, its hexadecimal value and its name.
static md_symbol *read_symbols(const char *listing) {
    g_autoptr(GRegex) line = g_regex_new("(?:\\*ABS\\*|\\.text):([0-9a-f]+) (\\S+)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GArray *symbols = g_array_new(true, true, sizeof(md_symbol));
    for (g_regex_match(line, listing, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *value = g_match_info_fetch(match, 1), *name = g_match_info_fetch(match, 2);
        md_symbol symbol = {g_intern_string(name), (uint32_t)g_ascii_strtoull(value, NULL, 16)};
        g_array_append_val(symbols, symbol);
    }
    return (md_symbol *)g_array_free(symbols, false);
}

GBytes *md_assemble(md_image *image, ct_diags *diags) {
    static const char *const assemble[] = {
        "m68k-linux-gnu-as", "-m68000", "--fatal-warnings", "-as=test.lst", "-o", "test.o", "test.s", NULL};
    static const char *const link[] = {"m68k-linux-gnu-ld", "-Ttext=0", "-e", "0", "--oformat=binary", "-o",
                                       "test.bin",          "test.o",   NULL};
    image->source = write_driver(image, diags);
    g_auto(ct_work_folder) work = {0};
    if (!image->source || !ct_work_folder_open(&work, diags) ||
        !ct_work_folder_write(&work, "driver.s", image->source->str, diags) ||
        !ct_work_folder_write(&work, "test.s", ct_driver_text("megadrive/sound_test.s"), diags) ||
        !ct_work_folder_run(&work, assemble, BINUTILS, diags) ||
        !ct_work_folder_run(&work, link, BINUTILS, diags))
        return NULL;
    g_autoptr(GBytes) listing = ct_work_folder_read(&work, "test.lst", diags);
    if (!listing)
        return NULL;
    image->symbols = read_symbols(g_bytes_get_data(listing, NULL));
    return ct_work_folder_read(&work, "test.bin", diags);
}

uint32_t md_symbol_value(const md_image *image, const char *name) {
    const md_symbol *symbol = image->symbols;
    while (symbol->name && strcmp(symbol->name, name) != 0)
        symbol++;
    g_assert(symbol->name);
    return symbol->value;
}
