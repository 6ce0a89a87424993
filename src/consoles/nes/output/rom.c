// Writes a ROM with the sound test, drivers/nes/sound_test.s, around the driver. The sound test is linked
// apart, with the addresses that the image has. For a flat image it lies in the reserve. With banks it has
// one of its own, and runs at $6000. The cartridge has a mapper only if there are banks or an expansion chip.
#include "consoles/nes/output/outputs.h"

#include "base/bytes.h"
#include "base/embedded.h"
#include "consoles/nes/emit/source.h"

enum {
    HEADER_BYTES = 16,
    PRG_BYTES = 0x8000,
    CHR_BYTES = 0x2000,
    TILE_BYTES = 16,
    BATTERY = 0x02,
    NES_2_0 = 0x08
};
// The characters of a title, and an upper bound on the sound test's bytes without its titles.
enum { TEXT_COLUMNS = 26, TEST_BOUND = 1500, EXPANSION_METER_BOUND = 200 };
enum { TEST_ZERO_PAGE = CT_NES_DRIVER_ZERO_PAGE_END, TEST_RAM = 0x0700, ANY_REGION = CT_REGIONS };
enum { BANKED_TEST = 0x6000, MIN_BANKED_BYTES = 0x20000, RAM_OF_8_KB = 7 };

// The tiles are the font, once in each colour; a meter's bar, with 0 to 8 pixels filled; and a rule.
enum { COLOURS = 3, TILE_BARS = COLOURS * CT_FONT_GLYPHS, TILE_RULE = TILE_BARS + 9 };

// The soundtrack's title and author have a line each too. The result is whole pages.
int ct_nes_rom_reserve(const ct_soundtrack *soundtrack) {
    int code = TEST_BOUND + (ct_soundtrack_expansions(soundtrack) ? EXPANSION_METER_BOUND : 0);
    return (code + (ct_soundtrack_tracks(soundtrack) + 2) * TEXT_COLUMNS + 0xFF) & ~0xFF;
}

static void paint(uint8_t *chr, int tile, int row, uint8_t pixels, int colour) {
    for (int plane = 0; plane < 2; plane++)
        chr[tile * TILE_BYTES + plane * 8 + row] |= colour >> plane & 1 ? pixels : 0;
}

static void draw_tiles(uint8_t *chr) {
    uint8_t font[CT_FONT_GLYPHS][8];
    ct_font_load(font);
    for (int tile = 0; tile < TILE_BARS; tile++)
        for (int row = 0; row < 8; row++)
            paint(chr, tile, row, font[tile % CT_FONT_GLYPHS][row], 1 + tile / CT_FONT_GLYPHS);
    for (int filled = 0; filled <= 8; filled++) {
        for (int row = 1; row < 6; row++)
            paint(chr, TILE_BARS + filled, row, 0xFF00 >> filled, 3);
        paint(chr, TILE_BARS + filled, 3, 0x44, 2);
    }
    paint(chr, TILE_RULE, 3, 0xFF, 2);
}

static void append_text(GByteArray *out, const char *text) {
    uint8_t glyphs[TEXT_COLUMNS];
    ct_font_spell(glyphs, TEXT_COLUMNS, text);
    g_byte_array_append(out, glyphs, TEXT_COLUMNS);
}

static int test_region(const ct_nes_image *image) {
    return ct_nes_image_has_all_regions(image) ? ANY_REGION : (int)image->soundtrack->region;
}

// A bit for each expansion lane that has a volume.
static int expansion_channels(const ct_nes_expansion *expansion) {
    int lanes = 0;
    for (int lane = 0; lane < expansion->count; lane++)
        if (expansion->lanes[lane].group->kind->scale)
            lanes |= 1 << lane;
    return lanes;
}

static char *test_source(const ct_nes_image *image) {
    static const char *const imports[] = {"ct_init",        "ct_play",        "ct_stop",
                                          "ct_pause",       "ct_resume",      "ct_update",
                                          "ct_play_effect", "ct_stop_effect", "ct_set_intensity"};
    static const char *const variables[] = {"ct_state", "ct_level", "ct_level_at", "ct_owner",
                                            "ct_effect_level"};
    const ct_soundtrack *soundtrack = image->soundtrack;
    int songs = (int)soundtrack->songs->len;
    GString *source = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(imports); i++)
        ct_asm_define(source, imports[i], ct_nes_image_symbol(image, imports[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        ct_asm_define(source, variables[i], MAX(ct_nes_image_variable(image, variables[i]), 0));
    ct_asm_define(source, "KEEPS_LEVEL", image->needs.keeps_level);
    ct_asm_define(source, "WIDE_LEVELS", image->needs.music.wide_pools[CT_LEVELS]);
    ct_asm_define(source, "ct_level_pool", ct_nes_image_symbol(image, "probe_level_pool"));
    ct_asm_define(source, "SONGS", songs);
    ct_asm_define(source, "EFFECTS", (int)soundtrack->effects->len);
    ct_asm_define(source, "REGION", test_region(image));
    ct_asm_define(source, "TOP_INTENSITY", ct_flow_top_intensity(soundtrack));
    ct_asm_define(source, "EXPANSION_CHANNELS", expansion_channels(&image->expansion));
    ct_asm_define(source, "TEXT_COLUMNS", TEXT_COLUMNS);
    ct_asm_define(source, "TILE_BARS", TILE_BARS);
    ct_asm_define(source, "TILE_RULE", TILE_RULE);
    g_string_append(source, ct_driver_text("nes/sound_test.s"));
    if (ct_nes_image_has_all_regions(image))
        g_string_append(source, ct_driver_text("nes/detect_region.s"));

    g_autoptr(GByteArray) texts = g_byte_array_new();
    append_text(texts, soundtrack->title);
    append_text(texts, soundtrack->author);
    for (int number = 0; number < ct_soundtrack_tracks(soundtrack); number++) {
        g_autofree char *line = g_strdup_printf("%02d %s", number + 1 - (number < songs ? 0 : songs),
                                                ct_soundtrack_track(soundtrack, number)->name);
        append_text(texts, line);
    }
    ct_ca65_bytes(source, "texts", texts->data, texts->len);
    return g_string_free(source, false);
}

static void put_linked(uint8_t *at, const ct_linked *linked) {
    memcpy(at, g_bytes_get_data(linked->bytes, NULL), g_bytes_get_size(linked->bytes));
}

// NULL for a cartridge without one.
static const ct_nes_mapper *mapper_of(const ct_nes_image *image) {
    int expansions = ct_soundtrack_expansions(image->soundtrack);
    return image->layout.unit || expansions ? ct_nes_mapper_for(expansions) : NULL;
}

static bool runs_from_ram(const ct_nes_image *image) {
    return image->layout.unit && !mapper_of(image)->command_register;
}

// A mapper has its last bank fixed. So the image's fixed bank is moved there, and the sound test takes its
// place. Boards for games with banks have 128 KB or more.
static int prg_bytes(const ct_nes_image *image) {
    int needed = image->fixed_offset + 2 * CT_MAPPER_WINDOW_BYTES;
    return image->layout.unit ? MAX(1 << g_bit_storage(needed - 1), MIN_BANKED_BYTES) : PRG_BYTES;
}

static void add_write(GByteArray *writes, int address, int value) {
    ct_put_number(writes, address, 2);
    ct_put_number(writes, value, 1);
}

// Maps the ROM from `offset` on at $8000.
static void add_windows(GByteArray *writes, const ct_nes_mapper *mapper, int offset) {
    for (int window = 0; window < CT_MAPPER_WINDOWS; window++) {
        int bank = (offset + window * CT_MAPPER_WINDOW_BYTES) / ct_mapper_window_bytes(mapper, window);
        if (mapper->command_register)
            add_write(writes, mapper->command_register, CT_FME7_FIRST_WINDOW + window);
        // A window that would lie past the last bank is not read before the driver has mapped it.
        if (mapper->registers[window])
            add_write(writes, mapper->registers[window],
                      mapper->rom_flag |
                          bank % (mapper->most_bytes / ct_mapper_window_bytes(mapper, window)));
    }
}

static char *reset_source(const ct_nes_image *image, const ct_linked *test) {
    const ct_nes_mapper *mapper = mapper_of(image);
    g_autoptr(GByteArray) writes = g_byte_array_new();
    for (const ct_mapper_write *write = mapper->setup; write->address; write++)
        add_write(writes, write->address, write->value);
    add_windows(writes, mapper, image->fixed_offset);
    if (mapper->command_register) {
        add_write(writes, mapper->command_register, CT_FME7_LOW_WINDOW);
        add_write(writes, mapper->registers[0], image->fixed_offset / CT_MAPPER_WINDOW_BYTES);
    }
    GString *source = g_string_new(NULL);
    ct_asm_define(source, "WRITE_BYTES", (int)writes->len);
    ct_asm_define(source, "COPIES", runs_from_ram(image));
    ct_asm_define(source, "TEST_RESET", ct_linked_symbol(test, "reset"));
    g_string_append(source, ct_driver_text("nes/mapper_reset.s"));
    ct_ca65_bytes(source, "writes", writes->data, writes->len);
    return g_string_free(source, false);
}

// `end` is where the PRG ends.
static bool add_reset_code(uint8_t *end, const ct_nes_image *image, const ct_linked *test, ct_diags *diags) {
    g_autofree char *source = reset_source(image, test);
    g_auto(ct_linked) reset = {0};
    if (!ct_cc65_link(&reset, source, (ct_memory_map){.origin = CT_MAPPER_RESET}, diags))
        return false;
    put_linked(end - (0x10000 - CT_MAPPER_RESET), &reset);
    return true;
}

// header = "NES" 0x1A prg_16k:u8 chr_8k:u8 mapper_low:u8 mapper_high_and_version:u8 submapper:u8 u8 ram:u8 u8
//          timing:u8 u8[3]
static void write_header(uint8_t *rom, const ct_nes_image *image) {
    static const uint8_t timings[] = {[CT_NTSC] = 0, [CT_PAL] = 1, [CT_DENDY] = 3, [ANY_REGION] = 2};
    ct_nes_mapper mapper = mapper_of(image) ? *mapper_of(image) : (ct_nes_mapper){0};
    uint8_t header[HEADER_BYTES] = "NES\x1A";
    header[4] = prg_bytes(image) >> 14;
    header[5] = CHR_BYTES >> 13;
    bool has_battery = runs_from_ram(image) && mapper.ram_has_battery;
    header[6] = (mapper.number & 15) << 4 | (has_battery ? BATTERY : 0);
    header[7] = (mapper.number & 0xF0) | NES_2_0;
    header[8] = mapper.submapper << 4;
    header[10] = runs_from_ram(image) ? RAM_OF_8_KB << (has_battery ? 4 : 0) : 0;
    header[12] = timings[test_region(image)];
    memcpy(rom, header, sizeof header);
}

GBytes *ct_nes_make_rom(const ct_nes_image *image, ct_diags *diags) {
    bool banked = image->layout.unit;
    g_autofree char *source = test_source(image);
    g_auto(ct_linked) test = {0};
    ct_memory_map map = {banked ? BANKED_TEST : CT_NES_ROM_BASE, TEST_ZERO_PAGE, .ram = TEST_RAM};
    if (!ct_cc65_link(&test, source, map, diags))
        return NULL;
    int over = (int)g_bytes_get_size(test.bytes) - (banked ? CT_MAPPER_WINDOW_BYTES : image->reserve);
    if (over > 0) {
        ct_error(diags, "the sound test has room for %d fewer names of songs and effects; leave some out",
                 (over + TEXT_COLUMNS - 1) / TEXT_COLUMNS);
        return NULL;
    }
    size_t size = HEADER_BYTES + prg_bytes(image) + CHR_BYTES;
    g_autofree uint8_t *rom = g_malloc0(size);
    uint8_t *prg = rom + HEADER_BYTES, *chr = prg + prg_bytes(image);
    write_header(rom, image);
    memcpy(prg, image->program.rom->data, MIN((int)image->program.rom->len, prg_bytes(image)));
    if (banked)
        memcpy(chr - CT_MAPPER_WINDOW_BYTES, prg + image->fixed_offset, CT_MAPPER_WINDOW_BYTES);
    if (mapper_of(image) && !add_reset_code(chr, image, &test, diags))
        return NULL;
    put_linked(prg + image->fixed_offset, &test);
    // The vectors are the last six bytes of the PRG.
    const uint16_t vectors[] = {
        GUINT16_TO_LE(ct_linked_symbol(&test, "nmi")),
        GUINT16_TO_LE(mapper_of(image) ? CT_MAPPER_RESET : ct_linked_symbol(&test, "reset")),
        GUINT16_TO_LE(ct_linked_symbol(&test, "irq"))};
    memcpy(chr - sizeof vectors, vectors, sizeof vectors);
    draw_tiles(chr);
    return g_bytes_new_take(g_steal_pointer(&rom), size);
}
